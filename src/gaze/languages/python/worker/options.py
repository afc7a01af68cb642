"""Turns off the options of pytest and its plugins that would hide or blur a verdict."""

import dis
import sys
from typing import Any

from .files import Files

_NEUTRAL: dict[str, object] = {
    "maxfail": 0,
    "usepdb": False,
    "trace": False,
    "xmlpath": None,
    "basetemp": None,
    # pytest-cov would take over the tracer, and fail a run of a few tests.
    "cov_source": [],
    # These choose tests by what earlier runs left behind.
    **dict.fromkeys(("lf", "failedfirst", "stepwise", "stepwise_skip", "testmon"), False),
    **dict.fromkeys(("testmon_noselect", "testmon_nocollect", "testmon_forceselect"), False),
    "no-testmon": True,
    "picked": None,
    # pytest-xdist would run the tests in other processes.
    "numprocesses": 0,
    "dist": "no",
    "distload": False,
    "tx": [],
    "looponfail": False,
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
    # For the sake of xdist it would start a server, which no fork could take along.
    if reruns := sys.modules.get("pytest_rerunfailures"):
        vars(reruns)["HAS_PYTEST_HANDLECRASHITEM"] = False
    if getattr(options, "randomly_seed", None) in ("default", "last"):
        options.randomly_seed = 0


def steady_hypothesis() -> None:
    """The same examples each time, and no search for the smallest one, which looks like a hang."""
    core: Any = sys.modules.get("hypothesis.core")
    if core:
        core.global_force_seed = core.global_force_seed or 0
        engine: Any = sys.modules["hypothesis.internal.conjecture.engine"]
        engine.MAX_SHRINKING_SECONDS = 0
        # Nor a patch for the failing example, which takes seconds to write.
        modules: Any = sys.modules
        modules["hypothesis.extra._patching"] = None


def may_fail_at_the_end(config: Any, files: Files) -> bool:
    """Whether the run can fail when every test has passed."""
    hooks = (config.hook.pytest_sessionfinish, config.hook.pytest_unconfigure)
    codes = (each.function.__code__ for hook in hooks for each in hook.get_hookimpls())
    if any(files.relative(code.co_filename) and _may_fail(code) for code in codes):
        return True
    try:
        return config.getoption("max_warnings") is not None or config.getini(
            "max_warnings"
        ) not in (None, "")
    except ValueError:
        return False


def _may_fail(code: Any) -> bool:
    is_raising = dis.opmap["RAISE_VARARGS"] in code.co_code[::2]
    return is_raising or not {"exitstatus", "testsfailed", "exit", "fail"}.isdisjoint(code.co_names)
