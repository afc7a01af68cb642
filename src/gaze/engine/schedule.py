"""Shares jobs among the benches."""

import queue
from collections import defaultdict
from collections.abc import Iterator, Sequence

from gaze.engine.lab import Lab
from gaze.engine.suite import Runner, Suite
from gaze.model.outcome import Job, Outcome

_LONGEST_BATCH = 40
_MOST_HINTS = 4

Result = tuple[int, list[Outcome]]
"""A job's position, and the outcome of each edit that was tried."""


def run_jobs(lab: Lab, suite: Suite, jobs: Sequence[Job]) -> Iterator[Result]:
    """Yield each job's result as it comes."""
    suite.expect([edit for job in jobs for edit in job.edits])
    batches = _batches(jobs)
    pending = iter(batches)
    results: queue.SimpleQueue[Result | BaseException] = queue.SimpleQueue()

    def work(bench: int) -> None:
        try:
            for batch in pending:
                runner = suite.runner(bench)
                killers: list[str] = []
                for position in batch:
                    results.put((position, _run_job(runner, jobs[position], killers)))
        except BaseException as error:
            results.put(error)

    workers = [lab.submit(work, bench) for bench in range(min(lab.jobs, len(batches)))]
    for _ in jobs:
        result = results.get()
        if isinstance(result, BaseException):
            raise result
        yield result
    for worker in workers:
        worker.result()


def _batches(jobs: Sequence[Job]) -> list[list[int]]:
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
