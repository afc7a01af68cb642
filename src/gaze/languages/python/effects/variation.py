"""Tells that a value is made from the clock or from chance, though two quick runs may agree."""

import ast

from gaze.languages.python.effects.kinds import qualified
from gaze.languages.python.effects.values import ProjectFacts
from gaze.languages.python.lookup import method_around
from gaze.languages.python.outline import FunctionScope

Sources = tuple[tuple[str, str], ...]
"""Each is a module and a dotted name in it, by which an observer sees whether it is patched."""

_VARYING = frozenset(
    [
        *qualified("time", "time time_ns monotonic monotonic_ns perf_counter perf_counter_ns"),
        *qualified("datetime", "datetime.now datetime.utcnow datetime.today date.today"),
        *qualified("random", "random randint randrange uniform getrandbits randbytes gauss"),
        *qualified("random", "choice choices sample"),
        *qualified("secrets", "token_hex token_bytes token_urlsafe choice randbelow randbits"),
        *qualified("uuid", "uuid1 uuid4 uuid6 uuid7"),
        *qualified("os", "urandom getpid"),
        *qualified("tempfile", "mkdtemp mktemp"),
        "django.utils.timezone.now",
    ]
)
_CONVERSIONS = frozenset(
    [*qualified("builtins", "int float str bytes round abs hex format list tuple"), "pathlib.Path"]
)
# What a test can work out for itself.
_STEADY_ENOUGH = frozenset({"year", "month", "tzinfo", "version"})
_DEEPEST = 6


def sources_of(
    node: ast.expr, scope: FunctionScope, facts: ProjectFacts, depth: int = 0
) -> Sources:
    """Empty unless the value is certain to come from one."""

    def of_any(*nodes: ast.expr) -> Sources:
        return tuple(each for node in nodes for each in sources_of(node, scope, facts, depth))

    def of_all(givers: list[tuple[ast.expr | None, FunctionScope]]) -> Sources:
        if depth > _DEEPEST:
            return ()
        found = [sources_of(each, home, facts, depth + 1) if each else () for each, home in givers]
        return tuple(dict.fromkeys(sum(found, ()))) if all(found) else ()

    match node:
        case ast.Call(func=func) if (dotted := scope.resolve(func)) in _VARYING:
            return _source(func, dotted, scope, facts)
        case ast.Call(func=func, args=given) if scope.resolve(func) in _CONVERSIONS:
            return of_any(*given)
        case ast.Call(func=ast.Attribute(value=ast.Constant()), args=given):
            return of_any(*given)
        case ast.Call(func=func):
            callee = facts.lookup.named(func, scope)
            if isinstance(callee, FunctionScope):
                returns = (each for each in callee.statements if isinstance(each, ast.Return))
                return of_all([(each.value, callee) for each in returns])
            return of_any(func.value) if isinstance(func, ast.Attribute) else ()
        case ast.Name(id=name) if name in scope.bound and name not in scope.parameters:
            return of_all(_given_to(node, [scope]))
        case ast.Attribute(value=base, attr=name) if name not in _STEADY_ENOUGH:
            method = method_around(scope)
            if method and method.owner and getattr(base, "id", None) == method.receiver:
                family = facts.hierarchy.lineage(method.owner)
                return of_all(_given_to(node, [each for one in family for each in one.methods]))
            return of_any(base)
        case ast.BinOp(left=left, right=right):
            return of_any(left, right)
        case ast.JoinedStr(values=pieces):
            return of_any(*pieces)
        case ast.FormattedValue(value=inner) | ast.Subscript(value=inner) | ast.Await(value=inner):
            return of_any(inner)
        case ast.ListComp(elt=inner) | ast.GeneratorExp(elt=inner):
            return of_any(inner)
    return ()


def _source(func: ast.expr, dotted: str, scope: FunctionScope, facts: ProjectFacts) -> Sources:
    outline, spelled = facts.lookup.outline_of(scope), ast.unparse(func)
    if scope.home_of(spelled.partition(".")[0]) is not outline.top:
        module, _, spelled = dotted.partition(".")
        return ((module, spelled),)
    underneath = [("datetime", "datetime.now")] if dotted.startswith("django.") else []
    return ((outline.module, spelled), *underneath)


def _given_to(
    target: ast.Name | ast.Attribute, scopes: list[FunctionScope]
) -> list[tuple[ast.expr | None, FunctionScope]]:
    """All that is stored there; None for what is not plainly assigned."""
    name = target.id if isinstance(target, ast.Name) else f".{target.attr}"
    return [
        (statement.value if _assigns(statement, node) else None, scope)  # type: ignore[attr-defined]
        for scope in scopes
        for statement, node in scope.stores.get(name, ())
    ]


def _assigns(statement: ast.stmt, target: ast.AST) -> bool:
    if isinstance(statement, ast.AnnAssign):
        return statement.target is target
    return isinstance(statement, ast.Assign) and target in statement.targets
