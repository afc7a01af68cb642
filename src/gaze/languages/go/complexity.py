"""Cyclomatic complexity, by gocyclo's rules."""

from tree_sitter import Node

from gaze.languages.go.signatures import part
from gaze.languages.go.source import descendants

_BRANCHES = {"if_statement", "for_statement", "expression_case", "type_case", "communication_case"}


def complexity(function: Node) -> int:
    return 1 + sum(
        node.type in _BRANCHES
        or (node.type == "binary_expression" and part(node, "operator").type in ("&&", "||"))
        for node in descendants(function)
    )
