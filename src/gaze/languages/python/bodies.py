"""Where the bodies of a file's outermost functions are."""

import ast

from gaze.languages.python.source import Source
from gaze.languages.python.worker.marks import Definition, mark_of, outside_functions
from gaze.model.code import Body


def outermost_bodies(source: Source) -> list[Body]:
    bodies = []
    for node, classes in outside_functions(source.tree):
        if isinstance(node, Definition):
            opening = source.span(node.body[0])
            # A docstring is not part of the body: it may be a test, or be read at import.
            start = opening[ast.get_docstring(node, clean=False) is not None]
            lines = node.body[0].lineno, node.end_lineno or node.lineno
            mark = mark_of(source.file, classes, node.name)
            bodies.append(Body(*lines, start, source.span(node)[1], mark))
    return bodies
