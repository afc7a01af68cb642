"""What depends on what in the project, and which effect sites lie behind a value."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from gaze.languages.go.inference.looseness import Looseness, last_step, tightest
from gaze.model.code import Effect, Function, Part, Site
from gaze.model.inference import FunctionRef
from gaze.model.taxonomy import EffectType

Fact = tuple[Hashable, ...]
"""A kind, then what identifies it:

- `result`, `success`: a routine and a position; `success` is an error result being nil
- `return`: a file, line and position; `value`: what a line computes; `act`: what a line changes
- `entry`: that a routine runs, and with which arguments
- `argument`: one that a test's stand-in is called with, by position
- `loosely`: another fact, of which only the length or the like is used
- `field`, `global`, `local`, `medium`: a place that is written and read
"""

History = frozenset[Hashable]
"""Routines that have run, and types that they have made."""

# Where an effect can be read back, if not from a field or variable.
_MEDIA = {
    name: medium
    for medium, names in {
        "argument": "WriterOutput HTTPResponseWrite StreamOutput SliceMutation MapMutation "
        "PointerArgMutation ContainerMutation ReflectionMutation ContextCancellation LogWrite",
        "channel": "ChannelSend ChannelClose",
        "stdout": "StdoutWrite",
        "stderr": "StderrWrite",
        "files": "FileSystemWrite FileSystemDelete FileSystemMeta",
        "database": "DatabaseWrite DatabaseTransaction",
        "environment": "EnvVarMutation",
        "panic": "Panic",
    }.items()
    for name in names.split()
}
_COMPUTED = (
    "CallbackInvocation DeferredReturnMutation ClosureCaptureMutation RecoverBehavior "
    "AtomicOp GoroutineSpawn CgoCall"
)
_NEVER_READ_BACK = ("MutexOp", "WaitGroupOp", "TimeDependency", "SyncPoolOp")


class SiteRef(NamedTuple):
    function: FunctionRef
    effect: int
    line: int
    column: int


class Behind(NamedTuple):
    """What a fact depends on, each by the tightest way there."""

    sites: dict[SiteRef, Looseness]
    members: dict[str, Looseness]
    """Fields by name, and arguments as `#0`."""


class Dispatch(NamedTuple):
    """A call through an interface, which runs `method` only if an `owner` has been made."""

    owner: Hashable
    method: Hashable


class Graph:
    def __init__(self, functions: Sequence[Function]) -> None:
        self.depends: defaultdict[Fact, set[Fact]] = defaultdict(set)
        self.calls: defaultdict[Hashable, set[Hashable]] = defaultdict(set)
        self.actor: dict[Fact, Hashable] = {}
        """The routine that must have run for an `act` to have happened."""
        self.sites: defaultdict[Fact, list[SiteRef]] = defaultdict(list)
        self.media: defaultdict[Fact, set[str]] = defaultdict(set)
        self.described: dict[SiteRef, tuple[Effect, Site]] = {}
        self.field_names: set[str] = set()
        self.arguments: dict[tuple[str, int], list[str]] = {}
        """Of the outermost call on each line of each file, as they are written."""
        self.tolerances: dict[tuple[str, int, str], Looseness] = {}
        """By file, line and a part's last step or result, where the value itself allows more."""
        self.mutations: set[Fact] = set()
        self.dispatches: set[Dispatch] = set()
        self.dispatched: set[Hashable] = set()
        self._reach: dict[Hashable, History] = {}
        self._behind: dict[tuple[Fact, History, History], Behind] = {}
        for function in functions:
            self._add_sites(function)

    def _add_sites(self, function: Function) -> None:
        reference = FunctionRef(function.file, function.name)
        for number, effect in enumerate(function.effects):
            for site in effect.sites:
                found = SiteRef(reference, number, site.line, site.column)
                self.described[found] = effect, site
                for fact in self._facts(effect.type, effect.target, function.file, site.line):
                    self.sites[fact].append(found)

    def _facts(self, type_: EffectType, target: str, file: str, line: int) -> list[Fact]:
        name, act = type_.value, ("act", file, line)
        if name in ("ErrorReturn", "SentinelError"):
            return [("return", file, line, "error")]
        if name == "ReturnValue":
            return [("return", file, line, result_position(target))]
        if name in _MEDIA:
            self.media[act].add(_MEDIA[name])
        if name.endswith("Mutation") or name == "AtomicOp":
            self.mutations.add(act)
        if name in _COMPUTED.split():
            return [act, ("value", file, line)]
        return [] if name in _NEVER_READ_BACK else [act]

    def reach(self, routine: Hashable) -> History:
        if routine not in self._reach:
            seen, pending = {routine}, [routine]
            while pending:
                fresh = self.calls[pending.pop()] - seen
                seen |= fresh
                pending += fresh
            self._reach[routine] = frozenset(seen)
        return self._reach[routine]

    def reach_given(self, routine: Hashable, before: History) -> History:
        """With the methods that it calls through interfaces, on the types made so far."""
        reached = self.reach(routine)
        while fresh := [
            self.reach(call.method)
            for call in self.dispatches.intersection(reached)
            if call.method not in reached and (call.owner in before or call.owner in reached)
        ]:
            reached = reached.union(*fresh)
        return reached

    def bears(self, site: SiteRef, part: Part) -> Looseness:
        effect, _ = self.described[site]
        is_result = effect.type is EffectType.RETURN_VALUE and part.name == effect.target
        step = str(result_position(part.name)) if is_result else last_step(part)
        return self.tolerances.get((site.function.file, site.line, step), Looseness.EXACT)

    def behind(self, fact: Fact, history: History, everything: History) -> Behind:
        """`history` ran on the object that was read; `everything` ran, and so may set a global."""
        key = fact, history, everything
        if key not in self._behind:
            found = self._behind[key] = Behind({}, {})
            for each, looseness in self._closure(fact, history, everything).items():
                for site in self.sites.get(each, ()):
                    found.sites.setdefault(site, looseness)
                if each[0] in ("field", "argument"):
                    name = f"#{each[2]}" if each[0] == "argument" else str(each[2])
                    tightest(found.members, {name: looseness})
        return self._behind[key]

    def _closure(self, start: Fact, history: History, everything: History) -> dict[Fact, Looseness]:
        """The tight ones first."""
        seen: dict[Fact, Looseness] = {start: Looseness.EXACT}
        pending, loose = [start], list[Fact]()
        for looseness in (Looseness.EXACT, Looseness.SHAPE):
            while pending:
                fact = pending.pop()
                ran = everything if fact[0] == "global" else history
                for source in self.depends.get(fact, ()):
                    if source in seen:
                        continue
                    if source[1] in self.dispatched and source[1] not in everything:
                        continue
                    if source[0] != "act" or self.actor[source] in ran:
                        seen[source] = looseness
                        (loose if source[0] == "loosely" and not looseness else pending).append(
                            source
                        )
            pending = loose
        return seen

    def loosely(self, fact: Fact) -> Fact:
        self.depends["loosely", fact].add(fact)
        return "loosely", fact


def result_position(target: str) -> int:
    digits = [word for word in target.split() if word.isdigit()]
    return int(digits[0]) if digits else 0
