"""A cold `gaze quality` against gaze-py's, how it grows with the code, and start-up time.

Usage: python benchmarks/static_speed.py
"""

import re
import sys
import tempfile
from pathlib import Path

from common import GAZE, TEST_TOOLS, copy_of, environment, median, print_row, project

QUALITY = [*GAZE, "quality", "--include-unexported", "--format=json"]


def multiply(click: Path, root: Path, copies: int) -> None:
    """One project of many packages, each click under another name with its own tests."""
    (root / "pyproject.toml").touch()
    for name in (f"click{number}" for number in range(copies)):
        for source, folder in (("src/click", "src"), ("tests", "tests")):
            suffix = "_tests" if folder == "tests" else ""
            for file in (click / source).rglob("*.py"):
                copy = root / folder / (name + suffix) / file.relative_to(click / source)
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_bytes(re.sub(rb"\bclick\b", name.encode(), file.read_bytes()))


subject = project("click")
gazepy = environment("gazepy", "gaze-py==0.9.3", *TEST_TOOLS).with_name("gazepy")
with copy_of(subject.root) as copied:
    ours = median(QUALITY, copied)
    theirs = median([gazepy, "quality", "src/click", "--tests", "tests", "--format=json"], copied)
print_row("On click", "Seconds", "Peak, MB", "Times as long")
for title, timing in (("gaze quality", ours), ("gazepy quality", theirs)):
    ratio = timing.seconds / ours.seconds
    print_row(title, f"{timing.seconds:.2f}", round(timing.megabytes), ratio)

print_row("Copies of click", "Seconds", "Peak, MB", "Times as long")
timings = []
for count in (1, 10):
    with tempfile.TemporaryDirectory() as scratch:
        multiply(subject.root, Path(scratch), count)
        timings.append(timing := median(QUALITY, Path(scratch)))
    ratio = timing.seconds / timings[0].seconds
    print_row(count, f"{timing.seconds:.2f}", round(timing.megabytes), ratio)

bare = median([sys.executable, "-c", ""], subject.root, runs=11).seconds
helped = median([*GAZE, "--help"], subject.root, runs=11).seconds
print_row("Bare interpreter, ms", "gaze --help, ms", "Difference, ms")
print_row(*(round(1000 * seconds) for seconds in (bare, helped, helped - bare)))
