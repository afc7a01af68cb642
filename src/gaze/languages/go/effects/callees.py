"""What a function does by calling another of the project."""

from collections.abc import Callable
from typing import NamedTuple

from tree_sitter import Node

from gaze.languages.findings import Finding
from gaze.languages.go.effects.arguments import handed_over
from gaze.languages.go.effects.assignments import conditions
from gaze.languages.go.effects.collaborators import only_acts
from gaze.languages.go.effects.responses import is_response, whole_response
from gaze.languages.go.effects.state import changed
from gaze.languages.go.effects.step import Step
from gaze.languages.go.effects.values import Owner, Provenance
from gaze.languages.go.outline import Declared
from gaze.languages.go.signatures import arguments, parameters, part, unwrapped
from gaze.languages.go.source import descendants, text
from gaze.model.taxonomy import EffectType as Type

_STORES = {
    *(Type.RECEIVER_MUTATION, Type.POINTER_ARG_MUTATION, Type.SLICE_MUTATION, Type.MAP_MUTATION),
}
_ON_AN_OBJECT = _STORES | {
    *(Type.WRITER_OUTPUT, Type.CHANNEL_SEND, Type.CHANNEL_CLOSE, Type.CALLBACK_INVOCATION),
}
_ON_THE_WORLD = {
    *(Type.GLOBAL_MUTATION, Type.HTTP_RESPONSE_WRITE, Type.STDOUT_WRITE, Type.STDERR_WRITE),
    *(Type.FILE_SYSTEM_WRITE, Type.FILE_SYSTEM_DELETE, Type.FILE_SYSTEM_META),
    *(Type.DATABASE_WRITE, Type.ENV_VAR_MUTATION),
}


class Done(NamedTuple):
    """An effect of a callee, in its own terms."""

    finding: Finding
    statement: Node


Summary = Callable[[Declared], list[Done]]


def through(step: Step, call: Node, callee: Declared, summary: Summary) -> Finding | None:
    """One finding for a call, however much the callee does: each of those is counted there."""
    if callee.node == step.outermost:
        return None
    given, is_command = _given(step, call, callee), only_acts(step, call)
    # A function that returns nothing does not write to what it has made for its own sake.
    is_for_others = step.is_discarded(call) and not parameters(step.function, "result")
    carried = [
        (found, done.statement)
        for done in summary(callee)
        if (found := _carried(done.finding, given, is_command, is_for_others))
        and not _is_aside(done)
    ]
    if not carried:
        return None
    finding = min((found for found, _ in carried), key=lambda found: found.type.tier)
    writers = {each.path for each in given.values() if is_response(each)}
    is_of_response = finding.type is Type.HTTP_RESPONSE_WRITE or finding.target in writers
    if is_of_response and len({found.target for found, _ in carried}) > 1:
        finding = whole_response()
    # What the caller decides is that the call is made, and the values that go into its effects.
    used = {text(each) for _, statement in carried for each in descendants(statement)}
    chosen = [
        position
        for position, each in enumerate(parameters(callee.node))
        if each.name in used and _is_data(given.get(each.name), each.type)
    ]
    if not (is_command or chosen):
        return None
    name = text(part(call, "function")).rpartition(".")[2]
    return finding._replace(probes=handed_over(step, call, chosen), via=name)


def _is_aside(done: Done) -> bool:
    """What a callee does about a failure, or to fill in a default, is not why it is called."""
    asides = ("err != nil", f"{done.finding.target} == nil")
    return any(text(each) in asides for each in conditions(done.statement))


def _is_data(value: Provenance | None, written: Node) -> bool:
    """Rather than the object that is acted on."""
    is_object = written.type == "pointer_type" or text(written).endswith("Writer")
    return not is_object and not (value and value.kind in ("map", "channel", "function"))


def _given(step: Step, call: Node, callee: Declared) -> dict[str, Provenance]:
    """What each name in the callee's signature stands for here."""
    pairs = zip(parameters(callee.node), arguments(call), strict=False)
    given = {each.name: step.values.of(node) for each, node in pairs}
    for receiver in parameters(callee.node, "receiver"):
        value = step.values.of(part(unwrapped(part(call, "function")), "operand"))
        if value.is_shared or value.kind not in ("struct", "array"):
            given[receiver.name] = value
    return given


def _carried(
    finding: Finding, given: dict[str, Provenance], is_command: bool, is_for_others: bool
) -> Finding | None:
    if finding.type in _ON_THE_WORLD:
        return finding if is_command else None
    root, dot, rest = finding.target.partition(".")
    holder = given.get(root) if finding.type in _ON_AN_OBJECT else None
    if not (holder and holder.owner):
        return finding if is_for_others and rest and finding.type is Type.WRITER_OUTPUT else None
    target = holder.path + dot + rest
    if finding.type in _STORES:
        return changed(holder._replace(path=target), {})
    if finding.type is Type.CALLBACK_INVOCATION and (
        holder.owner is Owner.PACKAGE or not is_command
    ):
        return None
    description = finding.description.replace(finding.target, target)
    return finding._replace(target=target, description=description)
