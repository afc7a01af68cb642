"""`gaze crap` against gaze-py's, both reading one ready coverage file.

Usage: python benchmarks/crap_speed.py
"""

from common import GAZE, TEST_TOOLS, copy_of, environment, measure, median, print_row, project

ARGUMENTS = ["crap", "src/click", "--coverprofile", "coverage.json", "--format=json"]

subject = project("click")
gazepy = environment("gazepy", "gaze-py==0.9.3", *TEST_TOOLS).with_name("gazepy")
with copy_of(subject.root) as copied:
    tests = [subject.python, "-m", "pytest", "-q", "--cov=src/click", "--cov-report=json"]
    # The editable install would otherwise load the original, and the copy would show no coverage.
    measure(tests, copied, {"PYTHONPATH": str(copied / "src")})
    ours = median([*GAZE, *ARGUMENTS], copied)
    theirs = median([gazepy, *ARGUMENTS], copied)
print_row("On click", "Seconds", "Peak, MB", "Times as long")
for title, timing in (("gaze crap", ours), ("gazepy crap", theirs)):
    ratio = timing.seconds / ours.seconds
    print_row(title, f"{timing.seconds:.2f}", round(timing.megabytes), ratio)
