"""The text of the files that a report speaks of, for the formats that show it."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from gaze.languages.detection import source_files
from gaze.measure.stored import is_inside
from gaze.model.mutation_report import MutantReport, MutationReport, Report
from gaze.model.report import FunctionReport
from gaze.project.digests import code_digest
from gaze.project.line_prints import decoded_source

_HUNK = re.compile(r"^@@ -(\d{1,7}),\d+ \+.*\n", re.MULTILINE)
_BODY_START = re.compile(rb"(?<=[\r\n:])|(?=\{)")
_BODY_END = re.compile(rb"$|(?=[#;/])")


class Hunk(NamedTuple):
    """The one hunk of a mutant's diff. Lines have no ending and no byte-order mark."""

    first_line: int
    before: list[str]
    after: list[str]

    @classmethod
    def of(cls, diff: str) -> "Hunk":
        header = _HUNK.search(diff)
        if not header:
            return cls(1, [], [])
        lines = diff[header.end() :].split("\n")
        before, after = (
            [_bare(line[1:]) for line in lines if line.startswith((" ", sign))] for sign in "-+"
        )
        return cls(max(1, int(header[1])), before, after)


def measured_sources(root: Path, report: Report, changed: Collection[str] = ()) -> dict[str, str]:
    """Leaves out the `changed` files, and any that no longer holds what the report says of it."""
    entries: defaultdict[str, list[MutantReport | FunctionReport]] = defaultdict(list)
    for entry in report.mutants if isinstance(report, MutationReport) else report.functions:
        entries[entry.file].append(entry)
    sources = {}
    for file in source_files(entries.keys() - set(changed)):
        # A saved report can name any path.
        if not is_inside(root, file):
            continue
        try:
            raw = (root / file).read_bytes()
            if all(_matches(raw, entries[file])):
                sources[file] = decoded_source(file, raw)
        except (OSError, SyntaxError, ValueError, LookupError):
            continue
    return sources


def _matches(raw: bytes, entries: list[MutantReport | FunctionReport]) -> Iterator[bool]:
    raw_lines = raw.splitlines(keepends=True)
    lines = [_bare(line) for line in raw.decode(errors="backslashreplace").split("\n")]
    for entry in entries:
        if isinstance(entry, MutantReport):
            first, before, _ = Hunk.of(entry.diff)
            yield lines[first - 1 : first - 1 + len(before)] == before
        elif not 1 <= entry.line <= entry.end_line <= len(raw_lines):
            yield False
        elif entry.digest:
            yield has_body(raw_lines[entry.line - 1 : entry.end_line], entry.digest)


def has_body(lines: list[bytes], digest: str) -> bool:
    """The digest is of the body alone: after the signature, and before any closing comment."""
    code = b"".join(lines)
    last_line = len(code) - len(lines[-1])
    ends = [m.start() for m in _BODY_END.finditer(code, last_line)]
    ends = [end for end in ends if code[last_line:end].strip()]
    starts = (match.start() for match in _BODY_START.finditer(code))
    return any(code_digest(code[start:end]) == digest for start in starts for end in ends)


def _bare(line: str) -> str:
    return line.removeprefix("\ufeff").removesuffix("\r")
