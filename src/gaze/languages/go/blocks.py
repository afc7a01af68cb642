"""A Go file's outermost functions, and their statements in the blocks that `go test -cover` has."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cache, cached_property
from typing import NamedTuple

from tree_sitter import Node, Query, QueryCursor

from gaze.languages.go.functions import declarations
from gaze.languages.go.source import GO, Source, first_line, last_line, text
from gaze.project.digests import digest

_BREAKABLE = (
    *("for_statement", "expression_switch_statement", "type_switch_statement"),
    "select_statement",
)
_COMPOUND = (*_BREAKABLE, "if_statement")
_JUMPS = ("break_statement", "continue_statement", "goto_statement", "fallthrough_statement")
_ENDS_A_BLOCK = frozenset({*_COMPOUND, *_JUMPS, "block", "labeled_statement"})
_DECLARATIONS = ("function_declaration", "method_declaration")


class Block(NamedTuple):
    """Statements that run together."""

    start: int
    end: int
    """Offsets, which take in the blocks within its last statement."""
    first_line: int
    last_line: int
    """These do not."""
    statements: int
    is_else_if: bool = False


@cache
def _query() -> Query:
    return Query(
        GO,
        "[(block) (expression_case) (type_case) (communication_case) (default_case)] @list "
        "(func_literal) @literal (if_statement alternative: (if_statement) @else_if) "
        "(go_statement (call_expression function: (func_literal body: (block) @spawned)))",
    )


def mark_of(file: str, name: str) -> int:
    return int(digest(file, name)[:14], 16)


class OuterFunction:
    """A declaration, or a function literal outside any."""

    def __init__(self, file: str, name: str, node: Node) -> None:
        self.name = name
        self.node = node
        self.mark = mark_of(file, name)
        body = node.child_by_field_name("body")
        assert body
        self.body = body

    @cached_property
    def blocks(self) -> list[Block]:
        """In the order of the text, so the first is run by every call."""
        body = self.body
        if body.has_error:
            count = len(_statements(body))
            return [
                Block(body.start_byte + 1, body.end_byte, first_line(body), last_line(body), count)
            ]
        found = QueryCursor(_query()).captures(body)
        literals = sorted((node.start_byte, first_line(node)) for node in found.get("literal", ()))
        blocks = [block for node in found["list"] for block in _blocks_of(node, literals)]
        blocks += (
            Block(node.start_byte, node.end_byte, first_line(node), _header_end(node), 1, True)
            for node in found.get("else_if", ())
        )
        return sorted(blocks)

    def goroutine_starts(self) -> set[int]:
        """The positions of the blocks with which a `go func() {…}()` begins."""
        bodies = QueryCursor(_query()).captures(self.body).get("spawned", ())
        starts = {body.start_byte + 1 for body in bodies}
        return {at for at, block in enumerate(self.blocks) if block.start in starts}

    def block_at(self, offset: int) -> int:
        """The position of a block that has run whenever the code at this offset does."""
        if b"goto" in (self.body.text or b""):
            return 0
        spans = enumerate(self.blocks)
        return max((at for at, block in spans if block.start <= offset < block.end), default=0)


class CodeFile:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.functions = sorted(_outer_functions(source), key=lambda each: each.node.start_byte)
        self._starts = [function.node.start_byte for function in self.functions]

    def function_at(self, offset: int) -> OuterFunction | None:
        position = bisect_right(self._starts, offset) - 1
        is_inside = position >= 0 and offset < self.functions[position].node.end_byte
        return self.functions[position] if is_inside else None

    @property
    def package_clause(self) -> str:
        nodes = self.source.root.named_children
        return next((text(node) for node in nodes if node.type == "package_clause"), "")


def _outer_functions(source: Source) -> Iterator[OuterFunction]:
    for name, node in declarations(source):
        if node.type in _DECLARATIONS and node.parent == source.root:
            yield OuterFunction(source.file, name, node)
    count = 0
    for node in source.root.named_children:
        if node.type == "var_declaration" and b"func" in (node.text or b""):
            end = 0
            literals = QueryCursor(_query()).captures(node).get("literal", [])
            for literal in sorted(literals, key=lambda each: each.start_byte):
                if literal.start_byte >= end:
                    count, end = count + 1, literal.end_byte
                    yield OuterFunction(source.file, f"func#{count}", literal)


def _statements(holder: Node) -> list[Node]:
    lists = (child for child in holder.named_children if child.type == "statement_list")
    return [node for each in lists for node in each.named_children if node.type != "comment"]


def _header_end(statement: Node) -> int:
    return first_line(next(each for each in statement.children if each.type in ("block", "{")))


def _blocks_of(holder: Node, literals: list[tuple[int, int]]) -> Iterator[Block]:
    """`literals` has the offset and the line of each function literal."""
    opening = next(child for child in holder.children if child.type in ("{", ":"))
    start, line, count = opening.end_byte, first_line(opening), 0
    pending = _statements(holder)[::-1]
    if not pending:
        yield Block(start, holder.end_byte, line, line, 0)
    while pending:
        statement, count = pending.pop(), count + 1
        end, end_line = statement.end_byte, last_line(statement)
        is_last = statement.type in _ENDS_A_BLOCK or _is_panic(statement)
        if statement.type == "labeled_statement":
            inner = [each for each in statement.named_children[1:] if each.type != "comment"]
            if inner and inner[0].type in _BREAKABLE:
                statement = inner[0]
            else:
                pending += inner
                end, end_line = statement.start_byte, first_line(statement)
        if statement.type in _COMPOUND:
            end_line = _header_end(statement)
        elif statement.type == "block":
            end, end_line = statement.start_byte, first_line(statement)
        position = bisect_left(literals, (statement.start_byte, 0))
        if position < len(literals) and literals[position][0] < end:
            is_last, end_line = True, min(end_line, literals[position][1])
        if is_last or not pending:
            if start < end:
                yield Block(start, end, line, end_line, count)
            if pending:
                start, line, count = pending[-1].start_byte, first_line(pending[-1]), 0


def _is_panic(statement: Node) -> bool:
    call = statement.named_child(0) if statement.type == "expression_statement" else None
    return call is not None and text(call.child_by_field_name("function")) == "panic"
