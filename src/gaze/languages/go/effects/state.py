"""Changes to memory that outlives the call."""

from collections.abc import Callable, Iterator
from functools import partial

from tree_sitter import Node

from gaze.languages.findings import Finding, Parts
from gaze.languages.go.effects.assignments import conditions, is_empty_container
from gaze.languages.go.effects.near_misses import Value
from gaze.languages.go.effects.records import BreaksByPart, parts
from gaze.languages.go.effects.step import Step, has_work, is_one_line, spelled
from gaze.languages.go.effects.values import Owner, Provenance
from gaze.languages.go.signatures import items, part, unwrapped
from gaze.languages.go.source import text
from gaze.model.code import Breaks, Probe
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
        hint = f"start with another value in {target}, and compare it after the call"
    elif place.owner is Owner.RECEIVER:
        kind, target = EffectType.RECEIVER_MUTATION, ".".join(path[:2])
        hint = f"start with another value in {target}, and compare it, or what reads it, afterwards"
    else:
        kind, target = EffectType.GLOBAL_MUTATION, ".".join(path[:2])
        hint = f"set {target} to another value, compare it after the call, and then restore it"
    return Finding(kind, target, f"changes {target}", hint, probes)


def stored(step: Step, statement: Node) -> Iterator[Finding]:
    is_assignment = statement.type == "assignment_statement"
    for target in items(part(statement, "left") if is_assignment else statement):
        place = step.values.of(target)
        if _is_lazy_start(step, target):
            continue
        if step.values.variable(text(target)):
            finding = _captured(step, text(target))
        elif unwrapped(target).type == "unary_expression" and place.maker == "unsafe.Pointer":
            hint = "assert on the memory that the pointer reaches"
            description = "writes through an unsafe pointer"
            finding = Finding(EffectType.UNSAFE_MUTATION, "unsafe.Pointer", description, hint, {})
        else:
            finding = changed(place, {}) if place.is_shared else None
        if finding:
            yield finding._replace(probes=_parts(step, target, place))


def _captured(step: Step, name: str) -> Finding | None:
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
        return Finding(EffectType.CLOSURE_CAPTURE_MUTATION, name, description, hint, {})
    if variable.is_result and user and user.parent and user.parent.type == "defer_statement":
        description = f"changes its result {name} in a deferred function"
        hint = f"make the deferred function act, and assert on {name}"
        return Finding(EffectType.DEFERRED_RETURN_MUTATION, name, description, hint, {})
    return None


def _given(step: Step, target: Node) -> Node | None:
    left = items(step.statement.child_by_field_name("left"))
    right = items(step.statement.child_by_field_name("right"))
    return (right[left.index(target)] if len(left) == len(right) else right[0]) if right else None


def _is_lazy_start(step: Step, target: Node) -> bool:
    """To make a nil map empty changes nothing that a caller could see."""
    if not is_empty_container(_given(step, target)):
        return False
    return any(text(each) == f"{text(target)} == nil" for each in conditions(step.statement))


def _parts(step: Step, target: Node, place: Provenance) -> BreaksByPart:
    name, given = spelled(target), _given(step, target)
    is_plain = given is not None and part(step.statement, "operator").type == "="
    value = Value(given if is_plain else target, place.type)
    found = parts(step, name, value, partial(step.altered_store, target), name)

    def whole(altered: Callable[[], Breaks]) -> Breaks:
        breaks, skip = altered(), _without_store(step, target, given if is_plain else None)
        near = breaks.near_misses
        if not near or text(given) in ("true", "false", "nil") or is_empty_container(given):
            # Whoever notices that the old value stays would notice any other.
            return Breaks([skip], near[:1])
        return Breaks([*near, skip], [skip], breaks.observer)

    if name in found:
        found[name] = found[name]._replace(make=partial(whole, found[name].make))
    return found


def _without_store(step: Step, target: Node, value: Node | None) -> Probe:
    """The rest of the statement still runs, so that only this store is lost."""
    statement, place, description = step.statement, step.code(target), "left as it was"
    is_alone = len(items(statement.child_by_field_name("left"))) == 1
    if value is None or not is_one_line(target) or (is_alone and not has_work(value)):
        return step.skip(description)
    if text(unwrapped(value)) == "nil":
        # Go cannot assign nil to the blank identifier.
        return Probe(step.replace(value, place), description)
    code = f"if false {{ _ = {place} }}; {step.around(statement, target, '_')}"
    return Probe(step.rewrite(code), description)
