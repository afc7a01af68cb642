"""Puts an edit into functions that are already imported, by replacing their code.

Only the outermost function around the edit is compiled. Whenever the result might differ from
importing the edited file, the swap is refused and Gaze imports afresh.
"""

import __future__

import ast
import gc
from collections.abc import Iterator
from importlib.util import decode_source
from types import AsyncGeneratorType, CodeType, CoroutineType, FunctionType, GeneratorType
from typing import Any, NamedTuple

from .channel import Message
from .files import Files, module_files
from .marks import Definition, add_marks, first_line, outside_functions

Swaps = list[tuple[FunctionType, CodeType]]

_SUSPENDED = {GeneratorType: "gi_code", CoroutineType: "cr_code", AsyncGeneratorType: "ag_code"}
# Generator, coroutine and async generator.
_KIND_FLAGS = 0x20 | 0x80 | 0x200


class _Unit(NamedTuple):
    """A function that is not inside another."""

    first: int
    body: int
    last: int
    classes: tuple[str, ...]


class _Module:
    def __init__(self, content: bytes, marked_as: str | None) -> None:
        self._marked_as = marked_as
        self.lines = decode_source(content).split("\n")
        self.units: list[_Unit] = []
        self.imported: set[str] = set()
        self.original_codes: dict[_Unit, list[CodeType]] = {}
        for node, classes in outside_functions(ast.parse(content)):
            if isinstance(node, Definition):
                last = node.end_lineno or node.lineno
                self.units.append(_Unit(first_line(node), node.body[0].lineno, last, classes))
            elif isinstance(node, ast.alias) and not classes and node.name != "*":
                self.imported.add(node.asname or node.name.partition(".")[0])
        self._imports = ast.parse("import " + ", ".join(self.imported | {"__gaze"})).body

    def parse(self, unit: _Unit, lines: list[str]) -> ast.Module:
        """The unit alone, at its own lines, within its classes so that private names mangle."""
        text = "\n".join(lines[unit.first - 1 : unit.last + len(lines) - len(self.lines)])
        body: Any
        if text[0].isspace():
            body = ast.parse("\n" * (unit.first - 2) + f"if 1:\n{text}\n").body
        else:
            body = ast.parse("\n" * (unit.first - 1) + text + "\n").body
        for name in reversed(unit.classes):
            holder: Any = ast.parse(f"class {name}: pass").body[0]
            holder.body, body = body, [holder]
        # The compiler treats a call on an imported name differently from any other.
        tree = ast.Module([*self._imports, *body], [])
        return add_marks(tree, self._marked_as) if self._marked_as else tree


def _codes(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from _codes(constant)


class Swapper:
    def __init__(self, files: Files, marked: set[str]) -> None:
        self._marked = marked
        self._modules: dict[str, _Module] = {}
        self._functions: dict[str | None, list[FunctionType]] = {}
        self._suspended: dict[str | None, list[CodeType]] = {}
        for thing in gc.get_objects():
            kind = type(thing)
            if kind is FunctionType:
                file = files.source(thing.__code__.co_filename)
                if file:
                    self._functions.setdefault(file, []).append(thing)
            elif kind in _SUSPENDED:
                code = getattr(thing, _SUSPENDED[kind])
                self._suspended.setdefault(files.source(code.co_filename), []).append(code)
        self._by_address = {id(f): f for functions in self._functions.values() for f in functions}
        self._loaded = {files.source(path) for path in module_files()}.union(self._functions)

    def received(self, swaps: list[tuple[int, CodeType]]) -> Swaps:
        """The parent's swaps, in a child. A function is at the same address in both."""
        return [(self._by_address[address], code) for address, code in swaps]

    def swaps(self, edit: Message) -> Swaps | None:
        """None if the edit must be in place before import."""
        file = edit["file"]
        if file not in self._loaded:
            compile(edit["content"], file, "exec", dont_inherit=True)
            return []
        try:
            return self._compile(edit)
        except (SyntaxError, RecursionError):
            return None

    def _compile(self, edit: Message) -> Swaps | None:
        file = edit["file"]
        if file not in self._modules:
            self._modules[file] = _Module(edit["original"], file if file in self._marked else None)
        module = self._modules[file]
        units = (unit for unit in module.units if unit.body <= edit["line"] <= unit.last)
        unit = next(units, None)
        if unit is None or unit.first == unit.body:
            return None
        span = range(unit.first, unit.last + 1)
        if any(code.co_firstlineno in span for code in self._suspended.get(file, ())):
            return None
        live = [f for f in self._functions.get(file, ()) if f.__code__.co_firstlineno in span]
        if not live:
            return None
        example = live[0].__code__
        if unit not in module.original_codes:
            module.original_codes[unit] = _compiled(module.parse(unit, module.lines), example)
        before = module.original_codes[unit]
        tree = module.parse(unit, decode_source(edit["content"]).split("\n"))
        swaps = _paired(live, before, _compiled(tree, example))
        if swaps and _keep_closures(tree, swaps):
            swaps = _paired(live, before, _compiled(tree, example))
        if swaps and all(_fits(function.__code__, code) for function, code in swaps):
            return swaps
        return None


def _compiled(tree: ast.Module, like: CodeType) -> list[CodeType]:
    flags = like.co_flags & __future__.annotations.compiler_flag
    return list(_codes(compile(tree, like.co_filename, "exec", flags, dont_inherit=True)))


def _paired(
    live: list[FunctionType], before: list[CodeType], after: list[CodeType]
) -> Swaps | None:
    swaps = []
    for function in live:
        code = function.__code__
        namesakes = [other for other in before if other.co_name == code.co_name]
        successors = [other for other in after if other.co_name == code.co_name]
        # Code that differs from the file's was rewritten by a decorator or an import hook.
        if namesakes.count(code) != 1 or len(namesakes) != len(successors):
            return None
        swaps.append((function, successors[namesakes.index(code)]))
    return swaps


def _keep_closures(tree: ast.Module, swaps: Swaps) -> bool:
    """Declare the outer variables that the edit no longer uses, since a closure cannot shrink."""
    lost = {
        (code.co_name, code.co_firstlineno): set(function.__code__.co_freevars)
        - set(code.co_freevars)
        for function, code in swaps
    }
    if not any(lost.values()):
        return False
    for node in ast.walk(tree):
        if isinstance(node, Definition) and (names := lost.get((node.name, first_line(node)))):
            node.body.append(ast.copy_location(ast.Nonlocal(sorted(names)), node.body[-1]))
    return True


def _fits(old: CodeType, new: CodeType) -> bool:
    same_kind = old.co_flags & _KIND_FLAGS == new.co_flags & _KIND_FLAGS
    return same_kind and old.co_freevars == new.co_freevars
