"""Turns rows and details into styled text. Nothing here reads the user's text as markup."""

from collections.abc import Sequence

from rich.cells import cell_len
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from gaze.report.rows.sheet import Fact, Row, facts
from gaze.report.terminal import printable

_LABEL_WIDTH = len("  reached by ")
_WIDEST_KIND = 16
_ROOM_FOR_PLACES = 100
_DIFF_STYLES = {"-": "red", "+": "green", "@": "dim", "\\": "dim", "": "cyan"}


def plain(text: str, style: str = "") -> Text:
    return Text(printable(text), style)


class Columns:
    """Lays out rows. The widths come from all the rows, so that they stay put under a filter."""

    def __init__(self, rows: Sequence[Row]) -> None:
        statuses = {_status(row) for row in rows}
        self._status_width = max(map(len, statuses), default=0)
        self._kind_width = min(
            max((len(row.label or row.kind) for row in rows), default=0), _WIDEST_KIND
        )

    def draw(self, row: Row, width: int, *, selected: bool) -> Text:
        place = _place(row, width)
        line = Text.assemble(
            "> " if selected else "  ",
            (_status(row).ljust(self._status_width), row.outcome.colour or ""),
            "  ",
            printable(row.label or row.kind).ljust(self._kind_width),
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
    place, room = printable(row.place), width // 4
    return f" {place}" if len(place) <= room else f" …{place[1 - room :]}"


def _status(row: Row) -> str:
    parts = [part for site in row.sites for part in site.parts or [site]]
    checked = sum(part.outcome.tone == "good" for part in parts)
    tally = f" {checked}/{len(parts)}" if 0 < checked < len(parts) else ""
    return row.outcome.name + tally


def draw_details(row: Row, figures: Sequence[Fact]) -> RenderableType:
    title = Text.assemble(plain(row.place, "cyan"), "  ", plain(row.function, "bold"))
    table = Table.grid()
    table.add_column(width=_LABEL_WIDTH, no_wrap=True)
    table.add_column(overflow="fold")
    lead = [*facts("what", row.description), *facts("because", row.explanation)]
    for label, text, _ in (*lead, *row.details(), *figures):
        table.add_row(plain(label, "bold"), plain(text))
    diff = (plain(sign + code, _DIFF_STYLES.get(sign, "")) for sign, code in row.diff_lines())
    fix = [plain(sign + code, _DIFF_STYLES.get(sign, "")) for sign, code in row.fix_lines()]
    return Group(title, *([plain("proved fix", "bold"), *fix] if fix else ()), table, *diff)
