"""What `gaze fix` needs from a language: a writer of assertions.

A writer only proposes. Whatever does not pass on unbroken code, or is not the assertion that
fails under a fault, is dropped for it.
"""

import math
import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from gaze.fix.edits import Draft, Proposal
from gaze.measure.runs import TestRuns
from gaze.model.code import Edit, Effect, Function, Part, Site


@dataclass(frozen=True, eq=False)
class Target:
    """A part of an effect that runs and is not checked, or a mutant that survived."""

    id: str
    """Of the effect, or of the mutant."""
    function: Function
    faults: tuple[Edit, ...]
    """An assertion is to fail under the first, and none of the others may pass unnoticed."""
    tests: tuple[str, ...] = ()
    """A few that reach it, best first. The suite knows more."""
    weak_assertion: str | None = None
    """The `file:line` of the assertion that notices only a blunt break."""
    site_id: str | None = None
    effect: Effect | None = None
    """None for a mutant, as are `site` and `part`."""
    site: Site | None = None
    part: Part | None = None


@dataclass
class Proposals:
    proposals: list[Proposal] = field(default_factory=list)
    """Of two that change the same lines in different ways, the first is taken."""
    reasons: dict[Target, str] = field(default_factory=dict)
    """Why nothing is proposed for a target."""


class FixRuns(TestRuns):
    deadline = math.inf
    """By `time.monotonic`. After it, and after `least_seconds`, a writer begins on no target."""
    least_seconds = 0.0
    """For the targets, however long it took to look at the tests: that look is not kept."""
    _first_asked: float | None = None

    def has_time_for_a_target(self) -> bool:
        now = time.monotonic()
        self._first_asked = self._first_asked or now
        return now <= max(self.deadline, self._first_asked + self.least_seconds)


class Writer(Protocol):
    """Made by `writer(project, language, runs, progress)` in the package of the language's name."""

    def propose(self, targets: Sequence[Target]) -> Proposals:
        """Observe the tests once, for all the targets, and write what would catch their faults."""

    def failing(self, draft: Draft) -> Collection[Proposal]:
        """Those that fail on unbroken code: alone, in the suite, or with other seeds and clocks."""
