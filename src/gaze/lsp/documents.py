"""A file's text as the editor has it, and positions in the editor's units."""

from lsprotocol import types
from pygls.workspace import PositionCodec

from gaze.model.range import Range
from gaze.project.line_prints import lines_of

_BOM = "\ufeff"


class Document:
    def __init__(self, uri: str, text: str, version: int | None, codec: PositionCodec) -> None:
        self.uri, self.version, self._codec = uri, version, codec
        # Most editors keep a byte-order mark to themselves. One that sends it also counts it.
        self._mark = _BOM if text.startswith(_BOM) else ""
        self.lines = lines_of(text.removeprefix(_BOM))
        self.newline = "\r\n" if "\r\n" in text else "\n"

    def position(self, line: int, column: int) -> types.Position:
        """Of a line and a character that are counted from 1."""
        before = self._mark * (line == 1) + self.lines[line - 1][: column - 1]
        return types.Position(line - 1, self._codec.client_num_units(before))

    def range(self, found: Range) -> types.Range:
        return types.Range(
            self.position(found.line, found.column), self.position(found.end_line, found.end_column)
        )
