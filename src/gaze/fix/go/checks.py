"""The checks that hold on unbroken code and fail under a fault, and the choice of the fewest."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from functools import cache
from typing import NamedTuple

from gaze.fix.go.observations import Machine, Seen, Views, Visit, views
from gaze.fix.go.spots import RESULT, Spot
from gaze.fix.go.subtests import replay
from gaze.fix.go.syntax import assigned, names_in
from gaze.languages.go.source import text
from gaze.model.code import Edit

_LONGEST_TEXT, _LONGEST_EXCERPT, _LONGEST_LITERAL = 60, 40, 90
_MOST_ROWS = 4
_TEXTS = ("text", "bytes", "message")
_ROOT = re.compile(r"(?:len\()?(\w+)")
_EXPECTED = re.compile(r"want|expect|out|result", re.IGNORECASE)
_PIECE = re.compile(r"(?:[^\\ ,]|\\[^n])+|.n?")


class Check(NamedTuple):
    spot: Spot
    view: str
    seen: Seen
    row: str | None = None
    """The one case of a table that it is for, in a subtest of its own."""
    column: str = ""
    """What the loop has that the view is to equal, in place of a literal."""
    is_excerpt: bool = False

    @property
    def root(self) -> str:
        return str(_ROOT.findall(self.view)[0])

    def fails(self, visit: Visit) -> bool:
        """By a comparison. A crash on the way to the value does not count."""
        now = views(visit.text).get(self.view)
        wanted = views(visit.row).get(self.column) if self.column else self.seen
        if not wanted or not now:
            is_absent = self.seen.kind in ("message", "type") or self.view.endswith('")')
            return is_absent and bool(wanted)
        if self.is_excerpt:
            return wanted.literal[1:-1] not in now.literal
        if wanted.kind == "set":
            return now.kind == "nil"
        if wanted.kind == "error" and not wanted.literal:
            return now.literal == "nil"
        if now.kind == "error" and wanted.kind == "bool":
            return (now.literal != "nil") != (wanted.literal == "true")
        return now.literal != wanted.literal

    @property
    def cost(self) -> float:
        """How much less it says, or worse it reads, than a plain check of a result."""
        statement = self.spot.simple
        is_result = self.root.startswith(RESULT) or self.root in map(text, assigned(statement))
        distance = 0 if is_result else 0.15 if self.root in names_in(statement) else 0.3
        kind = {"message": 0.3, "set": 0.2}.get(self.seen.kind, 0)
        kind += 0.3 * self.seen.literal.startswith("&")
        steps = 0.05 * self.view.count(".") + 0.3 * self.view.count("[")
        form = 0.3 * self.is_excerpt + 0.1 * self.spot.is_else - 0.1 * bool(self.column)
        return 1 + distance + kind + steps + form + 1.5 * (self.row is not None)


class Checks:
    def __init__(
        self, spots: Mapping[int, Spot], steady: Mapping[int, Mapping[str, Views]], machine: Machine
    ) -> None:
        self.steady = {spots[number]: rows for number, rows in steady.items()}
        self._spots = spots
        self._machine = machine
        self._for_every_row = cache(self._find_for_every_row)
        self._for_row = cache(self._find_for_row)

    def failing(self, changed: Collection[Visit]) -> set[Check]:
        """Those that one of these visits fails."""
        found, rows = set(), defaultdict[Spot, int](int)
        for visit in changed:
            spot = self._spots[visit.spot]
            if visit.row in self.steady.get(spot, ()):
                failed = {check for check in self._for_every_row(spot) if check.fails(visit)}
                if spot.scope.is_table and rows[spot] < _MOST_ROWS:
                    own = {check for check in self._for_row(spot, visit.row) if check.fails(visit)}
                    rows[spot] += bool(own)
                    failed |= own
                found |= failed
        return found

    def _find_for_every_row(self, spot: Spot) -> list[Check]:
        rows, found = self.steady[spot], list[Check]()
        first_row, first = next(iter(rows.items()))
        for view, seen in first.items():
            every = {row: each[view] for row, each in rows.items() if view in each}
            if len(every) < len(rows):
                continue
            columns = [name for name in views(first_row) if _is_column(name, every)]
            # One value may match any column by chance.
            if len(set(every.values())) == 1:
                columns = [name for name in columns if _EXPECTED.search(name)]
                found += [] if columns else self._pinning(spot, view, seen, None)
            for name in sorted(columns, key=lambda name: not _EXPECTED.search(name))[:1]:
                found.append(Check(spot, view, seen, column=name))
        return found

    def _find_for_row(self, spot: Spot, row: str) -> list[Check]:
        found = [
            check
            for view, seen in self.steady[spot][row].items()
            for check in self._pinning(spot, view, seen, row)
        ]
        replays = {root: replay(spot, row, {root}) for root in {check.root for check in found}}
        source = spot.scope.source.raw.decode(errors="replace")
        return [
            check
            for check in found
            if (lines := replays[check.root])
            and not self._machine.may_give("\n".join(lines), source)
        ]

    def _pinning(self, spot: Spot, view: str, seen: Seen, row: str | None) -> Iterator[Check]:
        is_long = seen.kind in _TEXTS and len(seen.literal) > _LONGEST_TEXT
        literals = _excerpts(seen.literal) if is_long else [seen.literal]
        # That a list is empty is said by its length: nil would do as well.
        is_empty = seen.kind == "deep" and re.fullmatch(r"(\[\]|map\[).*\{\}", seen.literal)
        for literal in () if is_empty or seen.kind == "varying" else literals:
            is_ours = not self._machine.may_give(literal, text(spot.scope.function))
            if is_ours and len(literal) <= _LONGEST_LITERAL:
                yield Check(spot, view, seen._replace(literal=literal), row, is_excerpt=is_long)


def _is_column(name: str, every: Mapping[str, Seen]) -> bool:
    for row, seen in every.items():
        cell = views(row).get(name)
        if not cell or seen.kind in ("set", "type", "varying"):
            return False
        if seen.kind == "error" and cell.type == "bool":
            is_same = (seen.literal != "nil") == (cell.literal == "true")
        else:
            types = {seen.type.replace("[]byte", "string"), cell.type}
            is_comparable = len(types) == 1 or seen.type == "interface{}"
            is_same = is_comparable and bool(cell.literal) and seen.literal == cell.literal
        if not is_same:
            return False
    return True


def _excerpts(literal: str) -> list[str]:
    """Its first words and its last, each from one line."""
    pieces, found = _PIECE.findall(literal[1:-1]), []
    for step in (1, -1):
        taken: list[str] = []
        for piece in pieces[::step]:
            if (piece == "\\n" and taken) or len("".join([*taken, piece])) > _LONGEST_EXCERPT:
                break
            taken += [] if piece == "\\n" else [piece]
        if excerpt := "".join(taken[::step]).strip(" ,"):
            found.append(f'"{excerpt}"')
    return found


def fewest(catching: Mapping[Edit, Collection[Check]]) -> list[Check]:
    """Enough to catch every fault that any of them does. Of equals, the earliest."""
    caught: dict[Check, set[Edit]] = defaultdict(set)
    for fault, checks in catching.items():
        for check in checks:
            caught[check].add(fault)
    costs = {check: check.cost for check in sorted(caught, key=place)}
    chosen: list[Check] = []
    while costs:
        best = max(costs, key=lambda check: len(caught[check]) / costs[check])
        chosen.append(best)
        done = set(caught[best])
        for check in list(costs):
            caught[check] -= done
            if not caught[check]:
                del costs[check]
            elif best.row is not None and (check.spot, check.row) == (best.spot, best.row):
                costs[check] = check._replace(row=None).cost  # Its subtest is there already.
    return sorted(chosen, key=place)


def place(check: Check) -> tuple[object, ...]:
    """An error is checked before the values that come with it."""
    spot, is_error = check.spot, check.seen.kind in ("error", "message", "type")
    at = spot.scope.source.file, spot.last.end_byte, not spot.is_else
    return *at, check.row or "", not is_error, check.view, check.seen
