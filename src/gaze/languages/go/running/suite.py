"""The tests of a project's Go packages, once they have run clean."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache

from gaze.engine.inputs import ALL_VARIABLES, VOLATILE_VARIABLES
from gaze.engine.pool import WorkerPool
from gaze.engine.suite import Needs, Profile
from gaze.languages.go.compiling import not_compiling
from gaze.languages.go.layout import Layout, folder_of
from gaze.languages.go.running.clean_run import CleanRun
from gaze.languages.go.running.failures import not_building
from gaze.languages.go.running.packages import WHOLE, TestedPackage
from gaze.languages.go.running.project import GoProject
from gaze.languages.go.running.reach import Reach, Test, executed_lines
from gaze.languages.go.running.runner import GoRunner, compiling_step
from gaze.languages.go.running.switched_build import SwitchedBuild
from gaze.languages.go.running.toolchain import BuildError
from gaze.languages.go.source import SourceCache
from gaze.model.code import Edit
from gaze.model.errors import Diagnostic, GazeError
from gaze.project.coverage_formats import Block

_MOST_SUGGESTED = 3
_BUILD_SECONDS = 5
_MANY_BUILDS = 20
# Every error is wanted, not the first ten. Inlining and describing so many copies only costs time.
_COMPILING = "-e -l -dwarf=false"


class GoSuite:
    def __init__(self, pool: WorkerPool, layout: Layout, sources: SourceCache) -> None:
        self._run = pool.project.settings.run
        self._pool = pool
        self._measured = layout.measured
        self.project = project = GoProject(pool, layout, sources)
        self.inputs, self.builds = project.inputs, project.builds
        self.dependencies = project.dependencies
        self.diagnostics: list[Diagnostic] = []
        self._packages: list[TestedPackage] = []
        self._unbuilt: dict[str, frozenset[str]] = {}
        """What is linked by each package that does not compile, and --skip-failing left out."""
        pool.begin_clean_run()
        clean = CleanRun(pool, project)
        self._run_clean(clean)
        self.servers, self.unsteady = clean.servers, clean.unsteady
        self.reach = Reach(
            self._packages, project.code, self._run.own_package_only, self._run.runner == "plain"
        )
        self.tests: Mapping[str, Test] = {
            package.name_of(test): (package, test)
            for package in self._packages
            for test in (WHOLE, *package.run.tests)
        }
        self.needs = self._needs()
        self.switched = SwitchedBuild(self.builds, ())
        self.passes: Counter[Test] = Counter()
        self.runner = cache(lambda worker: GoRunner(project.launcher(worker), self))

    def _tested(self) -> Iterator[TestedPackage]:
        """Those that link measured code, or may run a command that does."""
        project, measured = self.project, {folder_of(file) for file in self._measured}
        commands = (each for each in project.listing.packages.values() if each.is_command)
        is_in_command = any(not measured.isdisjoint(each.links) for each in commands)
        for folder, target in sorted(project.listing.tests.items()):
            package = project.packages[folder]
            may_run = not measured.isdisjoint(target.links)
            may_run = may_run or (is_in_command and target.may_start_programs)
            is_named = project.toolchain.arguments.selects(folder, package.import_path)
            if is_named and (folder in measured if self._run.own_package_only else may_run):
                yield TestedPackage(package, target, project.code)

    def _run_clean(self, clean: CleanRun) -> None:
        project, measured = self.project, {folder_of(file) for file in self._measured}
        for package in self._tested():
            try:
                clean.run(package)
                self._packages.append(package)
                self._note_left_out(package)
            except BuildError as error:
                self._leave_out(package.folder, package.links, error)
        linked = (*(package.links for package in self._packages), *self._unbuilt.values())
        for folder in sorted(measured.difference(*linked)):
            try:
                clean.compile(folder)
            except BuildError as error:
                self._leave_out(folder, frozenset({folder}), error)
        if not any(each.run.tests for each in self._packages) and not self._run.own_package_only:
            raise GazeError("go found no tests to run; write one, or check the arguments after --")
        project.remember()

    def _leave_out(self, folder: str, links: frozenset[str], error: BuildError) -> None:
        if not self._run.skip_failing:
            raise not_building(error, ", or leave that package out with --skip-failing") from error
        self.diagnostics.append(not_compiling(self.project.packages[folder], str(error)))
        self._unbuilt[folder] = links

    def _note_left_out(self, package: TestedPackage) -> None:
        if names := ", ".join(map(package.name_of, sorted(package.run.left_out))):
            message = f"These tests already fail and are left out: {names}"
            self.diagnostics.append(Diagnostic("skipped-failing", message))
        if tests := sorted(package.run.untraceable):
            names = ", ".join(map(package.name_of, [WHOLE] if WHOLE in tests else tests))
            self._note_slow(
                f"These tests pass only without the counters that Gaze adds to the code: {names}. "
                "An edit that they may reach, and no other test catches, is built on its own."
            )

    def _note_slow(self, message: str) -> None:
        if (note := Diagnostic("slow-build", message)) not in self.diagnostics:
            self.diagnostics.append(note)

    def note_sees_switch(self, test: str) -> None:
        self._note_slow(
            f"{test} fails when a function is called through Gaze's switch, as it may if it looks "
            "at the stack. An edit that it reaches, and no other test catches, is built on its own."
        )

    def _needs(self) -> Needs:
        if not self._pool.store.is_kept:
            return Needs("", frozenset(), {})
        dependencies = self.dependencies
        by_test = {name: dependencies.of_test(*test) for name, test in self.tests.items()}
        for folder in {folder_of(file) for file in self._measured}:
            by_test[compiling_step(folder)] = dependencies.of_compiling(folder)
        return Needs(self.project.settings, frozenset(self.project.memory.shared), by_test)

    def expect(self, edits: Sequence[Edit]) -> None:
        if self._run.runner == "plain":
            return
        project, judged = self.project, [edit for edit in edits if not self.obstacle(edit)]
        self.switched = switched = SwitchedBuild(self.builds, judged)
        scopes = (self.reach.scope(edit) for edit in judged if edit in switched.numbers)
        reaching = {step.package for scope in scopes for step in scope.steps}
        flags = {f: f"-gcflags={p.import_path}={_COMPILING}" for f, p in project.packages.items()}
        flags = {} if "gcflags" in project.toolchain.arguments.given else flags
        switched.make(project.launcher(0), [p for p in self._packages if p in reaching], flags)
        others = {edit for edit in judged if edit not in switched.numbers} - switched.broken.keys()
        if switched.complaint:
            self._note_slow(
                f"{len(others)} edits are each built on their own, as they do not compile "
                f"together: {switched.complaint}"
            )
        elif len(others) >= _MANY_BUILDS:
            self._note_slow(
                f"{len(others)} edits are each built on their own, as they are in a constant, in "
                "an initial value that cannot be switched or in a function that calls recover, or "
                "may leave an import unused."
            )

    def obstacle(self, edit: Edit) -> str | None:
        folder, alone = folder_of(edit.file), self._run.own_package_only
        for unbuilt, links in self._unbuilt.items():
            if folder == unbuilt or (folder in links and not alone):
                return f"{unbuilt} does not compile, and its tests could see this edit"
        return None

    def blocks(self) -> dict[str, list[Block]]:
        """Of the measured files, as far as they could be traced."""
        traced = [each for each in self._packages if WHOLE not in each.run.untraceable]
        others = [each.links for each in self._packages if each not in traced]
        unknown = frozenset[str]().union(*self._unbuilt.values(), *others)
        unknown = unknown.difference(*(package.links for package in traced))
        files = (file for file in self._measured if folder_of(file) not in unknown)
        return {file: self.reach.blocks(file) for file in files if file in self.builds.files}

    def executed_lines(self) -> Mapping[str, frozenset[int]]:
        return executed_lines(self.blocks())

    def is_reached(self, edit: Edit) -> bool:
        return self.reach.scope(edit).is_reached

    def tests_for(self, edit: Edit) -> frozenset[str]:
        return self.reach.scope(edit).tests | {compiling_step(folder_of(edit.file))}

    def tests_reaching(
        self, file: str, first_line: int, last_line: int, function: str
    ) -> list[str]:
        word = function.rpartition(".")[2].lower()
        tests = sorted(
            (word not in test.lower(), package.folder != folder_of(file), package.name_of(test))
            for package, test in self.reach.on_lines(file, first_line, last_line)
        )
        return [name for *_, name in tests[:_MOST_SUGGESTED]]

    def profile(self) -> Profile:
        needs = set().union(*(self.dependencies.of_test(each, WHOLE) for each in self._packages))
        read = {need[1:] for need in needs if isinstance(need, str) and need.startswith("$")}
        variables = set(os.environ) if ALL_VARIABLES in needs else read
        footprints = (each for p in self._packages for each in p.run.footprints.values())
        return Profile(
            self.project.toolchain.decisive_settings(),
            [name for name, (_, test) in self.tests.items() if test != WHOLE],
            sorted(variables - VOLATILE_VARIABLES - {"GOCACHE"}),
            sum(each.seconds for each in footprints) + _BUILD_SECONDS * len(self._packages),
        )
