"""Let the project's interpreter parse syntax that is newer than ours."""

import ast
import marshal
import subprocess
from functools import cache
from pathlib import Path
from typing import Any

_SCRIPT = Path(__file__).parent / "worker" / "dump_tree.py"
_TIMEOUT_SECONDS = 60


def parse_with(python: Path, text: str) -> ast.Module | None:
    """The tree of `text`, or None if `python` cannot run. Raises the SyntaxError that it finds."""
    try:
        finished = subprocess.run(
            [python, "-I", "-S", _SCRIPT],
            input=text.encode(),
            capture_output=True,
            timeout=_TIMEOUT_SECONDS,
            check=True,
        )
        answer = marshal.loads(finished.stdout)
    except (OSError, subprocess.SubprocessError, EOFError, ValueError):
        return None
    if isinstance(answer, dict):
        raise SyntaxError(answer["message"], ("", answer["line"], 0, ""))
    nodes = [_node_class(name, base, fields)() for name, base, fields, _ in answer]

    def restore(value: Any) -> Any:
        if isinstance(value, list):
            return [restore(item) for item in value]
        return nodes[value[0]] if isinstance(value, tuple) else value

    for node, (*_, values) in zip(nodes, answer, strict=True):
        for name, value in values.items():
            setattr(node, name, restore(value))
    tree: ast.Module = nodes[0]
    return tree


@cache
def _node_class(name: str, base: str, fields: tuple[str, ...]) -> Any:
    known = getattr(ast, name, None)
    kind: Any = known or type(name, (getattr(ast, base, ast.AST),), {"_fields": fields})
    # Calling the class would warn about the fields that are filled in afterwards.
    return lambda: kind.__new__(kind)
