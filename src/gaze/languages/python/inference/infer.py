"""Runs every test of a project in the interpreter, and reports what its assertions depend on."""

import ast
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial

from msgspec.structs import replace

from gaze.languages.python.inference.calls import BRISK, THOROUGH
from gaze.languages.python.inference.collection import Fixtures, fixtures_in, is_skipped, tests_in
from gaze.languages.python.inference.doctests import Docstring, docstrings, run_doctest
from gaze.languages.python.inference.interpreter import Interpreter
from gaze.languages.python.inference.options import Options
from gaze.languages.python.inference.runs import doctest_namespace, run_test
from gaze.languages.python.inference.shapes import is_stub, statements_in
from gaze.languages.python.inference.sites import DIRECT, Sites, unprobed_sites
from gaze.languages.python.inference.state import Observation, Trace
from gaze.languages.python.inference.tuning import run_tuned
from gaze.languages.python.inference.values import CAPTURED, MOCKED, UNTRACED, items_of
from gaze.languages.python.layout import Layout
from gaze.languages.python.source import SourceCache
from gaze.languages.python.tree import folders_above
from gaze.model.code import Function, Strictness
from gaze.model.errors import Diagnostic
from gaze.model.inference import Assertion, FunctionRef, Inference, TestCase
from gaze.model.project import Project
from gaze.model.taxonomy import EffectType

_LARGE_PROJECT_BYTES = 300_000
_REASONS = {
    UNTRACED: "the captured output cannot be traced to a call",
    CAPTURED: "nothing that the project wrote is in the captured output",
    MOCKED: "the value comes from a mock",
}
_NOT_FOLLOWED = "inference could not follow this code ({}), so it earns no credit"
_UNRELATED = "no effect of the measured code flows into it"


def infer(
    project: Project,
    layout: Layout,
    sources: SourceCache,
    functions: Sequence[Function],
    tests: Collection[str] = (),
) -> Inference:
    return run_tuned(
        lambda: _Reader(project, layout, sources, functions, _Choice(tests, project)).read()
    )


class _Choice:
    """The tests that a runner has named; all, unless each name is that of a test in a file."""

    def __init__(self, tests: Collection[str], project: Project) -> None:
        ids = {test.partition("[")[0] for test in tests}
        self._files = {each.rpartition("::")[0].partition("::")[0] for each in ids}
        self._is_all = not ids or not self._files.issubset(project.files)
        self._names = {(each.partition("::")[0], each.rpartition("::")[2]) for each in ids}

    def has_file(self, file: str) -> bool:
        return self._is_all or file in self._files

    def has_test(self, file: str, path: str) -> bool:
        return self._is_all or (file, path.rpartition("::")[2]) in self._names


class _Reader:
    def __init__(
        self,
        project: Project,
        layout: Layout,
        sources: SourceCache,
        functions: Sequence[Function],
        choice: _Choice,
    ) -> None:
        self._choice = choice
        self._project, self._layout, self._sources = project, layout, sources
        self._options = Options(project.root, project.settings.run.test_args)
        self._sites = Sites(functions)
        size = sum(len(each.raw) for each in map(sources.get, layout.sources) if each)
        is_few = 2 * len(functions) < self._count_functions()
        budget = BRISK if is_few or size > _LARGE_PROJECT_BYTES else THOROUGH
        self._machine = Interpreter(self._sites, layout, self._tree, budget)
        # A few functions are asked about only for the sites that no probe can settle.
        self._open_sites = unprobed_sites(functions) if is_few else None
        self._reaches: dict[frozenset[FunctionRef], frozenset[FunctionRef]] = {}
        self._results = {
            (FunctionRef(function.file, function.name), index)
            for function in functions
            for index, effect in enumerate(function.effects)
            if effect.type is EffectType.RETURN_VALUE
        }

    def _tree(self, file: str) -> ast.Module | None:
        source = self._sources.get(file)
        return source.tree if source else None

    def _count_functions(self) -> int:
        return sum(
            isinstance(each, ast.FunctionDef | ast.AsyncFunctionDef) and not is_stub(each)
            for tree in filter(None, map(self._tree, self._layout.sources))
            for each in statements_in(tree.body, nested=True)
        )

    def read(self) -> Inference:
        tests: list[TestCase] = []
        pending = self._tests()
        while self._open_sites != set() and (test := next(pending, None)):
            tests.append(self._with_imports(test))
            if self._open_sites:
                self._open_sites -= {
                    ((credit.function, credit.effect), line)
                    for assertion in test.assertions
                    for credit in assertion.credits
                    if not credit.is_shallow
                    for line in credit.lines
                }
        if running := [index for index, test in enumerate(tests) if not test.skipped]:
            tests[running[-1]] = self._with_imports(tests[running[-1]])
        test_files = {file for file in self._layout.tests if not self._project.is_excluded(file)}
        unread = [each for each in self._sources.diagnostics if each.file in test_files]
        unfollowed = [
            Diagnostic("not-followed", _NOT_FOLLOWED.format(why), file, line)
            for (file, line), why in self._machine.state.unfollowed.items()
        ]
        return Inference(tests, unread + unfollowed)

    def _with_imports(self, test: TestCase) -> TestCase:
        """What runs while modules are imported is put down to the next test, as it runs once."""
        reached = self._machine.modules.reached_at_import
        if reached and not test.skipped:
            test = replace(test, reaches=test.reaches | reached)
            reached.clear()
        return test

    def _tests(self) -> Iterator[TestCase]:
        for file in self._layout.tests:
            if self._choice.has_file(file) and self._options.holds_tests(file):
                with self._machine.state.attempting(file, 1):
                    yield from self._tests_of(file)
        for file in self._project.files:
            if self._choice.has_file(file) and self._options.holds_doctests(file):
                with self._machine.state.attempting(file, 1):
                    yield from self._doctests_of(file)

    def _traced(self, file: str, line: int, run: Callable[[], None]) -> Trace:
        trace = self._machine.state.trace = Trace()
        with self._machine.state.attempting(file, line):
            run()
        self._machine.heap.undo()
        return trace

    def _conftest_fixtures(self, file: str) -> Fixtures:
        machine, namespaces = self._machine, []
        for folder in dict.fromkeys([".", *folders_above(file)]):
            conftest = f"{folder}/conftest.py".removeprefix("./")
            if conftest in self._layout.modules:
                names = machine.modules.module_at(conftest).scope.names
                plugins = names.get("pytest_plugins")
                for plugin in items_of(plugins) if plugins else ():
                    loaded = machine.modules.load(str(plugin.ref)).ref
                    namespaces += [loaded.scope.names] if hasattr(loaded, "scope") else []
                namespaces.append(names)
        return fixtures_in(namespaces, {}, is_method=False)

    def _tests_of(self, file: str) -> Iterator[TestCase]:
        shared = self._conftest_fixtures(file)
        module = self._machine.modules.module_at(file)
        shared = fixtures_in([module.scope.names], shared, is_method=False)
        for test in tests_in(module, self._options.classes, self._options.functions):
            if not self._choice.has_test(file, test.name):
                continue
            lineage = reversed(test.owner.lineage) if test.owner else ()
            fixtures = fixtures_in([each.fields for each in lineage], shared, is_method=True)
            line = test.function.node.lineno
            if is_skipped(test.marks) or file in self._machine.modules.skipped_files:
                trace = Trace(skipped=True)
            else:
                run = partial(run_test, self._machine, module, test, fixtures)
                trace = self._traced(test.function.module.file, line, run)
            yield self._case(file, test.name, line, trace)

    def _doctests_of(self, file: str) -> Iterator[TestCase]:
        if file in self._layout.modules:
            tree = self._tree(file)
            found = list(docstrings(tree, self._layout.modules[file])) if tree else []
            names = self._machine.modules.module_at(file).scope.names if found else {}
        elif file.endswith(".py") or not (self._project.root / file).is_file():
            return
        else:
            text = (self._project.root / file).read_text(encoding="utf-8", errors="replace")
            found, names = [Docstring(file.rpartition("/")[2], 1, text)] * (">>>" in text), {}
        for docstring in found:
            given = doctest_namespace(self._machine, self._conftest_fixtures(file))
            run = partial(run_doctest, self._machine, file, names | given, docstring)
            trace = self._traced(file, docstring.line, run)
            yield self._case(file, docstring.name, docstring.line, trace)

    def _case(self, file: str, path: str, line: int, trace: Trace) -> TestCase:
        name = path.rpartition("::")[2]
        if trace.skipped:
            return TestCase(f"{file}::{path}", name, file, line, True, (), frozenset(), ())
        targets = frozenset(trace.targets)
        assertions = tuple(self._assertion(each, targets) for each in trace.observations.values())
        reaches = trace.all_reached()
        asserted = 0
        for each in trace.observations.values():
            asserted |= each.shown[Strictness.TYPE]
        discarded = tuple(
            credit
            for credit in self._sites.credits(
                (trace.discarded & ~asserted,) * len(Strictness), targets
            )
            if credit.confidence == DIRECT and credit.parts is None
            if (credit.function, credit.effect) in self._results
        )
        ranked = tuple(sorted(trace.targets, key=lambda each: _unlikeliness(each, name)))
        reaches = self._reaches.setdefault(reaches, reaches)
        return TestCase(
            f"{file}::{path}", name, file, line, False, ranked, reaches, assertions, discarded
        )

    def _assertion(self, seen: Observation, targets: frozenset[FunctionRef]) -> Assertion:
        deps = seen.shown[Strictness.TYPE]
        credits = () if deps & UNTRACED else self._sites.credits(tuple(seen.shown), targets)
        flagged = (reason for flag, reason in _REASONS.items() if deps & flag)
        reason = None if credits else seen.reason or next(flagged, _UNRELATED)
        node = seen.node
        parts = node.items if isinstance(node, ast.With | ast.AsyncWith) else [node]
        names = (n.id for part in parts for n in ast.walk(part) if isinstance(n, ast.Name))
        place = (seen.file, node.lineno, node.col_offset + 1)
        return Assertion(
            *place, seen.kind, seen.depth, tuple(dict.fromkeys(names)), credits, reason
        )


def _unlikeliness(target: FunctionRef, test_name: str) -> tuple[bool, bool]:
    """Orders the targets only: a name never earns a credit."""
    short = target.name.rpartition(".")[2]
    return short.strip("_").lower() not in test_name.lower(), short == "__init__"
