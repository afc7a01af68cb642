"""What coverage.py counts as a statement, so that our line coverage equals its own."""

import ast
import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path

from msgspec import Struct

from gaze.languages.python import source
from gaze.languages.python.coverage_settings import exclusion_pattern


class Statements(Struct, frozen=True):
    lines: frozenset[int]
    """The first line of each statement that counts."""
    first_lines: dict[int, int]
    """For each line of a statement that spans several, the line where it starts."""

    def executed(self, traced: Iterable[int]) -> frozenset[int]:
        """The statements that ran, given the line numbers that a trace function saw."""
        return self.lines.intersection(self.first_lines.get(line, line) for line in traced)


def statement_lines(root: Path, files: Sequence[str]) -> dict[str, Statements]:
    """The statements of each file. A file that our interpreter cannot compile is left out."""
    # Imported here, so that the caller's thread pays for it and start-up does not.
    from coverage.exceptions import CoverageException
    from coverage.parser import PythonParser

    exclude = exclusion_pattern(root)
    statements = {}
    with warnings.catch_warnings():
        # Compiling warns of things such as bad escapes, which are not ours to report.
        warnings.simplefilter("ignore", SyntaxWarning)
        warnings.simplefilter("ignore", DeprecationWarning)
        for file in files:
            try:
                parser = PythonParser(filename=str(root / file), exclude=exclude)
                parser.parse_source()
            except (CoverageException, SyntaxError, ValueError, RecursionError, MemoryError):
                continue
            statements[file] = Statements(frozenset(parser.statements), parser.multiline_map)
    return statements


def statements_of_tree(tree: ast.Module) -> Statements:
    """For syntax newer than coverage.py can compile here. Exclusions are not applied."""
    first_lines = {}
    for node in ast.walk(tree):
        is_text = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
        if isinstance(node, ast.ExceptHandler):
            first_lines[node.lineno] = node.lineno
        elif isinstance(node, ast.stmt) and not (
            is_text or isinstance(node, ast.Global | ast.Nonlocal)
        ):
            first, last = source.statement_lines(node)
            first_lines.update(dict.fromkeys(range(first, last + 1), first))
    return Statements(frozenset(first_lines.values()), first_lines)
