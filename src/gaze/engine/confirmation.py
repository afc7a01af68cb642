"""Runs tasks on one worker, and believes a catch only between two passes on unbroken code."""

import shutil
import time
from collections.abc import Callable, Iterable, Iterator
from itertools import takewhile

from msgspec import Struct, field, structs

from gaze.engine import observation
from gaze.engine.pool import WorkerPool
from gaze.engine.suite import Order, Suite
from gaze.model.code import Edit
from gaze.model.errors import GazeError
from gaze.model.outcome import Ending, Goal, Job, Outcome, Trial

_MOST_HINTS = 4
# Catches wait for their tests to pass again for seconds, or a multiple of what that last took.
_BATCH_SECONDS, _BATCH_FACTOR = 0.3, 20
_LOW_DISK_BYTES = 8 << 20
_RETRY_PAUSES = (0, 0.1, 0.3, 0.6, 2)
# A test that fails one time in ten is found out 98 times in 100.
_SUSPECT_RUNS, _SUSPECT_SECONDS = 40, 2.0


class Task(Struct, frozen=True):
    """A job, with what is known of each of its edits."""

    number: int
    job: Job
    orders: tuple[Order, ...]
    failures: tuple[list[Trial], ...]
    """The trials that still hold and did not pass."""


class Results(Struct):
    """Of some tasks. One with catches that cannot be believed has none, and is to be run again."""

    trials: dict[int, dict[int, list[Trial]] | None] = field(default_factory=dict)
    """The new ones, by task and by the position of each edit that it came to."""
    unsteady: set[str] = field(default_factory=set)
    """Tests that failed on unbroken code."""
    read: set[str] = field(default_factory=set)


class ConfirmingWorker:
    def __init__(self, pool: WorkerPool, suite: Suite, number: int) -> None:
        self._suite = suite
        self._runner = suite.runner(number)
        self._worker = pool.worker(number)
        self._results = Results()
        self._unconfirmed: set[str] = set()
        self._cleared: set[str] = set()
        self._last_edit: Edit | None = None
        self._due = time.monotonic() + _BATCH_SECONDS

    def run(
        self, batches: Iterable[Iterable[Task]], is_over: Callable[[], bool] = bool
    ) -> Iterator[Results]:
        for batch in batches:
            killers: list[str] = []
            for task in takewhile(lambda _: not is_over(), batch):
                self._results.trials[task.number] = self._carry_out(task, killers)
                if time.monotonic() > self._due or self._is_disk_full():
                    yield self._confirmed()
        yield self._confirmed()

    def _carry_out(self, task: Task, killers: list[str]) -> dict[int, list[Trial]]:
        tried: dict[int, list[Trial]] = {}

        def judge(position: int) -> Outcome:
            order, known = task.orders[position], task.failures[position]
            order = structs.replace(order, likely=(*order.likely, *killers[:_MOST_HINTS]))
            is_settled = any(trial.settles(order.goal) for trial in known)
            tried[position] = [] if is_settled else self._steadily(order)
            outcome = Outcome.of([*known, *tried[position]])
            if outcome.failures:
                killer = (outcome.assertion_failure or outcome.failures[0]).test
                killers[:] = [killer, *(test for test in killers if test != killer)]
            return outcome

        task.job.outcomes(judge)
        return tried

    def _steadily(self, order: Order) -> list[Trial]:
        trials = self._judge(order)
        if order.goal is Goal.OBSERVATION:
            first = observation.taken(self._worker.observed)
            self._judge(order)
            seen = observation.compared(first, observation.taken(self._worker.observed))
            return [structs.replace(t, observed=seen) for t in trials if t.test not in order.done]
        # A server can fail for a moment; that it should do so twice, on cue, is unlikely.
        is_doubtful = self._suite.servers and any(trial.is_catch for trial in trials)
        if is_doubtful and Outcome.of(self._judge(order)).status is not Outcome.of(trials).status:
            return [undecided(next(trial.test for trial in trials if trial.is_catch))]
        return trials

    def _judge(self, order: Order) -> list[Trial]:
        if order.done >= self._suite.tests_for(order.edit):
            return []
        trials = self._runner.judge(order)
        activity = self._worker.activity()
        self._results.read |= self._suite.inputs.opened(activity.read)
        self._last_edit = order.edit
        catching = [trial.test for trial in trials if trial.is_catch]
        # Beside a failure that was repeated, a crash decides nothing.
        is_shown = any(trial.is_repeated and not trial.denied for trial in trials)
        telling = (trial.test for trial in trials if trial.is_repeated or trial.assertion)
        self._unconfirmed.update(telling if is_shown else catching)
        if self._suite.servers:
            # Even a test that passed may have left data behind.
            self._unconfirmed.update(trial.test for trial in trials if trial.test)
            self._confirm()
        refused = {address for _, address in activity.servers} - self._suite.servers.keys()
        if refused and catching:
            reason = f"{catching[0]} was kept from connecting to {min(refused)}"
            return [Trial(catching[0], Ending.UNDECIDED, reason=reason)]
        return trials

    def _is_disk_full(self) -> bool:
        folder = self._worker.workspace.folder
        return bool(self._unconfirmed) and shutil.disk_usage(folder).free < _LOW_DISK_BYTES

    def _confirmed(self) -> Results:
        started = time.monotonic()
        self._confirm()
        now = time.monotonic()
        self._due = now + max(_BATCH_SECONDS, _BATCH_FACTOR * (now - started))
        while self._runner.suspects:
            self._investigate(self._runner.suspects.pop())
        results, self._results = self._results, Results()
        if results.unsteady:
            # Whatever failed one test may have failed the others, and have passed by now.
            for number, tried in results.trials.items():
                if tried and any(t.is_catch for trials in tried.values() for t in trials):
                    results.trials[number] = None
        return results

    def _confirm(self) -> None:
        failing = self._runner.failing(self._unconfirmed) if self._unconfirmed else set()
        self._unconfirmed = set()
        self._results.unsteady |= failing
        for pause in _RETRY_PAUSES:
            if failing:
                time.sleep(pause)
                failing = self._runner.failing(failing)
        if failing:
            raise self._explain(min(failing))

    def _investigate(self, test: str) -> None:
        """It may be the edit that made it unsteady, and then only that edit is undecided."""
        deadline = time.monotonic() + _SUSPECT_SECONDS
        for _ in range(_SUSPECT_RUNS if test not in self._cleared else 0):
            failing = self._runner.failing([test])
            self._results.unsteady |= failing
            if failing or time.monotonic() > deadline:
                break
        self._cleared.add(test)

    def _explain(self, test: str) -> GazeError:
        edit = self._last_edit
        if not (self._suite.servers and edit):
            return GazeError(
                f"{test} passed at the start of this run and now keeps failing, with no edit, so "
                "nothing more can be judged. If a disk is full or a file outside the project has "
                "changed, mend that; otherwise mend the test, or leave it out"
            )
        change = " ".join(edit.text.decode(errors="replace").split())[:80] or "nothing"
        return GazeError(
            f"after {edit.file}:{edit.first_line} was broken (by putting `{change}` there), "
            f"{test} keeps failing on unbroken code too. Either the broken code left data behind "
            f"in {', '.join(self._suite.servers)}, or that server is down. Nothing was scored. "
            "Restore the server; then have the tests clear their data before they start, or mark "
            "that line `gaze: ignore`"
        )


def undecided(test: str) -> Trial:
    return Trial(test, Ending.UNDECIDED, reason=f"{test} failed once and passed once")
