"""Narrows a run to the functions that the user named."""

import difflib
from collections.abc import Sequence

from gaze.model.code import Function
from gaze.model.errors import GazeError


def _spellings(function: Function) -> set[str]:
    plain = function.name.partition("#")[0]
    names = {function.name, plain, function.short_name, plain.replace("(*", "").replace(")", "")}
    qualified = {f"{function.package}.{name}" for name in names}
    return names | qualified | {f"{function.file}:{name}" for name in names}


def select_functions(functions: Sequence[Function], names: Sequence[str]) -> list[Function]:
    if not names:
        return list(functions)
    known = {spelling for function in functions for spelling in _spellings(function)}
    for name in names:
        if name not in known:
            nearest = difflib.get_close_matches(name, sorted(known), n=1)
            remedy = f"did you mean {nearest[0]}?" if nearest else "check the name and the paths"
            raise GazeError(f"no function is named {name}; {remedy}")
    return [function for function in functions if not _spellings(function).isdisjoint(names)]
