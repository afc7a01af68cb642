"""Rewrites test files so that they note what is to be seen at each spot. No line moves."""

import json
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from importlib import resources

from gaze.fix.go.product import Product, package_name
from gaze.fix.go.spots import Spot
from gaze.languages.go.layout import folder_of
from gaze.languages.go.running.instrumentation import Change, changed
from gaze.languages.go.source import Source, first_line, last_line

_ERROR = re.compile(r"^(.+?\.go):(\d+)(?::\d+)?: (.*)", re.MULTILINE)
_RETURNS = re.compile(r"returns (\d+) value")
# Every unit of the date and the time differs.
_LATER = rb"time.Now().Add(34700461*time.Second)"
_ELSEWHERE = {
    rb"time\.Now\b": rb"(func() time.Time { return %s })" % _LATER,
    rb"time\.Since\(": _LATER + rb".Sub(",
    rb"time\.Until\(": rb"-" + _LATER + rb".Sub(",
    rb"(runtime\.(NumCPU\(\)|GOMAXPROCS\(0\))|os\.Get[eug]+id\(\))": rb"(\1 + 1)",
}


def elsewhere(content: bytes) -> bytes:
    """As if on another day and another machine."""
    for pattern, replacement in _ELSEWHERE.items():
        content = re.sub(rb"(?<![\w.])" + pattern, replacement, content)
    return content


def compiler_errors(folder: str, output: str) -> Iterator[tuple[str, int, str]]:
    for path, line, message in _ERROR.findall(output):
        yield posixpath.normpath(posixpath.join(folder, path)), int(line), message


class Instrumenter:
    def __init__(self, product: Product, spots: Sequence[Spot]) -> None:
        self.spots = dict(enumerate(spots))
        self._product = product
        self._getters = product.getters()
        self._runtime = (resources.files("gaze.fix.go") / "notes_runtime.go.txt").read_text()

    def files(self, folder: str) -> dict[str, bytes]:
        by_file: dict[Source, dict[int, Spot]] = defaultdict(dict)
        for number, spot in self.spots.items():
            if folder_of(spot.scope.source.file) == folder:
                by_file[spot.scope.source][number] = spot
        files = {}
        for source, spots in by_file.items():
            name, package = f"gazeFixFile{min(spots)}", package_name(source)
            changes = [c for number, spot in spots.items() for c in _noting(name, number, spot)]
            files[source.file] = changed(source.raw, changes) + self._description(name, source)
            runtime = posixpath.normpath(f"{folder}/gaze_fix_{package}_notes_test.go")
            files[runtime] = f"package {package}\n\n{self._runtime}".encode()
        return files

    def _description(self, name: str, source: Source) -> bytes:
        product = self._product
        paths = [each.import_path for each in product.packages.values()]
        lists = self._getters, product.test_types(folder_of(source.file)), paths
        words = [*(f" {' '.join(each)} " for each in lists), package_name(source)]
        named = ", ".join(f'{{"{each}", {each}}}' for each in product.named_values(source))
        return (
            f"\nvar {name} = gazeFixFile{{{json.dumps(words, ensure_ascii=False)[1:-1]}, "
            f"func() []gazeFixNamed {{ return []gazeFixNamed{{{named}}} }}}}\n"
        ).encode()

    def mend(self, folder: str, output: str) -> None:
        """The compiler knows how many results a call has. What it refuses otherwise is given up."""
        own = {n: s for n, s in self.spots.items() if folder_of(s.scope.source.file) == folder}
        errors = list(compiler_errors(folder, output))
        blamed: dict[int, str] = {}
        for file, line, message in errors:
            for number, spot in own.items():
                lines = first_line(spot.statement), last_line(spot.last)
                if spot.scope.source.file == file and line in lines:
                    blamed.setdefault(number, message)
        for number, message in blamed.items():
            spot, returns = own[number], _RETURNS.search(message)
            if spot.call and returns and not spot.is_hoisted and spot.results != int(returns[1]):
                spot.results = int(returns[1])
            elif spot.call:
                spot.call = None
            else:
                del self.spots[number]
        if not blamed:
            named = {file for file, _, _ in errors}
            for number in [n for n, spot in own.items() if spot.scope.source.file in named] or own:
                del self.spots[number]


def _noting(file: str, number: int, spot: Spot) -> Iterator[Change]:
    names = {result: f"{result}_{number}" for result in spot.unbound}
    for start, end, text in spot.binding(names):
        yield Change(start, end, text.replace("\n", ";").encode())
    variables = {name: name for name in (*spot.scope.row, *spot.roots)} | names
    listed = ", ".join(f'{{"{name}", &{variable}}}' for name, variable in variables.items())
    see = f"gazeFixSee({file}, {number}, {len(spot.scope.row)}, []gazeFixNamed{{{listed}}})"
    end = spot.last.end_byte
    yield Change(end, end, (f" else {{ {see} }}" if spot.is_else else f"; {see}").encode())
