"""What a detector is given, and the edits from which it makes probes.

Every edit must compile, under any language version, and keep the file's lines where they are.
The functions whose names start with `gazeProbe` are in `probe_runtime.go.txt`.
"""

from dataclasses import dataclass, replace

from tree_sitter import Node

from gaze.languages.findings import shortened
from gaze.languages.go.declared_types import Type
from gaze.languages.go.effects.assignments import Assignments, contains
from gaze.languages.go.effects.values import Values
from gaze.languages.go.effects.variation import Variation, Varies
from gaze.languages.go.outline import Declared
from gaze.languages.go.signatures import part
from gaze.languages.go.source import descendants, first_line, last_line, text
from gaze.model.code import Edit, Probe

_LISTS = ("statement_list", "block", "labeled_statement")
_NOT_VALUES = ("", "slices", "maps")
_HEADED = ("if_statement", "expression_switch_statement", "type_switch_statement")


@dataclass(slots=True)
class Step:
    """One statement of a function, with what is known at that point."""

    values: Values
    variation: Variation
    outermost: Node
    function: Node
    """The function or literal that the statement is directly in."""
    statement: Node
    closure: str | None = None
    """What to call `function`, if it is a literal that is handed out to be called later."""

    def at(self, statement: Node) -> "Step":
        return replace(self, statement=statement)

    @property
    def assignments(self) -> Assignments:
        return self.variation.assignments(Declared(self.outermost, self.values.file))

    def varies(self, value: Node) -> Varies:
        return self.variation.of(value, Declared(self.outermost, self.values.file))

    @property
    def lines(self) -> tuple[int, int]:
        """Of the statement, or of its header if it has a body."""
        node = self.statement
        opening = next((each for each in node.children if each.type in ("block", "{")), None)
        return first_line(node), first_line(opening) if opening else last_line(node)

    def code(self, node: Node) -> str:
        return (node.text or b"").decode(errors="surrogateescape")

    def replace(self, node: Node, code: str) -> Edit:
        new = code.encode(errors="surrogateescape")
        file = self.values.file.source.file
        return Edit(file, node.start_byte, node.end_byte, new, *self.lines)

    def around(self, outer: Node, inner: Node, code: str) -> str:
        """The text of `outer`, with `code` in the place of `inner`."""
        raw = self.values.file.source.raw
        sides = raw[outer.start_byte : inner.start_byte], raw[inner.end_byte : outer.end_byte]
        return code.join(side.decode(errors="surrogateescape") for side in sides)

    def rewrite(self, statements: str) -> Edit:
        """Put several statements in the place of this one, which may be in a header."""
        code = (
            f"{{ {statements} }}" if is_listed(self.statement) else f"func() {{ {statements} }}()"
        )
        return self.replace(self.statement, code)

    def skip(self, description: str = "skipped") -> Probe:
        """Dead code keeps its variables and imports used."""
        return Probe(self.rewrite(f"if false {{ {self.code(self.statement)} }}"), description)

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

    def altered(self, value: Node, written: Type, how: str) -> Edit:
        """Put a changed copy in the place of `value`."""
        code = (
            f"func() (gazeProbeValue {self.code(written.node)}) {{ gazeProbeValue = "
            f"{self.code(value)}; gazeProbeAlter(&gazeProbeValue, {how}); return }}()"
        )
        return self.replace(value, code)

    def altered_store(self, target: Node, how: str) -> Edit | None:
        if not is_one_line(target) or has_work(target):
            return None
        # By way of a copy, since an element of a map has no address.
        place = self.code(target)
        alter = f"gazeProbeValue := {place}; gazeProbeAlter(&gazeProbeValue, {how})"
        return self.rewrite(f"{self.code(self.statement)}; {alter}; {place} = gazeProbeValue")

    def intercept(self, call: Node, helper: str, *given: str) -> Edit | None:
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
            return None
        # A `goto` may not jump over the new variable.
        has_goto = any(each.type == "goto_statement" for each in descendants(self.function))
        is_plain = anchor.parent and anchor.parent.type in ("statement_list", "block")
        if has_goto or not is_plain or not is_one_line(function):
            return None
        if not self._is_value(function) or _is_guarded(function, anchor):
            return None
        name = f"gazeProbeCall{function.start_byte}"
        file, raw, _ = self.values.file.source
        opening = f"{name} := {self.code(function)}; {helper}({', '.join(('&' + name, *given))}); "
        new = (
            opening.encode(errors="surrogateescape") + raw[anchor.start_byte : function.start_byte]
        )
        return Edit(file, anchor.start_byte, function.end_byte, new + name.encode(), *self.lines)

    def _is_value(self, function: Node) -> bool:
        """A builtin is not, nor is a generic function until it is called."""
        declared, name = self.values.callee(function), self.values.imported(function)
        is_generic = declared and declared.node.child_by_field_name("type_parameters")
        return not is_generic and (not name or name.rpartition(".")[0] not in _NOT_VALUES)

    def skip_call(self, call: Node) -> list[Probe]:
        if self.is_discarded(call):
            return [self.skip()]
        edit = self.intercept(call, "gazeProbeSkip")
        return [Probe(edit, "skipped")] if edit else []


def _is_guarded(function: Node, statement: Node) -> bool:
    """After `x != nil &&`, merely to name a method of `x` any earlier could crash."""
    holder = part(function, "operand") if function.type == "selector_expression" else None
    return holder is not None and any(
        each.type == "binary_expression"
        and contains(part(each, "right"), function)
        and f"{text(holder)} " in text(part(each, "left"))
        for each in descendants(statement)
    )


def is_listed(statement: Node) -> bool:
    """Whether it stands by itself, and not in the header of an `if`, `for` or `case`."""
    return statement.parent is not None and statement.parent.type in _LISTS


def is_one_line(node: Node) -> bool:
    return first_line(node) == last_line(node)


def is_typed(step: Step, value: Node) -> bool:
    """Whether a variable that is made from it gets the type that was meant. A constant may not."""
    is_variable = step.values.variable(text(value)) is not None
    return value.type == "call_expression" or is_variable or bool(step.values.of(value).type)


def has_work(node: Node) -> bool:
    """Whether evaluating it may do something."""
    return any(
        (each.type == "call_expression" and text(part(each, "function")) not in ("append", "len"))
        or (each.type == "unary_expression" and part(each, "operator").type == "<-")
        for each in descendants(node)
    )


def spelled(node: Node) -> str:
    """An expression as a target's name, the same however the code is laid out."""
    code = text(node)
    for each in descendants(node) if "/" in code else ():
        code = code.replace(text(each), " ", 1) if each.type == "comment" else code
    return shortened(" ".join(code.split()))
