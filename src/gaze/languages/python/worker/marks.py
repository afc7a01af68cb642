"""Notes which functions a trial enters, which is what its stored verdict depends on.

A tracer would halve the speed of the tests. Instead each outermost function is compiled with one
more statement, which sets a byte in memory that the trial shares with its parent.
"""

import ast
import builtins
import mmap
import zlib
from collections.abc import Iterator
from typing import Any

NAME = "__gaze_entered__"
_SLOTS = 1 << 16
UNFORESEEN = _SLOTS
"""The mark of a trial that read a variable or a module that the clean run did not."""

Definition = ast.FunctionDef | ast.AsyncFunctionDef


def mark_of(file: str, classes: tuple[str, ...], name: str) -> int:
    """Two functions may share a mark; a change to either then reruns a little more."""
    return zlib.crc32(".".join((file, *classes, name)).encode(errors="replace")) % _SLOTS


def outside_functions(tree: ast.AST) -> Iterator[tuple[Any, tuple[str, ...]]]:
    """Each statement that is in no function, with the names of the classes around it."""
    pending: list[tuple[ast.AST, tuple[str, ...]]] = [(tree, ())]
    while pending:
        node, classes = pending.pop()
        yield node, classes
        if not isinstance(node, Definition):
            inner = (*classes, node.name) if isinstance(node, ast.ClassDef) else classes
            children = ast.iter_child_nodes(node)
            pending += ((child, inner) for child in children if not isinstance(child, ast.expr))


def first_line(definition: Definition) -> int:
    return min(node.lineno for node in (definition, *definition.decorator_list))


def add_marks(tree: ast.Module, file: str) -> ast.Module:
    for node, classes in outside_functions(tree):
        if isinstance(node, Definition):
            statement = ast.parse(f"{NAME}[{mark_of(file, classes, node.name)}] = 1").body[0]
            for part in ast.walk(statement):
                if isinstance(part, ast.expr | ast.stmt):
                    part.lineno = part.end_lineno = node.lineno
                    part.col_offset = part.end_col_offset = 0
            node.body.insert(ast.get_docstring(node, clean=False) is not None, statement)
    return tree


class Marks:
    def __init__(self) -> None:
        self._memory = mmap.mmap(-1, _SLOTS + 1)
        setattr(builtins, NAME, self._memory)

    def note_unforeseen(self) -> None:
        self._memory[UNFORESEEN] = 1

    def take(self) -> list[int]:
        """The marks that were set since the last call."""
        found = [-1]
        while (mark := self._memory.find(b"\1", found[-1] + 1)) >= 0:
            self._memory[mark] = 0
            found.append(mark)
        return found[1:]
