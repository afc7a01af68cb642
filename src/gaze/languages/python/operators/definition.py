"""What an operator is, and what it proposes."""

import ast
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from gaze.languages.python.operators.spot import Spot
from gaze.languages.python.operators.text import Change

Mutator = Callable[[Spot, Any], Iterator[Change]]


class Operator(NamedTuple):
    name: str
    survivor: str
    """What it usually means when no test notices one of its mutants."""
    mutators: Mapping[type[ast.AST], Mutator]
