"""How many gaps `gaze fix` closes in a Go module whose tests have lost their assertions.

    python benchmarks/go_fix.py MODULE COPY

COPY is made, and left with the fixed tests. What their conditions call or assign is kept.
"""

import json
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from common import GAZE, measure, print_row
from tree_sitter import Node

from gaze.fix.go.syntax import callee, calls, field, items, of_type
from gaze.languages.go.inference.assertions import FAILURES
from gaze.languages.go.running.instrumentation import Change, changed
from gaze.languages.go.source import parse, text

_ERROR = re.compile(r"^(\S+_test\.go):(\d+):(\d+): (.*)", re.MULTILINE)
_IDLE = re.compile(rb"^\t+_ = [\w.]+\n", re.MULTILINE)


def fails(statement: Node) -> bool:
    if statement.type == "if_statement":
        return any(map(fails, items(statement.child_by_field_name("consequence"))))
    call = next(calls(statement), None) if statement.type == "expression_statement" else None
    owner = field(call, "function").partition(".")[0] if call else ""
    return owner in ("assert", "require") or (owner in ("t", "b") and callee(call) in FAILURES)


def own_calls(node: Node, own: set[str]) -> Iterator[str]:
    is_own = node.type == "call_expression" and callee(node) in own
    if is_own or node.type == "assignment_statement":
        yield text(node)
    elif node.type != "block":
        yield from (call for child in node.named_children for call in own_calls(child, own))


def removals(node: Node, own: set[str]) -> Iterator[Change]:
    if node.type in ("if_statement", "expression_statement") and fails(node):
        kept = "\n".join(own_calls(node, own)) if node.type == "if_statement" else ""
        is_branch = node.parent.type == "if_statement"
        yield Change(*node.byte_range, (f"{{\n{kept}\n}}" if is_branch else kept).encode())
    else:
        yield from (each for child in node.named_children for each in removals(child, own))


def mended(content: bytes, line: int, column: int, message: str) -> Change:
    """Of what only the assertions used."""
    at = sum(map(len, content.splitlines(keepends=True)[: line - 1])) + column - 1
    if "imported" in message:
        return Change(content.rfind(b"\n", 0, at), content.find(b"\n", at), b"")
    if "no new variables" in message:
        at = content.find(b":=", at - 1)
        return Change(at, at + 2, b"=")
    if not re.search("not used|undefined", message):
        sys.exit(f"cannot mend line {line}: {message}")
    return Change(at, at + len(re.match(rb"\w+", content[at:])[0]), b"_")


def remove_assertions(root: Path) -> None:
    tests = sorted(root.rglob("*_test.go"))
    sources = (parse(path.read_bytes()) for path in root.rglob("*.go") if path not in tests)
    kinds = "function_declaration", "method_declaration"
    own = {field(each, "name") for source in sources for each in of_type(source, *kinds)}
    for path in tests:
        content = path.read_bytes()
        path.write_bytes(changed(content, removals(parse(content), own)))
    build = ["go", "test", "-vet=off", "-gcflags=-e", "-run=^$", "./..."]
    while errors := _ERROR.findall(
        subprocess.run(build, cwd=root, capture_output=True, text=True, check=False).stderr
    ):
        for file in {file for file, *_ in errors}:
            content = (root / file).read_bytes()
            changes = {mended(content, int(a), int(b), m) for f, a, b, m in errors if f == file}
            (root / file).write_bytes(_IDLE.sub(b"", changed(content, changes)))
    subprocess.run(["gofmt", "-w", *tests], check=True)


def fix(root: Path) -> dict:
    return json.loads(measure([*GAZE, "fix", "--apply", "--format=json"], root).output)


def main(module: Path, copy: Path) -> None:
    shutil.copytree(module, copy)
    remove_assertions(copy)
    report = fix(copy)
    closed = len(report["closed"])
    reached = closed + sum(each["is_reached"] for each in report["left"])
    measure(["go", "test", "-shuffle=on", "-count=10", "./..."], copy)
    print_row("Module", "Reached gaps", "Closed", "Coverage before", "After", "A second run adds")
    figures = reached, closed, report["before"], report["after"], len(fix(copy)["fixes"])
    print_row(module.name, *figures)


if __name__ == "__main__":
    main(*(Path(each).resolve() for each in sys.argv[1:]))
