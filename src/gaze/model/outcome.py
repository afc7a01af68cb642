"""What the tests make of one edit: each test's trial, and the outcome that they add up to."""

from collections.abc import Callable, Iterable, Sequence
from enum import StrEnum

from msgspec import Struct

from gaze.model.code import Edit
from gaze.model.taxonomy import Status

Need = int | str
"""Something that a run depended on. engine/inputs.py lists the kinds."""


class Goal(StrEnum):
    """When a runner may stop."""

    FAILURE = "failure"
    """At the first test that fails."""
    ASSERTION = "assertion"
    """At the first test that fails at an assertion."""
    COMPARISON = "comparison"
    """At the first test that fails at an assertion which did not crash."""
    EVERY = "every"
    """After every test that reaches the edit."""
    OBSERVATION = "observation"
    """As for `FAILURE`. The edit breaks nothing, and notes the values that pass through it."""


class Ending(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    ABORTED = "aborted"
    """It failed, and no test could run after it."""
    HUNG = "hung"
    INVALID = "invalid"
    """The edit does not compile."""
    UNDECIDED = "undecided"


class Observation(Struct, frozen=True):
    """What is kept of the values that a test made at one place."""

    kind: str
    """Of one of them, in its language's own words, such as `number`."""
    varies: bool
    """They were not the same in two runs."""


class Trial(Struct, frozen=True, omit_defaults=True):
    """One test's run under one edit."""

    test: str
    """Or the step that is no test, such as collecting a file."""
    ending: Ending = Ending.PASSED
    assertion: str | None = None
    """The `file:line` of the assertion at which it failed; None for a crash elsewhere."""
    by_crash: bool = False
    """The assertion did not compare anything: what it ran crashed."""
    denied: str | None = None
    """The path that confinement kept the test from writing."""
    reason: str | None = None
    """Why it hung, or decided nothing."""
    is_repeated: bool = False
    """It failed again when it was run again."""
    needs: frozenset[Need] = frozenset()
    """What it depended on, besides what the test does with no edit."""
    observed: Observation | None = None

    @property
    def has_failed(self) -> bool:
        return self.ending in (Ending.FAILED, Ending.ABORTED)

    @property
    def is_catch(self) -> bool:
        return self.has_failed or self.ending is Ending.HUNG

    def may_hide(self, goal: Goal) -> bool:
        """Whether it ended the run, where a test that comes before it could have said more."""
        is_any_catch = goal in (Goal.FAILURE, Goal.OBSERVATION)
        return self.ending in (Ending.HUNG, Ending.ABORTED) and not is_any_catch

    def settles(self, goal: Goal) -> bool:
        """Whether running more tests could add nothing."""
        if self.ending is not Ending.FAILED:
            return self.ending is not Ending.PASSED
        is_enough = {
            Goal.ASSERTION: bool(self.assertion),
            Goal.COMPARISON: bool(self.assertion) and not self.by_crash,
            Goal.EVERY: False,
        }.get(goal, True)
        # By hand the write would have worked, so another test must decide.
        return is_enough and not self.denied


def are_conclusive(trials: Iterable[Trial], goal: Goal) -> bool:
    """Whether they settle the goal, in whatever order the tests ran."""
    return any(trial.settles(goal) and not trial.may_hide(goal) for trial in trials)


class Outcome(Struct, frozen=True):
    status: Status
    failures: tuple[Trial, ...] = ()
    reason: str | None = None
    """Why it is an error or a timeout."""
    observed: Observation | None = None

    @classmethod
    def of(cls, trials: Sequence[Trial], is_reached: bool = True) -> "Outcome":
        notable = [trial for trial in trials if trial.ending is not Ending.PASSED]
        failed = (trial for trial in notable if trial.has_failed)
        failures = tuple(sorted(failed, key=lambda each: (bool(each.denied), not each.is_repeated)))
        if failures and not failures[0].denied:
            return cls(Status.KILLED, failures)
        if failures:
            reason = f"{failures[0].test} was denied a write to {failures[0].denied}"
            return cls(Status.ERROR, failures, reason)
        if notable:
            status = Status.TIMEOUT if notable[-1].ending is Ending.HUNG else Status.ERROR
            return cls(status, reason=notable[-1].reason)
        observed = next((trial.observed for trial in trials if trial.observed), None)
        return cls(Status.SURVIVED if is_reached else Status.NOT_COVERED, observed=observed)

    @property
    def assertion_failure(self) -> Trial | None:
        """One that compared, if there is one."""
        asserted = (each for each in self.failures if each.assertion and not each.denied)
        return min(asserted, key=lambda each: each.by_crash, default=None)

    @property
    def is_noticed(self) -> bool:
        return self.status in (Status.KILLED, Status.TIMEOUT)

    @property
    def is_compared(self) -> bool:
        return bool((failure := self.assertion_failure) and not failure.by_crash)


class Job(Struct, frozen=True):
    """Edits to try in turn, until one fails an assertion."""

    edits: tuple[Edit, ...]
    goal: Goal
    function: str
    """The name of the function that the edits are in, which hints at the tests to try first."""
    near_misses: int = 0
    """So many of the first edits are tried until one slips through. The others are tried only if
    no assertion notices the very first."""
    test: str | None = None
    """Run only this test."""
    risk: int = 0
    """The riskiest are tried first."""
    gap: str | None = None
    """What to tell the user at once, if no test notices any of the edits."""
    needs_comparison: bool = False
    """A crash within an assertion is no reason to stop."""

    def goal_of(self, position: int) -> Goal:
        if position < self.near_misses:
            return Goal.FAILURE if position else Goal.COMPARISON
        return Goal.COMPARISON if self.needs_comparison else self.goal

    def outcomes(self, judge: Callable[[int], Outcome]) -> list[Outcome]:
        """Ask `judge` about those edits, by position, that decide the job."""
        found: list[Outcome] = []
        for position in range(self.near_misses):
            found.append(judge(position))
            if not (found[0].is_compared and found[-1].is_noticed):
                break
        for position in range(self.near_misses, len(self.edits)):
            is_strict = self.needs_comparison and position == self.near_misses
            if any(each.is_compared if is_strict else each.assertion_failure for each in found):
                break
            found.append(judge(position))
        return found
