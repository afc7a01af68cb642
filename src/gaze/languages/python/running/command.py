"""A suite that is run by the user's own command, whole, for each edit."""

import os
import warnings
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path

import msgspec
from msgspec import Struct

from gaze.engine.confirmation import undecided
from gaze.engine.inputs import UNSEEN, Inputs, Syntax
from gaze.engine.pool import Worker, WorkerPool
from gaze.engine.suite import Needs, Order, Profile
from gaze.languages.python.running.client import Setup, environment
from gaze.languages.python.running.messages import Failed
from gaze.languages.python.running.needs import settings_digest
from gaze.languages.python.running.traits import profile
from gaze.languages.python.worker import startup
from gaze.languages.python.worker.channel import Channel, Message
from gaze.languages.python.worker.tracing import read_trace
from gaze.model.code import Edit
from gaze.model.errors import Diagnostic, GazeError
from gaze.model.outcome import Ending, Goal, Trial

_BASE_SECONDS, _SLOWDOWN = 5.0, 5.0
_CANNOT_START = (126, 127)
_MOST_REPEATS, _REPEAT_SECONDS = 4, 0.3


class _Run(Struct):
    status: int | None
    """None when it ran out of time."""
    seconds: float
    events: list[Message]
    trace: bytes
    output: str

    def failures(self) -> list[Failed]:
        failed = [msgspec.convert(e, Failed) for e in self.events if e["kind"] == "failure"]
        # An uncaught exception has no name, and may be in a child that a test expects to fail.
        return [failure for failure in failed if failure.name] or failed[-1:]


class CommandRunner:
    def __init__(self, worker: Worker, setup: Setup, suite: "CommandSuite") -> None:
        self._worker = worker
        self._setup = setup
        self._suite = suite
        self._sandbox = worker.sandbox()
        self.suspects: set[str] = set()

    def run(self, edit: Edit | None, goal: Goal, limit: float | None, trace: bool = False) -> _Run:
        workspace = self._worker.workspace
        folder = workspace.folder / "observed"
        variables = environment(self._worker, self._setup)
        plugins = (variables.get("PYTEST_PLUGINS"), "_gaze_worker.observer")
        variables |= {
            "PATH": f"{self._setup.python.parent}{os.pathsep}{variables.get('PATH', os.defpath)}",
            "PYTEST_PLUGINS": ",".join(filter(None, plugins)),
            startup.OBSERVE: str(folder),
            **({startup.TRACE: str(folder / "trace")} if trace else {}),
        }
        config = {
            "sources": self._setup.layout.sources,
            "tests": self._setup.layout.tests,
            "is_seeded": "seeds" not in self._setup.dropped,
            "assertions": self._setup.assertions() if edit else {},
            "scratch": str(workspace.folder),
            "goal": goal.value,
        }
        with workspace.prepared(workspace.pristine, edit):
            folder.mkdir()
            with (folder / "config").open("wb") as file:
                Channel(file.fileno()).send(config)
            # The user's arguments follow the command as they are, with no second round of quoting.
            arguments = self._setup.arguments
            script = self._suite.command + (' "$@"' if arguments else "")
            argv = ["/bin/sh", "-c", script, "sh", *arguments]
            status, seconds = self._sandbox.run(argv, workspace.root, variables, limit)
            traced = (folder / "trace").read_bytes() if (folder / "trace").exists() else b""
            return _Run(status, seconds, list(_events(folder)), traced, self._sandbox.log_tail())

    def judge(self, order: Order) -> list[Trial]:
        edit, goal, whole = order.edit, order.goal, self._suite.name
        if problem := self._syntax_error(edit):
            return [Trial(whole, Ending.INVALID, reason=f"it does not compile: {problem}")]
        machine = self._worker.pool.machine
        with machine.together():
            run = self.run(edit, goal, self._suite.limit)
        if run.status is None or any(each.contended for each in run.failures()):
            with machine.alone():
                run = self.run(edit, goal, self._suite.limit)
        seconds = 0.0
        for _ in range(_MOST_REPEATS if run.status else 0):
            with machine.together():
                again = self.run(edit, goal, self._suite.limit)
            if again.status == 0:
                self.suspects.add(whole)
                return [undecided(self._failed(run, goal)[0].test)]
            if (seconds := seconds + again.seconds) > _REPEAT_SECONDS:
                break
        return [Trial(whole)] if run.status == 0 else self._failed(run, goal)

    def failing(self, tests: Collection[str]) -> set[str]:
        with self._worker.pool.machine.together():
            run = self.run(None, Goal.EVERY, None)
        return {trial.test for trial in self._failed(run, Goal.EVERY)} if run.status else set()

    def _syntax_error(self, edit: Edit) -> str | None:
        """Only if we can compile the original: the project's Python may be newer than ours."""
        original = (self._worker.pool.project.root / edit.file).read_bytes()
        problem = _compile_error(edit.apply(original))
        return problem if problem and not _compile_error(original) else None

    def _failed(self, run: _Run, goal: Goal) -> list[Trial]:
        """The command has had its say, so each of these is the last word."""
        whole = self._suite.name
        if failed := [each for each in run.failures() if not each.exhausted]:
            return [
                Trial(
                    self._setup.hide(each.name) or whole,
                    Ending.ABORTED,
                    each.assertion,
                    each.by_crash,
                    each.denied,
                    needs=UNSEEN,
                )
                for each in failed
            ]
        if run.status is None or run.failures():
            return [
                Trial(whole, Ending.HUNG, reason="the command ran into a limit on time or memory")
            ]
        if run.status in _CANNOT_START or goal is not Goal.FAILURE:
            reason = f"the command exited {run.status} and named no test"
            return [Trial(whole, Ending.UNDECIDED, reason=reason)]
        return [Trial(whole, Ending.ABORTED)]


def _compile_error(content: bytes) -> str | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(content, "the edited file", "exec", dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError) as error:
        return str(error)
    return None


def _events(folder: Path) -> Iterator[Message]:
    if (folder / "events").exists():
        with (folder / "events").open("rb") as file:
            while event := Channel(file.fileno()).receive():
                yield event


class CommandSuite:
    def __init__(self, pool: WorkerPool, setup: Setup, syntax: Syntax, command: str) -> None:
        self.command = command
        self.name = setup.hide(command)
        self.inputs = Inputs(pool, syntax, {})
        self.unsteady: set[str] = set()
        self.diagnostics: list[Diagnostic] = []
        self._pool = pool
        self._setup = setup
        self._runners: dict[int, CommandRunner] = {}
        if pool.project.settings.run.skip_failing:
            raise GazeError("--skip-failing needs pytest; leave the tests out in --test-command")
        pool.begin_clean_run()
        clean = self._passing(self.runner(0).run(None, Goal.EVERY, None, trace=True))
        activity = pool.worker(0).activity()
        pool.mind_fixed_port(activity.binds_fixed_port)
        self.servers: dict[str, list[str]] = {address: [] for _, address in activity.servers}
        # The command may pick its tests from any file.
        settings = settings_digest(pool, setup) + self.inputs.layout_digest()
        self.needs = Needs(
            settings, frozenset(self.inputs.opened(activity.read)), {self.name: UNSEEN}
        )
        kinds = {event["kind"] for event in clean.events}
        if "runner" in kinds and "test" not in kinds:
            raise GazeError(f"`{command}` found no tests to run; check where it looks for them")
        root = pool.worker(0).workspace.root
        self._executed: dict[str, frozenset[int]] = {}
        for filename, lines in read_trace(clean.trace).items():
            file = os.path.relpath((root / filename).resolve(), root)
            self._executed[file] = self._executed.get(file, frozenset()) | lines
        if self._executed.keys().isdisjoint(setup.layout.sources):
            raise GazeError(
                f"`{command}` passes without loading any source of the project; it must run them "
                "from the working directory, in a Python that honours PYTHONPATH"
            )
        found = (event["files"] for event in clean.events if event["kind"] == "libraries")
        self._libraries = sorted({library for files in found for library in files})
        self._seconds = clean.seconds
        cap = float(pool.project.settings.run.mutation_timeout or "inf")
        factor = pool.project.settings.run.timeout_factor
        self.limit = min(cap, factor * (_BASE_SECONDS + _SLOWDOWN * clean.seconds))

    def _passing(self, run: _Run) -> _Run:
        if run.status == 0:
            return run
        names = ", ".join(dict.fromkeys(each.name for each in run.failures() if each.name))
        is_denied = any(each.denied for each in run.failures())
        remedy = "Allow its write with --allow-write" if is_denied else "Make it pass"
        raise GazeError(
            f"`{self.command}` fails with no edit made{f': {names}' if names else ''}. "
            f"{remedy}. It printed:\n{run.output}"
        )

    def expect(self, edits: Sequence[Edit]) -> None:
        """Python compiles each edit as it comes."""

    def runner(self, worker: int) -> CommandRunner:
        if worker not in self._runners:
            self._runners[worker] = CommandRunner(self._pool.worker(worker), self._setup, self)
        return self._runners[worker]

    def executed_lines(self) -> Mapping[str, frozenset[int]]:
        return self._executed

    def is_reached(self, edit: Edit) -> bool:
        lines = range(edit.first_line, edit.last_line + 1)
        return not self._executed.get(edit.file, frozenset()).isdisjoint(lines)

    def tests_for(self, edit: Edit) -> frozenset[str]:
        is_needed = self._pool.project.settings.run.runner == "plain" or self.is_reached(edit)
        return frozenset([self.name] * is_needed)

    def tests_reaching(
        self, file: str, first_line: int, last_line: int, function: str
    ) -> list[str]:
        return []

    def profile(self) -> Profile:
        return profile(self._setup.python, [], list(os.environ), self._libraries, self._seconds)
