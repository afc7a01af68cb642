"""What `gaze fix` says to a person."""

from click import style

from gaze.fix.result import FixReport
from gaze.fix.targets import NOT_RUN
from gaze.report import words
from gaze.report.terminal import printable, printable_lines

_COLOURS = {"+": "green", "-": "red", "@": "cyan"}
_CAUTION = "The assertions record what the code does today, so check that the values are right."


def coloured(diff: str) -> str:
    """For a terminal, which a test's text must not be able to command."""
    lines = printable_lines(diff) if diff else []
    return "".join(f"{style(line, fg=_COLOURS.get(line[:1]))}\n" for line in lines)


def summary(report: FixReport, verbose: bool) -> str:
    listed = [each for each in report.left if verbose or each.reason != NOT_RUN]
    lines = [f"Left: {words.count(len(report.left), _noun(report))}"] if report.left else []
    for each in listed:
        lines.append(printable(f"  {each.file}:{each.line} {each.function} {each.description}"))
        lines.append(printable(f"    {each.reason}"))
    if unlisted := len(report.left) - len(listed):
        lines.append(f"  {unlisted} in code that no test runs; -v lists them")
    lines.append(_outcome(report))
    if report.fixes:
        files = words.count(len({each.file for each in report.fixes}), "file")
        lines += _CAUTION, f"Wrote {files}." if report.applied else "--apply writes them."
    return "\n".join([*lines, ""])


def _noun(report: FixReport) -> str:
    return "gap" if report.score == "contract_coverage" else "surviving mutant"


def _outcome(report: FixReport) -> str:
    score = f"{report.score.replace('_', ' ').capitalize()}: {words.percent(report.before)}"
    if not report.fixes:
        return f"{score}. Nothing to change."
    verb = ("close" if _noun(report) == "gap" else "kill") + "s" * (len(report.fixes) == 1)
    total = words.count(len(report.closed) + len(report.left), _noun(report))
    return (
        f"{score} before, {words.percent(report.after)} after. "
        f"{words.count(len(report.fixes), 'assertion')} {verb} {len(report.closed)} of {total}."
    )
