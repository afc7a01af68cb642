"""Tells a function literal that is handed out, such as a handler, from one that is a local tool."""

from tree_sitter import Node

from gaze.languages.go.effects.step import Step
from gaze.languages.go.signatures import items, parameters, part
from gaze.languages.go.source import descendants, text
from gaze.score.vocabulary import words

_WRAPPERS = (
    *("expression_list", "literal_element", "literal_value", "composite_literal"),
    *("unary_expression", "parenthesized_expression", "type_conversion_expression"),
)
_REGISTERING = {"handle", "handler", "use", "register", "on", "add", "set", "with", "new"}
_REQUESTS = ("ResponseWriter", ".Context", ".Ctx")


def closure_name(step: Step, literal: Node) -> str | None:
    """The field that holds it, or "closure". None if only its own function calls it."""
    if step.function != step.outermost and step.closure is None:
        return None
    return _name(step, literal, literal, may_follow=True)


def _name(step: Step, literal: Node, use: Node, may_follow: bool) -> str | None:
    user = use.parent
    while user and user.type in _WRAPPERS:
        use, user = user, user.parent
    match user.type if user else "":
        case "return_statement":
            return "closure"
        case "keyed_element" if user:
            key = text(items(user)[0])
            return key if key.isidentifier() else "closure"
        case "argument_list" if user and user.parent:
            return "closure" if _is_kept_by(step, user.parent, literal) else None
        case "assignment_statement" | "short_var_declaration" if user and may_follow:
            target = next(iter(items(part(user, "left"))), user)
            if target.type == "selector_expression":
                return text(part(target, "field"))
            uses = (each for each in descendants(step.function) if each.text == target.text)
            names = (_name(step, literal, each, False) for each in uses if each != target)
            return next(filter(None, names), None) if target.type == "identifier" else "closure"
    return None


def _is_kept_by(step: Step, call: Node, literal: Node) -> bool:
    """`sort.Slice` only consults it. `mux.HandleFunc` keeps it, and a transaction fails with it."""
    name = words(text(part(call, "function")).rpartition(".")[2])
    types = [text(each.type) for each in parameters(literal)]
    serves = any(each.endswith(_REQUESTS) and each != "context.Context" for each in types)
    can_fail = any(text(each.type) == "error" for each in parameters(literal, "result"))
    makes_function = step.values.of(call).kind == "function"
    return serves or can_fail or makes_function or bool(_REGISTERING.intersection(name[:1]))
