"""Which class is a subclass of which, where that can be told."""

import builtins
import collections.abc
from functools import cache
from typing import Any

from gaze.languages.python.inference.values import (
    CONSTANTS,
    Bound,
    Box,
    Class,
    Either,
    External,
    Foreign,
    Function,
    Generator,
    Instance,
)

_NAMESPACES = {"builtins": builtins, "collections.abc": collections.abc, "typing": collections.abc}
_ABSTRACT_MODULES = ("numbers.", "collections.", "typing", "types.", "six.")
"""Their names may stand for built-in types."""
_VALUE_ERRORS = ("json.JSONDecodeError", "json.decoder.JSONDecodeError", "binascii.Error")


@cache
def real_class(dotted: str) -> type | None:
    module, _, name = dotted.rpartition(".")
    if dotted == "builtins.NoneType":
        return type(None)
    found = getattr(_NAMESPACES[module], name, None) if module in _NAMESPACES else None
    return found if isinstance(found, type) else None


def class_of(ref: Any) -> Any:
    """A Class, an External, or None if unknown."""
    kind = type(ref)
    if kind is Instance:
        return ref.of
    if kind in CONSTANTS or kind is Box:
        return External(f"builtins.{(ref.kind if kind is Box else kind).__name__}")
    if kind is Foreign and not ref.member and real_class(ref.name):
        return External(ref.name)
    return None


def agreed(answers: list[bool | None]) -> bool | None:
    return answers[0] if len(set(answers)) == 1 else None


def is_instance(ref: Any, wanted: Any) -> bool | None:
    kind = type(ref)
    if kind is Either:
        return agreed([is_instance(each, wanted) for each in ref.options])
    if kind in (Function, Bound, Class, Generator):
        stand_in = {Class: "type", Generator: "zip"}.get(kind, "object")
        is_rare = type(wanted) is Box or "Callable" in getattr(wanted, "name", "")
        is_rare = is_rare or (type(wanted) is External and not real_class(wanted.name))
        return None if is_rare else is_subclass(External(f"builtins.{stand_in}"), wanted)
    own = class_of(ref)
    if own is None and kind is Foreign and type(wanted) is Class and not wanted.externals:
        return None if ref.name == "mock" or not ref.name else False
    return is_subclass(own, wanted)


def is_subclass(own: Any, wanted: Any) -> bool | None:
    if type(wanted) is Box:
        answers = [is_subclass(own, each.ref) for each in wanted.items]
        return True if True in answers else None if None in answers else False
    if type(own) is Class:
        if type(wanted) is Class and (wanted in own.lineage or not wanted.externals):
            return wanted in own.lineage
        names = own.externals or ["builtins.object"]
    elif type(own) is External:
        names = [own.name]
    else:
        return None
    if type(wanted) is Class:
        # A model of an abstract collection names the real one as its base.
        is_model = wanted.externals[:1] == [f"collections.abc.{wanted.name}"]
        return is_subclass(own, External(wanted.externals[0])) if is_model else False
    if type(wanted) is not External:
        return None
    if wanted.name in names:
        return True
    target = real_class(wanted.name)
    known = [ValueError if name in _VALUE_ERRORS else real_class(name) for name in names]
    if target is None:
        is_unrelated = not wanted.name.startswith(_ABSTRACT_MODULES) and "._" not in wanted.name
        return False if all(known) and type(own) is External and is_unrelated else None
    if any(each and issubclass(each, target) for each in known):
        return True
    is_structural = type(own) is Class and target.__module__ == "collections.abc"
    return False if all(known) and not is_structural else None


def catches(error: Any, wanted: Any) -> bool | None:
    """`error` may be an exception or its class."""
    if type(error) is Either:
        return agreed([catches(each, wanted) for each in error.options])
    if type(wanted) is External and wanted.name == "builtins.BaseException":
        return True
    if type(error) is Foreign and error.name and not error.member:
        error = External(error.name)
    return is_subclass(error if type(error) in (Class, External) else class_of(error), wanted)


def linearised(bases: list[Class]) -> list[Class]:
    """Keeping the last mention of each ancestor gives Python's order in all usual hierarchies."""
    mentions = [each for base in bases for each in base.lineage]
    return list(dict.fromkeys(reversed(mentions)))[::-1]
