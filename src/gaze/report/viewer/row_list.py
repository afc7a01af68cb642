"""A list with a cursor that draws only the rows on the screen, however many it holds."""

from collections.abc import Sequence

from textual.geometry import Region, Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from gaze.report.rows.sheet import Row
from gaze.report.viewer.drawing import Columns


class RowList(ScrollView, can_focus=False):
    def __init__(self, rows: Sequence[Row]) -> None:
        super().__init__()
        self._columns = Columns(rows)
        self.rows = rows
        self.cursor = 0

    @property
    def selected(self) -> Row | None:
        return self.rows[self.cursor] if self.rows else None

    def show(self, rows: Sequence[Row]) -> None:
        self.rows = rows
        self.virtual_size = Size(0, len(rows))
        self.move_to(0)

    def move_to(self, position: int) -> None:
        self.cursor = max(0, min(position, len(self.rows) - 1))
        self.scroll_to_region(Region(0, self.cursor, 1, 1), animate=False, immediate=True)
        self.refresh()

    def on_resize(self) -> None:
        self.move_to(self.cursor)

    def render_line(self, y: int) -> Strip:
        position, width = self.scroll_offset.y + y, self.scrollable_content_region.width
        if position >= len(self.rows):
            return Strip.blank(width, self.rich_style)
        text = self._columns.draw(self.rows[position], width, selected=position == self.cursor)
        strip = Strip(text.render(self.app.console))
        return strip.apply_style(self.rich_style).adjust_cell_length(width)
