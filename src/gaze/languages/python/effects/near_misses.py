"""The probes of a value, part by part. What they do is in `worker/boot/_gaze_probe`."""

import ast
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import NamedTuple

from gaze.languages.findings import Probes, ValueProbes
from gaze.languages.python.effects.kinds import PAGE_MAKERS, qualified
from gaze.languages.python.effects.records import joined, members
from gaze.languages.python.effects.step import Step, spelled
from gaze.languages.python.effects.values import UNTOLD, Member
from gaze.languages.python.effects.variation import Sources, sources_of
from gaze.model.code import Breaks, Probe, Strictness

Editor = Callable[..., Probe]
"""Takes a description, and then the options of the runtime's `alter`."""

OTHER_TEXT = "with other text"
_DESCRIPTIONS = {
    "higher": "slightly different",
    "lower": "slightly different another way",
    "middle": "with a character in the middle changed",
    "text": OTHER_TEXT,
    "unsteady": "different for equal objects",
    "blunt": "replaced by None",
    "foreign": "replaced by an unrelated object",
}
_ANY_WAY = {
    "truth": "negated",
    "member": "replaced by another member",
    "class": "replaced by another class",
    "page": OTHER_TEXT,
    "redirect": "with another location",
    "response": "with another status and body",
    "instance": "with other values in it",
    "object": "with other values in it",
}
_BY_KIND = {
    "higher": _ANY_WAY
    | {
        "integer": "one higher",
        "number": "a little higher",
        "date": "a day later",
        "text": "with its last character changed",
        "sequence": "with one element changed",
        "void": "changed where it is not None or empty",
    },
    "lower": _ANY_WAY
    | {
        "integer": "one lower",
        "number": "a little lower",
        "date": "a day earlier",
        "text": "with its first character changed",
        "sequence": "with one element more or fewer",
    },
}
_ENOUGH = {"higher": Strictness.SHAPE, "text": Strictness.TEXT}
"""Where it is the only near miss, what notices it."""
_TESTS = frozenset(qualified("builtins", "bool isinstance issubclass callable hasattr any all"))
_COLLECTIONS = frozenset({"list", "dict", "set", "tuple", "deque", "OrderedDict", "Counter"})
_TEXT_METHODS = frozenset({"format", "join"})
# They tune how a call is made, and are not what it says.
_SETTINGS = frozenset({"timeout", "block", "stacklevel", "exc_info", "verify", "stream"})


class Skip(NamedTuple):
    probe: Callable[[], Probe]
    is_near_miss: bool = False
    """The target may already hold the value, so that a test which pins it can miss the skip."""


def parts_of(
    step: Step, node: ast.expr, name: str, skip: Skip | None = None, way: str | None = None
) -> Mapping[str, Probes]:
    """`name` is that of the whole. `way` is the only near miss of a value without members."""
    found = members(step.values, node)
    way = way if len(found) == 1 else None
    return _named(step, [(_shown(name, each.name), each) for each in found], skip, way)


def parts_of_arguments(
    step: Step, call: ast.Call, name: str, given: Iterable[ast.expr | ast.keyword] | None = None
) -> Mapping[str, Probes]:
    """Of those that are `given`, or all. Empty if there is nothing to break."""
    skip = Skip(partial(step.skip, call)) if step.is_discarded(call) else None
    named, is_spread = [], False
    arguments: list[ast.expr | ast.keyword] = [*call.args, *call.keywords]
    for argument in arguments if given is None else given:
        label = argument.arg if isinstance(argument, ast.keyword) else spelled(argument)
        value = argument.value if isinstance(argument, ast.keyword) else argument
        if label is None or isinstance(value, ast.Starred):
            is_spread = True
        elif label not in _SETTINGS:
            found = members(step.values, value)
            is_variable = isinstance(argument, ast.keyword | ast.Name)
            for each in found:
                is_bare = each.name and not is_variable
                own = spelled(each.origin) if each.name[:1] == "[" else each.name
                named.append((own if is_bare else joined(label, each.name), each))
    if named:
        # That the call was made says nothing even of a flag.
        parts = _named(step, named, skip, None).items()
        return {key: each._replace(needs=each.needs and Strictness.VALUE) for key, each in parts}
    if is_spread:
        return {name: partial(with_other_arguments, step, call)}
    return {name: lambda: Breaks([step.skip(call)])} if skip else {}


def with_other_arguments(step: Step, call: ast.Call, way: str = "higher") -> Breaks:
    """Changes them all at once."""
    wrap, is_awaited = partial(step.wrap, call.func, "passing"), step.is_awaited(call)
    # In `Base.__init__(self, size)`, the receiver is no choice of the caller's.
    kept = int(bool(call.args) and getattr(call.args[0], "id", "") == step.scope.receiver)
    changed = wrap(
        OTHER_TEXT if way == "text" else "with other arguments",
        way,
        is_awaited,
        kept * (way != "text"),
    )
    skipped = [step.skip(call)] if step.is_discarded(call) else []
    return Breaks([changed], skipped, is_pinned_by_crash=True)


def probes_of(
    step: Step, origin: ast.expr, edit: Editor, skip: Skip | None = None, way: str | None = None
) -> ValueProbes:
    """Of one part, which `origin` gives its value."""
    ways = [way] if way else _ways(step, origin)
    sources = sources_of(origin, step.scope, step.values.facts)
    needs = Strictness.TYPE if sources else _ENOUGH.get(" ".join(ways), Strictness.VALUE)
    is_operand = isinstance(step.statement, ast.AugAssign) and origin is step.statement.value
    make = partial(_breaks, origin, edit, skip, ways, sources, is_operand)
    return ValueProbes(make, Strictness.SHAPE if is_void(origin) else needs)


def _breaks(
    origin: ast.expr,
    edit: Editor,
    skip: Skip | None,
    ways: list[str],
    sources: Sources,
    is_operand: bool,
) -> Breaks:
    """Each near miss costs a run of the tests, so only those that can differ are made."""

    def probe(how: str, description: str | None = None) -> Probe:
        made = edit(description or _DESCRIPTIONS[how], how)
        return Probe(made.edit, made.description, _BY_KIND.get(how, {}))

    skipped = [skip.probe()] if skip else []
    last = skipped if skip and skip.is_near_miss else []
    if is_void(origin):
        is_none = getattr(origin, "value", 0) is None
        return Breaks([probe("blunt", "not None" if is_none else "not empty"), *last], skipped)
    near, observer = [*map(probe, ways), *last], edit("", "observe", sources).edit
    if is_operand and skipped:
        return Breaks(near, skipped, observer)  # To add None would crash whatever the tests do.
    blunt = [probe("blunt"), *(skipped or [probe("foreign")])]
    return Breaks(near, blunt, observer, edit("", "tripwire").edit)


def is_text(node: ast.expr) -> bool:
    match node:
        case ast.JoinedStr() | ast.Constant(value=str()):
            return True
        case ast.BinOp(left=left, op=ast.Add() | ast.Mod(), right=right):
            return is_text(left) or is_text(right)
        case ast.Call(func=ast.Attribute(value=ast.Constant(), attr=method)):
            return method in _TEXT_METHODS
    return False


def is_page(step: Step, node: ast.expr) -> bool:
    return isinstance(node, ast.Call) and step.scope.resolve(node.func) in PAGE_MAKERS


def _named(
    step: Step, named: list[tuple[str, Member]], skip: Skip | None, way: str | None
) -> dict[str, ValueProbes]:
    parts = {}
    counts: Counter[str] = Counter()
    for name, member in named:
        counts[name] += 1
        unique = name if counts[name] == 1 else f"{name} #{counts[name]}"
        edit = partial(_altered, step, member)
        probes, at = probes_of(step, member.origin, edit, skip, way), member.origin
        if len(named) > 1 and at is not UNTOLD:
            span = (at.lineno, at.col_offset, at.end_lineno or 0, at.end_col_offset or 0)
            probes = probes._replace(origin=span)
        parts[unique] = probes
        skip = skip and skip._replace(is_near_miss=False)
    return parts


def _altered(step: Step, member: Member, description: str, how: str, *more: object) -> Probe:
    return step.wrap(member.node, "alter", description, how, member.path, *more)


def _shown(whole: str, member: str) -> str:
    """A result's field goes by its own name."""
    is_field = whole in ("result", "items") and member[:1] not in ("", "[")
    return member if is_field else joined(whole, member)


def is_void(node: ast.expr) -> bool:
    match node:
        case ast.Constant(value=None | "" | b"") | ast.Dict(keys=[]):
            return True
        case ast.List(elts=[]) | ast.Tuple(elts=[]):
            return True
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name), args=[], keywords=[]):
            return name in _COLLECTIONS
    return False


def _ways(step: Step, node: ast.expr) -> list[str]:
    match node:
        case ast.Constant(value=bool()) | ast.UnaryOp(op=ast.Not()) | ast.Compare():
            return ["higher"]
        case ast.Name(id="NotImplemented"):
            return ["higher"]
        case ast.Call(func=func) if step.scope.resolve(func) in _TESTS:
            return ["higher"]
    if is_page(step, node):
        return ["text"]
    return ["higher", "lower", "middle"] if is_text(node) else ["higher", "lower"]
