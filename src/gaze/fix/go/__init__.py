"""Writes the assertions that Go tests lack.

spots in the tests → what is seen there, with and without each fault → checks that tell the two
apart → the fewest of them, as edits
"""

from gaze.fix.go.writer import GoWriter as writer

__all__ = ["writer"]
