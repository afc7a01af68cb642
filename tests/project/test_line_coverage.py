import json
import runpy
import subprocess
import sys

import pytest
from support import clean_environment

from gaze.languages.python.line_coverage import statement_lines
from gaze.model.errors import GazeError

PROGRAM = '''
    """A docstring is no statement."""
    from typing import TYPE_CHECKING

    if TYPE_CHECKING:
        import os

    def pick(first,
             second):
        """Nor is this one."""
        if (first
                and second):
            return [
                first,
                second,
            ]
        return None

    def debug():  # pragma: no cover
        return 1

    def later():
        raise NotImplementedError

    pick(1, 2)
'''


def statements_of(project, *files):
    return statement_lines(project.root, files)


def traced_lines(path):
    lines = set()

    def trace(frame, event, _):
        if event == "line" and frame.f_code.co_filename == str(path):
            lines.add(frame.f_lineno)
        return trace

    previous = sys.gettrace()
    sys.settrace(trace)
    try:
        runpy.run_path(str(path))
    finally:
        sys.settrace(previous)
    return lines


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {".coveragerc": "[report]\nexclude_lines = def later", "tox.ini": "[coverage:report]"},
        {"setup.cfg": "[coverage:report]\nexclude_also = def later"},
        {"setup.cfg": "[flake8]", "tox.ini": "[coverage:report]\nexclude_also = return None"},
        {"pyproject.toml": "[tool.coverage.report]\nexclude_also = ['raise NotImpl']"},
    ],
)
def test_executed_and_missing_lines_equal_coverage_pys(make_project, settings):
    project = make_project({"program.py": PROGRAM, **settings})
    for command in (["run", "program.py"], ["json", "-q"]):
        coverage = [sys.executable, "-m", "coverage", *command]
        subprocess.run(coverage, cwd=project.root, env=clean_environment(), check=True)
    expected = json.loads((project.root / "coverage.json").read_text())["files"]["program.py"]

    statements = statements_of(project, "program.py")["program.py"]
    executed = statements.executed(traced_lines(project.root / "program.py"))

    assert len(statements.lines) == expected["summary"]["num_statements"]
    assert len(executed) == expected["summary"]["covered_lines"]
    assert sorted(statements.lines - executed) == expected["missing_lines"]


def test_plugins_are_not_loaded_and_data_is_not_touched(make_project):
    files = {".coveragerc": "[run]\nplugins = absent", ".coverage": "mine", "a.py": "x = 1"}
    project = make_project(files)
    before = project.snapshot()
    assert statements_of(project, "a.py")["a.py"].lines == {1}
    assert project.snapshot() == before


def test_only_files_that_do_not_compile_are_left_out(make_project):
    files = {
        "broken.py": "def (",
        "binary.py": b"\xff\x00",
        "empty.py": "",
        "latin.py": b"# coding: latin-1\r\nx = '\xe9'\r\n",
        "sum.py": "x = " + " + ".join(["y"] * 600),
        "branches.py": "if x: pass\n" + "elif x: pass\n" * 400,
    }
    found = statements_of(make_project(files), *files, "absent.py")
    counts = {file: len(statements.lines) for file, statements in found.items()}
    assert counts == {"empty.py": 0, "latin.py": 1, "sum.py": 1, "branches.py": 401}


def test_unreadable_coverage_settings_are_named(make_project):
    with pytest.raises(GazeError, match=r"\.coveragerc"):
        statements_of(make_project({".coveragerc": "[report]\nexclude_also = ("}))


def test_omitted_files_are_those_that_coverage_py_leaves_out(make_project):
    code = "def f():\n    return 1\n"
    files = dict.fromkeys(
        ["kept.py", "old/a.py", "old/deep/b.py", "shop/main.py", "older.py"], code
    )
    settings = "[run]\nomit =\n  ./old/*\n[report]\nomit = */main.py\n"
    project = make_project(
        {**files, "ci/cover.ini": settings, ".coveragerc": "[run]\nomit=kept.py"}
    )
    project.write({"run.txt": "import kept, older, old.a, old.deep.b, shop.main"})
    named = {"COVERAGE_RCFILE": "ci/cover.ini"}
    for command in (["run", "--source=.", "run.txt"], ["json", "-q"]):
        coverage = [sys.executable, "-m", "coverage", *command]
        subprocess.run(coverage, cwd=project.root, env=clean_environment(named), check=True)
    theirs = json.loads((project.root / "coverage.json").read_text())["files"].keys() - {"run.txt"}

    ours = project.check("--static", env=named)
    assert ours.files == theirs == {"kept.py", "older.py"}
    assert "omitted" in {each["code"] for each in ours.json["diagnostics"]}
    gated = project.gaze("crap", "--coverprofile=coverage.json", "--max-crapload=1", env=named)
    assert gated.status == 0, str(gated)
    assert project.check("--static", "old", env=named).files == {"old/a.py", "old/deep/b.py"}


def test_a_missing_settings_file_is_named(make_project, monkeypatch):
    monkeypatch.setenv("COVERAGE_RCFILE", "absent.ini")
    with pytest.raises(GazeError, match=r"COVERAGE_RCFILE names absent\.ini"):
        statements_of(make_project({}))
