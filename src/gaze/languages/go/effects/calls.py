"""Calls that reach beyond the function: output, the system, callbacks and others' state."""

from collections.abc import Callable, Iterator
from functools import partial

from tree_sitter import Node

from gaze.languages.findings import RESULT_IS_USED, Finding
from gaze.languages.go.effects import call_tables as tables
from gaze.languages.go.effects.concurrency import closed
from gaze.languages.go.effects.results import panicked
from gaze.languages.go.effects.state import changed
from gaze.languages.go.effects.step import Step, spelled
from gaze.languages.go.effects.values import Owner, Provenance
from gaze.languages.go.outline import Declared
from gaze.languages.go.signatures import arguments, parameters, part, unwrapped
from gaze.languages.go.source import text
from gaze.model.code import Probe
from gaze.model.taxonomy import EffectType as Type
from gaze.score.vocabulary import words

_STANDARD_STREAMS = {"os.Stdout": Type.STDOUT_WRITE, "os.Stderr": Type.STDERR_WRITE}
_NAMED_BY_OBJECT = {Type.MUTEX_OP, Type.WAIT_GROUP_OP, Type.SYNC_POOL_OP, Type.ATOMIC_OP}
_RESPONSE = "net/http.ResponseWriter"


def called(
    step: Step, call: Node, changes_receiver: Callable[[Declared], bool]
) -> Iterator[Finding]:
    function = unwrapped(part(call, "function"))
    if name := step.values.imported(function):
        finding = _imported_call(step, call, name)
    else:
        finding = _called_back(step, call, function)
        if not finding and function.type == "selector_expression":
            finding = _method_call(step, call, function, changes_receiver)
    if finding:
        yield finding


def _imported_call(step: Step, call: Node, name: str) -> Finding | None:
    given = arguments(call)
    if name == "panic":
        return panicked(step, call)
    if name == "close":
        return closed(step, call)
    if name.startswith("C."):
        return _finding(step, call, Type.CGO_CALL, name)
    if name in tables.WRITING_FUNCTIONS and given:
        return _written(step, call, given[0])
    position = tables.CHANGING_FUNCTIONS.get(name, len(given))
    if position < len(given):
        is_exact = step.is_discarded(call) or name.endswith("Unmarshal")
        probes = partial(step.skip_call, call) if is_exact else RESULT_IS_USED
        return changed(step.values.of(given[position]), probes)
    kind = tables.CALLS.get(name)
    if name == "os.OpenFile" and [*map(step.values.imported, given[1:2])] == ["os.O_RDONLY"]:
        return None
    if kind is Type.ATOMIC_OP and given:
        return _atomic(step, call, step.values.of(given[0]))
    return _finding(step, call, kind, name) if kind else None


def _called_back(step: Step, call: Node, function: Node) -> Finding | None:
    value = step.values.of(function)
    if value.maker.startswith("context.With") or (
        value.type and value.type.name.startswith("context.Cancel")
    ):
        return _finding(step, call, Type.CONTEXT_CANCELLATION, spelled(function))
    if value.kind == "function" and value.owner in (Owner.RECEIVER, Owner.PARAMETER):
        return _finding(step, call, Type.CALLBACK_INVOCATION, value.path)
    return None


def _method_call(
    step: Step, call: Node, function: Node, changes_receiver: Callable[[Declared], bool]
) -> Finding | None:
    operand, method = part(function, "operand"), text(part(function, "field"))
    receiver = step.values.of(operand)
    declared = receiver.type.method(method) if receiver.type else None
    if declared:
        # What a method does to its own receiver through another is that other's effect.
        is_own = receiver.owner is Owner.RECEIVER and "." not in receiver.path
        is_reached = receiver.is_shared or receiver.kind not in ("struct", "array")
        if is_own or not (receiver.owner and is_reached and changes_receiver(declared)):
            return None
        results = [text(each.type) for each in parameters(declared.node, "result")]
        return _changed_by(step, call, receiver, results == ["error"])
    for type_name in _type_names(receiver):
        if kind := tables.CALLS.get(f"{type_name}.{method}"):
            if kind is Type.ATOMIC_OP:
                return _atomic(step, call, receiver)
            is_named = kind in _NAMED_BY_OBJECT
            return _finding(step, call, kind, spelled(operand if is_named else function))
    verb = next(iter(words(method)), "")
    if verb == "set" and any(name.startswith("reflect.") for name in _type_names(receiver)):
        return _finding(step, call, Type.REFLECTION_MUTATION, receiver.path or spelled(operand))
    if receiver.maker == f"{_RESPONSE}.Header" and verb in tables.CHANGING_VERBS:
        return _finding(step, call, Type.HTTP_RESPONSE_WRITE, spelled(operand))
    if method in tables.WRITING_METHODS or (method == "Encode" and "Encoder" in receiver.maker):
        return _written(step, call, operand)
    # `t.Add(d)` makes a new time: an unknown method changes something only if that is all it does.
    if verb in tables.CHANGING_VERBS and step.is_discarded(call):
        return _changed_by(step, call, receiver, True)
    if receiver.owner and any(name.startswith("container/") for name in _type_names(receiver)):
        return _changed_by(step, call, receiver, False) if verb in tables.CHANGING_VERBS else None
    return None


def _type_names(value: Provenance) -> list[str]:
    embedded = value.type.with_embedded() if value.type else []
    return [tables.MADE_TYPES.get(value.maker, value.maker), *(each.name for each, _ in embedded)]


def _changed_by(step: Step, call: Node, receiver: Provenance, can_skip: bool) -> Finding | None:
    is_exact = can_skip or step.is_discarded(call)
    return changed(receiver, partial(step.skip_call, call) if is_exact else RESULT_IS_USED)


def _atomic(step: Step, call: Node, place: Provenance) -> Finding | None:
    if not place.owner:
        return None
    finding = _finding(step, call, Type.ATOMIC_OP, place.path)
    # An atomic store to a field is as much a promise as a plain one.
    return changed(place, finding.probes) if place.owner is not Owner.PACKAGE else finding


def _written(step: Step, call: Node, destination: Node) -> Finding | None:
    writer = step.values.of(destination)
    types = _type_names(writer)
    target = writer.path if writer.owner else spelled(destination)
    stream = _STANDARD_STREAMS.get(writer.maker) or _STANDARD_STREAMS.get(writer.path)
    if stream:
        return _finding(step, call, stream, target)
    if _RESPONSE in types or (writer.root and writer.root.name == _RESPONSE):
        return _finding(step, call, Type.HTTP_RESPONSE_WRITE, target)
    if "os.File" in types:
        return _finding(step, call, Type.FILE_SYSTEM_WRITE, target)
    if writer.owner is None or writer.path in ("io.Discard", "ioutil.Discard"):
        return None
    finding = _finding(step, call, Type.WRITER_OUTPUT, target)
    is_buffer = "bytes.Buffer" in types or "strings.Builder" in types
    is_state = is_buffer and writer.owner is not Owner.PARAMETER
    return changed(writer, finding.probes) if is_state else finding


def _finding(step: Step, call: Node, kind: Type, target: str) -> Finding:
    rule = tables.RULES[kind]

    def probes() -> list[Probe]:
        # Builtins such as println are not values.
        is_value = part(call, "function").type == "selector_expression"
        has_data = rule.has_payload or target.endswith("WriteFile")
        garbled = step.intercept(call, "gazeProbeGarble", "writes other data") if has_data else []
        return [*(garbled if is_value else []), *step.skip_call(call)]

    is_used = kind is Type.ATOMIC_OP and not step.is_discarded(call)
    if kind in _STANDARD_STREAMS.values():
        target = "stdout" if kind is Type.STDOUT_WRITE else "stderr"
    return rule.finding(kind, target, RESULT_IS_USED if is_used else probes)
