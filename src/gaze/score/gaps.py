"""What the tests miss, in the order in which to mend it."""

from collections.abc import Iterator
from typing import NamedTuple

from gaze.model.report import CheckReport, CoverageReason, EffectReport, FunctionReport, SiteReport
from gaze.model.taxonomy import Label, Verdict

# Code that runs while no test looks comes first: line coverage does not reveal it.
_MISSED = (
    *(Verdict.UNCHECKED, Verdict.CRASH_ONLY, Verdict.SHALLOW, Verdict.PARTIAL),
    *(Verdict.NOT_RUN, Verdict.UNKNOWN),
)


class Gap(NamedTuple):
    """A contractual effect with sites that no assertion is known to check."""

    function: FunctionReport
    effect: EffectReport
    sites: tuple[SiteReport, ...]
    """The first is the one to start with."""
    others: tuple[EffectReport, ...] = ()
    """The remaining promises of a function that no test runs, which is one gap as a whole."""


def ranked_gaps(report: CheckReport) -> list[Gap]:
    """Missed effects, then missed sites of checked effects, then the unknown; each by GazeCRAP."""
    return sorted((gap for function in report.functions for gap in _gaps(function)), key=_rank)


def _gaps(function: FunctionReport) -> Iterator[Gap]:
    promises = [effect for effect in function.effects if effect.label is Label.CONTRACTUAL]
    if function.contract_coverage_reason is CoverageReason.NO_TEST_COVERAGE:
        first, *others = sorted(promises, key=lambda e: (e.verdict is Verdict.UNKNOWN, e.tier))
        yield Gap(function, first, first.sites, tuple(others))
        return
    for effect in promises:
        sites = [site for verdict in _MISSED for site in effect.sites if site.verdict is verdict]
        if sites:
            yield Gap(function, effect, tuple(sites))


def _rank(gap: Gap) -> tuple[object, ...]:
    function, effect, site = gap.function, gap.effect, gap.sites[0]
    return (
        effect.verdict is Verdict.UNKNOWN,
        effect.verdict is Verdict.PARTIAL,
        -(function.gaze_crap or 0),
        site.verdict is Verdict.NOT_RUN,
        function.file,
        function.line,
        effect.tier,
        site.line,
    )
