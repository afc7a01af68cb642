"""The clean run of each language's tests, begun early where it is sure to be needed."""

from collections.abc import Sequence

from gaze.engine.pool import WorkerPool
from gaze.engine.suite import Suite
from gaze.languages.language import Language
from gaze.model.progress import Progress
from gaze.model.scope import Selection


class Suites:
    """The first language's tests run in their own processes while the caller reads the code."""

    def __init__(
        self,
        pool: WorkerPool,
        languages: Sequence[Language],
        selection: Selection,
        progress: Progress,
    ) -> None:
        self._pool = pool
        self._progress = progress
        # A diff may leave nothing to measure, and then no test is to run.
        early = languages[:1] if selection.diff is None else []
        progress.start("Running the tests" if early else "Reading the code")
        self._started = {each.name: pool.submit(each.run_suite, pool) for each in early}

    def of(self, language: Language) -> Suite:
        if language.name in self._started:
            return self._started[language.name].result()
        self._progress.start("Running the tests")
        return language.run_suite(self._pool)
