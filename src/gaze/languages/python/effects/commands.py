"""Work that a function hands on: to a callback, to a collaborator, or to another function."""

import ast
from functools import partial

from gaze.languages.findings import RESULT_IS_USED, Finding
from gaze.languages.python.effects import state
from gaze.languages.python.effects.kinds import Kind
from gaze.languages.python.effects.near_misses import parts_of_arguments, with_other_arguments
from gaze.languages.python.effects.step import Step, spelled
from gaze.languages.python.effects.values import Place, Root
from gaze.languages.python.outline import FunctionScope
from gaze.model.code import Breaks, Effect
from gaze.model.taxonomy import EffectType as Type
from gaze.score.vocabulary import MACHINERY, YIELDS, words

_COMMANDS = frozenset(
    words("save send publish emit notify dispatch enqueue post put patch delete insert upsert")
    + words("store persist upload charge refund transfer deliver")
)
"""They are commands even where their result is used."""
_QUERIES = frozenset(
    words("validate check ensure verify assert require raise get read is has")
    + words("count index find seek flush wait join acquire release sleep")
)
_PLAIN = (Kind.LIST, Kind.DICT, Kind.CONTAINER, Kind.LOGGER, Kind.LOCK)
_INSTRUMENTS = frozenset(words("metrics stats statsd tracer span progress bar telemetry"))
_OWN = frozenset(
    {
        *(Type.RETURN_VALUE, Type.DEFERRED_RETURN_MUTATION, Type.SENTINEL_ERROR, *YIELDS),
        *(Type.RECOVER_BEHAVIOR, Type.CLOSURE_CAPTURE_MUTATION, Type.PANIC, *MACHINERY),
    }
)
"""What a callee does not pass on to a caller that drops its result."""
_NEVER_EXPECTED = ("NotImplementedError", "AssertionError")
_CHANGES = frozenset(
    {Type.POINTER_ARG_MUTATION, Type.REFLECTION_MUTATION, Type.DESCRIPTOR_EFFECT}
    | {Type.SLICE_MUTATION, Type.MAP_MUTATION, Type.CONTAINER_MUTATION}
)


def called_back(step: Step, call: ast.Call) -> Finding | None:
    """A call of a function that the caller passed in, here or to an enclosing function."""
    if not isinstance(call.func, ast.Name) or step.bound_default(call.func):
        return None
    place = step.values.of(call.func).place
    if place is None or not _is_given(step, place):
        return _held_callback(step, call)
    return _invocation(step, call, place.target, step.is_discarded(call))


def commanded(step: Step, call: ast.Call) -> Finding | None:
    """A command to an object that the function was given, or that its receiver holds."""
    if not isinstance(call.func, ast.Attribute):
        return None
    subject, verbs = step.values.of(call.func.value), words(call.func.attr)[:1]
    is_query = subject.kind is Kind.DATABASE and call.func.attr.startswith("execute")
    place = None if is_query or subject.kind in _PLAIN else subject.place
    if place is None or not (place.root is Root.RECEIVER or _is_given(step, place)):
        return None
    if place.root is Root.RECEIVER and not place.path:
        return _held_callback(step, call)
    is_command = _QUERIES.isdisjoint(verbs) if step.is_discarded(call) else _COMMANDS & {*verbs}
    if not is_command or call.func.attr.startswith("__"):
        return None
    is_promise = _INSTRUMENTS.isdisjoint(words(place.target))
    return _invocation(step, call, f"{place.target}.{call.func.attr}", is_promise)


def delegated(step: Step, call: ast.Call) -> Finding | None:
    """A call that is made only for its effects. It is one site, of the foremost of them."""
    callee = step.values.facts.lookup.named(call.func, step.scope)
    if not (step.is_discarded(call) and isinstance(callee, FunctionScope)) or callee is step.scope:
        return None
    effects = [each for each in step.effects_of(callee) if each.type not in _OWN]
    effects.sort(key=lambda each: (each.type is Type.ERROR_RETURN, each.type.tier))
    finding = next(filter(None, (_carried(step, call, callee, each) for each in effects)), None)
    if finding is None:
        return None
    is_value = finding.type is not Type.ERROR_RETURN and (call.args or call.keywords)

    def breaks() -> Breaks:
        way = "text" if finding.type in (Type.STDOUT_WRITE, Type.STDERR_WRITE) else "higher"
        return with_other_arguments(step, call, way) if is_value else Breaks([step.skip(call)])

    return finding._replace(probes={f"{spelled(call.func)}()": breaks}, via=callee.name)


def _carried(step: Step, call: ast.Call, callee: FunctionScope, effect: Effect) -> Finding | None:
    """The callee's effect in the caller's terms; None if it stays within the caller."""
    head, dot, rest = effect.target.partition(".")
    target = effect.target
    if target in _NEVER_EXPECTED:
        return None
    if head in callee.parameters and effect.type is not Type.ERROR_RETURN:
        argument = _argument_for(step, call, callee, head)
        is_change = effect.type in _CHANGES or effect.type is Type.RECEIVER_MUTATION
        if argument and is_change:
            return state.changed(step, argument, rest)
        place = step.values.of(argument).place if argument else None
        if not (argument and (place or effect.type.startswith("FileSystem"))):
            return None
        target = (place.target if place else spelled(argument)) + dot + rest
    description, hint = (
        each.replace(effect.target, target) for each in (effect.description, effect.hint)
    )
    return Finding(effect.type, target, description, hint, "", is_command=effect.is_command)


def _argument_for(step: Step, call: ast.Call, callee: FunctionScope, name: str) -> ast.expr | None:
    given = list(call.args)
    if callee.receiver and isinstance(call.func, ast.Attribute):
        owner = step.values.facts.lookup.named(call.func.value, step.scope)
        is_bound = owner is None or "builtins.classmethod" in callee.decorators
        given[:0] = [call.func.value] * is_bound
    arguments = dict(zip(callee.parameters, given, strict=False))
    return ({each.arg: each.value for each in call.keywords} | arguments).get(name)


def _is_given(step: Step, place: Place) -> bool:
    if place.root not in (Root.ARGUMENT, Root.CLOSURE) or place.name == "cls":
        return False
    return place.name in getattr(step.scope.home_of(place.name), "parameters", ())


def _held_callback(step: Step, call: ast.Call) -> Finding | None:
    """`self.on_change(new)`, or `listener(event)` for each of `self.listeners`."""
    place = step.values.of(call.func).place
    if not (place and place.root is Root.RECEIVER and place.path and step.is_discarded(call)):
        return None
    if place.path[0] not in step.values.attributes():
        return None
    return _invocation(step, call, place.target, True)


def _invocation(step: Step, call: ast.Call, target: str, is_command: bool) -> Finding:
    has_arguments = call.args or call.keywords
    check = "assert_called_once_with(...)" if has_arguments else "assert_called_once()"
    finding = partial(Finding, Type.CALLBACK_INVOCATION, target, f"calls {target}")
    hint = f"assert on what the call to {target} does, or record it and use {check}"
    probes = parts_of_arguments(step, call, target) or RESULT_IS_USED
    return finding(hint, probes, is_command=is_command)
