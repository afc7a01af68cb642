import sys
from pathlib import Path

import pytest
from support import Link

from gaze.languages.python.interpreter import find_interpreter
from gaze.model.errors import GazeError
from gaze.project.discovery import open_project

PYTHON = Link(sys.executable)


def interpreter_of(project):
    return find_interpreter(open_project([str(project.root)]))


def test_each_choice_beats_the_one_before(make_project, monkeypatch):
    project = make_project({f"{name}/bin/python": PYTHON for name in ("conda", "active", "named")})
    assert interpreter_of(project) == Path(sys.executable)
    project.write({".venv/bin/python": PYTHON})
    assert interpreter_of(project) == project.root / ".venv/bin/python"
    for variable, name in [
        ("CONDA_PREFIX", "conda"),
        ("VIRTUAL_ENV", "active"),
        ("GAZE_RUN_PYTHON", "named"),
    ]:
        monkeypatch.setenv(variable, str(project.root / name))
        assert interpreter_of(project) == project.root / name / "bin/python"


@pytest.mark.parametrize("name", ["env", "env/bin/python", "python"])
def test_the_setting_may_be_a_folder_a_path_or_a_command(make_project, monkeypatch, name):
    project = make_project({"env/bin/python": PYTHON, ".gaze.yaml": f"run: {{python: {name}}}"})
    monkeypatch.setenv("PATH", str(project.root / "env/bin"))
    assert interpreter_of(project) == project.root / "env/bin/python"


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({".gaze.yaml": "run: {python: python0.1}"}, "`python0.1` was not found"),
        ({".gaze.yaml": "run: {python: .gaze.yaml}"}, "neither an interpreter nor"),
        ({".venv/bin/python": Link("uninstalled")}, "has no working Python"),
    ],
)
def test_a_missing_interpreter_is_explained(make_project, files, message):
    with pytest.raises(GazeError, match=message + ".*--python"):
        interpreter_of(make_project(files))
