"""Finds the conditions that are true at a point, each with a cost: how far-fetched it reads."""

from __future__ import annotations

import re
import types
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from ..copies import is_a
from ..misses import is_response, is_void
from .conditions import Condition, digest, source_of, warnings_of
from .literals import Spelling, rounded
from .members import Members
from .purity import Purity, is_own

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_LONGEST_LITERAL, _LONGEST_TEXT, _CHARACTERS_A_POINT = 150, 80, 45
_DEEPEST, _HIGHEST_COST, _MOST_PHRASES, _MOST_CONDITIONS = 3, 4, 12, 400
_BYSTANDER = 2
_PHRASE = re.compile(r"[^\W_][\w ,.:'!?%$/@+-]{2,48}[\w.!?%]")
_MARKUP = re.compile(r"(?s)<(script|style)\b.*?</\1>|<[^<>]*>|&#?\w+;|\x1b\[[\d;]*m")
_SCALARS = (int, float, str, bytes, tuple)
_NOT_DATA = (types.ModuleType, types.MethodType, types.BuiltinFunctionType)


class Views:
    def __init__(
        self,
        point: dict[str, Any],
        shared: dict[str, Any],
        variables: dict[str, Any],
        names: dict[str, Any],
        purity: Purity,
    ) -> None:
        self._point, self._names, self._purity = point, names, purity
        self._phrases = [*point["phrases"], *shared["phrases"]]
        self._variables = {n: each for n, each in variables.items() if n[0].isalpha()}
        self._members = Members(shared["queries"], dict(self._values(point["keys"])))
        self._found: dict[str, Any] = {}
        self._root, self._name, self._is_focus = "", "", False

    def conditions(self) -> dict[str, Any]:
        """By their source."""
        self._is_focus = True
        for subject, relation, expected in self._point["claims"]:
            # That two numbers or strings are one object is chance.
            if relation != "is" or not isinstance(self._names.get(subject), _SCALARS):
                self._add(subject, relation, expected, -1)
        roots = self._point["roots"] | dict.fromkeys(self._bystanders(), _BYSTANDER)
        for root, value in self._values(roots):
            self._root, cost = root, roots[root]
            self._is_focus = self._root in self._point["focus"] or (_is_mock(value) and cost < 2)
            self._name = _name_for(value)
            with suppress(Exception):
                if self._root == self._point["expects"]:
                    self._expectations(self._root, value)
                self._look(self._root, value, cost, 0)
        return self._found

    def _bystanders(self) -> Iterator[str]:
        if self._point["is_about_state"]:
            fields = getattr(self._variables.get("self"), "__dict__", {})
            every = [*self._variables, *(f"self.{name}" for name in fields if name[0].isalpha())]
            yield from (each for each in every if each not in (*self._point["roots"], "self"))

    def _values(self, texts: Any) -> Iterator[tuple[str, Any]]:
        for text in texts:
            try:
                yield text, eval(text, self._names)
            except Exception:
                continue

    def _expectations(self, subject: str, value: Any) -> None:
        if isinstance(value, BaseException):
            relation, kinds = "raises", [type(value)]
        else:
            relation, kinds = "warns", [each.category for each in warnings_of(value)]
        for kind in dict.fromkeys(kinds):
            self._add_spelled(subject, relation, kind, -1)
            for name in (name for name, each in self._variables.items() if each is kind):
                self._add(subject, relation, name, -0.5)

    def _look(self, subject: str, value: Any, cost: float, depth: int) -> None:
        if isinstance(value, _NOT_DATA) or len(self._found) > _MOST_CONDITIONS:
            return
        is_result = self._point["roots"].get(self._root, _BYSTANDER) < 1
        if _is_mock(value):
            self._calls(subject, value, cost)
        # A plain variable cannot have been changed by a statement that does not assign it.
        elif depth or is_result or type(value).__hash__ is None:
            self._whole(subject, value, cost, depth)
        if depth >= _DEEPEST:
            return
        for form, read, more in self._members.of(value, is_result and not depth):
            if cost + more <= _HIGHEST_COST and (not depth or "(" not in form or more < 1.2):
                with suppress(Exception):
                    member = self._purity.look(value, form, partial(read, value))
                    # `len(x) == 0` says it better than `set(x) == set()`.
                    more += form.startswith(("set(", "dict(", "list(")) and not member
                    last = _DEEPEST if form.startswith(("[", "len(", "set(", "sorted(")) else 0
                    self._look(_within(form, subject), member, cost + more, last or depth + 1)

    def _whole(self, subject: str, value: Any, cost: float, depth: int) -> None:
        if isinstance(value, bool):
            self._add(subject, "true" if value else "false", "", cost, is_cell=depth < 2)
        elif isinstance(value, re.Match):
            self._add(subject, "true", "", cost)
        elif value is None:
            self._add(subject, "is", "None", cost + 0.3, is_cell=depth < 2)
        else:
            near = rounded(value) if not (isinstance(value, float) and not value) else None
            if near and len(near) <= _LONGEST_LITERAL:
                self._add(subject, "approx", near, cost + len(near) / _CHARACTERS_A_POINT)
            if not (near and isinstance(value, float)):
                is_single = isinstance(value, type) or is_a(value, "enum", "Enum")
                self._add_spelled(subject, "is" if is_single else "==", value, cost + bool(near))
            if isinstance(value, (str, bytes)):
                self._substrings(subject, value, cost)
            if subject.endswith(self._root) or "(" not in subject:
                self._add_spelled(subject, "isinstance", type(value), cost + 3)
        if depth < 2:
            self._likenesses(subject, value, cost)

    def _likenesses(self, subject: str, value: Any, cost: float) -> None:
        """That it is what a variable holds. With a common value that is mostly chance."""
        is_common = is_void(value) or (isinstance(value, (int, float)) and abs(value) < 10)
        for name, other in self._variables.items():
            if name == subject or type(other) is not type(value):
                continue
            if is_common and name not in self._point["parameters"]:
                continue
            is_plain = type(value).__eq__ is not object.__eq__  # type: ignore[comparison-overlap]
            with suppress(Exception):
                # Two names for one list are equal whatever happens to it.
                is_alias = value is other and type(value).__hash__ is None
                if value is other or self._purity.look(value, "==", partial(_equal, value, other)):
                    relation = "==" if is_plain and not is_alias else "is"
                    self._add(subject, relation, name, cost + 0.7 * is_common)

    def _substrings(self, subject: str, value: Any, cost: float) -> None:
        text = value if isinstance(value, str) else value.decode("ascii", "replace")
        if " " not in text.strip() and "\n" not in text:
            return
        is_short = len(repr(value)) <= _LONGEST_TEXT and "\n" not in text.strip()
        known = [each for each in self._phrases if each in text]
        others = [] if is_short else _PHRASE.findall(_MARKUP.sub("\n", text[:20_000]))
        for rank, phrase in enumerate(list(dict.fromkeys([*known, *others]))[:_MOST_PHRASES]):
            written = repr(phrase if isinstance(value, str) else phrase.encode())
            is_word = " " not in phrase
            more = 0.8 + (phrase not in known) + is_word * 0.4 + text.count(phrase) / 5 + rank / 50
            self._add(subject, "in", written, cost + more + is_short)

    def _calls(self, subject: str, mock: Any, cost: float) -> None:
        paths = dict.fromkeys(name for name, _, _ in mock.mock_calls if "(" not in name)
        for path in (each for each in paths if "._" not in f".{each}"):
            callee = f"{subject}.{path}".rstrip(".")
            called, spelling = eval(callee, self._names), Spelling(self._names)
            given, named = called.call_args
            texts = [self._argument(each, spelling) for each in (*given, *named.values())]
            prefixes = [*[""] * len(given), *(f"{name}=" for name in named)]
            if all(texts):
                method = (
                    "assert_called_once_with" if called.call_count == 1 else "assert_called_with"
                )
                text = f"{method}({', '.join(map('{}{}'.format, prefixes, texts))})"
                if len(text) <= _LONGEST_LITERAL:
                    self._add(callee, "called", text, min(cost, 0.5), spelling.imports)
            self._add(f"{callee}.call_count", "==", str(called.call_count), cost + 1)

    def _argument(self, value: Any, spelling: Spelling) -> str | None:
        name = next((name for name, each in self._variables.items() if each is value), None)
        is_scalar = value is None or isinstance(value, _SCALARS)
        return name if name and not is_scalar else spelling.of(value) or name

    def _add_spelled(self, subject: str, relation: str, value: Any, cost: float) -> None:
        spelling = Spelling(self._names)
        if not (text := spelling.of(value)):
            return
        if len(text) > (_LONGEST_TEXT if isinstance(value, (str, bytes)) else _LONGEST_LITERAL):
            self._add(subject, "long", str(digest(value)), cost)
            return
        more = len(text) / _CHARACTERS_A_POINT + 0.5 * len(spelling.imports)
        is_cell = relation == "==" and cost < 2
        self._add(subject, relation, text, cost + more, spelling.imports, is_cell)

    def _add(
        self,
        subject: str,
        relation: str,
        expected: str,
        cost: float,
        imports: Any = (),
        is_cell: bool = False,
    ) -> None:
        if "Path(" in subject and "Path" not in self._names:
            imports = [*imports, ("pathlib", "Path")]
        source = source_of(subject, relation, expected, imports)
        described = subject, relation, expected, tuple(imports), cost, self._name
        if source not in self._found or cost < self._found[source].cost:
            self._found[source] = Condition(*described, self._is_focus, is_cell, source)  # type: ignore[call-arg]


def _is_mock(value: Any) -> bool:
    return is_a(value, "unittest.mock", "NonCallableMock")


def _equal(one: Any, other: Any) -> bool:
    return (one == other) is True


def _within(form: str, subject: str) -> str:
    if form.startswith("[") and subject.startswith("list(") and subject.count("(") == 1:
        subject = subject[len("list(") : -1]
    before, _, after = form.partition("@") if not form.startswith("[") else form.rpartition("@")
    return before + subject + after


def _name_for(value: Any) -> str:
    """For a variable that is to hold the value, if its class suggests one."""
    if is_response(value):
        return "response"
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z\d]+", type(value).__name__)
    return "_".join(words[-2:]).lower() if is_own(type(value)) else ""
