"""Finds the assertions that check only incidental effects."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from msgspec import structs

from gaze.model.code import Effect, Function
from gaze.model.inference import FunctionRef
from gaze.model.over_specification import FragileAssertion, OverSpecification
from gaze.model.taxonomy import EffectType, Evidence, Label
from gaze.score.contract import effect_id, label_of, reference

_WORDING = "its wording can change"
_LOCKING = "the locking can change"
_WHAT_CAN_CHANGE = {
    EffectType.LOG_WRITE: "a log message can be reworded or dropped",
    EffectType.STDOUT_WRITE: _WORDING,
    EffectType.STDERR_WRITE: _WORDING,
    EffectType.MUTEX_OP: _LOCKING,
    EffectType.WAIT_GROUP_OP: _LOCKING,
    EffectType.ATOMIC_OP: _LOCKING,
    EffectType.GOROUTINE_SPAWN: "the work can be scheduled differently",
    EffectType.TIME_DEPENDENCY: "the use of the clock can change",
}


class Observation(NamedTuple):
    """In one test, one assertion checks one effect."""

    assertion: str
    test: str
    function: Function
    effect: Effect
    evidence: Evidence


def is_incidental(effect: Effect) -> bool:
    return label_of(effect) is Label.INCIDENTAL


def over_specification(
    observations: Iterable[Observation], measured: Collection[FunctionRef]
) -> OverSpecification:
    """Of the assertions on `measured` functions. A promise of any function clears an assertion."""
    by_assertion = defaultdict(list)
    for each in observations:
        by_assertion[each.assertion].append(each)
    mapped = [
        seen
        for seen in by_assertion.values()
        if any(reference(each.function) in measured for each in seen)
    ]
    fragile = [_fragile(seen) for seen in mapped if all(is_incidental(o.effect) for o in seen)]
    return counted(fragile, len(mapped))


def counted(fragile: Iterable[FragileAssertion], mapped: int | None) -> OverSpecification:
    assertions = tuple(sorted(fragile, key=_position))
    return OverSpecification(
        count=len(assertions),
        ratio=round(len(assertions) / mapped, 4) if mapped else 0.0,
        mapped_assertions=mapped,
        assertions=assertions,
    )


def pooled(parts: Sequence[OverSpecification], *, overlapping: bool) -> OverSpecification:
    """Shards are `overlapping`: each counts the same assertions. Languages each have their own."""
    fragile = {each.assertion: each for part in parts for each in part.assertions}
    if unknown := next((part for part in parts if part.count is None), None):
        return structs.replace(unknown, assertions=())
    known = [part.mapped_assertions for part in parts if part.mapped_assertions is not None]
    mapped = (max(known) if overlapping else sum(known)) if known else None
    return counted(fragile.values(), mapped)


def _position(fragile: FragileAssertion) -> tuple[str, int, str]:
    file, _, line = fragile.assertion.rpartition(":")
    return file, len(line), line


def _fragile(seen: Sequence[Observation]) -> FragileAssertion:
    first = min(seen, key=lambda each: (reference(each.function), each.effect.sites[0].line))
    function, effect = first.function, first.effect
    change = _WHAT_CAN_CHANGE.get(effect.type, "that detail can change")
    proved = any(each.evidence is Evidence.PROVED for each in seen)
    return FragileAssertion(
        assertion=first.assertion,
        tests=tuple(sorted({each.test for each in seen})),
        effects=tuple(sorted({effect_id(each.function, each.effect) for each in seen})),
        evidence=Evidence.PROVED if proved else Evidence.INFERRED,
        why_fragile=f"it checks only that {function.name} {effect.description}, and {change} "
        "without harm to any caller",
        suggestion=_suggestion(function),
    )


def _suggestion(function: Function) -> str:
    promises = [effect for effect in function.effects if label_of(effect) is Label.CONTRACTUAL]
    if not promises:
        return (
            f"assert on what the callers of {function.name} promise; or, if this effect is a "
            "promise, mark it with a `gaze: contract` comment"
        )
    promise = min(promises, key=lambda effect: effect.type.tier)
    return f"check that {function.name} {promise.description}: {promise.hint}"
