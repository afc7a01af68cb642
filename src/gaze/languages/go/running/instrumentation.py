"""Rewrites the project's Go files so that they count what runs, in any process. No line moves."""

import json
import posixpath
import re
import zlib
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from importlib import resources
from pathlib import Path
from typing import NamedTuple

from gaze.languages.go.blocks import CodeFile, OuterFunction
from gaze.languages.go.layout import folder_of
from gaze.languages.go.running import seeds
from gaze.model.code import Edit

TEST_NAME = re.compile(r"(?!TestMain$)(Test|Example|Fuzz)(?![a-z])\w*")


class Change(NamedTuple):
    start: int
    end: int
    text: bytes


def changed(content: bytes, changes: Iterable[Change]) -> bytes:
    """Insertions at one offset keep their order."""
    pieces, done = [], 0
    for start, end, text in sorted(changes, key=lambda change: change[:2]):
        pieces += [content[done:start], text]
        done = end
    return b"".join([*pieces, content[done:]])


@cache
def _runtime(name: str) -> str:
    return (resources.files("gaze.languages.go") / f"{name}_runtime.go.txt").read_text()


def support_file(code: CodeFile, name: str, runtime: str) -> dict[str, bytes]:
    """A new file of the same package."""
    file = posixpath.join(posixpath.dirname(code.source.file), name)
    return {file: f"{code.package_clause}\n\n{_runtime(runtime)}".encode()}


def probe_support(code: CodeFile, edits: Iterable[Edit]) -> dict[str, bytes]:
    is_needed = any(b"gazeProbe" in edit.text for edit in edits)
    return support_file(code, "gaze_probe.go", "probe") if is_needed else {}


class Instrumentation:
    """There is a counter for each package, then for each function, then for every other block."""

    def __init__(self, files: Mapping[str, CodeFile], scratch: Path) -> None:
        self._files = files
        self._scratch = scratch
        self.folders = sorted({folder_of(file) for file in files})
        functions = [function for code in files.values() for function in code.functions]
        self.blocks = [(each.mark, 0) for each in functions]
        """For each counter after the packages', a function's mark and a position in its blocks."""
        self.function_counters = len(self.folders) + len(self.blocks)
        self.blocks += [(f.mark, at) for f in functions for at in range(1, len(f.blocks))]
        self.counters = len(self.folders) + len(self.blocks)
        self._counter = {block: n for n, block in enumerate(self.blocks, len(self.folders))}
        self._is_seeded = not any(seeds.chooses_its_seed(c.source.raw) for c in files.values())

    def files(self) -> dict[str, bytes]:
        """The content of every file that changes or is added."""
        found = {}
        for file, code in self._files.items():
            changes = (change for each in code.functions for change in self._counting(each))
            found[file] = self.finished(code, [*self.entries(code), *changes])
        return found | self._support()

    def entries(self, code: CodeFile) -> Iterator[Change]:
        """The changes that count calls, which is all that a trial needs to know."""
        is_test = code.source.file.endswith("_test.go")
        for function in code.functions:
            at, name = function.body.start_byte + 1, function.name
            if is_test and TEST_NAME.fullmatch(name):
                yield Change(at, at, f'gazeBegin("{name}", {zlib.crc32(name.encode())});'.encode())
            yield Change(at, at, self._count(function, 0))

    def finished(self, code: CodeFile, changes: Iterable[Change]) -> bytes:
        content = changed(code.source.raw, changes)
        return seeds.seeded(code.source.file, content) if self._is_seeded else content

    def _count(self, function: OuterFunction, position: int) -> bytes:
        return b"gazeTrace.counts[%d]++;" % self._counter[function.mark, position]

    def _counting(self, function: OuterFunction) -> Iterator[Change]:
        for position, block in enumerate(function.blocks[1:], 1):
            count = self._count(function, position)
            yield Change(block.start, block.start, b"{" * block.is_else_if + count)
            if block.is_else_if:
                yield Change(block.end, block.end, b"}")

    def _support(self) -> dict[str, bytes]:
        packages: dict[tuple[str, str], list[CodeFile]] = {}
        for file, code in self._files.items():
            packages.setdefault((folder_of(file), code.package_clause.split()[-1]), []).append(code)
        counters = {folder: counter for counter, folder in enumerate(self.folders)}
        found = {}
        for (folder, name), held in packages.items():
            tests = [code for code in held if code.source.file.endswith("_test.go")]
            # Go initialises files in the order of their names, and the trace must come first.
            stem = f"0_gaze_{name}"
            tracing = f"{stem}_trace_test.go" if tests == held else f"{stem}_trace.go"
            for file, content in support_file(held[0], tracing, "trace").items():
                scratch = json.dumps(f"{self._scratch}/", ensure_ascii=False)
                found[file] = (
                    content.replace(b"GAZE_COUNTERS", b"%d" % self.counters)
                    .replace(b"GAZE_PACKAGE", b"%d" % counters[folder])
                    .replace(b"GAZE_SCRATCH", scratch.encode())
                )
            found |= support_file(tests[0], f"{stem}_begin_test.go", "test") if tests else {}
        return found
