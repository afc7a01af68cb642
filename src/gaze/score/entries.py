"""What a baseline keeps of a function."""

from gaze.model.baseline import Contract, Entry
from gaze.model.report import CoverageReason, EffectReport, FunctionReport
from gaze.model.taxonomy import Evidence, Label, Verdict


def effect_key(effect: EffectReport) -> str:
    """Unlike its id, this outlives a change of the function's name or file."""
    return f"{effect.type} {effect.target}".strip()


def entry_of(function: FunctionReport, evidence: Evidence) -> Entry:
    is_proved = evidence is Evidence.PROVED
    checked = {
        effect_key(effect)
        for effect in function.effects
        if is_proved and effect.label is Label.CONTRACTUAL and effect.verdict is Verdict.CHECKED
    }
    contract = None
    if function.contract_coverage_reason is not CoverageReason.NOT_MEASURED:
        contract = Contract(function.contract_coverage, function.gaze_crap, tuple(sorted(checked)))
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
