"""Parse standard input and write its tree as a flat table, for an older Python to rebuild.

Each row is a node's class, base class, field names and values. A value that is a
one-element tuple is the number of another row.
"""

import ast
import marshal
import sys
import warnings

PORTABLE_MARSHAL_VERSION = 4


def flatten(tree: ast.AST) -> list[object]:
    nodes = [tree]

    def encode(value: object) -> object:
        if isinstance(value, list):
            return [encode(item) for item in value]
        if isinstance(value, ast.AST):
            nodes.append(value)
            return (len(nodes) - 1,)
        return value

    rows: list[object] = []
    for node in nodes:
        kind = type(node)
        names = (*kind._fields, *kind._attributes)
        values = {name: encode(getattr(node, name, None)) for name in names}
        rows.append((kind.__name__, kind.__mro__[1].__name__, kind._fields, values))
    return rows


def main() -> None:
    warnings.simplefilter("ignore")
    answer: object
    try:
        answer = flatten(ast.parse(sys.stdin.buffer.read().decode()))
    except SyntaxError as error:
        answer = {"message": error.msg, "line": error.lineno}
    sys.stdout.buffer.write(marshal.dumps(answer, PORTABLE_MARSHAL_VERSION))


if __name__ == "__main__":
    main()
