"""Runs jobs against a suite, and makes sure that the suite could be trusted throughout."""

from collections.abc import Sequence

from gaze.engine.cache import Cache
from gaze.engine.pool import WorkerPool
from gaze.engine.schedule import Executor, LocalExecutor
from gaze.engine.suite import Suite
from gaze.languages.language import Language
from gaze.model.errors import Diagnostic, GazeError
from gaze.model.outcome import Job, Outcome
from gaze.model.progress import Progress
from gaze.model.taxonomy import Status


def run_trials(
    pool: WorkerPool,
    language: Language,
    suite: Suite,
    jobs: Sequence[Job],
    progress: Progress,
    rerun: bool = False,
) -> tuple[list[list[Outcome]], list[Diagnostic]]:
    """The outcomes of each job. With `rerun`, stored verdicts are replaced and not reused."""
    executor = pool.executor = pool.executor or _executor(pool)
    path = pool.cache_file(f"{language.name}-verdicts.jsonl")
    cache = Cache(pool, path, suite, language.bodies()) if path else None
    results = [_known(job, suite, None if rerun else cache) for job in jobs]
    unknown = [position for position, result in enumerate(results) if not result]
    progress.advance(len(jobs) - len(unknown))
    pending = [jobs[position] for position in unknown]
    for number, outcomes in executor.run(language.name, suite, pending):
        results[unknown[number]] = outcomes
        if cache:
            cache.store(jobs[unknown[number]], outcomes)
        progress.advance()
    unconfirmed = [outcome for position in unknown for outcome in results[position]]
    unconfirmed += cache.unconfirmed if cache else []
    killers = {failure.test for each in unconfirmed for failure in each.failures}
    try:
        executor.confirm_clean(language.name, suite, killers)
    except GazeError:
        pool.forget_cache()
        raise
    if cache:
        cache.confirm()
    return results, [*suite.diagnostics, *_denied_writes(jobs, results)]


def _executor(pool: WorkerPool) -> Executor:
    address = pool.project.settings.run.scheduler
    if not address:
        return LocalExecutor(pool)
    try:
        from gaze.extras.cluster.executor import ClusterExecutor
    except ModuleNotFoundError as error:
        raise GazeError(
            f"--scheduler needs Dask, and {error.name} is not installed; "
            'run `pip install ".[cluster]"` in a checkout of Gaze'
        ) from error
    return pool.cleanups.enter_context(ClusterExecutor(pool, address))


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
