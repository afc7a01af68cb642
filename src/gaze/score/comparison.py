"""Whether a function is riskier than its entry in the baseline."""

from collections.abc import Iterator

from gaze.model.baseline import Contract, Entry
from gaze.model.comparison import Change, Delta
from gaze.model.report import FunctionReport
from gaze.model.settings import BaselineSettings
from gaze.model.taxonomy import Evidence
from gaze.score.entries import contract_of
from gaze.score.lost_checks import coarse_gaze_crap, lost_checks

_UNEXPLAINED = "the baseline does not show why"


def compare(
    function: FunctionReport, entry: Entry | None, evidence: Evidence, limits: BaselineSettings
) -> Delta:
    contract = (entry.contract(evidence) if entry else None) or Contract(effects={})
    before = entry.crap if entry else None
    crap_delta = _difference(before, function.crap)
    gaze_crap = function.gaze_crap
    if entry and contract.is_coarse:
        gaze_crap = coarse_gaze_crap(function, entry, contract)
    gaze_crap_delta = _difference(contract.gaze_crap, gaze_crap)
    deltas = [each for each in (crap_delta, gaze_crap_delta) if each is not None]
    lost = lost_checks(function, entry, evidence) if entry else []
    causes: list[str] = []
    if entry and (lost or any(each > limits.epsilon for each in deltas)):
        causes = [*_causes(function, entry, evidence), *lost] or [_UNEXPLAINED]
        status = Change.REGRESSION
    elif before is None:
        # An entry without a score excuses nothing, so it too is held to the limit for new code.
        causes = list(_excesses(function, limits))
        status = Change.NEW_VIOLATION if causes else Change.NEW
    elif any(each < -limits.epsilon for each in deltas):
        status = Change.IMPROVEMENT
    else:
        status = Change.UNCHANGED
    was = f"{entry.file}:{entry.function}" if entry else None
    return Delta(
        file=function.file,
        name=function.name,
        status=status,
        baseline_crap=before,
        crap=function.crap,
        crap_delta=crap_delta,
        baseline_gaze_crap=contract.gaze_crap,
        gaze_crap=function.gaze_crap,
        gaze_crap_delta=gaze_crap_delta,
        causes=tuple(causes),
        previously=None if was == f"{function.file}:{function.name}" else was,
    )


def removed(entry: Entry, evidence: Evidence) -> Delta:
    return Delta(
        file=entry.file,
        name=entry.function,
        status=Change.REMOVED,
        baseline_crap=entry.crap,
        baseline_gaze_crap=(entry.contract(evidence) or Contract()).gaze_crap,
    )


def _difference(before: float | None, now: float | None) -> float | None:
    # Rounded as the scores are, or 2.2 - 1.7 would exceed 0.5. Adding 0.0 mends a negative zero.
    return None if before is None or now is None else round(now - round(before, 2), 2) + 0.0


def _excesses(function: FunctionReport, limits: BaselineSettings) -> Iterator[str]:
    gaze_crap_limit = limits.new_function_gaze_crap_threshold
    if function.crap is None and gaze_crap_limit is None:
        gaze_crap_limit = limits.new_function_threshold
    for name, score, limit in (
        ("CRAP", function.crap, limits.new_function_threshold),
        ("GazeCRAP", function.gaze_crap, gaze_crap_limit),
    ):
        if score is not None and limit is not None and score > limit:
            yield f"new, with complexity {function.complexity} and {name} above {limit:g}"


def _causes(function: FunctionReport, entry: Entry, evidence: Evidence) -> Iterator[str]:
    old, new = (
        e or Contract() for e in (entry.contract(evidence), contract_of(function, evidence))
    )
    if entry.complexity is not None and function.complexity > entry.complexity:
        yield f"complexity rose from {entry.complexity} to {function.complexity}"
    for name, before, now in (
        ("line coverage", entry.line_coverage, function.line_coverage),
        ("contract coverage", None if old.is_coarse else old.coverage, new.coverage),
    ):
        if before is not None and now is not None and now < round(before, 2):
            yield f"{name} fell from {round(before, 2):g}% to {now:g}%"
