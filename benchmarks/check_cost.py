"""What a cold `gaze check` costs, in plain pytest runs.

Usage: python benchmarks/check_cost.py [PROJECT...]
"""

import sys

from common import GAZE, VERSIONS, measure, print_row, project, pytest_seconds

print_row("Project", "pytest, s", "gaze check, s", "pytest runs", "Largest process, MB")
for name in sys.argv[1:] or VERSIONS:
    subject = project(name)
    plain = pytest_seconds(subject)
    check = measure([*GAZE, "check", "--no-cache", "--python", subject.python], subject.root)
    print_row(name, plain, check.seconds, check.seconds / plain, round(check.megabytes))
