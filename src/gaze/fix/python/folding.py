"""Folds a line that is too long, as Black and Ruff would."""

import re
from collections.abc import Iterator

_TOKEN = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"| (?:==|is|not in|in|for) |.""")
_STEP = "    "


def folded(line: str, indent: str, width: int) -> str:
    """With no indentation before its first line."""
    if "\n" in line or "#" in _TOKEN.findall(line):
        return line
    step = "\t" if "\t" in indent else _STEP
    return "\n".join(_fold(line, indent, step, width)).removeprefix(indent)


def _outermost(line: str) -> Iterator[re.Match[str]]:
    """The tokens outside any brackets, and the outermost brackets themselves."""
    depth = 0
    for token in _TOKEN.finditer(line):
        depth -= token[0] in ")]}"
        if not depth:
            yield token
        depth += token[0] in "([{"


def _fold(line: str, indent: str, step: str, width: int) -> list[str]:
    if len((indent + line).expandtabs(4)) <= width:
        return [indent + line]
    tokens = list(_outermost(line))
    brackets = [token.start() for token in tokens if token[0] in "([{)]}"]
    spans = [(a, b) for a, b in zip(brackets[::2], brackets[1::2], strict=False) if b > a + 1]
    operator = next((token for token in tokens if len(token[0]) > 1 and token[0][0] == " "), None)
    is_closed = spans and spans[-1][1] >= len(line) - 2 and len(indent) + spans[-1][0] < width
    if line.startswith("assert ") and operator and not is_closed:
        whole, cut = line.removeprefix("assert "), operator.start() - len("assert ")
        fits = len(indent + step + whole) <= width
        sides = [whole] if fits else [whole[:cut], whole[cut + 1 :]]
        inner = [each for side in sides for each in _fold(side, indent + step, step, width)]
        return [f"{indent}assert (", *inner, f"{indent})"]
    if not spans:
        return [indent + line]
    start, end = spans[-1]
    body = line[start + 1 : end]
    cuts = [token.start() for token in _outermost(body) if token[0] == ","]
    is_display = not start or not re.match(r"[\w)\]]", line[start - 1])
    items = [body]
    if cuts and (is_display or len(indent + step + body) > width):
        edges = zip([-1, *cuts], [*cuts, len(body)], strict=True)
        items = [f"{item}," for a, b in edges if (item := body[a + 1 : b].strip())]
    inner = [each for item in items for each in _fold(item, indent + step, step, width)]
    return [indent + line[: start + 1], *inner, indent + line[end:]]
