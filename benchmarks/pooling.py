"""Whether survivors that share a run can hide a mutant which the tests would catch alone.

One survivor of each function is left in a copy, and the other functions are mutated again.
Usage: python benchmarks/pooling.py [PROJECT...]
"""

import json
import subprocess
import sys
from pathlib import Path

from common import GAZE, Project, copy_of, measure, print_row, project


def mutants(subject: Project, root: Path) -> dict[str, dict]:
    command = [*GAZE, "mutate", "--format=json", "--no-cache", "--python", subject.python]
    return {each["id"]: each for each in json.loads(measure(command, root).output)["mutants"]}


def patch(root: Path, diff: str, *options: str) -> bool:
    command = ["patch", "-sfp1", "-F0", "-r-", "--no-backup-if-mismatch", *options]
    done = subprocess.run(
        command, input=diff, cwd=root, text=True, capture_output=True, check=False
    )
    return not done.returncode


def passes(subject: Project, root: Path) -> bool:
    command = [subject.python, "-B", "-m", "pytest", "-qx"]
    paths = {"PYTHONPATH": f"{root}/src:{root}"}
    return not subprocess.run(
        command, cwd=root, env=paths, capture_output=True, check=False
    ).returncode


print_row("Project", "Pooled", "Killed alone", "Of those, run and hidden")
for name in sys.argv[1:] or ["semver", "cachetools", "tinydb"]:
    subject = project(name)
    with copy_of(subject.root) as root:
        alone, pooled = mutants(subject, root), set()
        for each in alone.values():
            place = each["file"], each["function"]
            if each["status"] == "survived" and place not in pooled and patch(root, each["diff"]):
                pooled.add(place) if passes(subject, root) else patch(root, each["diff"], "-R")
        killed = [
            each
            for key, each in mutants(subject, root).items()
            if (each["file"], each["function"]) not in pooled
            if key in alone and alone[key]["status"] == "killed"
        ]
    hidden = [each for each in killed if each["status"] == "survived"]
    print_row(name, len(pooled), len(killed), len(hidden))
    print(*(each["diff"] for each in hidden), sep="", file=sys.stderr)
