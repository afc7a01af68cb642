"""The mutation score and its gates."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from gaze.model.errors import Diagnostic
from gaze.model.mutation_report import MutantReport, MutationReport, MutationSummary
from gaze.model.plan import MUTATION_GATES
from gaze.model.report import GateResult
from gaze.model.scope import Scope
from gaze.model.settings import Gates
from gaze.model.taxonomy import Status
from gaze.score.figures import Share, rounded_percent
from gaze.score.gates import judged, unmeasured, why_code_was_left_out
from gaze.score.notes import ordered_notes


def build_mutation_report(
    mutants: Iterable[MutantReport], diagnostics: Iterable[Diagnostic], gates: Gates, scope: Scope
) -> MutationReport:
    """The order of the report does not depend on the order of the arguments."""
    ordered = tuple(sorted(mutants, key=lambda m: (m.file, m.line, m.operator, m.id)))
    has_gates = any(getattr(gates, name) is not None for name in MUTATION_GATES)
    notes = ordered_notes(diagnostics, scope, has_gates=has_gates)
    counts = Counter(mutant.status for mutant in ordered)
    summary = MutationSummary(
        total=len(ordered),
        killed=counts[Status.KILLED],
        survived=counts[Status.SURVIVED],
        not_covered=counts[Status.NOT_COVERED],
        timeout=counts[Status.TIMEOUT],
        error=counts[Status.ERROR],
        score=_score(ordered, gates.threshold_total or 0),
    )
    results = tuple(_apply_gates(gates, ordered, summary, notes)) if scope.is_gated else ()
    return MutationReport(
        mutants=ordered, summary=summary, gates=results, diagnostics=notes, scope=scope
    )


def _score(mutants: Sequence[MutantReport], limit: float) -> float | None:
    scored = [mutant.status for mutant in mutants if mutant.status is not Status.ERROR]
    if not scored:
        return None
    return rounded_percent(Share(scored.count(Status.KILLED), len(scored)).percent, limit)


def _apply_gates(
    gates: Gates,
    mutants: Sequence[MutantReport],
    summary: MutationSummary,
    diagnostics: Sequence[Diagnostic],
) -> Iterator[GateResult]:
    obstacle = why_code_was_left_out(diagnostics)
    if not obstacle and summary.error == summary.total:
        obstacle = "no mutant could be judged" if mutants else "there is no mutant"
    if gates.threshold_total is not None:
        yield _score_gate(
            "threshold_total", "mutation score", summary.score, gates.threshold_total, obstacle
        )
    if gates.threshold_file is not None:
        yield _file_gate(mutants, gates.threshold_file, obstacle)
    if gates.threshold_max_survivors is not None:
        yield _survivor_gate(summary, gates.threshold_max_survivors, obstacle)


def _score_gate(
    name: str, title: str, score: float | None, limit: float, obstacle: str | None
) -> GateResult:
    if obstacle or score is None:
        return unmeasured(name, title, limit, obstacle)
    passed = score >= limit
    relation = "meets" if passed else "is below"
    message = f"{title} {score:.15g}% {relation} the minimum of {limit:.15g}%"
    return judged(name, limit, score, passed, message)


def _file_gate(mutants: Sequence[MutantReport], limit: float, obstacle: str | None) -> GateResult:
    name = "threshold_file"
    by_file = defaultdict(list)
    for mutant in mutants:
        by_file[mutant.file].append(mutant)
    scores = []
    for file, found in by_file.items():
        score = _score(found, limit)
        if score is None:
            obstacle = obstacle or f"no mutant of {file} could be judged"
        else:
            scores.append((score, file))
    if obstacle:
        return unmeasured(name, "the score of each file", limit, obstacle)
    lowest, file = min(scores)
    below = sum(score < limit for score, _ in scores)
    among = f", the lowest of {below} that fail" if below > 1 else ""
    return _score_gate(name, f"the lowest file score ({file}{among})", lowest, limit, None)


def _survivor_gate(summary: MutationSummary, limit: int, obstacle: str | None) -> GateResult:
    name = "threshold_max_survivors"
    if obstacle:
        return unmeasured(name, "the number of survivors", limit, obstacle)
    # Were mutants that no test reaches left out, deleting a test could pass this gate.
    survivors = summary.survived + summary.not_covered
    passed = survivors <= limit
    relation = "is within" if passed else "is above"
    message = (
        f"the number of survivors, {survivors} with those not covered, "
        f"{relation} the maximum of {limit}"
    )
    return judged(name, limit, survivors, passed, message)
