"""What a detector is given, and the edits from which it makes probes.

Every edit must compile, under any language version, and keep the file's lines where they are.
The functions whose names start with `gazeProbe` are in `probe_runtime.go.txt`.
"""

import re
from dataclasses import dataclass

from tree_sitter import Node

from gaze.languages.findings import shortened
from gaze.languages.go.declared_types import Type
from gaze.languages.go.effects.values import Values
from gaze.languages.go.signatures import part
from gaze.languages.go.source import descendants, first_line, last_line, text
from gaze.model.code import Edit, Probe

NUDGE, OPPOSITE, SCRAMBLE, OTHER_ERROR, NO_ERROR = range(5)
ALTERATIONS = {
    NUDGE: "a slightly different value",
    OPPOSITE: "an empty or opposite value",
    SCRAMBLE: "a value with every part changed",
    OTHER_ERROR: "an unrelated error",
    NO_ERROR: "nil for the error",
}
_SCALAR = re.compile(r"string|byte|rune|u?int\d*|uintptr|float\d+|complex\d+")
_LISTS = ("statement_list", "block", "labeled_statement")
_HEADED = ("if_statement", "expression_switch_statement", "type_switch_statement")


@dataclass(slots=True)
class Step:
    """One statement of a function, with what is known at that point."""

    values: Values
    outermost: Node
    function: Node
    """The function or literal that the statement is directly in."""
    statement: Node

    @property
    def lines(self) -> tuple[int, int]:
        """Of the statement, or of its header if it has a body."""
        node = self.statement
        opening = next((each for each in node.children if each.type in ("block", "{")), None)
        return first_line(node), first_line(opening) if opening else last_line(node)

    def code(self, node: Node) -> str:
        return (node.text or b"").decode(errors="surrogateescape")

    def replace(self, node: Node, code: str, description: str) -> Probe:
        new = code.encode(errors="surrogateescape")
        file = self.values.file.source.file
        return Probe(Edit(file, node.start_byte, node.end_byte, new, *self.lines), description)

    def around(self, outer: Node, inner: Node, code: str) -> str:
        """The text of `outer`, with `code` in the place of `inner`."""
        raw = self.values.file.source.raw
        sides = raw[outer.start_byte : inner.start_byte], raw[inner.end_byte : outer.end_byte]
        return code.join(side.decode(errors="surrogateescape") for side in sides)

    def rewrite(self, statements: str, description: str) -> Probe:
        """Put several statements in the place of this one, which may be in a header."""
        code = (
            f"{{ {statements} }}" if is_listed(self.statement) else f"func() {{ {statements} }}()"
        )
        return self.replace(self.statement, code, description)

    def skip(self, description: str) -> Probe:
        """Dead code keeps its variables and imports used."""
        return self.rewrite(f"if false {{ {self.code(self.statement)} }}", description)

    def is_discarded(self, call: Node) -> bool:
        kinds = ("expression_statement", "defer_statement", "go_statement")
        return self.statement.type in kinds and call.parent == self.statement

    def can_write(self, written: Type) -> bool:
        """Whether the text of a type means the same here, and fits on a line."""
        if written.file is not self.values.file or written.wrapper or not is_one_line(written.node):
            return False
        used = ("type_identifier", "package_identifier", "identifier")
        nodes = descendants(written.node)
        return not any(each.type in used and self.values.variable(text(each)) for each in nodes)

    def altered(self, value: Node, written: Type, how: int) -> str:
        """An expression for a changed copy of `value`."""
        return (
            f"func() (gazeProbeValue {self.code(written.node)}) {{ gazeProbeValue = "
            f"{self.code(value)}; gazeProbeAlter(&gazeProbeValue, {how}); return }}()"
        )

    def intercept(self, call: Node, helper: str, description: str) -> list[Probe]:
        """Call instead a function of the same type, which `helper` makes from the real one."""
        anchor, function = self.statement, part(call, "function")
        header = anchor.parent
        if (
            header
            and header.type in _HEADED
            and anchor == header.child_by_field_name("initializer")
        ):
            anchor = header
        elif anchor.child_by_field_name("initializer") or anchor.type == "for_statement":
            return []
        # A `goto` may not jump over the new variable.
        has_goto = any(each.type == "goto_statement" for each in descendants(self.function))
        is_plain = anchor.parent and anchor.parent.type in ("statement_list", "block")
        if has_goto or not is_plain or not is_one_line(function):
            return []
        name = f"gazeProbeCall{function.start_byte}"
        file, raw, _ = self.values.file.source
        opening = f"{name} := {self.code(function)}; {helper}(&{name}); "
        new = (
            opening.encode(errors="surrogateescape") + raw[anchor.start_byte : function.start_byte]
        )
        edit = Edit(file, anchor.start_byte, function.end_byte, new + name.encode(), *self.lines)
        return [Probe(edit, description)]

    def skip_call(self, call: Node) -> list[Probe]:
        if self.is_discarded(call):
            return [self.skip("skips the call")]
        return self.intercept(call, "gazeProbeSkip", "skips the call")


def is_listed(statement: Node) -> bool:
    """Whether it stands by itself, and not in the header of an `if`, `for` or `case`."""
    return statement.parent is not None and statement.parent.type in _LISTS


def is_one_line(node: Node) -> bool:
    return first_line(node) == last_line(node)


def alterations(written: Type) -> list[int]:
    """The ways worth trying to change a value. Each one that survives costs a test run."""
    if text(written.node) == "bool":
        return [NUDGE]
    is_simple = _SCALAR.fullmatch(text(written.node)) or written.kind in ("function", "channel")
    return [NUDGE, OPPOSITE] if is_simple else [NUDGE, SCRAMBLE, OPPOSITE]


def spelled(node: Node) -> str:
    """An expression as a target's name, the same however the code is laid out."""
    return shortened(" ".join(text(node).split()))
