"""Shares jobs among the workers."""

import queue
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol

from gaze.engine.pool import WorkerPool
from gaze.engine.suite import Runner, Suite
from gaze.model.outcome import Job, Outcome

_LONGEST_BATCH = 40
_MOST_HINTS = 4

Result = tuple[int, list[Outcome]]
"""A job's position, and the outcome of each edit that was tried."""


class Executor(Protocol):
    """Where jobs are run. `language` names the suite to machines that have their own."""

    def run(self, language: str, suite: Suite, jobs: Sequence[Job]) -> Iterator[Result]:
        """Yield each job's result as it comes."""

    def confirm_clean(self, language: str, suite: Suite, killers: set[str]) -> None:
        """Raise GazeError unless these tests still pass with no edit."""


class LocalExecutor:
    def __init__(self, pool: WorkerPool) -> None:
        self._pool = pool

    def run(self, language: str, suite: Suite, jobs: Sequence[Job]) -> Iterator[Result]:
        return run_jobs(self._pool, suite, jobs)

    def confirm_clean(self, language: str, suite: Suite, killers: set[str]) -> None:
        suite.confirm_clean(killers)


def run_jobs(pool: WorkerPool, suite: Suite, jobs: Sequence[Job]) -> Iterator[Result]:
    suite.expect([edit for job in jobs for edit in job.edits])
    batches = batches_of(jobs)
    pending = iter(batches)
    results: queue.SimpleQueue[Result | BaseException] = queue.SimpleQueue()

    def work(worker: int) -> None:
        try:
            for batch in pending:
                outcomes = run_batch(suite.runner(worker), (jobs[position] for position in batch))
                for result in zip(batch, outcomes, strict=True):
                    results.put(result)
        except BaseException as error:
            results.put(error)

    threads = [pool.submit(work, worker) for worker in range(min(pool.jobs, len(batches)))]
    for _ in jobs:
        result = results.get()
        if isinstance(result, BaseException):
            raise result
        yield result
    for thread in threads:
        thread.result()


def batches_of(jobs: Sequence[Job]) -> list[list[int]]:
    """A function's jobs stay together, since the test that catches one often catches the next.

    Nothing is learnt across batches, so the result is the same with any number of workers.
    """
    by_function = defaultdict(list)
    for position, job in enumerate(jobs):
        by_function[job.edits[0].file, job.function].append(position)
    batches = [
        group[start : start + _LONGEST_BATCH]
        for group in by_function.values()
        for start in range(0, len(group), _LONGEST_BATCH)
    ]
    return sorted(batches, key=len, reverse=True)


def run_batch(runner: Runner, jobs: Iterable[Job]) -> Iterator[list[Outcome]]:
    killers: list[str] = []
    return (_run_job(runner, job, killers) for job in jobs)


def _run_job(runner: Runner, job: Job, killers: list[str]) -> list[Outcome]:
    outcomes = []
    for edit in job.edits:
        outcome = runner.judge(edit, job.goal, job.function, killers[:_MOST_HINTS])
        outcomes.append(outcome)
        if outcome.failures:
            killer = (outcome.assertion_failure or outcome.failures[0]).test
            killers[:] = [killer, *(test for test in killers if test != killer)]
        if outcome.assertion_failure:
            break
    return outcomes
