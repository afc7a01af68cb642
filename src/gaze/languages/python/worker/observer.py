"""Reports the tests and failures of a command that Gaze does not drive.

It hooks into unittest, which Django's runner builds on, into pytest as a plugin, and into the
report of an uncaught exception.
"""

import atexit
import functools
import os
import sys
import unittest
from collections.abc import Callable
from typing import Any

from . import failures
from .channel import Channel, Message
from .files import Files, outside_libraries
from .seeds import Seeds
from .startup import OBSERVE, TRACE

_FOLDER = os.environ.get(OBSERVE, "")
_open, _close = os.open, os.close


@functools.cache
def _config() -> Message:
    descriptor = _open(f"{_FOLDER}/config", os.O_RDONLY)
    config = Channel(descriptor).receive() or {}
    _close(descriptor)
    return config | {"files": Files(config)}


def _report(**event: object) -> None:
    descriptor = _open(f"{_FOLDER}/events", os.O_WRONLY | os.O_APPEND | os.O_CREAT)
    Channel(descriptor).send(event)
    _close(descriptor)


def _report_failure(name: str, error: BaseException | None) -> bool:
    """Whether the run has met its goal."""
    config = _config()
    failure = failures.describe(error, config["files"], config["assertions"])
    _report(kind="failure", name=name, position=0, message=failures.summary(error), **failure)
    return failures.meets(config["goal"], failure)


def _follow(method: str, note: Callable[..., None]) -> None:
    usual = getattr(unittest.TestResult, method)

    @functools.wraps(usual)
    def noting(result: unittest.TestResult, *args: Any) -> Any:
        note(result, *args)
        return usual(result, *args)

    setattr(unittest.TestResult, method, noting)


def _note_unittest(result: unittest.TestResult, test: unittest.TestCase, *details: Any) -> None:
    error = details[-1] if details else (None, None)
    if error is not None and _report_failure(test.id(), error[1]):
        result.stop()


def observe() -> None:
    for method in ("addFailure", "addError", "addSubTest", "addUnexpectedSuccess"):
        _follow(method, _note_unittest)
    if _config()["is_seeded"]:
        seeds = Seeds()
        _follow("startTest", lambda _, test: seeds.begin_test(test.id()))
    usual_hook = sys.excepthook

    def note_uncaught(kind: Any, error: BaseException, traceback: Any) -> None:
        _report_failure("", error)
        usual_hook(kind, error, traceback)

    sys.excepthook = note_uncaught
    if TRACE in os.environ:
        _follow("startTestRun", lambda _: _report(kind="runner"))
        _follow("startTest", lambda *_: _report(kind="test"))
        atexit.register(
            lambda: _report(kind="libraries", files=outside_libraries(_config()["files"]))
        )


def pytest_exception_interact(node: Any, call: Any, report: Any) -> None:
    if report.failed and _report_failure(node.nodeid, call.excinfo.value):
        node.session.shouldfail = "Gaze has seen enough"
