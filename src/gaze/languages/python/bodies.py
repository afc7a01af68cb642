"""The units of a Python file: what can change without changing what the rest of it does."""

import ast
import re
from collections.abc import Iterator

from gaze.engine.outline import Body
from gaze.languages.python.source import Source
from gaze.languages.python.worker.marks import Definition, first_line, mark_of, outside_functions

# A quote after `#` may close an f-string that holds strings of its own, so that comment stays.
COMMENTS = re.compile(
    rb"""("{3}(?:[^\\"]++|\\.|"(?!""))*+"{3}|'{3}(?:[^\\']++|\\.|'(?!''))*+'{3}"""
    rb"""|"(?:[^\\"\n]++|\\.)*+"|'(?:[^\\'\n]++|\\.)*+'"""
    rb"""|(?<=["'])[^\s"'#]*+#[^\n]*["'][^\n]*|#[^\n]*?coding[:=][^\n]*)|#[^\n]*""",
    re.DOTALL,
)
_DECLARATIONS = (ast.Import, ast.ImportFrom, ast.ClassDef, ast.FunctionDef, ast.AsyncFunctionDef)


def file_mark(file: str) -> int:
    """Of a test module's imports, constants and signatures, which concern only its own tests."""
    return mark_of(file, (), "")


def bodies(source: Source, is_test: bool) -> Iterator[Body]:
    name = source.file.rpartition("/")[2]
    if is_test and (name.startswith("test_") or name.endswith("_test.py")):
        for statement in filter(_only_declares, source.tree.body):
            start = min(
                node.lineno for node in (statement, *getattr(statement, "decorator_list", ()))
            )
            yield Body(file_mark(source.file), start, statement.end_lineno or start)
    for node, classes in outside_functions(source.tree):
        if isinstance(node, Definition):
            # A test is one unit with its signature, so that adding one changes no other.
            is_whole = is_test and node.name.startswith("test") and not _is_fixture(node)
            first = first_line(node) if is_whole else _first_of_body(node)
            yield Body(mark_of(source.file, classes, node.name), first, node.end_lineno or first)


def _only_declares(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Assign):
        return all(isinstance(target, ast.Name) for target in statement.targets)
    is_docstring = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    return is_docstring or isinstance(statement, _DECLARATIONS)


def _is_fixture(node: Definition) -> bool:
    named = (getattr(each, "func", each) for each in node.decorator_list)
    return any("fixture" in getattr(each, "attr", getattr(each, "id", "")) for each in named)


def _first_of_body(node: Definition) -> int:
    """A docstring is not part of the body: it may be a test, or be read at import."""
    if ast.get_docstring(node, clean=False) is not None:
        return (node.body[0].end_lineno or node.lineno) + 1
    opening = node.body[0]
    header = [*ast.walk(node.args), *([node.returns] if node.returns else [])]
    header_end = max([node.lineno, *(getattr(part, "end_lineno", 0) for part in header)])
    start = min(each.lineno for each in (opening, *getattr(opening, "decorator_list", ())))
    return max(start, header_end + 1)
