"""Shares tasks among the workers."""

import queue
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from typing import Protocol

from gaze.engine.confirmation import ConfirmingWorker, Results, Task
from gaze.engine.idleness import GLANCE_SECONDS, Idleness
from gaze.engine.pool import WorkerPool
from gaze.engine.suite import Suite

_LONGEST_BATCH = 40


class Executor(Protocol):
    """Where tasks are run, if not here. `language` names the suite to other machines."""

    def run(self, language: str, suite: Suite, tasks: Sequence[Task]) -> Iterator[Results]:
        """Yield results as they come."""


def run_locally(
    pool: WorkerPool, suite: Suite, tasks: Sequence[Task], is_over: Callable[[], bool]
) -> Iterator[Results]:
    suite.expect([order.edit for task in tasks for order in task.orders])
    pending = iter(batches_of(tasks))
    arrivals: queue.SimpleQueue[Results | BaseException | int] = queue.SimpleQueue()
    working, idleness = set[int](), Idleness(pool.jobs)

    def work(worker: int, batches: Iterator[list[Task]]) -> None:
        try:
            for results in ConfirmingWorker(pool, suite, worker).run(batches, is_over):
                arrivals.put(results)
            arrivals.put(worker)
        except BaseException as error:
            arrivals.put(error)

    def start(worker: int, more: Iterable[list[Task]]) -> None:
        if first := next(pending, None):
            working.add(worker)
            pool.submit(work, worker, chain([first], more))

    for worker in range(pool.jobs):
        start(worker, pending)
    while working:
        # A spare worker takes one batch, as the next may keep the processors busy.
        spare = set(range(pool.jobs, pool.jobs + pool.spare_workers)) - working
        if spare and idleness.has_lasted(pool.machine.is_reserved) and not is_over():
            start(min(spare), ())
        with suppress(queue.Empty):
            match arrivals.get(timeout=GLANCE_SECONDS):
                case BaseException() as error:
                    raise error
                case Results() as results:
                    yield results
                case worker:
                    working.remove(worker)


def batches_of(tasks: Sequence[Task]) -> list[list[Task]]:
    """A function's tasks stay together, since the test that catches one often catches the next.

    No hint passes between batches, so the result is the same with any number of workers.
    """
    by_function = defaultdict(list)
    for task in tasks:
        by_function[task.job.edits[0].file, task.job.function].append(task)
    batches = [
        group[start : start + _LONGEST_BATCH]
        for group in by_function.values()
        for start in range(0, len(group), _LONGEST_BATCH)
    ]
    return sorted(
        batches, key=lambda batch: (max(t.job.risk for t in batch), len(batch)), reverse=True
    )
