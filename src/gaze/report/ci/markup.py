"""Keeps the user's text from being taken for Markdown."""

import re
from collections.abc import Iterable, Sequence

from gaze.report.terminal import printable

_MARKUP = re.compile(
    r"""
    [\\`*\[\]<>|&~$\#]
    | (?<![^\W_])_ | _(?![^\W_])  # Between two letters it is no emphasis.
    | :(?=//) | (?<=www)\.  # These would become links.
    | ^[-+=:]  # These would begin a list, or make a heading or table of the line above.
    """,
    re.VERBOSE | re.IGNORECASE,
)
# Mentions, e-mail addresses, issue numbers and emoji, which GitHub finds after it has unescaped.
_UNESCAPABLE = re.compile(r"((?:[\w.+-]{0,64}@[\w./-]*\w|#\d+\b|(?<![:\w]):[\w+-]+:(?!:))+)")
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?= |$)")


def escape_markdown(text: str) -> str:
    """One line of plain text, fit for a paragraph, a heading, a list item or a table cell."""
    parts = _UNESCAPABLE.split(printable(" ".join(text.split())))
    parts[::2] = [_MARKUP.sub(r"\\\g<0>", part) for part in parts[::2]]
    parts[1::2] = map(code_span, parts[1::2])
    return _LIST_NUMBER.sub(r"\1\\\2", "".join(parts))


def code_span(text: str, *, in_table: bool = False) -> str:
    """GitHub also leaves mentions, emoji and issue numbers alone in these."""
    text = printable(text)
    ticks = _backticks(text, at_least=1)
    padding = " " if not text or text[0] in "` " or text[-1] in "` " else ""
    if in_table:
        # Renderers disagree on a backslash before a bar, so that pair is spelled out.
        text = text.replace("\\|", r"\\x7c").replace("|", "\\|")
    return f"{ticks}{padding}{text}{padding}{ticks}"


def code_block(text: str, language: str = "") -> str:
    """Tabs stay, so that a diff of Go can be copied and applied."""
    fence = _backticks(text, at_least=3)
    lines = text.replace("\r\n", "\n").rstrip("\n").split("\n")
    kept = ("\t".join(map(printable, line.split("\t"))) for line in lines)
    return "\n".join([fence + language, *kept, fence])


def markdown_table(titles: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """A title that starts with `>` stands over figures, and one with `@` over code."""
    table = [
        [title.lstrip(">@") for title in titles],
        ["--:" if title.startswith(">") else "---" for title in titles],
        *(list(map(_cell, map(str, row), titles)) for row in rows),
    ]
    return "\n".join(f"| {' | '.join(row)} |" for row in table)


def _cell(text: str, title: str) -> str:
    return code_span(text, in_table=True) if title.startswith("@") else escape_markdown(text)


def _backticks(text: str, at_least: int) -> str:
    longest = max(map(len, re.findall("`+", text)), default=0)
    return "`" * max(at_least, longest + 1)
