"""Code that describes a program instead of running it: types, metadata and entry guards."""

import ast

from gaze.languages.python.effects.kinds import qualified
from gaze.languages.python.outline import Namespace

_TYPING = ("typing.", "typing_extensions.", "collections.abc.")
_TYPE_MAKERS = frozenset(
    {"TypeVar", "ParamSpec", "TypeVarTuple", "NewType", "NamedTuple", "TypedDict", "TypeAliasType"}
)
_BUILTIN_TYPES = frozenset(
    qualified("builtins", "int float complex bool str bytes list tuple dict set frozenset type")
)


def typing_name(node: ast.expr, space: Namespace) -> str | None:
    """`cast` for `typing.cast`, however it was imported."""
    dotted = space.resolve(node) or ""
    return dotted.rpartition(".")[2] if dotted.startswith(_TYPING) else None


def is_type(node: ast.AST, space: Namespace) -> bool:
    """Whether an expression spells or declares a type."""
    match node:
        case ast.Subscript(value=generic):
            return _names_a_type(generic, space)
        case ast.Call(func=function):
            is_record = space.resolve(function) == "collections.namedtuple" and not node.keywords
            return is_record or typing_name(function, space) in _TYPE_MAKERS
        case ast.BinOp(op=ast.BitOr(), left=left, right=right):
            return any(_names_a_type(each, space) or is_type(each, space) for each in (right, left))
    return False


def _names_a_type(node: ast.expr, space: Namespace) -> bool:
    if isinstance(node, ast.Constant):
        return node.value is None
    dotted = space.resolve(node) or ""
    return dotted in _BUILTIN_TYPES or dotted.startswith(_TYPING)


def is_declaration(statement: ast.stmt, space: Namespace) -> bool:
    match statement:
        case ast.Expr(value=ast.Constant()) | ast.Import() | ast.ImportFrom():
            return True
        case ast.AnnAssign(annotation=kind) if typing_name(kind, space) == "TypeAlias":
            return True
        case ast.Raise(exc=ast.Call(func=error) | (ast.Name() as error)):
            return space.resolve(error) == "builtins.NotImplementedError"
        case (
            ast.Assign(targets=[target])
            | ast.AnnAssign(target=target)
            | ast.AugAssign(target=target)
            | ast.Expr(value=ast.Call(func=ast.Attribute(value=ast.Name() as target)))
        ):
            return _is_metadata(target) or (
                isinstance(statement, ast.Assign) and _is_union(statement)
            )
    return type(statement).__name__ == "TypeAlias"


def _is_metadata(target: ast.expr) -> bool:
    if isinstance(target, ast.Attribute):
        return target.attr in ("__doc__", "__module__", "__annotations__")
    name = getattr(target, "id", "")
    return name == "TYPE_CHECKING" or (name.startswith("__") and name.endswith("__"))


def _is_union(statement: ast.Assign) -> bool:
    """`Shape = Circle | Square`, unlike `BOTH = READ | WRITE`, is an alias."""
    match statement:
        case ast.Assign(targets=[ast.Name(id=name)], value=ast.BinOp(op=ast.BitOr())):
            return name.lstrip("_")[:1].isupper() and not name.isupper()
    return False


def dormant_block(statement: ast.stmt, space: Namespace) -> tuple[list[ast.stmt], str] | None:
    """The block of an `if` that does not run when tests import the file, and why."""
    if not isinstance(statement, ast.If):
        return None
    test, block = statement.test, statement.body
    if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
        test, block = test.operand, statement.orelse
    match test:
        case ast.Compare(
            left=ast.Name(id="__name__"), ops=[ast.Eq()], comparators=[ast.Constant("__main__")]
        ):
            return block, 'under `if __name__ == "__main__"`'
    if "TYPE_CHECKING" in (typing_name(test, space), getattr(test, "id", None)):
        return block, "only for type checkers"
    return None


def asks_for_version(test: ast.expr, space: Namespace) -> bool:
    """One interpreter can only ever take one side of such a condition."""
    asked = test.left if isinstance(test, ast.Compare) else test
    asked = asked.value if isinstance(asked, ast.Subscript) else asked
    return (space.resolve(asked) or "").startswith("sys.version_info")
