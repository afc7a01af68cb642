"""The built-in and standard functions that need the interpreter's own means."""

import builtins
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from gaze.languages.python.inference.attributes import Attributes
from gaze.languages.python.inference.calls import Calls
from gaze.languages.python.inference.containers import Containers
from gaze.languages.python.inference.foreign import ForeignCalls
from gaze.languages.python.inference.heap import Heap
from gaze.languages.python.inference.modules import Modules
from gaze.languages.python.inference.protocols import Protocols
from gaze.languages.python.inference.state import DeadEnd, State, Thrown
from gaze.languages.python.inference.subclassing import class_of, is_instance, is_subclass
from gaze.languages.python.inference.values import (
    ANYTHING,
    CONSTANTS,
    MOCKED,
    NONE,
    UNKNOWN,
    UNWRAPPED,
    Arguments,
    Bound,
    Box,
    Class,
    Either,
    External,
    Foreign,
    Function,
    Instance,
    Keywords,
    Super,
    Value,
    deep,
    join,
    join_all,
)

_COLLECTIONS = {
    **{kind.__name__: kind for kind in (list, tuple, set, frozenset, dict)},
    **dict.fromkeys(("collections.OrderedDict", "weakref.WeakKeyDictionary"), dict),
    **dict.fromkeys(("weakref.WeakValueDictionary", "collections.defaultdict"), dict),
    **{"collections.deque": list, "iter": list},
}
_PARSERS = ("json.loads", "json.load", "yaml.safe_load", "tomllib.loads", "ast.literal_eval")
_CONVERSIONS = ("int", "float", "abs", "round", "ord", "chr", "hash", "bytes", "format")
_MOCKS = ("Mock", "MagicMock", "AsyncMock", "NonCallableMock", "create_autospec", "mock_open")
_LONGEST_RANGE = 12


@dataclass(slots=True)
class Library:
    state: State
    heap: Heap
    attributes: Attributes
    modules: Modules
    protocols: Protocols
    containers: Containers
    calls: Calls
    foreign: ForeignCalls

    def call_library(self, dotted: str, args: Arguments, keywords: Keywords) -> Value:
        name = dotted.removeprefix("builtins.")
        first = args[0] if args else NONE
        result = (
            self._reflect(name, args)
            or self._collect(name, args, keywords)
            or self._convert(name, first, args)
            or self._act(name, first, args, keywords)
        )
        if result:
            return result
        owner, _, method = name.rpartition(".")
        if args and (owner in _COLLECTIONS or owner in ("object", "str") or method == "__init__"):
            return self.foreign.call_method(first, method, args[1:], keywords)
        return self.foreign.call_unknown(dotted, args, keywords)

    def _reflect(self, name: str, args: Arguments) -> Value | None:
        match name, args:
            case "isinstance" | "issubclass", [value, wanted]:
                test = is_instance if name == "isinstance" else is_subclass
                return self.protocols.boolean(test(value.ref, wanted.ref), value.deps | wanted.deps)
            case "type", [value]:
                return Value(class_of(value.ref) or UNKNOWN, value.deps)
            case "callable", [value]:
                kind = type(value.ref)
                is_data = kind in CONSTANTS or kind is Box
                answer = True if kind in (Function, Class, Bound) else False if is_data else None
                return self.protocols.boolean(answer, value.deps)
            case "super", []:
                return self._super()
            case "super", [after, receiver] if type(after.ref) is Class:
                return Value(Super(after.ref, receiver))
            case "getattr" | "hasattr", [value, key, *default]:
                return self._get_attribute(name, value, key, default).plus(value.deps | key.deps)
            case "setattr", [target, key, value]:
                for option in key.ref.options if type(key.ref) is Either else [key.ref]:
                    self.attributes.set_attribute(
                        target, option if type(option) is str else "?", value
                    )
                return NONE
            case "vars", [value]:
                return self.attributes.attribute(value, "__dict__")
            case "object.__new__" | "tuple.__new__", [owner, *rest] if type(owner.ref) is Class:
                made = self.calls.blank(owner.ref)
                if made.base and rest:
                    self.foreign.call_method(made.base, "__init__", rest, {})
                return Value(made)
            case "object", []:
                return Value(Instance(self.heap.externals["types.SimpleNamespace"].ref, {}, 0))
            case "gaze.fields", [value]:
                return self.heap.dictionary(getattr(value.ref, "fields", {})).plus(value.deps)
            case "gaze.reduced", [value]:
                return self.attributes.special(value, "__reduce__") or NONE
            case "gaze.unpickled", [data]:
                is_ours = type(data.ref) is Foreign and data.ref.name == "gaze.pickled"
                is_whole = is_ours and data.ref.arguments and not data.ref.member
                return (
                    data.ref.arguments[0].plus(data.deps)
                    if is_whole
                    else self.state.guess(deep(data))
                )
            case "types.MethodType", [function, receiver]:
                return Value(Bound(function, receiver))
            case "collections.namedtuple", [title, fields, *_]:
                return self._named_tuple(title, fields)
            case "importlib.import_module" | "__import__" | "pytest.importorskip", [module, *_]:
                return self.modules.load(module.ref) if type(module.ref) is str else ANYTHING
        return None

    def _super(self) -> Value:
        frame = self.state.frame
        names = self.calls.shape(frame.function).positional if frame.function else []
        if not (frame.owner and names):
            return ANYTHING
        return Value(Super(frame.owner, frame.scope.names.get(names[0], ANYTHING)))

    def _get_attribute(self, name: str, value: Value, key: Value, default: Arguments) -> Value:
        if type(key.ref) is not str:
            return self.state.guess(deep(value))
        if name == "getattr" and not default:
            return self.attributes.attribute(value, key.ref)
        self.state.guards += 1
        try:
            found = self.attributes.find_attribute(value, key.ref)
        except DeadEnd:
            found = None
        finally:
            self.state.guards -= 1
        is_sure = type(value.ref) in (Instance, Class, Function, *CONSTANTS) or found is None
        if name == "hasattr":
            return self.protocols.boolean(bool(found) if is_sure else None, (found or NONE).deps)
        return (found or default[0]) if is_sure else join(found, default[0])

    def _named_tuple(self, title: Value, fields: Value) -> Value:
        if type(fields.ref) is str:
            names = fields.ref.replace(",", " ").split()
        else:
            names = [str(each.ref) for each in self.protocols.elements(fields).items]
        made = Class(str(title.ref), {}, externals=["builtins.tuple"], record=names)
        made.lineage.append(made)
        return Value(made)

    def _collect(self, name: str, args: Arguments, keywords: Keywords) -> Value | None:
        if name in _COLLECTIONS:
            made = self.heap.collection(_COLLECTIONS[name], [])
            if name == "collections.defaultdict" and args:
                made.ref.factory, args = args[0], args[1:]
            self.containers.fill(made.ref, args[:1], keywords if made.ref.kind is dict else {})
            return made
        match name, args:
            case "len", [value]:
                return self.containers.length(value)
            case "next", [value, *default]:
                return self.attributes.special(value, "__next__") or self._next(value, default)
            case "range", _:
                bounds = [each.ref for each in args]
                deps = join_all(args).deps
                if 0 < len(bounds) < 3 and all(type(each) is int for each in bounds):
                    numbers = range(*bounds)
                    if not numbers[_LONGEST_RANGE:]:
                        return self.heap.collection(list, map(Value, numbers)).plus(deps)
                return self.heap.collection(list, [ANYTHING], exact=False).plus(deps)
            case "reversed", [value]:
                box = self.protocols.elements(
                    self.attributes.special(value, "__reversed__") or value
                )
                return self.heap.collection(list, box.items[::-1], box.exact).plus(box.marks)
            case "zip" | "itertools.zip_longest", _:
                boxes = [self.protocols.elements(each) for each in args]
                is_exact = name == "zip" and all(box.exact for box in boxes)
                columns = [b.items if is_exact else [join_all(b.items)] for b in boxes]
                rows = [self.heap.collection(tuple, row) for row in zip(*columns, strict=False)]
                marks = join_all(Value(None, box.marks) for box in boxes).deps
                return self.heap.collection(list, rows, is_exact).plus(marks)
        return None

    def _next(self, value: Value, default: Arguments) -> Value:
        box = self.protocols.elements(value)
        if not (box.items and box.exact) and not default:
            dead_end = self.state.error("StopIteration", box.marks)
            if box.exact:
                raise dead_end
        if box.exact and box.items and type(value.ref) is Box:
            self.containers.box_method(value, "popleft", [], {})
            return box.items[0]
        return join_all([*box.items, *default]).plus(box.marks)

    def _convert(self, name: str, first: Value, args: Arguments) -> Value | None:
        if name in ("str", "repr") and len(args) == 1:
            return self.protocols.text(first, f"__{name}__")
        if name == "bool":
            return self.protocols.boolean(*self.protocols.truth(first))
        if name == "slice":
            bounds = [each.ref for each in args]
            if 0 < len(bounds) < 4 and all(each is None or type(each) is int for each in bounds):
                return Value(slice(*bounds), join_all(args).deps)
            return Value(self.heap.foreign("builtins.slice"), join_all(args).deps)
        if name in _CONVERSIONS and args:
            if len(args) == 1 and type(first.ref) in CONSTANTS and name not in ("hash", "bytes"):
                return self.protocols.fold(getattr(builtins, name), [first.ref], first.deps)
            return self.attributes.special(first, f"__{name}__", *args[1:]) or self.state.guess(
                self.protocols.inputs(args, {})
            )
        if name in _PARSERS:
            deps = self.state.guess(self.protocols.inputs(args, {})).deps
            return Value(
                self.heap.foreign("", deps | (UNWRAPPED if self.state.frame.in_test else 0))
            )
        return None

    def _act(self, name: str, first: Value, args: Arguments, keywords: Keywords) -> Value | None:
        if name in ("print", "pprint.pprint", "click.echo", "click.secho", "typer.echo"):
            is_error = keywords.get("err", NONE).ref is True
            stream = keywords.get("file", NONE)
            if stream.ref is None:
                stream = self.heap.external("sys.stderr" if is_error else "sys.stdout")
            return self.foreign.write_to(stream, join_all(map(self.protocols.text, args)).deps)
        if name in ("json.dump", "pickle.dump", "yaml.dump", "yaml.safe_dump") and len(args) > 1:
            return self.foreign.write_to(args[1], self.protocols.contents(first))
        if name in ("warnings.warn", "warnings.warn_explicit"):
            category = args[1] if len(args) > 1 else keywords.get("category")
            warning = category or Value(
                class_of(first.ref)
                if type(first.ref) is Instance
                else External("builtins.UserWarning")
            )
            state = self.heap.channel("warnings").state
            state.items.append(
                Value(warning.ref, self.state.control | self.protocols.inputs(args, keywords))
            )
            return NONE
        if name in ("sys.exit", "exit", "quit"):
            error = self.heap.foreign("builtins.SystemExit", first.deps | self.state.control)
            self.state.thrown.append(
                Thrown(Value(error), self.state.frame.bits.action, self.state.control)
            )
            raise DeadEnd
        if name in ("os.getenv", "os.environ.get"):
            return Value(
                UNKNOWN,
                self.heap.channel("os.environ").state.marks | self.protocols.inputs(args, {}),
            )
        if name.startswith(("unittest.mock.", "mock.")) and name.rpartition(".")[2] in _MOCKS:
            mock = self.heap.foreign("mock", MOCKED)
            mock.state.table = self.heap.dictionary(keywords).ref.table
            return Value(mock)
        if name == "gaze.in_background":
            return self._in_background(partial(self.calls.call, first, []))
        return None

    def _in_background(self, work: Callable[[], Value]) -> Value:
        was, self.state.in_background = self.state.in_background, True
        result = self.state.perhaps(work)
        self.state.in_background = was
        return result or NONE
