"""Python, as the pipeline sees it."""

import re
import threading
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING

from gaze.languages.facts import Facts
from gaze.languages.language import FileFilter, LineCount
from gaze.languages.python.assertion_spans import Span, assertion_spans
from gaze.languages.python.coverage_settings import settings_digests
from gaze.languages.python.interpreter import find_interpreter
from gaze.languages.python.layout import find_layout
from gaze.languages.python.line_coverage import Statements, statement_lines, statements_of_tree
from gaze.languages.python.source import SourceCache
from gaze.languages.reading import Reading
from gaze.model.code import Analysis, Function, Strictness
from gaze.model.errors import Diagnostic
from gaze.model.inference import Inference
from gaze.model.mutant import Mutations
from gaze.model.project import Project
from gaze.project.documents import Mentions

if TYPE_CHECKING:
    from gaze.engine.outline import Body
    from gaze.engine.pool import WorkerPool
    from gaze.engine.suite import Suite
    from gaze.project.coverage_files import FileCoverage


class Python:
    name = "python"

    def __init__(self, project: Project, keeps_facts: bool = False) -> None:
        self.layout = layout = find_layout(project)
        self.facts = Facts(project, self.name, keeps_facts)
        self._project = project
        self._interpreter = find_interpreter(project)
        self._sources = SourceCache(project.root, self._interpreter)
        context = self._interpreter.resolve(), [layout.modules[file] for file in layout.sources]
        self._reading = Reading(
            project, self.facts, self._sources, _comments, layout.measured, layout.sources, context
        )
        self._forms = cache(self._recall_forms)
        self._statements: dict[str, Statements] = {}
        self._read_test = cache(self._parse_test)
        self._spans_lock = threading.Lock()

    def analyze(self, with_probes: bool, only: FileFilter = None) -> Analysis:
        def learn(files: Sequence[str], mentions: Mentions) -> list[Analysis]:
            # Imported late: the tests are starting meanwhile, and a rerun may need none of it.
            from gaze.languages.python.analysis import analyze

            thresholds = self._project.settings.classification.thresholds
            return analyze(files, self.layout, self._sources, mentions, thresholds, with_probes)

        analysis = self._reading.analysis(learn, with_probes, only)
        analysis.diagnostics += self.layout.notes()
        return analysis

    def mutants(self, operators: frozenset[str] | None, only: FileFilter = None) -> Mutations:
        def learn(files: Sequence[str]) -> list[Mutations]:
            from gaze.languages.python.operators.generate import mutants

            ignored = self._project.settings.mutate.ignore_calls
            return mutants(files, self.layout, self._sources, ignored, operators)

        mutations = self._reading.mutations(learn, operators, only)
        mutations.diagnostics += self.layout.notes()
        return mutations

    def infer(self, functions: Sequence[Function], tests: Collection[str] = ()) -> Inference:
        from gaze.languages.python.inference.infer import infer

        return infer(self._project, self.layout, self._sources, functions, tests)

    def code_digest(self) -> str:
        return self._reading.code_digest(self.layout.modules)

    def strictness_at(self, assertion: str) -> Strictness:
        file, _, line = assertion.rpartition(":")
        return (self._forms(file) if file.endswith(".py") else {}).get(line, Strictness.SHAPE)

    def _recall_forms(self, file: str) -> dict[str, Strictness]:
        def learn() -> dict[str, Strictness]:
            from gaze.languages.python.assertion_forms import strictness_by_line

            source = self._sources.get(file)
            return strictness_by_line(source.tree) if source else {}

        kind = dict[str, Strictness]
        return self.facts.one("assertions", kind, lambda: self._basis(file), learn, file)

    def _basis(self, file: str) -> object:
        """Of what can be learned from one file alone."""
        return self._sources.digest(file), self._interpreter.resolve()

    def run_suite(self, pool: "WorkerPool") -> "Suite":
        from gaze.engine.inputs import Syntax
        from gaze.languages.python.running.client import Setup
        from gaze.languages.python.running.opening import open_suite
        from gaze.project.secrets import hide_secrets

        run, hide = self._project.settings.run, hide_secrets(self._project.settings)
        # On a server, the same random names in every run would meet those of the last.
        dropped = frozenset({"seeds"} if run.allow_server else ())
        # In a project of both languages, --test-short is for Go alone.
        arguments = tuple(each for each in run.test_args if each != "-short")
        setup = Setup(
            self._interpreter,
            self.layout,
            arguments,
            self._assertions,
            hide,
            self._sources.get,
            dropped,
        )
        syntax = Syntax((*self.layout.sources, *self.layout.tests), _comments(), self._bodies)
        return open_suite(pool, setup, syntax)

    def _bodies(self, file: str) -> "Iterable[Body]":
        from gaze.languages.python.bodies import bodies

        if file in self.layout.tests:
            return self._read_test(file)[0]
        source = self._sources.get(file)
        return bodies(source, is_test=False) if source else ()

    def _assertions(self) -> dict[str, list[Span]]:
        with self._spans_lock:
            return {file: self._read_test(file)[1] for file in self.layout.tests}

    def _parse_test(self, file: str) -> "tuple[list[Body], list[Span]]":
        from gaze.languages.python.bodies import bodies

        # A cache for each file, since nothing else needs these trees.
        source = SourceCache(self._project.root, self._interpreter).get(file)
        if source is None:
            return [], []
        return list(bodies(source, is_test=True)), assertion_spans(source.tree)

    def type_errors(self) -> list[Diagnostic]:
        """Python runs whatever parses."""
        return []

    def prepare(self, functions: Sequence[Function]) -> None:
        files = sorted({function.file for function in functions} - self._statements.keys())
        settings = cache(lambda: settings_digests(self._project.root))
        found = self.facts.by_file(
            "statements",
            Statements,
            files,
            lambda f: (self._basis(f), settings()),
            self._find_statements,
        )
        self._statements.update(zip(files, found, strict=True))

    def _find_statements(self, files: Sequence[str]) -> list[Statements]:
        counted = statement_lines(self._project.root, files)
        for file in set(files).difference(counted):
            source = self._sources.get(file)
            counted[file] = (
                statements_of_tree(source.tree) if source else Statements(frozenset(), {})
            )
        return [counted[file] for file in files]

    def count_lines(self, functions: Sequence[Function], suite: "Suite") -> list[LineCount | None]:
        self.prepare(functions)
        traced = suite.executed_lines()
        executed = {
            file: statements.executed(traced.get(file, ()))
            for file, statements in self._statements.items()
        }
        return [_count(f, self._statements[f.file].lines, executed[f.file]) for f in functions]

    def count_covered(
        self, functions: Sequence[Function], coverage: Mapping[str, "FileCoverage"]
    ) -> list[LineCount | None]:
        # Finding the statements is slow, and needless where the file lists those that did not run.
        self.prepare([f for f in functions if coverage[f.file].missing is None])
        lines = {}
        for file in {function.file for function in functions}:
            found = coverage[file]
            if found.missing is None:
                statements = self._statements[file]
                lines[file] = statements.lines, statements.executed(found.executed)
            else:
                lines[file] = found.executed | found.missing, found.executed
        return [_count(function, *lines[function.file]) for function in functions]


def _comments() -> re.Pattern[bytes]:
    from gaze.languages.python.bodies import COMMENTS

    return COMMENTS


def _count(function: Function, statements: frozenset[int], executed: frozenset[int]) -> LineCount:
    body = {line for first, last in function.body_lines for line in range(first, last + 1)}
    return LineCount(len(body & statements), len(body & statements & executed))
