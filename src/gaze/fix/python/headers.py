"""Edits of what stands before the statements: imports, parameters, and a table of cases."""

import ast
import sys
from collections.abc import Collection, Sequence

import libcst as cst

from gaze.fix.edits import LineEdit
from gaze.fix.python.folding import folded
from gaze.fix.python.points import Routine
from gaze.fix.python.splicing import indentation, lines_edit, replacement
from gaze.languages.python.source import Source

_EMPTY = cst.Module([])


def _appended(items: Sequence[cst.CSTNodeT], new: cst.CSTNodeT, at: int) -> list[cst.CSTNodeT]:
    """The commas keep their places, and with them the layout."""
    commas = [getattr(each, "comma") for each in items]  # noqa: B009
    if items:
        between = commas[0] if items[1:] else cst.MaybeSentinel.DEFAULT
        commas.insert(len(commas) - 1, between)
    joined = [*items[:at], new, *items[at:]]
    return [each.with_changes(comma=c) for each, c in zip(joined, commas, strict=False)] or [new]


def with_parameters(
    routine: Routine, names: Sequence[str], column: tuple[str, Sequence[str]] | None, width: int
) -> LineEdit:
    """The function takes these further parameters, of which one may be a column of its table."""
    source, node = routine.source, routine.node
    indent, start = indentation(source, node), source.span(node)[0]
    inside = (each for each in ast.walk(node.args) if isinstance(each, ast.arg | ast.expr))
    end = source.raw.index(b")", max((source.span(each)[1] for each in inside), default=start)) + 1
    text = source.between(start, end).replace("\r\n", "\n")
    function = cst.ensure_type(cst.parse_statement(f"{text}: pass"), cst.FunctionDef)
    given = function.params.params
    for name in names:
        at = next((n for n, each in enumerate(given) if each.default), len(given))
        given = _appended(given, cst.Param(cst.Name(name)), at)
    function = function.with_changes(params=function.params.with_changes(params=given))
    code = _EMPTY.code_for_node(function).removesuffix(": pass\n")
    splices = [(start, end, folded(code, indent, width - 1))]
    if column and routine.table:
        call = routine.table.decorator
        code = _widened(source.segment(call).replace("\r\n", "\n"), routine.table.names, *column)
        splices.append((*source.span(call), folded(f"@{code}", indent, width)[1:]))
    return replacement(source, *splices)


def _widened(text: str, names: Sequence[str], name: str, cells: Sequence[str]) -> str:
    call = cst.ensure_type(cst.parse_expression(text), cst.Call)
    heading, table = call.args[0].value, call.args[1].value
    assert isinstance(table, cst.List | cst.Tuple)
    if isinstance(heading, cst.SimpleString):
        comma = "," if "," in heading.value and ", " not in heading.value else ", "
        value = heading.value[:-1].rstrip(", ") + comma + name + heading.value[-1]
        heading = heading.with_changes(value=value)
    else:
        quote = next(each for each in text if each in "\"'")
        heading = _with_cell(heading, f"{quote}{name}{quote}", False)
    rows = [
        row.with_changes(value=_with_cell(row.value, cell, len(names) == 1))
        for row, cell in zip(table.elements, cells, strict=True)
    ]
    first, second, *rest = call.args
    table = table.with_changes(elements=rows)
    given = first.with_changes(value=heading), second.with_changes(value=table), *rest
    return _EMPTY.code_for_node(call.with_changes(args=given))


def _with_cell(row: cst.BaseExpression, text: str, is_bare: bool) -> cst.BaseExpression:
    cell = cst.parse_expression(text)
    if isinstance(row, cst.Call) and _EMPTY.code_for_node(row.func).endswith("param"):
        at = sum(not each.keyword for each in row.args)
        return row.with_changes(args=_appended(row.args, cst.Arg(cell), at))
    if isinstance(row, cst.Tuple | cst.List) and not is_bare:
        elements = _appended(row.elements, cst.Element(cell), len(row.elements))
        return row.with_changes(elements=elements)
    return cst.Tuple([cst.Element(row), cst.Element(cell)])


def importing(source: Source, module: str, names: Collection[str], width: int) -> LineEdit:
    """With no names, the module itself is imported."""
    imports = [n for n in source.tree.body if isinstance(n, ast.Import | ast.ImportFrom)]
    same = [n for n in imports if isinstance(n, ast.ImportFrom) and _module(n) == module]
    is_one_a_line = len(same) > 1
    if names and same and not is_one_a_line and same[0].names[0].name != "*":
        text = source.segment(same[0]).replace("\r\n", "\n")
        parsed = cst.ensure_type(cst.parse_statement(text), cst.SimpleStatementLine)
        statement = cst.ensure_type(parsed.body[0], cst.ImportFrom)
        assert not isinstance(statement.names, cst.ImportStar)
        given = statement.names
        for name in sorted(names):
            at = sum(_order(each.evaluated_name) < _order(name) for each in given)
            given = _appended(given, cst.ImportAlias(cst.Name(name)), at)
        code = _EMPTY.code_for_node(statement.with_changes(names=given))
        if len(code) > width and "(" not in code:
            code = folded(code.replace(" import ", " import (") + ")", "", width)
        return replacement(source, (*source.span(same[0]), code))
    listed = sorted(names) if is_one_a_line else [", ".join(sorted(names))]
    text = "".join(
        f"from {module} import {n}\n" if n else f"import {module}\n" for n in listed or [""]
    )
    own = _group(module), bool(names), module, min(names, default="")
    earlier = [each for each in imports if _place(each) <= own]
    is_in_group = any(_place(each)[0] == own[0] for each in imports)
    later = imports[imports.index(earlier[-1]) + 1 :] if earlier else imports
    if earlier and (_place(earlier[-1])[0] == own[0] or not is_in_group or not later):
        return lines_edit(
            source, (earlier[-1].end_lineno or 0) + 1, 0, "\n" * (not is_in_group) + text
        )
    if later:
        return lines_edit(source, later[0].lineno, 0, text + "\n" * (not is_in_group))
    first = source.tree.body[bool(ast.get_docstring(source.tree))]
    line = min(each.lineno for each in (first, *getattr(first, "decorator_list", ())))
    return lines_edit(source, line, 0, text + "\n\n")


def _order(name: str) -> tuple[bool, bool, str]:
    """As isort has it: constants, classes, and the rest."""
    return not name.isupper(), not name[0].isupper(), name.lower()


def _module(node: ast.Import | ast.ImportFrom) -> str:
    if isinstance(node, ast.Import):
        return node.names[0].name
    return "." * node.level + (node.module or "")


def _group(module: str) -> int:
    top = module.partition(".")[0]
    if top in sys.stdlib_module_names:
        return int(top != "__future__")
    return 2 if top == "pytest" else 3 if top else 4


def _place(node: ast.Import | ast.ImportFrom) -> tuple[int, bool, str, str]:
    module = _module(node)
    return _group(module), isinstance(node, ast.ImportFrom), module, node.names[0].name
