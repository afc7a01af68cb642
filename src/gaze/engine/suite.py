"""What the engine needs from a language: a test suite that has run clean, and its runners."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

from gaze.model.code import Edit
from gaze.model.errors import Diagnostic
from gaze.model.outcome import Goal, Outcome


class Runner(Protocol):
    """Judges edits on one worker, one at a time."""

    def judge(self, edit: Edit, goal: Goal, function: str, likely: Sequence[str]) -> Outcome:
        """`likely` names tests that caught edits nearby, the likeliest first."""


class Profile(NamedTuple):
    """A suite's environment, in terms that hold no path, to compare with another machine's."""

    traits: dict[str, str]
    """Values by name, both fit to show, such as "Python" and its version."""
    tests: Sequence[str]
    variables: Sequence[str]
    """The environment variables that the tests may have read."""
    seconds: float
    """About how long the clean run took."""


class Suite(Protocol):
    diagnostics: list[Diagnostic]

    def expect(self, edits: Sequence[Edit]) -> None:
        """Get ready for these edits, all at once, before any is judged."""

    def runner(self, worker: int) -> Runner: ...

    def executed_lines(self) -> Mapping[str, frozenset[int]]:
        """The lines of each file that the clean run executed."""

    def is_reached(self, edit: Edit) -> bool:
        """Whether the clean run was seen to run the edit's lines."""

    def can_reach(self, edit: Edit) -> bool:
        """False when the edit is `not_covered` without running anything."""

    def tests_reaching(
        self, file: str, first_line: int, last_line: int, function: str
    ) -> list[str]:
        """The few tests that aim most directly at these lines, best first."""

    def lines_run_at_start(self) -> Mapping[str, frozenset[int]]:
        """Lines that ran before any test, and that `Outcome.entered` may therefore leave out."""

    def circumstances(self) -> str:
        """A digest of what the tests depend on outside the project's files."""

    def profile(self) -> Profile: ...

    def reach_digest(self, edit: Edit) -> str:
        """Changes when other tests come to reach the edit."""

    def confirm_clean(self, killers: set[str]) -> None:
        """Raise GazeError unless these tests still pass with no edit."""
