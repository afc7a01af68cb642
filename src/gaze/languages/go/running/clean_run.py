"""Runs the tests unedited: each package whole, then each test alone to see what it reaches."""

import contextlib
import os
from pathlib import Path

from gaze.engine.pool import WorkerPool
from gaze.languages.go.compiling import not_compiling
from gaze.languages.go.layout import Layout, folder_of
from gaze.languages.go.running.packages import PATIENT, Launcher, TestedPackage
from gaze.languages.go.running.reach import Reach
from gaze.languages.go.running.toolchain import Builder, BuildError, Listed, Toolchain
from gaze.languages.go.running.transcript import Transcript
from gaze.languages.go.source import SourceCache
from gaze.model.errors import Diagnostic, GazeError

_MOST_SHOWN_CHARACTERS = 3000


class CleanRun:
    def __init__(
        self, pool: WorkerPool, toolchain: Toolchain, layout: Layout, sources: SourceCache
    ) -> None:
        self.packages: list[TestedPackage] = []
        self.diagnostics: list[Diagnostic] = []
        self.variables: set[str] = set()
        self.outside_files: set[str] = set()
        """Sources and data that the tests use and that are not the project's or Go's own."""
        self._pool = pool
        self._toolchain = toolchain
        self._folders = {package.import_path: package.folder for package in layout.packages}
        self.reach = Reach(self._folders)
        self._workspace = pool.worker(0).workspace
        self._workspace.restore(self._workspace.pristine)
        self.builder = Builder(toolchain, pool.worker(0))
        self.launcher = Launcher(toolchain, pool.worker(0))
        self.binaries: dict[str, Path] = {}
        self.unbuilt: list[TestedPackage] = []
        """Those whose tests do not compile, and that --skip-failing left out."""
        self._known = {package.folder: package for package in layout.packages}
        try:
            self._find_tested(layout, sources)
        except BuildError as error:
            raise _not_building(error, "") from error
        for package in list(self.packages):
            try:
                self._run(package)
            except BuildError as error:
                self._leave_out(package.folder, error)
                self.packages.remove(package)
                self.unbuilt.append(package)
        self._list_untested_blocks(layout, sources)
        if not any(each.tests for each in self.packages) and not self._is_own_package_only:
            raise GazeError("go found no tests to run; write one, or check the arguments after --")

    @property
    def _is_own_package_only(self) -> bool:
        return self._pool.project.settings.run.own_package_only

    def _leave_out(self, folder: str, error: BuildError) -> None:
        if not self._pool.project.settings.run.skip_failing:
            raise _not_building(error, ", or leave that package out with --skip-failing") from error
        self.diagnostics.append(not_compiling(self._known[folder], str(error)))

    def _find_tested(self, layout: Layout, sources: SourceCache) -> None:
        modules = sorted({package.module for package in layout.packages})
        listed = {each.import_path: each for m in modules for each in self.builder.list_packages(m)}
        measured = {folder_of(file) for file in layout.measured}
        for package in layout.packages:
            binary = listed.get(f"{package.import_path}.test")
            linked = (path.partition(" ")[0] for path in (binary.deps if binary else ()))
            links = frozenset(self._folders[path] for path in linked if path in self._folders)
            judged = {package.folder} if self._is_own_package_only else links | {package.folder}
            if binary and not measured.isdisjoint(judged):
                self.packages.append(TestedPackage(package, links | {package.folder}, sources))
        for each in listed.values():
            self._note_outside(each)

    def _note_outside(self, package: Listed) -> None:
        fixed = (self._workspace.root, *self._toolchain.caches)
        if not package.standard and not any(map(Path(package.dir).is_relative_to, fixed)):
            files = (os.path.realpath(f"{package.dir}/{file}") for file in package.go_files)
            self.outside_files.update(files)

    def _covered(self, folders: frozenset[str]) -> str:
        return "-coverpkg=" + ",".join(
            p for p, folder in self._folders.items() if folder in folders
        )

    def _run(self, package: TestedPackage) -> None:
        binary = self._toolchain.folder / f"covered-{len(self.binaries)}.test"
        self.binaries[package.folder] = binary
        mode = "atomic" if "-race" in self._toolchain.build_flags else "count"
        covered = frozenset({package.folder}) if self._is_own_package_only else package.links
        self._workspace.restore(self._workspace.pristine)
        self.builder.build_tests(
            package.folder, binary, [f"-covermode={mode}", self._covered(covered)]
        )
        whole = self._profiled(package, "")
        package.tests = whole.started
        while whole.status and self._pool.project.settings.run.skip_failing and whole.failing():
            whole = self._without_failing(package, whole)
        self.require_passing(package, whole, "")
        for test in package.tests:
            if self._profiled(package, test).status != 0:
                package.needy.add(test)

    def _without_failing(self, package: TestedPackage, failed: Transcript) -> Transcript:
        if failed.crash or not set(failed.failing()) <= set(package.tests):
            # A crash hid the tests that come after it.
            self.require_passing(package, failed, ", in a way that cannot be left out,")
        names = ", ".join(map(package.name_of, failed.failing()))
        message = f"These tests already fail and are left out: {names}"
        self.diagnostics.append(Diagnostic("skipped-failing", message))
        package.tests = [test for test in package.tests if test not in failed.failing()]
        package.has_skips = True
        return self._profiled(package, "")

    def _profiled(self, package: TestedPackage, test: str) -> Transcript:
        self._workspace.restore(self._workspace.pristine)
        profile, log = (self._workspace.temporary / name for name in ("gaze.cover", "gaze.log"))
        flags = [f"-test.coverprofile={profile}", f"-test.testlogfile={log}"]
        binary = self.binaries[package.folder]
        transcript, seconds = self.launcher.run(
            package, binary, [test] if test else None, flags, PATIENT if test else None
        )
        if not test or transcript.status == 0:
            package.seconds[test] = seconds
        with contextlib.suppress(FileNotFoundError):
            if test or transcript.status == 0:
                self.reach.add((package.folder, test), profile.read_text())
            self._note_inputs(log.read_text(errors="replace"))
        return transcript

    def _note_inputs(self, log: str) -> None:
        for action, _, name in (line.partition(" ") for line in log.splitlines()):
            is_outside = name.startswith("/") and not name.startswith(
                (str(self._pool.folder), "/dev", "/proc", "/sys")
            )
            if action == "getenv":
                self.variables.add(name)
            elif action == "open" and is_outside:
                self.outside_files.add(name)

    def _list_untested_blocks(self, layout: Layout, sources: SourceCache) -> None:
        """A package that no test links has statements all the same, and none of them has run."""
        known = {folder_of(file) for file in self.reach.blocks()}
        known.update(*(package.links for package in self.unbuilt))
        for folder in sorted({folder_of(file) for file in layout.measured} - known):
            profile = self._toolchain.folder / "untested.cover"
            try:
                self.builder.list_blocks(folder, profile)
            except BuildError as error:
                self._leave_out(folder, error)
                self.unbuilt.append(
                    TestedPackage(self._known[folder], frozenset({folder}), sources)
                )
            else:
                self.reach.add((folder, ""), profile.read_text())

    def require_passing(self, package: TestedPackage, transcript: Transcript, when: str) -> None:
        if transcript.status == 0:
            return
        names = ", ".join(map(package.name_of, transcript.failing() or [transcript.current]))
        remedy = "Mend them, or leave them out with --skip-failing or `-- -skip NAME`"
        if transcript.denied:
            remedy = f"For {transcript.denied}, use --allow-write or run.allow_write"
        raise GazeError(
            f"these tests fail{when} with no edit made: {names}. {remedy}. They printed:\n"
            + self.launcher.sandbox.log_tail()[-_MOST_SHOWN_CHARACTERS:]
        )


def _not_building(error: BuildError, other_remedy: str) -> GazeError:
    return GazeError(
        "the Go code or its tests do not build with no edit made; make `go test ./...` "
        f"pass{other_remedy}. Go said:\n{str(error)[-_MOST_SHOWN_CHARACTERS:]}"
    )
