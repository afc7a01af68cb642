"""Rewrites Go files so that one binary holds every edit, each behind a switch.

Each edit gets a whole copy of its function, and the original begins by calling the copy that is
switched on. A copy has the scopes, labels and unused variables that the edit would have by hand,
so it compiles exactly when that does, and no types need to be known. An edit to a variable's
initial value gets a function that returns a copy of the part that it is in.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping

from tree_sitter import Node

from gaze.languages.go.blocks import CodeFile
from gaze.languages.go.running.initialisers import Value, value_around
from gaze.languages.go.running.instrumentation import Change
from gaze.languages.go.source import Source, descendants, text
from gaze.model.code import Edit

_QUALIFIER = re.compile(rb"\b(\w+)\.\w")


def function_around(edit: Edit, code: CodeFile) -> Node | None:
    function = code.function_at(edit.start)
    if function and function.body.start_byte < edit.start and edit.end < function.body.end_byte:
        return function.node
    return None


def can_switch(edit: Edit, code: CodeFile, read_early: Callable[[], Collection[str]]) -> bool:
    """`read_early` gives the variables of the package that must stay as they are."""
    if function := function_around(edit, code):
        if function.has_error or "_" in _type_parameters(function):
            return False
        # `recover` works only in the very function that was deferred.
        if b"recover()" in (function.text or b"") and _recovers_directly(function):
            return False
    else:
        value = None if code.function_at(edit.start) else value_around(edit, code.source)
        if not (value and value.admits(edit) and value.variables.isdisjoint(read_early())):
            return False
    # The original keeps an import in use that the edit, made by hand, might leave unused.
    dropped = dropped_imports(edit, code.source)
    return not any(_is_last_use(edit, code.source, name) for name in dropped)


def _recovers_directly(function: Node) -> bool:
    def is_direct(call: Node | None) -> bool:
        while call and call.type not in ("func_literal", function.type):
            call = call.parent
        return call == function

    return any(node.text == b"recover" and is_direct(node) for node in descendants(function))


def dropped_imports(edit: Edit, source: Source) -> set[bytes]:
    """The names of packages that the edit may take a use from."""
    dropped = {*_QUALIFIER.findall(source.raw[edit.start : edit.end])}
    dropped.difference_update(_QUALIFIER.findall(edit.text))
    nodes = source.root.children if dropped else ()
    imports = b"".join(node.text or b"" for node in nodes if node.type == "import_declaration")
    return {name for name in dropped if re.search(rb"\b%s\b" % name, imports)}


def _is_last_use(edit: Edit, source: Source, name: bytes) -> bool:
    uses = (found.start() for found in re.finditer(rb"(?<![\w.])%s\." % name, source.raw))
    kept = (
        source.root.descendant_for_byte_range(at, at + 1)
        for at in uses
        if not edit.start <= at < edit.end
    )
    return not any(node and "identifier" in node.type for node in kept)


def unchanged(edit: Edit, code: CodeFile) -> Edit:
    """An edit of the same code that changes nothing, to show that its switch is harmless."""
    if function := function_around(edit, code):
        return Edit(edit.file, function.end_byte - 1, function.end_byte - 1, b"", 0, 0)
    value = value_around(edit, code.source)
    assert value
    return Edit(edit.file, value.node.start_byte, value.node.end_byte, value.node.text or b"", 0, 0)


def rewrite(code: CodeFile, numbers: Mapping[Edit, int]) -> tuple[list[Change], dict[Edit, range]]:
    """The changes to the file, and the lines of each edit's copy. No original line moves."""
    raw = code.source.raw
    by_function: dict[Node, list[Edit]] = defaultdict(list)
    by_value: dict[Value, list[Edit]] = defaultdict(list)
    for edit in numbers:
        if function := function_around(edit, code):
            by_function[function].append(edit)
        elif value := value_around(edit, code.source):
            by_value[value].append(edit)
    changes: list[Change] = []
    lines: dict[Edit, range] = {}
    added: list[Change] = []
    line = raw.count(b"\n") + 2

    def append(declaration: bytes) -> range:
        nonlocal line
        added.append(Change(len(raw), len(raw), b"\n" + declaration))
        first, line = line, line + declaration.count(b"\n") + 1
        return range(first, line)

    for function, edits in by_function.items():
        changes += _dispatch(function, [numbers[edit] for edit in edits])
        name = function.child_by_field_name("name")
        name_start = name.start_byte if name else function.start_byte + len("func")
        for edit in edits:
            head = raw[function.start_byte : name_start] + b" gazeEdit%d" % numbers[edit]
            rest = raw[name.end_byte if name else name_start : edit.start] + edit.text
            lines[edit] = append(head + rest + raw[edit.end : function.end_byte])
    # A type may take many lines. As an element of an array, a value may leave its type out.
    aliases: dict[str, bytes] = {}
    # Of two that start together, the outer one opens first.
    for value, edits in sorted(by_value.items(), key=lambda each: -each[0].node.end_byte):
        if value.type not in aliases:
            aliases[value.type] = b"gazeType%d" % numbers[edits[0]]
            append(b"type %s = %s" % (aliases[value.type], value.type.encode()))
        alias, (start, end) = aliases[value.type], value.node.byte_range
        cases = b"".join(b"case %d: return gazeEdit%d();" % (numbers[e], numbers[e]) for e in edits)
        opening = b" func() %s { switch gazeTrace.edit { %s }; return [1]%s{" % (
            alias,
            cases,
            alias,
        )
        changes += [Change(start, start, opening), Change(end, end, b"}[0] }()")]
        for edit in edits:
            copy = raw[start : edit.start] + edit.text + raw[edit.end : end]
            lines[edit] = append(
                b"func gazeEdit%d() %s { return [1]%s{%s}[0] }"
                % (numbers[edit], alias, alias, copy)
            )
    return [*changes, *added], lines


def _type_parameters(function: Node) -> list[str]:
    listed = function.child_by_field_name("type_parameters")
    declarations = listed.named_children if listed else []
    return [text(name) for each in declarations for name in each.children_by_field_name("name")]


def _dispatch(function: Node, numbers: Iterable[int]) -> list[Change]:
    changes: list[Change] = []
    receiver = _named(function.child_by_field_name("receiver"), changes)
    arguments = ", ".join(_named(function.child_by_field_name("parameters"), changes))
    types = _type_parameters(function)
    call = f"{receiver[0]}." if receiver else ""
    call += "gazeEdit{0}" + (f"[{', '.join(types)}]" if types else "") + f"({arguments})"
    has_result = text(function.child_by_field_name("result")) not in ("", "()")
    case = "case {0}: " + (f"return {call};" if has_result else f"{call}; return;")
    body = function.child_by_field_name("body")
    assert body
    switch = f"switch gazeTrace.edit {{ {' '.join(map(case.format, numbers))} }};"
    return [*changes, Change(body.start_byte + 1, body.start_byte + 1, switch.encode())]


def _named(parameters: Node | None, changes: list[Change]) -> list[str]:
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
                changes.append(Change(start, end, f"{name} ".encode()))
            arguments.append(name + dots)
    return arguments
