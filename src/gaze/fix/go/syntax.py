"""Small questions about Go's syntax trees."""

from collections.abc import Iterator

from tree_sitter import Node

from gaze.languages.go.source import descendants, text

ASSIGNMENTS = ("short_var_declaration", "assignment_statement")


def field(node: Node, name: str) -> str:
    return text(node.child_by_field_name(name))


def items(node: Node | None) -> list[Node]:
    """Of a list or a block, without comments."""
    children = node.named_children if node else []
    flat = (n for c in children for n in (c.named_children if c.type == "statement_list" else [c]))
    return [each for each in flat if each.type != "comment"]


def of_type(node: Node, *types: str) -> list[Node]:
    return [each for each in descendants(node) if each.type in types]


def names_in(node: Node) -> set[str]:
    return set(map(text, of_type(node, "identifier")))


def calls(node: Node) -> Iterator[Node]:
    """Outermost first, and none from within a function literal."""
    pending = [node]
    while pending:
        current = pending.pop()
        if current.type == "call_expression":
            yield current
        if current.type != "func_literal":
            pending += reversed(current.named_children)


def callee(call: Node) -> str:
    """Without its package, receiver or type arguments."""
    return field(call, "function").rpartition(".")[2].partition("[")[0]


def assigned(statement: Node) -> list[Node]:
    """What stands on the left of a declaration, an assignment or a range clause."""
    if statement.type == "var_declaration":
        lists = (each for each in items(statement) if each.type == "var_spec_list")
        specs = items(next(lists, statement))
        return [name for spec in specs for name in spec.children_by_field_name("name")]
    is_assigning = statement.type in (*ASSIGNMENTS, "range_clause")
    return items(statement.child_by_field_name("left")) if is_assigning else []


def declared(statement: Node | None) -> list[str]:
    if not statement or statement.type == "assignment_statement":
        return []
    return [name for name in map(text, assigned(statement)) if name != "_"]


def imports(root: Node) -> dict[str, str]:
    """Paths, by the name under which a file knows them."""
    found = {}
    for declaration in items(root):
        specs = of_type(declaration, "import_spec") if "import" in declaration.type else []
        for spec in specs:
            path = field(spec, "path").strip('"`')
            *_, parent, last = ["", *path.split("/")]
            is_version = last[:1] == "v" and last[1:].isdigit()
            found[field(spec, "name") or (parent if is_version else last)] = path
    return found
