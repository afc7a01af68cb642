"""Turns a rewrite of a saved file into edits of its text in the editor."""

from collections.abc import Iterator

from lsprotocol import types

from gaze.lsp.documents import Document
from gaze.lsp.following import equal_lines
from gaze.lsp.messages import Rewrite
from gaze.model.errors import GazeError
from gaze.model.range import Range


def text_edits(rewrite: Rewrite, document: Document) -> list[types.TextEdit]:
    """Raises `GazeError` if the user has since edited the lines that it changes or follows."""
    now = {-1: -1, **dict(equal_lines(rewrite.before, document.lines))}
    edits = []
    for first, end, added in _hunks(rewrite):
        anchor = now.get(first - 1)
        if anchor is None or any(now.get(i) != anchor + 1 + i - first for i in range(first, end)):
            raise GazeError(
                f"{rewrite.file} has been edited where the assertion goes; save it, and ask again"
            )
        edits.append(_replacing(document, anchor + 1, anchor + 1 + end - first, added))
    return edits


def _hunks(rewrite: Rewrite) -> Iterator[tuple[int, int, list[str]]]:
    before, after = rewrite.before, rewrite.after
    old = new = 0
    for kept_old, kept_new in (*equal_lines(before, after), (len(before), len(after))):
        if (kept_old, kept_new) != (old, new):
            yield old, kept_old, after[new:kept_new]
        old, new = kept_old + 1, kept_new + 1


def _replacing(document: Document, first: int, end: int, added: list[str]) -> types.TextEdit:
    lines, newline = document.lines, document.newline
    if end < len(lines):
        place = Range(first + 1, 1, end + 1, 1)
        return types.TextEdit(document.range(place), "".join(each + newline for each in added))
    # The last line has no ending, so the one before it is replaced too.
    start = (first, len(lines[first - 1]) + 1) if first else (1, 1)
    place = Range(*start, end, len(lines[-1]) + 1)
    return types.TextEdit(document.range(place), newline.join([""] * bool(first) + added))
