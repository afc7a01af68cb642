"""Which tests run which statements, from a coverage profile of each test run alone."""

from collections.abc import Mapping

from gaze.languages.go.source import Source, first_line, last_line
from gaze.model.code import Edit
from gaze.project.coverage_formats import Block

Test = tuple[str, str]
"""A package's folder, and a test in it. The empty name stands for the package's whole run."""
Place = tuple[int, int, int, int, int]

# Above this many statements, a test is tried only after the quick ones.
_HEAVY = 200_000


class Reach:
    def __init__(self, folders: Mapping[str, str]) -> None:
        """`folders` has the project's packages by import path."""
        self.heavy: set[Test] = set()
        self._folders = folders
        self._tests: dict[str, dict[Place, set[Test]]] = {}
        self._known: dict[str, set[Test]] = {}

    def add(self, test: Test, profile: str) -> None:
        work = 0
        for line in profile.splitlines()[1:]:
            block, _, count = line.rpartition(" ")
            if block not in self._known:
                self._known[block] = self._tests_of(block)
            if count != "0":
                self._known[block].add(test)
                work += int(count)
        if work > _HEAVY:
            self.heavy.add(test)

    def _tests_of(self, block: str) -> set[Test]:
        path, _, numbers = block.rpartition(":")
        package, _, name = path.rpartition("/")
        if package not in self._folders:
            return set()
        a, b, c, d, e = map(int, numbers.replace(".", " ").replace(",", " ").split())
        file = f"{self._folders[package]}/{name}".removeprefix("./")
        return self._tests.setdefault(file, {}).setdefault((a, b, c, d, e), set())

    def blocks(self) -> dict[str, list[Block]]:
        return {
            file: [
                Block(*place, any(not test for _, test in tests)) for place, tests in found.items()
            ]
            for file, found in self._tests.items()
        }

    def on_lines(self, file: str, first: int, last: int) -> set[Test]:
        found = self._tests.get(file, {}).items()
        return set().union(*(t for place, t in found if place[0] <= last and first <= place[2]))

    def of_edit(self, edit: Edit, source: Source) -> set[Test] | None:
        """None for code outside any function, which every test that links it may see."""
        if edit.start == edit.end == 0:
            return self.on_lines(edit.file, edit.first_line, edit.last_line)
        function = next(
            (n for n in source.root.named_children if n.start_byte <= edit.start < n.end_byte), None
        )
        if function is None or function.type not in ("function_declaration", "method_declaration"):
            return None
        line = source.raw.count(b"\n", 0, edit.start) + 1
        point = line, edit.start - source.raw.rfind(b"\n", 0, edit.start)
        found = self._tests.get(edit.file, {}).items()
        holding = [tests for place, tests in found if place[:2] <= point < place[2:4]]
        if holding:
            return set().union(*holding)
        # A `case` condition is in no block.
        return self.on_lines(edit.file, first_line(function), last_line(function))
