"""The places in a test file at which an assertion could go."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from tree_sitter import Node

from gaze.fix.go.product import Product
from gaze.fix.go.syntax import ASSIGNMENTS, assigned, callee, calls, declared, field, items, of_type
from gaze.languages.go.inference.assertions import CASES, FAILURES, library_check
from gaze.languages.go.source import Source, first_line, last_line, text

RESULT = "gazeResult"
"""With its position, the name of a result that the test does not bind."""
_TEST = re.compile(r"(?!TestMain$)Test(?![a-z])\w*")
_DRAWS = re.compile(r"\brand\.")
_MOST_VARIABLES = 12
_SPOTTED = (*ASSIGNMENTS, "expression_statement", "if_statement", "for_statement")
_SWITCHES = ("expression_switch_statement", "type_switch_statement")


@dataclass(frozen=True)
class Scope:
    source: Source
    function: Node
    tester: str
    """The name of the `*testing.T`, or of a testify suite."""
    is_suite: bool
    variables: tuple[str, ...] = ()
    loop: Node | None = None
    """The outermost."""
    loop_tester: str = ""
    row: tuple[str, ...] = ()
    """The variables of the loops."""
    is_table: bool = False
    """Each loop ranges over cases."""
    setup: tuple[Node, ...] = ()
    """The statements of the loops that come before."""


@dataclass(eq=False)
class Spot:
    """After a statement, and after the checks that follow it at once."""

    scope: Scope
    statement: Node
    following: list[Node]
    roots: list[str]
    """The variables to look at."""
    call: Node | None = None
    """One with results that the test discards, or hands straight to an assertion."""
    results: int = 0
    is_else: bool = False
    """A new last branch of an `if`, to see the variables that it declares."""

    @property
    def last(self) -> Node:
        return self.following[-1] if self.following else self.statement

    @property
    def simple(self) -> Node:
        """The statement, or that in its header."""
        return self.statement.child_by_field_name("initializer") or self.statement

    @property
    def left(self) -> list[str]:
        """What the results are bound to now."""
        return list(map(text, assigned(self.simple))) or ["_"] * self.results

    @property
    def unbound(self) -> list[str]:
        left = self.left if self.call else []
        return [f"{RESULT}{position}" for position, name in enumerate(left) if name == "_"]

    @property
    def is_hoisted(self) -> bool:
        """Its call is part of an assertion, and moves to a line before that."""
        is_binding = self.statement.type in ASSIGNMENTS or self.is_else
        return bool(self.call) and not is_binding and items(self.statement) != [self.call]

    def binding(self, names: dict[str, str]) -> list[tuple[int, int, str]]:
        """The ranges of bytes to replace, so that these of the unbound results have names."""
        if not (self.call and names):
            return []
        start, call = self.simple.start_byte, self.call
        left = ", ".join(names.get(f"{RESULT}{n}", name) for n, name in enumerate(self.left))
        if self.is_hoisted:
            return [(start, start, f"{left} := {text(call)}\n"), (*call.byte_range, left)]
        return [(start, call.start_byte, f"{left} := ")]


def find_spots(source: Source, product: Product) -> Iterator[Spot]:
    for function in items(source.root):
        body = function.child_by_field_name("body")
        # What follows from the test's own random draws is not worth pinning.
        if not body or not _TEST.fullmatch(field(function, "name")) or _DRAWS.search(text(body)):
            continue
        receivers = items(function.child_by_field_name("receiver"))
        suite = field(receivers[0], "name") if receivers and b"/suite" in source.raw else ""
        if (tester := _tester(function) or suite) not in ("", "_"):
            scope = Scope(source, function, tester, tester == suite)
            yield from _Finder(product).block(items(body), scope)


def _tester(function: Node) -> str:
    parameters = items(function.child_by_field_name("parameters"))
    return next((field(p, "name") for p in parameters if field(p, "type") == "*testing.T"), "")


def is_assertion(statement: Node, scope: Scope) -> bool:
    if statement.type == "if_statement":
        consequence = items(statement.child_by_field_name("consequence"))
        return any(e.type != "if_statement" and is_assertion(e, scope) for e in consequence)
    call = next(calls(statement), None) if statement.type == "expression_statement" else None
    if not call:
        return False
    owner, name = re.split(r"[.(]", field(call, "function"))[0], callee(call)
    is_library = owner in ("assert", "require", scope.tester) and library_check(name)
    return bool(is_library) or (owner == scope.tester and name in FAILURES)


def has_own_lines(node: Node, raw: bytes) -> bool:
    before = raw[node.start_byte - node.start_point[1] : node.start_byte]
    after = raw[node.end_byte : raw.find(b"\n", node.end_byte)].strip()
    return not before.strip() and (not after or after.startswith(b"//"))


class _Finder:
    def __init__(self, product: Product) -> None:
        self._product = product

    def block(self, statements: Sequence[Node], scope: Scope) -> Iterator[Spot]:
        own: list[str] = []
        done = 0
        for position, statement in enumerate(statements):
            yield from self._within(statement, scope)
            names = declared(statement)
            own += names
            # A table is what the test knows already.
            is_table = field(statement, "right").startswith(("[]struct", "map[string]struct"))
            kept = (name for name in scope.variables if name not in names)
            after = replace(scope, variables=(*kept, *([] if is_table else names)))
            is_spot = statement.type in (*_SPOTTED, *_SWITCHES) and any(calls(statement))
            if is_spot and position >= done and has_own_lines(statement, scope.source.raw):
                following = list(self._checks(statements[position + 1 :], scope))
                done = position + 1 + len(following)
                yield from self._after(statement, following, after, own)
            scope = replace(after, setup=(*scope.setup, statement)) if scope.loop else after

    def _checks(self, statements: Sequence[Node], scope: Scope) -> Iterator[Node]:
        for statement in statements:
            is_plain = not field(statement, "initializer") and not self._first_call(statement)
            is_check = is_assertion(statement, scope) and has_own_lines(statement, scope.source.raw)
            if not (is_plain and is_check):
                return
            yield statement

    def _first_call(self, assertion: Node) -> Node | None:
        """Into the project, if nothing else has to happen before it."""
        header = assertion.child_by_field_name("condition") or assertion
        inner = list(calls(header))[header == assertion :]
        call = next((each for each in inner if callee(each) in self._product.functions), None)
        if not call or first_line(call) != last_line(call):
            return None
        before = (header.text or b"")[: call.start_byte - header.start_byte]
        return None if re.search(rb"&&|\|\||\)", before) else call

    def _after(
        self, statement: Node, following: list[Node], scope: Scope, own: list[str]
    ) -> Iterator[Spot]:
        roots = [name for name in scope.variables if name not in scope.row][-_MOST_VARIABLES:]
        spot, first = Spot(scope, statement, following, roots), next(calls(statement))
        if statement.type in ASSIGNMENTS:
            left = list(map(text, assigned(statement)))
            # `:=` would hide a variable of an outer block.
            is_local = statement.type == ASSIGNMENTS[0] or {*left} <= {"_", *own}
            if (
                is_local
                and "_" in left
                and items(statement.child_by_field_name("right")) == [first]
            ):
                spot.call, spot.results = first, len(left)
        elif is_assertion(statement, scope):
            if statement.child_by_field_name("initializer"):
                yield from self._as_else(statement, scope)
            elif field(statement, "condition") or callee(first) not in FAILURES:
                spot.call, spot.results = self._first_call(statement), 1
        elif statement.type == "expression_statement" and items(statement) == [first]:
            if field(first, "function").partition(".")[0] in (scope.tester, "fmt", "panic"):
                return
            spot.results = max(map(len, self._product.results(callee(first))), default=1)
            is_short = first_line(first) == last_line(first) or not of_type(first, "func_literal")
            spot.call = first if spot.results and is_short else None
        yield spot

    def _as_else(self, statement: Node, scope: Scope) -> Iterator[Spot]:
        start, branch = statement.child_by_field_name("initializer"), statement
        while other := branch.child_by_field_name("alternative"):
            branch = other
        closing = scope.source.raw[statement.end_byte - statement.end_point[1] : statement.end_byte]
        if start and branch.type == "if_statement" and closing.strip() == b"}":
            roots = [name for name in map(text, assigned(start)) if name.isidentifier()]
            spot = Spot(scope, statement, [], [name for name in roots if name != "_"], is_else=True)
            right = items(start.child_by_field_name("right"))
            if start.type == ASSIGNMENTS[0] and [e.type for e in right] == ["call_expression"]:
                spot.call, spot.results = right[0], len(roots)
            yield spot

    def _within(self, node: Node, scope: Scope) -> Iterator[Spot]:
        if node.type == "for_statement":
            yield from self.block(items(node.child_by_field_name("body")), _in_loop(node, scope))
        elif node.type == "block":
            yield from self.block(items(node), scope)
        elif node.type == "if_statement":
            if start := node.child_by_field_name("initializer"):
                scope = replace(scope, setup=(*scope.setup, start))
            for name in ("consequence", "alternative"):
                if branch := node.child_by_field_name(name):
                    yield from self._within(branch, scope)
        elif node.type in _SWITCHES:
            for case in (each for each in items(node) if each.type in CASES):
                colon = next(each for each in case.children if each.type == ":")
                body = [each for each in items(case) if each.start_byte > colon.start_byte]
                yield from self.block(body, scope)
        elif node.type == "expression_statement" and (call := next(calls(node), None)):
            for each in items(call.child_by_field_name("arguments")):
                if each.type == "func_literal" and (tester := _tester(each)) not in ("", "_"):
                    inner = replace(scope, tester=tester, is_suite=False)
                    yield from self.block(items(each.child_by_field_name("body")), inner)


def _in_loop(loop: Node, scope: Scope) -> Scope:
    clause = items(loop)[0]
    is_range = clause.type == "range_clause"
    names = declared(clause if is_range else clause.child_by_field_name("initializer"))
    cases = clause.child_by_field_name("right") if is_range else None
    is_table = cases is not None and cases.type in ("identifier", "composite_literal")
    return replace(
        scope,
        loop=scope.loop or loop,
        loop_tester=scope.loop_tester or scope.tester,
        row=(*(name for name in scope.row if name not in names), *names),
        is_table=is_table and (scope.is_table or not scope.loop),
    )
