"""A draft as a unified diff, for `patch -p1` or `git apply` at the project root."""

import os
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from gaze.fix.edits import Draft, LineEdit, encoded, lines_of

_CONTEXT = 3
_NO_ENDING = b"\n\\ No newline at end of file\n"


def unified_diff(draft: Draft) -> bytes:
    pieces = []
    for file, content in draft.originals.items():
        # A tab ends a name that holds a space.
        name = os.fsencode(file) + b"\t" * (" " in file)
        pieces += [b"--- a/%s\n+++ b/%s\n" % (name, name)]
        pieces += _hunks(lines_of(content), draft.in_order(file))
    return b"".join(pieces)


def _hunks(old: Sequence[bytes], edits: Sequence[LineEdit]) -> Iterator[bytes]:
    groups: list[list[LineEdit]] = []
    for edit in _joined(edits):
        if groups and edit.line - groups[-1][-1].line - groups[-1][-1].removed <= 2 * _CONTEXT:
            groups[-1].append(edit)
        else:
            groups.append([edit])
    shift = 0
    for group in groups:
        start = done = max(0, group[0].line - 1 - _CONTEXT)
        body: list[bytes] = []
        for edit in group:
            body += _marked(b" ", old[done : edit.line - 1])
            done = edit.line - 1 + edit.removed
            body += _changed(old[edit.line - 1 : done], lines_of(encoded(edit.text)))
        body += _marked(b" ", old[done : done + _CONTEXT])
        before, after = (sum(line[:1] != mark for line in body) for mark in (b"+", b"-"))
        yield b"@@ -%d,%d +%d,%d @@\n" % (start + 1, before, start + 1 + shift, after)
        yield from body
        shift += after - before


def _joined(edits: Sequence[LineEdit]) -> list[LineEdit]:
    """Edits that touch become one, so that old lines and new do not alternate."""
    joined: list[LineEdit] = []
    for edit in edits:
        if joined and joined[-1].line + joined[-1].removed == edit.line:
            last = joined.pop()
            edit = LineEdit(last.line, last.removed + edit.removed, last.text + edit.text)
        joined.append(edit)
    return joined


def _changed(old: Sequence[bytes], new: Sequence[bytes]) -> Iterator[bytes]:
    for kind, start, end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        yield from _marked(b" " if kind == "equal" else b"-", old[start:end])
        yield from _marked(b"+", () if kind == "equal" else new[new_start:new_end])


def _marked(mark: bytes, lines: Sequence[bytes]) -> list[bytes]:
    return [mark + line + (b"" if line.endswith(b"\n") else _NO_ENDING) for line in lines]
