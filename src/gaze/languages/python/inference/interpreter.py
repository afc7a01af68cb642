"""The last layer of the interpreter: modules, imports and the names outside the project."""

import ast
from collections.abc import Callable
from functools import partial

from gaze.languages.python.inference import models
from gaze.languages.python.inference.assertions import Skipped
from gaze.languages.python.inference.foreign import CONSOLES
from gaze.languages.python.inference.machine import Frame, Trace
from gaze.languages.python.inference.protocols import NOT_IMPLEMENTED
from gaze.languages.python.inference.sites import Sites
from gaze.languages.python.inference.statements import Statements
from gaze.languages.python.inference.summaries import Summaries
from gaze.languages.python.inference.values import (
    ANYTHING,
    External,
    Module,
    Origin,
    Scope,
    Value,
)
from gaze.languages.python.layout import Layout
from gaze.model.inference import FunctionRef

_IMPORT_BUDGET = 20_000
_RUN_STATE = (
    *("call_deadline", "in_callback", "captured"),
    *("frame", "deadline", "control", "used", "doubt", "guards", "expecting", "thrown", "stack"),
    *("live", "world", "read_in_doubt", "in_background", "trace", "journal", "saved"),
)


class Interpreter(Statements):
    def __init__(
        self, sites: Sites, layout: Layout, parse: Callable[[str], ast.Module | None]
    ) -> None:
        super().__init__(sites)
        self.summaries = Summaries(sites, self.imported)
        self.skipped_files: set[str] = set()
        self.reached_at_import: set[FunctionRef] = set()
        self._layout, self._parse = layout, parse
        self._tests = frozenset(layout.tests)
        self._files = {name: file for file, name in sorted(layout.modules.items(), reverse=True)}
        self._packages = {n[:i] for n in self._files for i, char in enumerate(n) if char == "."}
        self._modules: dict[str, Module] = {}
        self._externals = {
            "math.inf": Value(float("inf")),
            "builtins.NotImplemented": Value(NOT_IMPLEMENTED),
            "typing.TYPE_CHECKING": Value(False),
            # One platform, so that the result is the same on every machine.
            "sys.platform": Value("linux"),
            "os.name": Value("posix"),
        }
        library = Module("models", "", Origin.MODEL, Scope({}))
        self.frame = Frame(library, library.scope, False)
        self._library = library.scope.names
        self._execute(library, ast.parse(models.SOURCE))
        for dotted, name in models.NAMES.items():
            self._externals[dotted] = self._library[name]

    def external(self, dotted: str) -> Value:
        if dotted in self.patched:
            return self.patched[dotted]
        if dotted in CONSOLES:
            return Value(self.channel(dotted))
        if dotted not in self._externals:
            self._externals[dotted] = Value(External(dotted))
        return self._externals[dotted]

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
        state = {name: getattr(self, name) for name in _RUN_STATE}
        self.start(_IMPORT_BUDGET)
        self.trace, self.journal, self.saved = Trace(), [], {}
        frame = Frame(module, module.scope, module.origin is Origin.TEST)
        before = self.steps
        try:
            for statement in tree.body:
                self.frame = frame
                with self.attempting(module.file, statement.lineno):
                    self._run_at_import(statement)
                if module.file in self.skipped_files:
                    break
            self.reached_at_import |= self.trace.all_reached()
        finally:
            vars(self).update(state)
            self.steps = before

    def _run_at_import(self, statement: ast.stmt) -> None:
        file, self.control = self.frame.module.file, 0
        self.deadline = self.steps + _IMPORT_BUDGET
        try:
            self.survives(partial(self.block, [statement]))
        except Skipped:
            self.skipped_files.add(file)

    def load(self, dotted: str) -> Value:
        here = self.frame.module
        sibling = f"{here.file.rpartition('/')[0]}/{dotted}.py".lstrip("/")
        if here.origin is Origin.MODEL and dotted in models.IMPORTS:
            return self.external(dotted)
        if here.origin is Origin.TEST and sibling in self._tests:
            return Value(self.module_at(sibling))
        if dotted in self._files:
            return Value(self.module_at(self._files[dotted]))
        if dotted in self._packages:
            package = Module(dotted, "", Origin.PRODUCT, Scope({}))
            return Value(self._modules.setdefault(f"{dotted}/", package))
        return self.external(dotted)

    def member(self, module: Module, name: str) -> Value | None:
        names, dotted = module.scope.names, f"{module.name}.{name}"
        if name in names:
            return names[name]
        if dotted in self._files or dotted in self._packages:
            return self.load(dotted)
        if "__getattr__" in names:
            return self.perhaps(lambda: self.call(names["__getattr__"], [Value(name)]))
        return ANYTHING

    def run_import(self, node: ast.Import | ast.ImportFrom) -> None:
        names = self.frame.scope.names
        if isinstance(node, ast.ImportFrom):
            names.update(self.imported(self.frame.module, node))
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
            found = {a.asname or a.name: self.find_attribute(source, a.name) for a in node.names}
            return {name: value or ANYTHING for name, value in found.items()}
        offered = source.ref.scope.names if type(source.ref) is Module else {}
        return {name: value for name, value in offered.items() if not name.startswith("_")}
