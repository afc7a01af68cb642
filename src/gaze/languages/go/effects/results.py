"""How a function ends: with values, errors, sentinels or a panic."""

import re
from collections.abc import Iterator
from functools import partial

from tree_sitter import Node

from gaze.languages.findings import Finding, Parts
from gaze.languages.go.declared_types import Type
from gaze.languages.go.effects.assignments import conditions, contains, returns
from gaze.languages.go.effects.near_misses import ZERO, Alter, How, Value, text_breaks
from gaze.languages.go.effects.records import parts
from gaze.languages.go.effects.step import Step, is_typed
from gaze.languages.go.effects.values import Owner
from gaze.languages.go.signatures import arguments, items, parameters, part, unwrapped
from gaze.languages.go.source import span, text
from gaze.model.code import Breaks, Edit, Probe
from gaze.model.taxonomy import EffectType

_SENTINEL_NAME = re.compile(r"[Ee]rr(?![a-z])\w*|\w*(Err|Error)|EOF|Canceled|DeadlineExceeded")


def returned(step: Step, statement: Node) -> Iterator[Finding]:
    if step.function != step.outermost and step.closure is None:
        return
    results = parameters(step.function, "result")
    given = [each for listed in items(statement) for each in items(listed)]
    named = [
        name
        for each in items(step.function.child_by_field_name("result"))
        for name in each.children_by_field_name("name")
        if name.is_named
    ]
    values: list[Node | None] = [*(given or named)]
    if len(values) != len(results):
        values = [None] * len(results)
    errors = [index for index, each in enumerate(results) if text(each.type) == "error"]
    failing = [index for index in errors if not _is_nil(step, values[index])]
    owner, subject = "", ""
    if step.closure:
        owner = f"{step.closure} "
        subject = "makes a closure that " if step.closure == "closure" else f"makes a {owner}that "
    for index, (result, value) in enumerate(zip(results, values, strict=True)):
        written = Type(result.type, step.values.file)
        alter = partial(_altered_return, step, index, given, written)
        target = owner + ("error" if [index] == errors[-1:] else f"result {index}")
        at = span(given[min(index, len(given) - 1)] if given else statement)
        if index in failing:
            for each in _failures(step, target, value, alter):
                yield each._replace(description=subject + each.description, span=at)
        elif index not in errors and not _is_filler(step, values, index, failing):
            description = f"{subject}returns a value of type {' '.join(text(result.type).split())}"
            known = Value(value or next(iter(given), None), written)
            probes: Parts = parts(step, target, known, alter)
            if text(step.function.child_by_field_name("name")) == "Error":
                probes = partial(text_breaks, known, alter)
            yield Finding(
                EffectType.RETURN_VALUE, target, description, _hint(known), probes, span=at
            )


def _hint(value: Value) -> str:
    return {
        "func": "call the function that it returns, and assert on what that does",
        "machinery": "assert that the result is not nil",
        "chan": "receive from the channel that it returns, and compare the values",
        "struct": "compare the returned value, or each of its fields, with what you expect",
    }.get(value.kind, "compare the returned value with the one that you expect")


def _is_nil(step: Step, error: Node | None) -> bool:
    """Also a variable that was never set, or that has got past its `if err != nil`."""
    if error is None or not step.values.variable(text(error)):
        return text(error) == "nil"
    name, statement = text(error), step.statement
    stores = step.assignments.reaching(name, statement)
    if not stores:
        variable = step.values.variable(name)
        return bool(variable and variable.is_result and not _is_set_in_a_loop(step, name))
    last = stores[-1].statement
    check = last.parent if last.parent and last.parent.type == "if_statement" else last
    while check.next_named_sibling and check.type != "if_statement":
        check = check.next_named_sibling
    is_left = returns(part(check, "consequence")) and not contains(check, statement)
    is_only = len(stores) == 1 and check.end_byte <= statement.start_byte
    return is_only and is_left and text(part(check, "condition")) == f"{name} != nil"


def _is_set_in_a_loop(step: Step, name: str) -> bool:
    loop = step.statement.parent
    while loop and loop.type != "for_statement":
        loop = loop.parent
    return loop is not None and any(contains(loop, s.statement) for s in step.assignments.of(name))


def _is_filler(step: Step, values: list[Node | None], index: int, failing: list[int]) -> bool:
    """What stands beside an error or a false `ok`, which callers are not to read."""
    value, last = values[index], values[-1]
    if step.closure and value and value.type == "func_literal":
        return True  # Its own effects speak for it.
    if value is None or value == last:
        return False
    is_flagged = text(parameters(step.function, "result")[-1].type) == "bool"
    is_refused = is_flagged and (_is_zero(step, last) or text(last) == "ok")
    if _is_zero(step, value):
        return bool(failing) or is_refused
    has_failed = any(text(each) == f"{text(last)} != nil" for each in conditions(step.statement))
    is_count = text(parameters(step.function, "result")[index].type) in ("int", "int64")
    return bool(failing) and (text(value) == "-1" or (has_failed and not is_count))


def _is_zero(step: Step, value: Node | None) -> bool:
    variable = step.values.variable(text(value))
    if not variable:
        return bool(ZERO.fullmatch(text(value)))
    stores = step.assignments.reaching(text(value), step.statement)
    return all(each.value is None for each in stores) and bool(stores or variable.is_result)


def _failures(step: Step, target: str, value: Node | None, alter: Alter) -> Iterator[Finding]:
    origin = _origin(step, value) if value else None
    sentinels = _sentinels(step, origin) if origin else []
    kind = _error_type(step, origin) if origin else ""
    error = Value(None, None)
    # A test may know a sentinel by its type and fields, and would only crash on another type.
    how = How.LIKE_ERROR if sentinels else How.OTHER_ERROR
    other = partial(error.probes, alter, (how, "replaced by another error"))
    none = partial(error.probes, alter, (How.NO_ERROR, "nil"))

    def identified() -> Breaks:
        if sentinels:
            return Breaks(other(), none())
        # `err.(*T).Code == 401` crashes on another type, and so pins it.
        alike = error.probes(alter, (How.LIKE_ERROR, "with other values in its fields"))
        return Breaks(other(), [*alike, *none()], is_pinned_by_crash=True)

    probes: Parts = {name: identified for name in sentinels[:1] or [kind] if name}
    hint = "make it fail here, and assert that the error is not nil"
    if sentinels or kind:
        check = f"errors.Is(err, {sentinels[0]})" if sentinels else f"errors.As finds a {kind}"
        hint = f"make it fail here, and assert that {check}"
    yield Finding(
        EffectType.ERROR_RETURN,
        target,
        "returns an error",
        hint,
        probes or (lambda: Breaks(none())),
    )
    for name in sentinels:
        hint = f"make it fail here, and assert that errors.Is(err, {name})"
        yield Finding(EffectType.SENTINEL_ERROR, name, f"returns {name}", hint, identified)


def _origin(step: Step, value: Node) -> Node:
    """The expression that a variable is sure to hold here, or else `value` itself."""
    stores = step.assignments.reaching(text(value), step.statement)
    if len(stores) == 1 and stores[0].is_statement and contains(stores[0].block, step.statement):
        return unwrapped(stores[0].value or value)
    return unwrapped(value)


def _error_type(step: Step, value: Node) -> str:
    """Of an error that is made here, and that callers can tell by `errors.As`."""
    is_made = value.type in ("composite_literal", "unary_expression", "call_expression")
    written = step.values.of(value).type if is_made else None
    callee = step.values.callee(part(value, "function"))
    has_others = callee and len(parameters(callee.node, "result")) > 1
    if not written or written.pointee().kind != "struct" or has_others:
        return ""
    return "*" * (written.kind == "pointer") + text(written.pointee().node)


def panicked(step: Step, call: Node) -> Finding:
    given = arguments(call)[:1]
    is_known = any(_sentinels(step, each) or _error_type(step, each) for each in given)

    def probes() -> Breaks:
        other = [
            Probe(step.replace(value, f"gazeProbeOther({step.code(value)})"), "with another value")
            for value in given
        ]
        results = [
            Type(each.type, step.values.file) for each in parameters(step.function, "result")
        ]
        if step.statement.type != "expression_statement" or not all(map(step.can_write, results)):
            return Breaks(other)
        zeros = ", ".join(f"func() (_ {step.code(each.node)}) {{ return }}()" for each in results)
        edit = step.rewrite(f"if false {{ {step.code(call)} }}; return {zeros}")
        none = [Probe(edit, "replaced by a return")]
        return Breaks(other, none) if is_known else Breaks(none, other)

    check = "compare the value" if is_known else "assert that there was a panic"
    hint = f"recover in a deferred function, and {check}"
    return Finding(EffectType.PANIC, "panic", "panics", hint, probes)


def _sentinels(step: Step, value: Node) -> list[str]:
    """The package-level errors that `errors.Is` would find in `value`."""
    candidates = [unwrapped(value)]
    if value.type == "call_expression":
        name, given = step.values.imported(part(value, "function")), arguments(value)
        wraps = name == "fmt.Errorf" and any("%w" in text(each) for each in given[:1])
        candidates = given if wraps or name == "errors.Join" else []
    return [
        text(each)
        for each in candidates
        if (each.type == "identifier" and not step.values.variable(text(each)))
        or (each.type == "selector_expression" and step.values.imported(each))
        if _SENTINEL_NAME.fullmatch(text(each).rpartition(".")[2])
        or (
            step.values.of(each).owner is Owner.PACKAGE
            and step.values.of(each).maker == "errors.New"
        )
    ]


def _altered_return(
    step: Step, index: int, given: list[Node], written: Type, how: str
) -> Edit | None:
    statement, results = step.statement, parameters(step.function, "result")
    if len(given) == len(results) and step.can_write(written):
        return step.altered(given[index], written, how)
    name = results[index].name
    variable = step.values.variable(name)
    if name not in ("", "_") and variable and variable.is_result:
        # Deferred last, it runs first: just after the results are set.
        return step.rewrite(f"defer gazeProbeAlter(&{name}, {how}); {step.code(statement)}")
    # The type cannot be named here, so the values must bring their own.
    if not given or not all(is_typed(step, each) for each in given):
        return None
    copies = ", ".join(f"gazeProbeResult{each}" for each in range(len(results)))
    values = step.code(items(statement)[0])
    alter = f"gazeProbeAlter(&gazeProbeResult{index}, {how})"
    return step.rewrite(f"{copies} := {values}; {alter}; return {copies}")
