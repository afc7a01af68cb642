"""Digests of the parts of a project on which a verdict can depend."""

import stat
from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence

from gaze.engine.tree import Snapshot
from gaze.model.code import Body, Edit
from gaze.project.digests import digest as digest
from gaze.project.digests import file_digest as file_digest


def content_digests(contents: Snapshot) -> dict[str, object]:
    """By content and not by time, so that a fresh checkout matches."""
    digests: dict[str, object] = {}
    for path, entry in contents.entries.items():
        if stat.S_ISREG(entry.mode):
            digests[path] = file_digest(contents.content(path)), bool(entry.mode & stat.S_IXUSR)
        elif entry.link:
            # None for a folder: what tests import from one is among the suite's dependencies.
            digests[path] = file_digest(contents.content(path))
    return digests


class Fingerprints:
    """Tells the bodies of the sources' functions apart from everything else in the project."""

    def __init__(
        self,
        contents: Snapshot,
        digests: Mapping[str, object],
        bodies: Mapping[str, Sequence[Body]],
    ) -> None:
        self._bodies = {
            file: sorted(found, key=lambda b: b.start) for file, found in bodies.items()
        }
        self._by_mark: dict[int, list[str]] = {}
        self.of_bodies: dict[str, str] = {}
        surroundings = dict(digests)
        for file, found in self._bodies.items():
            with open(contents.content(file), "rb") as source:
                content = source.read()
            edges = [0, *(edge for body in found for edge in (body.start, body.end)), len(content)]
            surroundings[file] = digest(
                *(content[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True))
            )
            for number, body in enumerate(found):
                self.of_bodies[f"{file}#{number}"] = digest(content[body.start : body.end])
                self._by_mark.setdefault(body.mark, []).append(f"{file}#{number}")
        self.of_surroundings = digest(sorted(surroundings.items()))
        self.of_everything = digest(sorted(digests.items()))

    def bodies_marked(self, marks: Iterable[int]) -> list[str]:
        return sorted(name for mark in marks for name in self._by_mark.get(mark, ()))

    def bodies_holding(self, lines: Mapping[str, frozenset[int]]) -> list[str]:
        return [
            f"{file}#{number}"
            for file in sorted(lines)
            for number, body in enumerate(self._bodies.get(file, ()))
            if not lines[file].isdisjoint(range(body.first_line, body.last_line + 1))
        ]

    def of_edit(self, edit: Edit) -> str:
        """The same wherever the edit has moved, while the function that holds it is unchanged."""
        found = self._bodies.get(edit.file, [])
        number = bisect_right(found, edit.start, key=lambda body: body.start) - 1
        anchor: tuple[int, str | None] = 0, None
        if number >= 0:
            body = found[number]
            is_inside = edit.start < body.end
            anchor = (
                (body.start, self.of_bodies[f"{edit.file}#{number}"])
                if is_inside
                else (body.end, None)
            )
        place = edit.start - anchor[0], edit.end - anchor[0]
        return digest(edit.file, number, anchor[1], place, edit.text)
