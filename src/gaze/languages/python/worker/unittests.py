"""Takes over a program's run of a unittest suite, such as that of `manage.py test`."""

import contextlib
import copy
import os
import runpy
import sys
import unittest
from collections.abc import Iterator
from typing import Any

from .channel import Message
from .databases import Databases, replace_leftovers
from .series import MORE_TO_COME, run_tests
from .stages import Worker

_usual_run: Any = unittest.TestSuite.run


def run_program(worker: Worker, program: list[str]) -> int:
    """As `python PROGRAM...`. Returns its exit status."""
    suites: list[_Unittests] = []

    def run(suite: unittest.TestSuite, result: Any, debug: bool = False) -> Any:
        if suites and not suites[0].is_running:
            worker.refuse("it runs more than one suite")
        if suites:
            return _usual_run(suite, result, debug)
        suites.append(_Unittests(worker, suite))
        if not worker.trial:
            worker.databases = Databases()
        run_tests(worker, suites[0])
        result.testsRun += len(suites[0].tests)
        return result

    unittest.TestSuite.run = run  # type: ignore[method-assign,assignment]
    replace_leftovers()
    worker.before_project()
    _discover_only(worker)
    try:
        if program[0] == "-m":
            sys.argv = program[1:]
            runpy.run_module(program[1], run_name="__main__", alter_sys=True)
        else:
            sys.argv, sys.path[0] = program, os.path.dirname(os.path.abspath(program[0]))
            runpy.run_path(program[0], run_name="__main__")
    except SystemExit as leaving:
        return int(bool(leaving.code))
    return 0


def _discover_only(worker: Worker) -> None:
    wanted = worker.trial and worker.trial.request["files"]
    if wanted:
        loader: Any = unittest.TestLoader
        matches = loader._match_path
        loader._match_path = lambda self, name, path, pattern: (
            worker.files.relative(path) in wanted and matches(self, name, path, pattern)
        )


def _flattened(suite: Any) -> Iterator[Any]:
    for each in suite:
        yield from _flattened(each) if isinstance(each, unittest.BaseTestSuite) else [each]


class _Unittests:
    def __init__(self, worker: Worker, suite: unittest.TestSuite) -> None:
        self.is_running = False
        self._worker = worker
        self._result: Any = _Errors()
        cases = list(_flattened(suite))
        broken = [case for case in cases if type(case).__name__ == "_FailedTest"]
        self._cases = [case for case in cases if case not in broken]
        self.uncollected = [(case._testMethodName, case._exception) for case in broken]
        self.tests = [(case.id(), self._file_of(case)) for case in self._cases]

    def _file_of(self, case: Any) -> str | None:
        path = getattr(sys.modules.get(type(case).__module__), "__file__", None)
        file = self._worker.files.relative(path) if path else None
        return None if file in self._worker.files.sources else file

    def function(self, position: int) -> object:
        case = self._cases[position]
        return getattr(type(case), getattr(case, "_testMethodName", ""), None)

    def run(self, position: int, following: int | None) -> list[Message]:
        self._result.found = []
        with self._running():
            _usual_run(unittest.TestSuite([copy.copy(self._cases[position])]), self._result)
            if following in (None, MORE_TO_COME):
                self._end_class_and_module()
        return list(map(self._worker.describe, self._result.found))

    def tear_down(self) -> None:
        """A suite has no fixtures beyond those of classes and modules."""

    def _end_class_and_module(self) -> None:
        suite: Any = unittest.TestSuite()
        suite._tearDownPreviousClass(None, self._result)
        suite._handleModuleTearDown(self._result)
        self._result._previousTestClass = None

    @contextlib.contextmanager
    def _running(self) -> Iterator[None]:
        self.is_running = True
        yield
        self.is_running = False


class _Errors(unittest.TestResult):
    def __init__(self) -> None:
        super().__init__()
        # So that a suite leaves its last class and module set up for the next.
        self._testRunEntered = True
        self.found: list[BaseException | None] = []

    def addError(self, test: Any, err: Any) -> None:
        self.found.append(err[1])

    addFailure = addError

    def addSubTest(self, test: Any, subtest: Any, err: Any) -> None:
        if err:
            self.found.append(err[1])

    def addUnexpectedSuccess(self, test: Any) -> None:
        self.found.append(None)
