"""Changes to memory that outlives the call."""

from collections.abc import Iterator
from functools import partial

from tree_sitter import Node

from gaze.languages.findings import Finding, Parts
from gaze.languages.go.effects.step import NUDGE, Step, is_one_line, spelled
from gaze.languages.go.effects.values import Owner, Provenance
from gaze.languages.go.signatures import items, part, unwrapped
from gaze.languages.go.source import descendants, text
from gaze.model.code import Probe
from gaze.model.taxonomy import EffectType

_BY_PARAMETER = {"slice": EffectType.SLICE_MUTATION, "map": EffectType.MAP_MUTATION}
_WRAPPERS = ("expression_list", "literal_element", "keyed_element", "literal_value")


def changed(place: Provenance, probes: Parts) -> Finding | None:
    if place.owner is None:
        return None
    # `s.head.next.prev` and `s.head` are one promise: that about the field.
    path = place.path.split(".")
    if place.owner is Owner.PARAMETER:
        kind = _BY_PARAMETER.get(place.root.kind if place.root else "")
        target = path[0] if kind else ".".join(path[:2])
        kind = kind or EffectType.POINTER_ARG_MUTATION
        hint = f"assert on {target} after the call"
    elif place.owner is Owner.RECEIVER:
        kind, target = EffectType.RECEIVER_MUTATION, ".".join(path[:2])
        hint = f"assert on {target} after the call, or on a method that reads it"
    else:
        kind, target = EffectType.GLOBAL_MUTATION, ".".join(path[:2])
        hint = f"assert on {target} after the call, and restore it in t.Cleanup"
    return Finding(kind, target, f"changes {target}", hint, probes)


def stored(step: Step, statement: Node) -> Iterator[Finding]:
    is_assignment = statement.type == "assignment_statement"
    for target in items(part(statement, "left") if is_assignment else statement):
        probes = partial(_probes, step, target)
        place = step.values.of(target)
        if step.values.variable(text(target)):
            finding = _captured(step, text(target), probes)
        elif unwrapped(target).type == "unary_expression" and place.maker == "unsafe.Pointer":
            hint = "assert on the memory that the pointer reaches"
            description = "writes through an unsafe pointer"
            finding = Finding(
                EffectType.UNSAFE_MUTATION, "unsafe.Pointer", description, hint, probes
            )
        else:
            finding = changed(place, probes) if place.is_shared else None
        if finding:
            yield finding


def _captured(step: Step, name: str, probes: Parts) -> Finding | None:
    variable = step.values.variable(name)
    if name == "_" or not variable or variable.function == step.function:
        return None
    if variable.function != step.outermost:
        return None
    user = step.function.parent
    while user and user.type in (*_WRAPPERS, "composite_literal", "unary_expression"):
        user = user.parent
    if user and user.type == "return_statement":
        description = f"returns a closure that changes {name}"
        hint = "call the closure twice, and assert on what the second call does"
        return Finding(EffectType.CLOSURE_CAPTURE_MUTATION, name, description, hint, probes)
    if variable.is_result and user and user.parent and user.parent.type == "defer_statement":
        description = f"changes its result {name} in a deferred function"
        hint = f"make the deferred function act, and assert on {name}"
        return Finding(EffectType.DEFERRED_RETURN_MUTATION, name, description, hint, probes)
    return None


def _probes(step: Step, target: Node) -> list[Probe]:
    statement, place = step.statement, step.code(target)
    skips = f"leaves {spelled(target)} as it was"
    if not is_one_line(target):
        return [step.skip(skips)]
    probes = [_without_store(step, target, skips)]
    if not _has_work(target):
        # By way of a copy, since an element of a map has no address.
        alter = f"gazeProbeValue := {place}; gazeProbeAlter(&gazeProbeValue, {NUDGE})"
        code = f"{step.code(statement)}; {alter}; {place} = gazeProbeValue"
        probes.append(step.rewrite(code, "stores a slightly different value"))
    return probes


def _without_store(step: Step, target: Node, description: str) -> Probe:
    """The rest of the statement still runs, so that only this store is lost."""
    statement = step.statement
    left = items(statement.child_by_field_name("left"))
    right = items(statement.child_by_field_name("right"))
    if not right or part(statement, "operator").type != "=":
        return step.skip(description)
    value = right[left.index(target)] if len(left) == len(right) else right[0]
    if len(left) == 1 and not _has_work(value):
        return step.skip(description)
    place = step.code(target)
    if text(unwrapped(value)) == "nil":
        # Go cannot assign nil to the blank identifier.
        return step.replace(value, place, description)
    code = f"if false {{ _ = {place} }}; {step.around(statement, target, '_')}"
    return step.rewrite(code, description)


def _has_work(node: Node) -> bool:
    """Whether evaluating it may do something."""
    return any(
        (each.type == "call_expression" and text(part(each, "function")) not in ("append", "len"))
        or (each.type == "unary_expression" and part(each, "operator").type == "<-")
        for each in descendants(node)
    )
