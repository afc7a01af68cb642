"""What a cold `gaze check` costs in plain test runs, where that goes, and how little it could be.

Usage: python benchmarks/check_cost.py [PROJECT | FOLDER | FOLDER=TEST_COMMAND]...
A Python folder is run in the active environment.
"""

import os
import shlex
import sys
from pathlib import Path

from common import GO_TEST, VERSIONS, median, print_row, profiled, project

KINDS = "caught", "uncaught", "hangs"

print_row(
    *("Project", "Plain run, s", "gaze check, s", "Plain runs", "Of those, to start", "Floor"),
    *(f"{kind.title()}, %" for kind in KINDS),
    *("Gaze, MB", "Largest process, MB"),
)
for argument in sys.argv[1:] or VERSIONS:
    name, _, command = argument.partition("=")
    root, options = Path(name).resolve(), []
    tests = shlex.split(command) or (GO_TEST if (root / "go.mod").exists() else ["pytest", "-q"])
    if name in VERSIONS:
        subject = project(name)
        root, options = subject.root, ["--python", subject.python]
        tests = [subject.python, "-m", "pytest", "-q"]
    plain = median(tests, root).seconds
    timing, spent = profiled(["check", "--format=json", *options], root)
    runs = timing.seconds / plain, spent["start"] / plain, spent["floor"] / os.cpu_count() / plain
    shares = (round(100 * spent[kind] / sum(spent[each] for each in KINDS)) for kind in KINDS)
    memory = round(spent["megabytes"]), round(timing.megabytes)
    print_row(root.name, plain, timing.seconds, *runs, *shares, *memory)
