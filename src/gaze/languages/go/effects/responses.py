"""The status and the headers of an HTTP response, each an effect of its own."""

from collections.abc import Iterator

from tree_sitter import Node

from gaze.languages.findings import Finding, Parts
from gaze.languages.go.effects import call_tables as tables
from gaze.languages.go.effects.arguments import handed_over, skipped, written_text
from gaze.languages.go.effects.step import Step, spelled
from gaze.languages.go.effects.values import HEADERS, Provenance
from gaze.languages.go.signatures import arguments, part
from gaze.languages.go.source import text
from gaze.model.taxonomy import EffectType

_KIND = EffectType.HTTP_RESPONSE_WRITE
_RECORDED = "serve it to an httptest.ResponseRecorder, and compare the recorder's"


def is_response(writer: Provenance) -> bool:
    embedded = writer.type.with_embedded() if writer.type else []
    types = [writer.root, *(each for each, _ in embedded)]
    return any(each and each.name == "net/http.ResponseWriter" for each in types)


def responded(step: Step, call: Node, function: Node) -> Iterator[Finding]:
    given = arguments(call)

    def argument(position: int) -> Parts:
        # Without a status there is 200, which may be the one that is meant.
        return handed_over(step, call, [position], must_happen=False)

    match step.values.imported(function):
        case "net/http.Error" if given:
            yield _status(argument(2))
            yield tables.RULES[_KIND].finding(_KIND, spelled(given[0]), written_text(step, call, 1))
        case "net/http.Redirect":
            yield _status(argument(3))
            yield _header('"Location"', argument(2))
        case "net/http.NotFound":
            yield _status(skipped(step, call))
        case "net/http.SetCookie":
            yield _header('"Set-Cookie"', argument(1))
        case "" if function.type == "selector_expression" and given:
            method = text(part(function, "field"))
            holder = step.values.of(part(function, "operand"))
            if method == "WriteHeader" and _may_be_response(holder):
                yield _status(argument(0))
            elif method in ("Set", "Add", "Del") and holder.maker == HEADERS:
                yield _header(" ".join(text(given[0]).split()), argument(1))


def whole_response() -> Finding:
    hint = f"{_RECORDED} Code, Header() and Body"
    return Finding(_KIND, "response", "writes the response", hint, {})


def _status(probes: Parts) -> Finding:
    return Finding(_KIND, "status", "sets the response's status", f"{_RECORDED} Code", probes)


def _header(name: str, probes: Parts) -> Finding:
    target = "header " + name.strip('"')
    hint = f"{_RECORDED} Header().Get({name})"
    return Finding(_KIND, target, f"sets the response's {target}", hint, probes)


def _may_be_response(holder: Provenance) -> bool:
    """An archive has a `WriteHeader` too."""
    return "archive/" not in holder.maker + (holder.type.name if holder.type else "")
