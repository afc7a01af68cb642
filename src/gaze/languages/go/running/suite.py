"""The tests of a project's Go packages, once they have run clean."""

import re
import tempfile
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from pathlib import Path

from gaze.engine.inputs import ALL_CODE, Inputs, Syntax
from gaze.engine.pool import WorkerPool
from gaze.engine.suite import Needs, Profile
from gaze.languages.go.layout import Layout, folder_of
from gaze.languages.go.running.clean_run import CleanRun
from gaze.languages.go.running.packages import Launcher, TestedPackage
from gaze.languages.go.running.reach import Test
from gaze.languages.go.running.runner import COMPILING, GoRunner, Step
from gaze.languages.go.running.switchboard import Switchboard
from gaze.languages.go.running.toolchain import Toolchain
from gaze.languages.go.source import Source, SourceCache
from gaze.model.code import Edit
from gaze.model.errors import GazeError
from gaze.project.coverage_formats import Block
from gaze.project.digests import digest

_MOST_SUGGESTED = 3
_BUILD_SECONDS = 5
_SET_BY_GAZE = frozenset({"HOME", "PWD", "TMPDIR", "GOCACHE"})


class GoSuite:
    def __init__(self, pool: WorkerPool, layout: Layout, sources: SourceCache) -> None:
        self._run = pool.project.settings.run
        if self._run.test_command:
            raise GazeError(
                "--test-command is for Python; give Go's flags after --, or name only the Python "
                "sources on the command line"
            )
        self._pool = pool
        self._layout = layout
        self._sources = sources
        self._toolchain = Toolchain(pool)
        pool.begin_clean_run()
        self._clean = CleanRun(pool, self._toolchain, layout, sources)
        self._runners: dict[int, GoRunner] = {}
        self._reaching = cache(self._find_reaching)
        self.diagnostics = self._clean.diagnostics
        self.switchboard = self._new_switchboard()
        files = [file for file in pool.project.files if file.endswith(".go")]
        self.inputs = Inputs(pool, Syntax(files, re.compile(rb"(\Z)"), lambda _: ()), {})
        activity = pool.worker(0).activity()
        self.servers: dict[str, list[str]] = {address: [] for _, address in activity.servers}
        self.unsteady: set[str] = set()
        names = (each.name_of(test) for each in self._clean.packages for test in each.tests)
        shared = {ALL_CODE, *pool.contents.entries, *self.inputs.opened(activity.read)}
        shared |= {*self._clean.outside_files, *(f"${name}" for name in self._clean.variables)}
        self.needs = Needs(
            digest(
                pool.circumstances(),
                self._toolchain.decisive_settings(),
                self.inputs.layout_digest(),
            ),
            frozenset(shared),
            dict.fromkeys([COMPILING, *names], frozenset()),
        )

    def _new_switchboard(self) -> Switchboard:
        folder = Path(tempfile.mkdtemp(prefix="switched-", dir=self._toolchain.folder))
        return Switchboard(self._clean.builder, folder, self.source)

    def source(self, file: str) -> Source:
        source = self._sources.get(file)
        assert source, "only a file that was read can have edits"
        return source

    def expect(self, edits: Sequence[Edit]) -> None:
        if edits and self._run.runner != "plain":
            workspace = self._pool.worker(0).workspace
            workspace.restore(workspace.pristine)
            paths = {package.folder: package.import_path for package in self._layout.packages}
            self.switchboard = self._new_switchboard()
            judged = [edit for edit in edits if not self.obstacle(edit)]
            self.switchboard.build(judged, self._clean.packages, paths)
            self._check_switches()

    def _check_switches(self) -> None:
        """With every switch off the tests must pass; one that counts allocations may not."""
        board, workspace = self.switchboard, self._pool.worker(0).workspace
        for package in self._clean.packages:
            if board.numbers and package.folder in board.binaries:
                workspace.restore(workspace.pristine)
                run, _ = self._clean.launcher.run(package, board.binaries[package.folder], None)
                if run.status != 0:
                    board.numbers = {
                        edit: number
                        for edit, number in board.numbers.items()
                        if folder_of(edit.file) not in package.links
                    }

    def runner(self, worker: int) -> GoRunner:
        if worker not in self._runners:
            self._runners[worker] = GoRunner(self._toolchain, self._pool.worker(worker), self)
        return self._runners[worker]

    def obstacle(self, edit: Edit) -> str | None:
        folder, alone = folder_of(edit.file), self._run.own_package_only
        for package in self._clean.unbuilt:
            if folder == package.folder or (folder in package.links and not alone):
                return f"{package.folder} does not compile, and its tests could see this edit"
        return None

    def judges(self, edit: Edit) -> list[TestedPackage]:
        folder = folder_of(edit.file)
        linking = [package for package in self._clean.packages if folder in package.links]
        own = [package for package in linking if package.folder == folder]
        if self._run.own_package_only:
            return own
        others = (p for p in self._clean.packages if p not in own and (p in linking or p.spawning))
        return [*own, *others]

    def _find_reaching(self, edit: Edit) -> set[Test] | None:
        return self._clean.reach.of_edit(edit, self.source(edit.file))

    def steps(self, edit: Edit) -> list[Step]:
        reaching = self._reaching(edit) or set()
        quick: list[Step] = []
        slow: list[Step] = []
        for package in self.judges(edit):
            folder = package.folder
            tests = [t for t in package.tests if (folder, t) in reaching or t in package.spawning]
            steady = [test for test in tests if test not in package.needy]
            heavy = [
                test
                for test in steady
                if (folder, test) in self._clean.reach.heavy or test in package.spawning
            ]
            quick.append((package, [test for test in steady if test not in heavy]))
            slow.append((package, heavy))
            # The whole run may reach code that no test does alone, or feed a needy test.
            if (folder, "") in reaching and (package.needy or not tests):
                slow.append((package, None))
        return [(package, tests) for package, tests in quick + slow if tests != []]

    def blocks(self) -> dict[str, list[Block]]:
        return self._clean.reach.blocks()

    def executed_lines(self) -> Mapping[str, frozenset[int]]:
        return {
            file: frozenset(
                line for b in blocks if b.executed for line in range(b.first_line, b.last_line + 1)
            )
            for file, blocks in self.blocks().items()
        }

    def is_reached(self, edit: Edit) -> bool:
        folders = {p.folder for p in self.judges(edit) if folder_of(edit.file) in p.links}
        reaching = self._reaching(edit)
        return bool(folders) if reaching is None else any(f in folders for f, _ in reaching)

    def tests_for(self, edit: Edit) -> frozenset[str]:
        steps = self.steps(edit)
        names = (each.name_of(test) for each, tests in steps for test in tests or each.tests)
        # Even an edit that no test reaches is an error if it does not compile.
        return frozenset([COMPILING, *names])

    def tests_reaching(
        self, file: str, first_line: int, last_line: int, function: str
    ) -> list[str]:
        packages = {package.folder: package for package in self._clean.packages}
        word = function.rpartition(".")[2].lower()
        tests = sorted(
            (word not in test.lower(), folder != folder_of(file), packages[folder].name_of(test))
            for folder, test in self._clean.reach.on_lines(file, first_line, last_line)
            if test
        )
        return [name for *_, name in tests[:_MOST_SUGGESTED]]

    def profile(self) -> Profile:
        packages = self._clean.packages
        return Profile(
            self._toolchain.decisive_settings(),
            [package.name_of(test) for package in packages for test in package.tests],
            sorted(self._clean.variables - _SET_BY_GAZE),
            sum(sum(package.seconds.values()) + _BUILD_SECONDS for package in packages),
        )

    def failing(self, launcher: Launcher, tests: Collection[str]) -> set[str]:
        failing: set[str] = set()
        for package in self._clean.packages:
            if own := [test for test in ["", *package.tests] if package.name_of(test) in tests]:
                is_whole = "" in own or not package.needy.isdisjoint(own)
                binary = self._clean.binaries[package.folder]
                run, _ = launcher.run(package, binary, None if is_whole else own)
                if run.status != 0:
                    failing.update(map(package.name_of, run.failing() or [run.current]))
        return failing
