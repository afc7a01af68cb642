"""One case of a table, written out as the statements that lead to a spot."""

from collections.abc import Collection, Mapping

from tree_sitter import Node

from gaze.fix.go.observations import Views, views
from gaze.fix.go.spots import RESULT, Spot, has_own_lines, is_assertion
from gaze.fix.go.syntax import ASSIGNMENTS, assigned, calls, declared, field, names_in
from gaze.languages.go.source import text

_SIMPLE = (*ASSIGNMENTS, "expression_statement", "var_declaration")
_LONGEST_LINE = 120
ERROR_GUARD = "if err != nil {"
"""A line that stands for the check of a step that only prepares."""


def replay(
    spot: Spot, row: str, roots: Collection[str], names: Mapping[str, str] | None = None
) -> list[str] | None:
    """None if the statements cannot stand alone. `names` are for the unbound results."""
    scope, cells = spot.scope, views(row)
    if not scope.loop or not has_own_lines(scope.loop, scope.source.raw):
        return None
    is_asserting = spot.is_hoisted or is_assertion(spot.simple, scope)
    value = spot.call or (None if is_asserting else spot.simple.child_by_field_name("right"))
    value = value or (spot.simple if spot.simple.type == "expression_statement" else None)
    if not value or (is_asserting and not spot.call):
        return None
    results = {name: (names or {}).get(name, name) for name in roots if name.startswith(RESULT)}
    kept = [
        results.get(f"{RESULT}{position}", name if name in roots else "_")
        for position, name in enumerate(
            spot.left if spot.call else map(text, assigned(spot.simple))
        )
    ]
    lines = [_line(kept, value, cells, scope.row)]
    needed = ({*roots} - {*kept, *results} | names_in(value)) - {*scope.row, scope.tester}
    for statement in reversed(scope.setup):
        left = list(map(text, assigned(statement)))
        # One such as `tc := tc` changes nothing.
        if is_assertion(statement, scope) or (left and {*left} <= {*scope.row}):
            continue
        own = {name for each in scope.setup for name in declared(each)}
        is_read = bool(left) and {*left} <= {*declared(statement), "_"}
        touches = needed & {*left} if is_read else needed & own & names_in(statement)
        if not touches or (statement.type == "if_statement" and not _has_effect(statement)):
            continue
        if statement.type not in _SIMPLE:
            return None
        right = statement.child_by_field_name("right")
        if is_read and right:
            is_guarded = left[-1] == "err" and "err" not in needed
            lines += [ERROR_GUARD] * is_guarded
            bound = [n if n in needed or (is_guarded and n == "err") else "_" for n in left]
            lines.append(_line(bound, right, cells, scope.row))
        else:
            lines.append(_line([], statement, cells, scope.row))
        needed = needed - {*declared(statement)} | names_in(
            right if is_read and right else statement
        )
        needed -= {*scope.row, scope.tester}
    return _redeclared(lines[::-1]) if all(lines) else None


def _has_effect(branch: Node) -> bool:
    """One such as `if tc.err { continue }` has none on a case that gets past it."""
    body = branch.child_by_field_name("consequence") or branch
    return any(calls(body)) or "=" in text(body) or bool(field(branch, "alternative"))


def _line(left: list[str], value: Node, cells: Views, row: Collection[str]) -> str:
    """Empty if a cell has no literal."""
    code = _filled(value, cells, row)
    line = f"{', '.join(left)} := {code}" if {*left} - {"_"} else code
    return line if "\0" not in line and "\n" not in line and len(line) <= _LONGEST_LINE else ""


def _filled(node: Node, cells: Views, row: Collection[str]) -> str:
    if node.type in ("identifier", "selector_expression") and (cell := cells.get(text(node))):
        if cell.literal and cell.kind != "varying":
            return f"[]byte({cell.literal})" if cell.kind == "bytes" else cell.literal
        return "\0"
    if node.type == "identifier" and text(node) in row:
        is_key = node.parent and node.parent.next_sibling and node.parent.next_sibling.type == ":"
        return text(node) if is_key else "\0"
    raw, pieces, done = node.text or b"", [], 0
    for child in node.named_children:
        pieces.append(raw[done : child.start_byte - node.start_byte].decode(errors="replace"))
        pieces.append(_filled(child, cells, row))
        done = child.end_byte - node.start_byte
    return "".join([*pieces, raw[done:].decode(errors="replace")])


def _redeclared(lines: list[str]) -> list[str]:
    """Go wants a new variable on the left of each `:=`."""
    known, found = {"_"}, []
    for line in lines:
        left, operator, _ = line.partition(" := ")
        names = set(left.split(", ")) if operator else set()
        found.append(line.replace(" := ", " = ", 1) if operator and names <= known else line)
        known |= names
    return found
