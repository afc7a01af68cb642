"""What Gaze asks of the worker, and what it hears back."""

from enum import Enum
from typing import Literal

from msgspec import Struct, field

from gaze.model.outcome import Goal


class Stage(Enum):
    """The point in a pytest run from which a trial is forked."""

    BARE = "bare"
    EARLY = "early"
    WARM = "warm"


class Request(Struct, frozen=True, kw_only=True):
    tests: tuple[int, ...] | None = None
    """Positions in the suite, in the order to run them. None is the whole suite."""
    files: tuple[str, ...] | None = None
    """The only test files to collect."""
    first_passes_alone: bool = False
    skip: frozenset[str] = frozenset()
    goal: Goal = Goal.FAILURE
    lean: bool = True
    skip_waits: bool = True
    reverse: bool = False
    record: bool = False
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
    """None when a file could not be collected."""
    assertion: str | None = None
    by_crash: bool = False
    denied: str | None = None
    repeated: bool = False
    """It failed again when run a second time."""
    passes_unedited: bool = False
    """Between the two failures, it passed with the edit undone."""
    exhausted: bool = False
    """It ran into the cap on memory or file size."""
    contended: bool = False
    """A port that it wanted was taken."""
    message: str = ""


class Record(Struct):
    """What a clean run learnt."""

    tests: list[tuple[str, str | None]]
    """Each test's name and file."""
    at_import: dict[str, frozenset[int]]
    executed: dict[str, frozenset[int]]
    reach: dict[str, list[tuple[frozenset[int], list[int]]]]
    """By file: each set of lines that some tests ran, with those tests."""
    untraced: list[int]
    spawning: list[int]
    """The tests that ran the project's code in another process."""
    is_marked: bool
    """Every source that ran was compiled with marks."""
    bypassed: list[str]
    inputs: list[str]
    """The modules, and as `$NAME` the environment variables, that were asked for."""
    libraries: list[str]
    search_path: list[str]
    modules: list[str]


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
    ]
    name: str = ""
    """The step that was under way at the end."""
    position: int | None = None
    status: int = 0
    failures: list[Failed] = field(default_factory=list)
    seconds: dict[int | None, float] = field(default_factory=dict)
    ran: int = 0
    record: Record | None = None
    entered: list[int] | None = None

    @property
    def passed(self) -> bool:
        return self.ending == "finished" and not self.failures and not self.status

    @property
    def hung(self) -> bool:
        return self.ending in ("cpu", "clock", "deadlock", "loop")
