"""Recognises statements that only log, which no test should have to pin down."""

import re

from tree_sitter import Node

from gaze.languages.go.operators.change import part, parts, statements_of
from gaze.languages.go.operators.names import Names
from gaze.languages.go.source import text

_PACKAGE = re.compile(r"(.*/)?(log|slog|logrus|glog|klog|zap)(/v\d+)?")
_LOGGER = re.compile(r"(^|_)(log|logger)$|[a-z]Log(ger)?$|^Log(ger)?$")
_LOGGER_TYPE = re.compile(r"\*?\w+\.(Sugared)?Logger")
_WRITES = re.compile(
    r"(Trace|Debug|Info|Warn|Warning|Error|Print|Log|Msg)(f|ln|w|S|Context|Attrs)?"
)
_STOPS = re.compile(r"(Fatal|Panic)(f|ln|w)?")


def only_logs(node: Node, names: Names) -> bool:
    """A call to a logger, or an `if` that holds nothing else."""
    if node.type == "if_statement":
        body = statements_of(part(node, "consequence"))
        is_plain = not any(map(node.child_by_field_name, ("initializer", "alternative")))
        return is_plain and bool(body) and all(only_logs(each, names) for each in body)
    methods = _logger_methods(node, names)
    return any(map(_WRITES.fullmatch, methods)) and not any(map(_STOPS.fullmatch, methods))


def logs_and_stops(node: Node, names: Names) -> bool:
    """Such as `log.Fatal`, whose wording is incidental though the call is not."""
    return any(map(_STOPS.fullmatch, _logger_methods(node, names)))


def _logger_methods(statement: Node, names: Names) -> list[str]:
    """What a chain such as `s.log.With(k, v).Info(m)` selects, if it starts at a logger."""
    if statement.type not in ("expression_statement", "defer_statement"):
        return []
    node, selected = parts(statement)[0], []
    while node.type in ("call_expression", "selector_expression"):
        if node.type == "selector_expression":
            selected.append(text(part(node, "field")))
        node = parts(node)[0]
    binding = names.binding(node)
    if binding and binding.import_path:
        return selected if _PACKAGE.fullmatch(binding.import_path) else []
    has_logger_type = binding and _LOGGER_TYPE.fullmatch(text(binding.type))
    is_named_so = any(map(_LOGGER.search, [text(node), *selected[1:]]))
    return selected if has_logger_type or is_named_so else []
