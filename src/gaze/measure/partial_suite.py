"""Whether a run left out tests that the project's next run will have."""

import os
import re
import shlex
from collections.abc import Sequence
from pathlib import PurePosixPath

from gaze.model.project import Project
from gaze.model.report import CheckReport

_SELECTS_TESTS = re.compile(
    r"-[qvxsl]*k.*|-m(?!od=|odfile=|san$|emprofile|utexprofile|od$).*|.*::.*"
    r"|--(deselect|ignore|ignore-glob|lf|last-failed|sw|stepwise|testmon|splits)(=.*)?"
    r"|--?(test\.)?(run|skip|short)(=.*)?"
)
_TEST_FILE = re.compile(r"(^|/)(test_[^/]*\.py|tests\.py|[^/]*_test\.(py|go))$")
_RUNNER_VARIABLES = ("PYTEST_ADDOPTS", "GOFLAGS")


def why_tests_were_left_out(project: Project, report: CheckReport) -> str | None:
    """What the project's own settings leave out is not part of its suite."""
    has_skipped = any(each.code == "skipped-failing" for each in report.diagnostics)
    if has_skipped and "run.skip_failing" in project.overridden:
        return "--skip-failing left tests out; mend them first"
    given = [each for each in report.scope.narrowed_by if each.startswith("-- ")]
    for arguments in given:
        words = shlex.split(arguments)[1:]
        if any(map(_SELECTS_TESTS.fullmatch, words)) or _names_some_tests(project, words):
            return _remedy(arguments)
    for name in _RUNNER_VARIABLES:
        if word := next(filter(_SELECTS_TESTS.fullmatch, os.environ.get(name, "").split()), None):
            return _remedy(f"{word} in {name}")
    return None


def _names_some_tests(project: Project, words: Sequence[str]) -> bool:
    tests = [PurePosixPath(file) for file in project.files if _TEST_FILE.search(file)]
    paths = [os.path.relpath(project.root / w.removesuffix("..."), project.root) for w in words]
    named = [test for test in tests if any(map(test.is_relative_to, paths))]
    return 0 < len(named) < len(tests)


def _remedy(cause: str) -> str:
    return (
        f"{cause} runs only some of the tests, so the others could be lost unseen. "
        "Remove it, or put it in run.test_args for every run"
    )
