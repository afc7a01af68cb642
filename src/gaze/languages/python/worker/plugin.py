"""The pytest plugin that runs a trial's tests and reports their failures."""

import time
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest

from . import failures, lean, options, speed
from .channel import Message
from .stages import Worker

Wrapper = Generator[None, Any, None]

_MOST_REPEATS, _SECONDS_FOR_NEW, _SECONDS_FOR_PROVEN = 5, 0.05, 0.001


class Plugin:
    # A conftest may freeze the clock for the whole session.
    _clock = staticmethod(time.monotonic)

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
        if self._worker.is_silent:
            speed.silence_reports(session)
        options.steady_hypothesis()
        shortcut = None
        if not self._worker.is_bare and lean.is_possible(session.config):
            shortcut = lean.Lean(session.config)
            session.config.pluginmanager.register(shortcut)
        trial = self._worker.after_collection(tests)
        request = trial.request
        if shortcut:
            shortcut.is_on = request["lean"]
        self._report_uncollected([u for u in self._uncollected if u[0] not in request["skip"]])
        chosen = request["tests"] if request["tests"] is not None else range(len(items))
        positions = [
            position
            for position in (reversed(chosen) if request["reverse"] else chosen)
            if tests[position][0] not in request["skip"]
            and (not request["files"] or tests[position][1] in request["files"])
        ]
        self._run_all([(position, items[position]) for position in positions])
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

    def _run_all(self, tests: list[tuple[int, pytest.Item]]) -> None:
        trial = self._worker.trial
        assert trial
        goal = trial.request["goal"]
        decisive = None
        following = [*(item for _, item in tests[1:]), None]
        for (position, item), after in zip(tests, following, strict=False):
            failure = self._run(position, item, after)
            if failure is None:
                continue
            trial.report(kind="failure", name=item.nodeid, position=position, **failure)
            if "denied" in failure or goal == "every":
                continue
            stops = failures.meets(goal, failure)
            is_better = not decisive or ("assertion" in failure and "assertion" not in decisive[2])
            if stops or is_better:
                decisive = position, item, failure
            if stops:
                break
        if decisive:
            self._verify(*decisive, is_first=decisive[0] == tests[0][0])

    def _verify(self, position: int, item: pytest.Item, failure: Message, is_first: bool) -> None:
        """Show that the edit is the cause: the test passes without it, and fails again with it."""
        trial = self._worker.trial
        assert trial
        passes_unedited = False
        if self._worker.can_undo_edit and not (is_first and trial.request["first_passes_alone"]):
            with self._worker.edit_undone():
                passes_unedited = self._run(position, item, None) is None
        # A test that fails now and then may do so twice. One that is new to this gets longer.
        is_new = position not in trial.request["proven"]
        deadline = self._clock() + (_SECONDS_FOR_NEW if is_new else _SECONDS_FOR_PROVEN)
        for _ in range(_MOST_REPEATS):
            again = self._run(position, item, None)
            if again is None or ("assertion" in again) != ("assertion" in failure):
                return
            if self._clock() > deadline:
                break
        trial.report(kind="verified", name=item.nodeid, passes_unedited=passes_unedited)

    def _run(self, position: int, item: pytest.Item, after: pytest.Item | None) -> Message | None:
        """How the test failed, if it did."""
        trial = self._worker.trial
        assert trial
        trial.begin(item.nodeid, position)
        with self._worker.watching(item.nodeid, position):
            errors = self._errors_of(item, after)
        return self._describe(errors, trial.request["explain"]) if errors else None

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
