"""Reads and parses Go files. A node's offsets are bytes of the file as it is on disk."""

from collections.abc import Iterator
from typing import NamedTuple

import tree_sitter_go
from tree_sitter import Language, Node, Parser

from gaze.languages.sources import ParsedFiles
from gaze.model.code import Span
from gaze.model.errors import Diagnostic
from gaze.project.limits import GO_DEPTH

GO = Language(tree_sitter_go.language())
_FUNCTIONS = ("function_declaration", "method_declaration")


class Source(NamedTuple):
    file: str
    raw: bytes
    root: Node


def parse(content: bytes) -> Node:
    return Parser(GO).parse(content).root_node


def text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def first_line(node: Node) -> int:
    return node.start_point[0] + 1


def last_line(node: Node) -> int:
    return node.end_point[0] + 1


def span(node: Node) -> Span:
    return first_line(node), node.start_point[1], last_line(node), node.end_point[1]


def descendants(node: Node) -> Iterator[Node]:
    """The node and every named node within it, in the order of the text."""
    pending = [node]
    while pending:
        current = pending.pop()
        yield current
        pending += reversed(current.named_children)


class SourceCache(ParsedFiles[Source]):
    """A file with a syntax error is kept, as far as it parses."""

    def _parse(self, file: str, raw: bytes) -> Source | None:
        root = parse(raw)
        if not file.endswith("_test.go") and (line := _too_deep_at(root)):
            message = (
                f"This function is nested more than {GO_DEPTH:,} levels deep, so its file is not "
                "analysed. Split it, or leave the file out with paths.exclude."
            )
            self.diagnostics.append(Diagnostic("unreadable-source", message, file, line, True))
            return None
        if root.has_error:
            message = (
                "This file does not parse, so it is analysed only in part. "
                "Fix the syntax, or leave it out with paths.exclude."
            )
            self.diagnostics.append(
                Diagnostic("syntax-error", message, file, _error_line(root), True)
            )
        return Source(file, raw, root)


def _too_deep_at(root: Node) -> int | None:
    """The time to mutate a function grows with the square of its depth, or worse."""
    for function in root.named_children:
        level = [function] if function.type in _FUNCTIONS else []
        for levels_left in range(GO_DEPTH, 0, -1):
            level = [
                c for node in level if node.descendant_count > levels_left for c in node.children
            ]
            if not level:
                break
        else:
            return first_line(function)
    return None


def _error_line(node: Node) -> int:
    while not node.is_error and (broken := [child for child in node.children if child.has_error]):
        node = broken[0]
    return first_line(node)
