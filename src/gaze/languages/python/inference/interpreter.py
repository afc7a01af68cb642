"""Puts the abstract interpreter together. Each part is handed the parts that it uses."""

import ast
from collections.abc import Callable

from gaze.languages.python.inference.assertions import Assertions
from gaze.languages.python.inference.attributes import Attributes
from gaze.languages.python.inference.calls import Budget, Calls
from gaze.languages.python.inference.containers import Containers
from gaze.languages.python.inference.control import Control
from gaze.languages.python.inference.expressions import Expressions
from gaze.languages.python.inference.foreign import ForeignCalls
from gaze.languages.python.inference.heap import Heap
from gaze.languages.python.inference.library import Library
from gaze.languages.python.inference.modules import Modules
from gaze.languages.python.inference.protocols import Protocols
from gaze.languages.python.inference.reentry import Reentry
from gaze.languages.python.inference.sites import Sites
from gaze.languages.python.inference.state import Frame, State
from gaze.languages.python.inference.statements import Statements
from gaze.languages.python.inference.summaries import Summaries
from gaze.languages.python.inference.values import Module, Origin, Scope
from gaze.languages.python.layout import Layout


class Interpreter:
    def __init__(
        self,
        sites: Sites,
        layout: Layout,
        parse: Callable[[str], ast.Module | None],
        budget: Budget,
    ) -> None:
        models = Module("models", "", Origin.MODEL, Scope({}))
        state, reentry = State(Frame(models, models.scope, False)), Reentry()
        heap = Heap(state)
        attributes = Attributes(state, heap, reentry)
        modules = Modules(state, heap, attributes, reentry, layout, parse)
        summaries = Summaries(sites, modules.imported)
        protocols = Protocols(state, heap, attributes, reentry)
        containers = Containers(state, heap, attributes, protocols, reentry)
        calls = Calls(state, heap, attributes, containers, sites, summaries, reentry, budget)
        foreign = ForeignCalls(state, heap, attributes, protocols, containers, calls)
        library = Library(state, heap, attributes, modules, protocols, containers, calls, foreign)
        assertions = Assertions(
            state, heap, attributes, protocols, containers, calls, foreign, library, sites
        )
        expressions = Expressions(
            state, heap, attributes, protocols, containers, calls, library, sites.marked
        )
        control = Control(
            state, heap, attributes, protocols, calls, assertions, expressions, reentry
        )
        statements = Statements(
            state,
            attributes,
            modules,
            protocols,
            containers,
            calls,
            assertions,
            expressions,
            control,
            sites,
        )

        reentry.member, reentry.call, reentry.resume = modules.member, calls.call, calls.resume
        reentry.call_outside = assertions.call_outside
        reentry.evaluate, reentry.block = expressions.evaluate, statements.block
        modules.load_models(models)

        self.state, self.heap, self.attributes, self.modules = state, heap, attributes, modules
        self.protocols, self.containers, self.calls = protocols, containers, calls
        self.assertions, self.expressions = assertions, expressions
        self.control, self.statements = control, statements
