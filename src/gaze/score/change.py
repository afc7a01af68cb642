"""The contract coverage of a change, and the gaps that it opened or closed."""

from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import NamedTuple

from gaze.model.baseline import Entry
from gaze.model.comparison import ChangeReport, EffectChange
from gaze.model.report import CheckReport, FunctionReport, GateResult
from gaze.model.taxonomy import Evidence, Label, Verdict
from gaze.score.entries import entry_of
from gaze.score.figures import rounded_percent
from gaze.score.gates import judged, unmeasured, why_code_was_left_out
from gaze.score.lost_checks import earlier_coverage

_GATE = "min_change_coverage"


class Paired(NamedTuple):
    function: FunctionReport
    entry: Entry | None
    """What it was before, if it existed and that is known."""
    is_changed: bool | None = None
    """Git's word, where `entry` is from a baseline, which may be older or newer than the change."""


def change_of(
    pairs: Sequence[Paired],
    evidence: Evidence,
    since: str | None,
    before: Sequence[Entry] | None = None,
    unmeasured_now: Sequence[Entry] = (),
) -> ChangeReport:
    """`before` is the whole project. This run left out `unmeasured_now`, which still exist."""
    counted, closed = [], []
    for function, entry, is_changed in pairs:
        contract = entry.contract(evidence) if entry else None
        shares = contract.effects or {} if contract else {}
        known = earlier_coverage(function, entry, shares) if entry else ()
        was = {effect.id: share for effect, share in known}
        is_edited = entry is None or entry.digest != function.digest
        for effect in function.effects:
            is_promise = effect.label is Label.CONTRACTUAL or effect.id in was
            if not is_promise or effect.coverage is None:
                continue
            each = EffectChange(effect.id, was.get(effect.id), effect.coverage)
            fell = each.is_opened and effect.verdict is not Verdict.UNKNOWN
            if (is_edited or fell) if is_changed is None else is_changed:
                counted.append(each)
            if each.before is not None and each.now > each.before:
                closed.append(each)
    now = [entry_of(each.function, evidence) for each in pairs]
    return ChangeReport(
        since=since,
        contract_coverage=_mean([each.now for each in counted]),
        total_before=None if before is None else _total(before, evidence),
        total_after=None if before is None else _total([*now, *unmeasured_now], evidence),
        effects=tuple(counted),
        closed=tuple(closed),
    )


def change_gate(report: CheckReport, limit: float) -> GateResult:
    title, change = "the contract coverage of the change", report.change
    obstacle = why_code_was_left_out(report.diagnostics)
    if obstacle or change is None:
        cause = "there is nothing to compare with; add --against REF, or refresh the baseline"
        return unmeasured(_GATE, title, limit, obstacle or cause)
    if not change.effects:
        return judged(_GATE, limit, 100, True, "the change touches no contractual effect")
    actual = rounded_percent(fmean(each.now for each in change.effects), limit)
    relation = "meets" if actual >= limit else "is below"
    message = f"{title}, {actual:.15g}%, {relation} the minimum of {limit:.15g}%"
    return judged(_GATE, limit, actual, actual >= limit, message)


def _total(entries: Iterable[Entry], evidence: Evidence) -> float | None:
    contracts = filter(None, (entry.contract(evidence) for entry in entries))
    return _mean([share for each in contracts for share in (each.effects or {}).values()])


def _mean(shares: Sequence[float]) -> float | None:
    return rounded_percent(fmean(shares)) if shares else None
