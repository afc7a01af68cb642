"""Reading and writing attributes: inheritance, descriptors and `__getattr__`."""

from dataclasses import dataclass
from types import FunctionType

from gaze.languages.python.inference.heap import Heap
from gaze.languages.python.inference.reentry import Reentry
from gaze.languages.python.inference.state import State
from gaze.languages.python.inference.subclassing import class_of, real_class
from gaze.languages.python.inference.values import (
    CONSTANTS,
    MOCKED,
    NONE,
    Bound,
    Box,
    Class,
    Either,
    External,
    Foreign,
    Function,
    Instance,
    Method,
    Module,
    Super,
    Value,
    deep,
)


@dataclass(slots=True)
class Attributes:
    state: State
    heap: Heap
    reentry: Reentry

    def attribute(self, value: Value, name: str) -> Value:
        found = self.find_attribute(value, name)
        if found is None:
            if self.state.guards:
                raise self.state.error("AttributeError", value.deps)
            return self.state.guess(value.deps)
        return found

    def find_attribute(self, value: Value, name: str) -> Value | None:
        """None if there is certainly no such attribute."""
        ref, deps = value.ref, value.deps
        kind = type(ref)
        self.state.used |= deps
        if kind is Instance:
            return self._of_instance(value, name)
        if kind is External:
            return self.heap.external(f"{ref.name}.{name}").plus(deps)
        if kind is Module:
            found = self.reentry.member(ref, name)
            return found and found.plus(deps)
        if kind is Class:
            return self._of_class(value, name)
        if kind is Either:
            return self.state.spread(value, lambda option: self.attribute(option, name))
        if kind is Foreign:
            if name in ref.state.table or (ref.state.marks & MOCKED and _is_mock_child(name)):
                return self.heap.child(ref, name).plus(deps)
            return Value(Foreign(ref.name, ref.state, ref.arguments, ref.keywords, name), deps)
        if kind is Super:
            return self._of_super(ref, name)
        if kind is Bound:
            return ref.receiver if name == "__self__" else self.find_attribute(ref.function, name)
        if kind is Function:
            return self._of_function(value, name)
        if name == "__args__" and kind is Box:
            return value  # A union of types is held as a tuple.
        if name == "__class__" and (own := class_of(ref)):
            return Value(own, deps)
        if kind in CONSTANTS and not hasattr(ref, name) and name not in ("name", "value"):
            return None  # Members of an enumeration are held as their bare values.
        return Value(Method(value, name), deps)

    def _of_function(self, value: Value, name: str) -> Value | None:
        function: Function = value.ref
        if name in function.fields:
            return function.fields[name].plus(value.deps)
        if name == "__name__":
            return Value(getattr(function.node, "name", "<lambda>"), value.deps)
        if name == "__get__":
            return Value(Bound(self.heap.external("types.bind"), value))
        exists = function.marks or name in dir(FunctionType)
        return self.state.guess(value.deps) if exists else None

    def _of_instance(self, value: Value, name: str) -> Value | None:
        instance: Instance = value.ref
        if name in instance.fields:
            return instance.fields[name].plus(value.deps)
        if found := instance.of.find(name):
            return self.bind(found, value, instance.of)
        if name == "__class__":
            return Value(instance.of, value.deps)
        if name == "__dict__":
            return Value(Instance(self.heap.externals["types.Namespace"].ref, {"of": value}, 0))
        if fallback := instance.of.find("__getattr__"):
            return self.reentry.call(fallback, [value, Value(name)])
        return self._inherited(value, name)

    def _inherited(self, value: Value, name: str) -> Value | None:
        base = value.ref.base
        if base and (type(base.ref) is not Box or hasattr(base.ref.kind, name)):
            return Value(Method(value, name), value.deps)
        if base and name in ("move_to_end", "_replace", "_asdict", "popleft", "appendleft"):
            return Value(Method(value, name), value.deps)
        return Value(Method(value, name), value.deps) if hasattr(object, name) else None

    def _of_class(self, value: Value, name: str) -> Value | None:
        owner: Class = value.ref
        if found := owner.find(name):
            return self.bind(found, NONE, owner).plus(value.deps)
        if name in ("__name__", "__qualname__"):
            return Value(owner.name, value.deps)
        if name in ("__init__", "__new__", "__setattr__"):
            return self.heap.external(f"builtins.object.{name}")
        known = [real_class(each) for each in owner.externals]
        exists = name.startswith("__") or any(not each or hasattr(each, name) for each in known)
        return self.state.guess(value.deps) if exists else None

    def _of_super(self, proxy: Super, name: str) -> Value:
        receiver = proxy.receiver
        is_class = type(receiver.ref) is Class
        owner = receiver.ref if is_class else getattr(receiver.ref, "of", proxy.after)
        if found := owner.find(name, proxy.after):
            is_static = is_class and type(found.ref) is not Function
            return (
                found
                if name == "__new__"
                else self.bind(found, NONE if is_static else receiver, owner)
            )
        if name == "__new__":
            return self.heap.external("builtins.object.__new__")
        return Value(Method(receiver, name), receiver.deps)

    def bind(self, found: Value, receiver: Value, owner: Class) -> Value:
        kind = type(found.ref)
        if kind is Function:
            return found if receiver is NONE else Value(Bound(found, receiver), receiver.deps)
        if kind is Instance and receiver is not NONE and found.ref.of.name == "property":
            return self.reentry.call(found.ref.fields.get("fget", found), [receiver]).plus(
                receiver.deps
            )
        if kind is Instance and (getter := found.ref.of.find("__get__")):
            return self.reentry.call(getter, [found, receiver, Value(owner)]).plus(receiver.deps)
        if kind is Either:
            return self.state.spread(found, lambda option: self.bind(option, receiver, owner))
        return found.plus(receiver.deps)

    def set_attribute(self, target: Value, name: str, value: Value, *, raw: bool = False) -> None:
        ref = target.ref
        kind = type(ref)
        self.state.used |= target.deps
        if kind is Instance and not raw:
            if hook := ref.of.find("__setattr__"):
                self.reentry.call(hook, [target, Value(name), value])
                return
            found = ref.of.find(name)
            if found and type(found.ref) is Instance and (setter := found.ref.of.find("__set__")):
                self.reentry.call(setter, [found, target, value])
                return
        if kind is Instance or kind is Class or kind is Function:
            self.heap.store(ref.fields, name, value.plus(target.deps), ref.doubt)
        elif kind is Module:
            self.heap.store(ref.scope.names, name, value, self.state.doubt)
        elif kind is External:
            self.heap.store(self.heap.patched, f"{ref.name}.{name}", value, self.state.doubt)
        elif kind is Foreign:
            self.heap.change(ref.state, 0 if ref.state.marks & MOCKED else deep(value))
            ref.state.table[name] = (Value(name), value.plus(self.state.control))
        elif kind is Either:
            self.state.spread(target, lambda option: self.with_attribute(option, name, value))

    def with_attribute(self, target: Value, name: str, value: Value) -> Value:
        self.set_attribute(target, name, value)
        return target

    def special(self, value: Value, name: str, *args: Value) -> Value | None:
        """Call a special method, if `value` is an instance of a class that defines it."""
        if type(value.ref) is Instance and (found := value.ref.of.find(name)):
            self.state.used |= value.deps
            return self.reentry.call(self.bind(found, value, value.ref.of), args)
        return None


def _is_mock_child(name: str) -> bool:
    return not name.startswith(("assert_", "call", "mock_calls", "method_calls", "await_"))
