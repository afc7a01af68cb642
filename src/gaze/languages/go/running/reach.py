"""Which tests can notice an edit."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from gaze.languages.go.blocks import CodeFile
from gaze.languages.go.layout import folder_of
from gaze.languages.go.running.launcher import Step
from gaze.languages.go.running.packages import WHOLE, TestedPackage
from gaze.languages.go.source import first_line, last_line
from gaze.model.code import Edit
from gaze.project.coverage_formats import Block

Test = tuple[TestedPackage, str]


class Place(NamedTuple):
    """Where an edit is. With no blocks it is outside any function."""

    file: str
    blocks: tuple[tuple[int, int], ...] | None
    """Each a function's mark and a position in its blocks."""


class Scope(NamedTuple):
    steps: list[Step]
    """The quick ones first."""
    plain_steps: list[Step]
    """Those that need a build with nothing in it but the edit."""
    is_reached: bool
    tests: frozenset[str]


def place_of(edit: Edit, code: CodeFile) -> Place:
    if edit.start == edit.end == 0:
        return _place_of_lines(code, edit.first_line, edit.last_line)
    function = code.function_at(edit.start)
    blocks = ((function.mark, function.block_at(edit.start)),) if function else None
    return Place(edit.file, blocks)


def _place_of_lines(code: CodeFile, first: int, last: int) -> Place:
    blocks = (
        (function.mark, position)
        for function in code.functions
        if first_line(function.node) <= last and first <= last_line(function.node)
        for position, block in enumerate(function.blocks)
        if block.first_line <= last and first <= block.last_line
    )
    return Place(code.source.file, tuple(blocks))


def covered_blocks(code: CodeFile, executed: Callable[[int], Collection[int]]) -> list[Block]:
    """`executed` gives the positions of those that ran, by the mark of a function."""
    return [
        Block(block.first_line, 0, block.last_line, 0, block.statements, position in ran)
        for function in code.functions
        for ran in [executed(function.mark)]
        for position, block in enumerate(function.blocks)
    ]


def executed_lines(blocks: Mapping[str, list[Block]]) -> dict[str, frozenset[int]]:
    return {
        file: frozenset(
            line for b in held if b.executed for line in range(b.first_line, b.last_line + 1)
        )
        for file, held in blocks.items()
    }


class Reach:
    def __init__(
        self,
        packages: Sequence[TestedPackage],
        code: Callable[[str], CodeFile],
        own_package_only: bool,
        is_plain: bool,
    ) -> None:
        self._packages = packages
        self._code = code
        self._own_package_only = own_package_only
        self._is_plain = is_plain
        self._calling = cache(self._find_calling)
        self._scope = cache(self._find_scope)

    def scope(self, edit: Edit) -> Scope:
        return self._scope(place_of(edit, self._code(edit.file)))

    def _find_calling(self, mark: int) -> list[tuple[Test, set[int]]]:
        return [
            ((package, test), footprint.blocks[mark])
            for package in self._packages
            for test, footprint in package.run.footprints.items()
            if mark in footprint.blocks
        ]

    def _reaching(self, place: Place) -> set[Test]:
        if place.blocks is None:
            return {
                (package, test)
                for package in self._packages
                for test, footprint in package.run.footprints.items()
                if folder_of(place.file) in footprint.folders | package.links
            }
        return {
            (package, test)
            for mark, position in place.blocks
            for (package, test), positions in self._calling(mark)
            if position in positions or test in package.run.untraceable
        }

    def on_lines(self, file: str, first: int, last: int) -> Iterator[Test]:
        return (
            test
            for test in self._reaching(_place_of_lines(self._code(file), first, last))
            if test[1] != WHOLE
        )

    def _find_scope(self, place: Place) -> Scope:
        folder, reaching = folder_of(place.file), self._reaching(place)
        own = [package for package in self._packages if package.folder == folder]
        others = [] if self._own_package_only else [p for p in self._packages if p not in own]
        quick, slow, plain, is_reached = [], [], [], False
        for package in (*own, *others):
            run, is_linked = package.run, folder in package.links
            seen = [test for test in (*run.tests, WHOLE) if (package, test) in reaching]
            unseen = [t for t in run.unbounded if is_linked or package.footprint(t).starts_programs]
            readers = [t for t, each in run.footprints.items() if f"={place.file}" in each.lookups]
            is_reached = is_reached or bool(seen or unseen)
            if self._is_plain:
                is_judge = is_linked or bool(seen or unseen or readers)
                is_judge = is_judge or package.footprint(WHOLE).starts_programs
                plain += [Step(package, (WHOLE,))] if is_judge else []
                continue
            alone = [test for test in seen if test != WHOLE]
            # The whole run may reach code that no test does alone, or feed a later test.
            needs_whole = WHOLE in seen and (run.has_shared_state or not alone)
            readers = [test for test in readers if test != WHOLE] or readers
            untraced = {*unseen, *readers, *run.untraceable.intersection(alone)}
            if not untraced <= run.footprints.keys() - {WHOLE}:
                plain.append(Step(package, (WHOLE,)))
                needs_whole, untraced = False, {*untraced, *run.untraceable}
            else:
                plain += (Step(package, (test,)) for test in sorted(untraced))
            traced = [test for test in alone if test not in untraced]
            quick.append(Step(package, tuple(t for t in traced if not run.footprints[t].is_slow)))
            dear = tuple(t for t in traced if run.footprints[t].is_slow)
            slow.append(Step(package, (WHOLE,) if needs_whole else dear))
        steps = [step for step in (*quick, *slow) if step.tests]
        names = (step.package.name_of(test) for step in (*steps, *plain) for test in step.tests)
        return Scope(steps, plain, is_reached, frozenset(names))

    def blocks(self, file: str) -> list[Block]:
        """As `go test -cover` has them, with the tests of every package counted."""

        def executed(mark: int) -> set[int]:
            runs = (
                positions
                for (package, test), positions in self._calling(mark)
                if test == WHOLE or test in package.run.untraceable
                if package.folder == folder_of(file) or not self._own_package_only
            )
            return set[int]().union(*runs)

        return covered_blocks(self._code(file), executed)
