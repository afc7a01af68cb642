"""What `gaze fix` says to a person."""

from click import style

from gaze.fix.result import FixReport
from gaze.report import words
from gaze.report.terminal import printable, printable_lines

_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


def coloured(diff: str) -> str:
    """For a terminal, which a test's text must not be able to command."""
    lines = printable_lines(diff) if diff else []
    return "".join(f"{style(line, fg=_COLOURS.get(line[:1]))}\n" for line in lines)


def summary(report: FixReport) -> str:
    is_of_gaps = report.score == "contract_coverage"
    noun, verb = ("gap", "close") if is_of_gaps else ("surviving mutant", "kill")
    lines = [f"Left: {words.count(len(report.left), noun)}"] if report.left else []
    for each in report.left:
        lines.append(printable(f"  {each.file}:{each.line} {each.function} {each.description}"))
        lines.append(printable(f"    {each.reason}"))
    score = f"{report.score.replace('_', ' ').capitalize()}: {words.percent(report.before)}"
    total = words.count(len(report.closed) + len(report.left), noun)
    if not report.fixes:
        return "\n".join([*lines, f"{score}. Nothing to change.", ""])
    assertions = words.count(len(report.fixes), "assertion")
    files = words.count(len({each.file for each in report.fixes}), "file")
    lines += [
        f"{score} -> {words.percent(report.after)}. "
        f"{assertions} {verb}{'s' * (len(report.fixes) == 1)} {len(report.closed)} of {total}.",
        "The assertions record what the code does today, so check that the values are right.",
        f"Wrote {files}." if report.applied else "gaze fix --apply writes them.",
    ]
    return "\n".join([*lines, ""])
