"""Narrows a run to the functions that the user named."""

import difflib
from collections.abc import Iterable, Sequence

from gaze.model.code import Function
from gaze.model.errors import GazeError


def _spellings(function: Function) -> set[str]:
    plain = function.name.partition("#")[0]
    names = {function.name, plain, function.short_name, plain.replace("(*", "").replace(")", "")}
    qualified = {f"{function.package}.{name}" for name in names}
    return names | qualified | {f"{function.file}:{name}" for name in names}


def suggestion(name: str, known: Iterable[str], otherwise: str) -> str:
    nearest = difflib.get_close_matches(name, sorted(known), n=1)
    return f"did you mean {nearest[0]}?" if nearest else otherwise


def select_functions(functions: Sequence[Function], names: Sequence[str]) -> list[Function]:
    if not names:
        return list(functions)
    known = {spelling for function in functions for spelling in _spellings(function)}
    for name in names:
        if name not in known:
            remedy = suggestion(name, known, "check the name and the paths")
            raise GazeError(f"no function is named {name}; {remedy}")
    return [function for function in functions if not _spellings(function).isdisjoint(names)]
