"""The mutants of a Go project."""

from collections.abc import Callable, Iterator, Sequence

from tree_sitter import Node

from gaze.languages.go.directives import Directives
from gaze.languages.go.functions import declarations
from gaze.languages.go.layout import Layout
from gaze.languages.go.operators import control, expressions, statements
from gaze.languages.go.operators.chains import Chains
from gaze.languages.go.operators.change import Change, part, parts
from gaze.languages.go.operators.logs import logs_and_stops, only_logs
from gaze.languages.go.operators.names import Names
from gaze.languages.go.source import Source, SourceCache, descendants, first_line, last_line, text
from gaze.languages.mutants import Call, Candidate, chosen
from gaze.languages.spreading import spread
from gaze.model.mutant import MODULE_LEVEL, Mutations
from gaze.model.taxonomy import Label

_EDITORS: dict[str, tuple[Callable[[Node, Names], Iterator[Change]], ...]] = {
    "binary_expression": (expressions.binary,),
    "unary_expression": (expressions.unary,),
    "call_expression": (control.recursion,),
    "assignment_statement": (statements.assignment, statements.deletion),
    "if_statement": (control.branch,),
    "for_statement": (control.loop,),
    **dict.fromkeys(("true", "false"), (expressions.boolean,)),
    **dict.fromkeys(("int_literal", "float_literal"), (expressions.numbers,)),
    **dict.fromkeys(
        ("inc_statement", "dec_statement"), (statements.increment, statements.deletion)
    ),
    **dict.fromkeys(("break_statement", "continue_statement"), (control.jump,)),
    **dict.fromkeys(control.CASES, (control.case,)),
    **dict.fromkeys(
        ("expression_statement", "send_statement", "defer_statement", "go_statement"),
        (statements.deletion,),
    ),
}
_STATEMENT_ENDINGS = ("_statement", "_declaration", "_spec", "_case")
_ONLY_A_CALL = ("expression_statement", "defer_statement", "go_statement")
_BRACKETS = {"call_expression": "()", "index_expression": "[]"}
_BODIES = ("consequence", "body")

Lines = tuple[int, int]


def mutants(
    files: Sequence[str],
    layout: Layout,
    sources: SourceCache,
    ignored_calls: Sequence[str],
    operators: frozenset[str] | None,
) -> list[Mutations]:
    """The mutants of each file, by position. None selects every operator."""
    # Every source, so that the mutants of a file do not depend on which others are measured.
    chains = Chains(filter(None, map(sources.get, layout.sources)))

    def of_file(file: str) -> Mutations:
        if not (source := sources.get(file)):
            return Mutations([], sources.diagnostics_of([file]))
        directives = Directives(source)
        candidates = _candidates(source, directives, chains)
        calls = _calls(source) if ignored_calls else ()
        ignored = [call for call in calls if call.matches(ignored_calls)]
        found = chosen("go", file, source.raw, candidates, directives, ignored, operators)
        return Mutations(list(found), [*directives.mistakes(file), *sources.diagnostics_of([file])])

    return spread(of_file, sources.sizes(files), Mutations)


def _candidates(source: Source, directives: Directives, chains: Chains) -> Iterator[Candidate]:
    raw, functions, names = source.raw, declarations(source), Names(source.root)
    for top in source.root.named_children:
        if top.has_error:
            continue
        inner = [f for f in functions if top.start_byte <= f.node.start_byte < top.end_byte]
        line, counted_to = first_line(top), top.start_byte
        changes = _changes(top, names, directives, chains, raw)
        for change, lines in sorted(changes, key=lambda each: each[0].subject or each[0].start):
            operator, start, end, new, description, subject = change.spaced(raw)
            subject = subject or start
            line, counted_to = line + raw.count(b"\n", counted_to, subject), subject
            holders = (f.name for f in inner if f.node.start_byte <= start < f.node.end_byte)
            function = next(holders, MODULE_LEVEL)
            yield Candidate(operator, start, end, new, description, function, line, lines, subject)


def _changes(
    top: Node, names: Names, directives: Directives, chains: Chains, raw: bytes
) -> Iterator[tuple[Change, Lines]]:
    """Each with the lines of its statement."""
    pending = [(top, _header_lines(top))]
    while pending:
        node, lines = pending.pop()
        if node.type.endswith(_STATEMENT_ENDINGS):
            lines = _header_lines(node)
        is_promised = directives.label(*lines) is Label.CONTRACTUAL
        if node.type == "array_type" or (only_logs(node, names) and not is_promised):
            continue
        for editor in _EDITORS.get(node.type, ()):
            for change in editor(node, names):
                yield change, lines
        if node.type == "call_expression":
            yield from ((change, lines) for change in chains.drop(node, names, raw))
        if is_promised or not logs_and_stops(node, names):
            pending += [(child, lines) for child in reversed(node.named_children)]


def _header_lines(statement: Node) -> Lines:
    """Without the statements that it holds."""
    if statement.type.endswith(("_case", "switch_statement", "select_statement")):
        return first_line(statement), first_line(statement)
    body = next(filter(None, map(statement.child_by_field_name, _BODIES)), None)
    return first_line(statement), first_line(body) if body else last_line(statement)


def _calls(source: Source) -> Iterator[Call]:
    for node in descendants(source.root):
        if node.type == "call_expression" and node.parent and not node.has_error:
            function = part(node, "function")
            before = function.child_by_field_name("operand") or function
            statement = node.parent.start_byte if node.parent.type in _ONLY_A_CALL else None
            yield Call(_spelling(function), range(before.end_byte, node.end_byte), statement)


def _spelling(node: Node) -> str:
    steps = []
    while node.type in ("selector_expression", *_BRACKETS):
        field = node.child_by_field_name("field")
        steps.append(f".{text(field)}" if field else _BRACKETS[node.type])
        node = parts(node)[0]
    return (text(node) if node.type == "identifier" else "") + "".join(reversed(steps))
