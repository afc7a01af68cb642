"""Runs a test with pytest's own set-up, call and teardown, but reports only what goes wrong.

Most of what pytest does for a passing test is to collect its output and its log three times, and
to build three reports. Where anything could notice their absence, pytest's usual steps are used.
"""

import contextlib
from collections.abc import Iterator
from typing import Any

import pytest

_PHASES = ("setup", "call", "teardown")
_REPORT_HOOKS = ("makereport", "logreport", "logstart", "logfinish")
_PHASED_FIXTURES = frozenset(
    {"capsys", "capsysbinary", "capfd", "capfdbinary", "capteesys", "caplog", "subtests"}
)
# Their hooks on reports only add to the summary.
_HARMLESS = ("_pytest.", "_gaze_worker.", "_hypothesis_pytestplugin")


def is_possible(config: pytest.Config) -> bool:
    def others(hook: str) -> list[Any]:
        implementations = getattr(config.hook, f"pytest_runtest_{hook}").get_hookimpls()
        return [
            each for each in implementations if not each.function.__module__.startswith(_HARMLESS)
        ]

    return (
        pytest.version_tuple[0] in (8, 9)
        and all(map(config.pluginmanager.has_plugin, ("capturemanager", "logging-plugin")))
        and not any(map(others, _REPORT_HOOKS))
        and all(each.wrapper or each.hookwrapper for each in others("protocol"))
        # A conftest's hooks apply only within its folder, which pytest works out for each test.
        and not any(each.plugin_name.endswith(".py") for hook in _PHASES for each in others(hook))
    )


class Lean:
    def __init__(self, config: pytest.Config) -> None:
        from _pytest.logging import catching_logs
        from _pytest.tmpdir import tmppath_result_key

        plugins = config.pluginmanager
        self.is_on = True
        self._catching_logs, self._phase_results = catching_logs, tmppath_result_key
        self._capture: Any = plugins.get_plugin("capturemanager")
        self._logging: Any = plugins.get_plugin("logging-plugin")
        self._hooks = {
            phase: plugins.subset_hook_caller(
                f"pytest_runtest_{phase}", [self._capture, self._logging]
            )
            for phase in _PHASES
        }

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self, item: Any, nextitem: pytest.Item | None) -> bool | None:
        if not self.is_on or not isinstance(item, pytest.Function):
            return None
        if not _PHASED_FIXTURES.isdisjoint(item.fixturenames):
            return None
        with self._surroundings(item):
            if self._run(item, "setup"):
                self._run(item, "call")
            self._run(item, "teardown", nextitem=nextitem)
        return True

    @contextlib.contextmanager
    def _surroundings(self, item: Any) -> Iterator[None]:
        if not item._request:
            item._initrequest()
        item.stash[self._phase_results] = {}
        self._capture.resume_global_capture()
        self._logging.report_handler.reset()
        try:
            with self._catching_logs(self._logging.report_handler, level=self._logging.log_level):
                yield
        finally:
            self._capture.suspend_global_capture(in_=False)
            item._request, item.funcargs = False, None

    def _run(self, item: Any, phase: Any, **arguments: object) -> bool:
        """Whether the phase passed."""
        call = pytest.CallInfo.from_call(
            lambda: self._hooks[phase](item=item, **arguments),
            phase,
            reraise=(pytest.exit.Exception, KeyboardInterrupt),
        )
        # pytest keeps a unittest failure on the item until it makes the report.
        is_plain_pass = call.excinfo is None and not getattr(item, "_excinfo", None)
        if is_plain_pass and not (phase == "call" and item.get_closest_marker("xfail")):
            return True
        report = item.ihook.pytest_runtest_makereport(item=item, call=call)
        item.ihook.pytest_runtest_logreport(report=report)
        return bool(report.passed)
