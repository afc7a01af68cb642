"""The fingerprint by which GitHub's code scanning knows a line from one upload to the next."""

import re
from collections import Counter

_WINDOW, _BASE, _END_OF_FILE = 100, 37, 0xFFFF
_BLANKS = re.compile(r"[ \t]")


def line_hashes(source: str) -> list[str]:
    """Each is a polynomial in the next 100 UTF-16 units that are not blank, and a serial number.

    GitHub's uploader computes the same, and warns about a result that has another.
    """
    text = _BLANKS.sub("", source).encode("utf-16-le", "surrogatepass")
    units = [*memoryview(text).cast("H"), _END_OF_FILE]
    starts = [0, *(place + 1 for place, unit in enumerate(units) if unit == ord("\n"))]
    units += [0] * _WINDOW
    seen: Counter[int] = Counter()
    hashes = []
    for start in starts:
        value = 0
        for unit in units[start : start + _WINDOW]:
            value = (value * _BASE + unit) % 2**64
        seen[value] += 1
        hashes.append(f"{value:x}:{seen[value]}")
    return hashes
