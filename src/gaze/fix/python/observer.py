"""Runs the instrumented tests: to find conditions, to confirm them, and under each fault."""

import ast
import io
import marshal
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cache
from typing import Any, NamedTuple

from gaze.engine.pool import WorkerPool
from gaze.fix.python.conditions import Condition
from gaze.fix.python.instrumentation import instrumented
from gaze.fix.python.operands import is_check
from gaze.fix.python.points import ERROR, Point, Routine
from gaze.fix.scratch import worker_with
from gaze.languages.python.running.messages import Reply
from gaze.languages.python.running.suite import DrivenSuite
from gaze.languages.python.running.variant import Variant
from gaze.model.code import Edit

_COLUMN_COST = 1.2


class Sighting(NamedTuple):
    """What a fault did to some tests."""

    failed: set[Condition]
    crashed: set[Condition]
    is_noticed: bool
    """A test failed as it stands."""


class Station:
    """A worker that has the instrumented tests."""

    def __init__(self, variant: Variant, read_notes: Callable[[], bytes]) -> None:
        self.variant, self._read_notes = variant, read_notes

    def run(self, tests: Sequence[int], edit: Edit | None = None, **how: bool) -> tuple[Reply, Any]:
        reply, notes = self.variant.run(tests, edit, **how), []
        stream = io.BytesIO(self._read_notes())
        try:
            while True:
                notes.append(marshal.load(stream))
        except (EOFError, ValueError, TypeError):
            return reply, notes

    def run_all(self, tests: Sequence[int], reverse: bool = False) -> list[Any]:
        """Goes on after a test that ends the process."""
        notes, left = [], sorted(tests)
        while left:
            reply, more = self.run(left, reverse=reverse)
            notes += more
            begun = {reply.position, *(step.position for step in reply.steps)}
            is_stuck = reply.ending == "finished" or begun.isdisjoint(left)
            left = [] if is_stuck else [test for test in left if test not in begun]
        return notes


class Observer:
    def __init__(self, pool: WorkerPool, suite: DrivenSuite, routines: Sequence[Routine]) -> None:
        self._pool, self._suite = pool, suite
        self._points = [point for routine in routines for point in routine.points]
        numbered: list[Point | Routine] = [*self._points, *routines]
        self._numbers = {each: number for number, each in enumerate(numbered)}
        by_source = defaultdict(list)
        for routine in routines:
            by_source[routine.source].append(routine)
        self._files = {s.file: instrumented(s, own, self._numbers) for s, own in by_source.items()}
        self._folder = pool.folder / "points"
        self._folder.mkdir()
        self.conditions: dict[int, dict[int, Condition]] = {}
        """By the number of the point, and their own."""
        self.in_test_case: set[Routine] = set()
        """Those that have unittest's assertions."""

    def station(self, variables: Mapping[str, str] | None = None) -> Station:
        """With `variables`, the random numbers are not seeded either."""
        worker = worker_with(self._pool, self._files)
        notes = worker.workspace.home / ".gaze-notes"
        ours = {"_GAZE_POINTS": str(self._folder), "_GAZE_NOTES": str(notes)}
        variant = self._suite.variant(worker, {**ours, **(variables or {})}, not variables)
        return Station(variant, lambda: notes.read_bytes() if notes.exists() else b"")

    def discover(
        self, station: Station, tests: Sequence[int], queries: set[str], phrases: list[str]
    ) -> None:
        for number, point in enumerate(self._points):
            self._write(number, self._described(point))
        impure: set[str] = set()
        # A look that changes its object spoils what is seen after it, so it is left out next time.
        for _ in range(2):
            self._write("shared", {"impure": impure, "queries": queries, "phrases": phrases})
            notes = station.run_all(tests)
            if not (learnt := {key for note in notes if note[0] == "found" for key in note[3]}):
                break
            impure |= learnt
        cells: dict[int, list[tuple[int, dict[str, str]]]] = defaultdict(list)
        for kind, number, *rest in notes:
            if kind == "found" and number not in self.conditions:
                point = self._points[number]
                made = (Condition(point, *each[:6], *each[8:]) for each in rest[0])
                self.conditions[number] = dict(enumerate(made))
                self.in_test_case.update([point.routine] * rest[2])
            elif kind == "cells":
                cells[number].append((rest[0], rest[1]))
        for number, seen in cells.items():
            own = self.conditions[number]
            own |= dict(enumerate(list(_columns(own.values(), seen)), len(own)))
        self.drop(self._sighting(notes).failed | self._sighting(notes).crashed)

    def confirm(
        self, station: Station, tests: Sequence[int], is_required: bool, reverse: bool = False
    ) -> None:
        """Keep what holds there too. Unless it `is_required`, also what is not reached."""
        notes = station.run_all(tests, reverse)
        failed, crashed, _ = self._sighting(notes)
        visited = {note[1] for note in notes if note[0] == "visited"}
        for number, own in self.conditions.items():
            failed.update(own.values() if is_required and number not in visited else ())
        self.drop(failed | crashed)

    def every(self) -> Iterator[Condition]:
        return (each for own in self.conditions.values() for each in own.values())

    def drop(self, conditions: Collection[Condition]) -> None:
        for number, point in enumerate(self._points):
            own = self.conditions.get(number, {})
            own = self.conditions[number] = {k: c for k, c in own.items() if c not in conditions}
            sources = {key: (each.source, each.code) for key, each in own.items()}
            self._write(number, self._table(point) | {"sources": sources})

    def under(self, station: Station, fault: Edit, tests: Sequence[int]) -> Sighting:
        reply, notes = station.run(tests, fault)
        return self._sighting(notes)._replace(is_noticed=not reply.passed)

    def _sighting(self, notes: Sequence[Any]) -> Sighting:
        found = Sighting(set(), set(), False)
        for _, number, outcomes in (note for note in notes if note[0] == "failed"):
            for key, has_crashed in outcomes.items():
                if condition := self.conditions.get(number, {}).get(key):
                    (found.crashed if has_crashed else found.failed).add(condition)
        return found

    def _table(self, point: Point) -> dict[str, object]:
        table = point.routine.table if point.is_about_state else None
        return {"function": self._numbers[point.routine], "columns": table.names if table else []}

    def _described(self, point: Point) -> dict[str, object]:
        is_only_a_check = is_check(point.statement)
        return self._table(point) | {
            "roots": point.roots,
            "focus": {
                root for root, cost in point.roots.items() if cost < 1 or not is_only_a_check
            },
            "claims": point.claims,
            "keys": point.keys,
            "expects": ERROR,
            "is_about_state": point.is_about_state,
            "parameters": point.routine.parameters,
            "phrases": phrases_in(point.routine.node),
        }

    def _write(self, name: object, content: Any) -> None:
        (self._folder / str(name)).write_bytes(marshal.dumps(content, 2))


def _columns(
    conditions: Collection[Condition], seen: Sequence[tuple[int, Mapping[str, str]]]
) -> Iterator[Condition]:
    """For each subject that has one value in each row of the parameters, and not the same one."""
    for model in {each.subject: each for each in reversed(list(conditions))}.values():
        table = model.point.routine.table
        cells = {(row, values.get(model.subject, "")) for row, values in seen}
        column = tuple(text for _, text in sorted(cells))
        is_full = table and len(dict(cells)) == len(cells) == len(table.rows) and all(column)
        if is_full and len(set(column)) > 1 and not model.imports:
            relation = "is" if {*column} <= {"True", "False", "None"} else "=="
            source = f"{model.subject} {relation} [{', '.join(column)}][_gaze_row]"
            cost = max(model.cost, 0) + _COLUMN_COST + len(column) / 10
            details = cost, model.name, source, None, column
            yield Condition(model.point, model.subject, relation, " ".join(column), (), *details)


@cache
def phrases_in(node: ast.AST) -> list[str]:
    """The words that a function's own strings would put into a text."""
    idle = {id(each.value) for each in ast.walk(node) if isinstance(each, ast.Expr)}
    constants = (
        n.value for n in ast.walk(node) if isinstance(n, ast.Constant) if id(n) not in idle
    )
    texts = (each for each in constants if isinstance(each, str))
    pieces = (p.strip(" :,'\"(=") for text in texts for p in re.split(r"%\S+|\{.*?\}|\n", text))
    return list(dict.fromkeys(piece for piece in pieces if 4 <= len(piece) <= 60))
