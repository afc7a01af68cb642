"""A short fingerprint of each line of a source, by which an editor finds it again after edits."""

import re
import zlib
from collections.abc import Mapping
from contextlib import suppress
from importlib.util import decode_source
from pathlib import Path
from typing import NamedTuple

from gaze.project.digests import content_digest
from gaze.project.limits import SOURCE_BYTES, read_limited

_LINE_END = re.compile(r"\r\n|\r|\n")
_ENCODED = re.compile(r"([0-9a-f]{2})([0-9a-f]{6})")


class LinePrint(NamedTuple):
    indent: int
    code: int
    """A hash of the line without the white space around it."""


def decoded_source(file: str, raw: bytes) -> str:
    """Raises SyntaxError, ValueError or LookupError if Python could not decode it either."""
    if file.endswith(".py"):
        return decode_source(raw)
    return raw.decode("utf-8-sig", "replace").replace("\r\n", "\n")


def saved_source(path: Path) -> tuple[bytes, str]:
    """Empty if it cannot be read."""
    with suppress(OSError, SyntaxError, ValueError, LookupError):
        if path.is_file():
            raw = read_limited(path, SOURCE_BYTES)
            return raw, decoded_source(path.name, raw)
    return b"", ""


def lines_of(text: str) -> list[str]:
    """Unlike `splitlines`, and like compilers and editors, it does not split at a form feed."""
    return _LINE_END.split(text)


def print_of(line: str) -> LinePrint:
    code = zlib.crc32(line.strip().encode(errors="surrogatepass")) & 0xFFFFFF
    return LinePrint(min(len(line) - len(line.lstrip()), 0xFF), code)


def prints_of_unchanged(root: Path, digests: Mapping[str, str]) -> dict[str, str]:
    """Encoded, for each file that still has its digest."""
    found = {}
    for file, digest in digests.items():
        raw, text = saved_source(root / file)
        if content_digest(raw) == digest:
            prints = map(print_of, lines_of(text))
            found[file] = "".join(f"{indent:02x}{code:06x}" for indent, code in prints)
    return found


def decode_prints(encoded: str) -> list[LinePrint]:
    return [LinePrint(int(indent, 16), int(code, 16)) for indent, code in _ENCODED.findall(encoded)]
