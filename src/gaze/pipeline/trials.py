"""Runs jobs against a suite, and makes sure that the suite could be trusted throughout."""

from collections.abc import Sequence

from gaze.engine.lab import Lab
from gaze.engine.schedule import run_jobs
from gaze.engine.suite import Suite
from gaze.model.errors import Diagnostic
from gaze.model.outcome import Job, Outcome
from gaze.model.progress import Progress


def run_trials(
    lab: Lab, suite: Suite, jobs: Sequence[Job], progress: Progress
) -> tuple[list[list[Outcome]], list[Diagnostic]]:
    results: list[list[Outcome]] = [[] for _ in jobs]
    for position, outcomes in run_jobs(lab, suite, jobs):
        results[position] = outcomes
        progress.advance()
    killers = {
        failure.test for outcomes in results for each in outcomes for failure in each.failures
    }
    suite.confirm_clean(killers)
    return results, [*suite.diagnostics, *_denied_writes(jobs, results)]


def _denied_writes(jobs: Sequence[Job], results: list[list[Outcome]]) -> list[Diagnostic]:
    return [
        Diagnostic(
            "denied-write",
            f"With this line broken, {failure.test} tried to write to {failure.denied}, and was "
            "stopped. If tests may write there, add it to run.allow_write.",
            edit.file,
            edit.first_line,
        )
        for job, outcomes in zip(jobs, results, strict=True)
        for edit, outcome in zip(job.edits, outcomes, strict=False)
        for failure in outcome.failures[:1]
        if failure.denied
    ]
