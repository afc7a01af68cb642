"""`//gaze:contract`, `//gaze:incidental`, `//gaze:ignore` and `//gooze:ignore` comments."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from gaze.languages.directives import WORDS, Directive, FileDirectives, listed_operators
from gaze.languages.go.source import Source, descendants, first_line, last_line, text

_DIRECTIVE = re.compile(rf"(?://|/\*)\s*(?:gaze:|gooze:(?=\s*ignore))\s*{WORDS}(.*)")
_FUNCTIONS = ("function_declaration", "method_declaration")


class Directives(FileDirectives):
    prefix = "//gaze:"

    def __init__(self, source: Source) -> None:
        may_have_any = b"gaze:" in source.raw or b"gooze:" in source.raw
        super().__init__(_read(source) if may_have_any else ())


def _read(source: Source) -> Iterator[Directive]:
    top_level = source.root.named_children
    functions = {first_line(each): last_line(each) for each in top_level if each.type in _FUNCTIONS}
    package = next((each.start_byte for each in top_level if each.type == "package_clause"), 0)
    comments = [each for each in descendants(source.root) if each.type == "comment"]
    lines = _lines_of_code(source.raw, comments)
    for comment in comments:
        if match := _DIRECTIVE.search(text(comment)):
            subject = first_line(comment)
            while subject < len(lines) and not lines[subject - 1].strip():
                subject += 1
            span = subject, functions.get(subject, subject)
            if comment.start_byte < package:
                span = 1, len(lines)
            operators = frozenset(name.lower() for name in listed_operators(match[2]))
            yield Directive(match[1], operators, first_line(comment), *span)


def _lines_of_code(raw: bytes, comments: list[Node]) -> list[bytes]:
    code = bytearray(raw)
    for comment in comments:
        span = slice(comment.start_byte, comment.end_byte)
        code[span] = re.sub(rb"[^\n]", b" ", raw[span])
    return bytes(code).split(b"\n")
