"""Lines are traced in one way before Python 3.12, and in another from then on."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import scenarios

WITH_OUR_PYTEST = {"PYTHONPATH": str(Path(pytest.__file__).parents[1])}


@pytest.fixture(scope="module")
def python():
    """An interpreter on the other side of 3.12 from ours."""
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    for version in ["3.11"] if sys.version_info >= (3, 12) else ["3.14", "3.13", "3.12"]:
        installed = pyenv.glob(f"versions/{version}.*/bin/python")
        for found in filter(None, [*installed, shutil.which(f"python{version}")]):
            if subprocess.run([found, "-V"], capture_output=True, check=False).returncode == 0:
                return found
    pytest.skip("no second Python is installed")


@pytest.mark.parametrize("name", ["reached_indirectly", "state_in_the_interpreter"])
def test_verdicts_and_line_coverage_are_the_same(make_project, python, name):
    project = make_project(scenarios.SELF_CONTAINED[name].files)
    ours, theirs = project.check(), project.check("--python", python, env=WITH_OUR_PYTEST)
    assert {"checked", "unchecked"} & set(ours.verdicts().values())
    assert theirs.verdicts() == ours.verdicts()
    assert theirs.json["summary"] == ours.json["summary"]
