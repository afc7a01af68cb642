"""Where an expression stands in its file."""

from msgspec import Struct


class Range(Struct, frozen=True, order=True):
    """Lines and columns count from 1. A column is a character, and a byte-order mark is none."""

    line: int
    column: int
    end_line: int
    end_column: int
    """Just after the last character."""
