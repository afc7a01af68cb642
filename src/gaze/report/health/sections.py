"""The report's sections in plain words, before they are laid out as text or Markdown."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gaze.model.report import GateResult
from gaze.model.taxonomy import Evidence, Quadrant
from gaze.report import words
from gaze.report.health.digest import CheckDigest, Digest, MutationDigest
from gaze.report.outcomes import OUTCOMES
from gaze.report.rows.check import check_figures

_EVIDENCE = {
    Evidence.PROVED: "Verdicts are proved by breaking each effect and running the tests.",
    Evidence.INFERRED: "Verdicts are inferred from syntax; gaze report --prove proves them.",
}


class Item(NamedTuple):
    """An entry of a numbered list."""

    lead: str
    place: str
    details: Sequence[str]


class Section(NamedTuple):
    title: str
    remarks: Sequence[str] = ()
    columns: Sequence[str] = ()
    """The headings of a table. One that starts with `>` is over figures; `@`, over code."""
    rows: Sequence[Sequence[object]] = ()
    items: Sequence[Item] = ()


def sections(digest: Digest) -> Iterator[Section]:
    if check := digest.check:
        yield _health(check, digest.gates)
        yield from (part(check) for part in (_worst, _quadrants, _quality, _labels, _actions))
    if digest.mutation:
        yield _mutation(digest.mutation)


def _health(check: CheckDigest, gates: Sequence[GateResult]) -> Section:
    return Section(
        f"Overall health: {check.rating}",
        [f"{check.rating_reason}.", _EVIDENCE[check.evidence], *_narrowing(check.narrowed_by)],
        ["measure", ">value", "meaning"],
        [(each.name, each.value, each.note) for each in check_figures(check.summary, gates)],
    )


def _worst(check: CheckDigest) -> Section:
    rows = [
        (
            words.score(row.crap, check.summary.crap_threshold),
            row.complexity,
            words.percent(row.line_coverage),
            words.score(row.gaze_crap, check.summary.gaze_crap_threshold),
            words.percent(row.contract_coverage),
            f"{row.file}:{row.line} {row.function}",
        )
        for row in check.worst_crap
    ]
    columns = [">CRAP", ">complexity", ">lines", ">GazeCRAP", ">contract", "@function"]
    return Section("Worst CRAP scores", [] if rows else ["Not measured."], columns, rows)


def _quadrants(check: CheckDigest) -> Section:
    counts = check.summary.quadrant_counts
    if not any(counts.values()):
        return Section("Quadrants", ["No tested function has both a CRAP and a GazeCRAP score."])
    rows = [(OUTCOMES[each].name, counts[each], OUTCOMES[each].meaning) for each in Quadrant]
    unplaced = check.summary.functions - sum(counts.values())
    rows += (
        [("none", unplaced, "it lacks one of the scores, or no test runs it")] if unplaced else []
    )
    return Section("Quadrants", [], ["quadrant", ">functions", "meaning"], rows)


def _quality(check: CheckDigest) -> Section:
    remarks = []
    if suite := check.suite:
        remarks += [
            f"{words.count(suite.tests, 'test')} read, {suite.without_assertions} with no "
            f"assertion; {suite.skipped} more skipped.",
            f"{suite.mapped_assertions} of {words.count(suite.assertions, 'assertion')} traced "
            "to an effect.",
        ]
    fragile = check.over_specified_assertions
    remarks.append(
        "Over-specification is not measured."
        if fragile is None
        else f"{words.count(fragile, 'assertion')} on incidental effects alone (over-specified)."
    )
    counts = check.summary.verdict_counts
    rows = [(OUTCOMES[v].name, n, OUTCOMES[v].meaning) for v, n in counts.items() if n]
    return Section("Test quality", remarks, ["verdict", ">promises", "meaning"], rows)


def _labels(check: CheckDigest) -> Section:
    rows = [
        (label, number, ", ".join(f"{n} {t}" for t, n in check.commonest_effects[label].items()))
        for label, number in check.summary.label_counts.items()
    ]
    return Section("Classification", [], ["label", ">effects", "commonest"], rows)


def _actions(check: CheckDigest) -> Section:
    items = [
        Item(
            words.STRATEGIES[step.strategy],
            f"{step.file}:{step.line} {step.function}",
            [step.reason, *([step.hint] if step.hint else [])],
        )
        for step in check.actions
    ]
    remarks = [] if items else ["None: no function is at a threshold, and no promise is missed."]
    if check.gaps:
        remarks = [f"{words.count(check.gaps, 'gap')} in all; gaze check --top 0 lists each one."]
    elif not items and check.summary.contract_coverage is None:
        remarks = ["None from what was measured."]
    return Section("Ranked actions", remarks, items=items)


def _mutation(mutation: MutationDigest) -> Section:
    summary = mutation.summary
    counts = (
        f"{words.count(summary.total, 'mutant')}: {summary.killed} killed, {summary.survived} "
        f"survived, {summary.not_covered} not covered, {summary.timeout} timed out, "
        f"{summary.error} in error."
    )
    return Section(
        f"Mutation score: {words.percent(summary.score)}",
        [counts, *_narrowing(mutation.narrowed_by)],
        [">missed", "@function"],
        [(each.missed, f"{each.file} {each.function}") for each in mutation.most_missed],
    )


def _narrowing(arguments: Sequence[str]) -> list[str]:
    return [f"Narrowed to: {' '.join(arguments)}"] if arguments else []
