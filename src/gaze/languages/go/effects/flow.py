"""Walk a function in the order of its text, keeping track of what its variables stand for."""

from collections.abc import Callable, Iterator
from functools import partial

from tree_sitter import Node

from gaze.languages.go.declared_types import Type
from gaze.languages.go.effects.closures import closure_name
from gaze.languages.go.effects.step import Step
from gaze.languages.go.effects.values import Owner, Provenance, Values, Variable
from gaze.languages.go.effects.variation import Variation
from gaze.languages.go.outline import File
from gaze.languages.go.signatures import items, names, parameters, part
from gaze.languages.go.source import text

_CASES = ("expression_case", "type_case", "communication_case", "default_case")
_COMPOUND = ("if_statement", "for_statement", "expression_switch_statement")
_SCOPES = {*_CASES, *_COMPOUND, "type_switch_statement", "block", "func_literal"}
_BINDINGS = {
    *("short_var_declaration", "assignment_statement", "range_clause", "receive_statement"),
    *("var_spec", "const_spec", "type_spec"),
}
_STATEMENTS = ("_statement", "_declaration")


def steps(function: Node, file: File, variation: Variation) -> Iterator[tuple[Node, Step]]:
    """Every node of the body. Not recursive, since `else if` chains nest without limit."""
    values = Values(file)
    values.scopes.append({})
    _bind_signature(values, function, has_callers=True)
    body = part(function, "body")
    start = Step(values, variation, function, function, body)
    pending: list[tuple[Node, Step] | Callable[[], object]] = [
        (each, start) for each in reversed(body.named_children)
    ]
    while pending:
        task = pending.pop()
        if callable(task):
            task()
            continue
        node, step = task
        if node.type.endswith(_STATEMENTS):
            step = step.at(node)
        yield node, step
        if node.type in _BINDINGS:
            pending.append(partial(_bind, values, node, step.function))
        if node.type in _SCOPES:
            values.scopes.append({})
            pending.append(values.scopes.pop)
        if node.type == "func_literal":
            name = closure_name(step, node)
            step = Step(values, variation, function, node, step.statement, name)
            _bind_signature(values, node, has_callers=name is not None)
        elif node.type in _CASES and node.parent:
            _bind_switched(values, node, node.parent, step.function)
        pending += [(each, step) for each in reversed(node.named_children)]


def _bind_signature(values: Values, function: Node, *, has_callers: bool) -> None:
    owners = {"receiver": Owner.RECEIVER, "parameters": Owner.PARAMETER, "result": None}
    for field, owner in owners.items():
        for name, written, is_variadic in parameters(function, field):
            declared = Type(written, values.file, "slice" if is_variadic else "")
            value = Provenance(declared, owner if has_callers else None, name, root=declared)
            values.scopes[-1][name] = Variable(value, function, field == "result")


def _bind_switched(values: Values, case: Node, switch: Node, function: Node) -> None:
    for alias in items(switch.child_by_field_name("alias")):
        value = values.of(part(switch, "value"))
        if len(written := case.children_by_field_name("type")) == 1:
            value = value._replace(type=Type(written[0], values.file))
        values.scopes[-1][text(alias)] = Variable(value._replace(is_shared=False), function)


def _bind(values: Values, node: Node, function: Node) -> None:
    if node.type.endswith("_spec"):
        for name, value in zip(names(node), values.declared(node), strict=True):
            values.scopes[-1][name] = Variable(value._replace(is_shared=False), function)
        return
    left, right = items(node.child_by_field_name("left")), part(node, "right")
    if node.type == "range_clause":
        given = [Provenance(), values.of(right).element()]
    else:
        given = values.assigned(len(left), right)
    declares = any(each.type == ":=" for each in node.children)
    for target, value in zip(left, given, strict=False):
        name, copy = text(target), value._replace(is_shared=False)
        scope = values.scope_of(name)
        if declares and scope is not values.scopes[-1]:
            values.scopes[-1][name] = Variable(copy, function)
        elif scope and (declares or part(node, "operator").type == "="):
            old = scope[name].value
            # After a branch it may still be what it was before.
            if copy.owner or not old.owner or scope is values.scopes[-1]:
                scope[name] = scope[name]._replace(value=copy._replace(type=old.type or copy.type))
    if not declares and len(left) == len(items(right)):
        for target, stored in zip(left, items(right), strict=True):
            _publish(values, text(stored), values.of(target))


def _publish(values: Values, name: str, place: Provenance) -> None:
    """A local map, slice or pointer that is stored in shared memory is shared from then on."""
    scope = values.scope_of(name)
    if scope and place.owner and place.is_shared:
        value = scope[name].value
        if not value.owner and value.kind in ("map", "slice", "pointer", "channel"):
            alias = place._replace(type=value.type, is_shared=False)
            scope[name] = scope[name]._replace(value=alias)
