"""What the pipeline needs from a language."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple, Protocol

from gaze.model.code import Analysis, Function
from gaze.model.errors import Diagnostic
from gaze.model.inference import Inference
from gaze.model.mutant import Mutations

if TYPE_CHECKING:
    from gaze.engine.pool import WorkerPool
    from gaze.engine.suite import Suite
    from gaze.project.coverage_files import FileCoverage


class LineCount(NamedTuple):
    statements: int
    executed: int


class Language(Protocol):
    """One language's part of one project."""

    name: str

    def analyze(self, with_probes: bool) -> Analysis:
        """The measured functions with their classified effects. Runs none of the project."""

    def mutants(self, operators: frozenset[str] | None) -> Mutations:
        """The measured files' mutants under these operators, or under all. Runs nothing."""

    def infer(self, functions: Sequence[Function]) -> Inference:
        """Map the tests' assertions to effects of `functions`. Runs none of the project."""

    def type_errors(self) -> list[Diagnostic]:
        """Code that parses, but that the compiler refuses. Runs none of the project."""

    def run_suite(self, pool: "WorkerPool") -> "Suite":
        """Run the tests unedited. Raises GazeError unless they pass."""

    def prepare(self, functions: Sequence[Function]) -> None:
        """Do now, while the tests run, whatever the later steps need that needs no tests."""

    def count_lines(self, functions: Sequence[Function], suite: "Suite") -> list[LineCount | None]:
        """Each function's line coverage, or None where it cannot be measured."""

    def count_covered(
        self, functions: Sequence[Function], coverage: Mapping[str, "FileCoverage"]
    ) -> list[LineCount | None]:
        """As `count_lines`, from a coverage file that mentions the file of every function."""
