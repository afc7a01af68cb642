"""Where the assertions of a test file are, so that a failure can be placed inside one or not."""

import ast

from gaze.languages.python.source import statement_lines

Span = tuple[int, int, bool]
"""First line, last line, and whether the assertion is about an exception or a warning."""

_EXPECTING = ("raises", "warns", "deprecated_call")
_BLOCKS = ("body", "orelse", "finalbody", "handlers", "cases")


def called_name(call: ast.Call) -> str:
    callee = call.func
    return callee.attr if isinstance(callee, ast.Attribute) else getattr(callee, "id", "")


def _is_expecting(name: str) -> bool:
    return name in _EXPECTING or name.replace("_", "").lower().startswith(
        ("assertraises", "assertwarns", "raisesgroup", "raisesexc")
    )


def _is_asserting(name: str) -> bool:
    return name.lstrip("_").startswith("assert") or name == "fail" or _is_expecting(name)


def assertion_spans(tree: ast.Module) -> list[Span]:
    spans: list[Span] = []
    pending: list[ast.AST] = list(tree.body)
    while pending:
        node = pending.pop()
        if isinstance(node, ast.Assert):
            spans.append((*statement_lines(node), False))
        elif isinstance(node, ast.With | ast.AsyncWith):
            if names := _asserting_calls([item.context_expr for item in node.items]):
                spans.append((node.lineno, node.end_lineno or 0, any(map(_is_expecting, names))))
        elif isinstance(node, ast.Expr | ast.Assign | ast.Return) and node.value:
            value = node.value.value if isinstance(node.value, ast.Await) else node.value
            if names := _asserting_calls([value]):
                spans.append((*statement_lines(node), _is_expecting(names[0])))
        for block in _BLOCKS:
            pending += getattr(node, block, ())
    return spans


def _asserting_calls(values: list[ast.expr]) -> list[str]:
    names = (called_name(value) for value in values if isinstance(value, ast.Call))
    return [name for name in names if _is_asserting(name)]
