"""What the comments that steer Gaze mean, in any language."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from difflib import get_close_matches

from gaze.model.errors import Diagnostic
from gaze.model.mutant import OPERATORS
from gaze.model.taxonomy import Label

WORDS = r"(contract|incidental|ignore(?:-start|-end)?)(?![\w-])"
"""A pattern for what may follow the prefix."""

_OPERATOR_LIST = re.compile(r"\s*\[?\s*(\w[\w-]*(?:(?:\s*,\s*|\s+)\w[\w-]*)*)")
_LABELS = {"contract": Label.CONTRACTUAL, "incidental": Label.INCIDENTAL}


@dataclass(frozen=True)
class Directive:
    word: str
    operators: frozenset[str]
    line: int
    """Where the comment is."""
    first_line: int
    last_line: int
    """It governs the lines from `first_line` to `last_line`."""
    is_range: bool = False

    @property
    def label(self) -> Label | None:
        return _LABELS.get(self.word)


class FileDirectives:
    """The directives of one file."""

    prefix: str
    """How the language spells one, up to its word."""

    def __init__(self, found: Iterable[Directive]) -> None:
        """They come in the order of the text. The two ends of a range become one `ignore`."""
        whole: list[Directive] = []
        starts: list[Directive] = []
        self._unpaired: list[Directive] = []
        for each in found:
            if each.word == "ignore-start":
                starts.append(each)
            elif each.word != "ignore-end":
                whole.append(each)
            elif starts:
                start = starts.pop()
                lines = start.line, each.line
                whole.append(
                    Directive("ignore", start.operators, start.line, *lines, is_range=True)
                )
            else:
                self._unpaired.append(each)
        self._unpaired += starts
        self._narrowest_first = sorted(whole, key=lambda each: each.last_line - each.first_line)

    def __iter__(self) -> Iterator[Directive]:
        return iter(self._narrowest_first)

    def ignores(self, first_line: int, last_line: int, operator: str | None = None) -> bool:
        """Whether these lines are ignored altogether, or for the mutation `operator`."""
        return any(
            each.word == "ignore" and (not each.operators or operator in each.operators)
            for each in self._governing(first_line, last_line)
        )

    def ignores_function(self, first_line: int, last_line: int) -> bool:
        """A range that ends inside a function leaves the rest of it to be measured."""
        return any(
            each.word == "ignore" and not each.operators
            for each in self._governing(first_line, first_line)
            if not each.is_range or each.last_line >= last_line
        )

    def override(self, spans: list[tuple[int, int]]) -> Directive | None:
        """The narrowest directive that gives a label to any of these spans of lines."""
        governing = {each for span in spans for each in self._governing(*span)}
        return next((d for d in self._narrowest_first if d.label and d in governing), None)

    def label(self, first_line: int, last_line: int) -> Label | None:
        directive = self.override([(first_line, last_line)])
        return directive.label if directive else None

    def spares(self, lines: Iterable[int], operator: str) -> bool:
        """Whether any of these lines is to have no mutant of this operator."""
        spans = [(each, each) for each in lines]
        if any(self.ignores(*span, operator) for span in spans):
            return True
        directive = self.override(spans)
        return directive is not None and directive.label is Label.INCIDENTAL

    def mistakes(self, file: str) -> Iterator[Diagnostic]:
        for lone in self._unpaired:
            other = "ignore-end` below" if lone.word == "ignore-start" else "ignore-start` above"
            message = f"`{self.prefix}{lone.word}` ignores nothing. Put `{self.prefix}{other} it."
            yield Diagnostic("unpaired-ignore", message, file, lone.line)
        for directive in sorted(self, key=lambda each: each.line):
            listed = directive.operators if directive.word == "ignore" else frozenset()
            for name in sorted(listed.difference(OPERATORS)):
                near = get_close_matches(name, OPERATORS, n=1)
                remedy = f"Did you mean `{near[0]}`?" if near else "Put a reason after ` -- `."
                message = f"`{self.prefix}ignore` names `{name}`, which is no operator. {remedy}"
                yield Diagnostic("unknown-operator", message, file, directive.line)

    def _governing(self, first_line: int, last_line: int) -> Iterator[Directive]:
        for each in self._narrowest_first:
            if each.first_line <= last_line and first_line <= each.last_line:
                yield each


def listed_operators(rest_of_comment: str) -> frozenset[str]:
    listed = _OPERATOR_LIST.match(rest_of_comment)
    return frozenset(listed[1].replace(",", " ").split() if listed else ())
