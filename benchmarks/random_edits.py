"""After each of a seeded series of edits to a real project, compares a cached run with a cold one.

Usage: python benchmarks/random_edits.py PROJECT EDITS SOURCE_FILE [OPTION...]
"""

import ast
import json
import random
import subprocess
import sys
from collections import Counter
from pathlib import Path

from common import ENVIRONMENT, GAZE, copy_of, project

CONFTEST = """
import os, pathlib, pytest
@pytest.fixture(autouse=True)
def _left_out(request):
    words = (pathlib.Path(__file__).with_name("left-out.txt").read_text(), os.environ["LEFT_OUT"])
    if len(request.node.name) % 5 in (*map(int, words), {}):
        pytest.skip()
"""
chance = random.Random(0)


def change_statement(path: Path, kinds: tuple[type, ...], templates: list[str]) -> None:
    lines = path.read_text().splitlines(keepends=True)
    nodes = [
        node
        for function in ast.walk(ast.parse("".join(lines)))
        if isinstance(function, ast.FunctionDef)
        for node in ast.walk(function)
        if isinstance(node, kinds) and not lines[node.lineno - 1][: node.col_offset].strip()
    ]
    node = chance.choice(nodes)
    new = chance.choice(templates).format(ast.unparse(node)).splitlines()
    lines[node.lineno - 1 : node.end_lineno] = [f"{' ' * node.col_offset}{n}\n" for n in new]
    path.write_text("".join(lines))


def verdicts(process: subprocess.Popen) -> object:
    output = process.communicate()[0]
    return output and [
        (site["id"], site["line"], part["name"], part["verdict"])
        for function in json.loads(output)["functions"]
        for effect in function["effects"]
        for site in effect["sites"]
        for part in site["parts"]
    ]


name, count, file, *options = sys.argv[1:]
subject, tally, variables = project(name), Counter(), {"LEFT_OUT": "9"}
with copy_of(subject.root) as root:
    source, conftest = root / file, root / "conftest.py"
    tests = list(root.glob(f"tests/**/test_*{source.stem}*.py"))
    edits = {
        "code": lambda: change_statement(source, (ast.Return,), ["_ = 0\n{}", "# No.\n{}"]),
        "broken code": lambda: change_statement(source, (ast.Return, ast.Assign), ["pass"]),
        "test": lambda: change_statement(chance.choice(tests), (ast.Assert,), ["pass", "{0}\n{0}"]),
        "fixture": lambda: conftest.write_text(CONFTEST.format(chance.randrange(9))),
        "data": lambda: (root / "left-out.txt").write_text(str(chance.randrange(9))),
        "environment": lambda: variables.update(LEFT_OUT=str(chance.randrange(9))),
    }
    edits["fixture"](), edits["data"]()
    command = [*GAZE, "check", file, "-j1", "--format=json", "--python", subject.python]
    originals, last = {path: path.read_text() for path in tests}, None
    for number in range(int(count)):
        for path, text in originals.items() if number % 15 == 0 else ():
            path.write_text(text)
        kind, before = chance.choices(list(edits), (3, 1, 3, 1, 1, 1))[0], source.read_text()
        edits[kind]()
        cached, cold = (
            verdicts(
                subprocess.Popen(
                    [*command, *extra, *options],
                    cwd=root,
                    env=ENVIRONMENT | variables,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.DEVNULL,
                )
            )
            for extra in ([], ["--no-cache"])
        )
        tally.update(edits=1, differ=cached != cold, failing=not cold, changed=cold != last)
        if cached != cold:
            print(f"edit {number} ({kind}):", set(cached or ()) ^ set(cold or ()), flush=True)
        if not cold:
            source.write_text(before)
        last = cold
        print(dict(tally), end="\r", flush=True)
print(dict(tally))
sys.exit(bool(tally["differ"]))
