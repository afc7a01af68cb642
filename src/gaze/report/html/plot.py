"""Where things go in the plot of GazeCRAP against CRAP."""

from collections import defaultdict
from itertools import count
from math import log, sqrt
from typing import NamedTuple

from gaze.model.taxonomy import Quadrant
from gaze.report import words
from gaze.report.html.address import address
from gaze.report.outcomes import UNTESTED
from gaze.report.rows.table import Table

WIDTH, HEIGHT = 520, 340
_MARGIN = 14
# Functions closer than this share a mark, which bounds the marks of any project.
_CELL = 9
_SMALLEST, _LARGEST = 4.5, 11.0
_LABEL_ROOM = 26


class Axis(NamedTuple):
    """Logarithmic, since scores run from 1 into the thousands."""

    length: int
    low: float
    high: float
    threshold: float

    def offset(self, score: float) -> float:
        share = log(score / self.low) / log(self.high / self.low)
        return round(_MARGIN + share * (self.length - 2 * _MARGIN), 1)

    @property
    def divide(self) -> float:
        return self.offset(self.threshold)

    @property
    def ticks(self) -> list[tuple[float, str]]:
        kept = [self.threshold]
        for power in count():
            if 10**power > self.high:
                break
            for value in (10**power, 3 * 10**power):
                room = min(abs(self.offset(value) - self.offset(other)) for other in kept)
                if value <= self.high and room >= _LABEL_ROOM:
                    kept.append(value)
        return [(self.offset(value), f"{value:g}") for value in kept]


class Mark(NamedTuple):
    rank: int
    x: float
    y: float
    radius: float
    quadrant: str
    label: str
    link: str


class Plot(NamedTuple):
    across: Axis
    up: Axis
    marks: list[Mark]
    """Riskiest first."""
    left_out: int


def plot(functions: Table) -> Plot | None:
    """None if no function has both scores."""
    x_at, y_at, quadrant_at = map(functions.position, ("CRAP", "GazeCRAP", "Quadrant"))
    scored = [
        (number, float(crap), float(gaze_crap), str(row.cells[quadrant_at]))
        for number, row in enumerate(functions.rows)
        if (crap := row.cells[x_at]) and (gaze_crap := row.cells[y_at])
    ]
    if not scored:
        return None
    across = _axis(WIDTH, max(each[1] for each in scored), functions.columns[x_at].limit or 1)
    up = _axis(HEIGHT, max(each[2] for each in scored), functions.columns[y_at].limit or 1)
    cells = defaultdict(list)
    for row, crap, gaze_crap, quadrant in scored:
        x, y = across.offset(crap), round(HEIGHT - up.offset(gaze_crap), 1)
        # Untested functions lie among the safe ones, where one mark would cover another.
        region = Quadrant.SAFE if quadrant == UNTESTED.key else quadrant
        cells[x // _CELL, y // _CELL, region].append((row, x, y, quadrant))
    marks = []
    for rank, members in enumerate(cells.values()):
        row, x, y, quadrant = min(members, key=lambda member: member[3] != UNTESTED.key)
        first, others = functions.rows[row], len(members) - 1
        label = f"{first.cells[0]}: CRAP {first.cells[x_at]}, GazeCRAP {first.cells[y_at]}"
        link = address("source", file=first.file, line=first.line)
        if others:
            label += f", and {words.count(others, 'more function')}"
            link = address("functions", rows=" ".join(str(member[0]) for member in members))
        radius = round(min(_SMALLEST + sqrt(others), _LARGEST), 1)
        marks.append(Mark(rank, x, y, radius, quadrant, label, link))
    return Plot(across, up, marks, len(functions.rows) - len(scored))


def _axis(length: int, highest: float, threshold: float) -> Axis:
    # Room on both sides of the threshold, so that all four quadrants show.
    return Axis(length, min(1, threshold / 4), max(highest * 1.8, threshold * 8), threshold)
