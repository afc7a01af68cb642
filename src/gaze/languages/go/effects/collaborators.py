"""Commands to what a function was given to work with: `s.bank.Charge(user, price)`."""

from tree_sitter import Node

from gaze.languages.findings import Finding
from gaze.languages.go.effects import call_tables as tables
from gaze.languages.go.effects.arguments import handed_over
from gaze.languages.go.effects.state import changed
from gaze.languages.go.effects.step import Step
from gaze.languages.go.effects.values import Provenance
from gaze.languages.go.signatures import items, parameters, part, unwrapped
from gaze.languages.go.source import text
from gaze.model.taxonomy import EffectType
from gaze.score.vocabulary import words

_STANDARD = ("net/http.Handler", "net/http.HandlerFunc", "net/http.Client")
# These answer a question with an error, or only let go of something.
_NO_COMMANDS = {
    *("check", "err", "ping", "valid", "validate", "verify", "bind", "parse", "get", "is"),
    *("close", "lock", "unlock", "r", "helper"),
}


def is_collaborator(value: Provenance) -> bool:
    """An interface of the project, or a type from another module, that the function was handed."""
    if not (value.owner and value.type):
        return False
    written, name = value.type.pointee(), value.type.name
    is_foreign = not written.kind and "." in name.rpartition(".")[0].partition("/")[0]
    return written.kind == "interface" or is_foreign or name in _STANDARD


def commanded(step: Step, call: Node, collaborator: Provenance) -> Finding | None:
    function = unwrapped(part(call, "function"))
    method = text(part(function, "field"))
    verb = next(iter(words(method)), "")
    is_interface = collaborator.kind == "interface"
    if verb in tables.CHANGING_VERBS and (is_interface or only_acts(step, call)):
        found = changed(collaborator, handed_over(step, call))
        hint = f"read back from {collaborator.path} what {method} was given, and compare it"
        return found and found._replace(hint=hint)
    is_command = verb in tables.COMMANDING_VERBS - tables.CHANGING_VERBS or only_acts(step, call)
    if verb in _NO_COMMANDS or not is_command:
        return None
    target = f"{collaborator.path}.{method}"
    hint = f"give it a {collaborator.path} that records its calls, and compare what {method} got"
    return _calls(step, call, target, hint)


def called_back(step: Step, call: Node, target: str) -> Finding:
    hint = f"pass as {target} a function that records its calls, and compare that record"
    return _calls(step, call, target, hint)._replace(is_command=only_acts(step, call))


def _calls(step: Step, call: Node, target: str, hint: str) -> Finding:
    kind, probes = EffectType.CALLBACK_INVOCATION, handed_over(step, call)
    return Finding(kind, target, f"calls {target}", hint, probes, is_command=True)


def only_acts(step: Step, call: Node) -> bool:
    """Whether nothing is wanted of the call but, perhaps, an error."""
    function = unwrapped(part(call, "function"))
    if step.is_discarded(call):
        return True
    if declared := step.values.callee(function) or step.values.required(function):
        return [text(each.type) for each in parameters(declared.node, "result")] == ["error"]
    listed = call.parent
    if listed is None or listed.parent != step.statement or len(items(listed)) > 1:
        return False
    if step.statement.type == "return_statement":
        return [text(each.type) for each in parameters(step.function, "result")] == ["error"]
    return {text(each) for each in items(part(step.statement, "left"))} <= {"_", "err"}
