"""What a report has to say about single lines, in the words that every CI format uses."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from gaze.model.mutation_report import MutantReport, MutationReport, Report
from gaze.model.report import CheckReport, SiteReport
from gaze.model.taxonomy import Evidence, Status, Verdict
from gaze.report.terminal import printable
from gaze.report.text import words
from gaze.score.gaps import Gap, ranked_gaps

Level = Literal["error", "warning", "note"]
_DIFF_LINES = 12


class Rule(NamedTuple):
    id: str
    level: Level
    title: str
    remedy: str


class Finding(NamedTuple):
    rule: Rule
    file: str
    """From the project root."""
    line: int
    identity: str
    """Outlives edits that only move it."""
    lines: tuple[str, ...]
    """The message; its first line can stand alone."""

    @property
    def message(self) -> str:
        return "\n".join(map(printable, self.lines))


_ADD_ASSERTION = "Add an assertion on the effect to a test that reaches it."
_VERDICT_RULES = {
    Verdict.UNCHECKED: Rule("unchecked", "warning", "No test checks this effect", _ADD_ASSERTION),
    Verdict.CRASH_ONLY: Rule(
        "crash-only", "warning", "Only a crash reveals this effect", _ADD_ASSERTION
    ),
    Verdict.NOT_RUN: Rule(
        "not-run", "warning", "No test reaches this effect", "Write a test that asserts on it."
    ),
    Verdict.UNKNOWN: Rule(
        "unknown", "note", "This effect could not be judged", "See whether a test asserts on it."
    ),
}
_STATUS_RULES = {
    Status.SURVIVED: Rule(
        "survived", "warning", "A mutant survived", "Add a test that fails with this change."
    ),
    Status.NOT_COVERED: Rule(
        "not-covered", "warning", "No test reaches a mutant", "Write a test that runs this line."
    ),
    Status.TIMEOUT: Rule(
        "timeout", "note", "A mutant hangs the tests", "Make a test fail before it would hang."
    ),
    Status.ERROR: Rule(
        "mutant-error", "note", "A mutant could not be judged", "It is left out of the score."
    ),
}
_REGRESSION = Rule(
    "regression",
    "error",
    "Riskier than the baseline allows",
    "Test or simplify the function, or accept it with --update-baseline.",
)
_RISKY = Rule(
    "high-risk", "note", "CRAP or GazeCRAP is high", "Test the function better, or split it up."
)
_FRAGILE = Rule(
    "over-specified",
    "note",
    "An assertion checks only incidental effects",
    "Assert on what the function promises instead.",
)


def findings_of(report: Report) -> list[Finding]:
    """The most pressing first, since a reader may show only a few."""
    if isinstance(report, MutationReport):
        return [
            mutant_finding(mutant)
            for status in _STATUS_RULES
            for mutant in report.mutants
            if mutant.status is status
        ]
    gaps = map(gap_finding, ranked_gaps(report))
    return [*_regressions(report), *gaps, *_risks(report), *_fragile(report)]


def mutant_finding(mutant: MutantReport) -> Finding:
    """Of a mutant that was not killed."""
    lines = [f"In {mutant.function}, a mutant that {mutant.description} {_fate(mutant)}."]
    lines += changed_lines(mutant.diff)
    lines.append(f"Run it again: gaze mutate --id {mutant.id}")
    return Finding(_STATUS_RULES[mutant.status], mutant.file, mutant.line, mutant.id, tuple(lines))


def changed_lines(diff: str) -> list[str]:
    lines = [
        line.removesuffix("\r").expandtabs(4)
        for line in diff.split("\n")[2:]
        if line.startswith(("-", "+"))
    ]
    if len(lines) > _DIFF_LINES:
        half = _DIFF_LINES // 2
        lines[half:-half] = [f"... {words.count(len(lines) - _DIFF_LINES, 'more line')}"]
    return lines


def gap_finding(gap: Gap) -> Finding:
    function, effect, site = gap.function, gap.effect, gap.sites[0]
    lines = [f"{function.name} {effect.description}: {explanation(site)}."]
    if gap.others:
        others = "; ".join(other.description for other in gap.others)
        lines.append(f"No test runs this function, which also {others}.")
    if elsewhere := {other.line for other in gap.sites} - {site.line}:
        lines.append(f"Also missed at {words.line_numbers(elsewhere)}.")
    lines.append(f"To do: {effect.hint}.")
    if site.reached_by:
        lines.append(f"Test to extend: {site.reached_by[0]}")
    rule = _VERDICT_RULES[site.verdict or Verdict.UNKNOWN]
    return Finding(rule, function.file, site.line, effect.id, tuple(lines))


def explanation(site: SiteReport) -> str:
    meaning = words.VERDICTS[site.verdict or Verdict.UNKNOWN]
    notes = ["inferred"] if site.evidence is Evidence.INFERRED else []
    notes += [site.reason] if site.reason else []
    return f"{meaning} ({': '.join(notes)})" if notes else meaning


def _fate(mutant: MutantReport) -> str:
    fate = {
        Status.SURVIVED: "fails no test",
        Status.NOT_COVERED: "is reached by no test",
        Status.TIMEOUT: "hangs the tests",
        Status.ERROR: "could not be judged",
    }[mutant.status]
    return f"{fate} ({mutant.reason})" if mutant.reason else fate


def _regressions(report: CheckReport) -> Iterator[Finding]:
    starts = {(function.file, function.name): function.line for function in report.functions}
    for delta in report.comparison.functions if report.comparison else ():
        if delta.is_worse and delta.gated:
            line = starts.get((delta.file, delta.name), 1)
            message = f"{delta.name} fails the baseline gate: {'; '.join(delta.causes)}."
            yield Finding(_REGRESSION, delta.file, line, delta.name, (message,))


def _risks(report: CheckReport) -> Iterator[Finding]:
    summary = report.summary
    for function in sorted(report.functions, key=lambda f: -max(f.crap or 0, f.gaze_crap or 0)):
        if function.fix_strategy:
            message = (
                f"{function.name} has complexity {function.complexity}, "
                f"CRAP {words.score(function.crap, summary.crap_threshold)} and "
                f"GazeCRAP {words.score(function.gaze_crap, summary.gaze_crap_threshold)}: "
                f"{words.STRATEGIES[function.fix_strategy]}."
            )
            yield Finding(_RISKY, function.file, function.line, function.name, (message,))


def _fragile(report: CheckReport) -> Iterator[Finding]:
    for each in report.over_specification.assertions:
        file, _, line = each.assertion.rpartition(":")
        if line.isdecimal():
            identity = " ".join((*each.tests[:1], *each.effects))
            lines = f"Fragile: {each.why_fragile}", f"Instead: {each.suggestion}"
            yield Finding(_FRAGILE, file, int(line), identity, lines)
