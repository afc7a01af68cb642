"""How long a run may go on, and how long it will."""

import math
import time
from collections.abc import Sequence

from gaze.engine.confirmation import Task
from gaze.engine.suite import Suite
from gaze.model.progress import Progress

UNTRIED = ("the budget ran out before it was tried", "the run was interrupted before it was tried")

# Looking at the gaps that were found comes last and is quick, so some of a budget is kept for it.
_SHARE_FOR_FAULTS, _SHARE_FOR_ALL = 0.9, 1.05
# Fitted to real libraries: a job's fixed cost, and the share of its tests that it runs on average.
_JOB_SECONDS, _SHARE_OF_TESTS_RUN, _CLEAN_RUN_IN_SUITES = 0.02, 0.5, 4


class Pace:
    def __init__(self, progress: Progress, budget: float | None) -> None:
        self.progress = progress
        self.clean_seconds = 0.0
        """What the latest clean run took."""
        self.is_interrupted = self.is_spent = False
        self.untried = 0
        self._started = time.monotonic()
        self._budget = budget or math.inf
        self._deadline = math.inf

    def begin(self, suite: Suite, tasks: Sequence[Task], workers: int, is_closing: bool) -> None:
        share = _SHARE_FOR_ALL if is_closing else _SHARE_FOR_FAULTS
        self._deadline = self._started + share * self._budget
        reached = [len(suite.tests_for(task.job.edits[0])) for task in tasks]
        suites = _SHARE_OF_TESTS_RUN * sum(reached) / max(1, len(suite.needs.by_test), *reached)
        seconds = len(tasks) * _JOB_SECONDS + suites * self.clean_seconds / _CLEAN_RUN_IN_SUITES
        if tasks and not is_closing:
            self.progress.expect(seconds / workers)

    def is_over(self) -> bool:
        return self.is_interrupted or self.is_spent or time.monotonic() > self._deadline

    @property
    def reason(self) -> str:
        return UNTRIED[self.is_interrupted]
