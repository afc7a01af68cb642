"""The types that syntax alone shows, which rule some operators out."""

from enum import Enum, auto

from tree_sitter import Node

from gaze.languages.go.operators.change import bare, callee, part, symbol
from gaze.languages.go.operators.names import Names
from gaze.languages.go.source import text


class Kind(Enum):
    STRING = auto()
    FLOAT = auto()
    UNORDERED = auto()
    """Has `==` but no `<`."""


_BY_SYNTAX = {
    **dict.fromkeys(("interpreted_string_literal", "raw_string_literal"), Kind.STRING),
    "float_literal": Kind.FLOAT,
    **dict.fromkeys(("nil", "true", "false", "composite_literal"), Kind.UNORDERED),
    **dict.fromkeys(("pointer_type", "channel_type", "interface_type"), Kind.UNORDERED),
}
_BY_TYPE_OR_CALLEE = {
    **dict.fromkeys(("string", "fmt.Sprint", "fmt.Sprintf", "strconv.Itoa"), Kind.STRING),
    **dict.fromkeys(("float32", "float64"), Kind.FLOAT),
    **dict.fromkeys(("bool", "error", "any", "errors.New", "fmt.Errorf"), Kind.UNORDERED),
}
_GIVE_BOOL = ("==", "!=", "<", "<=", ">", ">=", "&&", "||", "!")
_MOST_STEPS = 200


def kind_of(expression: Node, names: Names) -> Kind | None:
    pending = [expression]
    for _ in range(_MOST_STEPS):  # Package-level declarations may refer to each other in a circle.
        if not pending:
            break
        node = bare(pending.pop())
        if kind := _BY_SYNTAX.get(node.type) or _BY_TYPE_OR_CALLEE.get(_type_name(node)):
            return kind
        if symbol(node) in _GIVE_BOOL:
            return Kind.UNORDERED
        if node.type == "binary_expression":
            pending += part(node, "left"), part(node, "right")
        elif node.type == "identifier" and (binding := names.binding(node)):
            pending += filter(None, [binding.type or binding.value])
    return None


def operand_kinds(node: Node, names: Names) -> set[Kind | None]:
    sides = part(node, "left"), part(node, "right")
    operands = (each.children[0] if each.type == "expression_list" else each for each in sides)
    return {kind_of(each, names) for each in operands}


def _type_name(node: Node) -> str:
    return text(node) if node.type == "type_identifier" else callee(node)
