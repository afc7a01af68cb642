"""Settings of CPython itself that make a deeply recursive interpreter cheaper to run."""

import gc
from collections.abc import Callable
from types import FunctionType
from typing import TypeVar, cast

from gaze.languages.python.source import deep_recursion

_Result = TypeVar("_Result")
_SLOTS = 1 << 16
_ALLOCATIONS_PER_COLLECTION = 50_000


def run_tuned(work: Callable[[], _Result]) -> _Result:
    thresholds = gc.get_threshold()
    gc.freeze()  # Or the collector scans the syntax trees again and again.
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    # CPython maps and unmaps memory whenever the stack crosses the end of a 16 kB chunk.
    # One huge frame makes it allot a chunk twice that size, in which all the others fit.
    in_huge_frame = FunctionType(_call.__code__.replace(co_stacksize=_SLOTS), {})
    try:
        with deep_recursion():
            return cast(_Result, in_huge_frame(work))
    finally:
        gc.set_threshold(*thresholds)
        gc.unfreeze()


def _call(work: Callable[[], object]) -> object:
    return work()
