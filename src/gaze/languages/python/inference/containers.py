"""Subscripts, membership and the methods of built-in collections."""

import operator
from dataclasses import dataclass
from functools import partial

from gaze.languages.python.inference.attributes import Attributes
from gaze.languages.python.inference.heap import Heap
from gaze.languages.python.inference.protocols import Protocols
from gaze.languages.python.inference.reentry import Reentry
from gaze.languages.python.inference.state import State
from gaze.languages.python.inference.values import (
    ANYTHING,
    CAPTURED,
    CONSTANTS,
    NONE,
    UNKNOWN,
    UNTRACED,
    UNWRAPPED,
    Arguments,
    Box,
    Class,
    Either,
    External,
    Foreign,
    Instance,
    Keywords,
    Value,
    deep,
    join,
    join_all,
    key_of,
)

_ADDING_ONE = ("append", "add", "appendleft", "insert")
_READING = ("index", "count", "issubset", "issuperset", "isdisjoint", "__hash__", "__repr__")
_COMBINING = ("copy", "union", "difference", "intersection", "symmetric_difference")


@dataclass(slots=True)
class Containers:
    state: State
    heap: Heap
    attributes: Attributes
    protocols: Protocols
    reentry: Reentry

    def item(self, target: Value, key: Value) -> Value:
        ref, deps = target.ref, target.deps | key.deps
        kind = type(ref)
        self.state.used |= deps
        if kind is Instance:
            if found := self.attributes.special(target, "__getitem__", key):
                return found.plus(target.deps)
            if ref.of.find("__missing__") and self.contains(target, key).ref is not True:
                self.state.perhaps(
                    lambda: self.attributes.special(target, "__missing__", key) or NONE
                )
            return (
                self.item(ref.base.plus(deps), key) if ref.base else self.state.guess(deep(target))
            )
        if kind is Box:
            return self._entry(ref, key).plus(deps | ref.marks)
        if kind is Either:
            return self.state.spread(target, lambda option: self.item(option, key))
        if kind in CONSTANTS and type(key.ref) in CONSTANTS:
            return self.protocols.fold(operator.getitem, [ref, key.ref], deps)
        if kind is External and ref.name in ("typing.Union", "typing.Optional"):
            return self._union(key, ref.name == "typing.Optional")
        if kind is Class or (kind is External and ref.name != "os.environ"):
            return target
        if kind is External:
            return self.item(Value(self.heap.channel(ref.name)), key)
        unknown = self.state.guess(deps | deep(target))
        return target.plus(key.deps) if kind is Foreign else unknown

    def _union(self, members: Value, is_optional: bool) -> Value:
        """Code tests against `Alias.__args__`, and against the alias itself."""
        listed = members.ref.items if type(members.ref) is Box else [members]
        nothing = [self.heap.external("builtins.NoneType")] if is_optional else []
        return self.heap.collection(tuple, listed + nothing)

    def _entry(self, box: Box, key: Value) -> Value:
        if box.kind is dict:
            found, is_present = self._look_up(box, key)
            if box.factory and not is_present:
                found = join(found, self.reentry.call(box.factory, []))
                self._put(box, key, found)
            elif not is_present:
                dead_end = self.state.error("KeyError", key.deps | box.marks)
                if is_present is False:
                    raise dead_end
            return found or ANYTHING
        index = key.ref
        if box.exact and type(index) is slice:
            return self.heap.collection(box.kind, box.items[index] if index.step != 0 else ())
        if box.exact and type(index) is int:
            if not -len(box.items) <= index < len(box.items):
                raise self.state.error("IndexError", key.deps | box.marks)
            return box.items[index]
        if type(index) is slice or (type(index) is Foreign and index.name == "builtins.slice"):
            return self.heap.collection(box.kind, box.items, exact=False)
        self.state.guesses += 1
        return join_all(box.items)

    def _look_up(self, box: Box, key: Value) -> tuple[Value | None, bool | None]:
        """What a dictionary may hold under a key, and whether it does."""
        wanted, deps = key_of(key), self.hashed(key)
        if wanted is UNKNOWN:
            found = [value.plus(held.deps) for held, value in box.table.values()]
        else:
            pairs = (box.table[each] for each in (wanted, UNKNOWN) if each in box.table)
            found = [value.plus(held.deps) for held, value in pairs]
        if not found:
            return None, False if box.exact or (box.table and wanted is not UNKNOWN) else None
        return join_all(found).plus(deps), True if box.exact and wanted is not UNKNOWN else None

    def hashed(self, key: Value) -> int:
        if type(key.ref) in CONSTANTS:
            return key.deps
        result = self.attributes.special(key, "__hash__")
        deps = key.deps | result.deps if result else deep(key, 2)
        self.state.used |= deps
        return deps

    def _put(self, box: Box, key: Value, value: Value) -> None:
        wanted, deps = key_of(key), self.hashed(key)
        self.heap.change(box, deps)
        box.exact = box.exact and wanted is not UNKNOWN
        if wanted in box.table and not box.exact:
            key, value = join(box.table[wanted][0], key), join(box.table[wanted][1], value)
        box.table[wanted] = (key, value)

    def set_item(self, target: Value, key: Value, value: Value | None) -> Value:
        """Store `value`, or delete the entry if it is None."""
        ref = target.ref
        self.state.used |= target.deps | key.deps
        if type(ref) is Instance:
            name, args = ("__setitem__", [key, value]) if value else ("__delitem__", [key])
            if not self.attributes.special(target, name, *args) and ref.base:
                self.set_item(ref.base, key, value)
        elif type(ref) is Either:
            self.state.spread(target, lambda option: self.set_item(option, key, value))
        elif type(ref) is Box and value is None:
            self._remove(ref, [key])
        elif type(ref) is Box and ref.kind is dict and value:
            self._put(ref, key, value.plus(target.deps))
        elif type(ref) is Box and value:
            if (
                self.heap.change(ref, key.deps)
                and type(key.ref) is int
                and key.ref in range(len(ref.items))
            ):
                ref.items[key.ref] = value
            else:
                ref.items.append(value)
                ref.exact = False
        elif type(ref) is Foreign and not self.break_link(target):
            self.heap.change(ref.state, key.deps | deep(value or NONE))
        elif type(ref) is External:
            self.set_item(Value(self.heap.channel(ref.name)), key, value)
        return NONE

    def break_link(self, value: Value) -> bool:
        """Parsed output that a test changes no longer says what was printed."""
        ref = value.ref
        is_parsed = type(ref) is Foreign and ref.state.marks & UNWRAPPED
        if is_parsed and ref.state.marks & CAPTURED and self.state.frame.in_test:
            ref.state.marks = UNTRACED
            return True
        return False

    def contains(self, target: Value, wanted: Value) -> Value:
        ref, deps = target.ref, target.deps | wanted.deps
        self.state.used |= deps
        if result := self.attributes.special(target, "__contains__", wanted):
            return self.protocols.boolean(*self.protocols.truth(result.plus(target.deps)))
        if type(ref) is Either:
            return self.state.spread(target, lambda option: self.contains(option, wanted))
        if type(ref) is Instance and ref.base and not ref.of.find("__iter__"):
            return self.contains(ref.base.plus(deps), wanted)
        if type(ref) in CONSTANTS and type(wanted.ref) in CONSTANTS:
            return self.protocols.fold(operator.contains, [ref, wanted.ref], deps)
        if type(ref) is Box and ref.kind is dict:
            return self.protocols.boolean(
                self._look_up(ref, wanted)[1], deps | ref.marks | deep(wanted)
            )
        box = self.protocols.elements(target)
        deps |= deep(Value(box)) | deep(wanted)
        if type(ref) is Box and ref.kind in (set, frozenset):
            deps |= self.hashed(wanted)
        if type(wanted.ref) is Instance and box.items:
            deps |= (
                self.state.perhaps(partial(self.protocols.operate, "eq", box.items[0], wanted))
                or NONE
            ).deps
        key, keys = key_of(wanted), [key_of(each) for each in box.items]
        is_known = box.exact and type(ref) is not str and (UNKNOWN not in [key, *keys] or not keys)
        return self.protocols.boolean(key in keys if is_known else None, deps)

    def length(self, value: Value) -> Value:
        ref = value.ref
        if result := self.attributes.special(value, "__len__"):
            return result.plus(value.deps)
        if type(ref) is Either:
            return self.state.spread(value, self.length)
        if type(ref) in (str, bytes):
            return Value(len(ref), value.deps)
        box = self.protocols.elements(
            ref.base.plus(value.deps) if type(ref) is Instance and ref.base else value
        )
        return Value(len(box.items) if box.exact else UNKNOWN, box.marks)

    def fill(self, box: Box, sources: Arguments, keywords: Keywords) -> None:
        """As `extend` and `update` do."""
        for source in sources:
            inner = source.ref.base if type(source.ref) is Instance else None
            source = inner.plus(source.deps) if inner and box.kind is dict else source
            given = self.protocols.elements(source)
            self.heap.change(box, given.marks)
            box.exact = box.exact and given.exact
            if box.kind is not dict:
                box.items = self.heap.collection(box.kind, box.items + given.items).ref.items
                box.exact = box.exact and self.heap.collection(box.kind, box.items).ref.exact
            elif type(source.ref) is Box and source.ref.kind is dict:
                for key, value in list(source.ref.table.values()):
                    self._put(box, key, value.plus(given.marks))
            else:
                is_mapping = type(source.ref) is Instance and source.ref.of.find("keys")
                for each in given.items:
                    pair = [each, self.item(source, each)] if is_mapping else self.unpack(each, 2)
                    self._put(box, *pair)
        for name, value in keywords.items():
            self._put(box, ANYTHING if name == "*" else Value(name), value)

    def unpack(self, value: Value, count: int) -> list[Value]:
        if type(value.ref) is Either:
            options = [each for each in value.ref.options if each is not None]
            rows = [self.unpack(Value(each, value.deps), count) for each in options]
            return [join_all(column) for column in zip(*rows, strict=True)]
        box = self.protocols.elements(value)
        if box.exact and len(box.items) == count:
            return box.items
        self.state.guesses += 1
        return [join_all(box.items).plus(box.marks)] * count

    def _remove(self, box: Box, args: Arguments) -> Value:
        if box.kind is dict and not args:
            raise self.state.error("TypeError")
        if box.kind is dict:
            found = self._get(box, args) if len(args) > 1 else self._entry(box, args[0])
            if self.heap.change(box, args[0].deps) and key_of(args[0]) is not UNKNOWN:
                box.table.pop(key_of(args[0]), None)
            elif box.table:
                box.exact = False
            return found
        index = args[0] if args else Value(-1)
        found = self._entry(box, index)
        if self.heap.change(box, index.deps) and (
            type(index.ref) is int or _is_walkable(index.ref)
        ):
            del box.items[index.ref]
        else:
            box.exact = False
        return found

    def _get(self, box: Box, args: Arguments) -> Value:
        found, is_present = self._look_up(box, args[0])
        default = args[1] if len(args) > 1 else NONE
        if is_present is None:
            return join(found or ANYTHING, default)
        return found or default

    def box_method(self, target: Value, name: str, args: Arguments, keywords: Keywords) -> Value:
        box: Box = target.ref
        deps = target.deps | join_all(args).deps
        result = self._dictionary_method(box, name, args) if box.kind is dict else None
        result = result or self._shared_method(target, name, args, keywords)
        return result.plus(deps | box.marks)

    def _dictionary_method(self, box: Box, name: str, args: Arguments) -> Value | None:
        pairs = box.table.values()
        if name == "get" and args:
            return self._get(box, args)
        if name == "setdefault" and args:
            found = self._get(box, args)
            self._put(box, args[0], found)
            return found
        if name in ("keys", "values"):
            return self.heap.collection(list, [pair[name == "values"] for pair in pairs], box.exact)
        if name in ("items", "popitem"):
            items = [self.heap.collection(tuple, pair) for pair in pairs]
            if name == "items":
                return self.heap.collection(list, items, box.exact)
            self.heap.change(box)
            box.exact = False
            self.state.guesses += 1
            return join_all(items)
        if name == "move_to_end" and args:
            self._entry(box, args[0])
            if self.heap.change(box, args[0].deps) and (key := key_of(args[0])) in box.table:
                box.table[key] = box.table.pop(key)
                box.exact = len(args) == 1
            return NONE
        return ANYTHING if name == "pop" and not args else None

    def _shared_method(
        self, target: Value, name: str, args: Arguments, keywords: Keywords
    ) -> Value:
        box: Box = target.ref
        if name in _ADDING_ONE and args:
            is_new = name == "add" and self.contains(target, args[0]).ref is False
            self.heap.change(box, target.deps | args[-1].deps)
            box.exact = box.exact and (name == "append" or is_new)
            box.items.append(args[-1])
        elif name in ("extend", "update", "__init__"):
            self.fill(box, args[:1], keywords)
        elif name in ("pop", "popleft", "__delitem__"):
            return self._remove(box, [Value(0)] if name == "popleft" else args)
        elif name == "clear":
            if self.heap.change(box) or self.state.doubt <= box.doubt:
                box.items, box.table, box.exact = [], {}, True
        elif name == "__setitem__" and len(args) == 2:
            self.set_item(target, *args)
        elif name in ("__getitem__", "__contains__") and args:
            return (self.item if name == "__getitem__" else self.contains)(target, args[0])
        elif name in ("__iter__", "__len__"):
            return target if name == "__iter__" else self.length(target)
        elif name in _COMBINING:
            copy = Box(
                box.kind, box.items[:], dict(box.table), box.exact and not args, 0, self.state.doubt
            )
            self.fill(copy, args, {})
            return Value(copy)
        elif name in _READING or name.startswith("_"):
            return self.state.guess(deep(target) | deep(join_all(args)))
        else:
            ordering = (
                self.state.perhaps(
                    lambda: self.reentry.call(keywords["key"], [join_all(box.items)])
                )
                if "key" in keywords
                else None
            )
            self.heap.change(box, (ordering or join_all(args)).deps)
            box.exact = False
            self.state.guesses += 1
        return NONE


def _is_walkable(index: object) -> bool:
    return type(index) is slice and index.step != 0
