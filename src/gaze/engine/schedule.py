"""Shares tasks among the workers."""

import queue
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Protocol

from gaze.engine.confirmation import ConfirmingWorker, Results, Task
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
    batches = batches_of(tasks)
    pending = iter(batches)
    arrivals: queue.SimpleQueue[Results | BaseException | None] = queue.SimpleQueue()

    def work(worker: int) -> None:
        try:
            for results in ConfirmingWorker(pool, suite, worker).run(pending, is_over):
                arrivals.put(results)
            arrivals.put(None)
        except BaseException as error:
            arrivals.put(error)

    threads = [pool.submit(work, worker) for worker in range(min(pool.jobs, len(batches)))]
    for _ in threads:
        for arrival in iter(arrivals.get, None):
            if isinstance(arrival, BaseException):
                raise arrival
            yield arrival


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
