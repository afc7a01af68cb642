"""Judges an edit to Go code: by its switch where it has one, or else by building it."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import takewhile
from typing import Protocol

from msgspec import structs

from gaze.engine.confirmation import undecided
from gaze.engine.inputs import ALL_CODE, UNSEEN
from gaze.engine.suite import Needs, Order
from gaze.languages.go.layout import folder_of
from gaze.languages.go.running import switches
from gaze.languages.go.running.builds import Build, Builds
from gaze.languages.go.running.failures import not_compiling_trial
from gaze.languages.go.running.launcher import Launcher, Run, Step
from gaze.languages.go.running.needs import Dependencies
from gaze.languages.go.running.packages import WHOLE, TestedPackage
from gaze.languages.go.running.reach import Reach, Test
from gaze.languages.go.running.switched_build import SwitchedBuild
from gaze.languages.go.running.toolchain import BuildError
from gaze.languages.go.running.trace import Switch
from gaze.languages.go.running.turns import Turns
from gaze.model.code import Edit
from gaze.model.outcome import Ending, Goal, Need, Trial, are_conclusive

# A failure is repeated once, and once more if that is quick and the test has passed too seldom to
# show that it is steady.
_QUICK_SECONDS, _MANY_PASSES = 0.5, 30
_DEAR_SECONDS = 0.1

Launch = Callable[[Step], Run]


class Knowledge(Protocol):
    """What the clean run taught, for every runner."""

    builds: Builds
    switched: SwitchedBuild
    reach: Reach
    dependencies: Dependencies
    needs: Needs
    tests: Mapping[str, Test]
    passes: Counter[Test]
    """How often each has passed since, on any worker."""

    def obstacle(self, edit: Edit) -> str | None:
        """Why the edit cannot be judged at all."""

    def note_sees_switch(self, test: str) -> None: ...


def compiling_step(folder: str) -> str:
    """In place of a test's name. Even an edit that no test reaches may fail to compile."""
    return f"{folder}::go build"


class GoRunner:
    def __init__(self, launcher: Launcher, known: Knowledge) -> None:
        self.suspects: set[str] = set()
        self._launcher = launcher
        self._turns = Turns(launcher, self.suspects)
        self._known = known
        self._controls: dict[tuple[Edit, Step], bool] = {}
        self._hosts: dict[str, Build] = {}
        """The unedited build in which each test that has failed is to pass."""
        self._failed_in_whole: set[str] = set()
        self._passes = known.passes
        self._dear: set[str] = set()
        """Tests that took far longer to fail than all of their package takes to pass."""

    def failing(self, tests: Collection[str]) -> set[str]:
        groups: dict[tuple[Build, TestedPackage], list[str]] = {}
        for name in sorted(self._known.tests.keys() & tests):
            package, test = self._known.tests[name]
            is_alone = test in package.run.footprints and name not in self._failed_in_whole
            host = self._hosts.get(name) or self._known.builds.plain
            groups.setdefault((host, package), []).append(test if is_alone else WHOLE)
        failing: set[str] = set()
        for (build, package), own in groups.items():
            step = Step(package, (WHOLE,) if WHOLE in own else tuple(own))
            transcript = self._launcher.run(build, step, stops_early=False).transcript
            for name in map(package.name_of, transcript.culprits()):
                failing.add(name)
                self._hosts.setdefault(name, build)
        return failing

    def judge(self, order: Order) -> list[Trial]:
        compiling = compiling_step(folder_of(order.edit.file))
        if obstacle := self._known.obstacle(order.edit):
            return [Trial(compiling, Ending.UNDECIDED, reason=obstacle)]
        needs = self._needs_of_compiling(order.edit)
        if complaint := self._known.switched.broken.get(order.edit):
            trials = [not_compiling_trial(compiling, complaint)]
        else:
            try:
                with self._launcher.observing(order.goal):
                    trials = [Trial(compiling), *self._tried(order)]
            except BuildError as error:
                trials, needs = [not_compiling_trial(compiling, error)], needs | {ALL_CODE}
        return [structs.replace(t, needs=t.needs | needs) for t in trials] if needs else trials

    def _needs_of_compiling(self, edit: Edit) -> frozenset[Need]:
        """Whether most edits compile depends on no function but their own."""
        code = self._known.builds.code(edit.file)
        if switches.dropped_imports(edit, code.source):
            return frozenset({f"={edit.file}"})
        node = code.source.root.first_named_child_for_byte(edit.start)
        is_constant = node is not None and node.type in ("const_declaration", "type_declaration")
        return frozenset({ALL_CODE} if is_constant else ())

    def _tried(self, order: Order) -> list[Trial]:
        known, edit = self._known, order.edit
        scope, number = known.reach.scope(edit), known.switched.numbers.get(edit)
        # For any other goal, it can matter which test fails.
        last = self._dear if order.goal is Goal.FAILURE else ()
        steps, plain_steps = (_ordered(s, order, last) for s in (scope.steps, scope.plain_steps))
        trials: list[Trial] = []
        if number:
            build, passes = known.switched.build, partial(self._copy_passes, edit)
            launch = partial(self._launch_switched, order)
            trials, steps = self._judged(steps, order.goal, launch, build, passes)
        elif not steps and not plain_steps:
            with self._edited(edit, is_traced=False) as build:
                self._launcher.compile(build, folder_of(edit.file))
        for is_traced, left in ((True, steps), (False, plain_steps)):
            if left and not any(trial.settles(order.goal) for trial in trials):
                host = known.builds.traced if is_traced else known.builds.plain
                with self._edited(edit, is_traced) as build:
                    launch = partial(self._launch, build, order.goal, 0)
                    trials += self._judged(left, order.goal, launch, host, lambda _: True)[0]
        return trials

    @contextmanager
    def _edited(self, edit: Edit, is_traced: bool) -> Iterator[Build]:
        build = self._known.builds.edited(edit, is_traced)
        try:
            yield build
        finally:
            build.discard()

    def _launch(self, build: Build, goal: Goal, number: int, step: Step) -> Run:
        return self._launcher.run(build, step, number, stops_early=goal is not Goal.EVERY)

    def _launch_switched(self, order: Order, step: Step) -> Run:
        switched, run = self._known.switched, None
        number = switched.numbers[order.edit]
        control = switched.numbers.get(self._copy_of(order.edit))
        is_dear = step.package.name_of(step.tests[0]) in self._dear
        if control and order.goal is not Goal.OBSERVATION and not is_dear:
            test = step.package, step.tests[0]
            turns = 3 if self._passes[test] > _MANY_PASSES else 4
            run = self._turns.taken(switched.build, step, Switch(number, control, turns))
            self._passes[test] += run is not None
        return run or self._launch(switched.build, order.goal, number, step)

    def _copy_of(self, edit: Edit) -> Edit:
        return switches.unchanged(edit, self._known.builds.code(edit.file))

    def _copy_passes(self, edit: Edit, step: Step) -> bool:
        """The copy adds a frame to the stack and has another name, which a test can see."""
        switched, copy = self._known.switched, self._copy_of(edit)
        if (copy, step) not in self._controls:
            number, name = switched.numbers.get(copy), step.package.name_of(step.tests[0])
            runs = (self._launcher.run(switched.build, step, n) for n in (number, number) if n)
            tries = (at for at, run in enumerate(runs) if run.transcript.status == 0)
            first_pass = next(tries, None)
            self._controls[copy, step] = first_pass is not None
            self._passes.update((step.package, test) for test in step.tests if first_pass == 0)
            if first_pass is None and self._passes_unswitched(step):
                self._known.note_sees_switch(name)
            elif first_pass != 0:
                self.suspects.add(name)
        return self._controls[copy, step]

    def _passes_unswitched(self, step: Step) -> bool:
        return self._launcher.run(self._known.builds.traced, step).transcript.status == 0

    def _judged(
        self,
        steps: list[Step],
        goal: Goal,
        launch: Launch,
        host: Build,
        passes: Callable[[Step], bool],
    ) -> tuple[list[Trial], list[Step]]:
        """The trials, and the steps that fail in this kind of build even without the edit."""
        trials: list[Trial] = []
        doubted: list[Step] = []
        pending = steps[::-1]
        while pending and not are_conclusive(trials, goal):
            step = pending.pop()
            package, run = step.package, launch(step)
            for test in step.tests:
                self._hosts.setdefault(package.name_of(test), host)
            transcript, needs = run.transcript, self._unusual(step, run)
            passed = [t for t in step.tests if transcript.status == 0 or t in transcript.passed]
            trials += (Trial(package.name_of(test), needs=needs(test)) for test in passed)
            self._passes.update((package, test) for test in passed)
            if transcript.status == 0:
                continue
            culprits = self._culprits(step, run, goal)
            names = [package.name_of(test) for test in culprits]
            if run.seconds > _DEAR_SECONDS + 2 * package.expected_seconds((WHOLE,)):
                self._dear.update(names)
            is_single = len(culprits) == 1 and culprits[0] != WHOLE and not step.is_whole
            alone = Step(package, tuple(culprits)) if is_single else step
            self._hosts |= dict.fromkeys(names, host)
            rest = _not_finished(step, run, culprits)
            catches = list(self._catches(step, run, culprits)) if is_single else []
            if catches and _adds_nothing(catches[0], trials, goal) and passes(alone):
                trials.append(structs.replace(catches[0], is_repeated=False))
                pending += [Step(package, rest)] if rest else []
                continue
            repeated = self._repeated(launch, run, step, alone, culprits[0])
            if not repeated:
                self.suspects.add(names[0])
                return [*trials, undecided(names[0])], []
            if repeated[1].is_repeated or passes(repeated[0]):
                trials += self._catches(*repeated, culprits)
            else:
                self._hosts |= dict.fromkeys(names, self._known.builds.traced)
                doubted.append(repeated[0])
                if repeated[0] == step:
                    continue
            if trials and trials[-1].ending is Ending.HUNG:
                pending = [each for left in pending for each in _before(left, package, culprits[0])]
                continue
            # A crash ends the process, and a later test may yet fail at an assertion.
            if WHOLE in culprits:
                # It ended outside any test, which none can outlast.
                others = () if step.is_whole or trials[-1].settles(goal) else rest
                trials += [structs.replace(trials[-1], test=package.name_of(t)) for t in others]
                continue
            trials += [Trial(package.name_of(WHOLE), needs=needs(WHOLE))] if step.is_whole else []
            pending += [Step(package, rest)] if rest else []
        return trials, doubted

    def _culprits(self, step: Step, run: Run, goal: Goal) -> list[str]:
        """One, unless every failure is wanted."""
        transcript, package = run.transcript, step.package
        asked = {WHOLE, *(package.run.tests if step.is_whole else step.tests)}
        culprits = [test for test in transcript.culprits() if test in asked] or [WHOLE]
        if len(culprits) == 1 or goal is Goal.EVERY:
            return culprits
        return [max(culprits, key=lambda test: package.failure(transcript, test).settles(goal))]

    def _repeated(
        self, launch: Launch, first: Run, step: Step, alone: Step, test: str
    ) -> tuple[Step, Run] | None:
        """As few tests as fail again and again, with their run."""
        if first.is_repeated or (first.transcript.hung and not first.transcript.failing()):
            return step, first
        for chosen in dict.fromkeys([alone, step]):
            again = launch(chosen)
            if again.transcript.status != 0:
                is_enough = again.is_repeated or self._passes[step.package, test] > _MANY_PASSES
                is_enough = is_enough or again.seconds > _QUICK_SECONDS
                is_steady = is_enough or launch(chosen).transcript.status != 0
                is_alike = test in again.transcript.failing()
                return None if not is_steady else (chosen, again) if is_alike else (step, first)
        return None

    def _catches(self, step: Step, run: Run, culprits: Sequence[str]) -> Iterator[Trial]:
        package, transcript = step.package, run.transcript
        # What the tests before it did may be why it failed.
        is_alone = len(step.tests) == 1 and not step.is_whole and step.tests[0] in culprits
        usual = (self._known.needs.by_test.get(package.name_of(t), ()) for t in step.tests)
        more = self._unusual(step, run)(WHOLE).union(*(() if is_alone else usual))
        for test in culprits:
            name = package.name_of(test)
            self._failed_in_whole.update([name] if step.is_whole else [])
            if transcript.hung and test not in transcript.failing():
                reason = f"{name} ran into a limit on time or memory"
                yield Trial(name, Ending.HUNG, reason=reason, needs=more)
            else:
                failure = package.failure(transcript, test)
                yield structs.replace(failure, is_repeated=True, needs=more)

    def _unusual(self, step: Step, run: Run) -> Callable[[str], frozenset[Need]]:
        """What each test needed that it does not with no edit. For WHOLE, what any of them did."""
        usual, name_of = self._known.needs.by_test, step.package.name_of
        if not usual or not run.trace:
            return lambda _: UNSEEN if usual else frozenset()
        start, *segments = run.trace.segments
        needs_of = self._known.dependencies.of_segment
        begun = [segment.test for segment in segments]
        # Where a test calls another, or starts itself as a child, they cannot be told apart.
        if step.is_whole or len(step.tests) == 1 or begun != list(run.transcript.started):
            every = needs_of(start).union(*map(needs_of, segments))
            return lambda test: every - usual[name_of(step.tests[0] if test == WHOLE else test)]
        # What only the edit made one test do, such as filling a cache, may serve those after it.
        found: dict[str, frozenset[Need]] = {}
        more = frozenset[Need]()
        parallel = run.transcript.parallel
        for segment in segments:
            own = usual.get(name_of(segment.test), frozenset())
            if not found:
                more = needs_of(start) - own
            if segment is not segments[-1] or not parallel:
                more |= needs_of(segment) - own
            found[segment.test] = more
        # Parallel tests run together, after the last has begun.
        if segments:
            last = needs_of(segments[-1])
            for test in {segments[-1].test, *parallel} if parallel else ():
                found[test] = more | (last - usual.get(name_of(test), frozenset()))
        found[WHOLE] = more.union(*found.values())
        return lambda test: found.get(test, found[WHOLE])


def _before(step: Step, package: TestedPackage, hung: str) -> list[Step]:
    """What is left of a step that would have its turn by hand, where a hang ends one package."""
    if step.package is not package:
        return [step]
    earlier = set(takewhile(hung.__ne__, package.run.tests if hung != WHOLE else ()))
    tests = tuple(test for test in step.tests if test in earlier)
    return [Step(package, tests)] if tests else []


def _adds_nothing(crash: Trial, earlier: Iterable[Trial], goal: Goal) -> bool:
    """Whether one that says as much was repeated, so that this one need not be."""
    shown = (each for each in earlier if each.is_repeated and not each.denied)
    is_open = goal is not Goal.EVERY and not crash.settles(goal)
    return is_open and any(each.assertion or not crash.assertion for each in shown)


def _not_finished(step: Step, run: Run, culprits: Sequence[str]) -> tuple[str, ...]:
    """Those that can be run without the others."""
    clean = step.package.run
    over = {*run.transcript.passed, *culprits, *(clean.untraceable if run.trace else ())}
    tests = clean.tests if step.is_whole else step.tests
    return tuple(test for test in tests if test not in over and test in clean.footprints)


def _ordered(steps: Iterable[Step], order: Order, last: Collection[str]) -> list[Step]:
    """Without the tests that are done. The likeliest goes first and alone, then the other hints.

    No slow test goes before a quick one, however likely it is.
    """
    hints = {name: min(rank, 1) for rank, name in reversed(list(enumerate(order.likely)))}
    groups: dict[tuple[bool, bool, int, int, TestedPackage], list[str]] = {}
    for position, (package, tests) in enumerate(steps):
        for test in tests:
            if (name := package.name_of(test)) not in order.done:
                is_slow = test == WHOLE or package.footprint(test).is_slow
                rank = name in last, is_slow, hints.get(name, 2), position, package
                groups.setdefault(rank, []).append(test)
    return [Step(rank[-1], tuple(groups[rank])) for rank in sorted(groups, key=lambda r: r[:-1])]
