"""Runs the suite unedited, to show that it passes and to learn which tests reach which lines.

It runs twice, forwards and backwards. A line that different tests reach in the two orders leaves
state behind, and a test that fails backwards needs another.
"""

from bisect import bisect_right
from collections.abc import Callable
from concurrent.futures import Future, wait
from functools import cache

from msgspec import Struct, structs

from gaze.engine.inputs import ALL_CODE, Inputs
from gaze.engine.pool import WorkerPool
from gaze.languages.python.running import failing_suite
from gaze.languages.python.running.client import Client, NotDrivenError, Setup, translated
from gaze.languages.python.running.failing_suite import listed
from gaze.languages.python.running.messages import Record, Reply, Request, Stage
from gaze.model.errors import Diagnostic, GazeError
from gaze.model.outcome import Goal, Need

_MOST_ROUNDS = 4
_WHY_DROPPED = {
    "asserts": "assertions are rewritten, which is slower",
    "marks": "functions are compiled unmarked, so fewer verdicts are reused after an edit",
    "seeds": "random numbers are not seeded, so two runs may differ",
    "home": "HOME is your own, which the tests can read and not write",
}


class CleanRun(Struct):
    stage: Stage
    """The latest point from which trials can be forked."""
    request: Request
    """What every later request builds on."""
    forward: Record
    backward: Record | None
    order_dependent: list[int]
    """The tests that failed backwards."""
    shared: frozenset[Need]
    """The needs of importing and collecting, and the files that anything opened."""
    forward_needs: dict[int, frozenset[Need]]
    backward_needs: dict[int, frozenset[Need]]
    servers: dict[str, list[str]]
    unsteady: set[str]
    dropped: frozenset[str]
    test_seconds: dict[int, float]
    slowest_step: float
    collection_seconds: float
    seconds: float
    needs_one_worker: bool
    diagnostics: list[Diagnostic]
    is_confirmed: bool = False
    """Its trace was checked: see tripwires.py."""


class _Attempt:
    def __init__(
        self, pool: WorkerPool, setup: Setup, client: Callable[[int], Client], known: set[str]
    ) -> None:
        self._pool = pool
        self._setup = setup
        self._client = client
        self._request = Request(
            goal=Goal.EVERY, record=True, explain=True, untraced=frozenset(known)
        )
        self._diagnostics: list[Diagnostic] = []
        self._needs_one_worker = False
        self._unsteady: set[int] = set()
        self._is_plain = pool.project.settings.run.runner == "plain"

    def run(self, inputs: Inputs) -> CleanRun:
        self._pool.begin_clean_run()
        self._setup.names = ()
        early_start = None
        if self._pool.jobs > 1 and not self._is_plain:
            early_start = self._pool.submit(self._backward, 1, None)
        stage = Stage.BARE if self._is_plain else self._latest_stage(0)
        self._note_slower_stage()
        reply = self._client(0).ask(stage, self._request)
        backward = self._finish(early_start, 1, reply) if early_start else None
        if not _is_green(reply):
            stage, reply = self._recover(stage, reply)
            backward = None
        record = self._checked_record(reply)
        names = [name for name, _ in record.tests]
        activity = self._pool.worker(0).activity()
        if activity.servers:
            # The other worker was kept from the server. Out of order, tests could spoil its data.
            backward = None
        if activity.binds_fixed_port:
            self._needs_one_worker, backward = True, None
        may_reverse = not activity.servers or self._pool.project.settings.run.allow_server
        if may_reverse and not self._is_plain and (backward is None or _is_contended(backward)):
            self._needs_one_worker |= backward is not None
            backward = self._finish(self._pool.submit(self._backward, 0, stage), 0, reply)
        if self._request.skip:
            message = f"These tests already fail and are left out: {listed(self._request.skip)}"
            self._diagnostics.append(Diagnostic("skipped-failing", message))
        other = backward.record if backward else None
        if other and len(other.tests) != len(record.tests):
            raise GazeError(
                f"pytest collected {len(record.tests)} tests once and {len(other.tests)} another "
                "time; make the parameters of the tests the same in every run"
            )
        backward = backward if backward and other else Reply("finished")
        places = _places(other, record) if other else []
        # Most tests do the same in both orders, so equal sets are kept once.
        once = cache(lambda held: held)
        for each in filter(None, (record, other)):
            for groups in each.reach.values():
                groups[:] = ((once(lines), tests) for lines, tests in groups)
        needs = {test: once(translated(inputs, own)) for test, own in reply.needs().items()}
        shared = translated(inputs, record.import_needs) | needs.get(None, frozenset())
        checkout = self._pool.checkout
        if {f"{checkout}/{file}" for file in self._setup.layout.sources}.intersection(
            activity.read
        ):
            # Some child found the project by its own means, and so without our tracer.
            spawners = {test for test, own in needs.items() if test is not None and ALL_CODE in own}
            record.untraced = sorted(spawners.union(record.untraced))
        return CleanRun(
            stage,
            Request(skip=self._request.skip, lean=self._request.lean),
            record,
            other and _renumbered(other, places),
            [places[each.position] for each in backward.failures if each.position is not None],
            shared | inputs.opened(activity.read),
            {test: own for test, own in needs.items() if test is not None},
            {
                places[test]: once(translated(inputs, own))
                for test, own in backward.needs().items()
                if test is not None
            },
            _users(activity.servers, reply, names),
            {names[test] for test in self._unsteady if test < len(names)},
            self._setup.dropped,
            {step.position: step.seconds for step in reply.steps if step.position is not None},
            max(step.seconds for step in (*reply.steps, *backward.steps)),
            self._client(0).collection_seconds,
            reply.seconds + backward.seconds,
            self._needs_one_worker,
            self._diagnostics,
        )

    def _latest_stage(self, worker: int) -> Stage:
        greeting = self._client(worker).greeting()
        if greeting is None or greeting.is_plugin:
            return Stage.BARE
        return Stage.EARLY if greeting.obstacle else Stage.WARM

    def _note_slower_stage(self) -> None:
        greeting = None if self._is_plain else self._client(0).greeting()
        if greeting and (greeting.is_plugin or greeting.obstacle):
            cause = "pytest itself imports the project" if greeting.is_plugin else greeting.obstacle
            self._note_slow_start(f"While the tests are collected, {cause}")

    def _note_slow_start(self, cause: str) -> None:
        message = f"{cause}, so the project is imported afresh for each edit, which is slower."
        self._diagnostics.append(Diagnostic("slow-start", message))

    def _backward(self, worker: int, stage: Stage | None) -> Reply:
        request = structs.replace(self._request, reverse=True)
        request = structs.replace(request, skip=request.skip | request.untraced)
        return self._client(worker).ask(stage or self._latest_stage(worker), request)

    def _finish(self, backward: Future[Reply], worker: int, forward: Reply) -> Reply:
        """Backwards a suite may hang; it is then given up."""
        patience = 30 + 5 * forward.seconds
        if not wait([backward], patience).done:
            self._client(worker).interrupt()
        return backward.result()

    def _recover(self, stage: Stage, first: Reply) -> tuple[Stage, Reply]:
        """Find out why the suite failed, and go on if that is not the suite's fault."""
        client = self._client(0)
        if _is_contended(first) and self._pool.jobs > 1:
            self._needs_one_worker = True
            first = client.ask(stage, self._request)
            if _is_green(first):
                return stage, first
        plain = first if stage is Stage.BARE else client.ask(Stage.BARE, self._request)
        output = client.output(Stage.BARE)
        if _is_green(plain):
            if _is_green(again := client.ask(stage, self._request)):
                self._note_unsteady(first)
                return stage, again
            self._request = structs.replace(self._request, lean=False)
            if _is_green(in_full := client.ask(stage, self._request)):
                return stage, in_full
            if found := self._without(("asserts",), ("marks",)):
                return found
            self._note_slow_start("The tests fail in a forked process")
            return Stage.BARE, plain
        is_ours = (
            self._pool.confined
            and plain.failures
            and failing_suite.passes_in_place(self._pool.worker(0), self._setup, plain)
        )
        if is_ours and _is_green(again := client.ask(stage, self._request)):
            self._note_unsteady(plain)
            return stage, again
        suspects = [("seeds",), ("home",), tuple(_WHY_DROPPED)] if is_ours else []
        if found := self._without(*(suspects if self._pool.confined else [("seeds",)])):
            return found
        if self._pool.project.settings.run.skip_failing:
            reply = plain
            for _ in range(_MOST_ROUNDS):
                skip = self._request.skip | {failure.name for failure in reply.failures}
                self._request = structs.replace(self._request, skip=skip)
                reply = client.ask(stage, self._request)
                if _is_green(reply):
                    return stage, reply
            plain, is_ours = reply, False
        if is_ours:
            raise failing_suite.our_fault(plain, output)
        raise failing_suite.explain(plain, output, self._setup)

    def _note_unsteady(self, reply: Reply) -> None:
        failed = {each.position for each in reply.failures} or {reply.position}
        self._unsteady = {test for test in failed if test is not None}

    def _without(self, *choices: tuple[str, ...]) -> tuple[Stage, Reply] | None:
        """Try the suite without some of our own arrangements, and go on so if it passes."""
        usual = self._setup.dropped
        for choice in (each for each in choices if not usual.issuperset(each)):
            self._drop(usual.union(choice))
            stage = Stage.BARE if self._is_plain else self._latest_stage(0)
            if _is_green(reply := self._client(0).ask(stage, self._request)):
                changes = "; and ".join(_WHY_DROPPED[each] for each in choice)
                message = f"The tests fail as Gaze usually runs them, so here {changes}."
                self._diagnostics.append(Diagnostic("adapted", message))
                return stage, reply
            self._drop(usual)
        return None

    def _drop(self, dropped: frozenset[str]) -> None:
        self._setup.dropped = dropped
        for worker in range(min(self._pool.jobs, 2)):
            self._client(worker).stop()

    def _checked_record(self, reply: Reply) -> Record:
        if reply.record is None or not reply.ran:
            raise GazeError(failing_suite.NO_TESTS)
        if reply.record.bypassed:
            raise GazeError(
                f"the tests import {listed(set(reply.record.bypassed))} from the checkout by its "
                "absolute path, so they would not see an edit made in a copy; derive the path "
                "from __file__, or use pytest's pythonpath setting"
            )
        if not reply.record.executed and not reply.record.reach:
            raise (NotDrivenError if self._setup.program else GazeError)(
                f"the tests pass without loading any of {listed(set(self._setup.layout.sources))}"
                "; they may import another copy. Install the project editable in the tests' "
                "environment, or name the right sources in paths.sources"
            )
        return reply.record


def run_clean(
    pool: WorkerPool, setup: Setup, inputs: Inputs, client: Callable[[int], Client], known: set[str]
) -> CleanRun:
    """The `known` tests are neither traced nor run backwards."""
    return _Attempt(pool, setup, client, known).run(inputs)


def _users(
    connections: list[tuple[float, str]], reply: Reply, names: list[str]
) -> dict[str, list[str]]:
    """The tests during which each address was connected to."""
    starts = [step.began for step in reply.steps]
    users: dict[str, dict[str, None]] = {}
    for moment, address in connections:
        step = bisect_right(starts, moment) - 1
        test = reply.steps[step].position if step >= 0 else None
        users.setdefault(address, {}).update({} if test is None else {names[test]: None})
    return {address: list(tests) for address, tests in users.items()}


def _is_green(reply: Reply) -> bool:
    return reply.passed and reply.record is not None


def _is_contended(reply: Reply) -> bool:
    return any(failure.contended for failure in reply.failures)


def _places(other: Record, reference: Record) -> list[int]:
    """The reference position of each test of another collection, which may be in another order."""
    positions = {test: position for position, test in enumerate(reference.tests)}
    if len(positions) == len(other.tests) and positions.keys() == set(other.tests):
        return [positions[test] for test in other.tests]
    return list(range(len(other.tests)))


def _renumbered(record: Record, places: list[int]) -> Record:
    reach = {
        file: [(lines, [places[test] for test in tests]) for lines, tests in groups]
        for file, groups in record.reach.items()
    }
    return structs.replace(record, reach=reach)
