"""The report's sections in plain words, before they are laid out as text or Markdown."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gaze.model.taxonomy import Evidence, Quadrant, Verdict
from gaze.report.health.digest import CheckDigest, Digest, MutationDigest
from gaze.report.text import words

_EVIDENCE = {
    Evidence.PROVED: "Verdicts are proved by breaking each effect and running the tests.",
    Evidence.INFERRED: "Verdicts are inferred from syntax; gaze report --prove proves them.",
}
_QUADRANTS = {
    Quadrant.SAFE: "neither score is high",
    Quadrant.COMPLEX_BUT_TESTED: "CRAP is high",
    Quadrant.SIMPLE_BUT_UNDERSPECIFIED: "GazeCRAP is high",
    Quadrant.DANGEROUS: "both are high",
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
        yield from (part(check) for part in (_health, _worst, _quadrants, _quality, _labels))
        yield _actions(check)
    if digest.mutation:
        yield _mutation(digest.mutation)


def _health(check: CheckDigest) -> Section:
    summary, reason = check.summary, check.rating_reason
    lines = f"{summary.executed} of {summary.statements} statements in functions run"
    checked, promises = summary.verdict_counts[Verdict.CHECKED], summary.verdict_counts.values()
    effects = f"{checked} of {sum(promises)} contractual effects checked"
    loads = (
        ("CRAP", summary.crapload, summary.crap_threshold),
        ("GazeCRAP", summary.gaze_crapload, summary.gaze_crap_threshold),
    )
    return Section(
        f"Overall health: {check.rating}",
        [f"{reason}.", _EVIDENCE[check.evidence], *_narrowing(check.narrowed_by)],
        ["measure", ">value", "meaning"],
        [
            _figure("Line coverage", summary.line_coverage, lines),
            _figure("Contract coverage", summary.contract_coverage, effects),
            *(
                (f"{name}load", _number(load), f"functions with {name} of {threshold:g} or more")
                for name, load, threshold in loads
            ),
        ],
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
        return Section("Quadrants", ["No function has both a CRAP and a GazeCRAP score."])
    rows = [(words.QUADRANTS[each], counts[each], _QUADRANTS[each]) for each in Quadrant]
    unplaced = check.summary.functions - sum(counts.values())
    rows += [("none", unplaced, "it lacks one of the scores")] if unplaced else []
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
    rows = [(words.verdict_name(v), n, words.VERDICTS[v]) for v, n in counts.items() if n]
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


def _figure(name: str, value: float | None, meaning: str) -> tuple[str, str, str]:
    return name, words.percent(value), "not measured" if value is None else meaning


def _number(value: int | None) -> object:
    return words.MISSING if value is None else value


def _narrowing(arguments: Sequence[str]) -> list[str]:
    return [f"Narrowed to: {' '.join(arguments)}"] if arguments else []
