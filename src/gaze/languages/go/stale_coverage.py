"""What shows that coverage was measured on another text of a Go file."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator

from tree_sitter import Node

from gaze.languages.go.source import parse, text
from gaze.project.coverage_formats import Record

Position = tuple[int, int]

# A label and a bare brace can fall between two blocks.
_NOT_COUNTED = ("comment", "empty_statement", "labeled_statement", "block")


def signs_in_go(record: Record, content: bytes) -> Iterator[str]:
    root = parse(content)
    # A syntax error is reported elsewhere, and `//line` gives code the positions of another file.
    if root.has_error or b"\n//line " in content:
        return
    edges, statements = _positions(root)
    if not record.blocks:  # A report that was converted from a profile has only lines.
        unlisted = {line for line, _ in statements} - (record.measured or set())
        yield from (f"the statement on line {line} is not listed" for line in sorted(unlisted))
        return
    blocks = [block for block in record.blocks if block.statements]
    for block in blocks:
        for line, column in {block[:2], block[2:4]} - edges:
            yield f"no code starts or ends at line {line}, column {column}"
    starts = [block[:2] for block in blocks]
    found: Counter[int] = Counter()
    for position in statements:
        at = bisect_right(starts, position) - 1
        found[at] += 1
        if at < 0 or position >= blocks[at][2:4] or found[at] > blocks[at].statements:
            yield f"the statement on line {position[0]} is not listed"


def _positions(root: Node) -> tuple[set[Position], list[Position]]:
    """Where any piece of syntax starts or ends, and where each statement that Go counts starts."""
    edges, statements = set(), []
    pending = [root]
    while pending:
        node = pending.pop()
        if node.type.endswith("_declaration") and text(node.child_by_field_name("name")) == "_":
            continue  # Go measures nothing in a function that cannot be called.
        edges |= {_position(node.start_point), _position(node.end_point)}
        if node.type == "statement_list":
            counted = (c for c in node.named_children if c.type not in _NOT_COUNTED)
            statements += [_position(child.start_point) for child in counted]
        pending += node.children
    return edges, sorted(statements)


def _position(point: tuple[int, int]) -> Position:
    return point[0] + 1, point[1] + 1
