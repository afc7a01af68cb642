"""Small changes to a file's bytes that leave its comments and layout alone."""

import ast
import re
from bisect import bisect_right
from itertools import accumulate
from typing import NamedTuple

from gaze.languages.findings import shortened
from gaze.languages.python.source import Located, Source

# All that can stand between an operand and the operator after it.
_FILLER = re.compile(rb"(?:[\s\\)]|#[^\r\n]*)*")
_WORD_EDGE = re.compile(rb"\w\w|\{\{")  # In an f-string, two braces are text.


class Change(NamedTuple):
    start: int
    end: int
    text: bytes
    description: str


class Text:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.raw = source.raw
        self.span = source.span
        self._line_ends = list(accumulate(map(len, source.raw.splitlines(keepends=True))))

    def line_at(self, offset: int) -> int:
        return bisect_right(self._line_ends, offset) + 1

    def token_after(self, offset: int) -> int:
        """Where the next token starts, not counting closing parentheses."""
        filler = _FILLER.match(self.raw, offset)
        return filler.end() if filler else offset

    def operator_after(self, operand: ast.expr) -> int:
        return self.token_after(self.span(operand)[1])

    def quote(self, node: Located) -> str:
        """The code of `node` on one short line, for a description."""
        code = " ".join(self.source.segment(node).split())
        return f"`{shortened(code)}`"

    def change(self, start: int, end: int, text: bytes, description: str) -> Change:
        """Keeps neighbouring words apart: `return-x` must not become `returnx`."""
        before, after = self.raw[max(start - 1, 0) : start], self.raw[end : end + 1]
        if _WORD_EDGE.match(before + (text or after)[:1]):
            text = b" " + text
        if _WORD_EDGE.match(text[-1:] + after):
            text += b" "
        return Change(start, end, text, description)

    def replace(self, node: Located, code: str, description: str | None = None) -> Change:
        description = description or f"replaces {self.quote(node)} with `{code}`"
        return self.change(*self.span(node), code.encode(), description)

    def swap(self, left: ast.expr, old: str, new: str) -> Change:
        """Replace the operator that follows `left`. It may be two words, as `not in` is."""
        start = end = self.operator_after(left)
        for word in old.split():
            end = self.token_after(end) + len(word)
        return self.change(start, end, new.encode(), f"replaces `{old}` with `{new}`")
