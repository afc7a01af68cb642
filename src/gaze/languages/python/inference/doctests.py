"""Runs doctests in the interpreter. An example's expected output is its assertion."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from gaze.languages.python.inference.heap import CONSOLES
from gaze.languages.python.inference.interpreter import Interpreter
from gaze.languages.python.inference.runs import STEPS_PER_RUN
from gaze.languages.python.inference.state import DeadEnd, Frame, Skipped
from gaze.languages.python.inference.values import Module, Origin, Scope, Value
from gaze.model.code import Strictness

_RAISED_CLASS = re.compile(r"^(?:\w+\.)*(\w+)(?::|$)", re.MULTILINE)


class Docstring(NamedTuple):
    name: str
    line: int
    text: str


def docstrings(node: ast.AST, name: str) -> Iterator[Docstring]:
    if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef | ast.AsyncFunctionDef):
        text = ast.get_docstring(node, clean=False)
        if text and ">>>" in text:
            yield Docstring(name, node.body[0].lineno, text)
        for child in node.body if isinstance(node, ast.Module | ast.ClassDef) else ():
            yield from docstrings(child, f"{name}.{getattr(child, 'name', '')}")


def run_doctest(machine: Interpreter, file: str, names: dict[str, Value], found: Docstring) -> None:
    import doctest  # It brings in pdb and unittest, which most runs do not need.

    scope = Scope(dict(names))
    machine.state.start(STEPS_PER_RUN)
    with suppress(ValueError, Skipped):
        for example in doctest.DocTestParser().get_examples(found.text):
            if example.options.get(doctest.SKIP):
                continue
            with suppress(SyntaxError, DeadEnd):
                tree = ast.increment_lineno(
                    ast.parse(example.source), found.line + example.lineno - 1
                )
                for statement in tree.body:
                    machine.state.frame = Frame(
                        Module("", file, Origin.TEST, scope), scope, True, 1
                    )
                    _run_example(machine, statement, example.want, example.exc_msg)


def _run_example(machine: Interpreter, node: ast.stmt, expected: str, error: str | None) -> None:
    output = machine.heap.channel(CONSOLES[0]).state
    output.marks = machine.state.used = machine.state.control = machine.state.doubt = 0
    machine.state.thrown, machine.state.guards = [], int(bool(error))
    machine.state.frame.statement = node
    if isinstance(node, ast.Expr) and expected and not error:
        deps = machine.protocols.text(machine.expressions.evaluate(node.value), "__repr__").deps
    else:
        machine.state.survives(partial(machine.statements.block, [node]))
        deps = 0
    named = _RAISED_CLASS.search(error or "")
    for each in machine.state.thrown if named else ():
        raised = getattr(each.error.ref, "of", each.error.ref)
        if named and getattr(raised, "name", "").rpartition(".")[2] == named[1]:
            deps |= each.sites | each.cause
    if expected:
        machine.state.frame.statement = node
        shown = deps | output.marks
        machine.assertions.judge("doctest", shown, [(shown, Strictness.VALUE)])
