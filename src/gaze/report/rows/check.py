"""The sheet of a check."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import count

from gaze.model.comparison import Change, Delta
from gaze.model.report import CheckReport, FunctionReport, GateResult, Summary
from gaze.model.taxonomy import Label, Verdict
from gaze.report import words
from gaze.report.outcomes import HIGH_RISK, NO_QUADRANT, OUTCOMES, OVER_SPECIFIED, WORST_FIRST
from gaze.report.rows.effects import function_rows, standing
from gaze.report.rows.gaps import gap_row, slip
from gaze.report.rows.sheet import Fact, Figure, FunctionRows, Row, Section, Sheet, by_file
from gaze.report.rows.table import Column, Table
from gaze.score.contract import contract_share
from gaze.score.figures import Share
from gaze.score.gaps import ranked_gaps

_EARLIER_RULES = "Stored by an earlier Gaze, which counted any assertion. Run gaze check again."


class CheckSheet(Sheet):
    command, title, tally_noun = "check", "contract coverage", "contractual effect"
    report: CheckReport

    def __init__(self, report: CheckReport, fixes: Mapping[str, str] | None = None) -> None:
        """`fixes` are diffs of the tests, by the id of the effect whose gap each one closes."""
        self._fixes = fixes or {}
        self.report, self.summary = report, report.summary
        self.figures = check_figures(report.summary, report.gates)
        self.score = self.figures[1]
        self.tally = dict(report.summary.verdict_counts.items())
        self.no_gaps = "No gaps: an assertion checks every measured promise."
        if report.summary.contract_coverage is None:
            self.no_gaps = "No contractual effect was measured."
        self.riskiest = sorted(report.functions, key=lambda f: -max(f.crap or 0, f.gaze_crap or 0))
        self._ranked = ranked_gaps(report)
        self._first_lines = {(f.file, f.name): f.line for f in report.functions}
        deltas = report.comparison.functions if report.comparison else ()
        self._deltas = sorted(deltas, key=lambda each: WORST_FIRST[each.status])

    @cached_property
    def gaps(self) -> list[Row]:
        return [
            gap_row(gap, self.summary, self._fixes.get(gap.effect.id, "")) for gap in self._ranked
        ]

    @cached_property
    def functions(self) -> list[FunctionRows]:
        gaps = {gap.id: gap for gap in self.gaps}
        return [function_rows(each, self.summary, gaps) for each in self.report.functions]

    @cached_property
    def rows(self) -> list[Row]:
        ranks = {gap.id: rank for rank, gap in enumerate(self.gaps)}
        rows = (row for function in self.functions for row in function.rows)
        return sorted(rows, key=lambda row: ranks.get(row.id, len(ranks)))

    @cached_property
    def sections(self) -> dict[str, Section]:
        return {
            "baseline": Section("Against the baseline", list(self._changes())),
            "gaps": Section("Gaps, riskiest first", self.gaps),
            "risky": Section("Functions at or above a threshold", list(self._risks())),
            "fragile": Section("Over-specified", list(self._fragile())),
        }

    @cached_property
    def tables(self) -> dict[str, Table]:
        tables = {
            "gaps": self._gap_table(),
            "functions": self.function_table(self.riskiest),
            "files": self._file_table(),
        }
        return tables | ({"baseline": self._baseline_table()} if self.report.comparison else {})

    @property
    def scope_notes(self) -> list[str]:
        effects = (effect for function in self.report.functions for effect in function.effects)
        has_no_parts = any(not site.parts for effect in effects for site in effect.sites)
        return super().scope_notes + [_EARLIER_RULES] * has_no_parts

    def _changes(self) -> Iterator[Row]:
        for delta in sorted(self._deltas, key=lambda each: (not each.is_worse, not each.gated)):
            if delta.is_worse or delta.status is Change.IMPROVEMENT:
                fails, outcome = delta.is_worse and delta.gated, OUTCOMES[delta.status]
                verb = "fails the baseline gate" if fails else "differs from the baseline"
                yield Row(
                    id=delta.name,
                    file=delta.file,
                    line=self._first_lines.get((delta.file, delta.name), 1),
                    function=delta.name,
                    outcome=outcome if fails else outcome._replace(rule=None),
                    explanation=(why := why_changed(delta)),
                    sentence=f"{delta.name} {verb}{why and ': '}{why}.",
                )

    def _risks(self) -> Iterator[Row]:
        for function in self.riskiest:
            if function.fix_strategy:
                yield Row(
                    id=function.name,
                    file=function.file,
                    line=function.line,
                    function=function.name,
                    outcome=HIGH_RISK,
                    sentence=f"{function.name} has complexity {function.complexity}, "
                    f"CRAP {words.score(function.crap, self.summary.crap_threshold)} and GazeCRAP "
                    f"{words.score(function.gaze_crap, self.summary.gaze_crap_threshold)}: "
                    f"{words.STRATEGIES[function.fix_strategy]}.",
                )

    def _fragile(self) -> Iterator[Row]:
        for each in self.report.over_specification.assertions:
            file, _, line = each.assertion.rpartition(":")
            if line.isdecimal():
                yield Row(
                    id=" ".join((*each.tests[:1], *each.effects)),
                    file=file,
                    line=int(line),
                    function="",
                    outcome=OVER_SPECIFIED,
                    aside=each.evidence,
                    sentence="This assertion checks only incidental effects.",
                    advice=[Fact("fragile", each.why_fragile), Fact("instead", each.suggestion)],
                )

    def _gap_table(self) -> Table:
        ranks = count(1)
        return Table(
            self._ranked,
            Column("Rank", "rank", lambda _: next(ranks)),
            Column("Function", "link", lambda gap: gap.function.name),
            Column("Effect", "text", lambda gap: gap.effect.description),
            Column("Missed", "quoting", lambda gap: slip(gap.effect, gap.misses[0].part) or ""),
            Column("Verdict", "badge", lambda gap: gap.verdict),
            Column(
                "GazeCRAP",
                "score",
                lambda gap: gap.function.gaze_crap,
                self.summary.gaze_crap_threshold,
            ),
            place=lambda gap: (gap.function.file, gap.sites[0].line),
        )

    def function_table(self, functions: Sequence[FunctionReport]) -> Table:
        return Table(
            functions,
            Column("Function", "link", lambda f: f.name),
            Column("Quadrant", "badge", lambda f: standing(f) or NO_QUADRANT.key),
            Column("GazeCRAP", "score", lambda f: f.gaze_crap, self.summary.gaze_crap_threshold),
            Column("CRAP", "score", lambda f: f.crap, self.summary.crap_threshold),
            Column("Complexity", "count", lambda f: f.complexity),
            Column("Contract", "percent", lambda f: f.contract_coverage),
            Column("Lines", "percent", lambda f: f.line_coverage),
            Column("To do", "text", lambda f: words.STRATEGIES.get(f.fix_strategy, "")),
        )

    def _file_table(self) -> Table:
        functions, gaps = by_file(self.report.functions), Counter(gap.file for gap in self.gaps)
        return Table(
            sorted(functions, key=lambda file: -gaps[file]),
            Column("File", "link", str),
            Column("Gaps", "count", lambda file: gaps[file]),
            Column("Contract", "percent", lambda file: _contract_coverage(functions[file])),
            Column("Lines", "percent", lambda file: _line_coverage(functions[file])),
            Column("Functions", "count", lambda file: len(functions[file])),
            place=lambda file: (file, 0),
        )

    def _baseline_table(self) -> Table:
        return Table(
            self._deltas,
            Column("Function", "link", lambda delta: delta.name),
            Column("Status", "badge", lambda delta: delta.status),
            Column("CRAP", "score", lambda delta: delta.crap),
            Column("Δ CRAP", "change", lambda delta: delta.crap_delta),
            Column("GazeCRAP", "score", lambda delta: delta.gaze_crap),
            Column("Δ GazeCRAP", "change", lambda delta: delta.gaze_crap_delta),
            Column("Why", "text", why_changed),
            place=lambda delta: (delta.file, self._first_lines.get((delta.file, delta.name))),
        )


def _contract_coverage(functions: Sequence[FunctionReport]) -> float | None:
    share = contract_share([effect for function in functions for effect in function.effects])
    return share.percent if share else None


def _line_coverage(functions: Sequence[FunctionReport]) -> float | None:
    run = [Share(f.executed or 0, f.statements) for f in functions if f.statements is not None]
    return Share(*map(sum, zip(*run, strict=True))).percent if run else None


def why_changed(delta: Delta) -> str:
    reasons = list(delta.causes)
    if delta.previously:
        reasons.append(f"was {delta.previously}")
    if delta.is_worse and not delta.gated:
        reasons.append("not edited, so it does not fail --gate-on-change")
    return "; ".join(reasons)


def check_figures(summary: Summary, gates: Sequence[GateResult]) -> list[Figure]:
    run = "not measured"
    if summary.statements is not None:
        statements = words.count(summary.statements, "statement")
        run = f"{summary.executed} of {statements} in functions run"
    lines, contract = summary.line_coverage, summary.contract_coverage
    minimums = [gate.limit for gate in gates if gate.name == "min_contract_coverage"]
    return [
        Figure("Line coverage", words.percent(lines), run, lines),
        Figure(
            "Contract coverage", words.percent(contract, *minimums), _checked(summary), contract
        ),
        _load("CRAP", summary.crapload, summary.crap_threshold),
        _load("GazeCRAP", summary.gaze_crapload, summary.gaze_crap_threshold),
    ]


def _checked(summary: Summary) -> str:
    if summary.contract_coverage is None and summary.contract_coverage_reason:
        return words.REASONS[summary.contract_coverage_reason]
    counts = summary.verdict_counts
    checked, measured = counts[Verdict.CHECKED], sum(counts.values())
    note = f"{checked} of {measured} contractual effects checked"
    note += f", {partly} partly" if (partly := counts.get(Verdict.PARTIAL)) else ""
    note += f", {summary.unknown} unknown"
    skipped = summary.label_counts[Label.CONTRACTUAL] - measured
    return f"{note}, {skipped} more not measured" if skipped else note


def _load(score: str, load: int | None, threshold: float) -> Figure:
    if load is None:
        return Figure(f"{score}load", words.MISSING, f"no function has a {score} score")
    noun = "function" if load == 1 else "functions"
    return Figure(f"{score}load", str(load), f"{noun} with {score} >= {threshold:g}")
