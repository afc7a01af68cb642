"""MachineLock rows and details into styled text. Nothing here reads the user's text as markup."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from rich.cells import cell_len
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from gaze.report.terminal import printable
from gaze.report.viewer.listing import Field, Row

_LABEL_WIDTH = len("  reached by ")
_WIDEST_KIND = 16
_ROOM_FOR_PLACES = 100


def plain(text: str, style: str = "") -> Text:
    return Text(printable(text), style)


class Columns:
    """Lays out rows. The widths come from all the rows, so that they stay put under a filter."""

    def __init__(self, rows: Sequence[Row]) -> None:
        statuses = {_status(row) for row in rows}
        self._status_width = max(map(len, statuses), default=0)
        self._kind_width = min(max((len(row.kind) for row in rows), default=0), _WIDEST_KIND)

    def draw(self, row: Row, width: int, *, selected: bool) -> Text:
        place = _place(row, width)
        line = Text.assemble(
            "> " if selected else "  ",
            (_status(row).ljust(self._status_width), row.colour),
            "  ",
            printable(row.kind).ljust(self._kind_width),
            "  ",
            plain(row.function, "bold"),
            " ",
            plain(row.description),
        )
        line.truncate(max(width - cell_len(place), 1), overflow="ellipsis", pad=True)
        line.append(place, "dim")
        return Text.assemble((line.plain, "reverse")) if selected else line


def _place(row: Row, width: int) -> str:
    """On a narrow screen the description matters more, and the details give the place."""
    if width < _ROOM_FOR_PLACES:
        return ""
    place, room = printable(f"{row.file}:{row.line}"), width // 4
    return f" {place}" if len(place) <= room else f" …{place[1 - room :]}"


def _status(row: Row) -> str:
    return f"{row.status} {row.tally}" if row.tally else row.status


def draw_details(row: Row) -> RenderableType:
    title = Text.assemble(
        plain(f"{row.file}:{row.line}", "cyan"), "  ", plain(row.function, "bold")
    )
    return Group(title, *_blocks([field for field in row.details() if field.text is not None]))


def _blocks(fields: list[Field]) -> Iterator[RenderableType]:
    for labelled, run in groupby(fields, lambda field: bool(field.label)):
        if not labelled:
            yield from (plain(field.text or "", field.style) for field in run)
            continue
        table = Table.grid()
        table.add_column(width=_LABEL_WIDTH, no_wrap=True)
        table.add_column(overflow="fold")
        for field in run:
            table.add_row(plain(field.label, "bold"), plain(field.text or "", field.style))
        yield table
