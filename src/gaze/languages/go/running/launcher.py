"""Builds and runs test binaries on one worker."""

import os
import shutil
import signal
import tempfile
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

from gaze.engine import observation
from gaze.engine.go_watch import DEADLOCKED
from gaze.engine.pool import PARALLELISM, Worker
from gaze.engine.sandbox import Sandbox
from gaze.languages.go.running.builds import Build, Builds
from gaze.languages.go.running.instrumentation import support_file
from gaze.languages.go.running.packages import WHOLE, TestedPackage
from gaze.languages.go.running.toolchain import Builder, BuildError, Toolchain
from gaze.languages.go.running.trace import Switch, Trace, TraceFiles
from gaze.languages.go.running.transcript import Output, Transcript
from gaze.model.outcome import Goal

_CPU_SECONDS, _SLOWDOWN = 1.0, 10.0
_HASTY, _PATIENT = 1.0, 5.0
"""Seconds on the clock, beyond what the clean run suggests. Only patience can show a hang."""
_GRACE_SECONDS = 5.0
_SECONDS_FOR_TURNS = 0.3


class Step(NamedTuple):
    """Tests to run in one process, which takes them in the order in which they are declared."""

    package: TestedPackage
    tests: tuple[str, ...]
    """Or only WHOLE."""

    @property
    def is_whole(self) -> bool:
        return self.tests == (WHOLE,)


class Run(NamedTuple):
    transcript: Transcript
    seconds: float
    trace: Trace | None
    is_deadlocked: bool
    is_repeated: bool = False
    """Its failure came again, and the test passed with an unedited copy in between."""
    binds_fixed_port: bool = False
    """Known of a clean run only."""


class _Limits(NamedTuple):
    seconds: float | None
    cpu_seconds: float | None = None
    busy_seconds: float | None = None


class Launcher:
    def __init__(self, toolchain: Toolchain, builds: Builds, worker: Worker) -> None:
        self.worker = worker
        self._toolchain = toolchain
        self._builds = builds
        # An instrumented process works this name out from where it is.
        self._folder = worker.workspace.folder.with_suffix(".go")
        self._folder.mkdir()
        self.builder = Builder(toolchain, worker, self._folder)
        self.trace_files = TraceFiles(self._folder)
        self._observed = self._folder / "observed"
        self._observed.touch()
        self.variables = toolchain.tests_environment(worker)
        self.variables[observation.VARIABLE] = str(self._observed)
        self._cap = float(worker.pool.project.settings.run.mutation_timeout or "inf")

    @cached_property
    def sandbox(self) -> Sandbox:
        writable = (self._toolchain.tests_cache, self._observed, *self.trace_files.paths)
        return self.worker.sandbox(writable)

    @contextmanager
    def observing(self, goal: Goal) -> Iterator[None]:
        """The worker's own file of observations would not outlast the first of several runs."""
        yield
        if goal is Goal.OBSERVATION:
            self.worker.observed.write_bytes(self._observed.read_bytes())
            self._observed.write_bytes(b"")

    def compile(self, build: Build, folder: str) -> None:
        self.worker.workspace.restore(build.snapshot)
        with self.worker.pool.machine.together():
            self.builder.compile(folder, build.flags)

    def binary(self, build: Build, package: TestedPackage) -> Path:
        key, first = (self.worker.number, package.folder), build.binaries.get((0, package.folder))
        is_misplaced = self._builds.need_own_paths and self._is_borrowed(build, package)
        if key not in build.binaries or is_misplaced:
            binary = Path(tempfile.mkdtemp(dir=self._folder), package.binary_name)
            if first and not self._builds.need_own_paths:
                os.link(first, binary)
            else:
                self._build(build, package, binary)
            build.binaries[key] = binary
        return build.binaries[key]

    def _is_borrowed(self, build: Build, package: TestedPackage) -> bool:
        first, own = (build.binaries.get((n, package.folder)) for n in (0, self.worker.number))
        return bool(self.worker.number and first and own and first.samefile(own))

    def _build(self, build: Build, package: TestedPackage, binary: Path) -> None:
        workspace, started = self.worker.workspace, time.monotonic()
        workspace.restore(build.snapshot)
        # Only for this build: a `go test` that a test runs has a logger of its own.
        for code in list(package.files.values())[:1]:
            if build.tracing and self._toolchain.reports_lookups:
                for file, content in support_file(code, "gaze_lookup_test.go", "lookup").items():
                    (workspace.root / file).write_bytes(content)
        try:
            with self.worker.pool.machine.together():
                self.builder.build_tests(package.folder, binary, build.flags)
        except BaseException:
            shutil.rmtree(binary.parent)
            raise
        self._builds.slowest = max(self._builds.slowest, time.monotonic() - started)

    def run_clean(self, build: Build, step: Step) -> Run:
        """With every block reported, and as long as `go test` would wait."""
        limit = self._toolchain.arguments.timeout_seconds
        reported = build.tracing.counters if build.tracing else 0
        limits = _Limits(limit and limit + _GRACE_SECONDS)
        self.binary(build, step.package)
        return self._run(build, step, Switch(), reported, False, limits)

    def run_in_turns(self, build: Build, step: Step, switch: Switch) -> Run | None:
        """With little patience. None if the surroundings may have had a part in it."""
        assert build.tracing
        reported, limits = build.tracing.function_counters, _Limits(_SECONDS_FOR_TURNS)
        self.binary(build, step.package)
        with self._ports(step), self.worker.pool.machine.together():
            run = self._run(build, step, switch, reported, False, limits)
        has_strayed = self._is_borrowed(build, step.package) and self._has_strayed(run)
        return None if has_strayed or run.transcript.is_contended or run.transcript.denied else run

    def run(self, build: Build, step: Step, switch: int = 0, stops_early: bool = True) -> Run:
        machine, package = self.worker.pool.machine, step.package
        allowed = _SLOWDOWN * package.expected_seconds(step.tests)
        if any(package.footprint(t).starts_programs for t in step.tests):
            allowed += 3 * self._builds.slowest  # It may compile what the clean run found cached.
        factor = self.worker.pool.project.settings.run.timeout_factor
        cpu_seconds = factor * (_CPU_SECONDS + allowed * PARALLELISM)
        # A busy test is left to run into that limit, which needs no second run to be believed.
        busy_seconds = min(self._cap, factor * (_PATIENT + allowed) + _SLOWDOWN * cpu_seconds)
        reported = build.tracing.function_counters if build.tracing else 0
        self.binary(build, package)
        turn: Callable[[], AbstractContextManager[None]] = machine.together
        for patience in (_HASTY, _PATIENT):
            seconds = min(self._cap, factor * (patience + allowed))
            limits = _Limits(seconds, cpu_seconds, busy_seconds)
            with self._ports(step), turn():
                run = self._run(build, step, Switch(switch), reported, stops_early, limits)
                # It may have been chance.
                if run.is_deadlocked:
                    run = self._run(build, step, Switch(switch), reported, stops_early, limits)
                failing = tuple(test for test in run.transcript.failing() if test in step.tests)
                control = Step(package, failing) if failing else step
                unedited = partial(self._run, build, control, Switch(), reported, False, limits)
                is_misplaced = self._is_borrowed(build, package) and (
                    self._has_strayed(run) or self._fails_here(package, run, unedited)
                )
            if is_misplaced:
                self._builds.need_own_paths, self.worker.pool.are_workers_cheap = True, False
                return self.run(build, step, switch, stops_early)
            # A busy machine or another worker's use of a port is no fault of the edit.
            if run.transcript.status is not None and not run.transcript.is_contended:
                break
            turn = machine.alone if run.transcript.is_contended else machine.unhurried
        return run

    def _ports(self, step: Step) -> AbstractContextManager[object]:
        is_binding = any(step.package.footprint(test).binds_fixed_port for test in step.tests)
        return self.worker.pool.machine.fixed_ports if is_binding else nullcontext()

    def passes_in_place(self, package: TestedPackage) -> bool:
        """Under `go test` in the user's own folder, where it can be kept from writing."""
        pool, arguments = self.worker.pool, self._toolchain.arguments
        if not pool.confined:
            return False
        options = arguments.test | self._choice(self._builds.plain, Step(package, (WHOLE,)))
        flags = [f"-{name}={value}" for name, value in options.items()]
        words = ["-count=1", "-vet=off", *flags, ".", "-args", *arguments.custom]
        try:
            self.builder.run(pool.project.root, package.folder, "test", *words)
        except BuildError:
            return False
        return True

    def _has_strayed(self, run: Run) -> bool:
        """A test that finds files by `runtime.Caller` goes to the copy in which it was built."""
        first = f"{self.worker.pool.folder}/0/"
        segments = run.trace.segments if run.trace else ()
        paths = (lookup[1:] for segment in segments for lookup in segment.lookups)
        is_denied = (run.transcript.denied or "").startswith(first)
        return is_denied or any(path.startswith(os.fsencode(first)) for path in paths)

    def _fails_here(self, package: TestedPackage, run: Run, unedited: Callable[[], Run]) -> bool:
        """A test may compare the path that is compiled in with its working directory."""
        new = set(map(package.name_of, run.transcript.failing())) - self._builds.pass_elsewhere
        # Building everything again is dear, so a failure by chance must not lead to it.
        controls = (unedited().transcript for _ in range(2))
        if new and all(each.status != 0 and not each.is_contended for each in controls):
            return True
        self._builds.pass_elsewhere |= new
        return False

    def _run(
        self,
        build: Build,
        step: Step,
        switch: Switch,
        reported: int,
        stops_early: bool,
        limits: _Limits,
    ) -> Run:
        arguments, workspace = self._toolchain.arguments, self.worker.workspace
        wrapper = [shutil.which(each) or each for each in arguments.wrapper[:1]]
        binary = build.binaries[self.worker.number, step.package.folder]
        argv = [*wrapper, *arguments.wrapper[1:], str(binary)]
        options = {**arguments.test, **self._choice(build, step), "paniconexit0": "true"}
        # With a timer running, Go cannot tell that every goroutine is asleep.
        if step.package.asks_for_deadline or not build.tracing:
            options["timeout"] = arguments.timeout
        # It may be `-v` that an untraceable test minds.
        if build.tracing or not step.package.run.untraceable:
            options["v"] = "true"
        options |= {"failfast": "true"} if stops_early else {}
        options |= {"count": str(switch.turns)} if switch.control else {}
        argv += (f"-test.{name}={value}" for name, value in options.items())
        argv += [*step.package.seed_flags, *arguments.custom]
        workspace.restore(build.snapshot)
        if build.tracing:
            self.trace_files.reset(build.tracing.counters, reported, switch, self._builds.is_seeded)
        cwd, output = workspace.root / step.package.folder, Output()
        variables = self.variables | self._toolchain.place(step.package.folder, cwd)
        status, seconds = self.sandbox.run_piped(
            argv,
            cwd,
            variables,
            limits.seconds,
            limits.cpu_seconds,
            output.take,
            limits.busy_seconds,
        )
        is_deadlocked = status == DEADLOCKED
        status = -signal.SIGKILL if is_deadlocked else status
        transcript = Transcript(status, output.text(), f"{workspace.folder}/")
        trace = self.trace_files.read() if build.tracing else None
        return Run(transcript, seconds, trace, is_deadlocked)

    def _choice(self, build: Build, step: Step) -> dict[str, str]:
        given, run = self._toolchain.arguments.test, step.package.run
        skipped: Collection[str] = run.left_out | run.untraceable if build.tracing else run.left_out
        if not step.is_whole:
            skipped = {*run.tests, *skipped}.difference(step.tests)
            # The user's own pattern may choose subtests.
            if "/" not in given.get("run", "") and len(step.tests) <= max(1, len(skipped)):
                return {"run": _pattern(step.tests)}
        patterns = [given.get("skip"), _pattern(skipped) if skipped else None]
        return {"skip": "|".join(filter(None, patterns))}


def _pattern(tests: Collection[str]) -> str:
    return f"^({'|'.join(sorted(tests))})$"
