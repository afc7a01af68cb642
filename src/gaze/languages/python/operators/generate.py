"""The mutants of a Python project."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from gaze.languages.mutants import Candidate, chosen
from gaze.languages.python.directives import Directives
from gaze.languages.python.effects.values import read_outlines
from gaze.languages.python.layout import Layout
from gaze.languages.python.operators.calls import calls_in
from gaze.languages.python.operators.incidental import Incidental
from gaze.languages.python.operators.walk import Walk
from gaze.languages.python.outline import Outline
from gaze.languages.python.source import SourceCache, deep_recursion
from gaze.languages.spreading import spread
from gaze.model.errors import Diagnostic
from gaze.model.mutant import Mutations
from gaze.model.taxonomy import Label


def mutants(
    files: Sequence[str],
    layout: Layout,
    sources: SourceCache,
    ignored_calls: Sequence[str],
    operators: frozenset[str] | None,
) -> list[Mutations]:
    """The mutants of each file, by position. None selects every operator."""
    with deep_recursion():
        outlines, facts = read_outlines(layout, sources)
        incidental, parsed = Incidental(facts), {each.source.file: each for each in outlines}

        def of_file(file: str) -> Mutations:
            if not (outline := parsed.get(file)):
                return Mutations([], sources.diagnostics_of([file]))
            source, directives = outline.source, Directives(outline.source)
            walk = Walk(outline, directives, incidental)
            calls = calls_in(source.tree, walk.text) if ignored_calls else ()
            ignored = [call for call in calls if call.matches(ignored_calls)]
            candidates = _candidates(walk)
            found = chosen("python", file, source.raw, candidates, directives, ignored, operators)
            notes = [*directives.mistakes(file), *_skipped(outline, walk, directives)]
            return Mutations(list(found), notes)

        return spread(of_file, sources.sizes(files), Mutations)


def _candidates(walk: Walk) -> Iterator[Candidate]:
    for change, operator, function, lines in sorted(walk.proposals, key=lambda p: p.change.start):
        line = walk.text.line_at(change.start)
        yield Candidate(operator, *change, function, line, lines, change.start)


def _skipped(outline: Outline, walk: Walk, directives: Directives) -> Iterator[Diagnostic]:
    file, last_line = outline.source.file, outline.source.text.count("\n") + 1
    regions = walk.dormant + [
        ((each.first_line, each.last_line), f"marked `# gaze: {each.word}`")
        for each in directives
        if each.label is Label.INCIDENTAL or (each.word == "ignore" and not each.operators)
    ]
    for lines, reason in regions:
        if lines == (1, last_line):
            yield Diagnostic("not-mutated", f"Not mutated, as it is {reason}: this file.", file)
            return
    by_reason: defaultdict[str, list[tuple[int, str]]] = defaultdict(list)
    for scope in outline.functions:
        line, end = scope.node.lineno, scope.node.end_lineno or 0
        reasons = (reason for (first, last), reason in regions if first <= line <= end <= last)
        if why := next(reasons, None):
            by_reason[why].append((line, scope.name))
    for reason, functions in by_reason.items():
        names = ", ".join(name for _, name in functions)
        message = f"Not mutated, as it is {reason}: {names}."
        yield Diagnostic("not-mutated", message, file, functions[0][0])
