"""Runs changed tests: to see what they see, and to find the new assertions that fail."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from gaze.engine import observation
from gaze.fix.edits import Draft, Proposal
from gaze.fix.go.instrumenting import Instrumenter, compiler_errors, elsewhere
from gaze.fix.go.observations import Visit, visits
from gaze.languages.go.layout import folder_of
from gaze.languages.go.running.builds import Build, Builds
from gaze.languages.go.running.launcher import Run, Step
from gaze.languages.go.running.packages import WHOLE, TestedPackage
from gaze.languages.go.running.reach import Test
from gaze.languages.go.running.suite import GoSuite
from gaze.languages.go.running.switched_build import SwitchedBuild
from gaze.languages.go.running.toolchain import BuildError
from gaze.model.code import Edit

_PLACE = re.compile(r"([^\s/:]+_test\.go):(\d+)")
# A small map keeps its order seven times in eight.
_MOST_REPEATS, _FEWEST_REPEATS, _REPEATING_SECONDS = 60, 3, 3.0
_FAR_ZONE = {"TZ": "Pacific/Chatham"}


class _Watched(Builds):
    """Those of a suite, with other test files under every traced one."""

    def __init__(self, builds: Builds, files: Mapping[str, bytes]) -> None:
        vars(self).update(vars(builds))
        self._traced = builds.derived(builds.traced, files)


class _Runs:
    def __init__(self, suite: GoSuite) -> None:
        self._suite = suite
        self._launcher = suite.project.launcher(0)
        self._arguments = suite.project.toolchain.arguments

    def _plain(self, files: Mapping[str, bytes]) -> Build:
        build = self._suite.builds.derived(self._suite.builds.plain, files)
        build.flags = [] if "gcflags" in self._arguments.given else ["-gcflags=-e"]
        return build

    @contextmanager
    def _shaken(self, repeats: int) -> Iterator[None]:
        """In another order and time zone."""
        options, variables = self._arguments.test, self._launcher.variables
        self._arguments.test = options | {"count": str(repeats), "shuffle": "1"}
        self._launcher.variables = variables | _FAR_ZONE
        try:
            yield
        finally:
            self._arguments.test, self._launcher.variables = options, variables


class Watcher(_Runs):
    """Has one build that holds every spot and every fault."""

    def __init__(self, suite: GoSuite, instrumenter: Instrumenter, tests: Collection[Test]) -> None:
        super().__init__(suite)
        self._instrumenter = instrumenter
        self._notes = Path(self._launcher.variables[observation.VARIABLE])
        self._tests: dict[TestedPackage, list[str]] = defaultdict(list)
        for package, test in tests:
            self._tests[package].append(test)

    def elsewhere(self) -> list[Visit]:
        """With no fault, on another day and with other random numbers. It settles the spots."""
        builds, seen = self._suite.builds, []
        sources = {file: builds.code(file).source.raw for file in builds.files}
        for package, tests in self._tests.items():
            while files := self._instrumenter.files(package.folder):
                moved = {file: elsewhere(raw) for file, raw in (sources | files).items()}
                build = self._plain({f: raw for f, raw in moved.items() if raw != sources.get(f)})
                try:
                    self._launcher.binary(build, package)
                except BuildError as error:
                    self._instrumenter.mend(package.folder, str(error))
                    continue
                # Each starts afresh, as it does under a fault.
                with self._shaken(_FEWEST_REPEATS):
                    for test in tests:
                        self._launcher.run(build, Step(package, (test,)), stops_early=False)
                        seen += self._taken()
                build.discard()
                break
        return seen

    def expect(self, faults: Sequence[Edit]) -> None:
        instrumented = (self._instrumenter.files(package.folder) for package in self._tests)
        files = {file: content for each in instrumented for file, content in each.items()}
        self._builds = _Watched(self._suite.builds, files)
        self._switched = SwitchedBuild(self._builds, faults)
        packages = self._suite.project.packages.items()
        flags = {folder: f"-gcflags={each.import_path}=-e -l" for folder, each in packages}
        given = "gcflags" in self._arguments.given
        self._switched.make(self._launcher, list(self._tests), {} if given else flags)

    def clean(self, test: Test) -> list[Visit]:
        """None if the test minds being watched."""
        run, seen = self._watch(self._switched.build, test, 0)
        return seen if run and run.transcript.status == 0 else []

    def broken(self, fault: Edit, tests: Sequence[Test]) -> Iterator[tuple[Test, list[Visit]]]:
        if fault in self._switched.broken:
            return
        number = self._switched.numbers.get(fault, 0)
        build = self._switched.build if number else self._builds.edited(fault, is_traced=True)
        try:
            for test in tests:
                run, seen = self._watch(build, test, number)
                yield test, seen
                if not run or run.transcript.hung:
                    return
        finally:
            if not number:
                build.discard()

    def _watch(self, build: Build, test: Test, switch: int) -> tuple[Run | None, list[Visit]]:
        run = None
        with suppress(BuildError):
            run = self._launcher.run(build, Step(test[0], (test[1],)), switch, stops_early=False)
        return run, self._taken()

    def _taken(self) -> list[Visit]:
        notes = self._notes.read_bytes().decode(errors="replace")
        self._notes.write_bytes(b"")
        return visits(notes)


class Rehearsal(_Runs):
    def failing(self, draft: Draft) -> set[Proposal]:
        build, failing = self._plain(draft.files), set()
        for package in dict.fromkeys(package for package, _ in self._suite.tests.values()):
            if own := [p for p in draft.proposals if folder_of(p.file) == package.folder]:
                failing.update(self._failing_in(package, build, draft, own))
        build.discard()
        return failing

    def _failing_in(
        self, package: TestedPackage, build: Build, draft: Draft, own: list[Proposal]
    ) -> list[Proposal]:
        try:
            self._launcher.binary(build, package)
        except BuildError as error:
            errors = compiler_errors(package.folder, str(error))
            return [p for file, line, _ in errors for p in draft.at(f"{file}:{line}")] or own

        def at_fault(run: Run) -> list[Proposal]:
            printed = "\n".join(map(run.transcript.printed_by, run.transcript.culprits()))
            places = _PLACE.findall(printed)
            files = {name: code.source.file for name, code in package.files.items()}
            return [p for name, line in places for p in draft.at(f"{files.get(name)}:{line}")]

        tests = tuple(sorted({self._suite.tests[name][1] for each in own for name in each.tests}))
        for test in (WHOLE, *tests):
            run = self._launcher.run(build, Step(package, (test,)), stops_early=False)
            if run.transcript.status != 0:
                culprits = set(map(package.name_of, run.transcript.culprits()))
                return at_fault(run) or [p for p in own if culprits.intersection(p.tests)] or own
        affordable = int(_REPEATING_SECONDS / max(package.expected_seconds(tests), 0.001))
        with self._shaken(max(_FEWEST_REPEATS, min(_MOST_REPEATS, affordable))):
            # The old checks may never have passed like this, which is not for the new to answer.
            return at_fault(self._launcher.run_clean(build, Step(package, tests)))
