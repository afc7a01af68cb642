"""Breaks each site of each effect, and turns what the tests did into verdicts."""

from collections.abc import Sequence

from gaze.engine.suite import Suite
from gaze.model.code import Edit, Function, Site
from gaze.model.finding import SiteFinding
from gaze.model.outcome import Goal, Job, Outcome
from gaze.model.taxonomy import Evidence, Status, Verdict


def probe_jobs(functions: Sequence[Function]) -> list[Job]:
    """A job for each site that has probes, in the order of the functions' effects."""
    return [
        Job(tuple(probe.edit for probe in site.probes), Goal.ASSERTION, function.name)
        for function in functions
        for effect in function.effects
        for site in effect.sites
        if site.probes
    ]


def site_findings(
    functions: Sequence[Function], results: Sequence[list[Outcome]], suite: Suite
) -> list[list[list[SiteFinding]]]:
    """By function, effect and site. `results` answer `probe_jobs`, in order."""
    pending = iter(results)
    return [
        [
            [
                _finding(function, site, next(pending) if site.probes else None, suite)
                for site in effect.sites
            ]
            for effect in function.effects
        ]
        for function in functions
    ]


def _finding(
    function: Function, site: Site, outcomes: list[Outcome] | None, suite: Suite
) -> SiteFinding:
    if outcomes and (failure := outcomes[-1].assertion_failure):
        return SiteFinding(
            Verdict.CHECKED,
            Evidence.PROVED,
            checked_by=(failure.test,),
            assertion=failure.assertion,
            by_crash=failure.by_crash,
            probe=site.probes[len(outcomes) - 1].description,
        )
    reached_by = suite.tests_reaching(function.file, site.line, site.last_line, function.name)
    if outcomes is None:
        place = Edit(function.file, 0, 0, b"", site.line, site.last_line)
        is_run = suite.is_reached(place)
        verdict, reason = (
            (Verdict.UNKNOWN, site.no_probe_reason) if is_run else (Verdict.NOT_RUN, None)
        )
    else:
        verdict, reason = _uncaught(outcomes)
    return SiteFinding(verdict, Evidence.PROVED, reason, reached_by=tuple(reached_by))


def _uncaught(outcomes: list[Outcome]) -> tuple[Verdict, str | None]:
    statuses = {outcome.status for outcome in outcomes}
    if Status.ERROR in statuses:
        error = next(outcome for outcome in outcomes if outcome.status is Status.ERROR)
        return Verdict.UNKNOWN, f"a probe could not be judged: {error.reason}"
    if statuses & {Status.KILLED, Status.TIMEOUT}:
        return Verdict.CRASH_ONLY, None
    return (Verdict.UNCHECKED if Status.SURVIVED in statuses else Verdict.NOT_RUN), None
