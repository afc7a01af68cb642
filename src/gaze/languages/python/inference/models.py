"""Small stand-ins for the standard library and pytest. They are interpreted, never run."""

IMPORTS = ("collections.abc", "gaze", "importlib", "sys", "types", "unittest.mock")

CONSTANTS = {
    "math.inf": float("inf"),
    "typing.TYPE_CHECKING": False,
    # One platform, so that the result is the same on every machine.
    "sys.platform": "linux",
    "os.name": "posix",
}

SOURCE = """
import collections.abc as abc, gaze, importlib, sys, types, unittest.mock as mock

class SimpleNamespace:
    def __init__(self, **fields):
        for name, value in fields.items(): setattr(self, name, value)
MISSING = SimpleNamespace()

class Namespace:
    def __setitem__(self, name, value): object.__setattr__(self.of, name, value)
    def __getitem__(self, name): return gaze.fields(self.of)[name]
    def __iter__(self): return iter(gaze.fields(self.of))
    def __getattr__(self, name): return getattr(gaze.fields(self.of), name)
    def update(self, other=(), **more):
        for name, value in dict(other, **more).items(): self[name] = value
    def setdefault(self, name, value):
        if name not in gaze.fields(self.of): self[name] = value
        return self[name]

class property:
    def __init__(self, fget=None, fset=None, fdel=None, doc=None):
        self.fget, self.fset, self.fdel = fget, fset, fdel
    def __get__(self, instance, owner=None):
        return self if instance is None else self.fget(instance)
    def __set__(self, instance, value): self.fset(instance, value)
    def __delete__(self, instance): self.fdel(instance)
    def setter(self, function): return property(self.fget, function, self.fdel)
    def deleter(self, function): return property(self.fget, self.fset, function)
class cached_property:
    def __init__(self, function): self.function = function
    def __get__(self, instance, owner=None):
        return self if instance is None else self.function(instance)
class staticmethod:
    def __init__(self, function): self.__func__ = function
    def __get__(self, instance, owner=None): return self.__func__
    def __call__(self, *args, **named): return self.__func__(*args, **named)
class classmethod:
    def __init__(self, function): self.__func__ = function
    def __get__(self, instance, owner=None): return types.MethodType(self.__func__, owner)
def bind(function, instance, owner=None): return types.MethodType(function, instance)

class partial:
    def __init__(self, function, /, *args, **named):
        self.func, self.args, self.keywords = function, args, named
    def __call__(self, /, *args, **named):
        return self.func(*self.args, *args, **{**self.keywords, **named})
def update_wrapper(wrapper, wrapped, *rest, **named):
    wrapper.__wrapped__ = wrapped
    return wrapper
def wraps(wrapped, *rest, **named): return lambda wrapper: update_wrapper(wrapper, wrapped)
def same(value, *rest, **named): return value
def cast(kind, value): return value
def reference(value, callback=None): return lambda: value
def reduce(function, items, total=MISSING):
    for item in items: total = item if total is MISSING else function(total, item)
    return total

def map(function, *sources): return [function(*row) for row in zip(*sources)]
def filter(test, items): return [item for item in items if (test(item) if test else item)]
def enumerate(items, start=0):
    items = list(items)
    return zip(range(start, start + len(items)), items)
def any(items):
    for item in items:
        if item: return True
    return False
def all(items):
    for item in items:
        if not item: return False
    return True
def sorted(items, key=None, reverse=False):
    items = list(items)
    items.sort(key=lambda item: key(item) < key(item) if key else item < item)
    return items
def extreme(*items, key=None, default=None):
    return sorted(items[0] if len(items) == 1 else items, key)[0]

def heappush(heap, item):
    heap.append(item)
    heap.sort(key=lambda other: other < item)
def heappop(heap): return heap.pop(0)

def copy(value, memo=None):
    if hasattr(value, "__copy__") is True: return value.__copy__()
    if isinstance(value, (dict, list, set)) is True: return value.copy()
    if isinstance(recipe := gaze.reduced(value), tuple) is True and len(recipe) == 2:
        return recipe[0](*recipe[1])
    if hasattr(value, "__setstate__") is True:
        own = hasattr(value, "__getstate__")
        value.__setstate__(value.__getstate__() if own else gaze.fields(value))
    return value
def dumps(value, *rest, **named): return gaze.pickled(value)
def loads(data, **named): return copy(gaze.unpickled(data))

class Mapping(abc.Mapping):
    def get(self, key, default=None):
        try: return self[key]
        except KeyError: return default
    def __contains__(self, key): return Mapping.get(self, key, MISSING) is not MISSING
    def keys(self): return [key for key in self]
    def values(self): return [self[key] for key in self]
    def items(self): return [(key, self[key]) for key in self]
    def __eq__(self, other): return dict(self.items()) == dict(other)
class MutableMapping(abc.MutableMapping, Mapping):
    def pop(self, key, default=MISSING):
        if default is not MISSING and key not in self: return default
        value = self[key]
        del self[key]
        return value
    def popitem(self):
        key = next(iter(self))
        return key, MutableMapping.pop(self, key)
    def clear(self):
        for key in list(self): self.popitem()
    def update(self, other=(), /, **more):
        for key, value in dict(other, **more).items(): self[key] = value
    def setdefault(self, key, default=None):
        if key not in self: self[key] = default
        return self[key]
class Sequence(abc.Sequence):
    def __iter__(self): return [self[index] for index in range(len(self))]
    def index(self, value): return list(self).index(value)
    def count(self, value): return list(self).count(value)
class MutableSequence(abc.MutableSequence, Sequence):
    def append(self, value): self.insert(len(self), value)
    def extend(self, values):
        for value in values: self.append(value)
    def pop(self, index=-1):
        value = self[index]
        del self[index]
        return value
    def remove(self, value): del self[self.index(value)]

def suppress(*classes):
    try: yield
    except classes: pass
def nullcontext(value=None): yield value
def closing(thing):
    try: yield thing
    finally: thing.close()
def redirect_stdout(stream): return Patch(sys, "stdout", stream)
def redirect_stderr(stream): return Patch(sys, "stderr", stream)
class Thread:
    def __init__(self, group=None, target=None, name=None, args=(), kwargs={}, daemon=None):
        self.work = lambda: target(*args, **kwargs)
    def run(self): self.work()
    def start(self): gaze.in_background(self.run)
    def join(self, timeout=None): pass

def locate(dotted):
    parts = dotted.split(".")
    owner = importlib.import_module(parts[0])
    for part in parts[1:-1]: owner = getattr(owner, part)
    return owner, parts[-1]
class Patch:
    def __init__(self, target, attribute, new=MISSING, **options):
        self.target, self.attribute, self.new, self.options = target, attribute, new, options
        self.is_passed = new is MISSING
    def start(self):
        self.old = getattr(self.target, self.attribute, None)
        new = mock.Mock(**self.options) if self.new is MISSING else self.new
        setattr(self.target, self.attribute, new)
        return new
    def stop(self, *error): setattr(self.target, self.attribute, self.old)
    __enter__, __exit__ = start, stop
def patch(target, new=MISSING, **options): return Patch(*locate(target), new, **options)
patch.object = Patch
patch.dict = patch.multiple = lambda *args, **named: gaze.unchanged()
class MonkeyPatch:
    def setattr(self, target, name, value=MISSING, raising=True):
        if value is MISSING: setattr(*locate(target), name)
        else: setattr(target, name, value)
    def setitem(self, mapping, key, value): mapping[key] = value
    def context(self): yield self
    def __getattr__(self, name): return lambda *args, **named: None
class Mocker:
    def __init__(self):
        self.patch = lambda *args, **named: patch(*args, **named).start()
        self.patch.object = lambda *args, **named: Patch(*args, **named).start()
    def spy(self, target, name): return Patch(target, name, wraps=getattr(target, name)).start()
    def __getattr__(self, name): return getattr(mock, name)

class CaptureResult:
    def __init__(self, out, err): self.out, self.err = out, err
    def __iter__(self): return [self.out, self.err]
    def __getitem__(self, index): return [self.out, self.err][index]
class ExceptionInfo:
    def match(self, pattern): gaze.assert_matches(str(self.value))
    def __str__(self): return str(self.value)
    def __getattr__(self, name): return gaze.part_of(str(self.value))
"""


def _each(module: str, names: str) -> dict[str, str]:
    return {f"{module}.{name}": name for name in names.split()}


_COLLECTIONS = "Mapping MutableMapping Sequence MutableSequence"
_UNCHANGING = "contextlib.contextmanager functools.cache asyncio.run operator.index"

NAMES = {
    **_each("builtins", "property staticmethod classmethod map filter enumerate any all sorted"),
    **_each("functools", "partial update_wrapper wraps cached_property reduce"),
    **_each("contextlib", "suppress nullcontext closing redirect_stdout redirect_stderr"),
    **_each("collections.abc", _COLLECTIONS),
    **_each("typing", f"{_COLLECTIONS} cast"),
    **_each("types", "SimpleNamespace Namespace bind"),
    **_each("pytest", "MonkeyPatch Mocker CaptureResult ExceptionInfo"),
    **_each("unittest.mock", "patch"),
    **_each("mock", "patch"),
    **_each("heapq", "heappush heappop"),
    **_each("pickle", "dumps loads"),
    **_each("threading", "Thread"),
    **dict.fromkeys(_UNCHANGING.split(), "same"),
    **dict.fromkeys(("builtins.min", "builtins.max"), "extreme"),
    **dict.fromkeys(("copy.copy", "copy.deepcopy"), "copy"),
    "os.fspath": "same",
    "weakref.ref": "reference",
}
"""The model that stands for each dotted name."""
