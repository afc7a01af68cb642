"""How large and how deeply nested a file may be. docs/troubleshooting.md has these figures."""

import errno
import io
import os
from pathlib import Path

MEGABYTE = 1024 * 1024

SOURCE_BYTES = 16 * MEGABYTE
"""Of Python, Go or Markdown."""
SETTINGS_BYTES = 1 * MEGABYTE
COVERAGE_BYTES = 512 * MEGABYTE
REPORT_BYTES = 512 * MEGABYTE
"""Of a baseline, of results, or of a cache file."""
MANIFEST_BYTES = 4 * MEGABYTE
ARTIFACT_BYTES = 512 * MEGABYTE
UNPACKED_BYTES = 4096 * MEGABYTE
UNPACKED_FILES = 1_000_000

GO_DEPTH = 1_000
"""Of the tree of a function, where each `else if` and each `+` is one level."""
CONSTRAINT_TOKENS = 200
"""Of a `//go:build` line."""
DATA_DEPTH = 100
"""Of XML, and of a TOML key. JSON may be as deep as its parser goes, which is further."""
YAML_DEPTH = 20
YAML_VALUES = 10_000
PATH_LENGTH = 4096
"""Of a path in a coverage file."""

_CHUNK_BYTES = MEGABYTE


class TooLargeError(OSError):
    """`strerror` gives the limit, so it reads well wherever an unreadable file is reported."""

    def __init__(self, limit: int) -> None:
        super().__init__(errno.EFBIG, f"it is over {megabytes(limit)}")


class TooDeepError(ValueError):
    def __init__(self, limit: int) -> None:
        super().__init__(f"it is nested more than {limit:,} levels deep")


def megabytes(size: int) -> str:
    return f"{size // MEGABYTE:,} MB"


def read_limited(path: Path, limit: int) -> bytes:
    """A file that is over the limit is not read at all, and a pipe only as far as the limit."""
    with path.open("rb") as file:
        size = os.fstat(file.fileno()).st_size
        chunks, total = [], 0
        # Not `read(limit)`, which would reserve that much memory for the smallest file.
        while max(size, total) <= limit and (chunk := file.read(size - total or _CHUNK_BYTES)):
            chunks.append(chunk)
            total += len(chunk)
            size = max(size, total)
    if size > limit:
        raise TooLargeError(limit)
    return b"".join(chunks)


def read_text(path: Path, limit: int, errors: str = "replace") -> str:
    return io.TextIOWrapper(io.BytesIO(read_limited(path, limit)), "utf-8-sig", errors).read()
