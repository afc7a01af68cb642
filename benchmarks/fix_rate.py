"""How many gaps `gaze fix` closes on a real project, what that costs, and whether it lasts.

    python benchmarks/fix_rate.py tinydb -- -o addopts=
    python benchmarks/fix_rate.py ../shop --python ../shop/.venv/bin/python --diff shop.diff

It works in a copy. `--alter` is a command that weakens the copy's tests first; `{}` is the copy.
"""

import argparse
import json
import shlex
import subprocess
from pathlib import Path

from common import ENVIRONMENT, GAZE, VERSIONS, copy_of, measure, print_row, project

_SHUFFLING = """
import os, random

def pytest_collection_modifyitems(items):
    random.Random(os.environ["PYTHONHASHSEED"]).shuffle(items)
"""
_RUNS = {"unchecked", "shallow", "crash_only"}


def reached_gaps(report):
    """Contractual effects with a part that runs and is not checked, each with its function."""
    return {
        effect["id"]: f"{function['file']}:{function['name']}"
        for function in report["functions"]
        for effect in function["effects"]
        if effect["label"] == "contractual"
        if any(part["verdict"] in _RUNS for site in effect["sites"] for part in site["parts"])
    }


def shuffled_passes(root, python, arguments, times):
    (root / "shuffling.py").write_text(_SHUFFLING)
    command = [python, "-m", "pytest", "-qx", "-p", "shuffling", *arguments]
    variables = ENVIRONMENT | {"PYTHONPATH": f"{root}:{root / 'src'}"}
    seeded = (variables | {"PYTHONHASHSEED": str(100 + seed)} for seed in range(times))
    runs = (subprocess.run(command, cwd=root, env=each, capture_output=True) for each in seeded)
    return sum(not each.returncode for each in runs)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", help=f"a folder, or one of {', '.join(VERSIONS)}")
    parser.add_argument("--python", type=Path)
    parser.add_argument("--alter")
    parser.add_argument("--diff", type=Path, help="keep the diff here")
    parser.add_argument("--shuffles", type=int, default=10)
    given, rest = parser.parse_known_args()
    test_arguments = [each for each in rest if each != "--"]
    known = project(given.project) if given.project in VERSIONS else None
    python = given.python.absolute() if given.python else known.python
    with copy_of(known.root if known else Path(given.project).resolve()) as root:
        if given.alter:
            subprocess.run(shlex.split(given.alter.format(root)), check=True)
        options = ["--format=json", f"--python={python}", "--skip-failing", "--", *test_arguments]
        check = measure([*GAZE, "check", *options], root)
        gaps = reached_gaps(json.loads(check.output))
        one = measure([*GAZE, "fix", f"--function={next(iter(gaps.values()))}", *options], root)
        fix = measure([*GAZE, "fix", "--apply", *options], root)
        recheck = json.loads(measure([*GAZE, "check", *options], root).output)
        again = json.loads(measure([*GAZE, "fix", *options], root).output)
        passes = shuffled_passes(root, python, test_arguments, given.shuffles)
    fixed = json.loads(fix.output)
    if given.diff:
        given.diff.write_text(fixed["diff"], errors="backslashreplace")
    print_row(
        *("Project", "Reached gaps", "Closed", "Assertions", "Coverage before", "As promised"),
        *("As checked", "Second fix", "Shuffled passes", "Check, s", "Fix, s", "One function, s"),
    )
    print_row(
        given.project,
        len(gaps),
        len(gaps.keys() - reached_gaps(recheck)),
        len(fixed["fixes"]),
        fixed["before"],
        fixed["after"],
        recheck["summary"]["contract_coverage"],
        len(again["fixes"]),
        f"{passes} of {given.shuffles}",
        check.seconds,
        fix.seconds,
        one.seconds,
    )


if __name__ == "__main__":
    main()
