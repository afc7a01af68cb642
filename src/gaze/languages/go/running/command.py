"""Go tests that are run by the user's own command, whole, for each edit."""

import os
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache

import msgspec
from msgspec import Struct, structs

from gaze.engine.confirmation import undecided
from gaze.engine.inputs import UNSEEN
from gaze.engine.pool import WorkerPool
from gaze.engine.suite import Needs, Order, Profile
from gaze.languages.go.layout import Layout, folder_of
from gaze.languages.go.running.builds import Build
from gaze.languages.go.running.failures import not_compiling_trial, shortened
from gaze.languages.go.running.launcher import Launcher
from gaze.languages.go.running.packages import TestedPackage
from gaze.languages.go.running.project import GoProject
from gaze.languages.go.running.reach import covered_blocks, executed_lines, place_of
from gaze.languages.go.running.toolchain import BuildError
from gaze.languages.go.running.trace import Switch
from gaze.languages.go.running.transcript import Output, Transcript
from gaze.languages.go.source import SourceCache
from gaze.model.code import Edit
from gaze.model.errors import Diagnostic, GazeError
from gaze.model.outcome import Ending, Goal, Trial
from gaze.project.coverage_formats import Block
from gaze.project.secrets import hide_secrets

_BASE_SECONDS, _SLOWDOWN = 5.0, 5.0
_CANNOT_START = (126, 127)
_PACKAGE_END = re.compile(r"^(?:ok|FAIL)[ \t]+(\S+)[ \t].*\n", re.MULTILINE)
_NOT_BUILT = re.compile(r"^FAIL\s+\S+ \[(?:build|setup) failed\]", re.MULTILINE)


class _Event(Struct, rename="pascal"):
    """A line of `go test -json`."""

    package: str = ""
    output: str = ""


class _Run(Struct):
    status: int | None
    seconds: float
    output: str


class CommandRunner:
    def __init__(self, launcher: Launcher, project: GoProject, suite: "CommandSuite") -> None:
        self.suspects: set[str] = set()
        self._launcher = launcher
        self._project = project
        self._suite = suite

    def run(self, build: Build, limit: float | None) -> _Run:
        launcher, output = self._launcher, Output()
        workspace, pool = launcher.worker.workspace, launcher.worker.pool
        workspace.restore(build.snapshot)
        arguments = pool.project.settings.run.test_args
        script = self._suite.command + (' "$@"' if arguments else "")
        # A result from Go's cache of tests shows nothing.
        flags = f"{self._project.toolchain.settings['GOFLAGS']} -count=1".strip()
        variables = launcher.variables | {"GOFLAGS": flags}
        argv = ["/bin/sh", "-c", script, "sh", *arguments]
        ended = launcher.sandbox.run_piped(
            argv, workspace.root, variables, limit, None, output.take
        )
        return _Run(*ended, _plain_text(output.text()))

    def failing(self, tests: Collection[str]) -> set[str]:
        with self._launcher.worker.pool.machine.together():
            run = self.run(self._project.builds.plain, None)
        return {trial.test for trial in self._failed(run, Goal.FAILURE)} if run.status else set()

    def judge(self, order: Order) -> list[Trial]:
        build = self._project.builds.edited(order.edit, is_traced=False)
        try:
            self._launcher.compile(build, folder_of(order.edit.file))
            with self._launcher.observing(order.goal):
                return self._tried(build, order)
        except BuildError as error:
            return [not_compiling_trial(self._suite.name, error)]
        finally:
            build.discard()

    def _tried(self, build: Build, order: Order) -> list[Trial]:
        machine, limit = self._launcher.worker.pool.machine, self._suite.limit
        with machine.together():
            run = self.run(build, limit)
        if run.status is None or (run.status and "address already in use" in run.output):
            with machine.alone():
                run = self.run(build, limit)
        if run.status == 0:
            return [Trial(self._suite.name)]
        failed = self._failed(run, order.goal)
        with machine.together():
            if failed[0].has_failed and self.run(build, limit).status == 0:
                self.suspects.add(self._suite.name)
                return [undecided(failed[0].test)]
        return failed

    def _failed(self, run: _Run, goal: Goal) -> list[Trial]:
        whole = self._suite.name
        if unbuilt := _NOT_BUILT.search(run.output):
            return [Trial(whole, Ending.INVALID, reason=f"go said: {unbuilt[0]}")]
        transcripts = list(self._transcripts(run))
        # The command has had its say, so each of these is the last word.
        failures = [
            structs.replace(package.failure(transcript, test), ending=Ending.ABORTED, needs=UNSEEN)
            for package, transcript in transcripts
            for test in transcript.failing()
            if test in package.declared
        ]
        if failures:
            return failures
        if run.status is None or any(transcript.hung for _, transcript in transcripts):
            reason = "the command ran into a limit on time or memory"
            return [Trial(whole, Ending.HUNG, reason=reason)]
        if run.status in _CANNOT_START or not (transcripts or goal is Goal.FAILURE):
            reason = f"the command exited {run.status} and named no test"
            return [Trial(whole, Ending.UNDECIDED, reason=reason)]
        return [Trial(whole, Ending.ABORTED)]

    def _transcripts(self, run: _Run) -> Iterator[tuple[TestedPackage, Transcript]]:
        start, scratch = 0, f"{self._launcher.worker.workspace.folder}/"
        for end in _PACKAGE_END.finditer(run.output):
            package = self._suite.packages.get(end[1])
            if package and end[0].startswith("FAIL"):
                # `go test` hides the binary's status, and 2 is that of a panic.
                yield package, Transcript(2, run.output[start : end.start()], scratch)
            start = end.end()


def _plain_text(output: str) -> str:
    """What `go test` would have printed without -json."""
    by_package: dict[str, list[str]] = {}
    for line in output.splitlines(keepends=True):
        event = _Event(output=line)
        with suppress(msgspec.DecodeError):
            event = msgspec.json.decode(line, type=_Event) if line.startswith('{"Time"') else event
        by_package.setdefault(event.package, []).append(event.output)
    return "".join(line for lines in by_package.values() for line in lines)


class CommandSuite:
    def __init__(
        self, pool: WorkerPool, layout: Layout, sources: SourceCache, command: str
    ) -> None:
        self._settings = settings = pool.project.settings.run
        if settings.skip_failing:
            raise GazeError("--skip-failing needs go test; leave the tests out in --test-command")
        self.command = command
        self.name = hide_secrets(pool.project.settings)(command)
        self.unsteady: set[str] = set()
        self.diagnostics: list[Diagnostic] = []
        self._measured = layout.measured
        self._project = project = GoProject(pool, layout, sources)
        self.inputs = project.inputs
        self.packages = {
            project.packages[folder].import_path: TestedPackage(
                project.packages[folder], target, project.code
            )
            for folder, target in project.listing.tests.items()
        }
        self.runner = cache(lambda worker: CommandRunner(project.launcher(worker), project, self))
        pool.begin_clean_run()
        self._seconds = self._run_clean()
        activity = pool.worker(0).activity()
        pool.mind_fixed_port(activity.binds_fixed_port)
        self.servers: dict[str, list[str]] = {address: [] for _, address in activity.servers}
        # The command may pick its tests from any file.
        shared = frozenset({*project.memory.shared, *self.inputs.opened(activity.read)})
        everything = UNSEEN.union(*(target.needs for target in project.listing.targets()))
        digest = project.settings + self.inputs.layout_digest()
        self.needs = Needs(digest, shared | everything, {self.name: UNSEEN})
        allowed = settings.timeout_factor * (_BASE_SECONDS + _SLOWDOWN * self._seconds)
        self.limit = min(float(settings.mutation_timeout or "inf"), allowed)

    def _run_clean(self) -> float:
        project, runner = self._project, self.runner(0)
        files, traced = project.launcher(0).trace_files, project.builds.traced
        assert traced.tracing
        files.reset(traced.tracing.counters, traced.tracing.counters, Switch(), is_seeded=True)
        run = runner.run(traced, None)
        self._ran = None if run.status else project.dependencies.footprint(files.read().segments)
        if self._ran and not self._ran.folders:
            raise GazeError(
                f"`{self.name}` passes without running any of the project's Go code; it must build "
                "it from the working directory. If it is for Python, name only the Python sources"
            )
        if not self._ran:
            if (run := runner.run(project.builds.plain, None)).status:
                raise GazeError(
                    f"`{self.name}` fails with no edit made. Make it pass. It printed:\n"
                    + shortened(run.output)
                )
            message = (
                f"`{self.name}` passes only without the counters that Gaze adds to the code, as it "
                "may if it runs a linter. There is no line coverage, and every edit is run."
            )
            self.diagnostics.append(Diagnostic("slow-build", message))
        return run.seconds

    def expect(self, edits: Sequence[Edit]) -> None:
        """The command builds each edit as it comes."""

    def blocks(self) -> dict[str, list[Block]]:
        ran, code = self._ran, self._project.code
        files = (file for file in self._measured if file in self._project.builds.files)
        return (
            {f: covered_blocks(code(f), lambda m: ran.blocks.get(m, ())) for f in files}
            if ran
            else {}
        )

    def executed_lines(self) -> Mapping[str, frozenset[int]]:
        return executed_lines(self.blocks())

    def is_reached(self, edit: Edit) -> bool:
        ran, blocks = self._ran, place_of(edit, self._project.code(edit.file)).blocks
        if ran is None or blocks is None:
            return ran is None or folder_of(edit.file) in ran.folders
        return any(position in ran.blocks.get(mark, ()) for mark, position in blocks)

    def tests_for(self, edit: Edit) -> frozenset[str]:
        return frozenset([self.name] * (self._settings.runner == "plain" or self.is_reached(edit)))

    def tests_reaching(
        self, file: str, first_line: int, last_line: int, function: str
    ) -> list[str]:
        return []

    def profile(self) -> Profile:
        traits = self._project.toolchain.decisive_settings()
        return Profile(traits, [], list(os.environ), self._seconds)
