"""How much of a value an assertion pins, going by its form."""

import ast

from gaze.languages.python.assertion_spans import called_name
from gaze.model.code import Strictness

_OF_NAMES = {
    **dict.fromkeys(("isinstance", "issubclass", "type", "callable", "hasattr"), Strictness.TYPE),
    **dict.fromkeys(("__class__", "keys"), Strictness.TYPE),
    **dict.fromkeys(("len", "bool", "exists", "called", "call_count"), Strictness.SHAPE),
    **dict.fromkeys(("startswith", "endswith", "search", "match"), Strictness.TEXT),
    **dict.fromkeys(("isdigit", "isupper", "islower", "isalpha", "isalnum"), Strictness.TYPE),
}
_OF_RELATIONS = {
    **dict.fromkeys(("IsNotNone", "IsNot", "IsInstance", "NotIsInstance"), Strictness.TYPE),
    **dict.fromkeys(("IsNone", "NotEqual", "NotIn", "NotAlmostEqual"), Strictness.SHAPE),
    **dict.fromkeys(("Less", "LessEqual", "Greater", "GreaterEqual"), Strictness.SHAPE),
    **dict.fromkeys(("_called", "_called_once", "_not_called"), Strictness.SHAPE),
    **dict.fromkeys(("_awaited", "_awaited_once", "_not_awaited"), Strictness.SHAPE),
    **dict.fromkeys(("In", "Regex", "Contains", "StartsWith", "EndsWith"), Strictness.TEXT),
}
_OPPOSITES: dict[type, type] = {ast.Eq: ast.NotEq, ast.Is: ast.IsNot, ast.In: ast.NotIn}
_OPPOSITES |= {second: first for first, second in _OPPOSITES.items()}


def strictness_by_line(tree: ast.Module) -> dict[str, Strictness]:
    found = {}
    for node in ast.walk(tree):
        match node:
            case ast.Assert(test=test):
                found[str(node.lineno)] = of_test(test)
            case ast.With(items=[ast.withitem(ast.Call(args=[ast.Name(id=name), *_]))]):
                if name in ("Exception", "BaseException"):
                    found[str(node.lineno)] = Strictness.TYPE
            case ast.Expr(value=ast.Call() as call) if called_name(call).startswith("assert"):
                found[str(node.lineno)] = of_call(called_name(call)[len("assert") :], node)
    return found


def of_test(test: ast.expr, is_boolean: bool = False, holds: bool = True) -> Strictness:
    """Of `assert test`, or of `assert not test`. `is_boolean` if its value is known to be."""
    match test:
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            return of_test(operand, False, not holds)
        case ast.BoolOp(values=operands):
            return min(of_test(each, False, holds) for each in operands)
        case ast.Call(
            func=ast.Name(id="all" | "any"), args=[ast.GeneratorExp() | ast.ListComp() as each]
        ):
            return of_test(each.elt, False, holds)
        case ast.Compare(left=left, ops=[first, *_], comparators=[right, *_]):
            relation = type(first) if holds else _OPPOSITES.get(type(first))
            return min(_of_relation(relation, right), _of_operand(left), _of_operand(right))
    if _name_of(test) in _OF_NAMES:
        return _of_operand(test)
    return Strictness.VALUE if is_boolean or _name_of(test) == "isclose" else Strictness.SHAPE


def of_call(relation: str, statement: ast.stmt | None, is_boolean: bool = False) -> Strictness:
    """Of a call such as `assertEqual(a, b)`, where `relation` follows the word `assert`."""
    operands = getattr(getattr(statement, "value", None), "args", [])[:2]
    if relation in ("True", "False") and operands:
        return of_test(operands[0], is_boolean, relation == "True")
    return min([_OF_RELATIONS.get(relation, Strictness.VALUE), *map(_of_operand, operands)])


def _of_relation(relation: type | None, right: ast.expr) -> Strictness:
    is_none = isinstance(right, ast.Constant) and right.value is None
    if relation in (ast.Eq, ast.Is):
        return Strictness.SHAPE if is_none else Strictness.VALUE
    if relation is ast.IsNot or is_none:
        return Strictness.TYPE
    return Strictness.TEXT if relation is ast.In else Strictness.SHAPE


def _of_operand(operand: ast.expr) -> Strictness:
    match operand:
        case ast.List(elts=[]) | ast.Tuple(elts=[]) | ast.Dict(keys=[]) | ast.Constant(value=""):
            return Strictness.SHAPE
    return _OF_NAMES.get(_name_of(operand), Strictness.VALUE)


def _name_of(node: ast.expr) -> str:
    if isinstance(node, ast.Call):
        return getattr(node.func, "attr", None) or getattr(node.func, "id", "")
    name = getattr(node, "attr", "")
    return name if name in ("called", "call_count", "__class__") else ""
