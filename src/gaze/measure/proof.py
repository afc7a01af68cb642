"""Breaks each site of each effect, and turns what the tests did into verdicts."""

from collections.abc import Sequence

from gaze.engine.suite import Suite
from gaze.languages.language import Language
from gaze.measure.runs import TestRuns
from gaze.model.code import Edit, Function, Site
from gaze.model.finding import SiteFinding
from gaze.model.outcome import Goal, Job, Outcome
from gaze.model.taxonomy import Evidence, Status, Verdict
from gaze.score.inferred import InferredVerdicts


def prove_sites(
    language: Language, functions: Sequence[Function], runs: TestRuns
) -> list[list[list[SiteFinding]]]:
    """By function, effect and site."""
    suite = runs.suite(language)
    unprobed = [function for function in functions if _needs_inference(function, suite)]
    # The tests are read while the probes run.
    reading = runs.pool.submit(language.infer, unprobed) if unprobed else None
    jobs = [
        Job(tuple(probe.edit for probe in site.probes), Goal.ASSERTION, function.name)
        for function in functions
        for effect in function.effects
        for site in effect.sites
        if site.probes
    ]
    results = runs.try_faults(language, "Breaking effects", jobs)
    inferred = InferredVerdicts(reading.result()) if reading else None
    pending = iter(results)

    def finding(function: Function, effect: int, site: Site) -> SiteFinding:
        if site.probes:
            return _proved(function, site, next(pending), suite)
        if not _is_run(function, site, suite):
            return SiteFinding(Verdict.NOT_RUN, Evidence.PROVED)
        tests = _tests_reaching(function, site, suite)
        missed = SiteFinding(
            Verdict.UNCHECKED, Evidence.INFERRED, site.no_probe_reason, reached_by=tests
        )
        return (inferred and inferred.checked(function, effect, site.line)) or missed

    return [
        [
            [finding(function, position, site) for site in effect.sites]
            for position, effect in enumerate(function.effects)
        ]
        for function in functions
    ]


def _needs_inference(function: Function, suite: Suite) -> bool:
    """Whether the tests run a site of it that no probe can break."""
    sites = (site for effect in function.effects for site in effect.sites)
    return any(not site.probes and _is_run(function, site, suite) for site in sites)


def _is_run(function: Function, site: Site, suite: Suite) -> bool:
    return suite.is_reached(Edit(function.file, 0, 0, b"", site.line, site.last_line))


def _tests_reaching(function: Function, site: Site, suite: Suite) -> tuple[str, ...]:
    return tuple(suite.tests_reaching(function.file, site.line, site.last_line, function.name))


def _proved(function: Function, site: Site, outcomes: list[Outcome], suite: Suite) -> SiteFinding:
    if failure := outcomes[-1].assertion_failure:
        return SiteFinding(
            Verdict.CHECKED,
            Evidence.PROVED,
            checked_by=(failure.test,),
            assertion=failure.assertion,
            by_crash=failure.by_crash,
            probe=site.probes[len(outcomes) - 1].description,
        )
    verdict, reason = _uncaught(outcomes)
    tests = _tests_reaching(function, site, suite)
    return SiteFinding(verdict, Evidence.PROVED, reason, reached_by=tests)


def _uncaught(outcomes: list[Outcome]) -> tuple[Verdict, str | None]:
    statuses = {outcome.status for outcome in outcomes}
    if Status.ERROR in statuses:
        error = next(outcome for outcome in outcomes if outcome.status is Status.ERROR)
        return Verdict.UNKNOWN, f"a probe could not be judged: {error.reason}"
    if statuses & {Status.KILLED, Status.TIMEOUT}:
        return Verdict.CRASH_ONLY, None
    return (Verdict.UNCHECKED if Status.SURVIVED in statuses else Verdict.NOT_RUN), None
