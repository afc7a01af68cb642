"""What the tests make of one edit."""

from enum import StrEnum

from msgspec import Struct

from gaze.model.code import Edit
from gaze.model.taxonomy import Status


class Goal(StrEnum):
    """When a runner may stop."""

    FAILURE = "failure"
    """At the first test that fails."""
    ASSERTION = "assertion"
    """At the first test that fails at an assertion."""
    EVERY = "every"
    """After every test that reaches the edit."""


class Failure(Struct, frozen=True, omit_defaults=True):
    test: str
    assertion: str | None = None
    """The `file:line` of the assertion at which it failed; None for a crash elsewhere."""
    by_crash: bool = False
    """The assertion did not compare anything: what it ran crashed."""
    denied: str | None = None
    """The path that confinement kept the test from writing."""


class Outcome(Struct, frozen=True, omit_defaults=True):
    status: Status
    failures: tuple[Failure, ...] = ()
    reason: str | None = None
    """Why it is an error or a timeout."""
    entered: tuple[int, ...] | None = None
    """The marks of the function bodies that ran. None when any may have."""
    is_storable: bool = True
    """False when it depended on something that the cache does not watch."""

    @classmethod
    def of_failures(
        cls, failures: tuple[Failure, ...], entered: tuple[int, ...] | None = None
    ) -> "Outcome":
        """A failure that confinement caused is no kill: by hand, the write would have worked."""
        ordered = tuple(sorted(failures, key=lambda failure: failure.denied is not None))
        if not ordered[0].denied:
            return cls(Status.KILLED, ordered, entered=entered)
        reason = f"{ordered[0].test} was denied a write to {ordered[0].denied}"
        return cls(Status.ERROR, ordered, reason, entered)

    @property
    def assertion_failure(self) -> Failure | None:
        return next((each for each in self.failures if each.assertion and not each.denied), None)

    def settles(self, goal: Goal) -> bool:
        """Whether running more tests could add nothing."""
        if self.status in (Status.TIMEOUT, Status.ERROR):
            return True
        if goal is Goal.ASSERTION:
            return self.assertion_failure is not None
        return goal is Goal.FAILURE and self.status is Status.KILLED


class Job(Struct, frozen=True):
    """Edits to try in turn, until one fails an assertion."""

    edits: tuple[Edit, ...]
    goal: Goal
    function: str
    """The name of the function that the edits are in, which hints at the tests to try first."""
