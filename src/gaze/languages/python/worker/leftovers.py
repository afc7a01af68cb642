"""Finds the tests that look straight at module state, which other tests may have left there."""

import sys
from collections.abc import Iterator, Sized
from types import CodeType, ModuleType
from typing import Any

from .files import Files

_CONTAINERS = (dict, list, set)


def module_state(files: Files) -> dict[tuple[int, str], tuple[int, int]]:
    """Enough of each variable of the project's modules and classes to see it change."""
    state = {}
    for owner in _owners(files):
        for name, value in list(vars(owner).items()):
            if not name.startswith("__") and not callable(value):
                sized: Sized = value if issubclass(type(value), _CONTAINERS) else ()
                state[id(owner), name] = id(value), len(sized)
    return state


def _owners(files: Files) -> Iterator[Any]:
    for module in list(sys.modules.values()):
        path = vars(module).get("__file__") if type(module) is ModuleType else None
        if isinstance(path, str) and files.source(path):
            yield module
            classes = (each for each in list(vars(module).values()) if issubclass(type(each), type))
            yield from (each for each in classes if each.__module__ == module.__name__)


def names_in(code: CodeType) -> set[str]:
    inner = (names_in(each) for each in code.co_consts if isinstance(each, CodeType))
    return set(code.co_names).union(*inner)
