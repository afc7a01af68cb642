"""The runs of the tests that one measurement makes: clean, and with faults."""

import os
import time
from collections.abc import Sequence
from contextlib import ExitStack
from functools import cached_property
from typing import TYPE_CHECKING, Self

from gaze.languages.language import Language
from gaze.model.errors import Diagnostic, GazeError
from gaze.model.outcome import Job, Outcome
from gaze.model.plan import Plan
from gaze.model.progress import Progress
from gaze.model.project import Project

if TYPE_CHECKING:
    from concurrent.futures import Future

    from gaze.engine.schedule import Executor
    from gaze.engine.suite import Suite


class TestRuns(ExitStack):
    """For a plan that runs no tests, it starts nothing and imports none of the engine."""

    def __init__(
        self, project: Project, plan: Plan, languages: Sequence[Language], progress: Progress
    ) -> None:
        super().__init__()
        self._project, self._plan, self._progress = project, plan, progress
        self.languages = languages
        self._suites: dict[str, Future[Suite]] = {}
        self._notes: list[Diagnostic] = []

    def __enter__(self) -> Self:
        if self._plan.runs_tests:
            if not hasattr(os, "fork"):
                raise GazeError(
                    "Gaze cannot run tests on Windows; use WSL or a Linux container. These run "
                    "none, and work here: gaze check --static, analyze, quality, "
                    "crap --coverprofile FILE and mutate --estimate"
                )
            from gaze.engine.pace import Pace
            from gaze.engine.pool import WorkerPool

            self._pace = Pace(self._progress, self._plan.budget)
            self._progress.start("Reading the code" if self._plan.diff else "Running the tests")
            self.pool = self.enter_context(WorkerPool(self._project))
            self.pool.tries_faults = self._plan.is_proof
            # They run while the caller reads the code. A diff may leave no reason to run them.
            if self._plan.diff is None:
                self._start(self.languages[0])
        return self

    def suite(self, language: Language) -> "Suite":
        """The language's tests, after their clean run. Raises `GazeError` if they fail."""
        if language.name not in self._suites:
            self._progress.start("Running the tests")
            self._start(language)
        suite = self._suites[language.name].result()
        self._notes += suite.diagnostics + self.pool.diagnostics
        return suite

    def try_faults(
        self, language: Language, stage: str, jobs: Sequence[Job]
    ) -> list[list[Outcome]]:
        from gaze.engine.trials import run_trials

        suite, rerun = self.suite(language), bool(self._plan.mutant_ids)
        self._progress.start(stage, len(jobs))
        outcomes, notes = run_trials(
            self.pool, language.name, suite, jobs, self._pace, rerun, self._cluster
        )
        self._notes += notes + self.pool.diagnostics
        return outcomes

    @cached_property
    def _cluster(self) -> "Executor | None":
        address = self._project.settings.run.scheduler
        if not address:
            return None
        try:
            from gaze.extras.cluster.executor import ClusterExecutor
        except ModuleNotFoundError as error:
            raise GazeError(
                f"--scheduler needs Dask, and {error.name} is not installed; "
                'run `pip install ".[cluster]"` in a checkout of Gaze'
            ) from error
        return self.enter_context(ClusterExecutor(self.pool, address))

    @property
    def diagnostics(self) -> list[Diagnostic]:
        if not (self._plan.runs_tests and self._pace.untried):
            return list(self._notes)
        cause = "The run was interrupted" if self._pace.is_interrupted else "The budget ran out"
        sequel = "" if not self.pool.store.is_kept else "; the next run goes on from there"
        message = f"{cause} with {self._pace.untried} faults untried, which are unknown{sequel}."
        return [*self._notes, Diagnostic("unfinished", message, unmeasured=True)]

    @property
    def is_interrupted(self) -> bool:
        return self._plan.runs_tests and self._pace.is_interrupted

    def _start(self, language: Language) -> None:
        def run_clean() -> "Suite":
            started = time.monotonic()
            suite = language.run_suite(self.pool)
            self._pace.clean_seconds = time.monotonic() - started
            return suite

        self._suites[language.name] = self.pool.submit(run_clean)
