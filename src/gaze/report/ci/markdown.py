"""A report in GitHub's Markdown, for a job's summary or a comment on a pull request."""

from collections.abc import Iterable, Sequence

from gaze.model.comparison import Change
from gaze.model.mutation_report import MutationReport, Report
from gaze.model.report import CheckReport, GateStatus
from gaze.model.taxonomy import Status
from gaze.project.results import kind_of
from gaze.report.ci.figures import headline, scope_notes
from gaze.report.ci.findings import changed_lines, gap_finding
from gaze.report.ci.markup import code_block, code_span, escape_markdown
from gaze.report.text import words
from gaze.score.gaps import ranked_gaps

_GATE_LABELS = {
    GateStatus.PASSED: "Gate passed:",
    GateStatus.FAILED: "**Gate FAILED:**",
    GateStatus.UNMEASURED: "**Gate UNMEASURED:**",
}
_MISSED = {
    Status.SURVIVED: "Survivors",
    Status.NOT_COVERED: "Not covered",
    Status.TIMEOUT: "Timed out",
    Status.ERROR: "Could not be judged",
}


def render_markdown(report: Report, *, top: int) -> str:
    """Each list has `top` entries, or all for 0."""
    kind, limit = kind_of(report), top or None
    gates = (f"{_GATE_LABELS[g.status]} {escape_markdown(g.message)}" for g in report.gates)
    blocks = [
        f"<!-- gaze {kind} -->\n## Gaze {kind}",
        f"**{escape_markdown(headline(report))}**",
        _bullets([*gates, *map(escape_markdown, scope_notes(report))]),
    ]
    if isinstance(report, MutationReport):
        blocks += _mutants(report, limit)
    elif not report.scope.nothing_changed:
        blocks += [_totals(report), *_changes(report, limit), *_gaps(report, limit)]
        blocks += _risks(report, limit)
    blocks += _unmeasured(report, limit)
    return "\n\n".join(filter(None, blocks)) + "\n"


def _totals(report: CheckReport) -> str:
    summary = report.summary
    figures = summary.functions, words.percent(summary.line_coverage)
    row = [
        words.MISSING if n is None else str(n) for n in (summary.crapload, summary.gaze_crapload)
    ]
    heads = "Functions", "Line coverage", "CRAPload", "GazeCRAPload"
    return _table(heads, [[*map(str, figures), *row]])


def _changes(report: CheckReport, limit: int | None) -> list[str]:
    deltas = report.comparison.functions if report.comparison else ()
    changed = [delta for delta in deltas if delta.is_worse or delta.status is Change.IMPROVEMENT]
    changed.sort(key=lambda delta: (not delta.is_worse, not delta.gated))
    rows = [
        (
            _cell(delta.name),
            _cell(delta.file),
            ("**regression**" if delta.gated else "regression, not edited")
            if delta.is_worse
            else "improvement",
            escape_markdown("; ".join(delta.causes)),
        )
        for delta in changed[:limit]
    ]
    table = _table(("Function", "File", "Change", "Why"), rows)
    return _section("Against the baseline", len(changed), limit, table)


def _gaps(report: CheckReport, limit: int | None) -> list[str]:
    gaps = ranked_gaps(report)
    items = []
    for finding in map(gap_finding, gaps[:limit]):
        first, *rest = map(escape_markdown, finding.lines)
        place = code_span(f"{finding.file}:{finding.line}")
        items.append("\n  - ".join([f"{place} {first}", *rest]))
    return _section("Gaps, riskiest first", len(gaps), limit, _bullets(items))


def _risks(report: CheckReport, limit: int | None) -> list[str]:
    summary = report.summary
    risky = [(f, f.fix_strategy) for f in report.functions if f.fix_strategy]
    risky.sort(key=lambda pair: -max(pair[0].crap or 0, pair[0].gaze_crap or 0))
    rows = [
        (
            _cell(function.name),
            _cell(f"{function.file}:{function.line}"),
            words.score(function.crap, summary.crap_threshold),
            words.score(function.gaze_crap, summary.gaze_crap_threshold),
            words.STRATEGIES[strategy],
        )
        for function, strategy in risky[:limit]
    ]
    table = _table(("Function", "Place", "CRAP", "GazeCRAP", "To do"), rows)
    return _section("Functions at or above a threshold", len(risky), limit, table)


def _mutants(report: MutationReport, limit: int | None) -> list[str]:
    blocks = []
    for status, title in _MISSED.items():
        mutants = [mutant for mutant in report.mutants if mutant.status is status]
        entries = []
        for mutant in mutants[:limit]:
            place = code_span(f"{mutant.file}:{mutant.line}")
            entry = f"{place} in {code_span(mutant.function)}, id {code_span(mutant.id)}"
            entries.append(f"{entry}: {escape_markdown(mutant.reason)}" if mutant.reason else entry)
            entries.append(code_block("\n".join(changed_lines(mutant.diff)), "diff"))
        blocks += _section(title, len(mutants), limit, *entries)
    return blocks


def _unmeasured(report: Report, limit: int | None) -> list[str]:
    notes = [note for note in report.diagnostics if note.unmeasured]
    items = (
        (f"{code_span(note.file)} " if note.file else "") + escape_markdown(note.message)
        for note in notes[:limit]
    )
    return _section("Not measured", len(notes), limit, _bullets(items))


def _section(title: str, total: int, limit: int | None, *blocks: str) -> list[str]:
    extent = f"{limit} of {total}" if limit and limit < total else total
    return [f"### {title} ({extent})", *blocks] if total else []


def _bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def _table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in (heads, ["---"] * len(heads), *rows))


def _cell(name: str) -> str:
    return code_span(name, in_table=True)
