"""Turns the chosen checks into edits of the tests, each of which can be taken alone."""

import re
import subprocess
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import count, groupby
from pathlib import Path

from tree_sitter import Node

from gaze.fix.edits import LineEdit, decoded, encoded
from gaze.fix.go.checks import Check
from gaze.fix.go.imports import importing
from gaze.fix.go.observations import Seen, Views, views
from gaze.fix.go.product import Product
from gaze.fix.go.spots import RESULT, Spot
from gaze.fix.go.subtests import ERROR_GUARD, replay
from gaze.fix.go.syntax import assigned, callee, calls, field, imports, items, names_in
from gaze.fix.go.wording import VERB, Claim, Style, assertion, quoted, style_of
from gaze.languages.go.layout import folder_of
from gaze.languages.go.running.instrumentation import Change, changed
from gaze.languages.go.source import first_line, last_line, text

_LONGEST_LABEL = 40
_RESERVED_WORDS = (
    "any append bool break byte cap case chan clear close const continue copy default defer "
    "delete else error errors false for func go goto if import int interface len make map math max "
    "min new nil package print range real reflect return rune select string strings struct switch "
    "time true type var want"
)
_OLD_TESTIFY = re.compile(r"stretchr/testify v1\.[0-6]\.")
# In the header of an `if`, it is hard to read and may not parse.
_LITERAL = re.compile(r"[\w\]]\{")
_INDEX = re.compile(r"\[\d+\]")


class Editor:
    def __init__(
        self, root: Path, gofmt: Path, product: Product, steady: Mapping[Spot, Mapping[str, Views]]
    ) -> None:
        self._root = root
        self._gofmt = gofmt
        self._product = product
        self._steady = steady
        self._taken: dict[Node, set[str]] = defaultdict(set)
        """The names of the variables and subtests that each test has been given."""

    def edits(self, checks: Sequence[Check]) -> Iterator[tuple[Spot, list[LineEdit]]]:
        """Go refuses a variable that is not used, so the checks that bind some stay together."""
        for (spot, row), group in groupby(checks, lambda check: (check.spot, check.row)):
            own = list(group)
            if row is not None:
                found = [self._subtest(spot, row, own)]
            else:
                bound = [check for check in own if check.root.startswith(RESULT)]
                groups = [bound] * bool(bound) + [[check] for check in own if check not in bound]
                found = [self._in_place(spot, each) for each in groups]
            for edits in found:
                code = "".join(edit.text for edit in edits)
                yield spot, [*importing(spot.scope.source, code, _ending(spot)), *edits]

    def _style(self, spot: Spot) -> Style:
        package = self._product.packages[folder_of(spot.scope.source.file)]
        module = self._root / package.module / "go.mod"
        is_old = module.is_file() and _OLD_TESTIFY.search(module.read_text(errors="replace"))
        style = style_of(spot.scope, has_error_is=not is_old)
        return style._replace(library="") if spot.is_else else style

    def _in_place(self, spot: Spot, checks: list[Check]) -> list[LineEdit]:
        style, statement, first = self._style(spot), spot.statement, checks[0]
        is_bound = first.root.startswith(RESULT)
        is_discarded = is_bound and {*spot.left} == {"_"} and not (spot.is_hoisted or spot.is_else)
        is_alone = len(checks) == 1 and not spot.following and not _INDEX.search(first.view)
        is_short = is_discarded and is_alone and first_line(statement) == last_line(statement)
        if is_short and (lines := self._in_one_statement(spot, first, style)):
            return [self._replacing(spot, statement, lines)]
        names = self._names(spot, checks, is_fresh=True)
        edits = [self._rewritten(spot, spot.binding(names))] if names else []
        if not names and (narrowed := self._narrowed(spot, first, style)):
            return [narrowed]
        lines = self._assertions(checks, names, style)
        if spot.is_else:
            lines = [f"}} else {e}" if e.startswith("if ") else e for e in lines if e != "}"]
            return [*edits, LineEdit(last_line(statement), 0, _indented(spot, statement, lines))]
        return [*edits, self._after(spot, spot.last, lines)]

    def _in_one_statement(self, spot: Spot, check: Check, style: Style) -> list[str]:
        """`if got := f(); got != 1 {`, which leaves no new name behind."""
        names = self._names(spot, [check], is_fresh=False)
        claim = self._claim(check, names)
        if style.library:
            is_whole = spot.results == 1 and check.view == check.root
            return assertion(claim._replace(value=text(spot.call)), style) if is_whole else []
        start = spot.binding(names)[0][2] + text(spot.call)
        return [] if _LITERAL.search(start) else assertion(claim._replace(start=start), style)

    def _narrowed(self, spot: Spot, check: Check, style: Style) -> LineEdit | None:
        """A check that there is an error becomes one that it is the sentinel."""
        error, (kind, _, sentinel) = check.view, check.seen
        if kind != "error" or sentinel in ("", "nil") or check.column:
            return None
        for node in [spot.statement] if spot.is_else else spot.following:
            condition = node.child_by_field_name("condition")
            if (
                condition
                and text(condition) == f"{error} == nil"
                and not field(node, "alternative")
            ):
                change = (*condition.byte_range, f"!errors.Is({error}, {sentinel})")
                return self._rewritten(spot, [change], node)
            weak = re.fullmatch(rf"(\w+)\.Error\({style.tester}, {re.escape(error)}\)", text(node))
            if weak:
                lines = assertion(self._claim(check, {}), style._replace(library=weak[1]))
                return self._rewritten(spot, [(*node.byte_range, lines[0])], node)
        return None

    def _subtest(self, spot: Spot, row: str, checks: list[Check]) -> list[LineEdit]:
        scope, roots = spot.scope, {check.root for check in checks}
        style = style_of(scope, self._style(spot).has_error_is)
        # Without this, a failure to make the value would show as a crash.
        seen = self._steady[spot][row]
        error = "".join(spot.left[-1:])
        error = f"{RESULT}{spot.results - 1}" if error == "_" else error
        is_guarded = error not in roots and seen.get(error) == Seen("error", "error", "nil")
        guards = [Check(spot, error, seen[error], row)] * is_guarded
        names = self._names(spot, [*guards, *checks], is_fresh=False)
        steps = replay(spot, row, roots | {check.root for check in guards}, names) or []
        steps += [ERROR_GUARD.replace("err", names.get(error, error))] * is_guarded
        call = next(step for step in reversed(steps) if not step.startswith("if "))
        call = call.rpartition("= ")[2]
        label = call if len(call) <= _LONGEST_LABEL else _label(spot)
        claim = self._claim(checks[0], names, label)
        is_short = len(checks) == 1 and not is_guarded and not _INDEX.search(checks[0].view)
        is_short &= " := " in steps[-1] and not style.library and not _LITERAL.search(steps[-1])
        last = assertion(claim._replace(start=steps.pop()), style) if is_short else []
        body = []
        for step in steps:
            variable = step.split()[1] if step.startswith("if ") else ""
            body += [step, f"\t{style.tester}.Fatal({variable})", "}"] if variable else [step]
        body += last or self._assertions(checks, names, style, label)
        title = _title(views(row), "\n".join(body[: len(body) - len(last) + 1] if last else steps))
        opening = f"{scope.loop_tester}.Run({quoted(title)}, func({style.tester} *testing.T) {{"
        assert scope.loop
        return [self._after(spot, scope.loop, ["", opening, *(f"\t{e}" for e in body), "})"])]

    def _assertions(
        self, checks: list[Check], names: dict[str, str], style: Style, call: str = ""
    ) -> list[str]:
        lines: list[str] = []
        counted = {check.view for check in checks}
        for check in checks:
            # An element is read only once the length is known to be right.
            rows = self._steady[check.spot]
            for index in _INDEX.finditer(check.view):
                length = f"len({check.view[: index.start()]})"
                seen = {each.get(length) for row, each in rows.items() if check.row in (None, row)}
                if len(seen) == 1 and (only := seen.pop()) and length not in counted:
                    counted.add(length)
                    claim = self._claim(Check(check.spot, length, only, check.row), names)
                    lines += assertion(claim, style._replace(failure="Fatalf"))
            lines += assertion(self._claim(check, names, call), style)
        return lines

    def _claim(self, check: Check, names: Mapping[str, str], call: str = "") -> Claim:
        spot, root = check.spot, check.root
        value = check.view.replace(root, names.get(root, root), 1)
        label = value.removesuffix(".Error()" if check.seen.kind == "message" else ".(type)")
        cells = views(next(iter(self._steady[spot])))
        # A subtest has a name of its own.
        is_in_loop = check.row is None and spot.scope.loop and not _is_in_subtest(spot)
        verbs = {
            name: VERB + "qv"[cell.kind != "text"]
            for name, cell in cells.items()
            if is_in_loop and cell.kind in ("text", "number")
        }
        case: tuple[str, ...] = ()
        is_result = root in names or root in map(text, assigned(spot.simple))
        if is_result and label.isidentifier() and (call := call or _label(spot)):
            made = spot.call or next(calls(spot.simple))
            given = tuple(map(text, items(made.child_by_field_name("arguments"))))
            if given and verbs.keys() >= {*given}:
                call, case = f"{call[:-1]}{', '.join(verbs[each] for each in given)})", given
            role = "error" if check.seen.kind in ("error", "message", "type") else label
            label = call if len(spot.left) == 1 or role == "got" else f"{call} {role}"
        if verbs and not case:
            case = (next(iter(verbs)),)
            label = f"{verbs[case[0]]}: {label}"
        is_flag = check.seen.kind == "error" and check.column and cells[check.column].type == "bool"
        return Claim(
            value, check.seen, label, check.column, bool(is_flag), check.is_excerpt, "", case
        )

    def _names(self, spot: Spot, checks: list[Check], is_fresh: bool) -> dict[str, str]:
        """For the unbound results. One that is not fresh may hide a name that it does not need."""
        scope, names = spot.scope, dict[str, str]()
        taken = {*_RESERVED_WORDS.split(), *imports(scope.source.root), scope.tester, *scope.row}
        taken |= self._product.top_level_names(folder_of(scope.source.file))
        if is_fresh:
            taken |= names_in(scope.function) | self._taken[scope.function]
        else:
            taken |= names_in(spot.simple).union(*map(names_in, scope.setup)) - {"err"}
        for check in checks:
            if spot.call and check.root.startswith(RESULT) and check.root not in names:
                rows = self._steady[spot]
                seen = rows[check.row or next(iter(rows))].get(check.root)
                wishes = self._wishes(spot.call, spot.results, int(check.root[len(RESULT) :]), seen)
                wishes = [each for each in wishes if each != "got" or check.view == check.root]
                wishes += ["result"] * (len(wishes) > 1 or not wishes)
                free = (each for each in wishes if each not in taken)
                numbered = (f"{wishes[0]}{n}" for n in count(2) if f"{wishes[0]}{n}" not in taken)
                names[check.root] = name = next(free, None) or next(numbered)
                taken.add(name)
        self._taken[scope.function].update(names.values() if is_fresh else ())
        return names

    def _wishes(self, call: Node, results: int, position: int, seen: Seen | None) -> list[str]:
        function = callee(call)[:1].lower() + callee(call)[1:]
        function = function if function.isidentifier() else "call"
        declared = (each for each in self._product.results(callee(call)) if len(each) == results)
        wishes = [each[position] for each in declared if len(each[position]) > 1][:1]
        if seen and seen.kind == "error":
            return ["err", f"{function}Err"]
        if seen and seen.kind == "bool" and results > 1:
            return wishes or ["ok"]
        if wishes:
            return wishes
        if seen and (noun := re.fullmatch(r"\*?(?:\w+\.)?([A-Z]+)(\w*)", seen.type)):
            wishes.append(noun[1].lower() + noun[2])
        if seen and seen.type == "[]error":
            wishes.append("errs")
        return [*wishes, "got", re.sub(r"^(get|new|parse)(?=[A-Z])", "got", function)]

    def _after(self, spot: Spot, node: Node, lines: list[str]) -> LineEdit:
        return LineEdit(last_line(node) + 1, 0, self._formatted(_indented(spot, node, lines)))

    def _replacing(self, spot: Spot, node: Node, lines: list[str]) -> LineEdit:
        raw = spot.scope.source.raw
        comment = decoded(raw[node.end_byte : raw.find(b"\n", node.end_byte)]).rstrip()
        new = _indented(spot, node, [lines[0] + comment, *lines[1:]])
        return LineEdit(first_line(node), 1, self._formatted(new))

    def _rewritten(
        self, spot: Spot, changes: list[tuple[int, int, str]], whole: Node | None = None
    ) -> LineEdit:
        """The lines that the changes touch, or all those of a statement."""
        raw, node = spot.scope.source.raw, whole or spot.statement
        start = node.start_byte - node.start_point[1]
        end = raw.find(b"\n", whole.end_byte if whole else changes[-1][1]) + 1
        newline = _ending(spot) + decoded(raw[start : node.start_byte])
        moved = (
            Change(a - start, b - start, encoded(t.replace("\n", newline))) for a, b, t in changes
        )
        new = self._formatted(decoded(changed(raw[start:end], moved)))
        return LineEdit(first_line(node), raw.count(b"\n", start, end), new)

    def _formatted(self, code: str) -> str:
        """gofmt takes whole statements, and keeps their indentation if that is of tabs."""
        if not code.lstrip("\r\n").startswith("\t"):
            return code
        given = encoded(code.replace("\r\n", "\n"))
        done = subprocess.run([self._gofmt], input=given, capture_output=True, check=False)
        ending = "\r\n" if "\r\n" in code else "\n"
        return code if done.returncode else decoded(done.stdout).replace("\n", ending)


def _ending(spot: Spot) -> str:
    return "\r\n" if spot.scope.source.raw.partition(b"\n")[0].endswith(b"\r") else "\n"


def _indented(spot: Spot, node: Node, lines: list[str]) -> str:
    indent = decoded(spot.scope.source.raw[node.start_byte - node.start_point[1] : node.start_byte])
    return "".join(f"{indent if line else ''}{line}{_ending(spot)}" for line in lines)


def _label(spot: Spot) -> str:
    call = spot.call or next(calls(spot.simple), None)
    if not call or (call.end_byte != spot.simple.end_byte and call != spot.call):
        return ""
    is_short = len(text(call)) <= _LONGEST_LABEL and "\n" not in text(call)
    is_literal = names_in(call).isdisjoint(spot.scope.row)
    name = (
        field(call, "function") if len(field(call, "function")) < _LONGEST_LABEL else callee(call)
    )
    return text(call) if is_short and is_literal else f"{name}()"


def _title(cells: Views, code: str) -> str:
    """The case's own name, or else what it passes in."""
    short = {
        name: cell.literal
        for name, cell in cells.items()
        if cell.kind in ("text", "number", "constant") and "\\" not in cell.literal
        if len(cell.literal) <= _LONGEST_LABEL
    }
    named = [each for name, each in short.items() if name.lower().endswith(("name", "desc"))]
    used = [each for each in short.values() if re.search(rf"[(, ]{re.escape(each)}[,)]", code)]
    words = dict.fromkeys(each.strip('"') or "empty" for each in named[:1] or used)
    return " ".join(words) or "one case"


def _is_in_subtest(spot: Spot) -> bool:
    node: Node | None = spot.statement
    while node and node != spot.scope.loop and node.type != "func_literal":
        node = node.parent
    return node != spot.scope.loop
