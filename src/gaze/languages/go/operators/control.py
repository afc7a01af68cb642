"""The operators that edit branches and loops."""

from collections.abc import Iterator

from tree_sitter import Node

from gaze.languages.go.operators.change import (
    Change,
    bare,
    callee,
    part,
    parts,
    quoted,
    raw_text,
    replaced,
    statements_of,
    symbol,
)
from gaze.languages.go.operators.names import Names, enclosing_function
from gaze.languages.go.operators.precedence import as_operand, swapped
from gaze.languages.go.operators.statements import must_terminate, removed
from gaze.languages.go.source import text

CASES = ("expression_case", "type_case", "communication_case", "default_case")
_OTHER_BOUND = {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}
_NUMERIC_TYPES = {"byte", "rune", "float32", "float64"} | {
    f"{sign}int{bits}" for sign in ("", "u") for bits in ("", 8, 16, 32, 64)
}


def branch(node: Node, names: Names) -> Iterator[Change]:
    condition, otherwise = part(node, "condition"), node.child_by_field_name("alternative")
    start, end, shown = condition.start_byte, condition.end_byte, quoted(condition)
    # `comparison` and `unary` negate the others.
    if symbol(bare(condition)) not in (*_OTHER_BOUND, "==", "!=", "!"):
        yield Change("branch", start, end, b"!" + as_operand(condition, "!"), f"negates `{shown}`")
    must_stay = b"\n" in raw_text(condition) or names.are_needed([condition])
    for value, joint in (("true", "||"), ("false", "&&")):
        rest = f" {joint} ".encode() + as_operand(condition, joint) if must_stay else b""
        yield Change("branch", start, end, value.encode() + rest, f"forces `{shown}` to `{value}`")
    # With no `else`, forcing the condition to `false` has dropped the block.
    if otherwise and not must_terminate(node):
        yield from _emptied("branch", part(node, "consequence"), names, "the `if` block")
        yield from _emptied("branch", otherwise, names, "the `else` block")


def case(node: Node, names: Names) -> Iterator[Change]:
    only_leaves = [text(each) for each in statements_of(node)] == ["break"]
    if not (only_leaves or must_terminate(node)):
        yield from _emptied("branch", node, names, "the case")


def loop(node: Node, names: Names) -> Iterator[Change]:
    header = parts(node)[0]
    condition = header.child_by_field_name("condition") or header
    if condition.type == "binary_expression" and symbol(condition) in _OTHER_BOUND:
        yield swapped("loop", condition, _OTHER_BOUND[symbol(condition)])
    # Any other loop needs its body in order to end.
    if header.type == "range_clause" or (
        condition != header and header.child_by_field_name("update")
    ):
        yield from _emptied("loop", part(node, "body"), names, "the loop")


def jump(node: Node, names: Names) -> Iterator[Change]:
    holder = node.parent.parent if node.parent else None
    if holder is None or node not in statements_of(holder):
        return
    ends_loop = holder.parent is not None and holder.parent.type == "for_statement"
    is_implied = text(node) == ("break" if holder.type in CASES else ends_loop and "continue")
    if not (is_implied and statements_of(holder)[-1] == node):
        yield removed("loop", [node], names, f"deletes `{quoted(node)}`")


def recursion(node: Node, names: Names) -> Iterator[Change]:
    function = enclosing_function(node)
    if function is None or callee(node) != _own_name(function):
        return
    is_value = node.parent is not None and not node.parent.type.endswith("_statement")
    result_type = text(function.child_by_field_name("result")).strip("()").rpartition(" ")[2]
    is_numeric = result_type in _NUMERIC_TYPES and "," not in text(part(function, "result"))
    if is_value and is_numeric and b"\n" not in raw_text(node) and not names.are_needed([node]):
        yield replaced("loop", node, "0")


def _own_name(function: Node) -> str:
    """As it would call itself."""
    receivers = parts(function.child_by_field_name("receiver"))
    return ".".join(text(each.child_by_field_name("name")) for each in (*receivers, function))


def _emptied(operator: str, holder: Node, names: Names, what: str) -> Iterator[Change]:
    statements = [each for each in statements_of(holder) if each.type != "fallthrough_statement"]
    if statements:
        yield removed(operator, statements, names, f"empties {what}")
