"""Channels and goroutines."""

from collections.abc import Iterator

from tree_sitter import Node

from gaze.languages.findings import Finding
from gaze.languages.go.effects.arguments import or_skipped
from gaze.languages.go.effects.near_misses import Value
from gaze.languages.go.effects.records import parts
from gaze.languages.go.effects.step import Step, is_listed, is_typed, spelled
from gaze.languages.go.signatures import arguments, part
from gaze.languages.go.source import descendants, text
from gaze.model.code import Breaks, Edit, Probe
from gaze.model.taxonomy import EffectType

_HANDING_ON = ("return_statement", "assignment_statement", "literal_element", "argument_list")


def sent(step: Step, statement: Node) -> Iterator[Finding]:
    channel, value = part(statement, "channel"), part(statement, "value")

    element = step.values.of(channel).element().type
    written = element if element and step.can_write(element) else None

    def alter(how: str) -> Edit | None:
        if written:
            return step.altered(value, written, how)
        if not (is_listed(statement) and is_typed(step, value)):
            return None
        send = step.around(statement, value, "gazeProbeValue")
        copy = f"gazeProbeValue := {step.code(value)}; gazeProbeAlter(&gazeProbeValue, {how})"
        return step.rewrite(f"{copy}; {send}")

    def lost() -> list[Probe]:
        if is_listed(statement):
            return [step.skip("not sent")]
        if not written:
            return []
        elsewhere = f"make(chan {step.code(written.node)}, 1)"
        used = f"func() chan {step.code(written.node)} {{ _ = {step.code(channel)}; return "
        return [Probe(step.replace(channel, f"{used}{elsewhere} }}()"), "not sent")]

    if _escapes(step, channel):
        name = _name(step, channel)
        hint = f"receive from {name}, with a timeout, and assert on the value"
        is_signal = text(value) == "struct{}{}" or bool(element and element.basis == "struct{}")
        found = (
            {}
            if is_signal
            else parts(step, spelled(value), Value(value, element), alter, skip=lost)
        )
        probes = or_skipped(found, lost, must_happen=True)
        yield Finding(
            EffectType.CHANNEL_SEND, name, f"sends on {name}", hint, probes, is_command=True
        )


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
        lambda: Breaks([step.skip("left open")]),
    )


def spawned(step: Step, statement: Node) -> Iterator[Finding]:
    function = part(statement.named_children[-1], "function")
    yield Finding(
        EffectType.GOROUTINE_SPAWN,
        "func literal" if function.type == "func_literal" else spelled(function),
        "starts a goroutine",
        "wait for the goroutine, and assert on what it did",
        lambda: Breaks([step.skip("not started")]),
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
