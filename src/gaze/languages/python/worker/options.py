"""Turns off the options of pytest and its plugins that would hide or blur a verdict."""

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
_SEEDS = {"randomly_seed": 0, "hypothesis_seed": "0"}


def neutralise(options: Any) -> None:
    for name, value in _NEUTRAL.items():
        if hasattr(options, name):
            setattr(options, name, value)
    for name, seed in _SEEDS.items():
        if getattr(options, name, "") in (None, "default", "last"):
            setattr(options, name, seed)
