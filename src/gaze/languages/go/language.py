"""Go, as the pipeline sees it."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from gaze.languages.go.layout import find_layout
from gaze.languages.go.source import SourceCache
from gaze.languages.language import LineCount
from gaze.model.code import Analysis, Function
from gaze.model.errors import Diagnostic
from gaze.model.inference import Inference
from gaze.model.mutant import Mutations
from gaze.model.project import Project

if TYPE_CHECKING:
    from gaze.engine.pool import WorkerPool
    from gaze.engine.suite import Suite
    from gaze.project.coverage_files import FileCoverage


class Go:
    name = "go"

    def __init__(self, project: Project) -> None:
        self.layout = find_layout(project)
        self._project = project
        self._sources = SourceCache(project.root)

    def analyze(self, with_probes: bool) -> Analysis:
        from gaze.languages.go.analysis import analyze

        return analyze(self._project, self.layout, self._sources, with_probes)

    def mutants(self, operators: frozenset[str] | None) -> Mutations:
        from gaze.languages.go.operators.generate import mutants

        return mutants(self._project, self.layout, self._sources, operators)

    def infer(self, functions: Sequence[Function]) -> Inference:
        from gaze.languages.go.inference.infer import infer

        inference = infer(self._project, self.layout, self._sources, functions)
        inference.diagnostics = self.layout.with_packages(inference.diagnostics)
        return inference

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
