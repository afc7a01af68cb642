"""What the tests miss, in the order in which to mend it."""

from collections.abc import Iterator
from typing import NamedTuple

from gaze.model.report import CheckReport, EffectReport, FunctionReport, PartReport, SiteReport
from gaze.model.taxonomy import Label, Verdict
from gaze.score.risk import is_high

# Code that runs while no assertion looks comes first: line coverage does not reveal it.
_RUN = (Verdict.UNCHECKED, Verdict.CRASH_ONLY, Verdict.SHALLOW)
_MISSED = (*_RUN, Verdict.NOT_RUN, Verdict.UNKNOWN)
_MOSTLY = 50


class Miss(NamedTuple):
    """A part that no assertion is known to check."""

    site: SiteReport
    part: PartReport


class Gap(NamedTuple):
    """A contractual effect that is not wholly checked."""

    function: FunctionReport
    effect: EffectReport
    misses: tuple[Miss, ...]
    """The first is the one to start with."""

    @property
    def sites(self) -> tuple[SiteReport, ...]:
        return tuple(dict.fromkeys(miss.site for miss in self.misses))

    @property
    def verdict(self) -> Verdict:
        # In results of the first format, one checked site makes its effect `checked`.
        verdict = self.effect.verdict or Verdict.UNKNOWN
        return Verdict.PARTIAL if verdict is Verdict.CHECKED else verdict

    @property
    def is_run(self) -> bool:
        """An assertion, with no new test, would close some of it."""
        return self.misses[0].part.verdict in _RUN

    @property
    def is_undecided(self) -> bool:
        return self.misses[0].part.verdict is Verdict.UNKNOWN


def parts_of(effect: EffectReport, site: SiteReport) -> tuple[PartReport, ...]:
    """In results of the first format, a site is its own only part."""
    if site.parts:
        return site.parts
    shared = set(PartReport.__struct_fields__) & set(SiteReport.__struct_fields__)
    return (PartReport(name=effect.target, **{name: getattr(site, name) for name in shared}),)


def ranked_gaps(report: CheckReport) -> list[Gap]:
    """The gaps of one function stand together. docs/closing-gaps.md gives the order."""
    threshold = report.summary.gaze_crap_threshold
    folded = (sorted(_gaps(function), key=_effect_rank) for function in report.functions)
    ranked = sorted(filter(None, folded), key=lambda gaps: _function_rank(gaps, threshold))
    return [gap for gaps in ranked for gap in gaps]


def _gaps(function: FunctionReport) -> Iterator[Gap]:
    for effect in function.effects:
        if effect.label is Label.CONTRACTUAL:
            parts = (Miss(site, part) for site in effect.sites for part in parts_of(effect, site))
            if misses := [each for each in parts if each.part.verdict in _MISSED]:
                yield Gap(function, effect, tuple(sorted(misses, key=_miss_rank)))


def _miss_rank(miss: Miss) -> tuple[bool, bool, int]:
    return miss.part.verdict is Verdict.UNKNOWN, miss.part.verdict not in _RUN, miss.site.line


def _effect_rank(gap: Gap) -> tuple[object, ...]:
    effect = gap.effect
    return gap.is_undecided, not gap.is_run, effect.tier, effect.coverage or 0, gap.sites[0].line


def _function_rank(gaps: list[Gap], threshold: float) -> tuple[object, ...]:
    first = gaps[0]
    function = first.function
    unchecked = 100 - (function.contract_coverage or 0)
    return (
        first.is_undecided,
        # Complexity alone can make the score high, which makes a small gap no more urgent.
        not (is_high(function.gaze_crap, threshold) and unchecked >= _MOSTLY),
        not first.is_run,
        -function.complexity * unchecked,
        -max(gap.effect.confidence for gap in gaps),
        function.file,
        function.line,
    )
