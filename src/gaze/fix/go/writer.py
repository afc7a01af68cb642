"""Go's writer of assertions."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from gaze.engine.pace import UNTRIED
from gaze.fix.edits import Draft, Proposal
from gaze.fix.go.checks import Check, Checks, fewest
from gaze.fix.go.editing import Editor
from gaze.fix.go.instrumenting import Instrumenter
from gaze.fix.go.observations import Machine, Visit, steady_views
from gaze.fix.go.product import Product
from gaze.fix.go.runs import Rehearsal, Watcher
from gaze.fix.go.spots import Spot, find_spots
from gaze.fix.go.syntax import field
from gaze.fix.writer import FixRuns, Proposals, Target
from gaze.languages.go.layout import folder_of
from gaze.languages.go.running.reach import Test
from gaze.languages.go.running.suite import GoSuite
from gaze.languages.language import Language
from gaze.model.code import Edit
from gaze.model.progress import Progress
from gaze.model.project import Project

_MOST_TESTS, _TESTS_FOR_A_BETTER_CHECK = 20, 3
_BY_COMMAND = "it cannot choose among the tests of this command"
_NO_TEST = "no test that reaches it can be run alone and given an assertion"
_UNSEEN = "when it is broken, nothing that its tests can see changes"
_UNPINNED = "what changes when it is broken varies, is of this machine, or has no short literal"


class GoWriter:
    def __init__(
        self, project: Project, language: Language, runs: FixRuns, progress: Progress
    ) -> None:
        self._root = project.root
        self._progress = progress
        self._runs = runs
        self._suite = runs.suite(language)

    def failing(self, draft: Draft) -> set[Proposal]:
        assert isinstance(self._suite, GoSuite)
        return Rehearsal(self._suite).failing(draft)

    def propose(self, targets: Sequence[Target]) -> Proposals:
        suite = self._suite
        if not isinstance(suite, GoSuite):
            return Proposals(reasons=dict.fromkeys(targets, _BY_COMMAND))
        self._progress.start("Watching the tests", len(targets))
        product = Product(suite.project.packages, lambda file: suite.builds.code(file).source)
        reaching = {target: _tests_reaching(suite, target) for target in targets}
        tests = list(dict.fromkeys(test for each in reaching.values() for test in each))
        instrumenter = Instrumenter(product, _spots(suite, product, tests))
        watcher = Watcher(suite, instrumenter, tests)
        elsewhere = watcher.elsewhere()
        watcher.expect([fault for target in targets for fault in target.faults])
        clean = {test: seen for test in tests if (seen := watcher.clean(test))}
        steady = steady_views((visit for seen in clean.values() for visit in seen), elsewhere)
        folders = str(self._root), str(self._runs.pool.folder), str(Path.home())
        checks = Checks(instrumenter.spots, steady, Machine(suite.profile().variables, folders))
        search = _Search(watcher, checks, {test: set(seen) for test, seen in clean.items()})
        found = Proposals()
        for target in targets:
            if not self._runs.has_time_for_a_target():
                found.reasons[target] = UNTRIED[0]
            elif reason := search.add(target, [test for test in reaching[target] if test in clean]):
                found.reasons[target] = reason
            self._progress.advance()
        visitors = {
            instrumenter.spots[visit.spot]: package.name_of(name)
            for (package, name), seen in clean.items()
            for visit in seen
        }
        gofmt = Path(suite.project.toolchain.settings["GOROOT"], "bin", "gofmt")
        editor = Editor(self._root, gofmt, product, checks.steady)
        for spot, edits in editor.edits(fewest(search.catching)):
            found.proposals.append(Proposal(spot.scope.source.file, (*edits,), (visitors[spot],)))
        return found


class _Search:
    """For the checks that catch each fault."""

    def __init__(self, watcher: Watcher, checks: Checks, clean: dict[Test, set[Visit]]) -> None:
        self.catching: dict[Edit, set[Check]] = {}
        self._watcher = watcher
        self._checks = checks
        self._clean = clean
        self._visible: set[Edit] = set()

    def add(self, target: Target, tests: Sequence[Test]) -> str | None:
        """Returns why there are none."""
        first, *others = target.faults
        if not self._find(first, tests):
            return _NO_TEST if not tests else _UNPINNED if first in self._visible else _UNSEEN
        for fault in others:
            self._find(fault, tests)
        return None

    def _find(self, fault: Edit, tests: Sequence[Test]) -> set[Check]:
        if fault not in self.catching:
            found = self.catching[fault] = set[Check]()
            for tried, (test, seen) in enumerate(self._watcher.broken(fault, tests), 1):
                changed = [visit for visit in seen if visit not in self._clean[test]]
                self._visible.update([fault] if changed else [])
                found |= self._checks.failing(changed)
                is_in_place = any(check.row is None for check in found)
                if is_in_place or (found and tried >= _TESTS_FOR_A_BETTER_CHECK):
                    break
        return self.catching[fault]


def _tests_reaching(suite: GoSuite, target: Target) -> list[Test]:
    """Those that are named after the function come first, then those that call it."""
    fault, word = target.faults[0], target.function.short_name

    def rank(test: Test) -> tuple[object, ...]:
        package, name = test
        calls_it = f"{word}(".encode() in (package.declared[name][1].node.text or b"")
        is_named, is_near = word.lower() in name.lower(), package.folder == folder_of(fault.file)
        return not is_near, not is_named, not calls_it, len(name), package.folder, name

    tests = (
        (package, name)
        for package, name in suite.reach.on_lines(fault.file, fault.first_line, fault.last_line)
        if name.startswith("Test") and name in package.declared and name in package.run.footprints
        if name not in package.run.untraceable and package.name_of(name) not in suite.unsteady
    )
    return sorted(tests, key=rank)[:_MOST_TESTS]


def _spots(suite: GoSuite, product: Product, tests: Iterable[Test]) -> list[Spot]:
    """In these tests, and in the methods of any testify suite beside them."""
    names = {(package.declared[name][0], name) for package, name in tests}
    files = sorted(file for file in {file for file, _ in names} if file in suite.builds.files)
    return [
        spot
        for file in files
        for spot in find_spots(suite.builds.code(file).source, product)
        for function in [spot.scope.function]
        if field(function, "receiver") or (file, field(function, "name")) in names
    ]
