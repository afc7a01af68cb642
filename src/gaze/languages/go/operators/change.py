"""One replacement of text, and the small readings of syntax that every operator needs."""

import re
from typing import NamedTuple

from tree_sitter import Node

from gaze.languages.findings import shortened
from gaze.languages.go.source import text

_WOULD_FUSE = re.compile(rb"\w\w|[-+*/%&|^<>=!][-+*/&^<>=]")


class Change(NamedTuple):
    operator: str
    start: int
    end: int
    text: bytes
    description: str
    subject: int | None = None
    """The offset of what it is about, if the edit has to start before that."""

    def spaced(self, raw: bytes) -> "Change":
        """Keep it from fusing with a neighbour into another token, as `a>-b` would to `a<-b`."""
        before, after = raw[self.start - 1 : self.start], raw[self.end : self.end + 1]
        new = self.text
        if _WOULD_FUSE.fullmatch(before + (new[:1] or after)):
            new = b" " + new
        if _WOULD_FUSE.fullmatch(new[-1:] + after):
            new += b" "
        return self._replace(text=new)


def replaced(operator: str, node: Node, new: str) -> Change:
    description = f"replaces `{quoted(node)}` with `{new}`"
    return Change(operator, node.start_byte, node.end_byte, new.encode(), description)


def quoted(node: Node) -> str:
    return shortened(" ".join(text(node).split()))


def raw_text(node: Node) -> bytes:
    return node.text or b""


def part(node: Node, field: str) -> Node:
    """A field that the grammar always gives, in code that parses."""
    child = node.child_by_field_name(field)
    assert child is not None
    return child


def parts(node: Node | None) -> list[Node]:
    return [each for each in node.named_children if each.type != "comment"] if node else []


def statements_of(holder: Node | None) -> list[Node]:
    """Those of a block or a case."""
    lists = (each for each in parts(holder) if each.type == "statement_list")
    return [each for each in parts(next(lists, None)) if each.type != "empty_statement"]


def bare(node: Node) -> Node:
    while node.type == "parenthesized_expression":
        node = parts(node)[0]
    return node


def symbol(node: Node) -> str:
    return text(node.child_by_field_name("operator"))


def callee(node: Node) -> str:
    return text(part(node, "function")) if node.type == "call_expression" else ""


def number(node: Node) -> float | None:
    """The value of a literal integer or float."""
    node = bare(node)
    digits = text(node).replace("_", "").lower()
    try:
        if node.type == "int_literal":
            return int(digits, 8 if re.fullmatch(r"0\d+", digits) else 0)
        if node.type == "float_literal":
            return float.fromhex(digits) if digits.startswith("0x") else float(digits)
    except (ValueError, OverflowError):
        pass  # Such as `08`, which the grammar takes and the compiler does not.
    return None
