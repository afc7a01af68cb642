"""Parses the coverage files of other tools. Each parser raises ValueError on a damaged one."""

import codecs
import io
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing
from typing import NamedTuple

import msgspec

from gaze.project.limits import DATA_DEPTH, SOURCE_BYTES, TooDeepError

_GO_BLOCK = re.compile(r"(.+):(\d+)\.(\d+),(\d+)\.(\d+)\s+(\d+)\s+(\d+)")
_GO_MODE = re.compile(r"mode: *(set|count|atomic)")
_LCOV_LINE = re.compile(r"DA:(\d+),(-?\d+)(?:,(\S+))?")
_LCOV_FUNCTION = re.compile(r"FN:(\d+),(?:\d+,)?(.+)")
_LCOV_OTHER = re.compile(r"[A-Z]+:|#")


class Block(NamedTuple):
    """A run of Go statements. Columns count bytes from 1, and the end is exclusive."""

    first_line: int
    first_column: int
    last_line: int
    end_column: int
    statements: int
    executed: bool


class Record(msgspec.Struct):
    """What a coverage file says of one path."""

    executed: set[int] = msgspec.field(default_factory=set)
    measured: set[int] | None = msgspec.field(default_factory=set)
    """The lines that could have run, where the format says."""
    blocks: tuple[Block, ...] = ()
    checksums: dict[int, str] = msgspec.field(default_factory=dict)
    excluded: set[int] = msgspec.field(default_factory=set)
    functions: list[tuple[str, int]] = msgspec.field(default_factory=list)
    """The name of each, with one of its lines."""
    folders: tuple[str, ...] = ()
    """A relative path starts at one of these, where the format names any."""

    def count(self, line: int, hits: int) -> None:
        if self.measured is not None:
            self.measured.add(line)
        if hits > 0:
            self.executed.add(line)


Records = dict[str, Record]


class Format(NamedTuple):
    name: str
    opening: bytes
    parse: Callable[[bytes], Records]


class _JsonRegion(msgspec.Struct):
    executed_lines: set[int]
    missing_lines: set[int]

    @property
    def lines(self) -> set[int]:
        return self.executed_lines | self.missing_lines


class _JsonFile(_JsonRegion):
    excluded_lines: set[int] = set()
    functions: dict[str, _JsonRegion] = {}


class _JsonReport(msgspec.Struct):
    files: dict[str, _JsonFile]


def _json_report(content: bytes) -> Records:
    return {
        path: Record(
            file.executed_lines,
            file.lines,
            excluded=file.excluded_lines,
            functions=[(name, min(f.lines)) for name, f in file.functions.items() if f.lines],
        )
        for path, file in msgspec.json.decode(content, type=_JsonReport).files.items()
    }


def _data_file(content: bytes) -> Records:
    import sqlite3

    from coverage.numbits import numbits_to_nums

    # From memory, because CoverageData opens its file for writing.
    with closing(sqlite3.connect(":memory:")) as database:
        try:
            database.deserialize(content)
            # A view is a query, which need never end.
            if database.execute("select 1 from sqlite_master where type = 'view'").fetchone():
                raise ValueError("it has a view, and coverage.py writes none")
            paths = dict(database.execute("select id, path from file"))
            lines: dict[int, set[int]] = {file: set() for file in paths}
            for file, bits in database.execute("select distinct file_id, numbits from line_bits"):
                if len(bits) > SOURCE_BYTES // 8:
                    raise ValueError("it has more lines than a source may have")
                lines[file].update(numbits_to_nums(bits))
            for file, *ends in database.execute("select distinct file_id, fromno, tono from arc"):
                lines[file].update(ends)
            # Lines below 1 stand for entering and leaving a piece of code.
            return {
                str(paths[file]): Record({line for line in found if line > 0}, None)
                for file, found in lines.items()
            }
        except (sqlite3.Error, KeyError, TypeError) as error:
            raise ValueError(error) from error


def _lcov(content: bytes) -> Records:
    records: Records = defaultdict(Record)
    record = None
    for number, line in _numbered_lines(content):
        if record is not None and (hit := _LCOV_LINE.fullmatch(line)):
            record.count(int(hit[1]), int(hit[2]))
            if hit[3]:
                record.checksums[int(hit[1])] = hit[3]
        elif record is not None and (function := _LCOV_FUNCTION.fullmatch(line)):
            record.functions.append((function[2], int(function[1])))
        elif line.startswith("SF:") and record is None:
            record = records[line[3:].strip()]
        elif line == "end_of_record":
            record = None
        elif line.startswith(("DA:", "SF:")) or not _LCOV_OTHER.match(line):
            raise _unexpected(number, line)
    if record is not None:
        raise ValueError("it stops before end_of_record")
    return records


class _CoberturaReader:
    """Takes the elements as they come: a tree would need many times the memory of the file."""

    def __init__(self) -> None:
        self.records: Records = defaultdict(Record)
        self.folders: list[list[str]] = []
        self.has_packages = False
        self._open: list[tuple[str, Record | None]] = []

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        parent, record = self._open[-1] if self._open else ("", None)
        if tag == "class":
            record = self.records[attributes["filename"]]
        elif tag == "line" and record is not None:
            record.count(int(attributes["number"]), int(attributes["hits"]))
        elif tag == "source":
            self.folders.append([])
        elif (len(self._open), parent, tag) == (1, "coverage", "packages"):
            self.has_packages = True
        self._open.append((tag, record))
        if len(self._open) > DATA_DEPTH:
            raise TooDeepError(DATA_DEPTH)

    def end(self, tag: str) -> None:
        self._open.pop()

    def text(self, text: str) -> None:
        if self._open[-1][0] == "source":
            self.folders[-1].append(text)


def _cobertura(content: bytes) -> Records:
    from xml.parsers import expat

    def refuse_entity(name: str, *_: object) -> None:
        raise ValueError(f"it declares the entity {name[:60]}, and entities are not expanded")

    def refuse_default(element: str, *_: object) -> None:
        # Like an entity, a long default would be repeated for each short element.
        raise ValueError(f"it declares attributes for <{element[:60]}>, which no report does")

    reader, parser = _CoberturaReader(), expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = reader.start, reader.end
    parser.CharacterDataHandler = reader.text
    parser.EntityDeclHandler, parser.AttlistDeclHandler = refuse_entity, refuse_default
    try:
        parser.Parse(content, True)
    except KeyError as error:
        raise ValueError(f"an element lacks its {error} attribute") from error
    except (expat.ExpatError, LookupError) as error:
        raise ValueError(error) from error
    if not reader.has_packages:
        raise ValueError("it has no <packages> inside <coverage>")
    folders = tuple(dict.fromkeys(filter(None, ("".join(each).strip() for each in reader.folders))))
    for record in reader.records.values():
        record.folders = folders
    return reader.records


def _go_profile(content: bytes) -> Records:
    # With -coverpkg, each test binary repeats every block.
    ran: dict[str, dict[tuple[int, ...], bool]] = defaultdict(dict)
    for number, line in _numbered_lines(content):
        if found := _GO_BLOCK.fullmatch(line):
            blocks, place = ran[found[1]], tuple(map(int, found.group(2, 3, 4, 5, 6)))
            blocks[place] = blocks.get(place, False) or int(found[7]) > 0
        elif not _GO_MODE.fullmatch(line):
            raise _unexpected(number, line)
    return {
        path: Record(blocks=tuple(Block._make((*at, hit)) for at, hit in sorted(blocks.items())))
        for path, blocks in ran.items()
    }


def _numbered_lines(content: bytes) -> Iterator[tuple[int, str]]:
    lines = map(str.strip, io.TextIOWrapper(io.BytesIO(content), "utf-8"))
    return ((number, line) for number, line in enumerate(lines, 1) if line)


def _unexpected(number: int, line: str) -> ValueError:
    return ValueError(f"line {number} is {line[:60]!r}")


FORMATS = (
    Format("coverage.py data file", rb"SQLite format 3\0", _data_file),
    Format("coverage.py JSON report", rb"\{", _json_report),
    Format("Cobertura XML report", rb"<", _cobertura),
    Format("LCOV report", rb"(?:#.*+\s++)*+(TN|SF):", _lcov),
    Format("Go cover profile", rb"mode:", _go_profile),
)


def without_preamble(content: bytes) -> bytes:
    return content.removeprefix(codecs.BOM_UTF8).lstrip()


def format_of(content: bytes) -> Format | None:
    return next((each for each in FORMATS if re.match(each.opening, content)), None)
