"""Takes coverage that another tool measured, unless it is of other code than is there now."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from gaze.model.errors import GazeError
from gaze.project.coverage_files import MEASURE_AGAIN, FileCoverage, pooled, read_records
from gaze.project.coverage_formats import Record
from gaze.project.limits import SOURCE_BYTES, read_limited


def read_coverage(path: Path, root: Path, sources: Sequence[str]) -> dict[str, FileCoverage]:
    """The coverage of those `sources`, named from `root`, that the file at `path` mentions."""
    coverage = {}
    for file, records in read_records(path, root, sources).items():
        for record in records:
            if sign := next(_signs_of_staleness(record, root, file), None):
                raise GazeError(f"{path} is stale: in {file}, {sign}. {MEASURE_AGAIN}")
        coverage[file] = pooled(records)
    return coverage


def _signs_of_staleness(record: Record, root: Path, file: str) -> Iterator[str]:
    """Dates are no sign: a checkout or a download sets them anew."""
    try:
        content = read_limited(root / file, SOURCE_BYTES)
    except OSError as error:
        raise GazeError(
            f"Cannot read {root / file}: {error.strerror}. "
            "Mend that, or leave it out with paths.exclude."
        ) from error
    end = max(1, len(content.splitlines()))  # Python reports line 1 of an empty module.
    last = max(
        [0, *record.executed, *(record.measured or ()), *(b.last_line for b in record.blocks)]
    )
    if last > end:
        yield f"line {last} is past the end"
    elif file.endswith(".py"):
        from gaze.languages.python.stale_coverage import signs_in_python

        yield from signs_in_python(record, content, root, file)
    else:
        from gaze.languages.go.stale_coverage import signs_in_go

        yield from signs_in_go(record, content)
