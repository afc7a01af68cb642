"""What a statement of a test computes, and what it says about it."""

import ast
from collections.abc import Iterator

from gaze.languages.python.assertion_spans import called_name

_TYPE_TESTS = ("isinstance", "type", "bool", "callable", "hasattr")
_CONVERSIONS = ("len", "list", "tuple", "set", "dict", "sorted", "str")
_UNARY = {"assertTrue": "a", "assertFalse": "not a"}
_UNARY |= {"assertIsNone": "a is None", "assertIsNotNone": "a is not None"}
_BINARY = {
    **{"assertEqual": ast.Eq, "assertNotEqual": ast.NotEq, "assertIs": ast.Is},
    **{"assertIsNot": ast.IsNot, "assertIn": ast.In, "assertNotIn": ast.NotIn},
    **{"assertLess": ast.Lt, "assertLessEqual": ast.LtE},
    **{"assertGreater": ast.Gt, "assertGreaterEqual": ast.GtE},
}


def is_check(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(ast.Call() as call):
            return called_name(call).lstrip("_").startswith(("assert", "fail"))
    return isinstance(statement, ast.Assert)


def tested(statement: ast.stmt) -> ast.expr | None:
    """What it asserts or throws away. A call of unittest's is put as `assert` would have it."""
    if isinstance(statement, ast.Assert):
        return statement.test
    if not isinstance(statement, ast.Expr):
        return None
    call = statement.value
    if not (isinstance(call, ast.Call) and is_check(statement)):
        return call
    name, given = called_name(call), call.args
    if name in _BINARY and given[1:]:
        return ast.Compare(given[0], [_BINARY[name]()], given[1:2])
    if name == "assertIsInstance" and given[1:]:
        return ast.Call(ast.Name("isinstance"), given[:2], [])
    if name in _UNARY and given:
        is_of_none = name.endswith("None")
        return (
            ast.Compare(given[0], [ast.IsNot()], [ast.Constant(None)]) if is_of_none else given[0]
        )
    return ast.Tuple([each for each in given[:2] if not isinstance(each, ast.Starred)])


def _builtin(node: ast.AST, names: tuple[str, ...]) -> ast.expr | None:
    """The first argument, if it is a call of one of these."""
    match node:
        case ast.Call(ast.Name(name), [first, *_]) if name in names:
            return None if isinstance(first, ast.Starred | ast.GeneratorExp) else first
    return None


def leaves(node: ast.expr) -> list[ast.expr]:
    """The values that it compares or tests, from left to right."""
    match node:
        case ast.Compare(left, _, others):
            inner = [left, *others]
        case ast.BoolOp(ast.And(), values):
            inner = values
        case ast.UnaryOp(ast.Not(), operand):
            inner = [operand]
        case _ if first := _builtin(node, _TYPE_TESTS):
            inner = [first]
        case _:
            return [node]
    return [leaf for each in inner for leaf in leaves(each)]


def statement_leaves(node: ast.expr) -> list[ast.expr]:
    sides = node.elts if isinstance(node, ast.Tuple) else [node]
    return [leaf for side in sides if not isinstance(side, ast.Starred) for leaf in leaves(side)]


def sources_of(leaf: ast.expr) -> Iterator[ast.expr]:
    """The results that it takes only a part of: `f()` in `len(f().items)`."""
    node: ast.expr | None = leaf
    while node:
        match node:
            case ast.Attribute(inner) | ast.Subscript(inner):
                node = inner
            case ast.Call(ast.Attribute(inner, "startswith" | "endswith")):
                node = inner
            case _:
                node = _builtin(node, _CONVERSIONS)
        if node and (isinstance(node, ast.Call | ast.Await) or _is_direct(leaf, node)):
            yield node


def _is_direct(leaf: ast.expr, node: ast.expr) -> bool:
    return isinstance(leaf, ast.Call) and node in (*leaf.args, getattr(leaf.func, "value", None))


def pair_of(node: ast.expr) -> tuple[ast.expr, ast.expr] | None:
    """Two values that it sets side by side, without what it does to both alike."""
    match node:
        case ast.Compare(left, [_], [right]) | ast.Tuple([left, right]):
            pass
        case _:
            return None
    while _is_wrapped_alike(left, right):
        left, right = left.args[0], right.args[0]  # type: ignore[attr-defined]
    is_whole = all(leaves(each) == [each] for each in (left, right))
    is_starred = any(isinstance(each, ast.Starred) for each in (left, right))
    return (left, right) if is_whole and not is_starred else None


def _is_wrapped_alike(left: ast.expr, right: ast.expr) -> bool:
    if not (isinstance(left, ast.Call) and isinstance(right, ast.Call)):
        return False
    rests = [list(map(ast.dump, (call.func, *call.args[1:]))) for call in (left, right)]
    return rests[0] == rests[1] and all(_builtin(c, (*_TYPE_TESTS, "len")) for c in (left, right))


def is_literal(node: ast.expr) -> bool:
    try:
        ast.literal_eval(node)
    except (ValueError, TypeError):
        return False
    return True


def is_repeatable(node: ast.expr) -> bool:
    """Whether to compute it again is harmless, and reads well."""
    active = ast.Call | ast.Await | ast.NamedExpr | ast.Yield | ast.YieldFrom
    return not any(isinstance(n, active) and not _builtin(n, ("len",)) for n in ast.walk(node))


def tests_type(node: ast.expr) -> bool:
    """Whether it could tell two equal values apart, other than None from the rest."""
    for each in _scaffolding(node):
        match each:
            case ast.Call(ast.Name("isinstance"), [_, kind]) if ast.unparse(kind) == "type(None)":
                continue
            case ast.Compare(_, [ast.Is() | ast.IsNot()], [ast.Constant(None)]):
                continue
            case ast.Call(ast.Name(name)) if name != "bool":
                return True
            case ast.Compare(ops=ops) if any(isinstance(op, ast.Is | ast.IsNot) for op in ops):
                return True
    return False


def tests_only_presence(node: ast.expr) -> bool:
    """Whether all that it asks of its values is if they are None."""
    for each in _scaffolding(node):
        if isinstance(each, ast.Compare) and not isinstance(each.ops[0], ast.Is | ast.IsNot):
            if any(leaves(side) == [side] for side in (each.left, *each.comparators)):
                return False
        elif not isinstance(each, ast.Compare | ast.Call):
            return False
    return leaves(node) != [node] and not tests_type(node)


def _scaffolding(node: ast.expr) -> Iterator[ast.AST]:
    """The nodes above the leaves."""
    ends, pending = leaves(node), [node]
    while pending:
        if (each := pending.pop()) not in ends:
            yield each
            children = each.args[:1] if isinstance(each, ast.Call) else ast.iter_child_nodes(each)
            pending += (child for child in children if isinstance(child, ast.expr))
