"""Rewrites Go files so that one binary holds every edit, each behind a switch.

Each edit gets a whole copy of its function, and the original begins by calling the copy that is
switched on. A copy has the scopes, labels and unused variables that the edit would have by hand,
so it compiles exactly when that does, and no types need to be known.
"""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from importlib.resources import files

from tree_sitter import Node

from gaze.languages.go.source import Source, descendants, text
from gaze.model.code import Edit

# A file beside the binary, since a test may start itself again with an empty environment.
_SWITCH = """
import gazeos "os"

var gazeEdit = func() (number int) {
	binary, _ := gazeos.Executable()
	if file, err := gazeos.Open(binary + ".edit"); err == nil {
		digits := make([]byte, 16)
		length, _ := file.Read(digits)
		file.Close()
		for _, digit := range digits[:length] {
			number = 10*number + int(digit-'0')
		}
	}
	return
}()
"""
_QUALIFIER = re.compile(rb"\b(\w+)\.\w")


def function_around(edit: Edit, source: Source) -> Node | None:
    for node in source.root.named_children:
        body = node.child_by_field_name("body")
        if body and body.start_byte < edit.start and edit.end < body.end_byte:
            return node
    return None


def can_switch(edit: Edit, source: Source) -> bool:
    function = function_around(edit, source)
    if function is None or function.has_error or "_" in _type_parameters(function):
        return False
    # `recover` works only in the very function that was deferred.
    if b"recover()" in (function.text or b"") and _recovers_directly(function):
        return False
    # The original keeps an import in use that the edit, made by hand, might leave unused.
    dropped = {*_QUALIFIER.findall(source.raw[edit.start : edit.end])}
    dropped.difference_update(_QUALIFIER.findall(edit.text))
    return not dropped or not _loses_last_use(edit, source, dropped)


def _recovers_directly(function: Node) -> bool:
    def is_direct(call: Node | None) -> bool:
        while call and call.type not in ("func_literal", function.type):
            call = call.parent
        return call == function

    return any(node.text == b"recover" and is_direct(node) for node in descendants(function))


def _loses_last_use(edit: Edit, source: Source, names: set[bytes]) -> bool:
    imports = b"".join(
        n.text or b"" for n in source.root.children if n.type == "import_declaration"
    )
    for name in (name for name in names if name in imports):
        uses = (found.start() for found in re.finditer(rb"(?<![\w.])%s\." % name, source.raw))
        kept = (
            source.root.descendant_for_byte_range(at, at + 1)
            for at in uses
            if not edit.start <= at < edit.end
        )
        if not any(node and "identifier" in node.type for node in kept):
            return True
    return False


def unchanged(edit: Edit, source: Source) -> Edit:
    """An edit of the same function that changes nothing, to show that its switch is harmless."""
    function = function_around(edit, source)
    assert function
    return Edit(edit.file, function.end_byte - 1, function.end_byte - 1, b"", 0, 0)


def support_files(source: Source, edits: Iterable[Edit], with_switch: bool) -> dict[str, bytes]:
    """The files that the source's package needs in order to compile with these edits."""
    parts = {"gaze_switch.go": _SWITCH} if with_switch else {}
    if any(b"gazeProbe" in edit.text for edit in edits):
        parts["gaze_probe.go"] = (files("gaze.languages.go") / "probe_runtime.go.txt").read_text()
    clause = next(node for node in source.root.named_children if node.type == "package_clause")
    return {
        posixpath.join(posixpath.dirname(source.file), name): f"{text(clause)}\n{code}".encode()
        for name, code in parts.items()
    }


def rewrite(source: Source, numbers: Mapping[Edit, int]) -> tuple[bytes, dict[Edit, range]]:
    """The new content, and the lines of each edit's copy. No original line moves."""
    by_function: dict[Node, list[Edit]] = defaultdict(list)
    for edit in numbers:
        if function := function_around(edit, source):
            by_function[function].append(edit)
    changes: list[tuple[int, int, str]] = []
    copies: list[bytes] = []
    lines: dict[Edit, range] = {}
    line = source.raw.count(b"\n") + 2
    for function, edits in by_function.items():
        changes += _dispatch(function, [numbers[edit] for edit in edits])
        name = function.child_by_field_name("name")
        assert name
        for edit in edits:
            head = source.raw[function.start_byte : name.start_byte] + b"gazeEdit%d" % numbers[edit]
            rest = source.raw[name.end_byte : edit.start] + edit.text
            copies.append(head + rest + source.raw[edit.end : function.end_byte])
            lines[edit] = range(line, line + copies[-1].count(b"\n") + 1)
            line = lines[edit].stop
    content = bytearray(source.raw)
    for start, end, new in sorted(changes, reverse=True):
        content[start:end] = new.encode()
    return b"\n".join([bytes(content), *copies, b""]), lines


def _type_parameters(function: Node) -> list[str]:
    listed = function.child_by_field_name("type_parameters")
    declarations = listed.named_children if listed else []
    return [text(name) for each in declarations for name in each.children_by_field_name("name")]


def _dispatch(function: Node, numbers: Iterable[int]) -> list[tuple[int, int, str]]:
    changes: list[tuple[int, int, str]] = []
    receiver = _named(function.child_by_field_name("receiver"), changes)
    arguments = ", ".join(_named(function.child_by_field_name("parameters"), changes))
    types = _type_parameters(function)
    call = f"{receiver[0]}." if receiver else ""
    call += "gazeEdit{0}" + (f"[{', '.join(types)}]" if types else "") + f"({arguments})"
    has_result = text(function.child_by_field_name("result")) not in ("", "()")
    case = "case {0}: " + (f"return {call};" if has_result else f"{call}; return;")
    body = function.child_by_field_name("body")
    assert body
    switch = f"switch gazeEdit {{ {' '.join(map(case.format, numbers))} }};"
    return [*changes, (body.start_byte + 1, body.start_byte + 1, switch)]


def _named(parameters: Node | None, changes: list[tuple[int, int, str]]) -> list[str]:
    """The parameters as arguments. Those that have no name are given one."""
    arguments = []
    for declaration in parameters.named_children if parameters else ():
        if declaration.type == "comment":
            continue
        dots = "..." if declaration.type == "variadic_parameter_declaration" else ""
        names = declaration.children_by_field_name("name")
        spans = [(name.start_byte, name.end_byte, text(name)) for name in names]
        for start, end, name in spans or [(declaration.start_byte, declaration.start_byte, "_")]:
            if name == "_":
                name = f"gazeArgument{start}"
                changes.append((start, end, name + " "))
            arguments.append(name + dots)
    return arguments
