"""Writes assertions for Python's tests.

The tests that reach a target are instrumented once. A first run finds every condition that could
be asserted after each statement, and a second, on another day and with other hashes, drops those
that are not steady. Each fault is then run to see which conditions fail, and the cheapest are
written.
"""

from gaze.fix.python.python_writer import PythonWriter as writer

__all__ = ["writer"]
