"""The definitions of a Python file, and the tests that each one decides."""

import ast
import re
import warnings
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

from gaze.model.definition import Definition
from gaze.project.digests import digest

_Function = ast.FunctionDef | ast.AsyncFunctionDef
_TEST_MODULE = re.compile(r"test_.*|.*_tests?|tests")
_SETUP = re.compile(
    r"pytestmark|pytest_\w+|collect_ignore\w*|__test__|load_tests"
    r"|(setup|teardown)(_module|_function)?|(setUp|tearDown)Module"
)
_MAY_BE_A_TEST = re.compile(r"(?i)test|suite|case")


def definitions(file: str, content: bytes, is_test: bool) -> list[Definition]:
    reader = _Reader(file, content, is_test)
    try:
        with warnings.catch_warnings(action="ignore"):
            return list(reader.of_module(ast.parse(content)))
    except (SyntaxError, ValueError, RecursionError):
        return [reader.as_a_whole(content)]


class _Reader:
    def __init__(self, file: str, content: bytes, is_test: bool) -> None:
        path = PurePosixPath(file)
        self._file, self._is_test = file, is_test
        self._sees_everything = b"import *" in content
        self._exports_imports = path.stem in ("__init__", "conftest")
        self._in_file = rf"(^|/){re.escape(path.name)}::"
        self._in_reach = r"\.py::"
        self._owners: frozenset[str] = frozenset()
        if is_test and _TEST_MODULE.fullmatch(path.stem):
            self._in_reach, self._owners = self._in_file, frozenset({path.stem})
        elif self._exports_imports and len(path.parts) > 2:
            self._in_reach = rf"(^|/){re.escape(path.parent.name)}/"

    def as_a_whole(self, content: bytes) -> Definition:
        """For syntax that is newer than this interpreter's."""
        text = content.decode(errors="replace")
        bound = re.findall(r"^(?:async def |def |class )?(\w+)", text, re.MULTILINE)
        return Definition(
            self._file,
            1,
            text.count("\n") + 1,
            digest(text),
            self._keys(bound),
            frozenset(f".{word}" for word in re.findall(r"\w+", text)),
            frozenset(re.findall(r"""["']([^"'\n]+)["']""", text)),
            is_function=True,
            tests=self._in_reach if self._is_test else None,
            is_setup=self._is_test,
        )

    def of_module(self, module: ast.Module) -> Iterator[Definition]:
        for node in module.body:
            if isinstance(node, ast.ClassDef):
                yield from self._of_class(node)
            elif isinstance(node, ast.Import | ast.ImportFrom):
                yield from self._of_import(node)
            elif not _is_docstring(node):
                yield self._of_statement(node)
        examples = [text for text in _strings([module]) if ">>>" in text]
        if examples:
            nothing = frozenset[str]()
            names = frozenset({f"{self._file}:>>>"})
            yield Definition(
                self._file, 0, 0, digest(examples), names, nothing, tests=self._in_file
            )

    def _of_statement(self, node: ast.stmt) -> Definition:
        bound = set(_bound(node))
        found = self._definition(node, [node], self._keys(bound))
        if not self._is_test:
            return found
        acts = isinstance(node, ast.Expr | ast.If | ast.Try | ast.With) or not bound
        if acts or "autouse" in _keywords(node) or any(map(_SETUP.fullmatch, bound)):
            return found._replace(tests=self._in_reach, is_setup=True)
        return found._replace(tests=self._named("|".join(sorted(bound))))

    def _of_import(self, node: ast.Import | ast.ImportFrom) -> Iterator[Definition]:
        module = "." * node.level + (node.module or "") if isinstance(node, ast.ImportFrom) else ""
        for alias in node.names:
            name = alias.asname or alias.name.partition(".")[0]
            names = self._keys([name]) if self._exports_imports else {f"{self._file}:{name}"}
            tests = self._named(name) if _MAY_BE_A_TEST.search(name) and module else None
            yield Definition(
                self._file,
                node.lineno,
                node.end_lineno or node.lineno,
                digest(module, alias.name, name),
                frozenset(names),
                frozenset({f".{alias.name}"}),
                tests=(self._in_reach if name == "*" else tests) if self._is_test else None,
            )

    def _of_class(self, node: ast.ClassDef) -> Iterator[Definition]:
        bases = {getattr(base, "attr", getattr(base, "id", "")) for base in node.bases} - {""}
        inherited = frozenset({f"base:{node.name}"})
        whole = self._keys([node.name]) | inherited
        header = [*node.decorator_list, *node.bases, *node.keywords]
        owners = frozenset({node.name, *bases})
        if self._is_test:
            found = self._definition(node, header, whole)
            uses = found.uses | {f"base:{base}" for base in bases}
            yield found._replace(uses=uses, tests=self._named(node.name))
        for member in node.body:
            if _is_docstring(member):
                continue
            names = frozenset(f".{name}" for name in _bound(member))
            found = self._definition(member, [member], names, node.name)
            if not self._is_test:
                yield found._replace(owners=owners)
            elif isinstance(member, _Function) and member.name.startswith("test"):
                tests = self._named(f"{node.name}::{member.name}")
                names = inherited | {f"{self._file}:{node.name}.{member.name}"}
                yield found._replace(names=names, tests=tests)
            else:
                yield found._replace(names=whole, tests=self._named(node.name))

    def _definition(
        self, node: ast.stmt, parts: Iterable[ast.AST], names: frozenset[str], owner: str = ""
    ) -> Definition:
        parts = list(parts)
        nodes = [each for part in parts for each in ast.walk(part)]
        strings = frozenset(_strings(parts))
        read = {each.id for each in nodes if isinstance(each, ast.Name)}
        parameters = {each.arg for each in nodes if isinstance(each, ast.arg)}
        anywhere = {each.attr for each in nodes if isinstance(each, ast.Attribute)}
        anywhere |= {each.name for each in nodes if isinstance(each, ast.alias)}
        if self._is_test:
            # A fixture is asked for by a parameter, or by its name in a string.
            anywhere |= parameters | set(filter(str.isidentifier, strings))
        elif owner and not isinstance(node, _Function):
            anywhere |= read
        else:
            read -= parameters
        anywhere |= read if self._sees_everything else set()
        return Definition(
            self._file,
            min(each.lineno for each in (node, *getattr(node, "decorator_list", ()))),
            node.end_lineno or node.lineno,
            digest(owner, list(map(ast.dump, parts))),
            names,
            frozenset([*(f"{self._file}:{name}" for name in read), *(f".{n}" for n in anywhere)]),
            strings,
            isinstance(node, _Function),
            self._owners,
        )

    def _keys(self, names: Iterable[str]) -> frozenset[str]:
        return frozenset(key for name in names for key in (f"{self._file}:{name}", f".{name}"))

    def _named(self, pattern: str) -> str:
        return rf"{self._in_file}({pattern})(\W|$)"


def _bound(node: ast.stmt) -> Iterator[str]:
    """With what it changes in place, as `RATES["a"] = 1` and `RATES.update(more)` do."""
    if isinstance(node, _Function):
        yield node.name
        if isinstance(alias := _keywords(node).get("name"), ast.Constant):
            yield from re.findall(r"\w+", str(alias.value))
        return
    for each in ast.walk(node):
        target: ast.AST = each
        if isinstance(each, _Function | ast.ClassDef):
            yield each.name
        elif isinstance(each, ast.Expr) and isinstance(each.value, ast.Call):
            target = getattr(each.value.func, "value", each)
        elif not isinstance(getattr(each, "ctx", None), ast.Store | ast.Del):
            continue
        while isinstance(target, ast.Attribute | ast.Subscript):
            target = target.value
        if isinstance(target, ast.Name):
            yield target.id


def _keywords(node: ast.stmt) -> dict[str | None, ast.expr]:
    """Of its decorators."""
    calls = (each for each in getattr(node, "decorator_list", ()) if isinstance(each, ast.Call))
    return {keyword.arg: keyword.value for call in calls for keyword in call.keywords}


def _strings(parts: Iterable[ast.AST]) -> Iterator[str]:
    for each in (each for part in parts for each in ast.walk(part)):
        if isinstance(each, ast.Constant) and isinstance(each.value, str):
            yield each.value


def _is_docstring(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
