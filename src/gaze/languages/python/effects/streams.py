"""Text and bytes written to the console, a file, or a stream that the caller supplied."""

import ast
from typing import NamedTuple

from gaze.languages.findings import Finding
from gaze.languages.python.effects.kinds import Kind, qualified
from gaze.languages.python.effects.step import Step, spelled
from gaze.languages.python.effects.values import Root, literal_text
from gaze.model.code import Probe
from gaze.model.taxonomy import EffectType as Type


class _Writer(NamedTuple):
    """Where a function takes its stream, and where it writes without one."""

    keyword: str
    position: int | None = None
    default: str | None = None


_WRITERS = {
    "builtins.print": _Writer("file", default="stdout"),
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
_CONSOLES = {
    f"sys.{spelling}{suffix}": console
    for console in ("stdout", "stderr")
    for spelling in (console, f"__{console}__")
    for suffix in ("", ".buffer")
}
_FILE_HINT = "read the file back and assert on its content"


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
    else:
        return _opened_for_writing(step, call)
    return _to_stream(step, call, stream) if stream else None


def _to_console(step: Step, call: ast.Call, console: str) -> Finding:
    kind = Type.STDOUT_WRITE if console == "stdout" else Type.STDERR_WRITE
    hint = f"assert on capsys.readouterr().{console.removeprefix('std')}"
    return Finding(kind, console, f"writes to {console}", hint, lambda: _probes(step, call))


def _to_stream(step: Step, call: ast.Call, stream: ast.expr) -> Finding | None:
    value = step.values.of(stream)
    place = value.place
    if console := _CONSOLES.get(value.imported or ""):
        return _to_console(step, call, console)
    hint = "pass in a stream such as io.StringIO, and assert on what it received"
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
        kind, hint = Type.STREAM_OUTPUT, f"assert on what {target} received"
    return Finding(kind, target, f"writes to {target}", hint, lambda: _probes(step, call))


def _probes(step: Step, call: ast.Call) -> list[Probe]:
    if step.is_discarded(call):
        return [step.skip(call, "skips the write"), *step.alter_argument(call, 0)]
    return [step.wrap(call.func, "unwritten", "skips the write", step.is_awaited(call))]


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
    return Finding(
        Type.FILE_SYSTEM_WRITE,
        target,
        f"writes to {target}",
        _FILE_HINT,
        lambda: [step.wrap(call.func, "diverted", "opens the null device instead", is_method)],
    )


def _argument(call: ast.Call, keyword: str, position: int | None) -> ast.expr | None:
    if position is not None and position < len(call.args):
        return call.args[position]
    return next((each.value for each in call.keywords if each.arg == keyword), None)
