"""Reads line coverage that another tool measured."""

from collections.abc import Sequence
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
from gaze.project.limits import COVERAGE_BYTES, PATH_LENGTH, TooLargeError, read_limited

MEASURE_AGAIN = "Run the tests with coverage again."


class FileCoverage(Struct, frozen=True):
    executed: frozenset[int]
    missing: frozenset[int] | None
    """None where the format lists only what ran, as coverage.py's data file does."""
    blocks: tuple[Block, ...] = ()
    """From a Go profile, which counts statements and not lines."""


def read_records(path: Path, root: Path, sources: Sequence[str]) -> dict[str, list[Record]]:
    """What the file says of each source. `languages.coverage` checks that it still holds."""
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
    return {file: [records[name] for name in names] for file, names in sorted(matched.items())}


def _parsed(path: Path) -> Records:
    content = without_preamble(_read(path))
    if not content:
        raise GazeError(f"The coverage file {path} is empty. {MEASURE_AGAIN}")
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
    except (ValueError, RecursionError) as error:
        raise GazeError(
            f"{path} is not a whole {kind.name}: {error}. "
            f"It may be cut short, or another kind of file. {MEASURE_AGAIN}"
        ) from error
    if not records:
        raise GazeError(f"The {kind.name} {path} mentions no file. {MEASURE_AGAIN}")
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


def pooled(records: list[Record]) -> FileCoverage:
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
