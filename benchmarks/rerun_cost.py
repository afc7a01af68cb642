"""What a rerun costs after an edit, in plain runs of the tests.

Usage: python benchmarks/rerun_cost.py [PROJECT | GO_MODULE_FOLDER]...
"""

import json
import random
import re
import statistics
import sys
from collections.abc import Callable
from pathlib import Path

from common import GAZE, copy_of, measure, median, print_row, project

ASSERTION = re.compile(r"^( +)(?:assert \S.*[^,(\[{\\\n]|self\.assert\w+\(.*\))\n", re.MULTILINE)


def edit(path: Path, change: Callable[[str], str]) -> None:
    before = path.read_text()
    path.write_text(change(before))
    assert path.read_text() != before, path


def touch_body(root: Path, function: dict) -> None:
    """Add a statement that does nothing, before the first one that has an effect."""
    line = min(site["line"] for effect in function["effects"] for site in effect["sites"]) - 1
    lines = (root / function["file"]).read_text().splitlines(keepends=True)
    indent = re.match(r"\s*", lines[line])[0]
    # On the same line, so that the other functions stay where the report has them.
    lines[line] = f"{indent}_ = 1; {lines[line].lstrip()}"
    (root / function["file"]).write_text("".join(lines))


def is_simple(root: Path, function: dict) -> bool:
    sites = [site["line"] for effect in function["effects"] for site in effect["sites"]]
    lines = (root / function["file"]).read_text().splitlines()
    return bool(sites) and lines[min(sites) - 1].split()[0] in ("return", "raise", "_")


def costs(root: Path, plain: list, options: list, is_go: bool) -> list[float]:
    unit = median(plain, root).seconds
    check, mutate = ([*GAZE, name, "--format=json", *options] for name in ("check", "mutate"))
    cold = measure(check, root)
    functions = [f for f in json.loads(cold.output)["functions"] if is_simple(root, f)]
    tests = max(root.rglob("*_test.go" if is_go else "test_*.py"), key=lambda p: p.stat().st_size)
    found = [cold.seconds]

    def rerun(command: list = check) -> float:
        return measure(command, root).seconds

    edit(next(root.glob("README*")), lambda text: f"{text}\nMore.\n")
    for path in (tests, root / functions[0]["file"]):
        edit(path, lambda text: text + ("// More.\n" if is_go else "# More.\n"))
    found.append(rerun())
    if is_go:
        opening = re.compile(r"^func Test\w+\(t \*testing.T\) \{\n", re.MULTILINE)
        edit(tests, lambda t: opening.sub(r"\g<0>if t == nil { t.Fail() }\n", t, count=1))
    else:
        edit(tests, lambda text: ASSERTION.sub(r"\g<0>\1assert 1 + 1 == 2\n", text, count=1))
    found.append(rerun())
    whole = r"^func Test(?s:.*?)^}\n" if is_go else r"\n\n( *)def test_.*\n(?:\1 .*\n|\n)*(?=\n)"
    last = list(re.finditer(whole, tests.read_text(), re.MULTILINE))[2]
    edit(tests, lambda text: text[: last.start()] + "\n" + text[last.end() :])
    found.append(rerun())
    chosen = random.Random(0).sample(functions, 10)
    # Mutating all of a large project takes too long, and only the edited files are at stake.
    mutate += [f"--function={each['name']}" for each in chosen] if len(functions) > 150 else []
    for command in (check, mutate):
        rerun(command)
        found.append(statistics.median(touch_body(root, each) or rerun(command) for each in chosen))
    return [unit, *(seconds / unit for seconds in found)]


print_row("Project", "Tests, s", "Cold", "Comments", "Assertion", "Deleted test", "Body", "mutate")
for name in sys.argv[1:] or ["cachetools", "tinydb", "click"]:
    if is_go := Path(name, "go.mod").exists():
        source, plain, options = Path(name), ["go", "test", "-count=1", "./..."], []
    else:
        subject = project(name)
        source, options = subject.root, ["--python", subject.python]
        plain = [subject.python, "-m", "pytest", "-q"]
    with copy_of(source) as copy:
        print_row(source.name, *costs(copy, plain, options, is_go))
