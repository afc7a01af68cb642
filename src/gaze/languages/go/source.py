"""Reads and parses Go files. A node's offsets are bytes of the file as it is on disk."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import tree_sitter_go
from tree_sitter import Language, Node, Parser

from gaze.model.errors import Diagnostic

GO = Language(tree_sitter_go.language())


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


def descendants(node: Node) -> Iterator[Node]:
    """The node and every named node within it, in the order of the text."""
    pending = [node]
    while pending:
        current = pending.pop()
        yield current
        pending += reversed(current.named_children)


class SourceCache:
    """Parses each file once. A file with a syntax error is kept, as far as it parses."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.diagnostics: list[Diagnostic] = []
        self._sources: dict[str, Source | None] = {}

    def get(self, file: str) -> Source | None:
        if file not in self._sources:
            self._sources[file] = self._load(file)
        return self._sources[file]

    def _load(self, file: str) -> Source | None:
        try:
            raw = (self.root / file).read_bytes()
        except OSError as error:
            message = (
                f"Could not read this file: {error.strerror}. Make it readable, or exclude it."
            )
            self.diagnostics.append(Diagnostic("unreadable-source", message, file, None, True))
            return None
        root = parse(raw)
        if root.has_error:
            message = (
                "This file does not parse, so it is analysed only in part. "
                "Fix the syntax, or leave it out with paths.exclude."
            )
            self.diagnostics.append(
                Diagnostic("syntax-error", message, file, _error_line(root), True)
            )
        return Source(file, raw, root)


def _error_line(node: Node) -> int:
    while not node.is_error and (broken := [child for child in node.children if child.has_error]):
        node = broken[0]
    return first_line(node)
