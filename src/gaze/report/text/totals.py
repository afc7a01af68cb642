"""The project's figures: coverage, loads, quadrants, and the functions behind the loads."""

from click import style

from gaze.model.report import CheckReport, FunctionReport, Summary
from gaze.model.taxonomy import Label, Quadrant, Verdict
from gaze.report.terminal import printable
from gaze.report.text import words


def totals(report: CheckReport) -> list[str]:
    summary = report.summary
    labels = ", ".join(f"{n} {label}" for label, n in summary.label_counts.items() if n)
    effects = words.count(sum(summary.label_counts.values()), "effect")
    title = style(f"{words.count(summary.functions, 'function')}, {effects}", bold=True)
    rows = [
        ("Line coverage", words.percent(summary.line_coverage), _lines_note(summary)),
        contract_row(report),
        _load_row("CRAP", summary.crapload, summary.crap_threshold),
        _load_row("GazeCRAP", summary.gaze_crapload, summary.gaze_crap_threshold),
    ]
    return [f"{title} ({labels})" if labels else title, *table(rows)]


def table(rows: list[tuple[str, str, str]]) -> list[str]:
    """Each row is a name, a figure and a note."""
    return [f"  {name:<17} {style(f'{value:>6}', bold=True)}  {note}" for name, value, note in rows]


def contract_row(report: CheckReport) -> tuple[str, str, str]:
    minimums = [gate.limit for gate in report.gates if gate.name == "min_contract_coverage"]
    figure = words.percent(report.summary.contract_coverage, *minimums)
    return "Contract coverage", figure, _contract_note(report.summary)


def quadrants(summary: Summary) -> list[str]:
    if not any(summary.quadrant_counts.values()):
        return []
    digits = len(str(max(summary.quadrant_counts.values())))
    column = digits + len(words.QUADRANTS[Quadrant.COMPLEX_BUT_TESTED]) + 3

    def cell(quadrant: Quadrant, width: int = 0) -> str:
        number = summary.quadrant_counts[quadrant]
        text = f"{number:>{digits}} {words.QUADRANTS[quadrant]}".ljust(width)
        return style(text, fg=words.QUADRANT_COLOURS[quadrant]) if number else text

    crap, gaze_crap = f"{summary.crap_threshold:g}", f"{summary.gaze_crap_threshold:g}"
    low, high = f"  CRAP <  {crap}  ", f"  CRAP >= {crap}  "
    heading = style("Quadrants".ljust(len(low)), bold=True)
    return [
        heading + f"GazeCRAP < {gaze_crap}".ljust(column) + f"GazeCRAP >= {gaze_crap}",
        low + cell(Quadrant.SAFE, column) + cell(Quadrant.SIMPLE_BUT_UNDERSPECIFIED),
        high + cell(Quadrant.COMPLEX_BUT_TESTED, column) + cell(Quadrant.DANGEROUS),
    ]


def risky_functions(report: CheckReport, limit: int | None) -> list[str]:
    """The functions that count towards a load. Some have no gap, and appear nowhere else."""
    summary = report.summary
    risky = sorted((f for f in report.functions if f.fix_strategy), key=_worst_score, reverse=True)
    if not risky:
        return []
    shown = risky[:limit]
    extent = f" ({len(shown)} of {len(risky)})" if len(shown) < len(risky) else ""
    lines = [
        style("Functions at or above a threshold", bold=True) + extent,
        style(f"  {'CRAP':>6} {'GazeCRAP':>8}  {'to do':<14}  function", dim=True),
    ]
    for function in shown:
        crap = words.score(function.crap, summary.crap_threshold)
        gaze_crap = words.score(function.gaze_crap, summary.gaze_crap_threshold)
        fix = words.STRATEGIES[function.fix_strategy] if function.fix_strategy else ""
        place = printable(f"{function.file}:{function.line}  {function.name}")
        lines.append(f"  {crap:>6} {gaze_crap:>8}  {fix:<14}  {place}")
    return lines


def _worst_score(function: FunctionReport) -> float:
    return max(function.crap or 0, function.gaze_crap or 0)


def _lines_note(summary: Summary) -> str:
    if summary.statements is None:
        return "not measured"
    return f"{summary.executed} of {words.count(summary.statements, 'statement')} in functions run"


def _contract_note(summary: Summary) -> str:
    if summary.contract_coverage is None and summary.contract_coverage_reason:
        return words.REASONS[summary.contract_coverage_reason]
    checked, measured = (
        summary.verdict_counts[Verdict.CHECKED],
        sum(summary.verdict_counts.values()),
    )
    note = f"{checked} of {measured} contractual effects checked, {summary.unknown} unknown"
    skipped = summary.label_counts[Label.CONTRACTUAL] - measured
    return f"{note}, {skipped} more not measured" if skipped else note


def _load_row(score: str, load: int | None, threshold: float) -> tuple[str, str, str]:
    if load is None:
        return f"{score}load", words.MISSING, f"no function has a {score} score"
    noun = "function" if load == 1 else "functions"
    return f"{score}load", str(load), f"{noun} with {score} >= {threshold:g}"
