"""The pytest plugin that runs a trial's tests and reports their failures."""

from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest

from . import failures, options
from .channel import Message
from .stages import Worker

Wrapper = Generator[None, Any, None]


class Plugin:
    def __init__(self, worker: Worker) -> None:
        self._worker = worker
        self._error: BaseException | None = None
        self._errors: list[BaseException | None] = []
        self._uncollected: list[tuple[str, BaseException | None]] = []

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_load_initial_conftests(self, early_config: pytest.Config) -> Wrapper:
        options.neutralise(early_config.known_args_namespace)
        self._worker.before_conftests()
        outcome = yield
        error = outcome.excinfo[1] if outcome.excinfo else None
        if self._worker.trial and type(error).__name__ == "ConftestImportFailure":
            conftest = str(getattr(error, "path", "conftest.py"))
            name = self._worker.files.relative(conftest) or conftest
            self._report_uncollected([(name, getattr(error, "__cause__", None))])

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> Wrapper:
        options.neutralise(config.option)
        yield

    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        wanted = self._worker.trial and self._worker.trial.request["files"]
        if not wanted:
            return None
        path = f"{collection_path}/"
        root = self._worker.files.root
        return None if any(f"{root}/{file}/".startswith(path) for file in wanted) else True

    def pytest_exception_interact(self, node: Any, call: Any, report: Any) -> None:
        if report.when == "collect":
            self._uncollected.append((node.nodeid, call.excinfo.value))

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, call: Any) -> Wrapper:
        yield
        # Only now has pytest moved a unittest failure into the call.
        self._error = call.excinfo.value if call.excinfo else None

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.failed:
            self._errors.append(self._error)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        items = session.items
        tests = [(item.nodeid, self._worker.files.relative(str(item.path))) for item in items]
        trial = self._worker.after_collection(tests)
        request = trial.request
        self._report_uncollected([u for u in self._uncollected if u[0] not in request["skip"]])
        if not request["explain"]:
            _skip_formatting(session)
        chosen = request["tests"] if request["tests"] is not None else range(len(items))
        positions = [
            position
            for position in (reversed(chosen) if request["reverse"] else chosen)
            if tests[position][0] not in request["skip"]
            and (not request["files"] or tests[position][1] in request["files"])
        ]
        for position, following in zip(positions, [*positions[1:], None], strict=False):
            if self._run(
                items[position], position, None if following is None else items[following]
            ):
                break
        self._worker.after_tests(tests, len(positions))
        return True

    def _report_uncollected(self, errors: list[tuple[str, BaseException | None]]) -> None:
        trial = self._worker.trial
        if errors and trial:
            for name, error in errors:
                # pytest wraps an ImportError in an error of its own.
                is_wrapped = isinstance(error, pytest.Collector.CollectError)
                cause = error.__cause__ if error and is_wrapped else error
                described = self._describe([cause], explain=True)
                trial.report(kind="failure", name=name, position=None, repeated=True, **described)
            trial.finish(status=1)

    def _run(self, item: pytest.Item, position: int, following: pytest.Item | None) -> bool:
        """Whether the trial has met its goal."""
        trial = self._worker.trial
        assert trial
        request = trial.request
        trial.begin(item.nodeid, position)
        errors = self._errors_of(item, following)
        self._worker.after_test(position)
        if not errors:
            return False
        failure = self._describe(errors, request["explain"])
        failure.update(kind="failure", name=item.nodeid, position=position)
        goal = request["goal"]
        trial.report(**failure)
        if goal == "every" or (goal == "assertion" and "assertion" not in failure):
            return False
        # A second run shows up a flaky test, and tears down the fixtures that outlive this one.
        trial.begin(item.nodeid, position)
        if self._errors_of(item, None):
            trial.report(kind="repeated")
        return True

    def _errors_of(self, item: pytest.Item, following: pytest.Item | None) -> list[Any]:
        self._errors = []
        try:
            item.config.hook.pytest_runtest_protocol(item=item, nextitem=following)
        except (KeyboardInterrupt, pytest.exit.Exception) as interruption:
            self._errors.append(interruption)
        return self._errors

    def _describe(self, errors: list[BaseException | None], explain: bool) -> Message:
        assertions = self._worker.assertions
        described = [failures.describe(error, self._worker.files, assertions) for error in errors]
        best = next((each for each in described if "assertion" in each), described[0])
        return best | {"message": failures.summary(errors[0])} if explain else best


def _skip_formatting(session: pytest.Session) -> None:
    """Formatting a traceback costs more than most tests, and nobody will read it."""
    node: Any = next(kind for kind in type(session).__mro__ if kind.__name__ == "Node")
    node._repr_failure_py = lambda *_, **__: "failed"
