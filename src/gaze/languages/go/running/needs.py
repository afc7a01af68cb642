"""Works out from a trace what a run depended on."""

import os
import re
from collections.abc import Iterable, Iterator
from functools import cache

from gaze.engine.inputs import ALL_VARIABLES, UNSEEN, VOLATILE_VARIABLES, Inputs
from gaze.engine.outline import REST
from gaze.languages.go.layout import folder_of
from gaze.languages.go.running.builds import Builds
from gaze.languages.go.running.instrumentation import TEST_NAME
from gaze.languages.go.running.listing import Listing, Target
from gaze.languages.go.running.packages import WHOLE, Footprint, TestedPackage
from gaze.languages.go.running.trace import Segment
from gaze.model.outcome import Need
from gaze.project.digests import digest

# Go's runtime and the loader read these where no logger hears it.
DECISIVE_VARIABLES = (
    *("GODEBUG", "GOGC", "GOMAXPROCS", "GOMEMLIMIT", "GORACE", "GOTRACEBACK", "TZ", "ZONEINFO"),
    *("LD_LIBRARY_PATH", "LD_PRELOAD"),
)
VARIABLES = frozenset[Need](f"${name}" for name in (*DECISIVE_VARIABLES, *VOLATILE_VARIABLES))
_UNHEARD = re.compile(rb"\bEnviron\b|\b(?:syscall|unix)\.Getenv\b")
_COUNTS_LINES = re.compile(rb"\.go:\d|runtime\.Caller\([^0]|_, \w+, \w+ :?= runtime\.Caller")


class Dependencies:
    def __init__(
        self, inputs: Inputs, listing: Listing, builds: Builds, unheard: frozenset[Need]
    ) -> None:
        """Every run has the needs `unheard`, if this Go does not say what a test looks up."""
        self._children_read_code = False
        self._inputs = inputs
        self._listing = listing
        self._builds = builds
        self._unheard = unheard
        self._implied = cache(self._find_implied)
        self._declared = cache(self._find_declared)
        self.of_segment = cache(self._of_segment)

    def note_opened(self, needs: Iterable[Need]) -> None:
        """A child that opens the sources may do more with them than build them."""
        self._children_read_code |= not self._inputs.outlines.keys().isdisjoint(needs)

    def footprint(self, segments: Iterable[Segment]) -> Footprint:
        tracing, found = self._builds.traced.tracing, Footprint()
        assert tracing
        for segment in segments:
            for counter in map(int, segment.counters.split()):
                if counter < len(tracing.folders):
                    found.folders.add(tracing.folders[counter])
                else:
                    mark, position = tracing.blocks[counter - len(tracing.folders)]
                    found.blocks.setdefault(mark, set()).add(position)
            found.starts_programs |= b"x" in segment.lookups
            found.lookups.update(self._looked_up(map(os.fsdecode, segment.lookups)))
        implied = self._implied()
        found.lookups.update(
            *(implied[key] for key in (*found.blocks, *found.folders) if key in implied)
        )
        return found

    def _looked_up(self, lookups: Iterable[str]) -> Iterator[Need]:
        for lookup in lookups:
            if lookup.startswith("$"):
                yield lookup
            elif lookup.startswith("s") and lookup.endswith(".go"):
                yield from self._inputs.opened([lookup[1:]])
            elif lookup[1:]:
                yield from self._inputs.consulted([lookup[1:]])

    def _find_implied(self) -> dict[int | str, set[Need]]:
        """What a function, by its mark, or a package, by its folder, needs without asking."""
        implied: dict[int | str, set[Need]] = {}
        for file in self._builds.files:
            code = self._builds.code(file)
            signs = [(_UNHEARD, ALL_VARIABLES)]
            signs += [(_COUNTS_LINES, f"={file}")] if file.endswith("_test.go") else []
            for pattern, need in signs:
                for found in pattern.finditer(code.source.raw):
                    function = code.function_at(found.start())
                    implied.setdefault(function.mark if function else folder_of(file), set()).add(
                        need
                    )
        return implied

    def _find_declared(self, folder: str, is_test: bool = False) -> frozenset[Need]:
        """All of a package, or of its tests, but for what is in their functions."""
        target = (self._listing.tests if is_test else self._listing.packages).get(folder)
        if not target:
            return frozenset()
        outlines = self._inputs.outlines
        files = (f for f in target.code if f not in outlines or REST in outlines[f].units)
        untraced = (f"={file}" for file in target.code if file not in self._builds.files)
        return target.needs.union(files, untraced)

    def _of_footprint(self, footprint: Footprint) -> set[Need]:
        needs = footprint.lookups.union(footprint.blocks, *map(self._declared, footprint.folders))
        if footprint.starts_programs:
            needs |= UNSEEN if self._children_read_code else {ALL_VARIABLES}
        return needs

    def _of_segment(self, segment: Segment) -> frozenset[Need]:
        return frozenset(self._of_footprint(self.footprint([segment])))

    def of_test(self, package: TestedPackage, test: str) -> frozenset[Need]:
        """With no edit."""
        footprints = package.run.footprints
        is_alone = test != WHOLE and test in footprints
        held = [footprints[test]] if is_alone else footprints.values()
        needs = self._unheard.union(
            self._declared(package.folder, True),
            *map(self._declared, package.links),
            *map(self._of_footprint, held),
        )
        is_unseen = test in package.run.untraceable or (not is_alone and package.run.untraceable)
        return needs | UNSEEN if is_unseen else needs

    def state(self, package: TestedPackage, test: str) -> str:
        names = [name for name in package.declared if test == WHOLE and TEST_NAME.fullmatch(name)]
        return digest(self._inputs.digest(self.of_test(package, test)), names)

    def of_compiling(self, folder: str) -> frozenset[Need]:
        """What decides whether an edit in a function of this package compiles."""
        target = self._listing.packages.get(folder)
        return frozenset[Need]().union(*map(self._declared, target.links if target else ()))

    def build_state(self, target: Target) -> str:
        """While this is as it was, the target still compiles."""
        held = [target, *(self._listing.packages.get(folder, target) for folder in target.links)]
        outlines, files = self._inputs.outlines, [file for each in held for file in each.code]
        marks = (mark for f in files if f in outlines for mark in outlines[f].units if mark != REST)
        others = (need for each in held for need in each.needs if need != ALL_VARIABLES)
        return self._inputs.digest({*files, *marks, *others})
