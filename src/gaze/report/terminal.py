"""Putting text on a terminal, or whatever stands in for one, without surprises."""

import os
import re
import shutil
import sys
import textwrap

import click

_PIPED_WIDTH = 80
_WIDTH_RANGE = (60, 120)
# GitHub's runner obeys ##[name] anywhere in a line, and ::name if a fold puts it at the start.
_RUNNER_COMMAND = re.compile(r"##(?=\[)|(?<!\S):(?=:[A-Za-z])")


def printable(text: str) -> str:
    """Spell out whatever would move the cursor, change colours or reorder the line."""
    text = _RUNNER_COMMAND.sub(r"\g<0> ", text)
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def printable_lines(text: str) -> list[str]:
    """As `printable`, for a message that has lines of its own."""
    lines = text.replace("\r\n", "\n").rstrip("\n").split("\n")
    return [printable(line.expandtabs(4)) for line in lines]


def wrap(text: str, width: int, lead: str = "") -> list[str]:
    """Fold text to hang after `lead`. Paths and test ids stay whole, so that they can be copied."""
    return textwrap.wrap(
        printable(text),
        width,
        initial_indent=lead,
        subsequent_indent=" " * len(lead),
        break_long_words=False,
        break_on_hyphens=False,
    )


def report_width() -> int:
    """Fixed off a terminal, so that a piped report is the same everywhere."""
    if sys.stdout is None or not sys.stdout.isatty():
        return _PIPED_WIDTH
    narrowest, widest = _WIDTH_RANGE
    return max(narrowest, min(shutil.get_terminal_size().columns, widest))


def write(text: str, *, err: bool = False) -> None:
    """Write to stdout or stderr, in colour on a terminal. A reader that has left is no error."""
    stream = sys.stderr if err else sys.stdout
    if stream is None or not text:
        return
    if not stream.isatty() or os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        text = click.unstyle(text)
    encoding = stream.encoding or "utf-8"
    try:
        stream.write(text.encode(encoding, "backslashreplace").decode(encoding))
        stream.flush()
    except OSError as error:
        # Python flushes again at exit, and would then complain and change the exit status.
        null = os.open(os.devnull, os.O_WRONLY)
        os.dup2(null, stream.fileno())
        os.close(null)
        if not (err or isinstance(error, BrokenPipeError)):
            raise
