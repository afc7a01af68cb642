"""Imports: runs each module of the project once, and the models of the libraries."""

import ast
from collections.abc import Callable
from functools import partial

from gaze.languages.python.inference import models
from gaze.languages.python.inference.attributes import Attributes
from gaze.languages.python.inference.heap import Heap
from gaze.languages.python.inference.protocols import NOT_IMPLEMENTED
from gaze.languages.python.inference.reentry import Reentry
from gaze.languages.python.inference.state import Frame, Skipped, State
from gaze.languages.python.inference.values import (
    ANYTHING,
    Module,
    Origin,
    Scope,
    Value,
)
from gaze.languages.python.layout import Layout
from gaze.model.inference import FunctionRef

_IMPORT_BUDGET = 20_000


class Modules:
    def __init__(
        self,
        state: State,
        heap: Heap,
        attributes: Attributes,
        reentry: Reentry,
        layout: Layout,
        parse: Callable[[str], ast.Module | None],
    ) -> None:
        self.state, self.heap, self.attributes, self.reentry = state, heap, attributes, reentry
        self.skipped_files: set[str] = set()
        self.reached_at_import: set[FunctionRef] = set()
        self._layout, self._parse = layout, parse
        self._tests = frozenset(layout.tests)
        self._files = {name: file for file, name in sorted(layout.modules.items(), reverse=True)}
        self._packages = {n[:i] for n in self._files for i, char in enumerate(n) if char == "."}
        self._modules: dict[str, Module] = {}

    def load_models(self, library: Module) -> None:
        known = self.heap.externals
        known.update({dotted: Value(constant) for dotted, constant in models.CONSTANTS.items()})
        known[NOT_IMPLEMENTED.name] = Value(NOT_IMPLEMENTED)
        self._execute(library, ast.parse(models.SOURCE))
        known.update({dotted: library.scope.names[name] for dotted, name in models.NAMES.items()})

    def module_at(self, file: str) -> Module:
        if file not in self._modules:
            name = self._layout.modules[file]
            if name.rpartition(".")[0] in self._files:
                self.load(name.rpartition(".")[0])
            if file not in self._modules:
                origin = Origin.TEST if file in self._tests else Origin.PRODUCT
                scope = Scope({"__name__": Value(name), "__file__": ANYTHING})
                self._modules[file] = Module(name, file, origin, scope)
                if tree := self._parse(file):
                    self._execute(self._modules[file], tree)
        return self._modules[file]

    def _execute(self, module: Module, tree: ast.Module) -> None:
        """What a module sets up outlasts the test that first imports it."""
        frame = Frame(module, module.scope, module.origin is Origin.TEST)
        with self.state.set_aside():
            for statement in tree.body:
                self.state.frame = frame
                with self.state.attempting(module.file, statement.lineno):
                    self._run_at_import(statement)
                if module.file in self.skipped_files:
                    break
            self.reached_at_import |= self.state.trace.all_reached()

    def _run_at_import(self, statement: ast.stmt) -> None:
        file, self.state.control = self.state.frame.module.file, 0
        self.state.deadline = self.state.steps + _IMPORT_BUDGET
        try:
            self.state.survives(partial(self.reentry.block, [statement]))
        except Skipped:
            self.skipped_files.add(file)

    def load(self, dotted: str) -> Value:
        here = self.state.frame.module
        sibling = f"{here.file.rpartition('/')[0]}/{dotted}.py".lstrip("/")
        if here.origin is Origin.MODEL and dotted in models.IMPORTS:
            return self.heap.external(dotted)
        if here.origin is Origin.TEST and sibling in self._tests:
            return Value(self.module_at(sibling))
        if dotted in self._files:
            return Value(self.module_at(self._files[dotted]))
        if dotted in self._packages:
            package = Module(dotted, "", Origin.PRODUCT, Scope({}))
            return Value(self._modules.setdefault(f"{dotted}/", package))
        return self.heap.external(dotted)

    def member(self, module: Module, name: str) -> Value | None:
        names, dotted = module.scope.names, f"{module.name}.{name}"
        if name in names:
            return names[name]
        if dotted in self._files or dotted in self._packages:
            return self.load(dotted)
        if "__getattr__" in names:
            return self.state.perhaps(
                lambda: self.reentry.call(names["__getattr__"], [Value(name)])
            )
        return ANYTHING

    def run_import(self, node: ast.Import | ast.ImportFrom) -> None:
        names = self.state.frame.scope.names
        if isinstance(node, ast.ImportFrom):
            names.update(self.imported(self.state.frame.module, node))
            return
        for alias in node.names:
            top, module = alias.name.partition(".")[0], self.load(alias.name)
            names[alias.asname or top] = module if alias.asname else self.load(top)

    def imported(self, importer: Module, node: ast.ImportFrom) -> dict[str, Value]:
        parts = importer.name.split(".")
        levels_up = node.level - importer.file.endswith("__init__.py")
        package = parts[: len(parts) - levels_up] if node.level else []
        source = self.load(".".join(filter(None, [*package, node.module])))
        if node.names[0].name != "*":
            found = {
                a.asname or a.name: self.attributes.find_attribute(source, a.name)
                for a in node.names
            }
            return {name: value or ANYTHING for name, value in found.items()}
        offered = source.ref.scope.names if type(source.ref) is Module else {}
        return {name: value for name, value in offered.items() if not name.startswith("_")}
