"""An edit as a unified diff that both `patch -p1` and `git apply` take."""

import os
import re
from bisect import bisect_right
from itertools import accumulate

from gaze.model.code import Edit

_CONTEXT_LINES = 3
_LINE = re.compile(rb"[^\n]*\n|[^\n]+")
_NEEDS_QUOTING = re.compile(rb'[\x00-\x1f"\\\x7f-\xff]')


class SourceLines:
    """A file, split once, so that each of its many diffs costs only its own few lines."""

    def __init__(self, file: str, content: bytes) -> None:
        self._content = content
        self._lines: list[bytes] = _LINE.findall(content)
        self._starts = [0, *accumulate(map(len, self._lines))]
        self._header = f"--- {_name('a/' + file)}\n+++ {_name('b/' + file)}\n"

    def span(self, edit: Edit) -> tuple[int, int]:
        """The first and last line of the text that the edit replaces."""
        return self._index(edit.start) + 1, self._index(max(edit.start, edit.end - 1)) + 1

    def patch(self, edit: Edit) -> bytes:
        """In the file's own bytes, whatever their encoding."""
        return os.fsencode(self._header) + self._hunk(*self._changed_lines(edit), _CONTEXT_LINES)

    def diff(self, edit: Edit) -> str:
        """For a report, which is Unicode. Less context may keep another encoding out of it."""
        changed = self._changed_lines(edit)
        for context in range(_CONTEXT_LINES, 0, -1):
            hunk = self._hunk(*changed, context)
            try:
                return self._header + hunk.decode()
            except UnicodeDecodeError:
                continue
        return self._header + hunk.decode(errors="backslashreplace")

    def _changed_lines(self, edit: Edit) -> tuple[int, int, list[bytes]]:
        """The slice of the lines that differ, and those that take their place."""
        first, stop = self._index(edit.start), self._index(edit.end) + 1
        before = self._content[self._starts[first] : edit.start]
        new = _LINE.findall(before + edit.text + self._content[edit.end : self._starts[stop]])
        while new and first < stop and new[0] == self._lines[first]:
            first, new = first + 1, new[1:]
        while new and first < stop and new[-1] == self._lines[stop - 1]:
            stop, new = stop - 1, new[:-1]
        return first, stop, new

    def _index(self, offset: int) -> int:
        return min(bisect_right(self._starts, offset), len(self._lines)) - 1

    def _hunk(self, first: int, stop: int, new: list[bytes], context: int) -> bytes:
        top = max(0, first - context)
        above, below = self._lines[top:first], self._lines[stop : stop + context]
        old = self._lines[first:stop]
        sizes = [len(above) + len(lines) + len(below) for lines in (old, new)]
        ranges = [b"%d,%d" % (top + 1 if size else top, size) for size in sizes]
        body = [
            sign + line + (b"" if line.endswith(b"\n") else b"\n\\ No newline at end of file\n")
            for sign, lines in ((b" ", above), (b"-", old), (b"+", new), (b" ", below))
            for line in lines
        ]
        return b"@@ -%s +%s @@\n" % tuple(ranges) + b"".join(body)


def _name(path: str) -> str:
    """As git writes it: quoted if it has unusual bytes, and ended by a tab if it has spaces."""
    escaped, unusual = _NEEDS_QUOTING.subn(lambda m: b"\\%03o" % m[0][0], os.fsencode(path))
    name = f'"{escaped.decode()}"' if unusual else path
    return name + "\t" if " " in path else name
