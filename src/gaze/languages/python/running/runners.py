"""Judges edits: plainly, by running the whole suite afresh, or fast, with the same verdicts."""

from collections.abc import Sequence

from msgspec import Struct, structs

from gaze.engine.machine_lock import MachineLock
from gaze.languages.python.running.client import Client
from gaze.languages.python.running.messages import Failed, Reply, Request, Stage
from gaze.languages.python.running.reach import Reach, Scope
from gaze.languages.python.worker.marks import UNFORESEEN
from gaze.model.code import Edit
from gaze.model.outcome import Failure, Goal, Outcome
from gaze.model.taxonomy import Status

_HANGS = {
    "cpu": "ran far longer than with no edit",
    "clock": "waited far longer than with no edit",
    "deadlock": "deadlocked",
    "loop": "entered an endless loop",
}
_MOST_GUESSED = 5
_LARGEST_GUESS = 0.15
_MOST_TRIED_BEFORE_ALL = 100


class Knowledge(Struct):
    """What the clean run taught, for every runner."""

    stage: Stage
    reach: Reach
    request: Request
    unseen: frozenset[int]
    """The tests that may enter functions without leaving their marks."""
    machine: MachineLock


class PlainRunner:
    def __init__(self, client: Client, known: Knowledge) -> None:
        self._client = client
        self._known = known

    def judge(self, edit: Edit, goal: Goal, function: str, likely: Sequence[str]) -> Outcome:
        return self._whole_suite(Stage.BARE, edit, goal)

    def _scope(self, edit: Edit) -> Scope:
        return self._known.reach.scope(edit.file, edit.first_line, edit.last_line)

    def _run(self, stage: Stage, edit: Edit | None, **choices: object) -> Reply:
        request = structs.replace(self._known.request, **choices)
        with self._known.machine.together():
            reply = self._client.ask(stage, request, edit)
            if reply.ending == "needs_real_time":
                request = structs.replace(request, skip_waits=False)
                reply = self._client.ask(stage, request, edit)
        # A busy machine or another worker's use of a port is no fault of the edit.
        is_contended = any(failure.contended for failure in reply.failures)
        if is_contended or reply.ending in ("clock", "died"):
            with self._known.machine.alone():
                reply = self._client.ask(stage, request, edit)
        return reply

    def _whole_suite(self, stage: Stage, edit: Edit, goal: Goal) -> Outcome:
        reply = self._run(stage, edit, goal=goal)
        if reply.ending == "needs_import":
            return self._whole_suite(Stage.EARLY, edit, goal)
        failure = _decisive(reply)
        if failure and not _is_repeatable(reply, goal):
            again = self._run(stage, edit, goal=goal)
            if failure.name not in (other.name for other in again.failures):
                return Outcome(Status.ERROR, reason=f"{failure.name} failed once and passed once")
        return self._outcome(reply, edit, None)

    def _outcome(self, reply: Reply, edit: Edit, tests: Sequence[int] | None) -> Outcome:
        is_storable = UNFORESEEN not in (reply.entered or ())
        return structs.replace(self._judged(reply, edit, tests), is_storable=is_storable)

    def _judged(self, reply: Reply, edit: Edit, tests: Sequence[int] | None) -> Outcome:
        unseen = self._known.unseen
        is_seen_whole = unseen.isdisjoint(tests) if tests is not None else not unseen
        entered = None
        if reply.entered is not None and is_seen_whole:
            entered = tuple(reply.entered)
        failures = tuple(
            Failure(failure.name, failure.assertion, failure.by_crash, failure.denied)
            for failure in reply.failures
            if not failure.exhausted
        )
        if failures:
            return Outcome.of_failures(failures, entered)
        if reply.failures:
            reason = f"{reply.failures[0].name} ran into the cap on memory or file size"
            return Outcome(Status.TIMEOUT, reason=reason, entered=entered)
        if reply.hung:
            reason = f"{reply.name} {_HANGS[reply.ending]}"
            return Outcome(Status.TIMEOUT, reason=reason, entered=entered)
        if reply.ending == "invalid":
            return Outcome(Status.ERROR, reason=f"it does not compile: {reply.name}", entered=())
        if reply.ending == "died" and reply.position is not None:
            return Outcome(Status.KILLED, (Failure(reply.name),))
        if reply.ending == "died" or (reply.status and not self._known.request.skip):
            reason = f"pytest ended with status {reply.status} during {reply.name}"
            return Outcome(Status.ERROR, reason=reason)
        status = Status.SURVIVED if self._scope(edit).is_reached else Status.NOT_COVERED
        return Outcome(status, entered=entered)


class FastRunner(PlainRunner):
    """Tries a few tests first. A shortcut stands only if it cannot have changed the verdict."""

    def __init__(self, client: Client, known: Knowledge) -> None:
        super().__init__(client, known)
        self._controls: dict[object, bool] = {}
        self._independent: set[int] = set()

    def judge(self, edit: Edit, goal: Goal, function: str, likely: Sequence[str]) -> Outcome:
        reach, scope = self._known.reach, self._scope(edit)
        hinted = [reach.positions[name] for name in likely if name in reach.positions]
        ranked = reach.ranked(scope.steady, edit.file, function)
        order = tuple(dict.fromkeys([*(t for t in hinted if t in scope.steady), *ranked]))
        if self._known.stage is Stage.WARM and not scope.at_import:
            outcome = self._in_place(edit, goal, scope, order)
            if outcome:
                return outcome
        if scope.at_import:
            nearby = reach.ranked(reach.tests_of_file(edit.file), edit.file, function)
            order = (*hinted, *order, *nearby)
        return self._imported_afresh(edit, goal, scope, order)

    def _in_place(
        self, edit: Edit, goal: Goal, scope: Scope, order: tuple[int, ...]
    ) -> Outcome | None:
        """None if the edit cannot be put into the live functions."""
        if scope.sufficient is None:
            # Tests that pass here are run again with the whole suite.
            order = order[:_MOST_TRIED_BEFORE_ALL]
        if order:
            is_known = order[0] in self._independent
            reply = self._run(Stage.WARM, edit, goal=goal, tests=order, first_passes_alone=is_known)
            if reply.ending == "needs_import":
                return None
            outcome = self._trusted(reply, edit, goal, order)
            if outcome and (scope.sufficient == scope.steady or outcome.settles(goal)):
                return outcome
        if scope.sufficient and scope.sufficient != scope.steady:
            tests = tuple(sorted(scope.sufficient))
            reply = self._run(Stage.WARM, edit, goal=goal, tests=tests)
            if reply.ending == "needs_import":
                return None
            if reply.passed or (_is_repeatable(reply, goal) and self._passes_unedited(tests=tests)):
                return self._outcome(reply, edit, tests)
        return self._whole_suite(Stage.WARM, edit, goal)

    def _trusted(
        self, reply: Reply, edit: Edit, goal: Goal, order: tuple[int, ...]
    ) -> Outcome | None:
        """The outcome, unless running these tests in this order may be what failed them."""
        if reply.passed or reply.ending == "invalid":
            return self._outcome(reply, edit, order)
        failure = _decisive(reply)
        position = (failure or reply).position
        if position is None or (failure is None and reply.failures):
            return None
        if failure is None or failure.exhausted or goal is Goal.EVERY:
            ran = order if goal is Goal.EVERY else order[: order.index(position) + 1]
            return self._outcome(reply, edit, ran) if self._passes_unedited(tests=ran) else None
        is_first = position == order[0]
        is_innocent = failure.passes_unedited or (is_first and position in self._independent)
        if failure.repeated and is_innocent:
            if is_first:
                self._independent.add(position)
            stopped = goal is Goal.FAILURE or failure.assertion
            return self._outcome(
                reply, edit, order[: order.index(position) + 1] if stopped else order
            )
        if not self._passes_unedited(tests=(position,)):
            return None
        self._independent.add(position)
        alone = self._run(Stage.WARM, edit, goal=goal, tests=(position,))
        again = _decisive(alone)
        if again is None or bool(again.assertion) != bool(failure.assertion):
            return None
        if goal is Goal.FAILURE or failure.assertion:
            return self._outcome(alone, edit, (position,))
        return self._outcome(reply, edit, order)

    def _imported_afresh(
        self, edit: Edit, goal: Goal, scope: Scope, order: tuple[int, ...]
    ) -> Outcome:
        stage = Stage.BARE if self._known.stage is Stage.BARE else Stage.EARLY
        files = self._known.reach.files
        needed = {files[test] for test in scope.sufficient} if scope.sufficient else set(files)
        ranked = [] if goal is Goal.EVERY else list(dict.fromkeys(files[test] for test in order))
        # Collecting costs most, so a guess is worth making only if it leaves out most tests.
        second = {*ranked[1:_MOST_GUESSED]}
        is_small = sum(file in second for file in files) < _LARGEST_GUESS * len(files)
        guesses = [{*ranked[:1]}, second if is_small and len(needed) > 2 * _MOST_GUESSED else set()]
        for chosen in [*(guess for guess in guesses if guess and guess != needed), needed]:
            if chosen == set(files) or "" in chosen:
                break
            names = tuple(sorted(chosen))
            reply = self._run(stage, edit, goal=goal, files=names)
            if not _is_repeatable(reply, goal):
                break
            if not reply.passed and not self._passes_unedited(stage, files=names):
                break
            tests = [test for test, file in enumerate(files) if file in chosen]
            outcome = self._outcome(reply, edit, tests)
            # A file that cannot be collected stops pytest before any test runs.
            is_uncollected = any(failure.position is None for failure in reply.failures)
            if chosen == needed or is_uncollected or outcome.settles(goal):
                return outcome
        return self._whole_suite(stage, edit, goal)

    def _passes_unedited(self, stage: Stage = Stage.WARM, **choice: tuple[object, ...]) -> bool:
        key = (stage, *choice.values())
        if key not in self._controls:
            self._controls[key] = self._run(stage, None, total_limit=None, **choice).passed
        return self._controls[key]


def _decisive(reply: Reply) -> Failed | None:
    genuine = [failure for failure in reply.failures if not failure.denied]
    asserted = (failure for failure in genuine if failure.assertion)
    return next(asserted, genuine[0] if genuine else None)


def _is_repeatable(reply: Reply, goal: Goal) -> bool:
    failure = _decisive(reply)
    return failure is None or failure.repeated or goal is Goal.EVERY
