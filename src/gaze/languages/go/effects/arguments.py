"""Breaks a call by what it is given, and by leaving it out."""

from collections.abc import Callable, Sequence
from functools import partial

from tree_sitter import Node

from gaze.languages.findings import Parts
from gaze.languages.go.declared_types import Type
from gaze.languages.go.effects.near_misses import How, Skip, Value
from gaze.languages.go.effects.records import BreaksByPart, parts
from gaze.languages.go.effects.step import Step, spelled
from gaze.languages.go.signatures import arguments, items, parameters, part, unwrapped
from gaze.languages.go.source import text
from gaze.model.code import Breaks, Probe

# What a handler passes along to the next says where to act, not what to do.
_CARRIERS = ("Context", "Ctx", "net/http.ResponseWriter", "net/http.Request", "testing.T", "sql.Tx")


def skipped(step: Step, call: Node) -> Parts:
    return lambda: Breaks(step.skip_call(call))


def written_text(step: Step, call: Node, position: int | None = None) -> Parts:
    """Text for people, in one argument or in any."""

    def breaks() -> Breaks:
        has_text = any(text(each) not in ('"\\n"', "'\\n'") for each in _payload(step, call))
        one = ("gazeProbeArgument", f"{position}, {How.OTHER_TEXT.value}")
        helper = ("gazeProbeGarble",) if position is None else one
        edit = step.intercept(call, *helper) if has_text else None
        skip = step.skip_call(call)
        return Breaks([Probe(edit, "with other text")], skip) if edit else Breaks(skip)

    return breaks


def _payload(step: Step, call: Node) -> list[Node]:
    is_to_first = step.values.imported(part(call, "function")).startswith(("fmt.F", "io."))
    return arguments(call)[is_to_first:]


def handed_over(
    step: Step, call: Node, chosen: slice | Sequence[int] = slice(None), *, must_happen: bool = True
) -> Parts:
    """A part for each of the chosen arguments, or for each field of one that is built here."""
    given, found, skip = arguments(call), BreaksByPart(), partial(step.skip_call, call)
    positions = range(len(given))[chosen] if isinstance(chosen, slice) else chosen
    for position in (each for each in positions if each < len(given)):
        node, is_spread = given[position], given[position].type == "variadic_argument"
        node = items(node)[0] if is_spread else node
        written = None if is_spread else _parameter_type(step, call, position)
        actual = step.values.of(node)
        if text(node) == "nil" or _is_carrier(node, written) or _is_carrier(node, actual.type):
            continue
        is_open = written is None or written.kind == "interface" or written.basis == "any"
        value = Value(node, actual.type if is_open else written)
        alter = partial(
            step.intercept, call, "gazeProbeArgument", str(-1 if is_spread else position)
        )
        is_literal = unwrapped(node).type in ("composite_literal", "unary_expression")
        name = spelled(node) if node.type != "func_literal" else f"argument {position + 1}"
        for key, breaks in parts(
            step, name, value, alter, "" if is_literal else name, skip
        ).items():
            found[key if key not in found else f"{key} (argument {position + 1})"] = breaks
    # Without a call whose result is used, more than this effect would be lost.
    return or_skipped(found, skip, must_happen and step.is_discarded(call))


def or_skipped(found: BreaksByPart, skip: Skip, must_happen: bool) -> Parts:
    """A stand-in that compares what it is given may still not notice that it was never called."""

    def with_skip(altered: Callable[[], Breaks], is_near: bool) -> Breaks:
        breaks = altered()
        if not breaks.near_misses:
            return Breaks(skip())
        near = [*breaks.near_misses, *(skip() if is_near else ())]
        return Breaks(near, breaks.blunt, breaks.observer)

    joined = {
        name: altered._replace(make=partial(with_skip, altered.make, must_happen and not position))
        for position, (name, altered) in enumerate(found.items())
    }
    return joined or (lambda: Breaks(skip()))


def _parameter_type(step: Step, call: Node, position: int) -> Type | None:
    function = unwrapped(part(call, "function"))
    declared = step.values.callee(function) or step.values.required(function)
    if declared is None:
        held = step.values.of(function).type
        declared = held.signature() if held else None
    listed = parameters(declared.node) if declared else []
    found = listed[min(position, len(listed) - 1)] if listed else None
    return Type(found.type, declared.file) if declared and found else None


def _is_carrier(node: Node, written: Type | None) -> bool:
    is_context = text(node) == "ctx" or text(node).endswith((".Context()", ".Background()"))
    return is_context or bool(written and written.name.endswith(_CARRIERS))
