"""What the pipeline needs from a language."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple, Protocol

from gaze.languages.facts import Facts
from gaze.model.code import Analysis, Function, Strictness
from gaze.model.errors import Diagnostic
from gaze.model.inference import Inference
from gaze.model.mutant import Mutations

if TYPE_CHECKING:
    from gaze.engine.pool import WorkerPool
    from gaze.engine.suite import Suite
    from gaze.project.coverage_files import FileCoverage

FileFilter = Callable[[str], bool] | None
"""Which of the measured files to take. None takes them all."""


class LineCount(NamedTuple):
    statements: int
    executed: int


class Language(Protocol):
    """One language's part of one project."""

    name: str
    facts: Facts

    def analyze(self, with_probes: bool, only: FileFilter = None) -> Analysis:
        """The measured functions with their classified effects. Runs none of the project."""

    def mutants(self, operators: frozenset[str] | None, only: FileFilter = None) -> Mutations:
        """The measured files' mutants under these operators, or under all. Runs nothing."""

    def infer(self, functions: Sequence[Function], tests: Collection[str] = ()) -> Inference:
        """Map the tests' assertions to effects of `functions`. Runs none of the project.

        `tests` has the runner's names of those that matter, if the others need not be read.
        """

    def code_digest(self) -> str:
        """Of the code that `infer` reads. It holds through changes that only move lines."""

    def strictness_at(self, assertion: str) -> Strictness:
        """Of the assertion at a `file:line`, going by its form."""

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
