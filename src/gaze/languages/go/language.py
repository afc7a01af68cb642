"""Go, as the pipeline sees it."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING

from gaze.languages.facts import Facts
from gaze.languages.go.layout import find_layout
from gaze.languages.go.source import SourceCache
from gaze.languages.language import FileFilter, LineCount
from gaze.languages.reading import Reading
from gaze.model.code import Analysis, Function, Strictness
from gaze.model.errors import Diagnostic
from gaze.model.inference import Inference
from gaze.model.mutant import Mutations
from gaze.model.project import Project
from gaze.project.documents import Mentions

if TYPE_CHECKING:
    from gaze.engine.pool import WorkerPool
    from gaze.engine.suite import Suite
    from gaze.project.coverage_files import FileCoverage


class Go:
    name = "go"

    def __init__(self, project: Project, keeps_facts: bool = False) -> None:
        self.layout = layout = find_layout(project)
        self.facts = Facts(project, self.name, keeps_facts)
        self._project = project
        self._sources = SourceCache(project.root)
        context = [(package.import_path, package.sources) for package in layout.packages]
        self._reading = Reading(
            project, self.facts, self._sources, _comments, layout.measured, layout.sources, context
        )

    def analyze(self, with_probes: bool, only: FileFilter = None) -> Analysis:
        def learn(files: Sequence[str], mentions: Mentions) -> list[Analysis]:
            from gaze.languages.go.analysis import analyze

            thresholds = self._project.settings.classification.thresholds
            return analyze(files, self.layout, self._sources, mentions, thresholds, with_probes)

        analysis = self._reading.analysis(learn, with_probes, only)
        notes = self.layout.with_packages(analysis.diagnostics)
        return Analysis(analysis.functions, [*notes, *self.layout.diagnostics])

    def mutants(self, operators: frozenset[str] | None, only: FileFilter = None) -> Mutations:
        def learn(files: Sequence[str]) -> list[Mutations]:
            from gaze.languages.go.operators.generate import mutants

            ignored = self._project.settings.mutate.ignore_calls
            return mutants(files, self.layout, self._sources, ignored, operators)

        return self._reading.mutations(learn, operators, only)

    def infer(self, functions: Sequence[Function], tests: Collection[str] = ()) -> Inference:
        """Reads every test: most of the work is to summarise the code, which any test needs."""
        from gaze.languages.go.inference.infer import infer

        inference = infer(self._project, self.layout, self._sources, functions)
        inference.diagnostics = self.layout.with_packages(inference.diagnostics)
        return inference

    def code_digest(self) -> str:
        return self._reading.code_digest((*self.layout.sources, *self.layout.tests))

    def strictness_at(self, assertion: str) -> Strictness:
        """Any of them asks for more than a type, which the compiler has already checked."""
        return Strictness.SHAPE

    def type_errors(self) -> list[Diagnostic]:
        from gaze.languages.go.compiling import type_errors

        return type_errors(self._project, self.layout, self._sources)

    def run_suite(self, pool: "WorkerPool") -> "Suite":
        from gaze.languages.go.running.command import CommandSuite
        from gaze.languages.go.running.suite import GoSuite

        if command := self._project.settings.run.test_command:
            return CommandSuite(pool, self.layout, self._sources, command)
        return GoSuite(pool, self.layout, self._sources)

    def prepare(self, functions: Sequence[Function]) -> None:
        """Nothing to do ahead: the clean run has found the statements."""

    def count_lines(self, functions: Sequence[Function], suite: "Suite") -> list[LineCount | None]:
        from gaze.languages.go.line_coverage import count_blocks
        from gaze.languages.go.running.command import CommandSuite
        from gaze.languages.go.running.suite import GoSuite

        assert isinstance(suite, GoSuite | CommandSuite)
        return count_blocks(functions, suite.blocks())

    def count_covered(
        self, functions: Sequence[Function], coverage: Mapping[str, "FileCoverage"]
    ) -> list[LineCount | None]:
        from gaze.languages.go.line_coverage import count_covered

        return count_covered(functions, coverage)


def _comments() -> re.Pattern[bytes]:
    from gaze.languages.go.running.units import COMMENTS

    return COMMENTS
