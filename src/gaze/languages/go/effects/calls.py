"""Calls that reach beyond the function: output, the system, callbacks and others' state."""

from collections.abc import Iterator

from tree_sitter import Node

from gaze.languages.findings import RESULT_IS_USED, Finding
from gaze.languages.go.effects import call_tables as tables
from gaze.languages.go.effects.arguments import handed_over, skipped, written_text
from gaze.languages.go.effects.callees import Summary, through
from gaze.languages.go.effects.collaborators import called_back, commanded, is_collaborator
from gaze.languages.go.effects.concurrency import closed
from gaze.languages.go.effects.responses import is_response, responded
from gaze.languages.go.effects.results import panicked
from gaze.languages.go.effects.state import changed
from gaze.languages.go.effects.step import Step, spelled
from gaze.languages.go.effects.values import Owner, Provenance
from gaze.languages.go.signatures import arguments, part, unwrapped
from gaze.languages.go.source import text
from gaze.model.taxonomy import EffectType as Type
from gaze.score.vocabulary import words

_STANDARD_STREAMS = {"os.Stdout": Type.STDOUT_WRITE, "os.Stderr": Type.STDERR_WRITE}
_NAMED_BY_OBJECT = {Type.MUTEX_OP, Type.WAIT_GROUP_OP, Type.SYNC_POOL_OP, Type.ATOMIC_OP}


def called(step: Step, call: Node, summary: Summary) -> Iterator[Finding]:
    function = unwrapped(part(call, "function"))
    if responses := list(responded(step, call, function)):
        yield from responses
        return
    if declared := step.values.callee(function):
        finding = through(step, call, declared, summary)
    elif name := step.values.imported(function):
        finding = _imported_call(step, call, name)
    else:
        finding = _called_back(step, call, function)
        if not finding and function.type == "selector_expression":
            finding = _method_call(step, call, function)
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
        probes = skipped(step, call) if is_exact else RESULT_IS_USED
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
    # Whatever its type is called, a variable or a field that is called holds a function.
    is_function = value.type is not None or function.type == "identifier"
    if is_function and value.owner in (Owner.RECEIVER, Owner.PARAMETER):
        return called_back(step, call, value.path)
    return None


def _method_call(step: Step, call: Node, function: Node) -> Finding | None:
    """Of a method whose code is not in the project, or is behind an interface."""
    operand, method = part(function, "operand"), text(part(function, "field"))
    receiver = step.values.of(operand)
    for type_name in _type_names(receiver):
        if kind := tables.CALLS.get(f"{type_name}.{method}"):
            if kind is Type.ATOMIC_OP:
                return _atomic(step, call, receiver)
            is_named = kind in _NAMED_BY_OBJECT
            return _finding(step, call, kind, spelled(operand if is_named else function))
    verb = next(iter(words(method)), "")
    if verb == "set" and any(name.startswith("reflect.") for name in _type_names(receiver)):
        return _finding(step, call, Type.REFLECTION_MUTATION, receiver.path or spelled(operand))
    if method in tables.WRITING_METHODS or (method == "Encode" and "Encoder" in receiver.maker):
        return _written(step, call, operand)
    if is_collaborator(receiver):
        if (
            verb in tables.LOGGING_VERBS
            and step.is_discarded(call)
            and "log" in text(operand).lower()
        ):
            return _finding(step, call, Type.LOG_WRITE, spelled(function))
        return commanded(step, call, receiver)
    # `t.Add(d)` makes a new time: an unknown method changes something only if that is all it does.
    if verb in tables.CHANGING_VERBS and step.is_discarded(call):
        return _changed_by(step, call, receiver)
    if receiver.owner and any(name.startswith("container/") for name in _type_names(receiver)):
        return _changed_by(step, call, receiver) if verb in tables.CHANGING_VERBS else None
    return None


def _type_names(value: Provenance) -> list[str]:
    embedded = value.type.with_embedded() if value.type else []
    return [tables.MADE_TYPES.get(value.maker, value.maker), *(each.name for each, _ in embedded)]


def _changed_by(step: Step, call: Node, receiver: Provenance) -> Finding | None:
    if not step.is_discarded(call):
        return changed(receiver, RESULT_IS_USED)
    # A pointer says which element to act on, and a copy would often do as well.
    kinds = (step.values.of(each).kind for each in arguments(call))
    chosen = [position for position, kind in enumerate(kinds) if kind != "pointer"]
    return changed(receiver, handed_over(step, call, chosen))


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
    if is_response(writer):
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
    name = text(part(call, "function")).rpartition(".")[2]
    rule, probes = tables.RULES[kind], skipped(step, call)
    if name in tables.DATA:
        probes = handed_over(step, call, tables.DATA[name])
    elif rule.has_payload and not name.startswith(("Copy", "Serve")):
        probes = written_text(step, call)
    elif kind is Type.ATOMIC_OP:
        probes = handed_over(step, call, slice(-1, None))
        probes = probes if step.is_discarded(call) else RESULT_IS_USED
    elif kind is Type.WAIT_GROUP_OP and name != "Wait":
        probes = tables.ONLY_RACES
    if kind in _STANDARD_STREAMS.values():
        target = "stdout" if kind is Type.STDOUT_WRITE else "stderr"
    return rule.finding(kind, target, probes)
