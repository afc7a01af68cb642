"""A check as lines of Go, in the style of the test that it joins."""

import json
import re
from collections import Counter
from http import HTTPStatus
from typing import NamedTuple

from gaze.fix.go.observations import Seen
from gaze.fix.go.spots import Scope
from gaze.fix.go.syntax import imports
from gaze.languages.go.source import text

VERB = "\0"
"""In a label, the `%` of a verb."""
_CALLED = re.compile(r"\w\(")
_NAMED_STATUSES = (200, 201, 202, 204, 301, 302, 304, 400, 401, 403, 404, 405, 409, 429, 500, 503)
_DEFAULT_TYPES = ("int", "string", "bool", "interface{}", "[]byte")


class Style(NamedTuple):
    tester: str
    failure: str
    """`Errorf` or `Fatalf`."""
    library: str
    """How a check of testify begins, up to its name."""
    has_error_is: bool
    has_http: bool


def style_of(scope: Scope, has_error_is: bool) -> Style:
    """That of the test, or of its file if it has no assertion."""
    known, source = imports(scope.source.root), scope.source.raw.decode(errors="replace")
    libraries = [name for name, path in known.items() if re.search("/(assert|require)$", path)]
    uses = re.compile(rf"\b({'|'.join([*libraries, 'Error', 'Fatal'])})(?:\.[A-Z]|f?\([^)])")
    counts = Counter(uses.findall(text(scope.function)) or uses.findall(source))
    usual = counts.most_common(1)[0][0] if counts else "Error"
    library = scope.tester if scope.is_suite else usual if usual in libraries else ""
    failure = "Fatalf" if counts["Fatal"] > counts["Error"] else "Errorf"
    return Style(scope.tester, failure, library, has_error_is, known.get("http") == "net/http")


class Claim(NamedTuple):
    """That an expression has a value."""

    value: str
    seen: Seen
    label: str
    """What a failure calls the value."""
    column: str = ""
    is_flag: bool = False
    """The column says only whether there is an error."""
    is_excerpt: bool = False
    start: str = ""
    """A statement for the header of the `if`."""
    case: tuple[str, ...] = ()
    """What tells the cases of a loop apart: one for each `VERB` of the label."""


def assertion(claim: Claim, style: Style) -> list[str]:
    value, (kind, _, literal) = claim.value, claim.seen
    is_status = re.search(r"\.(Status)?Code$", value) and literal.isdigit()
    if is_status and style.has_http and int(literal) in _NAMED_STATUSES:
        literal = f"http.Status{HTTPStatus(int(literal)).phrase.replace(' ', '')}"
    if (
        kind in ("text", "bytes", "message")
        and '\\"' in literal
        and not re.search(r'`|\\[^"]', literal)
    ):
        literal = "`{}`".format(literal[1:-1].replace('\\"', '"'))
    value = f"string({value})" if kind == "bytes" else value
    value = value.removesuffix(".Error()" if kind == "message" else ".(type)")
    claim = claim._replace(value=value)
    want = claim.column or literal
    return [_in_testify(claim, want, style)] if style.library else _in_an_if(claim, want, style)


def _in_testify(claim: Claim, want: str, style: Style) -> str:
    value, (kind, type_name, _) = claim.value, claim.seen
    is_literal = not claim.column
    if claim.is_flag:
        name, arguments = "Equal", f"{want}, {value} != nil"
    elif kind == "error" and want in ("nil", ""):
        name, arguments = "NoError" if want else "Error", value
    elif kind == "error" and style.has_error_is:
        name, arguments = "ErrorIs", f"{value}, {want}"
    elif kind in ("error", "type"):
        test = f"Is({value}, {want})" if kind == "error" else f"As({value}, new({want}))"
        name, arguments = "True", f"errors.{test}"
    elif claim.is_excerpt:
        name, arguments = "Contains", f"{value}{'.Error()' * (kind == 'message')}, {want}"
    elif kind == "message":
        name, arguments = "EqualError", f"{value}, {want}"
    elif kind == "float":
        name, arguments = "InDelta", f"{want}, {value}, {_tolerance(claim)}"
    elif is_literal and kind in ("nil", "set", "bool"):
        name, arguments = {"nil": "Nil", "set": "NotNil"}.get(kind, want.title()), value
    elif is_literal and value.startswith("len("):
        name, arguments = "Len", f"{value[4:-1]}, {want}"
    else:
        is_typed = is_literal and kind in ("number", "text") and type_name not in _DEFAULT_TYPES
        name, arguments = "Equal", f"{f'{type_name}({want})' if is_typed else want}, {value}"
    tester = "" if style.library == style.tester else f"{style.tester}, "
    return f"{style.library}.{name}({tester}{arguments})"


def _in_an_if(claim: Claim, want: str, style: Style) -> list[str]:
    value, start, (kind, type_name, _) = claim.value, claim.start, claim.seen
    label = claim.label.replace("%", "%%").replace(VERB, "%")
    is_literal = not claim.column
    is_obvious = is_literal and kind in ("bool", "set")
    is_text = kind in ("text", "bytes", "message") and type_name != "interface{}"
    is_long = is_literal and (is_text or kind == "deep") and len(want) > len('"word"')
    if not start and not re.search(r"\b(got|want)\b", f"{value} {claim.column} {claim.case}"):
        is_named = _CALLED.search(value) and not is_obvious and not value.startswith("len(")
        # There, Go would take the brace of such a literal for that of the block.
        want = f"({want})" if is_long and re.match(r"&?[\w.]+\{", want) else want
        if is_long and kind != "message" and not value.isidentifier():
            start, value, want = f"got, want := {value}, {want}", "got", "want"
        elif is_long:
            start, want = f"want := {want}", "want"
        elif is_named:
            start, value = f"got := {value}", "got"
    verb = "%q" if is_text else "%+v" if kind == "deep" and ": " in claim.seen.literal else "%v"
    wrong, said, shown = f"{value} != {want}", f"{label} = {verb}, want {verb}", [value, want]
    if claim.is_flag:
        wrong, said = f"({value} != nil) != {want}", f"{label} = %v, want an error: %v"
    elif kind == "set" or (kind == "error" and not want):
        wanted = "a value" if kind == "set" else "an error"
        wrong, said, shown = f"{value} == nil", f"{label} = nil, want {wanted}", []
    elif kind == "error" and want != "nil":
        wrong = f"!errors.Is({value}, {want})"
    elif kind == "type":
        wrong, shown = f"!errors.As({value}, new({want}))", [value]
        said = f"{label} = %v, want a {want}"
    elif claim.is_excerpt:
        whole = f"{value}.Error()" if kind == "message" else value
        wrong = f"{value} == nil || " * (kind == "message") + f"!strings.Contains({whole}, {want})"
        said = f"{label} = {'%v' if kind == 'message' else verb}, want it to contain %q"
    elif kind == "message":
        wrong, said = f"{value} == nil || {value}.Error() != {want}", f"{label} = %v, want %q"
    elif kind == "deep" or (kind == "nil" and not is_literal):
        wrong = f"!reflect.DeepEqual({value}, {want})"
    elif kind == "float":
        difference = f"{value}+{want[1:]}" if want[0] == "-" else f"{value}-{want}"
        difference = difference if type_name == "float64" else f"float64({difference})"
        wrong = f"math.Abs({difference}) > {_tolerance(claim)}"
    elif is_obvious:
        wrong, shown = f"{'!' * (want == 'true')}{value}", []
        said = f"{label} = {'false' if want == 'true' else 'true'}, want {want}"
    if is_literal and kind in ("number", "float", "nil", "error") and re.match(r"[-\d]|nil$", want):
        said, shown = f"{label} = %v, want {want}", [value]
    shown = [*claim.case, *shown]
    failure = style.failure if shown or "%" in said else style.failure.removesuffix("f")
    return [
        f"if {f'{start}; ' if start else ''}{wrong} {{",
        f"\t{style.tester}.{failure}({', '.join([quoted(said), *shown])})",
        "}",
    ]


def _tolerance(claim: Claim) -> str:
    """The literal has seven digits."""
    with_exponent = f"{float(claim.seen.literal) or 1:e}"
    return f"1e{int(with_exponent.partition('e')[2]) - 6}"


def quoted(words: str) -> str:
    is_raw = '"' in words and "`" not in words and words.isprintable()
    return f"`{words}`" if is_raw else json.dumps(words, ensure_ascii=False)
