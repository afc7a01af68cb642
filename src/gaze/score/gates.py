"""Limits on the project's figures. A gate never passes on what was not measured."""

from collections.abc import Sequence

from gaze.model.errors import Diagnostic
from gaze.model.over_specification import OverSpecification
from gaze.model.plan import EFFECT_GATES, MUTATION_GATES
from gaze.model.report import CoverageReason, FunctionReport, GateResult, GateStatus, Summary
from gaze.model.settings import Gates

_NOT_APPLIED = "gate-not-applied"


def apply_gates(
    gates: Gates,
    functions: Sequence[FunctionReport],
    summary: Summary,
    diagnostics: Sequence[Diagnostic],
    fragile: OverSpecification,
) -> tuple[GateResult, ...]:
    """Judge every gate that is set. The summary's figures are not rounded across a limit."""
    left_out = why_code_was_left_out(diagnostics) or (
        None if functions else "no function was found"
    )
    no_lines = left_out or _name_unmeasured([f for f in functions if f.crap is None])
    no_contract = left_out or _why_no_contract(functions, summary)
    results = []
    if gates.min_contract_coverage is not None:
        results.append(_coverage_gate(summary, gates.min_contract_coverage, no_contract))
    for name, title, load, limit, obstacle in (
        ("max_crapload", "CRAPload", summary.crapload, gates.max_crapload, no_lines),
        (
            "max_gaze_crapload",
            "GazeCRAPload",
            summary.gaze_crapload,
            gates.max_gaze_crapload,
            no_contract,
        ),
        (
            "max_over_specification",
            "over-specification",
            fragile.count,
            gates.max_over_specification,
            left_out or fragile.reason,
        ),
    ):
        if limit is not None:
            results.append(_load_gate(name, title, load, limit, obstacle))
    return tuple(results)


def over_specified_share_gate(
    fragile: OverSpecification, limit: float, diagnostics: Sequence[Diagnostic]
) -> GateResult:
    """gaze-py states this limit as a percentage of assertions, where Gaze states a count."""
    name, obstacle = "max_over_specification", why_code_was_left_out(diagnostics)
    if obstacle or fragile.count is None:
        return unmeasured(name, "over-specification", limit, obstacle or fragile.reason)
    share = 100 * fragile.count / max(fragile.count, fragile.mapped_assertions or 1)
    relation = "is within" if share <= limit else "is above"
    message = f"over-specification {share:.4g}% {relation} the maximum of {limit:.15g}%"
    return judged(name, limit, share, share <= limit, message)


def gates_not_applied(
    gates: Gates, applied: Sequence[str], command: str, *, baseline: bool = False
) -> list[Diagnostic]:
    """Names each gate that is set and that the command leaves to another."""
    notes = []
    for other, names in (("check", EFFECT_GATES), ("mutate", MUTATION_GATES)):
        left = [name for name in names if name not in applied and getattr(gates, name) is not None]
        if left := left + ["the baseline"] * (baseline and other == "check"):
            message = f"gaze {command} does not apply {' or '.join(left)}; run gaze {other} too"
            notes.append(Diagnostic(_NOT_APPLIED, message))
    return notes


def without_gates_not_applied(diagnostics: Sequence[Diagnostic]) -> list[Diagnostic]:
    return [each for each in diagnostics if each.code != _NOT_APPLIED]


def _coverage_gate(summary: Summary, limit: float, obstacle: str | None) -> GateResult:
    name, actual = "min_contract_coverage", summary.contract_coverage
    if obstacle or actual is None:
        return unmeasured(name, "contract coverage", limit, obstacle)
    passed = actual >= limit
    relation = "meets" if passed else "is below"
    message = f"contract coverage {actual:.15g}% {relation} the minimum of {limit:.15g}%"
    if summary.unknown and not passed:
        message += f" ({summary.unknown} unknown, counted as not checked)"
    return judged(name, limit, actual, passed, message)


def _load_gate(
    name: str, title: str, load: int | None, limit: int, obstacle: str | None
) -> GateResult:
    if obstacle or load is None:
        return unmeasured(name, title, limit, obstacle)
    passed = load <= limit
    relation = "is within" if passed else "is above"
    return judged(name, limit, load, passed, f"{title} {load} {relation} the maximum of {limit}")


def judged(name: str, limit: float, actual: float, passed: bool, message: str) -> GateResult:
    status = GateStatus.PASSED if passed else GateStatus.FAILED
    return GateResult(
        name=name, limit=float(limit), actual=float(actual), status=status, message=message
    )


def unmeasured(name: str, title: str, limit: float, obstacle: str | None) -> GateResult:
    return GateResult(
        name=name,
        limit=float(limit),
        actual=None,
        status=GateStatus.UNMEASURED,
        message=f"{title} cannot be judged: {obstacle or 'it was not measured'}",
    )


def why_code_was_left_out(diagnostics: Sequence[Diagnostic]) -> str | None:
    blocking = [diagnostic for diagnostic in diagnostics if diagnostic.unmeasured]
    if blocking:
        first = blocking[0]
        return f"{first.file or 'some code'} was not measured ({first.code}{_more(blocking)})"
    return None


def _why_no_contract(functions: Sequence[FunctionReport], summary: Summary) -> str | None:
    skipped = [f for f in functions if f.contract_coverage_reason is CoverageReason.NOT_MEASURED]
    if not skipped and summary.contract_coverage is None:
        return "no effect is contractual"
    return _name_unmeasured(skipped)


def _name_unmeasured(functions: Sequence[FunctionReport]) -> str | None:
    if not functions:
        return None
    return f"it was not measured for {functions[0].name} in {functions[0].file}{_more(functions)}"


def _more(items: Sequence[object]) -> str:
    return f", and {len(items) - 1} more" if len(items) > 1 else ""
