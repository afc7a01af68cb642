"""Diagnostics and errors, as they go to stderr."""

from collections.abc import Sequence

from click import style

from gaze.model.errors import Diagnostic
from gaze.report.terminal import printable, printable_lines

_SHOWN_BY_DEFAULT = 5


def render_diagnostics(diagnostics: Sequence[Diagnostic], *, everything: bool) -> str:
    """Every warning that code was left out, then the first few notes or all of them."""
    warnings = [diagnostic for diagnostic in diagnostics if diagnostic.unmeasured]
    notes = [diagnostic for diagnostic in diagnostics if not diagnostic.unmeasured]
    shown = notes if everything else notes[:_SHOWN_BY_DEFAULT]
    text = "".join(_render(diagnostic) for diagnostic in warnings + shown)
    if len(shown) < len(notes):
        text += _message("note", "cyan", f"{len(notes) - len(shown)} more; -v shows them all")
    return text


def render_error(message: str) -> str:
    return _message("error", "red", message)


def _render(diagnostic: Diagnostic) -> str:
    place = ":".join(str(part) for part in (diagnostic.file, diagnostic.line) if part)
    first, *rest = printable_lines(diagnostic.message)
    headline = f"{printable(place)}: {first}" if place else first
    message = "\n".join([f"{headline} [{diagnostic.code}]", *rest])
    if diagnostic.unmeasured:
        return _message("warning", "yellow", message)
    return _message("note", "cyan", message)


def _message(level: str, colour: str, message: str) -> str:
    # Later lines are indented, so that quoted test output cannot pass for a message of ours.
    body = "\n  ".join(printable_lines(message))
    return f"gaze: {style(level + ':', fg=colour, bold=True)} {body}\n"
