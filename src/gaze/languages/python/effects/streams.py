"""Text and bytes written to the console, a file, or a stream that the caller supplied."""

import ast
from functools import partial
from typing import NamedTuple

from gaze.languages.findings import Finding, Parts
from gaze.languages.python.effects.kinds import Kind, qualified
from gaze.languages.python.effects.near_misses import (
    OTHER_TEXT,
    Skip,
    parts_of,
    with_other_arguments,
)
from gaze.languages.python.effects.step import Step, spelled
from gaze.languages.python.effects.values import Root, literal_text
from gaze.model.code import Breaks
from gaze.model.taxonomy import EffectType as Type


class _Writer(NamedTuple):
    """Where a function takes its stream, and where it writes without one."""

    keyword: str
    position: int | None = None
    default: str | None = None


_WRITERS = {
    "builtins.print": _Writer("file", default="stdout"),
    **dict.fromkeys(qualified("rich", "print print_json"), _Writer("file", default="stdout")),
    "pprint.pprint": _Writer("stream", 1, "stdout"),
    "traceback.print_exc": _Writer("file", 1, "stderr"),
    "json.dump": _Writer("fp", 1),
    "pickle.dump": _Writer("file", 1),
    "shutil.copyfileobj": _Writer("fdst", 1),
    **dict.fromkeys(qualified("yaml", "dump safe_dump"), _Writer("stream", 1)),
    **dict.fromkeys(
        [*qualified("click", "echo secho"), *qualified("typer", "echo secho")],
        _Writer("file", 1, "stdout"),
    ),
}
_WRITING_METHODS = frozenset({"write", "writelines", "writerow", "writerows"})
_DATA_WRITERS = ("dump", "safe_dump", "writerow", "writerows")
_CONSOLES = {
    f"sys.{spelling}{suffix}": console
    for console in ("stdout", "stderr")
    for spelling in (console, f"__{console}__")
    for suffix in ("", ".buffer")
}
_FILE_HINT = "read the file back, and compare its content with =="


def written(step: Step, call: ast.Call) -> Finding | None:
    function = call.func
    writer = _WRITERS.get(step.values.of(function).imported or "")
    if writer:
        stream = _argument(call, writer.keyword, writer.position)
        if stream is None and writer.default:
            is_error = getattr(_argument(call, "err", None), "value", False) is True
            return _to_console(step, call, "stderr" if is_error else writer.default)
    elif isinstance(function, ast.Attribute) and function.attr in _WRITING_METHODS:
        stream = function.value
    elif isinstance(function, ast.Attribute) and function.attr in ("print", "print_json"):
        name = spelled(function.value).lower()
        if not name.endswith(("console", "console()")):
            return None
        return _to_console(step, call, "stderr" if "err" in name else "stdout")
    else:
        return _opened_for_writing(step, call)
    return _to_stream(step, call, stream) if stream else None


def _to_console(step: Step, call: ast.Call, console: str) -> Finding:
    kind = Type.STDOUT_WRITE if console == "stdout" else Type.STDERR_WRITE
    hint = f"assert that a telling piece of the text is in capsys.readouterr().{console[3:]}"
    return Finding(kind, console, f"writes to {console}", hint, _probes(step, call, console))


def _to_stream(step: Step, call: ast.Call, stream: ast.expr) -> Finding | None:
    value = step.values.of(stream)
    place = value.place
    if console := _CONSOLES.get(value.imported or ""):
        return _to_console(step, call, console)
    hint = "pass in a stream such as io.StringIO, and compare what it received with =="
    target = place.target if place else spelled(stream)
    if value.kind is Kind.FILE:
        kind, hint = Type.FILE_SYSTEM_WRITE, _FILE_HINT
        target = spelled(value.opened) if value.opened else target
    elif place is None or place.root is Root.IMPORT:
        return None
    elif value.kind is Kind.RESPONSE or place.path == ("wfile",):
        kind, hint = Type.HTTP_RESPONSE_WRITE, "assert on the body of the response"
    elif place.root is Root.ARGUMENT:
        kind = Type.WRITER_OUTPUT
    elif place.root is Root.RECEIVER and not place.path:
        return None  # One method calling another: the write is the other's effect.
    else:
        kind, hint = Type.STREAM_OUTPUT, f"compare what {target} received with =="
    return Finding(kind, target, f"writes to {target}", hint, _probes(step, call, target, kind))


def _probes(step: Step, call: ast.Call, target: str, kind: Type | None = None) -> Parts:
    """What goes into a file, or is serialised, is data. The rest is text for people."""
    skip = partial(step.wrap, call.func, "unwritten", "not written", step.is_awaited(call))
    name = getattr(call.func, "attr", None) or getattr(call.func, "id", "")
    first = call.args[0] if call.args else ast.Constant("")
    is_blank = isinstance(first, ast.Constant) and not any(map(str.isalnum, str(first.value)))
    if name == "copyfileobj" or (is_blank and len(call.args) <= 1):
        return lambda: Breaks([skip()])
    is_data = name in _DATA_WRITERS or kind is Type.FILE_SYSTEM_WRITE
    if is_data and not isinstance(first, ast.Starred):
        return parts_of(step, first, target, Skip(skip))
    if not (step.is_discarded(call) or isinstance(first, ast.Starred)):
        return lambda: Breaks([step.wrap(first, "alter", OTHER_TEXT, "text")], [skip()])
    return partial(with_other_arguments, step, call, "text")


def _opened_for_writing(step: Step, call: ast.Call) -> Finding | None:
    """Opening creates or empties the file, even if nothing is written."""
    path = step.values.of(call).opened
    if path is None or step.scope.resolve(call.func) == "typing.cast":
        return None
    is_method = path not in call.args
    mode = literal_text(_argument(call, "mode", 0 if is_method else 1)) or "r"
    if set(mode).isdisjoint("wax"):
        return None
    target = spelled(path)

    def breaks() -> Breaks:
        divert = partial(step.wrap, call.func, "diverted")
        unopened = divert("not created", is_method, False)
        return (
            Breaks([divert("left empty", is_method, True)], [unopened])
            if is_used
            else Breaks([unopened])
        )

    items = getattr(step.statement, "items", ())
    handles = [each.optional_vars for each in items if each.context_expr is call]
    nodes = step.scope.statements[step.statement]
    closes_at_once = any(getattr(each, "attr", "") == "close" for each in nodes)
    is_used = all(step.scope.mentions[getattr(each, "id", "")] for each in handles)
    is_used = is_used and not closes_at_once
    return Finding(Type.FILE_SYSTEM_WRITE, target, f"writes to {target}", _FILE_HINT, breaks)


def _argument(call: ast.Call, keyword: str, position: int | None) -> ast.expr | None:
    if position is not None and position < len(call.args):
        return call.args[position]
    return next((each.value for each in call.keywords if each.arg == keyword), None)
