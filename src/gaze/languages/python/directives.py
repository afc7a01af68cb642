"""`# gaze: contract`, `# gaze: incidental` and `# gaze: ignore [operators]` comments."""

import ast
import io
import re
import tokenize
from collections.abc import Iterator
from contextlib import suppress

from gaze.languages.directives import WORDS, Directive, FileDirectives, listed_operators
from gaze.languages.python.source import Source, statement_lines

_DIRECTIVE = re.compile(rf"#\s*gaze:\s*{WORDS}(.*)")
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


class Directives(FileDirectives):
    prefix = "# gaze: "

    def __init__(self, source: Source) -> None:
        super().__init__(_read(source) if "gaze:" in source.text else ())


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
        yield Directive(match[1], listed_operators(match[2]), line, *span)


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
