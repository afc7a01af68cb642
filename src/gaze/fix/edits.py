"""Changes to whole lines of test files, and what they add up to."""

import io
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from msgspec import Struct


class LineEdit(Struct, frozen=True, omit_defaults=True):
    """Put `text` in place of so many lines, from `line` on. With none removed it goes before."""

    line: int
    removed: int
    text: str
    """Whole lines with their endings: the bytes, decoded by `decoded`."""
    rank: int = 0
    """Orders the insertions at one line, whichever of them are made. The lowest goes first."""

    def overlaps(self, other: "LineEdit") -> bool:
        return self.line < other.line + other.removed and other.line < self.line + self.removed


@dataclass(frozen=True, eq=False)
class Proposal:
    """One assertion, with all that it needs. An edit that several share is made once."""

    file: str
    edits: tuple[LineEdit, ...]
    """In lines of the file as it is on disk. The last holds the assertion."""
    tests: tuple[str, ...] = ()
    """The tests that run it."""


def decoded(content: bytes) -> str:
    """Bytes that are not UTF-8 come back unchanged from `encoded`."""
    return content.decode(errors="surrogateescape")


def encoded(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def lines_of(content: bytes) -> list[bytes]:
    """Split only where `patch` does."""
    return io.BytesIO(content).readlines()


def read_originals(root: Path, proposals: Iterable[Proposal]) -> dict[str, bytes]:
    return {file: (root / file).read_bytes() for file in sorted({p.file for p in proposals})}


class Draft:
    """The test files with some proposals made."""

    def __init__(self, originals: Mapping[str, bytes], proposals: Iterable[Proposal]) -> None:
        self.proposals: list[Proposal] = []
        self.edits: dict[str, dict[LineEdit, list[Proposal]]] = defaultdict(dict)
        for proposal in proposals:
            made = self.edits[proposal.file]
            new = [edit for edit in proposal.edits if edit not in made]
            if not any(edit.overlaps(other) for edit in new for other in made):
                self.proposals.append(proposal)
                for edit in proposal.edits:
                    made.setdefault(edit, []).append(proposal)
        self.originals = {file: originals[file] for file in sorted(self.edits)}
        self._authors: dict[str, list[Proposal]] = {}
        self.files = {file: self._edited(file) for file in self.originals}
        """The new content of each file that changes."""

    def at(self, place: str | None) -> list[Proposal]:
        """The proposals that wrote this `file:line` of the changed files."""
        return self._authors.get(place or "", [])

    def in_order(self, file: str) -> list[LineEdit]:
        return sorted(self.edits[file], key=lambda edit: (edit.line, edit.removed, edit.rank))

    def _edited(self, file: str) -> bytes:
        old, new, done = lines_of(self.originals[file]), list[bytes](), 0
        for edit in self.in_order(file):
            new += old[done : edit.line - 1]
            sharers = self.edits[file][edit]
            authors = [each for each in sharers if each.edits[-1] == edit] or sharers
            for line in lines_of(encoded(edit.text)):
                new.append(line)
                self._authors[f"{file}:{len(new)}"] = authors
            done = edit.line - 1 + edit.removed
        return b"".join(new + old[done:])
