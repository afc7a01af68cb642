"""Which of the changes that a language's operators propose become mutants."""

from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from gaze.languages.directives import FileDirectives
from gaze.model.code import Edit
from gaze.model.mutant import Mutant, MutantIds


class Candidate(NamedTuple):
    operator: str
    start: int
    end: int
    text: bytes
    description: str
    function: str
    line: int
    statement_lines: tuple[int, int]
    subject: int
    """The offset of what it is about, which is where `line` is."""


class Call(NamedTuple):
    name: str
    """As it is written, without arguments: `self.stats.timer().stop`."""
    own_text: range
    """Its arguments, and the name of its method if it has one."""
    statement: int | None
    """Where the statement starts, if that is nothing but this call."""

    def matches(self, patterns: Sequence[str]) -> bool:
        """A pattern may start after any dot."""
        return any(fnmatchcase(f".{self.name}", f"*.{pattern}") for pattern in patterns)

    def holds(self, candidate: Candidate) -> bool:
        deletes_it = (candidate.operator, candidate.start) == ("statement", self.statement)
        return deletes_it or candidate.subject in self.own_text


def chosen(
    language: str,
    file: str,
    raw: bytes,
    candidates: Iterable[Candidate],
    directives: FileDirectives,
    ignored_calls: Sequence[Call],
    operators: frozenset[str] | None,
) -> Iterator[Mutant]:
    """The candidates of one file come in the order of its text. None selects every operator."""
    ids, has_directives = MutantIds(), any(directives)
    seen: set[tuple[int, int, bytes]] = set()
    for candidate in candidates:
        operator, start, end, text, description, function, line, (first, last), _ = candidate
        old = raw[start:end]
        # Given before choosing, so that ignoring one mutant renames no other.
        mutant_id = ids.next(file, function, operator, old, text)
        # Forcing `not True` to `True` is the same edit as dropping the `not`.
        essence = (start, end - len(text), b"") if old.endswith(text) else (start, end, text)
        if text == old or essence in seen or (operators is not None and operator not in operators):
            continue
        if any(call.holds(candidate) for call in ignored_calls):
            continue
        # A comment at either end of a statement covers it all; one in between, only its line.
        if not (has_directives and directives.spares({first, line, last}, operator)):
            seen.add(essence)
            edit = Edit(file, start, end, text, min(first, line), max(last, line))
            yield Mutant(mutant_id, language, file, line, function, operator, description, edit)
