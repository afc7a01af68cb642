"""The places in a test after which an assertion could stand."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from gaze.fix.python import operands
from gaze.languages.python.assertion_spans import called_name
from gaze.languages.python.source import Source

Definition = ast.FunctionDef | ast.AsyncFunctionDef

ERROR, OUTPUT = "_gaze_error", "_gaze_output"
"""Stand for the exception or the warnings that a statement expects, and for what was printed."""

_RAISING = ("raises", "assertRaises", "assertRaisesRegex", "assertRaisesMessage", "suppress")
_WARNING = ("warns", "assertWarns", "assertWarnsRegex")
_WORK = ast.Call | ast.Attribute | ast.Subscript | ast.BinOp | ast.Await | ast.Compare
_MOST_ROWS, _MOST_KEYS = 12, 2
# How far-fetched it is to assert on a value, by what the statement has to do with it.
_ASSIGNED, _SOURCE, _MENTIONED = 0.1, 0.3, 1.0


class Table(NamedTuple):
    """The rows of `parametrize`, written out in its call."""

    decorator: ast.Call
    names: list[str]
    rows: list[ast.expr]


@dataclass(eq=False)
class Routine:
    """A test function, or a helper that holds assertions."""

    source: Source
    node: Definition
    is_test: bool
    points: list["Point"] = field(default_factory=list)

    @cached_property
    def parameters(self) -> list[str]:
        given = self.node.args
        return [each.arg for each in (*given.posonlyargs, *given.args, *given.kwonlyargs)]

    @cached_property
    def words(self) -> set[str]:
        """Every name and attribute in it."""
        fields = ("id", "attr", "arg", "name")
        return {getattr(node, name, "") for node in ast.walk(self.node) for name in fields}

    @cached_property
    def table(self) -> Table | None:
        for call in self.node.decorator_list:
            match call:
                case ast.Call(_, [names, ast.List(rows) | ast.Tuple(rows)], keywords) if (
                    called_name(call) == "parametrize"
                    and operands.is_literal(names)
                    and all(each.arg == "ids" for each in keywords)
                    and len(rows) <= _MOST_ROWS
                ):
                    given = ast.literal_eval(names)
                    listed = given.replace(",", " ").split() if isinstance(given, str) else [*given]
                    is_bare = isinstance(given, str) and len(listed) == 1
                    if is_bare or (listed[1:] and all(map(_is_row, rows))):
                        return Table(call, listed, rows)
        return None


def _is_row(row: ast.expr) -> bool:
    is_param = isinstance(row, ast.Call) and called_name(row) == "param"
    return is_param or isinstance(row, ast.Tuple | ast.List)


@dataclass(eq=False)
class Point:
    routine: Routine
    statement: ast.stmt
    is_about_state: bool
    """False in a helper or an inner function, where only its own assertions are strengthened."""
    operands: dict[str, ast.expr] = field(default_factory=dict)
    """Parts of the statement, by the name that stands for each in a condition."""
    roots: dict[str, float] = field(default_factory=dict)
    """The expressions to look at, with their costs."""
    claims: list[tuple[str, str, str]] = field(default_factory=list)
    """Conditions that the statement itself suggests."""
    expectation: ast.Call | None = None
    """The call of `raises`, `suppress` or `warns`."""
    capture: str | None = None
    """The fixture from which the output is read here."""

    def __post_init__(self) -> None:
        statement = self.statement
        self.expectation = _expectation(statement)
        if self.expectation or isinstance(statement, ast.Try):
            self.roots[ERROR] = 0.2
        elif tested := operands.tested(statement):
            self._read(tested)
        for target in _assigned(statement):
            self.roots[ast.unparse(target)] = _ASSIGNED
        for chain in _chains(statement) if self.is_about_state else ():
            self.roots.setdefault(chain, _MENTIONED)

    def name_of(self, node: ast.expr) -> str:
        known = next((name for name, each in self.operands.items() if each is node), None)
        name = known or getattr(node, "id", None) or f"_gaze_{len(self.operands)}"
        self.operands.setdefault(name, node)
        return name

    def _read(self, tested: ast.expr) -> None:
        for leaf in operands.statement_leaves(tested):
            if not operands.is_literal(leaf):
                self.roots[self.name_of(leaf)] = 0
                for source in operands.sources_of(leaf):
                    self.roots.setdefault(self.name_of(source), _SOURCE)
        pair = operands.pair_of(tested)
        is_single = (isinstance(getattr(each, "value", 0), bool | None) for each in pair or ())
        if pair and not any(is_single) and not all(map(operands.is_literal, pair)):
            left, right = map(self.name_of, pair)
            self.claims += [(left, "==", right), (right, "in", left)]
            self.claims += [(left, "is", right)] * (not any(map(operands.is_literal, pair)))
        is_whole = not isinstance(tested, ast.Tuple) and operands.leaves(tested) != [tested]
        if is_whole and not operands.is_check(self.statement):
            self.claims.append((self.name_of(tested), "true", ""))

    @property
    def swallows(self) -> bool:
        """It lets an exception pass, without expecting one."""
        call = self.expectation
        return called_name(call) == "suppress" if call else isinstance(self.statement, ast.Try)

    @property
    def keys(self) -> list[str]:
        """Its own arguments and subscripts, by which the state might be asked for."""
        given = [
            node.slice if isinstance(node, ast.Subscript) else node.args[0]
            for node in ast.walk(self.statement)
            if isinstance(node, ast.Subscript) or (isinstance(node, ast.Call) and node.args)
        ]
        plain = (ast.unparse(n) for n in given if isinstance(n, ast.Name | ast.Constant))
        return list(dict.fromkeys(plain))[:_MOST_KEYS]


def routines_in(source: Source) -> Iterator[Definition]:
    pending: list[ast.AST] = [source.tree]
    while pending:
        for node in getattr(pending.pop(), "body", ()):
            if isinstance(node, Definition):
                yield node
            elif isinstance(node, ast.ClassDef | ast.If):
                pending.append(node)


def read_routine(source: Source, node: Definition, is_test: bool) -> Routine:
    routine = Routine(source, node, is_test)
    if any(
        "mark.xfail" in ast.unparse(getattr(each, "func", each)) for each in node.decorator_list
    ):
        return routine
    for statement, is_own in _statements(node.body, is_test):
        is_suggestive = operands.is_check(statement) or _expectation(statement)
        is_idle = isinstance(getattr(statement, "value", None), ast.Compare | ast.Tuple)
        is_wanted = is_own or is_suggestive or (isinstance(statement, ast.Expr) and is_idle)
        if is_wanted and _does_work(statement) and _stands_alone(source, statement):
            routine.points.append(Point(routine, statement, is_own))
    return routine


def _statements(body: list[ast.stmt], is_own: bool) -> Iterator[tuple[ast.stmt, bool]]:
    """Inner ones first. None where a failure would be swallowed, or an exception is due."""
    for statement in body:
        expectation = _expectation(statement)
        if isinstance(statement, ast.Try):
            blocks = [statement.orelse, *[statement.body] * (not statement.handlers)]
        elif expectation and called_name(expectation) in _RAISING:
            blocks = []
        else:
            blocks = [getattr(statement, name, []) for name in ("body", "orelse")]
        is_inner = isinstance(statement, Definition | ast.ClassDef)
        for block in blocks:
            yield from _statements(block, is_own and not is_inner)
        yield statement, is_own


def _does_work(statement: ast.stmt) -> bool:
    match statement:
        case ast.Try(handlers=[ast.ExceptHandler(body=[ast.Pass()])], orelse=[], finalbody=[]):
            return statement.body[0].lineno > statement.lineno
        case ast.Expr(ast.Constant() | ast.Yield() | ast.YieldFrom()):
            return False
        case ast.Assert() | ast.Expr() | ast.AugAssign() | ast.Delete():
            return True
        case ast.Assign() | ast.AnnAssign() | ast.With() | ast.AsyncWith() | ast.For():
            return any(isinstance(node, _WORK) for node in ast.walk(statement))
    return False


def _stands_alone(source: Source, statement: ast.stmt) -> bool:
    start, end = source.span(statement)
    before = source.raw[source.raw.rfind(b"\n", 0, start) + 1 : start]
    after = source.raw[end : source.raw.find(b"\n", end) % (len(source.raw) + 1)].strip()
    return not before.strip() and after[:1] in (b"", b"#")


def _expectation(statement: ast.stmt) -> ast.Call | None:
    match statement:
        case ast.With(items):
            calls = [each.context_expr for each in items]
        case ast.Expr(ast.Call(args=[_, _, *_]) as call) if called_name(call) in _RAISING[:2]:
            calls = [] if isinstance(call.args[1], ast.Starred) else [call]
        case _:
            return None
    for each in calls:
        is_expecting = isinstance(each, ast.Call) and called_name(each) in (*_RAISING, *_WARNING)
        if is_expecting and isinstance(each, ast.Call) and each.args:
            return None if isinstance(each.args[0], ast.Starred) else each
    return None


def expects_warning(call: ast.Call | None) -> bool:
    return call is not None and called_name(call) in _WARNING


def _assigned(statement: ast.stmt) -> Iterator[ast.expr]:
    targets = getattr(statement, "targets", None) or [getattr(statement, "target", None)]
    for target in () if isinstance(statement, ast.Delete | ast.For) else targets:
        for each in target.elts if isinstance(target, ast.Tuple | ast.List) else [target]:
            if _is_chain(each):
                yield each


def _is_chain(node: ast.AST | None) -> bool:
    if isinstance(node, ast.Attribute):
        return not node.attr.startswith("_") and _is_chain(node.value)
    return isinstance(node, ast.Name) and not node.id.startswith("_")


def _chains(statement: ast.stmt) -> Iterator[str]:
    """The variables that it mentions, and the attributes of `self`."""
    for node in ast.walk(statement):
        is_field = isinstance(node, ast.Attribute) and getattr(node.value, "id", "") == "self"
        if (is_field or isinstance(node, ast.Name)) and _is_chain(node):
            yield from {ast.unparse(node)} - {"self"}
