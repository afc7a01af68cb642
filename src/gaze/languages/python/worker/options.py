"""Turns off the options of pytest and its plugins that would hide or blur a verdict."""

import sys
from typing import Any

_NEUTRAL: dict[str, object] = {
    "maxfail": 0,
    "usepdb": False,
    "trace": False,
    "xmlpath": None,
    "basetemp": None,
    # pytest-cov would take over the tracer, and fail a run of a few tests.
    "cov_source": [],
    # pytest-xdist and pytest-forked would run the tests in other processes.
    "numprocesses": 0,
    "dist": "no",
    "distload": False,
    "tx": [],
    "looponfail": False,
    "forked": False,
    # pytest-randomly and pytest-random-order.
    "randomly_reorganize": False,
    "random_order_enabled": False,
    "random_order_bucket": "default:module",
    "random_order_seed": "default:0",
}


def neutralise(options: Any) -> None:
    for name, value in _NEUTRAL.items():
        if hasattr(options, name):
            setattr(options, name, value)
    if getattr(options, "randomly_seed", None) in ("default", "last"):
        options.randomly_seed = 0


def steady_hypothesis() -> None:
    """The same examples each time, and no search for the smallest one, which looks like a hang."""
    core: Any = sys.modules.get("hypothesis.core")
    if core:
        core.global_force_seed = core.global_force_seed or 0
        engine: Any = sys.modules["hypothesis.internal.conjecture.engine"]
        engine.MAX_SHRINKING_SECONDS = 0
