"""What a detector is given, and the edits from which it makes probes."""

import ast
import re
from collections.abc import Callable
from dataclasses import dataclass

from gaze.languages.findings import shortened
from gaze.languages.python.effects.values import Values
from gaze.languages.python.functions import is_special
from gaze.languages.python.outline import FunctionScope
from gaze.languages.python.source import Located, Source
from gaze.model.code import Effect, Probe

RUNTIME = '__import__("_gaze_probe")'
"""How an edit reaches `worker/boot/_gaze_probe` without binding a name."""

_LINE_END = re.compile(r"\r\n|\r|\n")


@dataclass(slots=True)
class Step:
    """One statement of a function, with what is known at that point."""

    source: Source
    values: Values
    statement: ast.stmt
    effects_of: Callable[[FunctionScope], list[Effect]]

    @property
    def scope(self) -> FunctionScope:
        return self.values.scope

    def is_discarded(self, call: ast.Call) -> bool:
        """Whether the statement does nothing with the result of `call`."""
        value = self.statement.value if isinstance(self.statement, ast.Expr) else None
        return call is (value.value if isinstance(value, ast.Await) else value)

    def is_awaited(self, call: ast.Call) -> bool:
        nodes = self.scope.statements[self.statement]
        return any(isinstance(node, ast.Await) and node.value is call for node in nodes)

    def bound_default(self, function: ast.expr) -> ast.Attribute | None:
        """Some code binds a base class's method as a default, for speed: `put=dict.__setitem__`."""
        if not isinstance(function, ast.Name) or function.id not in self.scope.parameters:
            return None
        arguments = self.scope.node.args
        positional = reversed([*arguments.posonlyargs, *arguments.args])
        pairs = [
            *zip(positional, reversed(arguments.defaults), strict=False),
            *zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True),
        ]
        default = next((value for name, value in pairs if name.arg == function.id), None)
        return default if isinstance(default, ast.Attribute) and is_special(default.attr) else None

    def replace(self, node: Located, text: str, description: str) -> Probe:
        """Put the expression `text` in the place of `node`, on as many lines."""
        padding = "\n" * ((node.end_lineno or 0) - node.lineno - len(_LINE_END.findall(text)))
        return Probe(self.source.edit(node, f"({text}{padding})", self.statement), description)

    def wrap(self, node: ast.expr, helper: str, description: str, *options: object) -> Probe:
        """Pass the value of `node` through a function of the runtime module."""
        arguments = ", ".join([f"({self.source.segment(node)})", *map(repr, options)])
        return self.replace(node, f"{RUNTIME}.{helper}({arguments})", description)

    def skip(self, call: ast.Call) -> Probe:
        """Evaluate the arguments of `call`, but do not make it."""
        return self.wrap(call.func, "skipped", "skipped", self.is_awaited(call))


def spelled(node: ast.expr) -> str:
    """An expression as a target's name, the same however the code is laid out."""
    return shortened(ast.unparse(node))
