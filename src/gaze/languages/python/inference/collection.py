"""Finds a module's tests, fixtures and parameters, as pytest and unittest would."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

from gaze.languages.python.inference.values import (
    NONE,
    Class,
    Foreign,
    Function,
    Module,
    Value,
    items_of,
)

_FIXTURES = ("pytest.fixture", "pytest.yield_fixture", "pytest_asyncio.fixture")


@dataclass(frozen=True, slots=True)
class Test:
    name: str
    function: Function
    """As written, without the project's decorators."""
    callee: Value
    owner: Class | None
    marks: list[Any]


@dataclass(frozen=True, slots=True)
class Fixture:
    function: Function
    options: dict[str, Value]
    is_method: bool


Fixtures = dict[str, list[Fixture]]
"""The definitions of each name, the nearest last."""


def mark_name(mark: Any) -> str:
    return str(getattr(mark, "name", ""))


def is_unittest(owner: Class) -> bool:
    return any(name.endswith("TestCase") for name in owner.externals)


def tests_in(module: Module, classes: Sequence[str], functions: Sequence[str]) -> Iterator[Test]:
    def search(
        names: dict[str, Value], owner: Class | None, path: str, marks: list[Any]
    ) -> Iterator[Test]:
        marks = marks + _listed(names.get("pytestmark", NONE))
        for name, value in names.items():
            ref, function = value.ref, _unwrapped(value)
            if type(ref) is Class and (is_unittest(ref) or _matches(name, classes)):
                fields = {k: v for each in reversed(ref.lineage) for k, v in each.fields.items()}
                inherited = [mark for each in ref.lineage for mark in each.marks]
                is_collected = fields.get("__test__", NONE).ref is not False
                if is_collected and f"{name}::" not in path:
                    yield from search(fields, ref, f"{path}{name}::", marks + inherited)
            elif function and _matches(name, functions) and not _fixture_mark(function):
                outer = ref.marks if type(ref) is Function and ref is not function else []
                yield Test(path + name, function, value, owner, function.marks + outer + marks)

    return search(dict(module.scope.names), None, "", [])


def fixtures_in(
    namespaces: Sequence[dict[str, Value]], known: Fixtures, is_method: bool
) -> Fixtures:
    found = dict(known)
    for names in namespaces:
        for name, value in names.items():
            if type(value.ref) is Function and (mark := _fixture_mark(value.ref)):
                options = mark.keywords if type(mark) is Foreign else {}
                name = options["name"].ref if "name" in options else name
                found[name] = [*found.get(name, ()), Fixture(value.ref, options, is_method)]
    return found


def is_skipped(marks: Sequence[Any]) -> bool:
    """A condition that cannot be decided is taken to let the test run."""
    for mark in marks:
        name = mark_name(mark).removeprefix("pytest.mark.").removeprefix("unittest.")
        given = getattr(mark, "arguments", ())
        condition = given[0].ref if given else None
        if name in ("skip", "expectedFailure") or (name == "xfail" and not given):
            return True
        if name in ("skipif", "skipIf", "xfail") and condition is True:
            return True
        if name == "skipUnless" and condition is False:
            return True
    return False


def required_names(function: Function) -> list[str]:
    syntax: ast.arguments = function.node.args
    names = [each.arg for each in (*syntax.posonlyargs, *syntax.args, *syntax.kwonlyargs)]
    return [name for name in names if name not in function.defaults]


def _listed(value: Value) -> list[Any]:
    return [each.ref for each in items_of(value) if each.ref is not None]


def _fixture_mark(function: Function) -> Any:
    return next((mark for mark in function.marks if mark_name(mark) in _FIXTURES), None)


def _unwrapped(value: Value) -> Function | None:
    ref = value.ref
    for _ in range(8):
        fields = getattr(ref, "fields", {}) if type(ref) is not Class else {}
        if inner := fields.get("__wrapped__") or fields.get("__func__"):
            ref = inner.ref
    return ref if type(ref) is Function else None


def _matches(name: str, patterns: Sequence[str]) -> bool:
    return any(name.startswith(each) or fnmatchcase(name, each) for each in patterns)
