"""From the chosen conditions to proposals, with the imports and parameters that they need."""

import ast
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import groupby

from gaze.fix.edits import LineEdit, Proposal
from gaze.fix.python.conditions import Condition
from gaze.fix.python.points import ERROR, OUTPUT, Routine
from gaze.fix.python.rewriting import Context, Rewriting
from gaze.fix.python.splicing import lines_edit
from gaze.fix.python.style import Style
from gaze.languages.python.source import Source

Imports = dict[Condition, list[tuple[str, str]]]


def proposals_for(
    chosen: Sequence[Condition],
    in_test_case: Collection[Routine],
    tests_of: Callable[[Routine], tuple[str, ...]],
    width: int,
) -> Iterator[tuple[Proposal, Condition]]:
    """`chosen` is in the order of the places."""
    for source, in_file in groupby(chosen, lambda each: each.point.routine.source):
        style = Style(source, width)
        edits: dict[Condition, list[LineEdit]] = {}
        imports: Imports = {}
        for routine, own in groupby(in_file, lambda each: each.point.routine):
            uses_methods = routine in in_test_case and style.uses_methods(routine.node)
            context = Context(style, uses_methods, _taken(routine))
            edits |= _written(routine, conditions := list(own), context)
            for each in conditions:
                is_missing = each in context.needs_pytest and not _imports_pytest(source)
                imports[each] = [*each.imports, *[("pytest", "")] * is_missing]
        importing = _importing(source, imports, width)
        for each, own_edits in edits.items():
            needed = dict.fromkeys(importing[module] for module, _ in imports[each])
            all_edits = (*needed, *_unimporting(each), *own_edits)
            yield Proposal(source.file, all_edits, tests_of(each.point.routine)), each


def _taken(routine: Routine) -> set[str]:
    """Its own variables, and whatever else it names."""
    nodes = [*ast.walk(routine.node), *routine.source.tree.body]
    nodes += (alias for node in routine.source.tree.body for alias in getattr(node, "names", ()))
    names = {getattr(node, field, "") for node in nodes for field in ("id", "name", "asname")}
    return names | {node.arg for node in nodes if isinstance(node, ast.arg)}


def _written(
    routine: Routine, conditions: Sequence[Condition], context: Context
) -> dict[Condition, list[LineEdit]]:
    widening = next((each for each in conditions if each.column), None)
    listening = [each for each in conditions if OUTPUT in each.operands]
    listening = [each for each in listening if each.point.capture not in routine.parameters]
    header, column = [], None
    if widening:
        word = re.findall(r"(?<=\.)[a-z]\w*|$", widening.subject)[-2:][0]
        context.column = context.free("expected", word and f"expected_{word}", "wanted")
        column = context.column, list(map(context.style.quoted, widening.column))
    if names := [*filter(None, [context.column]), *["capsys"] * bool(listening)]:
        from gaze.fix.python.headers import with_parameters

        header = [with_parameters(routine, names, column, context.style.width)]
    return {
        each: [*header * (each is widening or each in listening), *edits]
        for point, own in groupby(conditions, lambda each: each.point)
        for each, edits in Rewriting(point, list(own), context).edits()
    }


def _imports_pytest(source: Source) -> bool:
    imports = (node for node in source.tree.body if isinstance(node, ast.Import))
    return any((a.asname or a.name) == "pytest" for node in imports for a in node.names)


def _importing(source: Source, imports: Imports, width: int) -> dict[str, LineEdit]:
    names: dict[str, set[str]] = defaultdict(set)
    for module, name in (each for some in imports.values() for each in some):
        names[module].update(filter(None, [name]))
    if not names:
        return {}
    # LibCST takes a third of a second to import.
    from gaze.fix.python.headers import importing

    return {module: importing(source, module, own, width) for module, own in names.items()}


def _unimporting(condition: Condition) -> Iterator[LineEdit]:
    """The import of `suppress`, if its only use is being replaced."""
    source, call = condition.point.routine.source, condition.point.expectation
    if not (call and condition.point.swallows and ERROR in condition.operands):
        return
    lines = source.text.split("\n")
    name = source.segment(call.func).partition(".")[0]
    for wording in ("from contextlib import suppress", "import contextlib"):
        if wording in lines and wording.endswith(name) and source.text.count(name) == 2:
            at = lines.index(wording)
            is_own_group = (not at or not lines[at - 1]) and not lines[at + 1]
            is_own_group = is_own_group and _imports_pytest(source)  # Or that import goes there.
            yield lines_edit(source, at + 1, 1 + is_own_group, "")
