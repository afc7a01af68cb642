"""Changes to objects that outlive the call: the receiver, arguments, globals and closures."""

import ast
from collections.abc import Iterator
from functools import partial

from gaze.languages.findings import RESULT_IS_USED, Finding, Parts
from gaze.languages.python.effects.flow import leaves
from gaze.languages.python.effects.kinds import Kind, qualified
from gaze.languages.python.effects.near_misses import (
    Skip,
    is_void,
    parts_of,
    parts_of_arguments,
    probes_of,
)
from gaze.languages.python.effects.step import RUNTIME, Step
from gaze.languages.python.effects.values import (
    ELEMENT,
    UNTOLD,
    Place,
    Provenance,
    Root,
    literal_text,
)
from gaze.languages.python.outline import FunctionScope
from gaze.model.code import Breaks, Probe
from gaze.model.taxonomy import EffectType as Type

_ADDING = frozenset(
    {"append", "appendleft", "extend", "extendleft", "insert", "add", "update", "setdefault"}
    | {"__setitem__", "__setattr__", "setattr", "setitem", "heappush", "insort"}
)
_MUTATING_METHODS = (_ADDING - {"setattr", "setitem", "heappush", "insort"}) | {
    *("pop", "popleft", "popitem", "remove", "discard", "clear", "sort", "reverse", "rotate"),
    *("move_to_end", "subtract", "difference_update", "intersection_update"),
    *("symmetric_difference_update", "__delitem__", "__delattr__"),
}
_MUTATING_FUNCTIONS = frozenset(
    [
        *qualified("builtins", "setattr delattr"),
        *qualified("heapq", "heappush heappop heapify heapreplace heappushpop"),
        *qualified("bisect", "insort insort_left insort_right"),
        *qualified("operator", "setitem delitem"),
        *("random.shuffle", "functools.update_wrapper"),
    ]
)
_BY_ATTRIBUTE_NAME = frozenset({"setattr", "delattr", "__setattr__", "__delattr__"})
_COLLECTIONS = {
    Kind.LIST: Type.SLICE_MUTATION,
    Kind.DICT: Type.MAP_MUTATION,
    Kind.CONTAINER: Type.CONTAINER_MUTATION,
}
_SHARED_STATE = {
    "os.environ": Type.ENV_VAR_MUTATION,
    "os.environb": Type.ENV_VAR_MUTATION,
    "sys.argv": Type.GLOBAL_MUTATION,
    "flask.session": Type.HTTP_RESPONSE_WRITE,
    **dict.fromkeys(qualified("sys", "path modules meta_path path_hooks"), Type.IMPORT_SIDE_EFFECT),
}
_CLASS_MACHINERY = frozenset({"__class__", "__bases__", "__code__", "__defaults__"})
_DESCRIPTOR_METHODS = frozenset({"__get__", "__set__", "__delete__", "__set_name__"})
_PICKLING = ("__reduce__", "__reduce_ex__", "__getstate__")
_SKIPS = "left as it was"
_CONSTRUCTORS = ("__init__", "__post_init__", "__new__")


def stored(step: Step, statement: ast.stmt) -> Iterator[Finding]:
    for target in _targets(statement):
        if finding := _store(step, target):
            yield finding


def mutated(step: Step, call: ast.Call) -> Finding | None:
    """A call that changes the object that it is made on, or its first argument."""
    found = _subject(step, call)
    if found is None:
        return None
    name, subject, is_argument = found
    value = step.values.of(subject)
    if value.place is None:
        return None
    place, kind = value.place, None
    arguments = call.args[is_argument:]
    if name in _BY_ATTRIBUTE_NAME and arguments:
        attribute = literal_text(arguments[0])
        kind = _type_of_change(step, value, attribute or ELEMENT, rebinds=True)
        if attribute:
            place = place.then(attribute)
        elif kind is Type.POINTER_ARG_MUTATION:
            kind = Type.REFLECTION_MUTATION
    else:
        kind = _type_of_change(step, value, ELEMENT, rebinds=False)

    def unchanged() -> Probe:
        if step.is_discarded(call):
            return Probe(step.skip(call).edit, _SKIPS)
        # The caller still gets its value, from a copy that is thrown away.
        return step.wrap(call.func, "on_copy", _SKIPS, is_argument)

    probes: Parts = lambda: Breaks([unchanged()])  # noqa: E731
    if not step.is_discarded(call) and step.values.facts.lookup.named(call.func, step.scope):
        probes = RESULT_IS_USED  # A copy of the object may share what the method changes.
    elif name in _ADDING and step.is_discarded(call):
        if name == "update" and call.keywords:
            probes = parts_of_arguments(step, call, place.target, call.keywords)
        elif arguments and not isinstance(arguments[-1], ast.Starred):
            is_store = name.strip("_").startswith("set")
            skip = Skip(unchanged, is_store and step.scope.node.name not in _CONSTRUCTORS)
            probes = parts_of(step, arguments[-1], place.target, skip)
    return _finding(kind, place, probes) if kind else None


def changed(step: Step, subject: ast.expr, attribute: str) -> Finding | None:
    """A change that a callee makes to `subject`, or to its `attribute`. It has no probes yet."""
    value = step.values.of(subject)
    kind = _type_of_change(step, value, attribute or ELEMENT, rebinds=bool(attribute))
    place = value.place and value.place.then(attribute or ELEMENT)
    return _finding(kind, place, "") if kind and place else None


def is_private(scope: FunctionScope, finding: Finding) -> bool:
    """Whether it concerns state that tests see only through what the object does."""
    if finding.type is Type.RETURN_VALUE:
        return scope.node.name in _PICKLING
    is_own = finding.type in (Type.RECEIVER_MUTATION, Type.GLOBAL_MUTATION)
    return (is_own or finding.type is Type.CALLBACK_INVOCATION) and _is_hidden(
        scope, finding.target
    )


def _is_hidden(scope: FunctionScope, target: str) -> bool:
    names = target.split(".")
    if names[0] == scope.receiver and scope.owner:
        names += [scope.owner.node.name] + ["_"] * (len(names) == 1)
    return any(name.startswith("_") for name in names)


def _targets(statement: ast.stmt) -> Iterator[ast.expr]:
    match statement:
        case ast.Assign(targets=targets) | ast.Delete(targets=targets):
            pass
        case ast.AnnAssign(value=None):
            return
        case ast.With(items=items) | ast.AsyncWith(items=items):
            targets = [item.optional_vars for item in items if item.optional_vars]
        case _:
            targets = [statement.target]  # type: ignore[attr-defined]
    for target in targets:
        yield from leaves(target)


def _store(step: Step, target: ast.expr) -> Finding | None:
    if isinstance(target, ast.Name):
        return _store_to_name(step, target)
    if not isinstance(target, ast.Attribute | ast.Subscript):
        return None
    base = step.values.of(target.value)
    member = target.attr if isinstance(target, ast.Attribute) else ELEMENT
    kind = _type_of_change(step, base, member, rebinds=member != ELEMENT)
    if kind is None or base.place is None:
        return None

    place = base.place.then(member)
    proxy = partial(step.wrap, target.value, "storing")
    # A constructor that skips a store leaves no attribute at all, which mostly crashes.
    skip = Skip(partial(proxy, _SKIPS, "skip"), step.scope.node.name not in _CONSTRUCTORS)
    value = _sole_value(step.statement, target)
    if value and is_void(value) and _is_hidden(step.scope, place.target):
        # Nothing may ever read it, as in a dictionary that serves as a set.
        fill = partial(step.wrap, value, "alter", "not empty", "blunt")
        return _finding(kind, place, lambda: Breaks([skip.probe()], [fill()]))
    if value:
        return _finding(kind, place, parts_of(step, value, place.target, skip))
    if isinstance(step.statement, ast.Delete):
        return _finding(kind, place, lambda: Breaks([skip.probe()]))

    def edit(description: str, how: str, *more: object) -> Probe:
        return proxy(description, how, (), *more)

    is_chained = target in getattr(step.statement, "targets", ())
    origin = getattr(step.statement, "value", target) if is_chained else UNTOLD
    return _finding(kind, place, probes_of(step, origin, edit, skip))


def _sole_value(statement: ast.stmt, target: ast.expr) -> ast.expr | None:
    """What goes to `target` and nowhere else."""
    if getattr(statement, "targets", None) == [target] or getattr(statement, "target", 0) is target:
        return getattr(statement, "value", None)
    return None


def _store_to_name(step: Step, target: ast.Name) -> Finding | None:
    if step.values.is_local(target.id):
        return _extended_in_place(step, target)
    is_global = step.scope.declared[target.id] is ast.Global
    skip = partial(step.replace, target, f"{RUNTIME}.storing(None, 'skip').name", _SKIPS)
    value = _sole_value(step.statement, target)
    probes: Parts = lambda: Breaks([skip()])  # noqa: E731
    if value:
        probes = parts_of(step, value, target.id, Skip(skip, is_near_miss=True))
    kind = Type.GLOBAL_MUTATION if is_global else Type.CLOSURE_CAPTURE_MUTATION
    return _finding(kind, Place(Root.GLOBAL if is_global else Root.CLOSURE, target.id), probes)


def _extended_in_place(step: Step, target: ast.Name) -> Finding | None:
    """`items += more` changes a list in place, but only rebinds a number or a string."""
    statement, value = step.statement, step.values.of(target)
    if not (isinstance(statement, ast.AugAssign) and value.place and value.kind in _COLLECTIONS):
        return None
    kind = _type_of_change(step, value, ELEMENT, rebinds=False)
    if kind is None or not isinstance(statement.op, ast.Add | ast.BitOr | ast.Sub):
        return None
    skip = Skip(partial(step.wrap, statement.value, "emptied", _SKIPS))
    return _finding(kind, value.place, parts_of(step, statement.value, value.place.target, skip))


def _subject(step: Step, call: ast.Call) -> tuple[str, ast.expr, bool] | None:
    """The mutator's name, the object that it changes, and whether that is the first argument."""
    function = step.bound_default(call.func) or call.func
    imported = step.values.of(function).imported
    first = call.args[0] if call.args and not isinstance(call.args[0], ast.Starred) else None
    if imported in _MUTATING_FUNCTIONS and imported and first:
        return imported.rpartition(".")[2], first, True
    if not isinstance(function, ast.Attribute) or function.attr not in _MUTATING_METHODS:
        return None
    if _is_class(step, function.value):
        takes_instance = function.attr.startswith("__") or _is_receiver(step, first)
        takes_instance = takes_instance or (imported or "").startswith("builtins.")
        return (function.attr, first, True) if first and takes_instance else None
    return (function.attr, function.value, False) if function is call.func else None


def _is_receiver(step: Step, node: ast.expr | None) -> bool:
    return isinstance(node, ast.Name) and node.id == step.scope.receiver


def _is_class(step: Step, node: ast.expr) -> bool:
    place = step.values.of(node).place
    if place is None or place.root not in (Root.GLOBAL, Root.IMPORT):
        return False
    name = place.dotted.rpartition(".")[2].lstrip("_")
    return place.name.startswith("builtins.") or (name[:1].isupper() and not name.isupper())


def _type_of_change(step: Step, base: Provenance, member: str, *, rebinds: bool) -> Type | None:
    """The type of changing `member` of `base`; `rebinds` if the member is an attribute."""
    place = base.place
    if place is None:
        return None
    if member in _CLASS_MACHINERY:
        return Type.METAPROGRAMMING_MUTATION
    if place.root is Root.IMPORT:
        return _type_of_foreign_change(step, place, rebinds=rebinds)
    if place.root is Root.ARGUMENT:
        if step.scope.node.name in _DESCRIPTOR_METHODS:
            return Type.DESCRIPTOR_EFFECT
        is_whole = base.kind in _COLLECTIONS and not place.path and not rebinds
        return _COLLECTIONS[base.kind] if base.kind and is_whole else Type.POINTER_ARG_MUTATION
    if place.root is Root.RECEIVER:
        return Type.RECEIVER_MUTATION
    return Type.GLOBAL_MUTATION if place.root is Root.GLOBAL else Type.CLOSURE_CAPTURE_MUTATION


def _type_of_foreign_change(step: Step, place: Place, *, rebinds: bool) -> Type | None:
    dotted, modules = place.dotted, step.values.facts.modules
    if dotted in _SHARED_STATE:
        return _SHARED_STATE[dotted]
    is_ours = any(dotted == module or dotted.startswith(module + ".") for module in modules)
    if rebinds:
        return Type.GLOBAL_MUTATION if is_ours else Type.MONKEY_PATCH
    # `os.remove(path)` and `numpy.append(a, b)` are functions of a module, not changes to it.
    return Type.GLOBAL_MUTATION if is_ours and dotted not in modules else None


def _finding(kind: Type, place: Place, probes: Parts) -> Finding:
    target = place.target
    if place.root is Root.ARGUMENT:
        description = f"changes its argument {target}"
        hint = f"after the call, compare {target} with == to its exact value"
    elif place.root is Root.RECEIVER:
        description = f"changes {target}"
        hint = f"after the call, compare {target}, or what shows it, with == to its exact value"
    elif kind is Type.HTTP_RESPONSE_WRITE:
        description = "changes the session"
        hint = "make the request within `with client:`, and compare what the session holds with =="
    else:
        owner = "the enclosing function's" if place.root is Root.CLOSURE else "the global"
        description = f"changes {owner} {target}"
        hint = f"after the call, compare {target}, or what depends on it, with =="
    return Finding(kind, target, description, hint, probes)
