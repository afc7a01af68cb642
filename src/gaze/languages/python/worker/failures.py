"""Decides whether a test failed at an assertion or merely crashed."""

import errno
import sys
from typing import Any

from .channel import Message
from .files import Files

_LONGEST_MESSAGE = 300
_DENIALS = (errno.EACCES, errno.EXDEV)

Assertions = dict[str, list[tuple[int, int, bool]]]
"""By test file: each assertion's first and last line, and whether it expects an exception."""


def describe(error: BaseException | None, files: Files, assertions: Assertions) -> Message:
    if error is None:
        return {}
    described = _locate(error, files, assertions)
    for cause in _chain(error):
        if isinstance(cause, MemoryError) or getattr(cause, "errno", None) == errno.EFBIG:
            return {"exhausted": True}
        if isinstance(cause, OSError) and cause.errno == errno.EADDRINUSE:
            described["contended"] = True
        if isinstance(cause, OSError) and cause.errno in _DENIALS:
            path = cause.filename2 or cause.filename
            if path and str(path).startswith("/") and not str(path).startswith(files.scratch):
                described["denied"] = str(path)
    return described


def summary(error: BaseException | None) -> str:
    if error is None:
        return ""
    try:
        text = str(error).strip().partition("\n")[0][:_LONGEST_MESSAGE]
    except Exception:
        text = ""
    return f"{type(error).__name__}: {text}" if text else type(error).__name__


def _chain(error: BaseException | None) -> list[BaseException]:
    chain: list[BaseException] = []
    while error is not None and not any(error is seen for seen in chain):
        chain.append(error)
        error = error.__cause__ or error.__context__
    return chain


def _locate(error: BaseException, files: Files, assertions: Assertions) -> Message:
    parts = _parts(error)
    if parts:
        located = (_locate(part, files, assertions) for part in parts)
        return next((place for place in located if place), {})
    doctest: Any = sys.modules.get("doctest")
    if doctest and isinstance(error, doctest.DocTestFailure | doctest.UnexpectedException):
        return _locate_example(error, isinstance(error, doctest.UnexpectedException), files)
    frames = []
    traceback = error.__traceback__
    while traceback:
        file = files.relative(traceback.tb_frame.f_code.co_filename)
        if file:
            frames.append((file, traceback.tb_lineno or 0))
        traceback = traceback.tb_next
    # An `assert` in the product is a crash like any other, and so is a plugin's time limit.
    pytest: Any = sys.modules.get("pytest")
    is_fail = pytest and isinstance(error, pytest.fail.Exception)
    is_check = isinstance(error, AssertionError) or (is_fail and str(error)[:7] != "Timeout")
    compared = bool(is_check and frames and frames[-1][0] not in files.sources)
    # To read a file back is to assert that it exists.
    is_missed = isinstance(error, FileNotFoundError) and frames and frames[-1][0] in assertions
    for file, line in reversed(frames):
        enclosing = [span for span in assertions.get(file, ()) if span[0] <= line <= span[1]]
        if enclosing:
            first, _, expects_exception = max(enclosing)
            by_crash = not (compared or expects_exception or is_missed)
            return {"assertion": f"{file}:{first}", "by_crash": by_crash}
    return {"assertion": "{}:{}".format(*frames[-1])} if compared else {}


def _parts(error: Any) -> list[BaseException]:
    kinds = {kind.__name__ for kind in type(error).__mro__}
    if "BaseExceptionGroup" in kinds:
        return list(error.exceptions)
    return list(error.failures) if "MultipleDoctestFailures" in kinds else []


def _locate_example(error: Any, crashed: bool, files: Files) -> Message:
    if not error.example.want:
        return {}
    line = (error.test.lineno or 0) + error.example.lineno + 1
    file = files.relative(error.test.filename or "") or error.test.name
    return {"assertion": f"{file}:{line}", "by_crash": crashed}


def meets(goal: str, failure: Message) -> bool:
    """Whether no more tests need run. The goals are those of `gaze.model.outcome`."""
    is_asserted = "assertion" in failure
    is_compared = is_asserted and not failure.get("by_crash")
    met = {"assertion": is_asserted, "comparison": is_compared, "every": False}
    # By hand a denied write would have worked, so another test must decide.
    return met.get(goal, True) and "denied" not in failure
