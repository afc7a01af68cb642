"""The pytest plugin that runs a trial's tests and describes their failures."""

import re
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest

from . import lean, options, speed
from .channel import Message
from .series import MORE_TO_COME, run_tests
from .stages import Worker

Wrapper = Generator[None, Any, None]

_PLACE = re.compile(r"([^\s:\"']+\.py):(\d+)")
_LINES_SHOWN, _PRINTED_LINES_SHOWN = 25, 12


class Plugin:
    def __init__(self, worker: Worker) -> None:
        self.tests: list[tuple[str, str | None]] = []
        self.uncollected: list[tuple[str, BaseException | None]] = []
        self._worker = worker
        self._failures: list[Message] = []
        self._shortcut: lean.Lean | None = None

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_load_initial_conftests(self, early_config: pytest.Config) -> Wrapper:
        options.neutralise(early_config.known_args_namespace)
        if not self._worker.is_bare:
            speed.list_own_fixtures()
        self._worker.before_project()
        outcome = yield
        error = outcome.excinfo[1] if outcome.excinfo else None
        if type(error).__name__ == "ConftestImportFailure":
            conftest = str(getattr(error, "path", "conftest.py"))
            name = self._worker.files.relative(conftest) or conftest
            self._worker.end_if_uncollected([(name, getattr(error, "__cause__", None))])

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> Wrapper:
        options.neutralise(config.option)
        config.option.no_header = self._worker.is_silent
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
            error = call.excinfo.value
            # pytest wraps an ImportError in an error of its own.
            is_wrapped = isinstance(error, pytest.Collector.CollectError)
            self.uncollected.append((node.nodeid, error.__cause__ if is_wrapped else error))

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: Any) -> Wrapper:
        outcome = yield
        if not outcome.excinfo and (report := outcome.get_result()).failed:
            # On the report, which a plugin may log later, or send from another process.
            report.gaze_failure = self._describe(item, call, report)

    def _describe(self, item: pytest.Item, call: Any, report: Any) -> Message:
        # Only now has pytest moved a unittest failure into the call.
        error = call.excinfo.value if call.excinfo else None
        failure = self._worker.describe(error)
        is_deliberate = error is None or (
            isinstance(error, AssertionError) and not self._worker.passed_through_project(error)
        )
        if is_deliberate and "assertion" not in failure:
            failure["assertion"] = self._place_named_by_plugin(item, f"{error} {report.longrepr}")
        if "message" in failure and not self._worker.is_silent:
            printed = (text.splitlines()[-_PRINTED_LINES_SHOWN:] for _, text in report.sections)
            lines = report.longreprtext.splitlines()[-_LINES_SHOWN:]
            failure["output"] = "\n".join([*lines, *(line for each in printed for line in each)])
        return failure

    def _place_named_by_plugin(self, item: pytest.Item, text: str) -> str:
        files = self._worker.files
        named = ((files.relative(path), line) for path, line in _PLACE.findall(text))
        own = files.relative(str(item.path)), (item.location[1] or 0) + 1
        return "{}:{}".format(*next((each for each in named if each[0] == own[0]), own))

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.failed:
            self._failures.append(getattr(report, "gaze_failure", {}))

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        self._session, worker = session, self._worker
        self.tests = [
            (item.nodeid, worker.files.relative(str(item.path))) for item in session.items
        ]
        worker.end_matters = options.may_fail_at_the_end(session.config, worker.files)
        worker.forks_each_test = getattr(session.config.option, "forked", False)
        if worker.is_silent:
            speed.silence_reports(session)
        options.steady_hypothesis()
        if not worker.is_bare and lean.is_possible(session.config):
            self._shortcut = lean.Lean(session.config)
            session.config.pluginmanager.register(self._shortcut)
        run_tests(worker, self)
        return True

    def function(self, position: int) -> object:
        return getattr(self._session.items[position], "function", None)

    def run(self, position: int, following: int | None) -> list[Message]:
        items = self._session.items
        after: object = self._session if following == MORE_TO_COME else None
        if following is not None and following >= 0:
            after = items[following]
        if self._shortcut and self._worker.trial:
            self._shortcut.is_on = self._worker.trial.request["lean"]
        self._failures = []
        try:
            self._session.config.hook.pytest_runtest_protocol(item=items[position], nextitem=after)
        except (KeyboardInterrupt, pytest.exit.Exception) as interruption:
            self._failures.append(self._worker.describe(interruption))
        return self._failures

    def tear_down(self) -> None:
        self._session._setupstate.teardown_exact(None)
