"""Proves which assertions check only incidental effects.

The proof of an effect stops at the first assertion that notices. To know all that an assertion
checks, every test that reaches a site has to run, for every site.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gaze.languages.language import Language
from gaze.measure.runs import TestRuns
from gaze.model.code import Edit, Effect, Function, Probe, Site
from gaze.model.finding import SiteFinding
from gaze.model.inference import FunctionRef
from gaze.model.outcome import Goal, Job
from gaze.model.over_specification import OverSpecification
from gaze.model.taxonomy import Evidence, Verdict
from gaze.score.over_specification import Observation, counted, is_incidental, over_specification

_MOST_UNASKED_PROBES = 50


class _Break(NamedTuple):
    function: Function
    effect: Effect
    edit: Edit


class _CheckedSite(NamedTuple):
    function: Function
    effect: Effect
    site: Site
    finding: SiteFinding


def prove_over_specification(
    language: Language,
    proved: Sequence[tuple[Function, list[list[SiteFinding]]]],
    others: Sequence[Function],
    measured: set[FunctionRef],
    runs: TestRuns,
    *,
    asked: bool,
) -> OverSpecification:
    """Unless `asked`, it is proved only where that is cheap. This run leaves `others` out."""
    checked = [
        _CheckedSite(function, effect, site, finding)
        for function, by_effect in proved
        for effect, findings in zip(function.effects, by_effect, strict=True)
        for site, finding in zip(effect.sites, findings, strict=True)
        if finding.verdict is Verdict.CHECKED
    ]
    if not any(is_incidental(each.effect) for each in checked):
        return counted((), None)
    suite = runs.suite(language)
    breaks = [each for each in _breaks(checked, others) if suite.tests_for(each.edit)]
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


def _breaks(checked: Sequence[_CheckedSite], others: Sequence[Function]) -> Iterator[_Break]:
    for function, effect, site, finding in checked:
        for probe in _from_the_caught_one(site.probes, finding.probe):
            yield _Break(function, effect, probe.edit)
    # An assertion may also check a promise of a function that this run leaves out.
    for function in others:
        for effect in function.effects:
            probes = (probe for site in effect.sites for probe in site.probes)
            yield from (_Break(function, effect, probe.edit) for probe in probes)


def _from_the_caught_one(probes: list[Probe], caught: str | None) -> list[Probe]:
    """No assertion noticed the gentler ones, but others may notice only a blunter one."""
    descriptions = [probe.description for probe in probes]
    return probes[descriptions.index(caught) :] if caught in descriptions else []
