"""The screen of the viewer, and its keys."""

from typing import ClassVar

from rich.text import Text
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.events import Key, Paste
from textual.widgets import Static

from gaze.report.viewer.drawing import draw_details, plain
from gaze.report.viewer.listing import Listing
from gaze.report.viewer.row_list import RowList

# The way out comes first, since a narrow screen cuts the end off.
_LIST_KEYS = "q quit  / filter  enter details  ↑/k ↓/j move  g/G ends"
_DETAILS_KEYS = "q quit  enter back  ↑/k ↓/j scroll  g/G ends"
_FILTER_KEYS = "type words or a status  enter keep  esc clear"


class Viewer(App[None], inherit_bindings=False):
    ENABLE_COMMAND_PALETTE = False
    # The terminal's own colours suit a light background as well as a dark one.
    CSS = """
    * {
        background: ansi_default;
        color: ansi_default;
        scrollbar-size-vertical: 1;
        scrollbar-color: ansi_bright_black;
        scrollbar-background: ansi_default;
    }
    Screen { overflow: hidden; }
    #heading { max-height: 30%; }
    RowList { height: 1fr; overflow: hidden scroll; border-top: solid ansi_bright_black; }
    #pane { height: 1fr; max-height: 20; border-top: solid ansi_bright_black; }
    .enlarged RowList { display: none; }
    .enlarged #pane { max-height: 100%; }
    #filter, #keys { height: 1; text-wrap: nowrap; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up,k", "move(-1)"),
        Binding("down,j", "move(1)"),
        Binding("pageup", "turn_page(-1)"),
        Binding("pagedown", "turn_page(1)"),
        Binding("g,home", "go_to_end(-1)"),
        Binding("G,end", "go_to_end(1)"),
        Binding("enter,space", "toggle_details"),
        Binding("slash", "start_filter"),
        Binding("escape", "go_back"),
        Binding("q", "quit"),
        Binding("ctrl+c", "quit", priority=True),
        Binding("ctrl+z", "suspend_process", priority=True),
    ]

    def __init__(self, listing: Listing) -> None:
        super().__init__(ansi_color=True)
        self._listing = listing
        self._rows = RowList(listing.rows)
        self._details, self._filter, self._keys = Static(), Static(id="filter"), Static(id="keys")
        self._pane = VerticalScroll(self._details, id="pane", can_focus=False)
        self._query, self._is_typing = "", False

    def compose(self) -> ComposeResult:
        lines = (plain(line, "bold") for line in self._listing.heading)
        yield Static(Text("\n").join(lines), id="heading")
        yield self._rows
        yield self._pane
        yield self._filter
        yield self._keys

    def on_mount(self) -> None:
        # Textual comes back from Ctrl+Z to a blank screen, and draws only what changes.
        self.app_resume_signal.subscribe(self, lambda _: self.screen.refresh(layout=True))
        self._set_query("")

    def on_key(self, event: Key) -> None:
        # An Input widget takes the focus too late for fast typing: a q in the filter would quit.
        if not self._is_typing:
            return
        if event.is_printable and event.character:
            self._set_query(self._query + event.character)
        elif event.key in ("backspace", "ctrl+u"):
            self._set_query(self._query[:-1] if event.key == "backspace" else "")
        elif event.key == "enter":
            self._is_typing = False
            self._show_footer()
        else:
            return
        event.prevent_default()

    def on_paste(self, event: Paste) -> None:
        if self._is_typing:
            self._set_query(self._query + " ".join(event.text.split()))

    def action_move(self, lines: int) -> None:
        if self._is_enlarged:
            self._pane.scroll_relative(y=lines, animate=False, immediate=True)
        else:
            self._rows.move_to(self._rows.cursor + lines)
            self._show_selected()

    def action_turn_page(self, direction: int) -> None:
        shown = self._pane if self._is_enlarged else self._rows
        self.action_move(direction * shown.size.height)

    def action_go_to_end(self, direction: int) -> None:
        shown = self._pane if self._is_enlarged else self._rows
        self.action_move(direction * shown.virtual_size.height)

    def action_toggle_details(self) -> None:
        self.screen.toggle_class("enlarged")
        self._show_selected()

    def action_start_filter(self) -> None:
        self.screen.remove_class("enlarged")
        self._is_typing = True
        self._show_footer()

    def action_go_back(self) -> None:
        if self._is_enlarged:
            self.action_toggle_details()
        elif self._is_typing or self._query:
            self._is_typing = False
            self._set_query("")

    @property
    def _is_enlarged(self) -> bool:
        return self.screen.has_class("enlarged")

    def _set_query(self, query: str) -> None:
        self._query = query
        self._rows.show(self._listing.matching(query))
        self._show_selected()

    def _show_selected(self) -> None:
        row = self._rows.selected
        details = draw_details(row, self._listing.figures_of(row)) if row else None
        self._details.update(details or "Nothing matches. Esc shows everything.")
        self._pane.scroll_home(animate=False, immediate=True)
        self._show_footer()

    def _show_footer(self) -> None:
        self._filter.display = self._is_typing or bool(self._query)
        caret = (" ", "reverse") if self._is_typing else ""
        self._filter.update(Text.assemble("/", plain(self._query), caret))
        shown, total = len(self._rows.rows), len(self._listing.rows)
        position = f"{min(self._rows.cursor + 1, shown)}/{shown}"
        if shown < total:
            position += f" of {total}"
        keys = _DETAILS_KEYS if self._is_enlarged else _LIST_KEYS
        keys = _FILTER_KEYS if self._is_typing else keys
        self._keys.update(Text.assemble((position, "bold"), "  ", (keys, "dim")))
