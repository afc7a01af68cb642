"""Show each node of a function to the detectors, and pool their findings into effects."""

from collections.abc import Callable, Iterator
from functools import lru_cache, partial

from tree_sitter import Node

from gaze.languages.findings import Finding, FunctionEffects
from gaze.languages.go.directives import Directives
from gaze.languages.go.effects import calls, concurrency, results, state
from gaze.languages.go.effects.callees import Done
from gaze.languages.go.effects.flow import steps
from gaze.languages.go.effects.step import Step
from gaze.languages.go.effects.variation import Variation
from gaze.languages.go.outline import Declared
from gaze.languages.go.source import span
from gaze.model.code import Effect

_UNPARSED = "its function does not parse"
_DEEPEST_CALL = 30


class Detector:
    """For one project, since a call's effect depends on what the callee does."""

    def __init__(self) -> None:
        self._summaries: dict[Declared, list[Done]] = {}
        self._variation = Variation()
        self._depth = 0
        self._lines = lru_cache(1)(lambda raw: raw.split(b"\n"))
        self._detectors: dict[str, Callable[[Step, Node], Iterator[Finding]]] = {
            "return_statement": results.returned,
            "call_expression": partial(calls.called, summary=self._summary),
            "send_statement": concurrency.sent,
            "go_statement": concurrency.spawned,
            **dict.fromkeys(
                ("assignment_statement", "inc_statement", "dec_statement"), state.stored
            ),
        }

    def effects(
        self, function: Declared, directives: Directives, with_probes: bool
    ) -> list[Effect]:
        effects = FunctionEffects(directives, with_probes, self._lines(function.file.source.raw))
        for node, step in steps(*function, self._variation):
            for finding in self._findings(step, node):
                line, last_line = step.lines
                usable = finding._replace(probes=_UNPARSED) if function.node.has_error else finding
                usable = usable._replace(span=finding.span or span(node))
                effects.add(usable, line, step.statement.start_point[1] + 1, last_line)
        return effects.in_order()

    def _findings(self, step: Step, node: Node) -> list[Finding]:
        detect = self._detectors.get(node.type)
        return list(detect(step, node)) if detect else []

    def _summary(self, function: Declared) -> list[Done]:
        if function not in self._summaries and self._depth < _DEEPEST_CALL:
            self._summaries[function] = []  # What a recursive call sees.
            self._depth += 1
            self._summaries[function] = [
                Done(finding._replace(probes={}, span=None), step.statement)
                for node, step in steps(*function, self._variation)
                if node.type != "return_statement" and step.closure is None
                for finding in self._findings(step, node)
            ]
            self._depth -= 1
        return self._summaries.get(function, [])
