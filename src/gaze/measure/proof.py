"""Breaks each part of each effect, and turns what the tests did into verdicts."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from msgspec import structs

from gaze.engine.observation import OPAQUE, VOID
from gaze.engine.pace import UNTRIED
from gaze.engine.suite import Suite
from gaze.languages.language import Language
from gaze.measure.runs import TestRuns
from gaze.model.code import Breaks, Edit, Function, Part, Probe, Site, Strictness
from gaze.model.finding import PartFinding, SiteFinding
from gaze.model.outcome import Goal, Job, Observation, Outcome, Trial
from gaze.model.taxonomy import Evidence, Label, Status, Verdict
from gaze.score.contract import label_of
from gaze.score.inferred import InferredVerdicts

_VARIES = "its value differs between clean runs, so its type or shape is all there is to check"
_PRIVATE = "it is private state, and an assertion that compares a value fails without it"
_VOID = "it is None or empty in every test, and an assertion says so"


class _Place(NamedTuple):
    function: Function
    effect: int
    site: Site
    part: Part


class _Judged(NamedTuple):
    finding: PartFinding
    missed: Probe | None = None
    firmly_noticed: PartFinding | None = None
    """Of private state, by a blunt probe."""


def prove_sites(
    language: Language, functions: Sequence[Function], runs: TestRuns
) -> list[list[list[SiteFinding]]]:
    """By function, effect, site and part."""
    suite = runs.suite(language)
    places = [place for function in functions for place in _places(function)]
    unprobed = [place for place in places if not place.part.breaks and _runs(place, suite)]
    # The tests are read while the probes run.
    reading = runs.pool.submit(_credited, language, suite, unprobed)
    probed = [(place, place.part.breaks) for place in places if place.part.breaks]
    jobs = [_job(place, breaks) for place, breaks in probed]
    judged = {
        id(place.part): _judged(place, breaks, outcomes, suite, language)
        for (place, breaks), outcomes in zip(
            probed, runs.try_faults(language, "Breaking effects", jobs), strict=True
        )
    }
    found = {key: each.finding for key, each in judged.items()}
    found |= _observed(language, probed, judged, runs)
    credited = reading.result()
    for place in (place for place in places if not place.part.breaks):
        found[id(place.part)] = _unprobed(place, suite, credited.get(id(place.part)))
    return [
        [[[found[id(part)] for part in site.parts] for site in each.sites] for each in f.effects]
        for f in functions
    ]


def _places(function: Function) -> Iterator[_Place]:
    for position, effect in enumerate(function.effects):
        for site in effect.sites:
            yield from (_Place(function, position, site, part) for part in site.parts)


def _job(place: _Place, breaks: Breaks) -> Job:
    function, effect = place.function, place.function.effects[place.effect]
    is_promise = label_of(effect) is Label.CONTRACTUAL
    gap = f"{function.file}:{place.site.line} {function.name} {effect.description}: unchecked"
    edits = tuple(probe.edit for probe in (*breaks.near_misses, *breaks.blunt))
    near, is_strict = len(breaks.near_misses), breaks.is_pinned_by_crash
    return Job(
        edits,
        Goal.ASSERTION,
        function.name,
        near,
        risk=function.complexity * is_promise,
        gap=gap if is_promise else None,
        needs_comparison=is_strict,
    )


def _lines(place: _Place) -> Edit:
    return Edit(place.function.file, 0, 0, b"", place.site.line, place.site.last_line)


def _runs(place: _Place, suite: Suite) -> bool:
    return suite.is_reached(_lines(place))


def _tests_reaching(place: _Place, suite: Suite) -> tuple[str, ...]:
    function, site = place.function, place.site
    return tuple(suite.tests_reaching(function.file, site.line, site.last_line, function.name))


def _credited(language: Language, suite: Suite, places: Sequence[_Place]) -> dict[int, PartFinding]:
    """What the tests that reach these parts appear to check."""
    if not places:
        return {}
    tests = frozenset[str]().union(*(suite.tests_for(_lines(place)) for place in places))

    def basis() -> object:
        # For the runner's settings, and doctests in files of text.
        needs = suite.needs.shared.union(test.partition("::")[0] for test in tests)
        parts = [(f.file, f.name, n, f.effects[n].sites.index(s), p.name) for f, n, s, p in places]
        run = suite.needs.settings, suite.inputs.digest(needs), sorted(tests)
        return language.code_digest(), parts, run

    def learn() -> list[PartFinding | None]:
        functions = {id(place.function): place.function for place in places}
        inferred = InferredVerdicts(language.infer(list(functions.values()), tests))
        return [_moved(inferred.credited(*place), suite.inputs.anchored) for place in places]

    kept = language.facts.one("credits", list[PartFinding | None], basis, learn)
    located = (_moved(each, suite.inputs.located) for each in kept)
    return {id(place.part): each for place, each in zip(places, located, strict=True) if each}


def _moved(found: PartFinding | None, move: Callable[[str], str]) -> PartFinding | None:
    return found and structs.replace(found, assertion=found.assertion and move(found.assertion))


def _unprobed(place: _Place, suite: Suite, found: PartFinding | None) -> PartFinding:
    if not _runs(place, suite):
        return PartFinding(Verdict.NOT_RUN, Evidence.PROVED)
    if found and found.verdict is Verdict.CHECKED:
        return found
    return structs.replace(
        found or PartFinding(Verdict.UNCHECKED, Evidence.INFERRED),
        reason=place.part.no_probe_reason,
        reached_by=_tests_reaching(place, suite),
    )


def _judged(
    place: _Place, breaks: Breaks, outcomes: list[Outcome], suite: Suite, language: Language
) -> _Judged:
    near = breaks.near_misses
    first, *later = outcomes
    tried = list(
        zip(near if first.is_compared else [near[0], *breaks.blunt], outcomes, strict=False)
    )
    if not first.is_compared and (pinned := _firmly_noticed(breaks, tried[:1], language)):
        return _Judged(pinned)
    if first.is_compared:
        missed = next((probe for probe, outcome in tried if not outcome.is_noticed), None)
    elif breaks.is_pinned_by_crash and first.is_noticed and any(_shows(language, o) for o in later):
        missed, tried = None, tried[1:]
    else:
        missed = near[0]
    error = next((outcome for outcome in outcomes if outcome.status is Status.ERROR), None)
    caught = [(probe, o.assertion_failure) for probe, o in tried if o.assertion_failure]
    tests = _tests_reaching(place, suite) if missed else ()
    # Whatever became of the blunt ones, a near miss that was not judged might be noticed.
    if error and (not caught or any(o is error for probe, o in tried if probe is missed)):
        reason = (
            error.reason
            if error.reason in UNTRIED
            else f"a probe could not be judged: {error.reason}"
        )
        return _Judged(PartFinding(Verdict.UNKNOWN, Evidence.PROVED, reason, reached_by=tests))
    if caught:
        probe, failure = caught[0]
        finding = PartFinding(
            Verdict.SHALLOW if missed else Verdict.CHECKED,
            Evidence.PROVED,
            checked_by=(failure.test,),
            assertion=failure.assertion,
            by_crash=failure.by_crash,
            probe=probe.description,
            reached_by=tests,
            missed=missed.description if missed else None,
        )
        return _Judged(finding, missed, _firmly_noticed(breaks, tried[1:], language))
    statuses = {outcome.status for outcome in outcomes}
    if statuses == {Status.NOT_COVERED}:
        return _Judged(PartFinding(Verdict.NOT_RUN, Evidence.PROVED, reached_by=tests))
    has_crashed = statuses & {Status.KILLED, Status.TIMEOUT}
    verdict = Verdict.CRASH_ONLY if has_crashed else Verdict.UNCHECKED
    finding = PartFinding(verdict, Evidence.PROVED, reached_by=tests, missed=near[0].description)
    crashes = (o.failures[0].test for o in outcomes if o.status is Status.KILLED)
    return _Judged(structs.replace(finding, crashed=next(crashes, None)), near[0])


def _strictness(language: Language, failure: Trial) -> Strictness:
    return language.strictness_at(failure.assertion) if failure.assertion else Strictness.TYPE


def _shows(language: Language, outcome: Outcome) -> bool:
    """Whether an assertion that asks for more than a type compared, and failed."""
    compared = (each for each in outcome.failures if not each.by_crash and not each.denied)
    return any(_strictness(language, each) > Strictness.TYPE for each in compared)


def _firmly_noticed(
    breaks: Breaks, tried: list[tuple[Probe, Outcome]], language: Language
) -> PartFinding | None:
    for probe, outcome in tried:
        for failure in outcome.failures if outcome.status is Status.KILLED else ():
            if breaks.is_private and _strictness(language, failure) is Strictness.VALUE:
                return PartFinding(
                    Verdict.CHECKED,
                    Evidence.PROVED,
                    _PRIVATE,
                    checked_by=(failure.test,),
                    assertion=failure.assertion,
                    by_crash=failure.by_crash,
                    probe=probe.description,
                )
    return None


def _observed(
    language: Language,
    probed: Sequence[tuple[_Place, Breaks]],
    judged: dict[int, _Judged],
    runs: TestRuns,
) -> dict[int, PartFinding]:
    """Look at the value of each gap, in the first test that gets as far as making it."""
    waiting = [
        (place, breaks.observer, list(dict.fromkeys((*finding.checked_by, *finding.reached_by))))
        for place, breaks in probed
        for finding, missed, _ in [judged[id(place.part)]]
        if breaks.observer and missed
    ]
    found, void = {}, []
    while waiting := [each for each in waiting if each[2]]:
        jobs = [
            Job((observer,), Goal.OBSERVATION, place.function.name, test=tests.pop(0))
            for place, observer, tests in waiting
        ]
        results = runs.try_faults(language, "Looking at the gaps", jobs)
        for (place, _, tests), job, (outcome,) in zip(waiting, jobs, results, strict=True):
            key = id(place.part)
            if outcome.reason in UNTRIED and judged[key].finding.verdict is Verdict.SHALLOW:
                # Its value may be one that no assertion could pin.
                found[key] = PartFinding(Verdict.UNKNOWN, Evidence.PROVED, outcome.reason)
                tests.clear()
            elif outcome.observed and job.test:
                found[key] = _in_the_light_of(outcome.observed, job.test, judged[key])
                tests.clear()
                if outcome.observed.kind == VOID:
                    void.append(place)
    return found | _only_ever_void(language, void, found, runs)


def _only_ever_void(
    language: Language, places: Sequence[_Place], found: dict[int, PartFinding], runs: TestRuns
) -> dict[int, PartFinding]:
    """Where the tests make nothing but None or empty values, to fill one is the near miss."""
    pinned = [
        (id(place.part), finding, Job((breaks.tripwire,), Goal.FAILURE, place.function.name))
        for place in places
        for breaks, finding in [(place.part.breaks, found[id(place.part)])]
        if breaks and breaks.tripwire and finding.verdict is Verdict.SHALLOW
        if finding.probe == breaks.blunt[0].description and not finding.by_crash
    ]
    jobs = [job for _, _, job in pinned]
    results = runs.try_faults(language, "Looking at the gaps", jobs) if jobs else []
    return {
        key: _as_checked(finding, _VOID)
        for (key, finding, _), (outcome,) in zip(pinned, results, strict=True)
        if outcome.status is Status.SURVIVED
    }


def _as_checked(finding: PartFinding, reason: str) -> PartFinding:
    return structs.replace(
        finding, verdict=Verdict.CHECKED, reason=reason, reached_by=(), missed=None
    )


def _in_the_light_of(seen: Observation, test: str, judged: _Judged) -> PartFinding:
    finding, missed, firmly_noticed = judged
    if firmly_noticed and seen.kind in OPAQUE:
        return firmly_noticed
    if seen.varies and finding.verdict is Verdict.SHALLOW and test in finding.checked_by:
        return _as_checked(finding, _VARIES)
    return structs.replace(
        finding,
        reached_by=tuple(dict.fromkeys((test, *finding.reached_by))),
        missed=missed.by_kind.get(seen.kind, missed.description) if missed else None,
    )
