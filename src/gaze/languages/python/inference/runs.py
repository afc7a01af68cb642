"""Runs one test in the interpreter, with its fixtures, once for each set of parameters."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from gaze.languages.python.inference.collection import (
    Fixture,
    Fixtures,
    Test,
    is_skipped,
    is_unittest,
    mark_name,
    required_names,
)
from gaze.languages.python.inference.interpreter import Interpreter
from gaze.languages.python.inference.state import DeadEnd, Frame, Skipped
from gaze.languages.python.inference.values import (
    ANYTHING,
    NONE,
    Foreign,
    Function,
    Generator,
    Instance,
    Module,
    Scope,
    Value,
    items_of,
    join,
)

Case = dict[str, Value]
"""Parameters by name. A fixture's own parameter has a `?` before the fixture's name."""

STEPS_PER_RUN = 12_000
_STEPS_FOR_CASES = 600
_SET_UP = ("setUpClass", "setup_class", "setUp", "asyncSetUp", "setup_method")
_TEAR_DOWN = ("tearDown", "asyncTearDown", "teardown_method")
_MODELS = {"monkeypatch": "pytest.MonkeyPatch", "mocker": "pytest.Mocker"}
_CHANNELS = {"caplog": "log", "recwarn": "warnings", "tmp_path": "path", "tmpdir": "path"}


def run_test(machine: Interpreter, module: Module, test: Test, fixtures: Fixtures) -> None:
    trace = machine.state.trace
    machine.state.start(STEPS_PER_RUN)
    machine.state.frame = Frame(module, Scope({}), True)
    order = _fixture_order(test, fixtures)
    axes = [axis for axis in _axes(machine, test, order) if axis]
    count, before = max(map(len, axes), default=1), machine.state.steps
    skips = []
    for index in range(count):
        # When the budget is spent, one last run stands for all the remaining cases.
        is_last = machine.state.steps - before > _STEPS_FOR_CASES or bool(trace.summaries)
        case: Case = {}
        for axis in axes:
            for row in (axis[index:] if is_last else []) or [axis[index % len(axis)]]:
                case.update({name: join(case.get(name), value) for name, value in row.items()})
        machine.state.start(STEPS_PER_RUN)
        machine.state.frame = Frame(module, Scope({}), True)
        trace.skipped = False
        with suppress(DeadEnd, Skipped):
            _Run(machine, module, test, case).start(order)
        machine.heap.undo()
        skips.append(trace.skipped)
        if is_last:
            break
    trace.skipped = all(skips)


def _fixture_order(test: Test, fixtures: Fixtures) -> list[tuple[str, Fixture]]:
    """The fixtures that a test needs, each after those that it needs itself."""
    order: list[tuple[str, Fixture]] = []
    seen: set[tuple[str, int]] = set()
    given = {name for mark in test.marks for name in _direct_parameters(mark)}

    def visit(name: str, level: int) -> None:
        if name in given or level > len(fixtures.get(name, ())) or (name, level) in seen:
            return
        seen.add((name, level))
        fixture = fixtures[name][-level]
        for needed in required_names(fixture.function):
            visit(needed, level + 1 if needed == name else 1)
        order.append((name, fixture))

    wanted = [name for name, each in fixtures.items() if each[-1].options.get("autouse", NONE).ref]
    for mark in test.marks:
        if mark_name(mark) == "pytest.mark.usefixtures":
            wanted += [each.ref for each in getattr(mark, "arguments", ())]
    for name in wanted + required_names(test.function):
        visit(name, 1)
    return order


def _parameter_names(mark: object) -> list[str]:
    if not (isinstance(mark, Foreign) and mark.name == "pytest.mark.parametrize"):
        return []
    names = (mark.arguments[0] if mark.arguments else mark.keywords.get("argnames", NONE)).ref
    if type(names) is str:
        return names.replace(",", " ").split()
    return [str(each.ref) for each in items_of(Value(names)) if type(each.ref) is str]


def _direct_parameters(mark: object) -> list[str]:
    indirect = getattr(mark, "keywords", {}).get("indirect", NONE)
    listed = [each.ref for each in items_of(indirect)]
    return [
        name for name in _parameter_names(mark) if indirect.ref is not True and name not in listed
    ]


def _axes(
    machine: Interpreter, test: Test, order: list[tuple[str, Fixture]]
) -> Iterator[list[Case]]:
    for name, fixture in order:
        if "params" in fixture.options:
            yield list(_rows(machine, [f"?{name}"], fixture.options["params"]))
    for mark in test.marks:
        if names := _parameter_names(mark):
            direct = _direct_parameters(mark)
            values = (
                mark.arguments[1] if len(mark.arguments) > 1 else mark.keywords.get("argvalues")
            )
            keys = [name if name in direct else f"?{name}" for name in names]
            yield list(_rows(machine, keys, values or ANYTHING))


def _rows(machine: Interpreter, names: list[str], values: Value) -> Iterator[Case]:
    with suppress(DeadEnd, Skipped):
        for row in machine.protocols.elements(values).items:
            if type(row.ref) is Foreign and row.ref.name == "pytest.param":
                marks = row.ref.keywords.get("marks", NONE)
                if not is_skipped([each.ref for each in items_of(marks)]):
                    yield dict(zip(names, row.ref.arguments, strict=False))
            else:
                parts = [row] if len(names) == 1 else machine.containers.unpack(row, len(names))
                yield dict(zip(names, parts, strict=False))


class _Run:
    def __init__(self, machine: Interpreter, module: Module, test: Test, case: Case) -> None:
        self._machine, self._module, self._test = machine, module, test
        self._values = dict(case)
        self._receiver = Value(machine.calls.blank(test.owner)) if test.owner else None

    def start(self, order: list[tuple[str, Fixture]]) -> None:
        for name in ("setUpModule", "setup_module", "setup_function"):
            if name in self._module.scope.names:
                self._helper(partial(self._machine.calls.call, self._module.scope.names[name], []))
        self._set_up(order)

    def _set_up(self, order: list[tuple[str, Fixture]]) -> bool:
        if not order:
            return self._body()
        (name, fixture), machine = order[0], self._machine
        receiver = [self._receiver] if fixture.is_method and self._receiver else []
        needed = required_names(fixture.function)[len(receiver) :]
        keywords = {each: self._value(each, name) for each in needed}
        value = self._helper(
            partial(machine.calls.call, Value(fixture.function), receiver, keywords)
        )

        def go_on(provided: Value) -> bool:
            self._values[name] = provided
            machine.state.frame.depth = 0
            return self._set_up(order[1:])

        if type(value.ref) is Generator and value.ref.function is fixture.function:
            machine.state.frame.depth = 1
            return machine.control.around_yield(value.ref, go_on)
        return go_on(value)

    def _helper(self, work: Callable[[], Value]) -> Value:
        frame = self._machine.state.frame
        frame.depth = 1
        value = work()
        frame.depth = 0
        return value

    def _value(self, name: str, asker: str = "") -> Value:
        machine = self._machine
        if name == "request":
            request = machine.heap.foreign("pytest.FixtureRequest")
            given = {"param": self._values.get(f"?{asker}", ANYTHING)}
            if self._test.owner and self._receiver:
                given |= {"cls": Value(self._test.owner), "instance": self._receiver}
            request.state.table = machine.heap.dictionary(given).ref.table
            return Value(request)
        if name not in self._values:
            if name in _MODELS:
                self._values[name] = machine.calls.call(machine.heap.external(_MODELS[name]), [])
            elif name in _CHANNELS:
                self._values[name] = Value(machine.heap.channel(_CHANNELS[name]))
            else:
                self._values[name] = (
                    Value(machine.heap.foreign("")) if name[:3] == "cap" else ANYTHING
                )
        return self._values[name]

    def _hooks(self, names: tuple[str, ...]) -> None:
        machine, owner = self._machine, self._test.owner
        for name in names if owner and self._receiver else ():
            if owner and self._receiver and (found := owner.find(name)):
                receiver = (
                    Value(owner)
                    if name == "setup_class" and type(found.ref) is Function
                    else self._receiver
                )
                self._helper(
                    partial(machine.calls.call, machine.attributes.bind(found, receiver, owner), [])
                )

    def _body(self) -> bool:
        machine, test = self._machine, self._test
        self._hooks(_SET_UP)
        mocks = []
        for mark in test.marks:
            if type(mark) is Instance:
                started = machine.calls.call(machine.attributes.attribute(Value(mark), "start"), [])
                mocks += [started] if mark.fields.get("is_passed", NONE).ref else []
        callee, names = test.callee, required_names(test.function)
        if test.owner and self._receiver:
            callee = machine.attributes.bind(callee, self._receiver, test.owner)
            names = (
                [] if is_unittest(test.owner) else [n for n in names if n not in ("self", "cls")]
            )
        # What the test itself calls is its subject, before anything that its fixtures call.
        trace = machine.state.trace
        earlier, trace.targets = trace.targets, {}
        try:
            machine.calls.call(
                callee, mocks, {name: self._value(name) for name in names[len(mocks) :]}
            )
        finally:
            trace.targets.update(earlier)
        self._hooks(_TEAR_DOWN)
        return True


def doctest_namespace(machine: Interpreter, fixtures: Fixtures) -> dict[str, Value]:
    """The names that the automatic fixtures give to doctests."""
    namespace = machine.heap.dictionary({})
    machine.state.start(STEPS_PER_RUN)
    for *_, fixture in fixtures.values():
        if fixture.options.get("autouse", NONE).ref:
            with suppress(DeadEnd, Skipped):
                machine.calls.call(Value(fixture.function), [], {"doctest_namespace": namespace})
    return {name: value for name, (_, value) in namespace.ref.table.items()}
