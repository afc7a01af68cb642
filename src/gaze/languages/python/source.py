"""Read and parse Python files, and turn positions in the tree into bytes on disk."""

import ast
import sys
import tokenize
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import Protocol

from gaze.languages.python.foreign_syntax import parse_with
from gaze.languages.sources import ParsedFiles
from gaze.model.code import Edit

_BOM = b"\xef\xbb\xbf"
_DEEPEST_TREE = 20_000


class Located(Protocol):
    """A node that has a place in the file."""

    lineno: int
    col_offset: int
    end_lineno: int | None
    end_col_offset: int | None


@contextmanager
def deep_recursion() -> Iterator[None]:
    """Make room for the trees of generated code: each `elif` and each `+` is one level."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, _DEEPEST_TREE))
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)


def statement_lines(statement: ast.stmt) -> tuple[int, int]:
    """The first and last line of a simple statement, or of a compound statement's header."""
    if not hasattr(statement, "body") and not isinstance(statement, ast.Match):
        return statement.lineno, statement.end_lineno or statement.lineno
    lines = [statement.lineno]
    header = [
        child
        for child in ast.iter_child_nodes(statement)
        if not isinstance(child, ast.stmt | ast.ExceptHandler | ast.match_case)
    ]
    while header:
        node = header.pop()
        if isinstance(node, ast.expr | ast.arg):
            lines += node.lineno, node.end_lineno or node.lineno
        else:
            header.extend(ast.iter_child_nodes(node))
    return min(lines), max(lines)


class Source:
    """A parsed file. `text` has `\\n` for every line ending; `raw` is as on disk."""

    def __init__(self, file: str, raw: bytes, encoding: str, text: str, tree: ast.Module) -> None:
        self.file = file
        self.raw = raw
        self.encoding = encoding
        self.text = text
        self.tree = tree

    @cached_property
    def lines(self) -> list[bytes]:
        """In UTF-8, as the tree counts columns."""
        return self.text.encode(errors="replace").split(b"\n")

    @cached_property
    def _line_starts(self) -> list[int]:
        # Unlike text, bytes split only where Python ends a line: not at a form feed.
        starts = [0, *accumulate(map(len, self.raw.splitlines(keepends=True)))]
        if self.raw.startswith(_BOM):
            starts[0] = len(_BOM)
        return starts

    def offset(self, line: int, column: int) -> int:
        """Where on disk a position of the tree is. The tree counts columns in UTF-8 bytes."""
        start = self._line_starts[line - 1]
        if self.encoding == "utf-8":
            return start + column
        text = self.raw[start : self._line_starts[line]].decode(self.encoding)
        return start + len(text.encode()[:column].decode().encode(self.encoding))

    def span(self, node: Located) -> tuple[int, int]:
        return (
            self.offset(node.lineno, node.col_offset),
            self.offset(node.end_lineno or node.lineno, node.end_col_offset or 0),
        )

    def between(self, start: int, end: int) -> str:
        """The text between two offsets, with the file's own line endings."""
        return self.raw[start:end].decode(self.encoding)

    def segment(self, node: Located) -> str:
        return self.between(*self.span(node))

    def edit(self, node: Located, text: str, statement: ast.stmt) -> Edit:
        """Replace `node`, which is `statement` or a part of it, with `text`."""
        encoded = text.encode(self.encoding, "backslashreplace")
        return Edit(self.file, *self.span(node), encoded, *statement_lines(statement))


class SourceCache(ParsedFiles[Source]):
    """`python` is the project's interpreter, which may know newer syntax."""

    def __init__(self, root: Path, python: Path | None = None) -> None:
        super().__init__(root)
        self.python = python

    def _parse(self, file: str, raw: bytes) -> Source | None:
        try:
            encoding, text = _decode(raw)
        except (SyntaxError, UnicodeError, LookupError) as error:
            line = raw.count(b"\n", 0, getattr(error, "start", 0)) + 1
            problem = f"{error}. Save it as UTF-8 or declare its encoding"
            self._refuse("unreadable-source", file, line, problem)
            return None
        try:
            return Source(file, raw, encoding, text, self._tree(file, text))
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            problem = (
                f"{getattr(error, 'msg', None) or str(error) or 'too deeply nested'}. "
                "Fix the syntax, name an interpreter that knows it with --python"
            )
            self._refuse("syntax-error", file, getattr(error, "lineno", None) or 1, problem)
            return None

    def _tree(self, file: str, text: str) -> ast.Module:
        try:
            with warnings.catch_warnings(), deep_recursion():
                warnings.simplefilter("ignore")
                return ast.parse(text, file)
        except SyntaxError:
            tree = parse_with(self.python, text) if self.python else None
            if tree is None:
                raise
            return tree


def _decode(raw: bytes) -> tuple[str, str]:
    lines = iter(raw.splitlines(keepends=True)[:2])
    encoding, _ = tokenize.detect_encoding(lambda: next(lines, b""))
    text = raw.decode(encoding).replace("\r\n", "\n").replace("\r", "\n")
    return encoding.removesuffix("-sig"), text
