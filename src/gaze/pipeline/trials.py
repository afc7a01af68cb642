"""Runs jobs against a suite, and makes sure that the suite could be trusted throughout."""

from collections.abc import Sequence

from gaze.engine.cache import Cache
from gaze.engine.lab import Lab
from gaze.engine.schedule import run_jobs
from gaze.engine.suite import Suite
from gaze.languages.language import Language
from gaze.model.errors import Diagnostic, GazeError
from gaze.model.outcome import Job, Outcome
from gaze.model.progress import Progress
from gaze.model.taxonomy import Status


def run_trials(
    lab: Lab,
    language: Language,
    suite: Suite,
    jobs: Sequence[Job],
    progress: Progress,
    rerun: bool = False,
) -> tuple[list[list[Outcome]], list[Diagnostic]]:
    """The outcomes of each job. With `rerun`, stored verdicts are replaced and not reused."""
    path = lab.cache_file(f"{language.name}-verdicts.jsonl")
    cache = Cache(lab, path, suite, language.bodies()) if path else None
    results = [_known(job, suite, None if rerun else cache) for job in jobs]
    unknown = [position for position, result in enumerate(results) if not result]
    progress.advance(len(jobs) - len(unknown))
    for number, outcomes in run_jobs(lab, suite, [jobs[position] for position in unknown]):
        results[unknown[number]] = outcomes
        if cache:
            cache.store(jobs[unknown[number]], outcomes)
        progress.advance()
    unconfirmed = [outcome for position in unknown for outcome in results[position]]
    unconfirmed += cache.unconfirmed if cache else []
    try:
        suite.confirm_clean({failure.test for each in unconfirmed for failure in each.failures})
    except GazeError:
        lab.forget_cache()
        raise
    if cache:
        cache.confirm()
    return results, [*suite.diagnostics, *_denied_writes(jobs, results)]


def _known(job: Job, suite: Suite, cache: Cache | None) -> list[Outcome]:
    if not any(map(suite.can_reach, job.edits)):
        return [Outcome(Status.NOT_COVERED)]
    return (cache and cache.recall(job)) or []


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
        for failure in outcome.failures[-1:]
        if failure.denied
    ]
