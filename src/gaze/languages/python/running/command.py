"""A suite that is run by the user's own command, whole, for each edit."""

import os
import warnings
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import msgspec
from msgspec import Struct

from gaze.engine.pool import Worker, WorkerPool
from gaze.engine.suite import Profile
from gaze.languages.python.running import memory
from gaze.languages.python.running.client import Setup, environment
from gaze.languages.python.running.messages import Failed
from gaze.languages.python.worker import startup
from gaze.languages.python.worker.channel import Channel, Message
from gaze.languages.python.worker.tracing import read_trace
from gaze.model.code import Edit
from gaze.model.errors import Diagnostic, GazeError
from gaze.model.outcome import Failure, Goal, Outcome
from gaze.model.taxonomy import Status

_BASE_SECONDS, _SLOWDOWN = 5.0, 5.0
_CANNOT_START = (126, 127)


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

    def run(self, edit: Edit | None, goal: Goal, limit: float | None, trace: bool = False) -> _Run:
        workspace = self._worker.workspace
        folder = workspace.folder / "observed"
        variables = environment(self._worker, self._setup.layout)
        plugins = (variables.get("PYTEST_PLUGINS"), "_gaze_worker.observer")
        variables |= {
            "PATH": f"{self._setup.python.parent}{os.pathsep}{variables.get('PATH', os.defpath)}",
            "PYTEST_PLUGINS": ",".join(filter(None, plugins)),
            startup.OBSERVE: str(folder),
            **({startup.TRACE: str(folder / "trace")} if trace else {}),
        }
        config = {
            "sources": self._setup.layout.sources,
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

    def judge(self, edit: Edit, goal: Goal, function: str, likely: Sequence[str]) -> Outcome:
        if problem := self._syntax_error(edit):
            return Outcome(Status.ERROR, reason=f"it does not compile: {problem}", entered=())
        machine = self._worker.pool.machine
        with machine.together():
            run = self.run(edit, goal, self._suite.limit)
        if run.status == 0:
            return Outcome(Status.SURVIVED if self._suite.is_reached(edit) else Status.NOT_COVERED)
        is_disturbed = run.status is None or any(each.contended for each in run.failures())
        with machine.alone() if is_disturbed else machine.together():
            again = self.run(edit, goal, self._suite.limit)
        if again.status == 0 and is_disturbed:
            return Outcome(Status.SURVIVED)
        if again.status == 0:
            return Outcome(Status.ERROR, reason="the command failed once and passed once")
        return self._failed(again, goal)

    def _syntax_error(self, edit: Edit) -> str | None:
        """Only if we can compile the original: the project's Python may be newer than ours."""
        original = (self._worker.pool.project.root / edit.file).read_bytes()
        problem = _compile_error(edit.apply(original))
        return problem if problem and not _compile_error(original) else None

    def _failed(self, run: _Run, goal: Goal) -> Outcome:
        command = self._suite.command
        failed = [each for each in run.failures() if not each.exhausted]
        if failed:
            failures = (
                Failure(f.name or command, f.assertion, f.by_crash, f.denied) for f in failed
            )
            return Outcome.of_failures(tuple(failures))
        if run.status is None or run.failures():
            return Outcome(Status.TIMEOUT, reason="the command ran into a limit on time or memory")
        if run.status in _CANNOT_START or goal is not Goal.FAILURE:
            return Outcome(
                Status.ERROR, reason=f"the command exited {run.status} and named no test"
            )
        return Outcome(Status.KILLED, (Failure(command),))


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
    def __init__(self, pool: WorkerPool, setup: Setup, command: str) -> None:
        self.command = command
        self.diagnostics: list[Diagnostic] = []
        self._pool = pool
        self._setup = setup
        self._runners: dict[int, CommandRunner] = {}
        if pool.project.settings.run.skip_failing:
            raise GazeError("--skip-failing needs pytest; leave the tests out in --test-command")
        clean = self._passing(self.runner(0).run(None, Goal.EVERY, None, trace=True), "")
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
        self.limit = min(cap, _BASE_SECONDS + _SLOWDOWN * clean.seconds)

    def _passing(self, run: _Run, when: str) -> _Run:
        if run.status == 0:
            return run
        names = ", ".join(dict.fromkeys(each.name for each in run.failures() if each.name))
        is_denied = any(each.denied for each in run.failures())
        remedy = "Allow its write with --allow-write" if is_denied else "Make it pass"
        raise GazeError(
            f"`{self.command}` fails{when} with no edit made{f': {names}' if names else ''}. "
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

    def can_reach(self, edit: Edit) -> bool:
        return self._pool.project.settings.run.runner == "plain" or self.is_reached(edit)

    def tests_reaching(
        self, file: str, first_line: int, last_line: int, function: str
    ) -> list[str]:
        return []

    def lines_run_at_start(self) -> Mapping[str, frozenset[int]]:
        return {}

    def circumstances(self) -> str:
        # Any program of the command may read any variable.
        return memory.surroundings(self._pool, self._setup, os.environ, self._libraries, ())

    def profile(self) -> Profile:
        return memory.profile(self._setup, [], list(os.environ), self._libraries, self._seconds)

    def reach_digest(self, edit: Edit) -> str:
        return str(self.is_reached(edit))

    def confirm_clean(self, killers: set[str]) -> None:
        if killers:
            self._passing(self.runner(0).run(None, Goal.EVERY, None), " at the end of the run")
