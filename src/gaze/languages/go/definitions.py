"""The definitions of a Go file, and the tests that each one decides."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from gaze.languages.go.layout import folder_of
from gaze.languages.go.source import descendants, first_line, last_line, parse, text
from gaze.model.definition import Definition
from gaze.project.digests import digest

_FUNCTIONS = ("function_declaration", "method_declaration")
_SPECS = ("const_spec", "var_spec", "type_spec", "type_alias")
_STRINGS = ("interpreted_string_literal", "raw_string_literal")
_SETUP = {"init", "TestMain", "_"}
_TELLING_COMMENT = re.compile(r"//(go:|\s*\+build)")
_TEST_HELPERS = re.compile(rb'^(import)?\s*"(testing|github\.com/stretchr/testify/\w+)"', re.M)


def holds_test_helpers(content: bytes) -> bool:
    return bool(_TEST_HELPERS.search(content))


def definitions(file: str, content: bytes, is_test: bool) -> list[Definition]:
    root, folder = parse(content), folder_of(file)
    in_package = "^" + ("" if folder == "." else re.escape(f"{folder}/")) + "[^/]*::"
    found = []
    for node, earlier in _declarations(root):
        names = {text(name) for name in node.children_by_field_name("name") if name.is_named}
        receiver = node.child_by_field_name("receiver")
        if receiver and is_test:
            # A suite's methods are run by the test that names its type.
            names |= {text(n) for n in descendants(receiver) if n.type == "type_identifier"}
        nodes = [each for part in (*earlier, node) for each in descendants(part)]
        strings = {text(each)[1:-1] for each in nodes if each.type in _STRINGS}
        is_setup = is_test and not _SETUP.isdisjoint(names)
        tests = in_package + ("" if is_setup else f"({'|'.join(sorted(names))})$")
        found.append(
            Definition(
                file,
                first_line(node),
                last_line(node),
                digest(len(earlier), [_tokens(part) for part in (*earlier, node)]),
                frozenset(key for name in names for key in _keys(folder, name, file)),
                frozenset(_uses(nodes, folder)),
                frozenset(strings.union(_embedded(node))),
                node.type in _FUNCTIONS or node.type.startswith("type"),
                tests=tests if is_test else None,
                is_setup=is_setup,
            )
        )
    if is_test:
        comments = (text(node) for node in root.named_children if node.type == "comment")
        constraints = digest(list(filter(_TELLING_COMMENT.match, comments)))
        key, tests = frozenset({f"{file}:"}), f"^{re.escape(file)}::"
        found.append(Definition(file, 0, 0, constraints, key, frozenset(), tests=tests))
    return found


def _declarations(parent: Node) -> Iterator[tuple[Node, list[Node]]]:
    """Each with the constants above it, where `iota` or a missing value makes them matter."""
    earlier: list[Node] = []
    for node in parent.named_children:
        if node.type in (*_FUNCTIONS, *_SPECS):
            value = node.child_by_field_name("value")
            is_counted = node.type == "const_spec" and (not value or "iota" in text(value))
            yield node, earlier[:] if is_counted else []
            earlier.append(node)
        elif node.type.endswith(("_declaration", "_spec_list")):
            yield from _declarations(node)


def _keys(folder: str, name: str, file: str) -> list[str]:
    is_exported = name[:1].isupper() and not file.endswith("_test.go")
    return [f"{folder}:{name}", *([f".{name}"] * (is_exported or file.endswith("export_test.go")))]


def _uses(nodes: list[Node], folder: str) -> Iterator[str]:
    for node in nodes:
        if node.type in ("identifier", "type_identifier"):
            yield f"{folder}:{text(node)}"
        elif node.type in ("selector_expression", "qualified_type"):
            yield f".{text(node.named_children[-1])}"


def _tokens(node: Node) -> list[str]:
    """An example's comments are its assertions."""
    keeps_comments = text(node.child_by_field_name("name")).startswith("Example")
    tokens, pending = [], [node]
    while pending:
        current = pending.pop()
        if current.children and current.type not in _STRINGS:
            pending += current.children
        elif keeps_comments or current.type != "comment":
            tokens.append(text(current).strip())
    return list(filter(None, tokens))


def _embedded(node: Node) -> list[str]:
    above = node.prev_named_sibling or (node.parent and node.parent.prev_named_sibling)
    return text(above).split()[1:] if text(above).startswith("//go:embed") else []
