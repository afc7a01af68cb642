"""What shows that coverage was measured on another text of a Python file."""

import ast
import base64
import codecs
import hashlib
import warnings
from collections.abc import Callable, Iterator
from functools import cache
from itertools import pairwise
from pathlib import Path

from gaze.languages.python.line_coverage import statement_lines
from gaze.project.coverage_formats import Record

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def signs_in_python(record: Record, content: bytes, root: Path, file: str) -> Iterator[str]:
    yield from _in_lines(record, content.removeprefix(codecs.BOM_UTF8).splitlines())
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(content)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return  # Broken, which is reported elsewhere, or of a newer Python than ours.
    blocks = list(_blocks(tree))

    @cache
    def counted() -> frozenset[int]:
        """Slow, so asked only of a statement that is absent: it may be excluded, or dead."""
        found = statement_lines(root, [file]).get(file)
        return found.lines if found else frozenset()

    def is_counted(statement: ast.stmt) -> bool:
        return statement.lineno not in record.excluded and statement.lineno in counted()

    yield from _in_names(record, [each for _, block in blocks for each in block])
    for owner, block in blocks:
        if record.measured is None:
            yield from _in_order_of_running(record.executed, owner, block, is_counted)
            continue
        for each in block:
            if record.measured.isdisjoint(_own_lines(each)) and is_counted(each):
                yield (
                    f"the statement on line {each.lineno} is not listed, and the project's "
                    "coverage settings do not exclude it"
                )


def _in_lines(record: Record, lines: list[bytes]) -> Iterator[str]:
    # Python reports lines 0 and 1 for a module with no statement.
    for line in sorted(each for each in record.executed.union(record.measured or ()) if each > 1):
        if not (text := lines[line - 1].strip()):
            yield f"line {line} is blank"
        # A data file also lists the inner lines of an f-string, which may start with anything.
        elif record.measured is not None and text.startswith(b"#"):
            yield f"line {line} is a comment"
    for line, checksum in record.checksums.items():
        text = lines[line - 1] if 0 < line <= len(lines) else b""
        present = base64.b64encode(hashlib.md5(text, usedforsecurity=False).digest()).decode()
        # coverage.py hashes the line as UTF-8, whatever the file's own encoding.
        if text.isascii() and checksum.rstrip("=") != present.rstrip("="):
            yield f"line {line} does not match its checksum"


def _in_names(record: Record, statements: list[ast.stmt]) -> Iterator[str]:
    present = {
        (each.name, line)
        for each in statements
        if isinstance(each, _FUNCTIONS)
        for line in range(_own_lines(each).start, (each.end_lineno or each.lineno) + 1)
    }
    for qualified, line in record.functions:
        name = qualified.rpartition(".")[2]
        if name.isidentifier() and (name, line) not in present:
            yield f"line {line} is no longer in {qualified}"


def _in_order_of_running(
    executed: set[int],
    owner: ast.AST,
    block: list[ast.stmt],
    is_counted: Callable[[ast.stmt], bool],
) -> Iterator[str]:
    """A data file lists only what ran, and that must be a way through the present code."""
    for first, second in pairwise(block):
        ran = [not executed.isdisjoint(_own_lines(each)) for each in (first, second)]
        if ran == [False, True] and is_counted(first):
            yield f"line {second.lineno} ran, and line {first.lineno} before it did not"
        is_top = isinstance(owner, ast.Module | ast.ClassDef)
        if ran == [True, False] and is_top and _only_defines(first) and is_counted(second):
            yield f"line {first.lineno} ran, and line {second.lineno} after it did not"


def _only_defines(statement: ast.stmt) -> bool:
    """So that an import, which may fail anywhere else, does not stop at it."""
    if isinstance(statement, ast.ClassDef):
        return not statement.decorator_list and all(map(_only_defines, statement.body))
    if isinstance(statement, ast.Assign | ast.AnnAssign | ast.Expr):
        return statement.value is None or isinstance(statement.value, ast.Constant)
    return isinstance(statement, _FUNCTIONS) and not statement.decorator_list


def _blocks(tree: ast.Module) -> Iterator[tuple[ast.AST, list[ast.stmt]]]:
    """Each run of statements, less those that some versions of Python make no code for."""
    pending: list[ast.AST] = [tree]
    while pending:
        node = pending.pop()
        for field in ("body", "orelse", "finalbody", "handlers", "cases"):
            children = getattr(node, field, [])
            pending += children
            if block := [each for each in children if _has_code(each)]:
                yield node, block


def _has_code(node: ast.AST) -> bool:
    if isinstance(node, ast.Expr):
        return not isinstance(node.value, ast.Constant)
    if isinstance(node, ast.AnnAssign):
        return node.value is not None
    return isinstance(node, ast.stmt) and not isinstance(node, ast.Global | ast.Nonlocal)


def _own_lines(statement: ast.stmt) -> range:
    """From its decorators to the end of its header, or to its end if it has no body."""
    first = min(each.lineno for each in (statement, *getattr(statement, "decorator_list", ())))
    if isinstance(statement, ast.Match):
        last = statement.cases[0].pattern.lineno - 1
    elif body := getattr(statement, "body", None):
        last = body[0].lineno - 1
    else:
        last = statement.end_lineno or first
    return range(first, max(statement.lineno, last) + 1)
