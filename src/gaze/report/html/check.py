"""The overview and the tables of a check."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from gaze.model.comparison import Change, Comparison
from gaze.model.report import CheckReport, FunctionReport, Summary
from gaze.report.html.badges import NO_QUADRANT, ORDER, UNMEASURED_EFFECT
from gaze.report.html.content import Column, Content, Row, Table, Tile
from gaze.report.html.effects import annotate
from gaze.report.html.plot import plot
from gaze.report.text import words
from gaze.report.text.totals import contract_row
from gaze.score.contract import contract_share
from gaze.score.figures import Share, rounded, rounded_percent
from gaze.score.gaps import Gap, ranked_gaps


def check_content(report: CheckReport) -> Content:
    summary, gaps = report.summary, ranked_gaps(report)
    riskiest = sorted(report.functions, key=lambda f: -max(f.crap or 0, f.gaze_crap or 0))
    by_file = defaultdict(list)
    for function in report.functions:
        by_file[function.file].append(function)
    tables = [
        _gap_table(gaps, summary),
        _function_table(riskiest, summary),
        _file_table(by_file, gaps),
    ]
    if report.comparison:
        tables.append(_baseline_table(report.comparison, report.functions))
    overview = {
        "tiles": _tiles(report),
        "gaps": gaps,
        "plot": plot(riskiest, summary),
        "changes": _changes(report.comparison) if report.comparison else None,
    }
    files = {file: annotate(functions, summary) for file, functions in by_file.items()}
    return Content("check.html", overview, tables, files)


def _tiles(report: CheckReport) -> list[Tile]:
    summary = report.summary
    run = f"{summary.executed} of {words.count(summary.statements or 0, 'statement')} run"
    lines = "not measured" if summary.statements is None else run

    def load(score: str, count: int | None, threshold: float) -> Tile:
        if count is None:
            return Tile(f"{score}load", words.MISSING, f"no function has a {score} score")
        note = f"{score} ≥ {threshold:g} in {count} of {words.count(summary.functions, 'function')}"
        return Tile(f"{score}load", str(count), note)

    return [
        Tile(*contract_row(report), summary.contract_coverage),
        Tile("Line coverage", words.percent(summary.line_coverage), lines, summary.line_coverage),
        load("GazeCRAP", summary.gaze_crapload, summary.gaze_crap_threshold),
        load("CRAP", summary.crapload, summary.crap_threshold),
    ]


def _gap_table(gaps: Sequence[Gap], summary: Summary) -> Table:
    columns = [
        Column("Rank", "rank"),
        Column("Function", "link"),
        Column("Effect", "text"),
        Column("Verdict", "badge"),
        Column("GazeCRAP", "score", summary.gaze_crap_threshold),
    ]
    rows = []
    for rank, (function, effect, (site, *_), others) in enumerate(gaps, start=1):
        more = f", and {words.count(len(others), 'more effect')}" if others else ""
        cells = (
            rank,
            function.name,
            effect.description + more,
            site.verdict or UNMEASURED_EFFECT,
            _score(function.gaze_crap, summary.gaze_crap_threshold),
        )
        rows.append(Row(function.file, site.line, cells))
    return Table("gaps", columns, rows)


def _function_table(functions: Sequence[FunctionReport], summary: Summary) -> Table:
    columns = [
        Column("Function", "link"),
        Column("Quadrant", "badge"),
        Column("GazeCRAP", "score", summary.gaze_crap_threshold),
        Column("CRAP", "score", summary.crap_threshold),
        Column("Complexity", "count"),
        Column("Contract", "percent"),
        Column("Lines", "percent"),
        Column("To do", "text"),
    ]
    rows = []
    for function in functions:
        cells = (
            function.name,
            function.quadrant or NO_QUADRANT,
            _score(function.gaze_crap, summary.gaze_crap_threshold),
            _score(function.crap, summary.crap_threshold),
            function.complexity,
            _percent(function.contract_coverage),
            _percent(function.line_coverage),
            words.STRATEGIES[function.fix_strategy] if function.fix_strategy else "",
        )
        rows.append(Row(function.file, function.line, cells))
    return Table("functions", columns, rows)


def _file_table(by_file: dict[str, list[FunctionReport]], gaps: Sequence[Gap]) -> Table:
    columns = [
        Column("File", "link"),
        Column("Gaps", "count"),
        Column("Contract", "percent"),
        Column("Lines", "percent"),
        Column("Functions", "count"),
    ]
    counts = Counter(gap.function.file for gap in gaps)
    rows = []
    for file in sorted(by_file, key=lambda name: -counts[name]):
        functions = by_file[file]
        contract = contract_share([effect for each in functions for effect in each.effects])
        run = [Share(f.executed or 0, f.statements) for f in functions if f.statements is not None]
        lines = Share(*map(sum, zip(*run, strict=True))) if run else None
        shares = (_percent(share.percent if share else None) for share in (contract, lines))
        rows.append(Row(file, 0, (file, counts[file], *shares, len(functions))))
    return Table("files", columns, rows)


def _baseline_table(comparison: Comparison, functions: Sequence[FunctionReport]) -> Table:
    columns = [
        Column("Function", "link"),
        Column("Status", "badge"),
        Column("CRAP", "score"),
        Column("Δ CRAP", "change"),
        Column("GazeCRAP", "score"),
        Column("Δ GazeCRAP", "change"),
        Column("Why", "text"),
    ]
    lines = {(function.file, function.name): function.line for function in functions}
    rows = []
    for delta in sorted(comparison.functions, key=lambda each: ORDER[each.status]):
        why = list(delta.causes)
        if delta.previously:
            why.append(f"was {delta.previously}")
        if delta.is_worse and not delta.gated:
            why.append("not edited, so it does not fail --gate-on-change")
        figures = delta.crap, delta.crap_delta, delta.gaze_crap, delta.gaze_crap_delta
        line = lines.get((delta.file, delta.name))
        cells = delta.name, delta.status, *figures, "; ".join(why)
        rows.append(Row(delta.file, line, cells))
    return Table("baseline", columns, rows)


def _changes(comparison: Comparison) -> dict[str, object]:
    return {
        "counts": {change: comparison.count(change) for change in Change},
        "worse": [delta for delta in comparison.functions if delta.is_worse],
    }


def _score(value: float | None, threshold: float) -> float | None:
    return None if value is None else rounded(value, threshold, digits=1)


def _percent(value: float | None) -> float | None:
    return None if value is None else rounded_percent(value, digits=1)
