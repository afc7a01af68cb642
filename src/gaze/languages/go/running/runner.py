"""Judges an edit to Go code: by its switch where it has one, or else by building it."""

import os
import shutil
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Protocol

from msgspec import structs

from gaze.engine.confirmation import undecided
from gaze.engine.pool import Worker
from gaze.engine.suite import Order
from gaze.languages.go.layout import folder_of
from gaze.languages.go.running import switches
from gaze.languages.go.running.packages import HASTY, PATIENT, Launcher, TestedPackage
from gaze.languages.go.running.switchboard import Switchboard
from gaze.languages.go.running.toolchain import Builder, BuildError, Toolchain
from gaze.languages.go.running.transcript import Transcript
from gaze.languages.go.source import Source
from gaze.model.code import Edit
from gaze.model.outcome import Ending, Goal, Trial

COMPILING = ""
"""The step that stands for building the edit."""
Step = tuple[TestedPackage, list[str] | None]
"""Some tests of a package, or all of them."""
Launch = Callable[[TestedPackage, list[str] | None, bool], Transcript]


class Plan(Protocol):
    switchboard: Switchboard

    def source(self, file: str) -> Source: ...

    def obstacle(self, edit: Edit) -> str | None:
        """Why the edit cannot be judged at all."""

    def judges(self, edit: Edit) -> list[TestedPackage]:
        """The packages whose tests may see the edit, its own first."""

    def steps(self, edit: Edit) -> list[Step]:
        """The tests that reach the edit, the quick ones first."""

    def failing(self, launcher: Launcher, tests: Collection[str]) -> set[str]:
        """Run these tests with no edit."""


class _Unsafe(Exception):
    """A shortcut may have changed the verdict."""


class GoRunner:
    def __init__(self, toolchain: Toolchain, worker: Worker, plan: Plan) -> None:
        self._worker = worker
        self._plan = plan
        self._folder = toolchain.folder / f"worker-{worker.workspace.folder.name}"
        self._folder.mkdir()
        self._launcher = Launcher(toolchain, worker)
        self._builder = Builder(toolchain, worker)
        self.suspects: set[str] = set()
        self._links: dict[Path, Path] = {}
        self._controls: dict[tuple[Edit, str, str], bool] = {}

    def failing(self, tests: Collection[str]) -> set[str]:
        with self._worker.pool.machine.together(), self._on_disk(None):
            return self._plan.failing(self._launcher, tests)

    def judge(self, order: Order) -> list[Trial]:
        board, edit, goal = self._plan.switchboard, order.edit, order.goal
        if obstacle := self._plan.obstacle(edit):
            return [Trial(COMPILING, Ending.UNDECIDED, reason=obstacle)]
        if edit in board.broken:
            return _not_compiling(board.broken[edit])
        if edit in board.numbers:
            try:
                return self._switched(edit, goal)
            except _Unsafe:
                pass
        return self._rebuilt(edit, goal)

    def _switched(self, edit: Edit, goal: Goal) -> list[Trial]:
        board = self._plan.switchboard
        launch = partial(self._launch_switched, edit, board.numbers[edit])
        trials, blamed = self._run(edit, goal, self._plan.steps(edit), launch)
        if any(trial.ending is Ending.UNDECIDED for trial in trials):
            raise _Unsafe
        copy = switches.unchanged(edit, self._plan.source(edit.file))
        control = board.numbers.get(copy)
        for package, test in blamed:
            # The copy adds a frame to the stack, which code that asks for its caller can see.
            key = (copy, package.folder, test)
            if key not in self._controls:
                tests = None if not test or test in package.needy else [test]
                self._controls[key] = bool(
                    control
                    and self._launch_switched(None, control, package, tests, True).status == 0
                )
            if not self._controls[key]:
                raise _Unsafe
        return trials

    def _launch_switched(
        self,
        edit: Edit | None,
        number: int,
        package: TestedPackage,
        tests: list[str] | None,
        stop: bool,
    ) -> Transcript:
        shared = self._plan.switchboard.binaries[package.folder]
        if shared not in self._links:
            self._links[shared] = self._folder / f"{len(self._links)}.test"
            os.link(shared, self._links[shared])
        switch = os.open(f"{self._links[shared]}.edit", os.O_WRONLY | os.O_CREAT, 0o600)
        os.write(switch, b"%012d" % number)
        os.close(switch)
        # Only a test that runs `go` itself reads the sources.
        return self._launch(
            edit if package.spawning else None, self._links[shared], package, tests, stop
        )

    def _rebuilt(self, edit: Edit, goal: Goal) -> list[Trial]:
        judges = self._plan.judges(edit)
        built: dict[str, Path] = {}

        def launch(package: TestedPackage, tests: list[str] | None, stop: bool) -> Transcript:
            if package.folder not in built:
                built[package.folder] = self._folder / "rebuilt" / f"{len(built)}.test"
                with self._on_disk(edit), self._worker.pool.machine.together():
                    self._builder.build_tests(package.folder, built[package.folder])
            return self._launch(edit, built[package.folder], package, tests, stop)

        try:
            if not judges:
                with self._on_disk(edit):
                    self._builder.compile(folder_of(edit.file), ())
            return self._run(edit, goal, [(package, None) for package in judges], launch)[0]
        except BuildError as error:
            return _not_compiling(
                str(error).strip().splitlines()[-1].rpartition(".go:")[2].partition(" ")[2]
            )
        finally:
            shutil.rmtree(self._folder / "rebuilt", ignore_errors=True)

    @contextmanager
    def _on_disk(self, edit: Edit | None) -> Iterator[None]:
        workspace = self._worker.workspace
        with workspace.prepared(workspace.pristine, edit):
            if edit:
                support = switches.support_files(self._plan.source(edit.file), [edit], False)
                for file, content in support.items():
                    (workspace.root / file).write_bytes(content)
            yield

    def _launch(
        self,
        edit: Edit | None,
        binary: Path,
        package: TestedPackage,
        tests: list[str] | None,
        stop: bool,
    ) -> Transcript:
        machine = self._worker.pool.machine
        for turn, patience in ((machine.together, HASTY), (machine.alone, PATIENT)):
            with turn(), self._on_disk(edit):
                flags = ["-test.failfast"] if stop else []
                transcript, _ = self._launcher.run(package, binary, tests, flags, patience)
            # A busy machine or another worker's use of a port is no fault of the edit.
            if transcript.status is not None and not transcript.is_contended:
                break
        return transcript

    def _run(
        self, edit: Edit, goal: Goal, steps: list[Step], launch: Launch
    ) -> tuple[list[Trial], list[tuple[TestedPackage, str]]]:
        """The trials, and the tests on which they rest."""
        trials = [Trial(COMPILING)]
        blamed: list[tuple[TestedPackage, str]] = []
        pending = steps[::-1]
        while pending:
            package, tests = pending.pop()
            run = launch(package, tests, goal is not Goal.EVERY)
            failing = run.failing()
            passed = run.started if run.status else tests or package.tests
            passed = [t for t in passed if t not in failing and not (run.hung and t == run.current)]
            trials += (Trial(package.name_of(test)) for test in passed if run.status is not None)
            if failing:
                alone = None if tests is None or not failing[0] else failing[:1]
                if not blamed and failing[0] not in launch(package, alone, True).failing():
                    self.suspects.add(package.name_of(failing[0]))
                    return [undecided(package.name_of(failing[0]))], []
                failures = [
                    structs.replace(each, is_repeated=True) for each in package.failures(run)
                ]
                trials += failures
                if not blamed or any(each.assertion for each in failures):
                    blamed.append((package, failing[0]))
                if any(each.settles(goal) for each in failures):
                    break
                # A crash ends the process, and a later test may yet fail at an assertion.
                rest = [test for test in tests or package.tests if test not in run.started]
                pending += [(package, rest)] if rest and run.started else []
            if run.hung:
                name = package.name_of(run.current)
                reason = f"{name} ran into a limit on time or memory"
                trials.append(Trial(name, Ending.HUNG, reason=reason))
                break
        return trials, blamed


def _not_compiling(message: str) -> list[Trial]:
    return [Trial(COMPILING, Ending.INVALID, reason=f"it does not compile: {message}")]
