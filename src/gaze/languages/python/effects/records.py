"""Splits a value into the members that the function decides: elements, keys and fields."""

import ast
from collections.abc import Iterator
from types import EllipsisType

from gaze.languages.python.effects.kinds import RESPONSE_MAKERS, qualified
from gaze.languages.python.effects.values import UNTOLD, Member, Path, Values, literal_text
from gaze.languages.python.outline import ClassScope, FunctionScope

_WITH_KEYS = frozenset({"builtins.dict", "collections.OrderedDict"})
_WITH_FIELDS = frozenset(
    {"types.SimpleNamespace", "argparse.Namespace", "dataclasses.replace", "copy.replace"}
    | {*qualified("attrs", "evolve"), "attr.evolve", "msgspec.structs.replace"}
)
_SERIALISERS = frozenset({"json.dumps", "yaml.dump", "yaml.safe_dump"})
_RESPONSE_ARGUMENTS = ("body", "status", "headers")
_SETTINGS = frozenset({"safe", "mimetype", "media_type", "encoder", "json_dumps_params"})

_HIDDEN = "_"
"""In place of an attribute that no test should read. It shows only in what the whole does."""

_Child = tuple[str, Path | None, ast.expr]
"""A name, the way there from the finished value if it can be told, and what gives it."""


def members(values: Values, node: ast.expr) -> list[Member]:
    """A value with no members of its own is its only one, and has no name."""
    held = values.of(node).members if isinstance(node, ast.Name) else ()
    if any(each.name for each in held):
        return [each._replace(node=node, path=each.address or ()) for each in held]
    if isinstance(node, ast.IfExp):
        branches = [*members(values, node.body), *members(values, node.orelse)]
        return branches if any(each.name for each in branches) else [whole(node)]
    children = list(_children(values, node))
    found = [whole(node)] if any(way == (_HIDDEN,) for _, way, _ in children) else []
    for name, way, child in children:
        found += nested(name, way, members(values, child)) if way != (_HIDDEN,) else []
    if isinstance(node, ast.ListComp) and len(fields := members(values, node.elt)) > 1:
        return [whole(node), *nested("[]", (...,), fields)]
    return found or [whole(node)]


def whole(node: ast.expr) -> Member:
    return Member("", node, (), node, ())


def nested(name: str, way: Path | None, inner: list[Member]) -> list[Member]:
    return [
        each._replace(
            name=joined(name, each.name),
            address=None if way is None or each.address is None else (*way, *each.address),
        )
        for each in inner
    ]


def joined(outer: str, inner: str) -> str:
    return f"{outer}.{inner}" if outer and inner[:1] not in ("", "[") else outer + inner


def built(values: Values, node: ast.expr) -> tuple[Member, ...]:
    """What a variable that is given `node` is known to hold."""
    found = members(values, node)
    if len(found) > 1 and all(each.address is not None for each in found):
        return tuple(found)
    if isinstance(node, ast.Dict) and not node.keys:
        return ()
    is_one_field = len(found) == 1 and found[0].address
    return tuple(found) if is_one_field else (whole(node if _is_settled(node) else UNTOLD),)


def _is_settled(node: ast.expr) -> bool:
    """An empty collection is there to be filled."""
    match node:
        case ast.List() | ast.Call(func=ast.Name(id="list" | "dict" | "set")):
            return False
    return True


def extended(values: Values, statement: ast.stmt) -> Iterator[tuple[str, tuple[Member, ...]]]:
    """The variables whose members `statement` sets or removes, with what they then hold."""
    for target, value in _member_stores(statement):
        root, name, way = _way_to(target)
        if root is None or root not in values.locals or values.locals[root].place:
            continue
        known = values.locals[root].members
        if way is None:
            kept, new = [each for each in known if each.name], [whole(UNTOLD)]
        else:
            kept = [each for each in known if (each.address or ())[: len(way)] != way or not way]
            # What is linked to another object does not take on that object's members.
            is_link = isinstance(value, ast.Name) and way[-1:] != (...,)
            given = [whole(value)] if value and is_link else value and list(built(values, value))
            new = nested(name, way, given or [whole(UNTOLD)]) if value else []
        if way and way[-1] is ...:
            kept, new = [], [whole(UNTOLD), *(each for each in new if len(new) > 1)]
        yield root, tuple({each.name: each for each in (*kept, *new)}.values())


def _member_stores(statement: ast.stmt) -> Iterator[tuple[ast.expr, ast.expr | None]]:
    match statement:
        case ast.Assign(targets=targets, value=value):
            stores = (each for each in targets if isinstance(each, ast.Attribute | ast.Subscript))
            yield from ((each, value) for each in stores)
        case ast.AugAssign(target=ast.Attribute() | ast.Subscript() as target):
            yield target, target
        case ast.Delete(targets=targets):
            yield from ((each, None) for each in targets if isinstance(each, ast.Subscript))
        case ast.Expr(value=ast.Call(func=ast.Attribute(value=owner, attr=method)) as call):
            yield from _stores_by_method(owner, method, call)


def _stores_by_method(
    owner: ast.expr, method: str, call: ast.Call
) -> Iterator[tuple[ast.expr, ast.expr | None]]:
    match method, call.args:
        case "append", [value]:
            yield ast.Subscript(owner, ast.Constant(...)), value
        case "pop", [ast.Constant(value=str()) as key, *_]:
            yield ast.Subscript(owner, key), None
        case (("setdefault" | "add" | "set"), [key, value]):
            yield ast.Subscript(owner, key), value
        case "update", [ast.Dict(keys=keys, values=given)]:
            pairs = zip(keys, given, strict=True)
            yield from ((ast.Subscript(owner, key or each), each) for key, each in pairs)
        case "update", _:
            for each in call.keywords:
                key = ast.Constant(each.arg) if each.arg else each.value
                yield ast.Subscript(owner, key), each.value


def _way_to(target: ast.expr) -> tuple[str | None, str, Path | None]:
    """The variable that `target` is in, and the member's name and path; None if it is computed."""
    step: str | tuple[object] | EllipsisType | None = None
    match target:
        case ast.Name(id=root):
            return root, "", ()
        case ast.Attribute(value=base, attr=label):
            step = None if label.startswith("_") else label
        case ast.Subscript(value=base, slice=ast.Constant(value=key)):
            step, label = (..., "[]") if key is ... else ((key,), _key_name(key))
        case ast.Subscript(value=base):
            label = ""
        case _:
            return None, "", None
    variable, name, way = _way_to(base)
    return variable, joined(name, label), None if way is None or step is None else (*way, step)


def _key_name(key: object) -> str:
    return key if isinstance(key, str) and key.isprintable() and key else f"[{key!r}]"


def _children(values: Values, node: ast.expr) -> Iterator[_Child]:
    match node:
        case ast.Tuple(elts=items) if not any(isinstance(each, ast.Starred) for each in items):
            yield from ((f"[{index}]", ((index,),), each) for index, each in enumerate(items))
        case ast.Dict(keys=keys, values=given) if any(type(key) is ast.Constant for key in keys):
            for key, value in zip(keys, given, strict=True):
                if isinstance(key, ast.Constant):
                    yield _key_name(key.value), ((key.value,),), value
                elif key:
                    yield f"[{ast.unparse(key)}]", None, value
        case ast.Call():
            yield from _arguments(values, node)


def _arguments(values: Values, call: ast.Call) -> Iterator[_Child]:
    function = values.scope.resolve(call.func) or ""
    named = [(each.arg, each.value) for each in call.keywords if each.arg]
    made = values.facts.lookup.named(call.func, values.scope)
    if function in _WITH_KEYS:
        yield from ((name, ((name,),), value) for name, value in named)
    elif function in _WITH_FIELDS or getattr(call.func, "attr", "") == "_replace":
        yield from ((name, (name,), value) for name, value in named)
    elif any(isinstance(each, ast.Starred) for each in call.args):
        return
    elif function in _SERIALISERS and call.args and len(members(values, call.args[0])) > 1:
        yield "", None, call.args[0]
    elif function in RESPONSE_MAKERS:
        given = [*zip(_RESPONSE_ARGUMENTS, call.args, strict=False), *named]
        yield from ((name, None, value) for name, value in given if name not in _SETTINGS)
    elif fields := _fields(values, call.func, made):
        for name, value in (*zip(fields, call.args, strict=False), *named):
            attribute = fields.get(name, name)
            yield name, (attribute,) if attribute else None, value
    elif isinstance(made, ClassScope) and not call.args and not _is_error(values, made):
        yield from ((name, None, value) for name, value in named)


def _is_error(values: Values, made: ClassScope) -> bool:
    return values.facts.hierarchy.is_exception(made)


def _fields(values: Values, maker: ast.expr, made: object) -> dict[str, str | None]:
    """The parameters of a constructor, each with the attribute that plainly holds it."""
    if not isinstance(made, ClassScope):
        return _fields_of_named_tuple(values.scope, maker)
    constructor = values.facts.lookup.member(made, "__init__")
    if isinstance(constructor, FunctionScope):
        held = {
            each.value.id: target.attr
            for each in constructor.statements
            if isinstance(each, ast.Assign | ast.AnnAssign) and isinstance(each.value, ast.Name)
            for target in (each.targets if isinstance(each, ast.Assign) else [each.target])
            if isinstance(target, ast.Attribute)
        }
        for name, attribute in held.items():
            is_shown = values.facts.lookup.member(made, attribute.lstrip("_"))
            held[name] = _HIDDEN if attribute.startswith("_") and not is_shown else attribute
        return {name: held.get(name) for name in list(constructor.parameters)[1:]}
    is_keyed = any(
        each.endswith("TypedDict") for each in values.facts.hierarchy.imported_bases(made)
    )
    return {
        each.target.id: None if is_keyed else each.target.id
        for ancestor in reversed(values.facts.hierarchy.lineage(made))
        for each in ancestor.statements
        if isinstance(each, ast.AnnAssign) and isinstance(each.target, ast.Name)
        if "ClassVar" not in ast.unparse(each.annotation)
    }


def _fields_of_named_tuple(scope: FunctionScope, maker: ast.expr) -> dict[str, str | None]:
    home = scope.home_of(maker.id) if isinstance(maker, ast.Name) else None
    for statement in home.statements if home and not home.parent else ():
        match statement:
            case ast.Assign(
                targets=[ast.Name(id=name)], value=ast.Call(func=func, args=[_, names])
            ):
                is_it = name == getattr(maker, "id", "")
                if is_it and scope.resolve(func) == "collections.namedtuple":
                    texts = map(literal_text, getattr(names, "elts", [names]))
                    listed = " ".join(filter(None, texts)).replace(",", " ").split()
                    return {each: each for each in listed}
    return {}
