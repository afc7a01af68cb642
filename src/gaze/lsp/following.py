"""Finds the lines and expressions of a measured file in its text as it is now."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher, get_close_matches
from itertools import accumulate, takewhile

from gaze.model.range import Range
from gaze.project.line_prints import LinePrint, print_of

_TOKEN = re.compile(r"\w+|\s+|.")
_DEFINITION = re.compile(r"([ \t]*)(async +def|def|class|func) ")
# Beyond these, a block or a line was rewritten rather than edited, and comparing is slow.
_MOST_PAIRS = 900
_LONGEST_LINE = 1000


class MeasuredText:
    """Only the fingerprints of its lines are stored. Their text is learnt from what is seen."""

    def __init__(self, prints: Sequence[LinePrint]) -> None:
        self.prints = prints
        self._unseen = {each.code for each in prints}
        self._seen: dict[int, str] = {}

    def learn(self, lines: Sequence[str]) -> list[int]:
        codes = [print_of(line).code for line in lines]
        for code, line in zip(codes, lines, strict=True):
            if code in self._unseen:
                self._unseen.remove(code)
                self._seen[code] = line.strip()
        return codes

    def code(self, index: int) -> str | None:
        """A line without the white space around it."""
        return self._seen.get(self.prints[index].code)


class Following:
    """Some lines of a measured file, among some of its lines now. A report counts them from 1."""

    def __init__(
        self, measured: MeasuredText, lines: Sequence[str], codes: list[int], old: range, new: range
    ) -> None:
        self._measured, self._lines, self._codes = measured, lines, codes
        self._old, self._new = old, new
        self._same = dict(self._equal(old, new))
        # To a diff, what was cut and pasted is a deletion and an insertion.
        taken = set(self._same.values())
        gone = [i for i in old if i not in self._same and measured.code(i) != ""]
        self._same |= dict(self._equal(gone, [i for i in new if i not in taken]))
        self._edited = dict(self._similar())

    @classmethod
    def of_file(cls, measured: MeasuredText, lines: Sequence[str]) -> "Following":
        old, new = range(len(measured.prints)), range(len(lines))
        return cls(measured, lines, measured.learn(lines), old, new)

    def function(self, line: int, end_line: int) -> "Following | None":
        """On its own, so that none of its lines is taken for the like in another function."""
        if (header := self.code_on(line)) is None:
            return None
        ends = (
            index
            for index in range(header.line, len(self._lines))
            if (found := _DEFINITION.match(self._lines[index])) and len(found[1]) < header.column
        )
        old = range(line - 1, min(end_line, self._old.stop))
        new = range(header.line - 1, next(ends, len(self._lines)))
        return Following(self._measured, self._lines, self._codes, old, new)

    @property
    def is_intact(self) -> bool:
        return all(self._same.get(i) == self._new.start + n for n, i in enumerate(self._old))

    def code_on(self, number: int) -> Range | None:
        """All of a line but its indentation."""
        if (index := self._same.get(number - 1, self._edited.get(number - 1))) is None:
            return None
        text, now = self._lines[index], index + 1
        return Range(now, len(text) - len(text.lstrip()) + 1, now, len(text.rstrip()) + 1)

    def expression(self, then: Range) -> Range | None:
        """None if either end of the expression is gone."""
        start = self._character(then.line, then.column)
        end = self._character(then.end_line, then.end_column - 1)
        return Range(*start, end[0], end[1] + 1) if start and end and start <= end else None

    def _character(self, number: int, column: int) -> tuple[int, int] | None:
        if (code := self.code_on(number)) is None:
            return None
        offset: int | None = column - 1 - self._measured.prints[number - 1].indent
        if offset is not None and number - 1 in self._edited:
            before = self._measured.code(number - 1) or ""
            offset = _followed(before, self._lines[code.line - 1].strip(), offset)
        if offset is None or not 0 <= offset < code.end_column - code.column:
            return None
        return code.line, code.column + offset

    def _equal(self, old: Sequence[int], new: Sequence[int]) -> Iterator[tuple[int, int]]:
        then, now = [self._measured.prints[i].code for i in old], [self._codes[i] for i in new]
        # A line that stands once in each is itself, wherever a diff would put it.
        was, stands = _unique(then), _unique(now)
        sure = {was[code]: stands[code] for code in was.keys() & stands.keys()}
        return ((old[a], new[b]) for a, b in (dict(equal_lines(then, now)) | sure).items())

    def _similar(self) -> Iterator[tuple[int, int]]:
        """Each changed line, with the likest new one that stands where it stood."""
        taken, first = set(self._same.values()), self._old.start
        for end in [*sorted(self._same), self._old.stop]:
            gone, first = range(first, end), end + 1
            after = self._same.get(gone.start - 1, self._new.start - 1)
            come = list(takewhile(lambda i: i not in taken, range(after + 1, self._new.stop)))
            for index in gone if len(gone) * len(come) <= _MOST_PAIRS else ():
                texts = [_comparable(self._lines[each]) for each in come]
                before = _comparable(self._measured.code(index) or "")
                for likest in get_close_matches(before, texts, 1, 0.5) if before else ():
                    position = texts.index(likest)
                    yield index, come[position]
                    come = come[position + 1 :]


def equal_lines(old: Sequence[object], new: Sequence[object]) -> Iterator[tuple[int, int]]:
    """The indexes of the lines that a diff keeps."""
    head = _shared_start(old, new)
    tail = _shared_start(old[head:][::-1], new[head:][::-1])
    middle = SequenceMatcher(None, old[head : len(old) - tail], new[head : len(new) - tail])
    blocks = [(head + a, head + b, size) for a, b, size in middle.get_matching_blocks()]
    for a, b, size in [(0, 0, head), *blocks, (len(old) - tail, len(new) - tail, tail)]:
        yield from ((a + each, b + each) for each in range(size))


def _unique(codes: Sequence[int]) -> dict[int, int]:
    counts = Counter(codes)
    return {code: index for index, code in enumerate(codes) if counts[code] == 1}


def _shared_start(old: Sequence[object], new: Sequence[object]) -> int:
    differences = (i for i, (a, b) in enumerate(zip(old, new, strict=False)) if a != b)
    return next(differences, min(len(old), len(new)))


def _comparable(line: str) -> str:
    """A line that is commented out is like no other."""
    code = line.strip()
    return "" if code.startswith(("#", "//")) or len(code) > _LONGEST_LINE else code


def _followed(before: str, now: str, offset: int) -> int | None:
    """Where a character of a line has gone, if its word is still there."""
    old, new = _TOKEN.findall(before), _TOKEN.findall(now)
    old_starts, new_starts = ([0, *accumulate(map(len, each))] for each in (old, new))
    for a, b in equal_lines(old, new):
        if old_starts[a] <= offset < old_starts[a + 1]:
            return new_starts[b] + offset - old_starts[a]
    return None
