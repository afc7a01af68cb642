"""How a function ends: with values, errors, sentinels or a panic."""

import re
from collections.abc import Iterator
from functools import partial

from tree_sitter import Node

from gaze.languages.findings import Finding
from gaze.languages.go.declared_types import Type
from gaze.languages.go.effects.step import (
    ALTERATIONS,
    NO_ERROR,
    OTHER_ERROR,
    Step,
    alterations,
)
from gaze.languages.go.effects.values import Owner
from gaze.languages.go.signatures import arguments, items, parameters, part, unwrapped
from gaze.languages.go.source import text
from gaze.model.code import Probe
from gaze.model.taxonomy import EffectType

_ZERO = re.compile(r'nil|0|0\.0|""|false|[\w.]+\{\}')
_SENTINEL_NAME = re.compile(r"[Ee]rr(?![a-z])\w*|\w*(Err|Error)|EOF|Canceled|DeadlineExceeded")


def returned(step: Step, statement: Node) -> Iterator[Finding]:
    if step.function != step.outermost:
        return
    results = parameters(step.function, "result")
    given = [each for listed in items(statement) for each in items(listed)]
    values: list[Node | None] = [*given] if len(given) == len(results) else [None] * len(results)
    errors = [index for index, each in enumerate(results) if text(each.type) == "error"]
    fails = any(values[index] and text(values[index]) != "nil" for index in errors)
    for index, (result, value) in enumerate(zip(results, values, strict=True)):
        written = Type(result.type, step.values.file)
        probes = partial(_probes, step, index, given, written)
        if index not in errors:
            # The zero value beside an error is a filler, which callers are not to read.
            if not (fails and _ZERO.fullmatch(text(value))):
                yield Finding(
                    EffectType.RETURN_VALUE,
                    f"result {index}",
                    f"returns a value of type {' '.join(text(result.type).split())}",
                    "compare the returned value with the one that you expect",
                    partial(probes, alterations(written)),
                )
        elif text(value) != "nil":
            yield Finding(
                EffectType.ERROR_RETURN,
                "error" if index == errors[-1] else f"result {index}",
                "returns an error",
                "make it fail, and assert that the error is not nil",
                partial(probes, [OTHER_ERROR, NO_ERROR]),
            )
            for name in _sentinels(step, value) if value else ():
                yield Finding(
                    EffectType.SENTINEL_ERROR,
                    name,
                    f"returns {name}",
                    f"assert errors.Is(err, {name})",
                    partial(probes, [OTHER_ERROR]),
                )


def panicked(step: Step, call: Node) -> Finding:
    def probes() -> list[Probe]:
        found = [
            step.replace(value, f"gazeProbeOther({step.code(value)})", "panics with another value")
            for value in arguments(call)[:1]
        ]
        results = [
            Type(each.type, step.values.file) for each in parameters(step.function, "result")
        ]
        if step.statement.type == "expression_statement" and all(map(step.can_write, results)):
            zeros = ", ".join(
                f"func() (_ {step.code(each.node)}) {{ return }}()" for each in results
            )
            dead = f"if false {{ {step.code(call)} }}"
            found.append(step.rewrite(f"{dead}; return {zeros}", "returns instead of panicking"))
        return found

    hint = "recover in a deferred function, and assert that there was a panic"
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


def _probes(
    step: Step, index: int, given: list[Node], written: Type, ways: list[int]
) -> list[Probe]:
    edits = [(_altered_return(step, index, given, written, how), how) for how in ways]
    return [step.replace(*edit, f"returns {ALTERATIONS[how]}") for edit, how in edits if edit]


def _altered_return(
    step: Step, index: int, given: list[Node], written: Type, how: int
) -> tuple[Node, str] | None:
    statement, results = step.statement, parameters(step.function, "result")
    is_paired = len(given) == len(results)
    if is_paired and step.can_write(written):
        return given[index], step.altered(given[index], written, how)
    name = results[index].name
    variable = step.values.variable(name)
    if name not in ("", "_") and variable and variable.is_result:
        # Deferred last, it runs first: just after the results are set.
        return statement, f"{{ defer gazeProbeAlter(&{name}, {how}); {step.code(statement)} }}"
    # The type cannot be named here, so the values must bring their own. Constants have none.
    if not given or not all(_is_typed(step, each) for each in given):
        return None
    copies = ", ".join(f"gazeProbeResult{each}" for each in range(len(results)))
    values = step.code(items(statement)[0])
    alter = f"gazeProbeAlter(&gazeProbeResult{index}, {how})"
    return statement, f"{{ {copies} := {values}; {alter}; return {copies} }}"


def _is_typed(step: Step, value: Node) -> bool:
    return value.type == "call_expression" or step.values.of(value).type is not None
