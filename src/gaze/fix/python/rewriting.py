"""Writes the chosen conditions of one point into its test."""

import ast
import builtins
import keyword
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from gaze.fix.edits import LineEdit
from gaze.fix.python import operands, wording
from gaze.fix.python.conditions import PLACEHOLDER, Condition
from gaze.fix.python.folding import folded
from gaze.fix.python.points import ERROR, OUTPUT, Point
from gaze.fix.python.splicing import Splice, indentation, line_end, lines_edit, replacement, spliced
from gaze.fix.python.style import Style
from gaze.languages.python.assertion_spans import called_name

_PRIMARY = ast.Name | ast.Attribute | ast.Subscript | ast.Call | ast.List | ast.Dict | ast.Tuple
_LOOSE = ast.Compare | ast.BoolOp | ast.IfExp | ast.Lambda | ast.NamedExpr


@dataclass
class Context:
    """What the points of one function have in common."""

    style: Style
    uses_methods: bool
    taken: set[str]
    """Names that a new variable cannot have."""
    column: str = ""
    """The name of the new parameter that holds the expected value."""
    needs_pytest: set[Condition] = field(default_factory=set)

    def free(self, *wishes: str, besides: Sequence[str] = ()) -> str:
        names = (*filter(None, wishes), *(f"{wishes[-1]}{n}" for n in range(2, 99)))
        used = {*self.taken, *besides, *dir(builtins), *keyword.kwlist}
        return next(name for name in names if name not in used and name.isidentifier())


def supersedes(condition: Condition) -> bool:
    """Whether it can stand in place of the statement, which then has no more to do or to check."""
    point, statement = condition.point, condition.point.statement
    tested = operands.tested(statement)
    if condition.relation == "called":
        weaker = ["assert_called()", *["assert_called_once()"] * ("_once" in condition.expected)]
        return ast.unparse(statement) in (f"{condition.subject}.{each}" for each in weaker)
    if not tested or point.expectation:
        return False
    said = [condition.subject, condition.expected]
    values = [leaf for leaf in operands.statement_leaves(tested) if not operands.is_literal(leaf)]
    used = [point.operands[n] for n in (*condition.operands, *said) if n in point.operands]
    inside = {node for each in used for node in ast.walk(each)}
    if not operands.is_check(statement):
        if operands.tests_type(tested) and tested not in used:
            return False
        return bool(used) and all(leaf in inside or isinstance(leaf, ast.Name) for leaf in values)
    has_more = isinstance(statement, ast.Expr) and not _is_bare_call(statement, tested)
    if has_more or operands.tests_type(tested) or condition.subject not in point.operands:
        return False
    subject, pair = point.operands[condition.subject], operands.pair_of(tested)
    if pair and condition.relation in ("==", "is") and said == list(map(point.name_of, pair)):
        is_equality = isinstance(tested, ast.Compare) and isinstance(tested.ops[0], ast.Eq)
        return is_equality or any(map(operands.is_literal, pair))
    if operands.tests_only_presence(tested):
        return values == [subject]
    # Whatever held of the old value holds of an equal one.
    is_fixed = condition.relation in ("==", "is") and condition.expected not in point.routine.words
    return is_fixed and all(_is_derived(leaf, subject) for leaf in values)


def cost_of_rewriting(condition: Condition) -> float:
    """It is best to mend a line, and worst to need a new variable."""
    if supersedes(condition):
        return -0.4
    nodes = filter(None, map(condition.point.operands.get, condition.operands))
    return 0 if all(map(operands.is_repeatable, nodes)) else 0.4


def _is_bare_call(statement: ast.Expr, tested: ast.expr) -> bool:
    """One of unittest's plain assertions, with no message."""
    assert isinstance(statement.value, ast.Call)
    given, known = statement.value.args, set(ast.walk(tested))
    is_plain = not isinstance(tested, ast.Tuple) and not statement.value.keywords
    return is_plain and known.issuperset(given)


def _is_derived(leaf: ast.expr, subject: ast.expr) -> bool:
    match leaf:
        case _ if ast.dump(leaf) == ast.dump(subject):
            return leaf is subject or operands.is_repeatable(leaf)
        case ast.Call(ast.Name("len"), [inner]):
            return inner is subject
        case ast.Call(ast.Attribute(inner, "startswith" | "endswith"), [ast.Constant()]):
            return inner is subject
    return False


class Rewriting:
    def __init__(self, point: Point, conditions: Sequence[Condition], context: Context) -> None:
        self._point, self._conditions, self._context = point, conditions, context
        self._source, self._statement = point.routine.source, point.statement
        self._indent = indentation(self._source, self._statement)
        self._bound: dict[str, str] = {}
        """The text that stands for each operand that has a variable."""

    def edits(self) -> Iterator[tuple[Condition, list[LineEdit]]]:
        """For each condition, ending with the edit that holds its assertion."""
        main = next((c for c in self._conditions if c.is_narrowing), None)
        if any(ERROR in each.operands for each in self._conditions):
            shared = [self._expecting(main)]
        else:
            main = next(filter(self._reads_well, filter(supersedes, self._conditions)), None)
            shared = self._restated(main)
        source, end = self._source, line_end(self._source, self._statement)
        after = (self._statement.end_lineno or 0) + 1
        if end == len(source.raw) and not any(e.line + e.removed == after for e in shared):
            shared.insert(0, replacement(source, (end, end, "")))
        reading = self._reading_output(after)
        for each in self._conditions:
            if each is main:
                yield each, shared
            else:
                line = lines_edit(source, after, 0, f"{self._indent}{self._said(each)}\n")
                yield each, [*shared, *reading * (OUTPUT in each.operands), line]

    def _reads_well(self, condition: Condition) -> bool:
        """A dropped result gets a variable, unless all of it is asserted on one line."""
        statement = self._statement
        if operands.is_check(statement) or not isinstance(statement, ast.Expr):
            return True
        if not isinstance(statement.value, ast.Call | ast.Await):
            return True
        is_whole = self._point.operands.get(condition.subject) is statement.value
        return is_whole and "\n" not in self._said(condition)

    def _reading_output(self, line: int) -> list[LineEdit]:
        self._bound[OUTPUT] = call = f"{self._point.capture}.readouterr()"
        if sum(OUTPUT in each.operands for each in self._conditions) < 2:
            return []
        self._bound[OUTPUT] = name = self._context.free("captured")
        return [lines_edit(self._source, line, 0, f"{self._indent}{name} = {call}\n")]

    def _restated(self, main: Condition | None) -> list[LineEdit]:
        """The statement, after variables for what is needed again, and with `main` in its place."""
        statement, lines = self._statement, []
        tested = operands.tested(statement)
        leaves = operands.statement_leaves(tested) if tested else []
        for name, node in self._to_bind(main, leaves):
            hint = next((each.name for each in self._conditions if name in each.subject), "")
            getter = called_name(node).partition("get_")[2] if isinstance(node, ast.Call) else ""
            variable = self._context.free(getter, hint, "result", besides=[*self._bound.values()])
            lines.append(self._folded(f"{variable} = {self._text(node)}"))
            self._bound[name] = variable
        bound = [self._point.operands[name] for name in self._bound]
        is_spent = all(
            n in bound or isinstance(n, ast.Name) or operands.is_literal(n) for n in leaves
        )
        if main:
            lines.append(self._said(main, getattr(statement, "msg", None)))
        elif lines and (operands.is_check(statement) or not is_spent):
            lines.append(self._rejoined(self._text(statement)))
        text = f"\n{self._indent}".join(lines)
        return [replacement(self._source, (*self._source.span(statement), text))] * bool(lines)

    def _to_bind(
        self, main: Condition | None, leaves: Sequence[ast.expr]
    ) -> list[tuple[str, ast.expr]]:
        """In the order in which they are computed, which must not change."""
        point, span = self._point, self._source.span
        names = {name for each in self._conditions if each is not main for name in each.operands}
        nodes = [point.operands[name] for name in names if name in point.operands]
        nodes = [node for node in nodes if not operands.is_repeatable(node)]
        last = max((span(node)[0] for node in nodes), default=0)
        nodes += [n for n in leaves if span(n)[1] <= last and not operands.is_repeatable(n)]
        ordered = sorted(set(nodes), key=lambda node: (span(node)[1], -span(node)[0]))
        return [(point.name_of(node), node) for node in ordered]

    def _expecting(self, narrower: Condition | None) -> LineEdit:
        """Expect a narrower class, and name the exception if it is looked at."""
        source, statement, call = self._source, self._statement, self._point.expectation
        is_named = any(ERROR in each.operands for each in self._conditions if each is not narrower)
        splices: list[Splice] = []
        if call and not self._point.swallows:
            has_methods = called_name(call).startswith("assert")
            splices += [(*source.span(call.args[0]), narrower.expected)] if narrower else []
            end = source.span(call)[1]
        else:
            assert narrower
            has_methods = self._context.uses_methods
            self._context.needs_pytest.update([] if has_methods else self._conditions)
            text = f"{'self.assertRaises' if has_methods else 'pytest.raises'}({narrower.expected})"
            if isinstance(statement, ast.Try):
                start = source.span(statement)[0]
                end = source.raw.index(b":", start)
                splices.append(
                    (line_end(source, statement.body[-1]), line_end(source, statement), "")
                )
                splices.append((start, end, f"with {text}"))
            else:
                assert call
                end = source.span(call)[1]
                splices.append((*source.span(call), text))
        if is_named:
            items = (each for each in getattr(statement, "items", ()) if each.context_expr is call)
            variable = next((each.optional_vars for each in items), None)
            name = source.segment(variable) if variable else self._new_name(has_methods)
            splices.append((end, end, "" if variable else f" as {name}"))
            self._bound[ERROR] = f"{name}.{'exception' if has_methods else 'value'}"
        return replacement(source, *splices)

    def _new_name(self, has_methods: bool) -> str:
        usual = re.search(r"[rR]aises\(.*\) as (\w+):", self._source.text)
        return self._context.free(usual[1] if usual else "", "caught" if has_methods else "excinfo")

    def _text(self, node: ast.expr | ast.stmt) -> str:
        """As it is written, but for the variables. It can stand without the brackets around it."""
        known, span = self._point.operands, self._source.span
        splices = [(*span(known[n]), text) for n, text in self._bound.items() if n in known]
        text = spliced(self._source, *span(node), splices)
        try:
            ast.parse(text)
        except SyntaxError:
            return f"({text})"
        return text

    def _said(self, condition: Condition, message: ast.expr | None = None) -> str:
        context, relation = self._context, condition.relation
        subject = self._filled(condition.subject, relation)
        expected = (
            context.column if condition.column else self._filled(condition.expected, relation)
        )
        is_flat = relation != "approx" or expected[0] not in "[({"
        if context.uses_methods and is_flat and not isinstance(self._statement, ast.Assert):
            is_swapped = context.style.puts_expected_first and not condition.is_claim
            return self._rejoined(wording.with_method(subject, relation, expected, is_swapped))
        approx = "approx" if "approx" in context.style.names else "pytest.approx"
        context.needs_pytest.update([condition] * (relation == "approx" and "." in approx))
        text = wording.with_assert(subject, relation, expected, approx)
        return f"{text}, {self._text(message)}" if message else self._rejoined(text)

    def _filled(self, code: str, relation: str) -> str:
        code = self._context.style.quoted(code)

        def operand(found: re.Match[str]) -> str:
            node = self._point.operands.get(found[0])
            if found[0] in self._bound or not node:
                return self._bound.get(found[0], found[0])
            is_negation = isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not)
            is_loose = (isinstance(node, _LOOSE) or is_negation) and relation != "true"
            is_owner = code[found.end() : found.end() + 1] in (".", "[")
            is_bracketed = (is_owner and not isinstance(node, _PRIMARY)) or is_loose
            return f"({self._text(node)})" if is_bracketed else self._text(node)

        return PLACEHOLDER.sub(operand, code)

    def _rejoined(self, text: str) -> str:
        """What was folded for the old line is folded anew, unless comments or commas hold it."""
        if "\n" in text and not re.search(
            r"#|,\s*\n\s*[)\]}]|'''|\"\"\"|\\\n|['\"]\n\s*\w?['\"]", text
        ):
            text = re.sub(r"\s*\n\s*", " ", re.sub(r"(?<=[(\[{])\n\s*|\n\s*(?=[.)\]}])", "", text))
        return self._folded(text)

    def _folded(self, text: str) -> str:
        return folded(text, self._indent, self._context.style.width)
