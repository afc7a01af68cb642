"""The steps of action.yml, run as GitHub's runner would, on a pull request that lowers coverage."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from formats.sample import Page, annotations
from support import TinyProject, clean_environment, git

CHECKOUT = Path(__file__).parents[2]
ACTION = yaml.safe_load((CHECKOUT / "action.yml").read_text())
SHOP = """\
def price(count):
    return count * 5

def old_gap(count):
    return count + 1

def mended(count):
    return count + 2

def weakened(count):
    return count + 3
"""
TESTS = """\
import shop

def test_shop():
    assert shop.price(2) == 10
    shop.old_gap(1)
    shop.mended(1)
    assert shop.weakened(1) == 4
"""


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    """The summary, the outputs and the result of each step that has a script."""
    top, temporary = (tmp_path_factory.mktemp(name).resolve() for name in ("checkout", "runner"))
    project = TinyProject(top / "my shop", temporary)
    project.write({"pyproject.toml": "", "shop.py": SHOP, "test_shop.py": TESTS})
    for command in (["init", "-b", "main"], ["add", "-A"], ["commit", "-m", "Start"]):
        git(top, *command)
    tests = TESTS.replace("assert shop.weakened(1) == 4", "shop.weakened(1)\n    shop.added(1)")
    project.write(
        {
            "shop.py": SHOP.replace("count * 5", "5 * count") + "def added(n):\n    return n + 4\n",
            "test_shop.py": tests.replace("shop.mended(1)", "assert shop.mended(1) == 3"),
        }
    )
    values = {f"inputs.{name}": each["default"] for name, each in ACTION["inputs"].items()} | {
        "inputs.base": "main",
        "inputs.working-directory": "my shop",
        "inputs.args": "-j1 --max-crapload 9 --exclude '$(touch expanded)'",
        "steps.python.outputs.python-path": sys.executable,
    }

    def filled(text):
        return re.sub(r"\$\{\{ (\S+) \}\}", lambda found: values[found[1]], text)

    summary, results = temporary / "summary", {}
    for step in (step for step in ACTION["runs"]["steps"] if "run" in step):
        outputs = temporary / f"{step['id']}.outputs"
        outputs.touch()
        variables = {name: filled(text) for name, text in step["env"].items()} | {
            "GITHUB_ACTION_PATH": str(CHECKOUT),
            "GITHUB_OUTPUT": str(outputs),
            "GITHUB_STEP_SUMMARY": str(summary),
            "RUNNER_TEMP": str(temporary),
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        }
        results[step["id"]] = subprocess.run(
            ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]],
            cwd=top / filled(step.get("working-directory", ".")),
            env=clean_environment(variables),
            capture_output=True,
            text=True,
        )
        for name, _, value in (line.partition("=") for line in outputs.read_text().splitlines()):
            values[f"steps.{step['id']}.outputs.{name}"] = value
        if step["id"] == "install":
            assert results["install"].returncode == 0, results["install"].stderr
    files = {name: Path(filled(each["value"])) for name, each in ACTION["outputs"].items()}
    assert summary.exists(), results["check"].stderr
    assert not list(top.rglob("expanded"))
    return summary.read_text(), files, results


def test_no_input_is_written_into_a_script():
    assert not [step for step in ACTION["runs"]["steps"] if "${{" in step.get("run", "")]


@pytest.mark.thorough
def test_the_summary_leads_with_the_change_and_the_gate_fails(job):
    summary, files, results = job
    assert results["check"].returncode == 1
    lead, total = summary.split("\n\n")[1:3]
    assert lead.startswith("**Contract coverage of this change: 33.3% (1 of 3 ")
    assert total == "Total contract coverage: 50.0% before, 40.0% after"
    assert summary.startswith(files["markdown"].read_text())
    assert json.loads(files["json"].read_text())["gates"][-1]["name"] == "min_change_coverage"


def test_only_what_the_change_opened_or_closed_is_shown(job):
    _, files, results = job
    opened, _, closed = Page(files["markdown"].read_text()).text.partition("Gaps closed (1)")
    assert "Gaps opened (2)" in opened
    assert ("added" in opened, "weakened" in opened, "mended" in closed) == (True, True, True)
    assert "old_gap" not in files["markdown"].read_text()
    marked = [each for each in annotations(results["check"].stdout) if "file" in each.properties]
    assert {(each.properties["file"], each.properties["line"]) for each in marked} == {
        ("my shop/shop.py", "11"),
        ("my shop/shop.py", "13"),
    }
    # Code scanning would close the alerts that an upload leaves out.
    assert "old_gap" in files["sarif"].read_text()


def test_the_proved_fixes_follow_as_a_diff(job):
    summary, files, results = job
    assert results["fix"].returncode == 0, results["fix"].stderr
    patch = files["patch"].read_text()
    assert f"```diff\n{patch}```" in summary.partition("### Proved fixes")[2]
    added = "".join(line for line in patch.splitlines() if line.startswith("+ "))
    assert ("== 5" in added, "== 4" in added, "old_gap" in added) == (True, True, False)
