"""Statement coverage of each function, as `go tool cover -func` gives it."""

from collections.abc import Mapping, Sequence

from gaze.languages.language import LineCount
from gaze.model.code import Function
from gaze.model.errors import GazeError
from gaze.project.coverage_files import FileCoverage
from gaze.project.coverage_formats import Block


def count_blocks(
    functions: Sequence[Function], blocks: Mapping[str, Sequence[Block]]
) -> list[LineCount | None]:
    counts: list[LineCount | None] = []
    for function in functions:
        inside = [
            block
            for block in blocks.get(function.file, ())
            if function.line <= block.first_line and block.last_line <= function.end_line
        ]
        executed = sum(block.statements for block in inside if block.executed)
        total = sum(block.statements for block in inside)
        counts.append(LineCount(total, executed) if function.file in blocks else None)
    return counts


def count_covered(
    functions: Sequence[Function], coverage: Mapping[str, FileCoverage]
) -> list[LineCount | None]:
    for function in functions:
        if not coverage[function.file].blocks:
            raise GazeError(
                f"the coverage of {function.file} is not a Go profile; make one with "
                "`go test -coverpkg=./... -coverprofile=cover.out ./...`"
            )
    return count_blocks(functions, {file: each.blocks for file, each in coverage.items()})
