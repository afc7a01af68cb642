"""Whether a value comes from the clock or from chance.

Two runs cannot tell by themselves: the seed is fixed, the clock may not have ticked, and an
address or what a test passes in differs though the function is exact.
"""

import re
from collections import defaultdict
from enum import IntEnum

from tree_sitter import Node

from gaze.languages.go.effects.assignments import Assignments, is_empty_container, root_name
from gaze.languages.go.outline import Declared, File, Members
from gaze.languages.go.signatures import arguments, items, part, unwrapped
from gaze.languages.go.source import descendants, text

_SOURCE = re.compile(
    r"time\.(Now|Since|Until)|os\.Getpid|crypto/rand\.\w+|(math|.*/exp)/rand(/v2)?\.(?!New)\w+"
    r"|.*/random\.(?!New)\w+"
    r"|.*(uuid|ulid|xid|ksuid|nanoid)(/v\d+)?\.(New(V[1467]|String|Random|UUID)?|Make|Generate)"
)
_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=", "&&", "||")
_DEEPEST = 40


class Varies(IntEnum):
    NEVER = 0
    MAYBE = 1
    SURELY = 2


class Variation:
    """For one project."""

    def __init__(self) -> None:
        self._known: dict[tuple[Declared | Members, str], Varies] = {}
        self._assignments: dict[Declared, Assignments] = {}
        self._fields: dict[Members, dict[str, list[tuple[Node, Declared]]]] = {}
        self._depth = 0

    def assignments(self, function: Declared) -> Assignments:
        if function not in self._assignments:
            self._assignments[function] = Assignments(function.node)
        return self._assignments[function]

    def of(self, value: Node, function: Declared) -> Varies:
        if self._depth > _DEEPEST:
            return Varies.NEVER
        self._depth += 1
        found = self._evaluate(unwrapped(value), function)
        self._depth -= 1
        return found

    def _evaluate(self, node: Node, function: Declared) -> Varies:
        match node.type:
            case "identifier":
                return self._of_variable(text(node), function)
            case "selector_expression" if _SOURCE.fullmatch(_imported(node, function.file)):
                return Varies.SURELY
            case "selector_expression":
                return self._of_field(text(part(node, "field")), function.file.package)
            case "call_expression":
                return self._of_call(node, function)
            case "binary_expression" if part(node, "operator").type in _COMPARISONS:
                return Varies.NEVER
            case "composite_literal" | "func_literal":
                return Varies.NEVER
        return max((self.of(each, function) for each in items(node)), default=Varies.NEVER)

    def _of_variable(self, name: str, function: Declared) -> Varies:
        if (function, name) not in self._known:
            self._known[function, name] = Varies.NEVER  # What it sees of itself.
            stores = [
                self.of(each.value, function)
                for each in self.assignments(function).of(name)
                if each.value and each.target.type != "selector_expression"
                if not is_empty_container(each.value) and text(each.value) not in ('""', "0")
            ]
            stores += [Varies.SURELY] * _is_filled_by_chance(name, function)
            # A parameter has the caller's value, too.
            stores += [Varies.NEVER] * all(
                not each.declares for each in self.assignments(function).of(name)
            )
            self._known[function, name] = _either(stores)
        return self._known[function, name]

    def _of_call(self, call: Node, function: Declared) -> Varies:
        callee, package = unwrapped(part(call, "function")), function.file.package
        if text(callee) in ("len", "cap"):
            return Varies.NEVER
        given = max((self.of(each, function) for each in arguments(call)), default=Varies.NEVER)
        path, _, name = _imported(callee, function.file).rpartition(".")
        if callee.type == "identifier" or path in function.file.packages:
            home = function.file.packages.get(path, package)
            declared = home.functions.get(name or text(callee))
            return max(min(given, Varies.MAYBE), self._of_results(declared)) if declared else given
        if path or callee.type != "selector_expression":
            return max(given, self.of(callee, function))
        name = text(part(callee, "field"))
        methods = (each[name] for each in package.methods.values() if name in each)
        own = _either([self._of_results(each) for each in methods])
        return max(own, min(given, Varies.MAYBE), self.of(part(callee, "operand"), function))

    def _of_results(self, function: Declared) -> Varies:
        if (function, "") not in self._known:
            self._known[function, ""] = Varies.NEVER
            firsts = [
                items(listed)[0]
                for node in descendants(function.node)
                if node.type == "return_statement"
                for listed in items(node)
                if items(listed) and text(items(listed)[0]) not in ('""', "0", "nil")
            ]
            self._known[function, ""] = _either([self.of(each, function) for each in firsts])
        return self._known[function, ""]

    def _of_field(self, name: str, package: Members) -> Varies:
        """By its name alone, so two runs must confirm it."""
        if package not in self._fields:
            self._fields[package] = _field_stores(package)
        stores = self._fields[package].get(name, [])
        if stores and (package, name) not in self._known:
            self._known[package, name] = Varies.NEVER
            self._known[package, name] = min(Varies.MAYBE, max(self.of(*each) for each in stores))
        return self._known.get((package, name), Varies.NEVER)


def _either(found: list[Varies]) -> Varies:
    return Varies.MAYBE if len(set(found)) > 1 else next(iter(found), Varies.NEVER)


def _imported(node: Node, file: File) -> str:
    is_selector = node.type == "selector_expression"
    path = file.imports.get(text(part(node, "operand"))) if is_selector else None
    return f"{path}.{text(part(node, 'field'))}" if path else ""


def _is_filled_by_chance(name: str, function: Declared) -> bool:
    if b"rand." not in (function.node.text or b""):
        return False
    calls = (each for each in descendants(function.node) if each.type == "call_expression")
    return any(
        root_name(arguments(call)[-1]) == name
        for call in calls
        if text(call).startswith(("rand.Read(", "io.ReadFull(rand.Reader")) and arguments(call)
    )


def _field_stores(package: Members) -> dict[str, list[tuple[Node, Declared]]]:
    found: defaultdict[str, list[tuple[Node, Declared]]] = defaultdict(list)
    methods = (each for owned in package.methods.values() for each in owned.values())
    for function in (*package.functions.values(), *methods):
        for node in descendants(function.node):
            if node.type == "keyed_element":
                found[text(items(node)[0])].append((items(node)[-1], function))
            elif node.type == "assignment_statement":
                sides = items(part(node, "left")), items(part(node, "right"))
                for target, value in zip(*sides, strict=False):
                    if target.type == "selector_expression":
                        found[text(part(target, "field"))].append((value, function))
    return found
