"""Proves which assertions check only incidental effects.

The proof of an effect stops at the first assertion that notices. To know all that an assertion
checks, every test that reaches a site has to run, for every site.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from gaze.languages.language import Language
from gaze.measure.runs import TestRuns
from gaze.model.code import Edit, Effect, Function, Part, Probe
from gaze.model.finding import PartFinding, SiteFinding
from gaze.model.inference import FunctionRef
from gaze.model.outcome import Goal, Job
from gaze.model.over_specification import OverSpecification
from gaze.model.taxonomy import Evidence
from gaze.score.over_specification import Observation, counted, is_incidental, over_specification

_MOST_UNASKED_PROBES = 50


class _Break(NamedTuple):
    function: Function
    effect: Effect
    edit: Edit


class _NoticedPart(NamedTuple):
    function: Function
    effect: Effect
    part: Part
    finding: PartFinding


def prove_over_specification(
    language: Language,
    proved: Sequence[tuple[Function, list[list[SiteFinding]]]],
    others: Callable[[], Sequence[Function]],
    measured: set[FunctionRef],
    runs: TestRuns,
    *,
    asked: bool,
) -> OverSpecification:
    """Unless `asked`, it is proved only where that is cheap. This run leaves `others` out."""
    checked = [
        _NoticedPart(function, effect, part, finding)
        for function, by_effect in proved
        for effect, by_site in zip(function.effects, by_effect, strict=True)
        for site, findings in zip(effect.sites, by_site, strict=True)
        for part, finding in zip(site.parts, findings, strict=True)
        if finding.assertion
    ]
    if not any(is_incidental(each.effect) for each in checked):
        return counted((), None)
    suite = runs.suite(language)
    breaks = [each for each in _breaks(checked, others()) if suite.tests_for(each.edit)]
    if len(breaks) > _MOST_UNASKED_PROBES and not asked:
        return OverSpecification(
            reason=f"proving it takes {len(breaks)} more probes; --max-over-specification runs them"
        )
    jobs = [Job((each.edit,), Goal.EVERY, each.function.name) for each in breaks]
    results = runs.try_faults(language, "Finding fragile assertions", jobs)
    observations = [
        Observation(failure.assertion, failure.test, each.function, each.effect, Evidence.PROVED)
        for each, outcomes in zip(breaks, results, strict=True)
        for failure in outcomes[-1].failures
        if failure.assertion
    ]
    observations += [
        Observation(finding.assertion, test, function, effect, finding.evidence)
        for function, effect, _, finding in checked
        for test in finding.checked_by
        if finding.assertion
    ]
    return over_specification(observations, measured)


def _breaks(checked: Sequence[_NoticedPart], others: Sequence[Function]) -> Iterator[_Break]:
    for function, effect, part, finding in checked:
        for probe in _from_the_caught_one(_probes(part), finding.probe):
            yield _Break(function, effect, probe.edit)
    # An assertion may also check a promise of a function that this run leaves out.
    for function in others:
        for effect in function.effects:
            probes = (
                each for site in effect.sites for part in site.parts for each in _probes(part)
            )
            yield from (_Break(function, effect, probe.edit) for probe in probes)


def _probes(part: Part) -> list[Probe]:
    return [*part.breaks.near_misses, *part.breaks.blunt] if part.breaks else []


def _from_the_caught_one(probes: list[Probe], caught: str | None) -> list[Probe]:
    """No assertion noticed the gentler ones, but others may notice only a blunter one."""
    descriptions = [probe.description for probe in probes]
    return probes[descriptions.index(caught) :] if caught in descriptions else []
