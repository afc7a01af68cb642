"""Channels and goroutines."""

from collections.abc import Iterator

from tree_sitter import Node

from gaze.languages.findings import Finding
from gaze.languages.go.effects.step import NUDGE, Step, is_listed, spelled
from gaze.languages.go.signatures import arguments, part
from gaze.languages.go.source import descendants, text
from gaze.model.code import Probe
from gaze.model.taxonomy import EffectType

_HANDING_ON = ("return_statement", "assignment_statement", "literal_element", "argument_list")


def sent(step: Step, statement: Node) -> Iterator[Finding]:
    channel, value = part(statement, "channel"), part(statement, "value")

    def probes() -> list[Probe]:
        found = []
        element = step.values.of(channel).element().type
        if element and step.can_write(element) and text(element.node) != "struct{}":
            altered = step.altered(value, element, NUDGE)
            found.append(step.replace(value, altered, "sends a slightly different value"))
        return [*found, step.skip("does not send")] if is_listed(statement) else found

    if _escapes(step, channel):
        name = _name(step, channel)
        hint = f"receive from {name}, with a timeout, and assert on the value"
        yield Finding(EffectType.CHANNEL_SEND, name, f"sends on {name}", hint, probes)


def closed(step: Step, call: Node) -> Finding | None:
    given = arguments(call)
    if not given or not _escapes(step, given[0]):
        return None
    name = _name(step, given[0])
    hint = f"assert that a receive from {name} reports it closed"
    return Finding(
        EffectType.CHANNEL_CLOSE,
        name,
        f"closes {name}",
        hint,
        lambda: [step.skip("leaves the channel open")],
    )


def spawned(step: Step, statement: Node) -> Iterator[Finding]:
    function = part(statement.named_children[-1], "function")
    yield Finding(
        EffectType.GOROUTINE_SPAWN,
        "func literal" if function.type == "func_literal" else spelled(function),
        "starts a goroutine",
        "wait for the goroutine, and assert on what it did",
        lambda: [step.skip("does not start the goroutine")],
    )


def _name(step: Step, channel: Node) -> str:
    value = step.values.of(channel)
    return value.path if value.owner else spelled(channel)


def _escapes(step: Step, channel: Node) -> bool:
    name = text(channel)
    variable = step.values.variable(name)
    if not variable or variable.value.owner or variable.is_result:
        return True
    return any(
        each.type == "identifier" and text(each) == name and _is_handed_on(each)
        for each in descendants(step.outermost)
    )


def _is_handed_on(use: Node) -> bool:
    holder = use.parent
    if holder and holder.type == "expression_list":
        use, holder = holder, holder.parent
    if holder is None or use == holder.child_by_field_name("left"):
        return False
    if holder.type == "argument_list" and holder.parent:
        function = part(holder.parent, "function")
        return function.type != "func_literal" and text(function) not in ("close", "len", "cap")
    return holder.type in _HANDING_ON or use == holder.child_by_field_name("value")
