"""Shares, and rounding that never changes what a figure means."""

import sys
from typing import NamedTuple

_JUST_ABOVE_ZERO = sys.float_info.min


class Share(NamedTuple):
    """A part of a whole, kept in integers so that a score can land exactly on a threshold."""

    part: int
    whole: int

    @property
    def percent(self) -> float:
        # Nothing to cover is fully covered, as in coverage.py.
        return 100 * self.part / self.whole if self.whole else 100.0


def rounded(value: float, *limits: float, digits: int = 2) -> float:
    """Round, but stay on the value's side of each limit: 14.999 against 15 gives 14.99."""
    step = 10.0**-digits
    nearest = round(value, digits)
    for candidate in (nearest, round(nearest - step, digits), round(nearest + step, digits)):
        if all((candidate >= limit) == (value >= limit) for limit in limits):
            return candidate
    return value


def rounded_percent(value: float, *limits: float, digits: int = 2) -> float:
    """As `rounded`; and only nothing is 0, only everything 100."""
    return rounded(value, _JUST_ABOVE_ZERO, 100, *limits, digits=digits)
