"""What the engine needs from a language: a test suite that has run clean, and its runners."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple, Protocol

from msgspec import Struct

from gaze.engine.inputs import Inputs
from gaze.model.code import Edit
from gaze.model.errors import Diagnostic
from gaze.model.outcome import Goal, Need, Trial


class Needs(Struct):
    """What the tests depend on with no edit."""

    settings: str
    """A digest of whatever else decides a verdict: Gaze itself, its settings, the toolchain."""
    shared: frozenset[Need]
    """What any test may depend on."""
    by_test: dict[str, frozenset[Need]]


class Order(Struct, frozen=True):
    """One edit for a runner to judge."""

    edit: Edit
    goal: Goal
    function: str
    likely: tuple[str, ...] = ()
    """Tests that caught this edit before, or edits nearby; the likeliest first."""
    done: frozenset[str] = frozenset()
    """Tests that need not run."""


class Runner(Protocol):
    """Runs tests on one worker, one edit at a time."""

    suspects: set[str]
    """Tests that it saw fail and then pass under one edit. The engine takes them out."""

    def judge(self, order: Order) -> list[Trial]:
        """A trial for each test that ran, until one settles the goal."""

    def failing(self, tests: Collection[str]) -> set[str]:
        """Run these tests, or more, with no edit."""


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
    inputs: Inputs
    needs: Needs
    servers: dict[str, list[str]]
    """The address of each server that the tests used and did not start, with those tests."""
    unsteady: set[str]
    """Tests that failed in the clean run, and then passed."""

    def expect(self, edits: Sequence[Edit]) -> None:
        """Get ready for these edits, all at once, before any is judged."""

    def runner(self, worker: int) -> Runner: ...

    def executed_lines(self) -> Mapping[str, frozenset[int]]:
        """The lines of each file that the clean run executed."""

    def is_reached(self, edit: Edit) -> bool:
        """Whether the clean run was seen to run the edit's lines."""

    def tests_for(self, edit: Edit) -> frozenset[str]:
        """The tests that must all pass before it is said that nothing catches the edit."""

    def tests_reaching(
        self, file: str, first_line: int, last_line: int, function: str
    ) -> list[str]:
        """The few tests that aim most directly at these lines, best first."""

    def profile(self) -> Profile: ...
