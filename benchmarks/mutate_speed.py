"""Mutants per second of `gaze mutate` and of mutmut, both cold, and the cost of a second run.

Only mutants that ran a test are counted, over the wall time of the whole command.
Usage: python benchmarks/mutate_speed.py [PROJECT...]
"""

import json
import os
import sys
from pathlib import Path

from common import (
    GAZE,
    TEST_TOOLS,
    Project,
    copy_of,
    environment,
    measure,
    print_row,
    project,
    pytest_seconds,
)

SOURCES = {"cachetools": "src/cachetools", "semver": "src/semver", "tinydb": "tinydb"}
# A line inside one ordinary function of each project.
EDITS = {
    "cachetools": (
        "src/cachetools/keys.py",
        "return args + _kwmark + tuple(sorted(kwargs.items()))",
    ),
    "semver": ("src/semver/version.py", "return cls(self._major + 1)"),
    "tinydb": ("tinydb/table.py", "self._next_id = None\n\n    def count"),
}
# mutmut's exit codes for a mutant that it did not run, or for which it found no test.
NOT_RUN = (None, 5, 33, 34)


def prepare_for_mutmut(name: str, root: Path) -> None:
    settings = f'\n[tool.mutmut]\nsource_paths = ["{SOURCES[name]}"]\n'
    if name == "semver":
        settings += 'also_copy = [".pytest.ini"]\nprocess_isolation = "forkserver"\n'
        settings += 'pytest_add_cli_args = ["-o", "addopts="]\n'
    with (root / "pyproject.toml").open("a") as file:
        file.write(settings)
    # mutmut does not confine its mutants, and one of them would create this path.
    for test in root.glob("tests/*.py"):
        test.write_text(test.read_text().replace("/this/is/an/", f"{root}/this/is/an/"))


def mutmut(subject: Project) -> tuple[int, int, float]:
    python = environment("mutmut", "mutmut==3.8.1", *TEST_TOOLS)
    with copy_of(subject.root) as root:
        prepare_for_mutmut(subject.name, root)
        # The installed project gives its metadata; mutmut puts its own copy first on the path.
        packages = next(subject.python.parents[1].glob("lib/*/site-packages"))
        jobs = ["--max-children", str(os.cpu_count())]
        timing = measure(
            [python.with_name("mutmut"), "run", *jobs], root, {"PYTHONPATH": str(packages)}
        )
        metadata = (json.loads(file.read_text()) for file in root.glob("mutants/**/*.meta"))
        codes = [code for each in metadata for code in each["exit_code_by_key"].values()]
    return len(codes), sum(code not in NOT_RUN for code in codes), timing.seconds


def compare(name: str) -> None:
    subject = project(name)
    plain = pytest_seconds(subject)
    command = [*GAZE, "mutate", "--format=json", "--python", subject.python]
    with copy_of(subject.root) as root:
        cold = measure(command, root)
        unchanged = measure(command, root)
        file, line = EDITS[name]
        text = (root / file).read_text()
        assert line in text
        (root / file).write_text(text.replace(line, f"_edited = 1; {line}", 1))
        edited = measure(command, root)
    summary = json.loads(cold.output)["summary"]
    ran = summary["total"] - summary["not_covered"] - summary["error"]
    total, their_ran, seconds = mutmut(subject)
    ours, theirs = ran / cold.seconds, their_ran / seconds
    print_row(
        name,
        *(f"{ran} of {summary['total']}", cold.seconds, ours),
        *(f"{their_ran} of {total}", seconds, theirs),
        *(ours / theirs, round(cold.megabytes), unchanged.seconds / plain, edited.seconds / plain),
    )


print_row(
    *("Project", "Gaze ran", "s", "per s", "mutmut ran", "s", "per s", "Ratio", "MB"),
    *("Unchanged, in pytest runs", "After one edit, in pytest runs"),
)
for chosen in sys.argv[1:] or SOURCES:
    compare(chosen)
