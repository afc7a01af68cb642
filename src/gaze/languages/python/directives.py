"""`# gaze: contract`, `# gaze: incidental` and `# gaze: ignore [operators]` comments."""

import ast
import io
import re
import tokenize
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from gaze.languages.python.source import Source, statement_lines
from gaze.model.taxonomy import Label

_DIRECTIVE = re.compile(r"#\s*gaze:\s*(contract|incidental|ignore)(?![\w-])(.*)")
_OPERATOR_LIST = re.compile(r"\s*\[?\s*(\w[\w-]*(?:(?:\s*,\s*|\s+)\w[\w-]*)*)")
_LABELS = {"contract": Label.CONTRACTUAL, "incidental": Label.INCIDENTAL}
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


@dataclass(frozen=True)
class Directive:
    word: str
    operators: frozenset[str]
    line: int
    """Where the comment is."""
    first_line: int
    last_line: int
    """It governs the lines from `first_line` to `last_line`."""

    @property
    def label(self) -> Label | None:
        return _LABELS.get(self.word)


class Directives:
    """The directives of one file."""

    def __init__(self, source: Source) -> None:
        found = _read(source) if "gaze:" in source.text else ()
        self._narrowest_first = sorted(found, key=lambda each: each.last_line - each.first_line)

    def __iter__(self) -> Iterator[Directive]:
        return iter(self._narrowest_first)

    def ignores(self, first_line: int, last_line: int, operator: str | None = None) -> bool:
        """Whether these lines are ignored altogether, or for the mutation `operator`."""
        return any(
            each.word == "ignore" and (not each.operators or operator in each.operators)
            for each in self._governing(first_line, last_line)
        )

    def override(self, spans: list[tuple[int, int]]) -> Directive | None:
        """The narrowest directive that gives a label to any of these spans of lines."""
        governing = {each for span in spans for each in self._governing(*span)}
        return next((d for d in self._narrowest_first if d.label and d in governing), None)

    def _governing(self, first_line: int, last_line: int) -> Iterator[Directive]:
        for each in self._narrowest_first:
            if each.first_line <= last_line and first_line <= each.last_line:
                yield each


def _read(source: Source) -> Iterator[Directive]:
    lines = source.text.split("\n")
    definitions = _definitions_by_header_line(source.tree)
    code = source.tree.body[ast.get_docstring(source.tree) is not None :]
    first_code_line = _first_line(code[0]) if code else len(lines) + 1
    for comment in _comments(source.text):
        match = _DIRECTIVE.search(comment.string)
        if not match:
            continue
        line = subject = comment.start[0]
        while subject < len(lines) and lines[subject - 1].lstrip().startswith("#"):
            subject += 1
        if subject in definitions:
            span = definitions[subject]
        elif line < first_code_line:
            span = 1, len(lines)
        else:
            while subject < len(lines) and lines[subject - 1].lstrip()[:1] in ("", "#"):
                subject += 1
            span = definitions.get(subject, (subject, subject))
        listed = _OPERATOR_LIST.match(match[2])
        operators = listed[1].replace(",", " ").split() if listed else []
        yield Directive(match[1], frozenset(operators), line, *span)


def _comments(text: str) -> Iterator[tokenize.TokenInfo]:
    # Syntax newer than our tokenizer may stop it early; the comments before that still count.
    with suppress(tokenize.TokenError, SyntaxError):
        for token in tokenize.generate_tokens(io.StringIO(text).readline):
            if token.type == tokenize.COMMENT:
                yield token


def _first_line(statement: ast.stmt) -> int:
    return statement_lines(statement)[0]


def _definitions_by_header_line(tree: ast.Module) -> dict[int, tuple[int, int]]:
    spans = {}
    for node in ast.walk(tree):
        if isinstance(node, _DEFINITIONS):
            first, last = statement_lines(node)
            # A signature may end with a line that holds only its closing bracket.
            last = max(last, _first_line(node.body[0]) - 1) if last > node.lineno else last
            spans.update(dict.fromkeys(range(first, last + 1), (first, node.end_lineno or last)))
    return spans
