"""Reads line coverage that another tool measured, and refuses it when it fits other code."""

import base64
import codecs
import hashlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec import Struct

from gaze.model.errors import GazeError
from gaze.project.coverage_formats import (
    FORMATS,
    Block,
    Record,
    Records,
    format_of,
    without_preamble,
)
from gaze.project.coverage_paths import AmbiguousPathError, match_paths
from gaze.project.limits import (
    COVERAGE_BYTES,
    PATH_LENGTH,
    SOURCE_BYTES,
    TooLargeError,
    read_limited,
)

_MEASURE_AGAIN = "Run the tests with coverage again."


class FileCoverage(Struct, frozen=True):
    executed: frozenset[int]
    missing: frozenset[int] | None
    """None where the format lists only what ran, as coverage.py's data file does."""
    blocks: tuple[Block, ...] = ()
    """From a Go profile, which counts statements and not lines."""


def read_coverage(path: Path, root: Path, sources: Sequence[str]) -> dict[str, FileCoverage]:
    """The coverage of those `sources`, named from `root`, that the file at `path` mentions."""
    records = _parsed(path)
    try:
        matched = match_paths({name: r.folders for name, r in records.items()}, root, sources)
    except AmbiguousPathError as error:
        raise GazeError(
            f"The paths in {path} are ambiguous: {error}. "
            "Measure from the project root, or make the paths relative to it."
        ) from error
    if not matched:
        raise GazeError(
            f"{path} matches no source file in {root}: it is about files such as {min(records)}. "
            "Give coverage of this project, measured for the files that you name."
        )
    coverage = {}
    for source, names in sorted(matched.items()):
        found = [records[name] for name in names]
        lines = _source_lines(root / source)
        for record in found:
            if sign := next(_signs_of_staleness(record, source, lines), None):
                raise GazeError(f"{path} is stale: in {source}, {sign}. {_MEASURE_AGAIN}")
        coverage[source] = _pooled(found)
    return coverage


def _parsed(path: Path) -> Records:
    content = without_preamble(_read(path))
    if not content:
        raise GazeError(f"The coverage file {path} is empty. {_MEASURE_AGAIN}")
    kind = format_of(content)
    if kind is None:
        raise GazeError(
            f"{path} is not a coverage file that Gaze reads. Give one of these, uncompressed and "
            f"with any text in UTF-8: {', '.join(each.name for each in FORMATS)}."
        )
    try:
        records = kind.parse(content)
        if any(len(name) > PATH_LENGTH for name in records):
            raise ValueError(f"it has a path of over {PATH_LENGTH:,} characters")
    except ValueError as error:
        raise GazeError(
            f"{path} is not a whole {kind.name}: {error}. "
            f"It may be cut short, or another kind of file. {_MEASURE_AGAIN}"
        ) from error
    if not records:
        raise GazeError(f"The {kind.name} {path} mentions no file. {_MEASURE_AGAIN}")
    return records


def _read(path: Path) -> bytes:
    try:
        return read_limited(path, COVERAGE_BYTES)
    except TooLargeError as error:
        raise GazeError(
            f"Cannot read the coverage file {path}: {error.strerror}. "
            "Measure fewer files, or without contexts."
        ) from error
    except OSError as error:
        raise GazeError(
            f"Cannot read the coverage file {path}: {error.strerror}. Check its path."
        ) from error


def _source_lines(file: Path) -> list[bytes]:
    try:
        return read_limited(file, SOURCE_BYTES).removeprefix(codecs.BOM_UTF8).splitlines()
    except OSError as error:
        raise GazeError(
            f"Cannot read {file}: {error.strerror}. Mend that, or leave it out with paths.exclude."
        ) from error


def _signs_of_staleness(record: Record, source: str, lines: list[bytes]) -> Iterator[str]:
    """Timestamps are no sign: a checkout or a download sets them anew."""
    for block in record.blocks:
        ends = (block.first_line, block.first_column), (block.last_line, block.end_column)
        for line, column in ends:
            # One column is allowed for a carriage return, and three for a byte-order mark.
            if not 0 < line <= len(lines) or column > len(lines[line - 1]) + (
                5 if line == 1 else 2
            ):
                yield f"there is no line {line}, column {column}"
    is_python = source.endswith(".py")
    for line in sorted(record.executed.union(record.measured or ())):
        if line in (0, 1):
            continue  # Python reports these for a module with no statement.
        if not 0 < line <= len(lines):
            yield f"line {line} is past the end"
        # Reports converted from Go profiles list the blank lines inside a block.
        elif is_python and not (text := lines[line - 1].strip()):
            yield f"line {line} is blank"
        # A data file also lists the inner lines of an f-string, which may start with anything.
        elif is_python and record.measured is not None and text.startswith(b"#"):
            yield f"line {line} is a comment"
    for line, checksum in record.checksums.items():
        text = lines[line - 1] if 0 < line <= len(lines) else b""
        # coverage.py hashes the line as UTF-8, whatever the file's own encoding.
        if text.isascii() and checksum.rstrip("=") != _lcov_checksum(text):
            yield f"line {line} does not match its checksum"


def _lcov_checksum(line: bytes) -> str:
    return base64.b64encode(hashlib.md5(line, usedforsecurity=False).digest()).decode().rstrip("=")


def _pooled(records: list[Record]) -> FileCoverage:
    executed = {line for record in records for line in record.executed}
    measured = {line for record in records for line in record.measured or ()}
    # Sorted so that, of two copies of a block, the one that ran comes last and is kept.
    blocks = {b[:4]: b for b in sorted(b for record in records for b in record.blocks)}
    for block in blocks.values():
        if block.statements:
            lines = range(block.first_line, block.last_line + 1)
            (executed if block.executed else measured).update(lines)
    missing = None if records[0].measured is None else frozenset(measured - executed)
    return FileCoverage(frozenset(executed), missing, tuple(blocks.values()))
