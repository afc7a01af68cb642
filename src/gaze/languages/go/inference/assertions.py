"""Recognises the assertions of a Go test file by their shape."""

from tree_sitter import Node

from gaze.languages.go.source import Source, descendants, first_line, last_line, text

FAILURES = frozenset({"Error", "Errorf", "Fatal", "Fatalf", "Fail", "FailNow"})
CASES = frozenset({"expression_case", "type_case", "communication_case", "default_case"})

# For each check of testify: its kind, and how many arguments it judges. The rest is the message.
_CHECKS = {
    name: (kind, judged)
    for kind, judged, names in (
        ("equality", 2, "Equal NotEqual EqualValues NotEqualValues EqualExportedValues Exactly"),
        ("equality", 2, "Same NotSame JSONEq YAMLEq ElementsMatch InDelta InEpsilon Len"),
        ("comparison", 2, "Greater GreaterOrEqual Less LessOrEqual WithinDuration"),
        ("membership", 2, "Contains NotContains Subset NotSubset Regexp NotRegexp"),
        ("nil_check", 1, "Nil NotNil"),
        ("error_check", 1, "Error NoError"),
        ("error_check", 2, "ErrorIs NotErrorIs ErrorAs EqualError ErrorContains"),
        ("panic_check", 1, "Panics NotPanics"),
        ("panic_check", 2, "PanicsWithValue PanicsWithError"),
        ("generic", 1, "True False Empty NotEmpty Zero NotZero Positive Negative Condition"),
        ("generic", 1, "Eventually Never FileExists NoFileExists DirExists NoDirExists"),
        ("generic", 2, "IsType Implements"),
        ("generic", 0, "Fail FailNow"),
    )
    for name in names.split()
}


def library_check(name: str) -> tuple[str, str, int] | None:
    """The plain name, kind and number of judged arguments of a check such as `Equalf`."""
    plain = name if name in _CHECKS else name.removesuffix("f")
    return (plain, *_CHECKS[plain]) if plain in _CHECKS else None


def assertion_spans(source: Source) -> list[tuple[int, int]]:
    """The inclusive line ranges where a failure or a panic counts as being at an assertion."""
    nodes = list(descendants(source.root))
    testers = _names_of_type(nodes, ("testing.T", "testing.TB", "testing.B", "testing.F"))
    libraries = _assertion_libraries(nodes)
    reporters = _reporting_functions(source.root, testers, libraries)
    spans = set()
    for node in nodes:
        if node.type != "call_expression":
            continue
        callee = text(node.child_by_field_name("function"))
        if _asserts(node, testers, libraries) or callee in reporters:
            spans.update(_own_lines(node))
            spans.update(_guard_lines(node))
    return sorted(spans)


def _names_of_type(nodes: list[Node], types: tuple[str, ...]) -> set[str]:
    return {
        text(name)
        for node in nodes
        if node.type in ("parameter_declaration", "field_declaration")
        and text(node.child_by_field_name("type")).endswith(types)
        for name in node.children_by_field_name("name")
    }


def _assertion_libraries(nodes: list[Node]) -> set[str]:
    """The names through which checks are called: imports, `assert.New` results and suites."""
    names = set()
    for node in nodes:
        if node.type == "import_spec":
            package = text(node.child_by_field_name("path")).strip('"`').rpartition("/")[2]
            if package in ("assert", "require"):
                names.add(text(node.child_by_field_name("name")) or package)
        elif node.type == "short_var_declaration":
            value = text(node.child_by_field_name("right"))
            if value.startswith(("assert.New(", "require.New(")) or value.endswith(".Require()"):
                names.add(text(node.child_by_field_name("left")))
        elif node.type == "method_declaration":
            receiver = node.child_by_field_name("receiver")
            if receiver and text(node.child_by_field_name("name")).startswith("Test"):
                names |= _names_of_type(receiver.named_children, ("",))
    return names | _names_of_type(nodes, ("assert.Assertions", "require.Assertions"))


def _asserts(call: Node, testers: set[str], libraries: set[str]) -> bool:
    owner, _, name = text(call.child_by_field_name("function")).rpartition(".")
    if name in FAILURES and (owner.rpartition(".")[2] in testers or owner.endswith(".T()")):
        return True
    if name in ("AssertExpectations", "AssertCalled", "AssertNotCalled", "AssertNumberOfCalls"):
        return True
    through_library = (owner or ".") in libraries or owner.endswith((".Require()", ".Assert()"))
    return through_library and library_check(name) is not None


def _reporting_functions(root: Node, testers: set[str], libraries: set[str]) -> set[str]:
    """Functions that call `t.Helper` and assert: Go reports their failures at the caller."""
    names = set()
    for function in root.named_children:
        if function.type == "function_declaration" and ".Helper()" in text(function):
            calls = (node for node in descendants(function) if node.type == "call_expression")
            if any(_asserts(call, testers, libraries) for call in calls):
                names.add(text(function.child_by_field_name("name")))
    return names


def _own_lines(call: Node) -> list[tuple[int, int]]:
    """Without the inside of a function literal, whose statements are not assertions."""
    spans, start = [], first_line(call)
    arguments = call.child_by_field_name("arguments")
    for argument in arguments.named_children if arguments else ():
        if argument.type == "func_literal":
            spans.append((start, first_line(argument)))
            start = last_line(argument)
    return [*spans, (start, last_line(call))]


def _guard_lines(call: Node) -> list[tuple[int, int]]:
    """The headers of the nearest `if` with its `else if` chain, or of the nearest `case`."""
    guard = call.parent
    while guard and guard.type != "if_statement" and guard.type not in CASES:
        if guard.type in ("func_literal", "for_statement"):
            return []
        guard = guard.parent
    if guard and guard.type in CASES:
        colon = next((child for child in guard.children if child.type == ":"), guard)
        switch = first_line(guard.parent or guard)
        return [(first_line(guard), first_line(colon)), (switch, switch)]
    spans = []
    while guard and guard.type == "if_statement":
        body = guard.child_by_field_name("consequence") or guard
        spans.append((first_line(guard), first_line(body)))
        guard = guard.parent
    return spans
