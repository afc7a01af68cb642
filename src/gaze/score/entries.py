"""What a baseline keeps of a function."""

from gaze.model.baseline import Contract, Entry
from gaze.model.report import CoverageReason, EffectReport, FunctionReport
from gaze.model.taxonomy import Evidence, Label, Verdict


def effect_key(effect: EffectReport) -> str:
    """Unlike its id, this outlives a change of the function's name or file."""
    return f"{effect.type} {effect.target}".strip()


def is_caught(effect: EffectReport) -> bool:
    """Whether an assertion fails on any break of it, which is all that format 1 asked."""
    return effect.verdict in (Verdict.CHECKED, Verdict.PARTIAL, Verdict.SHALLOW)


def contract_of(function: FunctionReport, evidence: Evidence) -> Contract | None:
    if function.contract_coverage_reason is CoverageReason.NOT_MEASURED:
        return None
    promises = [e for e in function.effects if e.label is Label.CONTRACTUAL and e.verdict]
    shares = {effect_key(e): e.coverage for e in promises if e.coverage is not None}
    if shares or not promises:
        return Contract(function.gaze_crap, dict(sorted(shares.items())))
    # A report that was written before effects had parts.
    checked = [effect_key(e) for e in promises if evidence is Evidence.PROVED and is_caught(e)]
    return Contract(function.gaze_crap, None, function.contract_coverage, tuple(sorted(checked)))


def entry_of(function: FunctionReport, evidence: Evidence) -> Entry:
    is_proved, contract = evidence is Evidence.PROVED, contract_of(function, evidence)
    return Entry(
        file=function.file,
        function=function.name,
        digest=function.digest,
        complexity=function.complexity,
        line_coverage=function.line_coverage,
        crap=function.crap,
        inferred=None if is_proved else contract,
        proved=contract if is_proved else None,
    )
