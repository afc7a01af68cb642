"""Notes which functions a trial enters, which is what it depends on.

A tracer would halve the speed of the tests. Instead each outermost function is compiled with one
more statement, which sets a byte in memory that the trial shares with its parent.
"""

import ast
import builtins
import mmap
import zlib
from collections.abc import Iterator
from typing import Any

from .startup import MARK_SLOTS, MARKS

Definition = ast.FunctionDef | ast.AsyncFunctionDef


def mark_of(file: str, classes: tuple[str, ...], name: str) -> int:
    """Two functions may share a mark; a change to either then reruns a little more."""
    return zlib.crc32(".".join((file, *classes, name)).encode(errors="replace")) % MARK_SLOTS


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
            at: Any = {"lineno": node.lineno, "col_offset": 0}
            at |= {"end_lineno": node.lineno, "end_col_offset": 0}
            mark = ast.Constant(mark_of(file, classes, node.name), **at)
            slot = ast.Subscript(ast.Name(MARKS, ast.Load(), **at), mark, ast.Store(), **at)
            statement = ast.Assign([slot], ast.Constant(1, **at), **at)
            node.body.insert(ast.get_docstring(node, clean=False) is not None, statement)
    return tree


class Marks:
    def __init__(self) -> None:
        self._memory = mmap.mmap(-1, MARK_SLOTS)
        setattr(builtins, MARKS, self._memory)

    def take(self) -> list[int]:
        """The marks that were set since the last call."""
        found = [-1]
        while (mark := self._memory.find(b"\1", found[-1] + 1)) >= 0:
            self._memory[mark] = 0
            found.append(mark)
        return found[1:]
