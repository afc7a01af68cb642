"""Code that tests are right not to pin: logs, locks, sleeps and the wording of messages."""

import ast
from collections.abc import Iterator

from gaze.languages.python.effects.call_tables import CALLS, method_name
from gaze.languages.python.effects.kinds import Kind, kind_of_annotation, kind_of_name, kind_of_new
from gaze.languages.python.effects.values import ProjectFacts
from gaze.languages.python.outline import FunctionScope, Namespace
from gaze.model.taxonomy import EffectType
from gaze.score.vocabulary import MACHINERY

# The work that is handed to a thread or a process is no less the function's job for that.
_INCIDENTAL = MACHINERY.keys() - {EffectType.GOROUTINE_SPAWN}


class Incidental:
    def __init__(self, facts: ProjectFacts) -> None:
        self._facts = facts
        self._message_names: dict[Namespace, set[str]] = {}

    def is_statement(self, statement: ast.stmt, space: Namespace) -> bool:
        """Whether all that a statement does, with any blocks it has, is incidental."""
        match statement:
            case ast.Expr(value=(ast.Call() as call) | ast.Await(value=ast.Call() as call)):
                return self._effect(call, space) in _INCIDENTAL or self._is_on_logger(call, space)
            case ast.Assign(value=value) | ast.AnnAssign(value=ast.expr() as value):
                return kind_of_new(value, space) in (Kind.LOGGER, Kind.LOCK)
            case ast.If(body=body, orelse=orelse) | ast.For(body=body, orelse=orelse):
                return all(self.is_statement(each, space) for each in (*body, *orelse))
        return False

    def wording(self, statement: ast.stmt, space: Namespace) -> list[ast.AST]:
        """The parts of a statement that only put a message into words."""
        match statement:
            case ast.Assign(targets=[ast.Name(id=name)]) | ast.AugAssign(target=ast.Name(id=name)):
                is_message = _is_text(statement.value) and name in self._messages_in(space)
                return [statement] if is_message else []
        return list(self._messages(statement, space))

    def _messages(self, statement: ast.stmt, space: Namespace) -> Iterator[ast.AST]:
        match statement:
            case ast.Assert(msg=ast.expr() as message):
                yield message
            case ast.Raise(exc=ast.Call() as call):
                yield from _worded_arguments(call)
            case ast.Expr(value=ast.Call() as call):
                if self._effect(call, space) is EffectType.ERROR_SIGNAL:
                    yield from (*call.args, *call.keywords)
                elif self._starts_exception(call, space):
                    yield from _worded_arguments(call)

    def _messages_in(self, space: Namespace) -> set[str]:
        """The locals that are read only as messages."""
        if space not in self._message_names:
            uses = [
                node.id
                for statement in (space.statements if isinstance(space, FunctionScope) else ())
                for part in (
                    [statement]
                    if isinstance(statement, ast.Expr) and self.is_statement(statement, space)
                    else self._messages(statement, space)
                )
                for node in ast.walk(part)
                if isinstance(node, ast.Name)
            ]
            only = {name for name in uses if uses.count(name) == space.mentions[name]}
            self._message_names[space] = only - space.declared.keys()
        return self._message_names[space]

    def _starts_exception(self, call: ast.Call, space: Namespace) -> bool:
        owner = space.owner if isinstance(space, FunctionScope) else None
        is_init = getattr(call.func, "attr", "") == "__init__"
        return is_init and owner is not None and self._facts.hierarchy.is_exception(owner)

    def _effect(self, call: ast.Call, space: Namespace) -> EffectType | None:
        effect = CALLS.get(space.resolve(call.func) or "")
        if effect is None and isinstance(call.func, ast.Attribute):
            kind = self._kind(call.func.value, space, may_guess=True)
            return CALLS.get(method_name(kind, call.func.attr)) if kind else None
        return effect

    def _is_on_logger(self, call: ast.Call, space: Namespace) -> bool:
        subject = call.func.value if isinstance(call.func, ast.Attribute) else None
        return subject is not None and self._kind(subject, space, may_guess=False) is Kind.LOGGER

    def _kind(self, node: ast.expr, space: Namespace, may_guess: bool) -> Kind | None:
        """By constructor or annotation. The name counts only if those say nothing."""
        scope = space if isinstance(space, FunctionScope) else None
        match node:
            case ast.Name(id=name):
                home = space.home_of(name)
                parameter = getattr(home, "parameters", {}).get(name)
                known = kind_of_annotation(parameter.annotation, space) if parameter else None
            case ast.Attribute(value=base, attr=name):
                is_own = scope and getattr(base, "id", "") == scope.receiver
                home, known = scope.owner if scope and is_own else None, None
            case _:
                return kind_of_new(node, space)
        known = known or (self._facts.kinds_in(home).get(name) if home else None)
        return known or (kind_of_name(name) if may_guess else None)


def _worded_arguments(call: ast.Call) -> Iterator[ast.AST]:
    # By convention the message comes first, whatever builds it. A number there is a status.
    yield from (each for each in call.args[:1] if not isinstance(getattr(each, "value", ""), int))
    yield from filter(_is_text, call.args[1:])
    for keyword in call.keywords:
        if keyword.arg in ("message", "msg") or _is_text(keyword.value):
            yield keyword


def _is_text(node: ast.expr) -> bool:
    match node:
        case ast.Constant(value=str()) | ast.JoinedStr():
            return True
        case ast.BinOp(left=first, right=second) | ast.IfExp(body=first, orelse=second):
            return _is_text(second) or _is_text(first)
        case ast.Call(func=ast.Attribute(value=inner)) | ast.Call(args=[inner, *_]):
            return _is_text(inner)
    return False
