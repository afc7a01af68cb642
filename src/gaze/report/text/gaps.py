"""The ranked gaps, each with what to do about it."""

from collections.abc import Sequence

from click import style

from gaze.model.report import Summary
from gaze.model.taxonomy import Evidence, Verdict
from gaze.report.terminal import printable, wrap
from gaze.report.text import words
from gaze.score.gaps import Gap

_NAMED_OTHERS = 3
_LABEL_WIDTH = len("crash only: ")
_HINT_LABELS = {Verdict.NOT_RUN: "new test", Verdict.UNKNOWN: "look for"}


def gap_list(gaps: Sequence[Gap], summary: Summary, limit: int | None, width: int) -> list[str]:
    if not gaps:
        if summary.contract_coverage is None:
            return []
        return [style("No gaps: an assertion checks every measured promise.", fg="green")]
    shown = gaps[:limit]
    extent = f"{len(shown)} of {len(gaps)}" if len(shown) < len(gaps) else str(len(gaps))
    lines = [style("Gaps, riskiest first", bold=True) + f" ({extent})"]
    digits = len(str(len(shown)))
    for rank, gap in enumerate(shown, start=1):
        lead = f"  {rank:>{digits}}. "
        lines += _describe(gap, lead, summary, width)
    if len(shown) < len(gaps):
        more = words.count(len(gaps) - len(shown), "more gap")
        lines.append(f"{more}: --top N shows N, --top 0 all, and -v every effect.")
    return lines


def _describe(gap: Gap, lead: str, summary: Summary, width: int) -> list[str]:
    site = gap.sites[0]
    verdict = site.verdict or Verdict.UNKNOWN

    def label(name: str) -> str:
        return " " * len(lead) + f"{name}:".ljust(_LABEL_WIDTH)

    verdict_label = label(words.verdict_name(verdict))
    first, *rest = wrap(_finding(gap, verdict), width, verdict_label)
    coloured = style(verdict_label, fg=words.VERDICT_COLOURS[verdict])
    lines = [*_heading(gap, lead, summary, width), coloured + first[len(verdict_label) :], *rest]
    lines += wrap(_other_sites(gap), width, label("elsewhere"))
    if site.reached_by:
        # A parametrised test's id may hold spaces, and has to stay on one line to be copied.
        lines.append(label("extend") + printable(site.reached_by[0]))
    return lines + wrap(gap.effect.hint, width, label(_HINT_LABELS.get(verdict, "lacks")))


def _heading(gap: Gap, lead: str, summary: Summary, width: int) -> list[str]:
    function = gap.function
    place, name = printable(f"{function.file}:{gap.sites[0].line}"), printable(function.name)
    heading = f"{lead}{style(place, fg='cyan')}  {style(name, bold=True)}"
    effect = printable(gap.effect.description)
    risk = f"(GazeCRAP {words.score(function.gaze_crap, summary.gaze_crap_threshold)})"
    if len(f"{lead}{place}  {name} {effect}  {risk}") <= width:
        return [f"{heading} {effect}  {style(risk, dim=True)}"]
    return [heading, *wrap(f"{effect}  {risk}", width, " " * len(lead))]


def _finding(gap: Gap, verdict: Verdict) -> str:
    site = gap.sites[0]
    if gap.others:
        others = [effect.description for effect in gap.others[:_NAMED_OTHERS]]
        if len(gap.others) > _NAMED_OTHERS:
            others.append(f"has {words.count(len(gap.others) - _NAMED_OTHERS, 'more effect')}")
        return f"no test runs this function, which also {'; '.join(others)}"
    if site.evidence is not Evidence.INFERRED or verdict is Verdict.UNKNOWN:
        return site.reason or words.VERDICTS[verdict]
    cause = f": {site.reason}" if site.reason else ""
    return f"{words.VERDICTS[verdict]} (inferred{cause})"


def _other_sites(gap: Gap) -> str:
    others = [site for site in gap.effect.sites if site is not gap.sites[0]]
    parts = []
    for verdict in Verdict:
        if lines := [site.line for site in others if site.verdict is verdict]:
            parts.append(f"{words.verdict_name(verdict)} at {words.line_numbers(lines)}")
    return "; ".join(parts)
