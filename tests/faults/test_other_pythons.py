"""Lines are traced in one way before Python 3.12, and in another from then on.

`TEST_PYTHONS` names a folder of environments that have pytest, as `.ci/run` makes. Without it, an
installed Python on the other side of 3.12 from ours borrows our pytest.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import scenarios

FOLDER = os.environ.get("TEST_PYTHONS")
WITH_PYTEST = {} if FOLDER else {"PYTHONPATH": str(Path(pytest.__file__).parents[1])}


@pytest.fixture(scope="module")
def pythons():
    if FOLDER:
        given = sorted(Path(FOLDER).glob("*/bin/python"))
        assert given, f"{FOLDER} holds no environment"
        return given
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    for version in ["3.11"] if sys.version_info >= (3, 12) else ["3.15", "3.14", "3.13", "3.12"]:
        installed = pyenv.glob(f"versions/{version}.*/bin/python")
        for found in filter(None, [*installed, shutil.which(f"python{version}")]):
            if subprocess.run([found, "-V"], capture_output=True, check=False).returncode == 0:
                return [found]
    pytest.skip("no second Python is installed")


@pytest.mark.parametrize(
    "name",
    ["reached_indirectly", pytest.param("state_in_the_interpreter", marks=pytest.mark.thorough)],
)
def test_verdicts_and_line_coverage_are_the_same(make_project, pythons, name):
    project = make_project(scenarios.SELF_CONTAINED[name].files)
    ours = project.check()
    assert {"checked", "unchecked"} & set(ours.verdicts().values())
    for python in pythons:
        theirs = project.check("--python", python, env=WITH_PYTEST)
        assert theirs.verdicts() == ours.verdicts(), python
        assert theirs.json["summary"] == ours.json["summary"], python


def test_mutants_are_judged_in_the_newest_syntax_that_each_knows(make_project, pythons):
    for number, python in enumerate(pythons):
        is_new = subprocess.run([python, "-c", 'f"{""}"'], capture_output=True).returncode == 0
        field = 'len("é") + n' if is_new else "len('é') + n"
        shop = f'def label(n):\n    return f"é{{{field}}}:{{n * 2}}"\n'
        test = "import shop\ndef test_it():\n    assert shop.label(3).startswith('é4')\n"
        project = make_project({"shop.py": shop, "test_shop.py": test}, f"project{number}")
        options = "--format=json", "--mutagens=arithmetic", "--python", python
        mutants = project.gaze("mutate", *options, env=WITH_PYTEST).json["mutants"]
        statuses = {each["description"].split("`")[1]: each["status"] for each in mutants}
        assert statuses == {"+": "killed", "*": "survived"}, python
