"""Records what each assertion of a test depends on."""

import ast
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from gaze.languages.python import assertion_forms
from gaze.languages.python.inference.attributes import Attributes
from gaze.languages.python.inference.calls import Calls
from gaze.languages.python.inference.containers import Containers
from gaze.languages.python.inference.foreign import ForeignCalls
from gaze.languages.python.inference.heap import Heap
from gaze.languages.python.inference.library import Library
from gaze.languages.python.inference.protocols import Protocols
from gaze.languages.python.inference.sites import Sites
from gaze.languages.python.inference.state import DeadEnd, Observation, Skipped, State, Thrown
from gaze.languages.python.inference.subclassing import catches
from gaze.languages.python.inference.values import (
    ANYTHING,
    CAPTURED,
    FLAGS,
    NONE,
    UNKNOWN,
    Arguments,
    Box,
    External,
    Foreign,
    Instance,
    Keywords,
    Manager,
    Method,
    Value,
    deep,
    join_all,
)
from gaze.model.code import Strictness

Body = Callable[[Value], bool]

_COMPARING = {
    **{"Equal": "eq", "Equals": "eq", "NotEqual": "ne", "Less": "lt", "LessEqual": "le"},
    **{"Greater": "gt", "GreaterEqual": "ge"},
}
_KINDS = {
    **dict.fromkeys(("IsNone", "IsNotNone"), "nil_check"),
    **dict.fromkeys(("In", "NotIn"), "membership"),
    **dict.fromkeys(("Equal", "NotEqual", "Is", "IsNot", "AlmostEqual"), "equality"),
}
_SHALLOW = ("Is", "IsNot", "IsNone", "IsNotNone", "IsInstance", "NotIsInstance")
_PLAIN_TEXT = re.compile(r"[\w ,:'\"-]+")
_SKIPPING = ("pytest.skip", "pytest.xfail", "skipTest")
_CATCH_ALLS = frozenset({"builtins.Exception", "builtins.BaseException", "builtins.Warning"})
TAUTOLOGY = "it compares a value with itself"
_NOT_RAISED = "no raise statement of the expected class can be reached from here"


@dataclass(slots=True)
class Assertions:
    state: State
    heap: Heap
    attributes: Attributes
    protocols: Protocols
    containers: Containers
    calls: Calls
    foreign: ForeignCalls
    library: Library
    sites: Sites

    def observe(
        self,
        kind: str,
        deps: int,
        strictness: Strictness = Strictness.TYPE,
        reason: str | None = None,
    ) -> None:
        frame = self.state.frame
        if frame.in_test and frame.statement:
            if deps & CAPTURED and deps & self.sites.results & ~self.state.captured:
                # An assertion on both a result and a stream is taken to be about the result.
                deps &= self.sites.results | FLAGS | ~self.state.captured
            fresh = Observation(frame.module.file, frame.statement, kind, max(frame.depth - 1, 0))
            observation = self.state.trace.observations.setdefault(frame.statement, fresh)
            for level in range(strictness + 1):
                observation.shown[level] |= deps
            observation.reason = reason

    def judge(self, kind: str, deps: int, pinned: list[tuple[int, Strictness]]) -> None:
        """What an assertion only operates on, or depends on to be reached, can but crash it."""
        self.observe(kind, deps | self.state.used | self.state.control)
        for own, strictness in pinned:
            # The first observation decides between a result and a stream.
            self.observe(kind, own & self._seen(), strictness)

    def _seen(self) -> int:
        statement = self.state.frame.statement
        observation = self.state.trace.observations.get(statement) if statement else None
        return observation.shown[Strictness.TYPE] if observation else 0

    def call_outside(self, callee: Value, args: Arguments, keywords: Keywords) -> Value:
        """Call something whose code is not the project's."""
        ref = callee.ref
        kind = type(ref)
        name = ref.member if kind is Foreign else ref.name if kind in (Method, External) else ""
        if self.state.frame.in_test and (result := self._assertion(callee, name, args, keywords)):
            return result
        if kind is External:
            return self.library.call_library(name, args, keywords)
        if kind is Method:
            return self.foreign.call_method(ref.receiver, name, args, keywords)
        if kind is Foreign:
            return self.foreign.call_foreign(callee, name, args, keywords)
        return self.foreign.call_unknown("", args, keywords)

    def _assertion(
        self, callee: Value, dotted: str, args: Arguments, keywords: Keywords
    ) -> Value | None:
        name = dotted.rpartition(".")[2]
        if dotted in _SKIPPING:
            self.state.trace.skipped = self.state.trace.skipped or not (
                self.state.doubt or self.state.trace.observations
            )
            raise Skipped if not self.state.doubt else DeadEnd
        if dotted in ("pytest.raises", "pytest.warns") or name.startswith(
            ("assertRaises", "assertWarns")
        ):
            return self._expectation(name, args, keywords)
        if dotted == "pytest.deprecated_call":
            return self._expectation("warns", [ANYTHING, *args], keywords)
        if name in ("assertLogs", "assertNoLogs"):
            return Value(Manager(self._expect_logs))
        if dotted in ("pytest.fail", "fail"):
            self.observe("generic", self.state.control, self.state.frame.guard)
        elif name.startswith("assert") and type(callee.ref) is Foreign:
            deps = deep(callee) | self.protocols.inputs(args, keywords)
            self.observe(
                "mock",
                deps,
                assertion_forms.of_call(name.removeprefix("assert"), self.state.frame.statement),
            )
        elif name.startswith("assert"):
            self._compare(name.removeprefix("assert"), args or list(keywords.values()))
        else:
            return None
        return NONE

    def _compare(self, relation: str, args: Arguments) -> None:
        kind = _KINDS.get(relation, "generic")
        if len(args) > 1 and args[0] is args[1] and type(args[0].ref) is not Instance:
            self.observe(kind, 0, reason=TAUTOLOGY)
            return
        outcome = self.state.perhaps(partial(self._outcome, relation, args)) or join_all(args)
        is_boolean = bool(args) and type(args[0].ref) is bool
        strictness = assertion_forms.of_call(relation, self.state.frame.statement, is_boolean)
        self.judge(kind, outcome.deps, [(outcome.deps, strictness)])

    def _outcome(self, relation: str, args: Arguments) -> Value:
        if relation in _COMPARING and len(args) > 1:
            return self.protocols.boolean(
                *self.protocols.truth(self.protocols.operate(_COMPARING[relation], *args[:2]))
            )
        if relation in ("In", "NotIn") and len(args) > 1:
            return self.containers.contains(args[1], args[0])
        if relation in ("True", "False") and args:
            return self.protocols.boolean(*self.protocols.truth(args[0]))
        if relation in _SHALLOW:
            return join_all(args[:2])
        if relation in ("CountEqual", "SequenceEqual"):
            args = [Value(self.protocols.elements(each)) for each in args[:2]]
        return Value(None, self.protocols.inputs(args, {}))

    def _expectation(self, name: str, args: Arguments, keywords: Keywords) -> Value:
        wanted = args[0] if args else keywords.get("expected_exception", ANYTHING)
        has_pattern = name.endswith("Regex") and len(args) > 1
        pattern = args[1] if has_pattern else keywords.get("match")
        expect = self._expect_error if "raises" in name.lower() else self._expect_warning
        manager = partial(expect, wanted, pattern)
        call = args[1 + has_pattern :]
        if not call:
            return Value(Manager(manager))
        caught: list[Value] = []

        def body(info: Value) -> bool:
            caught.append(info)
            return bool(self.calls.call(call[0], call[1:], keywords))

        manager(body)
        return caught[0]

    def _run_expecting(self, body: Body, info: Value) -> tuple[bool, int]:
        """Run the block of an expectation. Gives whether it ends, and what it operated on."""
        statement, doubt = self.state.frame.statement, self.state.doubt
        self.state.guards += 1
        self.state.expecting += 1
        goes_on = self.state.survives(partial(body, info))
        self.state.expecting -= 1
        self.state.guards -= 1
        self.state.frame.statement, self.state.doubt = statement, doubt
        return goes_on, self.state.used

    def _expect_error(self, wanted: Value, pattern: Value | None, body: Body) -> bool:
        start, summaries = len(self.state.thrown), len(self.state.trace.summaries)
        info = self.calls.call(self.heap.external("pytest.ExceptionInfo"), [])
        _, deps = self._run_expecting(body, info)
        thrown, self.state.thrown[start:] = self.state.thrown[start:], []
        matching = [each for each in thrown if _is_expected(each, wanted, pattern)]
        # What is certainly raised rules out the guards that could not be decided.
        matching = [each for each in matching if each.doubt <= self.state.doubt] or matching
        decided = pinned = worded = 0
        for each in matching:
            deps |= each.sites | each.error.deps
            decided |= each.cause
            pinned |= each.sites if _is_named(each.error.ref, wanted.ref) else 0
            if pattern:
                text = self.state.perhaps(partial(self.protocols.text, each.error))
                worded |= (text or NONE).deps
        error = join_all(each.error.plus(each.sites) for each in matching)
        for summary in self.state.trace.summaries[summaries:]:
            sites = [site for raised, site in summary.errors if catches(raised, wanted.ref)]
            group = self.sites.allot_group(sites)
            deps |= group
            pinned |= group if _is_named(UNKNOWN, wanted.ref) else 0
            error = error.plus(summary.bit)
        for name in ("value", "exception"):
            self.attributes.set_attribute(info, name, error)
        for strictness, shown in zip(Strictness, (deps, decided, worded, pinned), strict=True):
            self.observe("error_check", shown, strictness, _NOT_RAISED)
        return True

    def _expect_warning(self, wanted: Value, pattern: Value | None, body: Body) -> bool:
        log = self.heap.channel("warnings")
        start = len(log.state.items)
        goes_on, deps = self._run_expecting(body, Value(log))
        for each in log.state.items[start:]:
            if catches(each.ref, wanted.ref) is not False:
                deps |= each.deps
                if _is_named(each.ref, wanted.ref):
                    self.observe("error_check", each.deps, Strictness.VALUE)
        self.observe("error_check", deps, reason="no warning of the expected class can be reached")
        return goes_on

    def _expect_logs(self, body: Body) -> bool:
        log = self.heap.channel("log")
        log.state.marks = 0
        goes_on, _ = self._run_expecting(body, Value(log))
        self.observe("generic", log.state.marks, Strictness.SHAPE)
        return goes_on


def _is_named(raised: object, wanted: object) -> bool:
    """Whether the expectation names the very class, so that a sibling would not meet it."""
    kind = raised.of if type(raised) is Instance else raised
    options = [each.ref for each in wanted.items] if type(wanted) is Box else [wanted]
    names = [getattr(each, "name", "") for each in options]
    if own := getattr(kind, "name", ""):
        return own in names
    return _CATCH_ALLS.isdisjoint(names)


def _is_expected(thrown: Thrown, wanted: Value, pattern: Value | None) -> bool:
    error = thrown.error.ref
    if catches(error, wanted.ref) is False:
        return False
    # A pattern is the project's own code and may run for ever, so only plain text is searched for.
    text = pattern.ref if pattern else None
    given = error.arguments if type(error) is Foreign else ()
    if type(text) is str and len(given) == 1 and type(given[0].ref) is str:
        return not _PLAIN_TEXT.fullmatch(text) or text in given[0].ref
    return True


def kind_of(test: ast.expr) -> str:
    if not isinstance(test, ast.Compare):
        return "generic"
    if isinstance(test.ops[0], ast.In | ast.NotIn):
        return "membership"
    if getattr(test.comparators[0], "value", test) is None:
        return "nil_check"
    return (
        "equality"
        if isinstance(test.ops[0], ast.Eq | ast.NotEq | ast.Is | ast.IsNot)
        else "generic"
    )
