"""Judges edits: plainly, by running the whole suite afresh, or fast, with the same verdicts."""

from bisect import bisect_right
from collections.abc import Callable, Collection, Iterable
from itertools import accumulate
from statistics import median

from msgspec import Struct, structs

from gaze.engine.confirmation import undecided
from gaze.engine.inputs import ALL_VARIABLES, UNSEEN, Inputs
from gaze.engine.machine_lock import MachineLock
from gaze.engine.suite import Needs, Order
from gaze.languages.python.running.client import Client, translated
from gaze.languages.python.running.messages import UNKNOWN_TEST, Failed, Reply, Request, Stage
from gaze.languages.python.running.reach import Reach, Scope
from gaze.languages.python.worker.channel import SESSION
from gaze.model.code import Edit
from gaze.model.outcome import Ending, Goal, Need, Trial, are_conclusive

_HANGS = {
    "cpu": "ran far longer than with no edit",
    "clock": "waited far longer than with no edit",
    "deadlock": "deadlocked",
    "loop": "entered an endless loop",
    "cap": "ran into the cap on memory or file size",
}
_MOST_GUESSED = 5
_LARGEST_GUESS = 0.15
_MOST_TRIED_BEFORE_ALL = 30
_MOST_SHARED, _SHARED_SECONDS = 16, 0.03
_FRESH_REPEATS = 4
_SLOW_SECONDS, _SLOW_IN_MEDIANS = 0.25, 10


class Knowledge(Struct):
    """What the clean run taught, for every runner."""

    stage: Stage
    reach: Reach
    request: Request
    inputs: Inputs
    needs: Needs
    hide: Callable[[str], str]
    machine: MachineLock
    seconds: dict[int, float]
    """What each test took in the clean run."""


class PlainRunner:
    def __init__(self, client: Client, known: Knowledge) -> None:
        self._client = client
        self._known = known
        self.suspects: set[str] = set()

    def judge(self, order: Order) -> list[Trial]:
        if order.goal is Goal.OBSERVATION:
            skip = self._known.request.skip | order.done
            return self._trials(self._run(Stage.BARE, order.edit, goal=order.goal, skip=skip))
        return self._whole_suite(Stage.BARE, order.edit, order.goal)

    def failing(self, tests: Collection[str]) -> set[str]:
        failing: set[str] = set()
        for stage, choice in self._choices(tests):
            found = self._failing(stage, choice)
            # Out of the suite's order, tests may always fail.
            if found and choice and not self._failing(stage, {}) and self._failing(stage, choice):
                continue
            failing |= found
        return failing

    def _choices(self, tests: Collection[str]) -> list[tuple[Stage, dict[str, object]]]:
        """Requests for as little of the suite as will run these tests."""
        return [(Stage.BARE, {})]

    def _failing(self, stage: Stage, choice: dict[str, object]) -> set[str]:
        reply = self._run(stage, None, goal=Goal.EVERY, total_limit=None, **choice)
        failing = set(map(self._name, reply.failures))
        return failing if reply.ending == "finished" else failing | {self._name(reply)}

    def _name(self, step: Failed | Reply) -> str:
        if step.position is None or step.position == UNKNOWN_TEST:
            return self._known.hide(step.name)
        return self._known.reach.names[step.position]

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
            is_wait = reply.ending == "clock" and not is_contended
            with self._known.machine.unhurried() if is_wait else self._known.machine.alone():
                reply = self._client.ask(stage, request, edit)
        return reply

    def _whole_suite(self, stage: Stage, edit: Edit, goal: Goal) -> list[Trial]:
        if self._known.reach.end_matters:
            stage = Stage.BARE
        reply = self._run(stage, edit, goal=goal)
        if reply.ending == "needs_import":
            return self._whole_suite(Stage.EARLY, edit, goal)
        if not self._is_repeatable(reply, stage, edit, goal):
            return [undecided(self._name(_decisive(reply) or reply))]
        trials = self._trials(reply, range(len(self._known.reach.names)))
        if stage is Stage.BARE and self._known.stage is not Stage.BARE:
            # Unlike the clean run, it was compiled without marks.
            return [structs.replace(trial, needs=trial.needs | UNSEEN) for trial in trials]
        return trials

    def _is_repeatable(
        self, reply: Reply, stage: Stage, edit: Edit, goal: Goal, **choice: object
    ) -> bool:
        """A test that passes when repeated in one process may yet fail in every new one."""
        failure = _decisive(reply)
        if failure and not _is_repeated(reply, goal):
            for _ in range(_FRESH_REPEATS):
                again = self._run(stage, edit, goal=goal, **choice)
                if failure.name not in (other.name for other in again.failures):
                    self.suspects.add(self._name(failure))
                    return False
            failure.repeated = True
        return True

    def _trials(self, reply: Reply, asked: Iterable[int] = ()) -> list[Trial]:
        """Those of the `asked` tests that the edit keeps from being collected do not fail."""
        if reply.ending == "invalid":
            return [Trial("", Ending.INVALID, reason=f"it does not compile: {reply.name}")]
        names, needs = self._known.reach.names, reply.needs()
        outside = needs.pop(None, frozenset()) | needs.pop(UNKNOWN_TEST, frozenset())
        at_import = self._unusual("", outside)
        if reply.ending == "finished" and not reply.failures:
            needs = dict.fromkeys(asked, frozenset()) | needs
        trials = {
            test: Trial(names[test], needs=at_import | self._unusual(names[test], own))
            for test, own in needs.items()
            if test is not None
        }

        def ended(step: Failed | Reply, ending: Ending, **details: object) -> Trial:
            begun = None if step.position is None else trials.pop(step.position, None)
            # The step may be a file that could not be collected.
            name = self._name(step)
            begun = begun or Trial(name, needs=at_import | {f"./{name}"})
            return structs.replace(begun, ending=ending, **details)

        failures = [
            ended(
                each,
                Ending.ABORTED if each.position is None else Ending.FAILED,
                assertion=each.assertion,
                by_crash=each.by_crash,
                denied=each.denied,
                is_repeated=each.repeated,
            )
            if not each.exhausted
            else ended(each, Ending.HUNG, reason=f"{self._name(each)} {_HANGS['cap']}")
            for each in reply.failures
        ]
        name = self._name(reply)
        if any(each.position == reply.position for each in reply.failures):
            last = []  # It ended while a failure was being repeated.
        elif reply.hung:
            last = [ended(reply, Ending.HUNG, reason=f"{name} {_HANGS[reply.ending]}")]
        elif reply.ending == "died" and reply.position is not None:
            last = [ended(reply, Ending.ABORTED)]
        elif reply.ending == "died":
            reason = f"the tests ended with status {reply.status} during {name}"
            last = [ended(reply, Ending.UNDECIDED, reason=reason)]
        else:
            last = []
        return [*trials.values(), *failures, *last]

    def _unusual(self, test: str, needs: frozenset[Need]) -> frozenset[Need]:
        """Those that the test does not have with no edit."""
        usual = self._known.needs
        if not usual.by_test:
            return frozenset()
        more = needs.difference(usual.by_test.get(test, ()), usual.shared)
        if not more:
            return more
        more = translated(self._known.inputs, more | (needs & {ALL_VARIABLES}))
        return more.difference(usual.by_test.get(test, ()), usual.shared)


class FastRunner(PlainRunner):
    """Tries a few tests first. A shortcut stands only if it cannot have changed the verdict."""

    def __init__(self, client: Client, known: Knowledge) -> None:
        super().__init__(client, known)
        self._controls: dict[object, bool] = {}
        self._independent: set[int] = set()
        self._proven = frozenset[str]()
        longest = max(_SLOW_SECONDS, _SLOW_IN_MEDIANS * median(known.seconds.values() or [0]))
        self._slow = {test for test, seconds in known.seconds.items() if seconds > longest}

    def judge(self, order: Order) -> list[Trial]:
        reach, edit = self._known.reach, order.edit
        scope = reach.remaining(reach.scope(edit.file, edit.first_line, edit.last_line), order.done)
        likely = (name for name in order.likely if name not in order.done)
        hinted = [reach.positions[name] for name in likely if name in reach.positions]
        ranked = reach.ranked(scope.steady, edit.file, order.function)
        tests = tuple(dict.fromkeys([*(t for t in hinted if t in scope.steady), *ranked]))
        if self._known.stage is Stage.WARM and not scope.at_import:
            if hinted and hinted[0] in reach.needed(scope) and scope.sufficient != scope.steady:
                tests = tuple(dict.fromkeys([hinted[0], *tests]))
            # However likely a slow test is, a catch would have to run it three times.
            tests = tuple(sorted(tests, key=self._slow.__contains__))
            trials = self._in_place(edit, order.goal, scope, tests)
            if trials is not None:
                return self._with_earlier_tests(order, tests, trials)
        if scope.at_import:
            nearby = reach.tests_of_file(edit.file) & reach.needed(scope)
            tests = (*hinted, *tests, *reach.ranked(nearby, edit.file, order.function))
        return self._imported_afresh(order, scope, tests)

    @property
    def _fresh_stage(self) -> Stage:
        return Stage.BARE if self._known.stage is Stage.BARE else Stage.EARLY

    def _choices(self, tests: Collection[str]) -> list[tuple[Stage, dict[str, object]]]:
        reach = self._known.reach
        if SESSION in tests:
            return [(Stage.BARE, {})]
        known = sorted(reach.positions[name] for name in tests if name in reach.positions)
        files = {name.partition("::")[0] for name in tests if name not in reach.positions}
        # For a step that is no test, it is enough that the files can be collected.
        fresh: dict[str, object] = {
            "files": tuple(files.intersection(reach.files) or reach.files[:1]),
            "tests": (),
        }
        choices = [(self._fresh_stage, fresh)] if files else []
        if known and self._known.stage is Stage.WARM:
            choices.append((Stage.WARM, {"tests": tuple(known)}))
        elif known:
            held = tuple({reach.files[test] for test in known})
            others = self._known.request.skip | frozenset(reach.names).difference(tests)
            choices.append(
                (self._known.stage, {"files": held, "skip": others} if all(held) else {})
            )
        return choices

    def _in_place(
        self, edit: Edit, goal: Goal, scope: Scope, tests: tuple[int, ...]
    ) -> list[Trial] | None:
        """None if the edit cannot be put into the live functions."""
        if scope.sufficient != scope.steady:
            # Tests that pass here are run again, in the suite's order.
            tests = tests[:_MOST_TRIED_BEFORE_ALL]
        may_stay = scope.sufficient is not None and goal not in (Goal.EVERY, Goal.OBSERVATION)
        if tests and may_stay and (catch := self._in_shared_child(edit, goal, tests)):
            return catch
        if tests:
            reply = self._run(
                Stage.WARM,
                edit,
                goal=goal,
                tests=tests,
                may_stay=may_stay,
                first_passes_alone=tests[0] in self._independent,
                proven=self._proven,
            )
            if reply.ending == "needs_import":
                return None
            trials = self._trusted(reply, edit, goal, tests)
            if trials and (scope.sufficient == scope.steady or are_conclusive(trials, goal)):
                return trials
        if scope.sufficient and scope.sufficient != scope.steady:
            tests = tuple(sorted(scope.sufficient))
            reply = self._run(Stage.WARM, edit, goal=goal, tests=tests)
            if reply.ending == "needs_import":
                return None
            if reply.passed or (_is_repeated(reply, goal) and self._passes_unedited(tests=tests)):
                return self._trials(reply, tests)
        return self._whole_suite(Stage.WARM, edit, goal)

    def _with_earlier_tests(
        self, order: Order, tests: tuple[int, ...], trials: list[Trial]
    ) -> list[Trial]:
        """By hand, those before a test that ends the run have their turn, and may assert."""
        positions, edit, goal = self._known.reach.positions, order.edit, order.goal
        ends = [positions.get(trial.test, 0) for trial in trials if trial.may_hide(goal)]
        if not ends or are_conclusive(trials, goal):
            return trials
        begun = {positions.get(trial.test) for trial in trials}
        earlier = tuple(sorted(test for test in tests if test < ends[-1] and test not in begun))
        if not earlier:
            return trials
        more = self._trusted(
            self._run(Stage.WARM, edit, goal=goal, tests=earlier), edit, goal, earlier
        )
        return [*more, *trials] if more else self._whole_suite(Stage.WARM, edit, goal)

    def _in_shared_child(self, edit: Edit, goal: Goal, tests: tuple[int, ...]) -> list[Trial]:
        """A catch, if the child that caught the last edit can show this one quickly too.

        There the test fails, passes with the edit undone, and fails again. Whatever else happens
        may be due to what earlier edits left, so a new child decides.
        """
        if not self._client.can_guess:
            return []
        seconds = list(accumulate(self._known.seconds.get(t, 0) for t in tests[:_MOST_SHARED]))
        count = bisect_right(seconds, seconds[0] + _SHARED_SECONDS)
        request = structs.replace(
            self._known.request,
            goal=goal,
            tests=tests[:count],
            may_stay=True,
            is_guess=True,
            proven=self._proven,
            cpu_limit=0.1 + 2 * seconds[count - 1],
            clock_limit=0.3 + 4 * seconds[count - 1],
        )
        with self._known.machine.together():
            reply = self._client.ask(Stage.WARM, request, edit)
        failure = _decisive(reply)
        if not (reply.stays and failure and failure.passes_unedited) or failure.contended:
            return []
        self._proven |= {failure.name}
        return [trial for trial in self._trials(reply) if trial.settles(goal)]

    def _trusted(
        self, reply: Reply, edit: Edit, goal: Goal, tests: tuple[int, ...]
    ) -> list[Trial] | None:
        """The trials, unless running these tests in this order may be what failed them."""
        if reply.passed or reply.ending == "invalid":
            return self._trials(reply, tests)
        failure = _decisive(reply)
        position = (failure or reply).position
        if position is None or (failure is None and reply.failures):
            return None
        if failure is None or failure.exhausted or goal is Goal.EVERY:
            ran = tests if goal is Goal.EVERY else tests[: tests.index(position) + 1]
            return self._trials(reply) if self._passes_unedited(tests=ran) else None
        is_first = position == tests[0]
        is_innocent = failure.passes_unedited or (is_first and position in self._independent)
        if failure.repeated and is_innocent:
            self._proven |= {failure.name}
            if is_first:
                self._independent.add(position)
            return self._trials(reply)
        if not self._passes_unedited(tests=(position,)):
            return None
        self._independent.add(position)
        alone = self._run(Stage.WARM, edit, goal=goal, tests=(position,))
        again = _decisive(alone)
        if again is None or bool(again.assertion) != bool(failure.assertion):
            self.suspects.add(self._name(failure))
            return None
        if not self._is_repeatable(alone, Stage.WARM, edit, goal, tests=(position,)):
            return [undecided(self._name(failure))]
        failure.repeated = True
        trials = self._trials(alone)
        return trials if are_conclusive(trials, goal) else self._trials(reply)

    def _imported_afresh(self, order: Order, scope: Scope, tests: tuple[int, ...]) -> list[Trial]:
        stage, edit, goal = self._fresh_stage, order.edit, order.goal
        files, wanted = self._known.reach.files, self._known.reach.needed(scope)
        needed = {files[test] for test in wanted}
        ranked = [] if goal is Goal.EVERY else list(dict.fromkeys(files[test] for test in tests))
        # Collecting costs most, so a guess is worth making only if it leaves out most tests.
        second = {*ranked[1:_MOST_GUESSED]}
        is_small = sum(file in second for file in files) < _LARGEST_GUESS * len(files)
        guesses = [{*ranked[:1]}, second if is_small and len(needed) > 2 * _MOST_GUESSED else set()]
        positions = self._known.reach.positions
        done = frozenset(name for name in order.done if positions.get(name) not in wanted)
        for chosen in [*(guess for guess in guesses if guess and guess != needed), needed]:
            if (chosen == set(files) and not done) or "" in chosen:
                break
            choice = {"files": tuple(sorted(chosen)), "skip": self._known.request.skip | done}
            reply = self._run(stage, edit, goal=goal, proven=self._proven, **choice)
            if not _is_repeated(reply, goal):
                break
            if not reply.passed and not self._passes_unedited(stage, **choice):
                break
            self._proven |= {each.name for each in reply.failures if each.repeated}
            trials = self._trials(reply, (test for test in wanted if files[test] in chosen))
            if chosen == needed or are_conclusive(trials, goal):
                return trials
        return self._whole_suite(stage, edit, goal)

    def _passes_unedited(self, stage: Stage = Stage.WARM, **choice: object) -> bool:
        key = (stage, *choice.values())
        if key not in self._controls:
            self._controls[key] = self._run(stage, None, total_limit=None, **choice).passed
        return self._controls[key]


def _decisive(reply: Reply) -> Failed | None:
    genuine = [failure for failure in reply.failures if not failure.denied]
    return min(genuine, key=lambda each: (not each.assertion, each.by_crash), default=None)


def _is_repeated(reply: Reply, goal: Goal) -> bool:
    failure = _decisive(reply)
    return failure is None or failure.repeated or goal is Goal.EVERY
