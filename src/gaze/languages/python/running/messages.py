"""What Gaze asks of the worker, and what it hears back."""

from enum import Enum
from typing import Literal, NamedTuple

from msgspec import Struct, field

from gaze.model.outcome import Goal, Need

UNKNOWN_TEST = -1

Groups = dict[str, list[tuple[frozenset[int], list[int]]]]
"""By file: each set of lines that some tests ran, with those tests."""


class Stage(Enum):
    """The point in a run of the tests from which a trial is forked."""

    BARE = "bare"
    EARLY = "early"
    WARM = "warm"


class Request(Struct, frozen=True, kw_only=True):
    tests: tuple[int, ...] | None = None
    """Positions in the suite, in the order to run them. None is the whole suite."""
    files: tuple[str, ...] | None = None
    """The only test files to collect."""
    first_passes_alone: bool = False
    proven: frozenset[str] = frozenset()
    """Tests that have already failed many times in a row under some edit."""
    may_stay: bool = False
    """If a test catches the edit, the child undoes it and waits for a guess."""
    is_guess: bool = False
    """For the child that stayed. Other edits have been there, so only a catch means anything."""
    skip: frozenset[str] = frozenset()
    goal: Goal = Goal.FAILURE
    lean: bool = True
    skip_waits: bool = True
    reverse: bool = False
    record: bool = False
    untraced: frozenset[str] = frozenset()
    """Tests whose lines are known already."""
    explain: bool = False
    cpu_limit: float | None = None
    """Seconds for each test, as is `clock_limit`."""
    clock_limit: float | None = None
    total_limit: float | None = None
    collection_limit: float = 0
    """Seconds more for a step that is no test, as importing can take far longer than any."""


class Failed(Struct):
    name: str
    position: int | None
    """None when a file could not be collected; `UNKNOWN_TEST` if the clean run did not have it."""
    assertion: str | None = None
    by_crash: bool = False
    denied: str | None = None
    repeated: bool = False
    """It failed again each time that it was run again."""
    passes_unedited: bool = False
    """Between the failures, it passed with the edit undone."""
    exhausted: bool = False
    """It ran into the cap on memory or file size."""
    contended: bool = False
    """A port that it wanted was taken."""
    message: str = ""
    output: str = ""


class Record(Struct):
    """What a clean run learnt."""

    tests: list[tuple[str, str | None]]
    """Each test's name and file."""
    at_import: dict[str, frozenset[int]]
    executed: dict[str, frozenset[int]]
    reach: Groups
    untraced: list[int]
    """The tests that may run any line unseen, as when they remove the tracer."""
    spawning: list[int]
    """The tests that ran the project's code in another process."""
    marked: list[str]
    """The files that were compiled with marks."""
    import_needs: frozenset[Need]
    bypassed: list[str]
    libraries: list[str]
    modules: list[str]
    watchers: list[int]
    """The tests that look at what others may have left in the project's variables."""
    end_matters: bool
    """The run can fail after its last test."""
    is_blind: bool = False
    """Code that was not seen to run does run, in no test that can be named."""


class Step(NamedTuple):
    """One run of a test or, with no position, whatever comes before or after the tests."""

    name: str
    position: int | None
    began: float
    seconds: float
    needs: frozenset[Need]
    """As the worker has them: a file is an absolute path."""


class Reply(Struct):
    ending: Literal[
        "finished",
        "died",
        "cpu",
        "clock",
        "deadlock",
        "loop",
        "invalid",
        "needs_import",
        "needs_real_time",
        "not_driven",
    ]
    name: str = ""
    """The step that was under way at the end."""
    position: int | None = None
    status: int = 0
    failures: list[Failed] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    last_needs: frozenset[Need] = frozenset()
    """Of a step that was cut short."""
    ran: int = 0
    stays: bool = False
    record: Record | None = None

    @property
    def passed(self) -> bool:
        return self.ending == "finished" and not self.failures and not self.status

    @property
    def hung(self) -> bool:
        return self.ending in ("cpu", "clock", "deadlock", "loop")

    @property
    def seconds(self) -> float:
        return sum(step.seconds for step in self.steps)

    def needs(self) -> dict[int | None, frozenset[Need]]:
        """By the position of each test that began."""
        found = {self.position: self.last_needs}
        for _, position, _, _, needs in self.steps:
            found[position] = found[position] | needs if position in found else needs
        return found
