"""The mutants of a Python project."""

from collections import defaultdict
from collections.abc import Iterator

from gaze.languages.python.directives import Directives
from gaze.languages.python.effects.values import ProjectFacts
from gaze.languages.python.hierarchy import Hierarchy
from gaze.languages.python.layout import Layout
from gaze.languages.python.operators.incidental import Incidental
from gaze.languages.python.operators.walk import Walk
from gaze.languages.python.outline import Outline
from gaze.languages.python.source import SourceCache, deep_recursion
from gaze.model.code import Edit
from gaze.model.errors import Diagnostic
from gaze.model.mutant import OPERATORS, Mutant, MutantIds, Mutations
from gaze.model.project import Project
from gaze.model.taxonomy import Label


def mutants(
    project: Project, layout: Layout, sources: SourceCache, operators: frozenset[str] | None
) -> Mutations:
    """The mutants of the measured files, by file and position. None selects every operator."""
    measured = frozenset(layout.measured)
    selected = frozenset(OPERATORS) if operators is None else operators
    found = Mutations([], [])
    with deep_recursion():
        # Base classes in other files count, so that measuring less changes no mutant.
        parsed = filter(None, map(sources.get, sorted(measured.union(layout.sources))))
        outlines = [Outline(source, layout.modules[source.file]) for source in parsed]
        facts = ProjectFacts(Hierarchy(outlines), frozenset(each.module for each in outlines))
        incidental = Incidental(facts)
        found.diagnostics += [each for each in sources.diagnostics if each.file in measured]
        for outline in outlines:
            if outline.source.file in measured:
                directives = Directives(outline.source)
                walk = Walk(outline, directives, incidental)
                found.mutants += _chosen(walk, directives, selected)
                found.diagnostics += directives.unknown_operators(
                    outline.source.file, "# gaze: ignore"
                )
                found.diagnostics += _skipped(outline, walk, directives)
    return found


def _chosen(walk: Walk, directives: Directives, selected: frozenset[str]) -> Iterator[Mutant]:
    file, ids = walk.text.source.file, MutantIds()
    has_directives = any(directives)
    seen: set[tuple[int, int, bytes]] = set()
    for proposal in sorted(walk.proposals, key=lambda each: each.change.start):
        (start, end, text, description), operator, function, lines = proposal
        # Given before choosing, so that ignoring one mutant renames no other.
        old = walk.text.raw[start:end]
        mutant_id = ids.next(file, function, operator, old, text)
        line = walk.text.line_at(start)
        # A comment at either end of a statement covers it all; one in between, only its line.
        is_ignored = has_directives and directives.spares({line, *lines}, operator)
        # Forcing `not True` to `True` is the same edit as dropping the `not`.
        essence = (start, end - len(text), b"") if old.endswith(text) else (start, end, text)
        if operator in selected and not is_ignored and essence not in seen:
            seen.add(essence)
            edit = Edit(file, start, end, text, *lines)
            yield Mutant(mutant_id, "python", file, line, function, operator, description, edit)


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
        line = scope.node.lineno
        reasons = (reason for (first, last), reason in regions if first <= line <= last)
        if why := next(reasons, None):
            by_reason[why].append((line, scope.name))
    for reason, functions in by_reason.items():
        names = ", ".join(name for _, name in functions)
        message = f"Not mutated, as it is {reason}: {names}."
        yield Diagnostic("not-mutated", message, file, functions[0][0])
