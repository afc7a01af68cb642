"""What the outputs draw. Its strings are the user's own: each output escapes them."""

import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from operator import attrgetter
from textwrap import dedent
from typing import NamedTuple, Protocol, TypeVar

from msgspec import Struct

from gaze.model.mutation_report import Report
from gaze.model.taxonomy import Label
from gaze.report import words
from gaze.report.outcomes import Outcome, Rule
from gaze.report.rows.table import Table

_CHANGED_LINES_IN_A_MESSAGE = 6
_LEADING_GAPS_OF_A_FUNCTION = 2
_HUNK = re.compile(r"@@ -\S+ \+(\d+)(?:,(\d+))? @@")


class Fact(NamedTuple):
    label: str
    text: str
    is_code: bool = False
    """A test's id, a place or a command, which stays on one line so that it can be copied."""

    def __str__(self) -> str:
        return f"{self.label.capitalize()}: {self.text}"


def facts(label: str, *texts: str | None, is_code: bool = False) -> list[Fact]:
    return [Fact(label, text, is_code) for text in texts if text]


class Row(Struct, frozen=True, kw_only=True):
    """An effect, a site, a part, a gap, a mutant or another finding, on its line."""

    id: str = ""
    """Outlives edits that only move it."""
    file: str
    line: int
    function: str
    outcome: Outcome
    kind: str = ""
    """The type of an effect, or the operator of a mutant."""
    label: Label | None = None
    description: str = ""
    """Such as "raises KeyError" or "replaces `+` with `-`"."""
    aside: str = ""
    """A few words to show beside the description."""
    is_gap: bool = False
    """It is in `Sheet.gaps`, or belongs to one of those."""
    explanation: str = ""
    """Why it has its outcome, which for a gap is what is wrong."""
    sentence: str = ""
    """The function, the description and the explanation, to stand alone."""
    caught_by: Sequence[str] = ()
    reached_by: Sequence[str] = ()
    evidence: Sequence[Fact] = ()
    """Shown where there is room for everything."""
    advice: Sequence[Fact] = ()
    """Shown wherever the row is."""
    todo: str = ""
    diff: str = ""
    fix: str = ""
    """A diff of the tests that is proved to close it."""
    sites: Sequence["Row"] = ()
    parts: Sequence["Row"] = ()
    """Of a site that has several."""

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}"

    @property
    def is_scored(self) -> bool:
        return self.label in (None, Label.CONTRACTUAL)

    @property
    def remarks(self) -> list[str]:
        """The advice in sentences."""
        return [*map(str, self.advice), *([f"To do: {self.todo}."] if self.todo else [])]

    @property
    def message(self) -> list[str]:
        """The lines that a CI format shows. The first can stand alone."""
        changed = map("".join, self.changed_lines(_CHANGED_LINES_IN_A_MESSAGE))
        return [self.sentence, *changed, *self.remarks]

    def details(self) -> Iterator[Fact]:
        """What to do comes first, since a small screen shows only the first few lines."""
        yield from facts("to check it", self.todo)
        yield from self.advice
        for site in sorted(self.sites, key=lambda each: each.outcome.tone == "good"):
            yield Fact(f"line {site.line}", f"{site.outcome.name}: {site.explanation}")
            for each in (site, *site.parts):
                if each is not site:
                    yield Fact("  part", f"{each.description}: {each.outcome.name}")
                yield from (fact._replace(label=f"  {fact.label}") for fact in each.evidence)
        yield from self.evidence

    def diff_lines(self) -> list[tuple[str, str]]:
        """The sign and the code of each line, without the two that name the file."""
        return [
            (line[:1], line[1:].removeprefix("\ufeff").removesuffix("\r").expandtabs(4))
            for line in self.diff.removesuffix("\n").split("\n")[2:]
        ]

    def fix_lines(self) -> list[tuple[str, str]]:
        """As `diff_lines`. A line with no sign gives the file and line of each change."""
        lines, file, remaining = [], "", 0
        for line in self.fix.removesuffix("\n").split("\n"):
            if line.startswith("\\"):
                continue
            if remaining:
                remaining -= not line.startswith("-")
                lines.append((line[:1], line[1:].removesuffix("\r").expandtabs(4)))
            elif line.startswith("+++ "):
                file = line[4:].removeprefix("b/").partition("\t")[0]
            elif hunk := _HUNK.match(line):
                remaining = int(hunk[2] or 1)
                lines.append(("", f"{file}:{hunk[1]}"))
        return lines

    def changed_lines(self, most_of_each_sign: int | None = None) -> list[tuple[str, str]]:
        """Without the context, and without the indentation that they share."""
        changed = [(sign, code) for sign, code in self.diff_lines() if sign in ("-", "+")]
        dedented = dedent("\n".join(code for _, code in changed)).split("\n")
        lines = []
        for wanted in "-+":
            side = [c for (sign, _), c in zip(changed, dedented, strict=False) if sign == wanted]
            if most_of_each_sign and len(side) > most_of_each_sign:
                kept = most_of_each_sign - 1
                side[kept:] = [f"... {len(side) - kept} more lines"]
            lines += [(wanted, code) for code in side]
        return lines


class FunctionRows(NamedTuple):
    """The effects or the mutants of one function, in the order of the source."""

    language: str
    file: str
    line: int
    name: str
    rows: Sequence[Row]
    figures: Sequence[Fact] = ()
    quadrant: str | None = None


class _InFile(Protocol):
    @property
    def file(self) -> str: ...


_Item = TypeVar("_Item", bound=_InFile)


def by_file(items: Iterable[_Item]) -> dict[str, list[_Item]]:
    ordered = sorted(items, key=attrgetter("file"))
    return {file: list(held) for file, held in groupby(ordered, attrgetter("file"))}


class Section(NamedTuple):
    title: str
    rows: Sequence[Row]


class Figure(NamedTuple):
    name: str
    value: str
    note: str
    percent: float | None = None


class Sheet(ABC):
    """A report, ready to draw. Each part is made when an output first asks for it."""

    command: str
    title: str
    report: Report
    score: Figure
    figures: Sequence[Figure]
    """The score among them."""
    tally: Mapping[str, int]
    """The scored rows, by the key of their outcome."""
    tally_noun: str
    no_gaps: str
    """What it means that there is no gap."""

    @property
    @abstractmethod
    def functions(self) -> Sequence[FunctionRows]: ...

    @property
    @abstractmethod
    def rows(self) -> Sequence[Row]:
        """Every effect or mutant, the most pressing first."""

    @property
    @abstractmethod
    def gaps(self) -> Sequence[Row]:
        """What the tests miss, riskiest first. Every output lists and counts these."""

    @property
    @abstractmethod
    def sections(self) -> Mapping[str, Section]:
        """All that calls for attention, the most pressing first."""

    @property
    @abstractmethod
    def tables(self) -> Mapping[str, Table]:
        """By a plural noun. The first holds the gaps."""

    def leading_gaps(self, limit: int | None) -> list[Row]:
        """So many of the gaps, in their order. One function does not crowd out the others."""
        seen: Counter[tuple[str, str]] = Counter()
        choice = []
        for rank, gap in enumerate(self.gaps):
            seen[gap.file, gap.function] += 1
            choice.append((seen[gap.file, gap.function] > _LEADING_GAPS_OF_A_FUNCTION, rank))
        return [self.gaps[rank] for rank in sorted(rank for _, rank in sorted(choice)[:limit])]

    @property
    def findings(self) -> list[tuple[Rule, Row]]:
        rows = (row for section in self.sections.values() for row in section.rows)
        return [(row.outcome.rule, row) for row in rows if row.outcome.rule]

    @property
    def headline(self) -> str:
        if self.report.scope.nothing_changed:
            return "Nothing to measure"
        return f"{self.score.name} {self.score.value} ({self.score.note})"

    @property
    def scope_notes(self) -> list[str]:
        return words.scope_notes(self.report.scope)
