"""Show each node of a function to the detectors, and pool their findings into effects."""

from collections.abc import Callable, Iterator
from functools import partial

from tree_sitter import Node

from gaze.languages.findings import Finding, FunctionEffects
from gaze.languages.go.directives import Directives
from gaze.languages.go.effects import calls, concurrency, results, state
from gaze.languages.go.effects.flow import steps
from gaze.languages.go.effects.step import Step
from gaze.languages.go.effects.values import Owner
from gaze.languages.go.outline import Declared
from gaze.languages.go.signatures import part
from gaze.model.code import Effect
from gaze.model.taxonomy import EffectType

_UNPARSED = "its function does not parse"
_DEEPEST_CALL = 30


class Detector:
    """For one project, since a call's effect depends on what the callee does."""

    def __init__(self) -> None:
        self._changes: dict[tuple[str, int], bool] = {}
        self._depth = 0
        self._detectors: dict[str, Callable[[Step, Node], Iterator[Finding]]] = {
            "return_statement": results.returned,
            "call_expression": partial(calls.called, changes_receiver=self._changes_receiver),
            "send_statement": concurrency.sent,
            "go_statement": concurrency.spawned,
            **dict.fromkeys(
                ("assignment_statement", "inc_statement", "dec_statement"), state.stored
            ),
        }

    def effects(
        self, function: Declared, directives: Directives, with_probes: bool
    ) -> list[Effect]:
        effects = FunctionEffects(directives, with_probes)
        for node, step in steps(*function):
            for finding in self._findings(step, node):
                line, last_line = step.lines
                usable = finding._replace(probes=_UNPARSED) if function.node.has_error else finding
                effects.add(usable, line, step.statement.start_point[1] + 1, last_line)
        return effects.in_order()

    def _findings(self, step: Step, node: Node) -> list[Finding]:
        detect = self._detectors.get(node.type)
        return list(detect(step, node)) if detect else []

    def _changes_receiver(self, method: Declared) -> bool:
        key = method.file.source.file, method.node.start_byte
        if key not in self._changes and self._depth < _DEEPEST_CALL:
            self._changes[key] = False  # What a recursive call sees.
            self._depth += 1
            self._changes[key] = any(self._is_change(step, node) for node, step in steps(*method))
            self._depth -= 1
        return self._changes.get(key, False)

    def _is_change(self, step: Step, node: Node) -> bool:
        if any(each.type is EffectType.RECEIVER_MUTATION for each in self._findings(step, node)):
            return True
        function = node.child_by_field_name("function")
        if function is None or function.type != "selector_expression":
            return False
        receiver = step.values.of(part(function, "operand"))
        callee = step.values.callee(function)
        is_own = receiver.owner is Owner.RECEIVER and receiver.kind != "struct"
        return is_own and callee is not None and self._changes_receiver(callee)
