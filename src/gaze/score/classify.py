"""Decide whether an effect is a promise, from facts that any language can supply."""

from collections.abc import Iterator

from msgspec import Struct

from gaze.model.code import Classification, Signal
from gaze.model.settings import Thresholds
from gaze.model.taxonomy import EffectType, Label
from gaze.score import vocabulary
from gaze.score.vocabulary import words

_BASE = 50
_TIER_BONUS = {0: 25, 1: 10}
_KIND_WEIGHT = 30
_CALLS = (EffectType.CALLBACK_INVOCATION, EffectType.CHANNEL_SEND)
_TOOLS = frozenset({"lock", "mutex", "logger"})


class Text(Struct, frozen=True):
    """Something written about a function."""

    origin: str
    """As it reads in a sentence: "its docstring", "README.md"."""
    content: str


class FunctionFacts(Struct, frozen=True, kw_only=True):
    name: str
    """Without its class or package."""
    public: bool
    public_result_type: bool = False
    public_receiver: bool = False
    interface: str | None = None
    """The interface, protocol or abstract class that declares it."""
    calling_modules: int = 0
    """How many other files (in Go, packages) use it."""
    reaches_public: bool = False
    """It is private, but public code uses it."""
    result_reaches_public: bool = False
    """And does something with its result."""
    promises_no_result: bool = False
    """Its signature or the language says that callers get nothing from it."""
    is_program: bool = False
    """People run it from a command line."""
    documentation: tuple[Text, ...] = ()
    effect_types: frozenset[EffectType] = frozenset()
    commands: frozenset[str] = frozenset()
    """The targets of the callbacks that it calls for what they do, not for an answer."""


def classify(
    function: FunctionFacts, effect: EffectType, target: str, thresholds: Thresholds
) -> Classification:
    signals = list(_signals(function, effect, target))
    if any(each.weight > 0 for each in signals) and any(each.weight < 0 for each in signals):
        signals.append(Signal("contradiction", -20, "the other signals disagree"))
    total = _BASE + _TIER_BONUS.get(effect.tier, 0) + sum(each.weight for each in signals)
    confidence = min(100, max(0, total))
    if confidence >= thresholds.contractual:
        label = Label.CONTRACTUAL
    else:
        label = Label.INCIDENTAL if confidence < thresholds.incidental else Label.AMBIGUOUS
    return Classification(label, confidence, tuple(signals))


def overridden(label: Label, reasoning: str) -> Classification:
    """The label that the author gave in a comment, whatever the signals and thresholds."""
    is_promise = label is Label.CONTRACTUAL
    signal = Signal("override", 100 if is_promise else -100, reasoning)
    return Classification(label, 100 if is_promise else 0, (signal,))


def _signals(function: FunctionFacts, effect: EffectType, target: str) -> Iterator[Signal]:
    kind = _effect_kind(function, effect, target)
    if kind:
        yield kind
    # Being public or much used makes no promise of a function's logs and locks.
    if kind is None or kind.weight > 0:
        if function.interface:
            yield Signal("interface", 30, f"{function.interface} declares this method")
        yield from _visibility(function)
        yield from _caller(function, effect)
    # "print" and "logs" disown side output, but not a result, nor output that is the job.
    may_be_noise = effect.tier > 0 and (kind is None or kind.weight < 0)
    yield from _naming(function, effect, target, may_be_noise)
    yield from _documentation(function, effect, may_be_noise, kind is None or kind.weight > 0)


def _effect_kind(function: FunctionFacts, effect: EffectType, target: str) -> Signal | None:
    is_exposed = function.public or function.reaches_public
    weight, reasoning = _KIND_WEIGHT, None
    if effect is EffectType.WAIT_GROUP_OP and words(function.name)[:1] == ("wait",):
        reasoning = "its name promises to wait"
    elif effect in vocabulary.MACHINERY:
        weight, reasoning = -weight, f"{vocabulary.MACHINERY[effect]} is a means, not a promise"
    elif effect is EffectType.RECEIVER_MUTATION and _TOOLS.intersection(words(target)[-1:]):
        weight, reasoning = -weight, f"{target} is a means, not a promise"
    elif effect is EffectType.RETURN_VALUE and function.promises_no_result:
        weight, reasoning = -weight, "callers are promised no result"
    elif effect in vocabulary.DURABLE and is_exposed:
        reasoning = "the write outlasts the call, where callers can see it"
    elif effect in _CALLS and target in function.commands and is_exposed:
        reasoning = "it tells a collaborator to act, which callers can see"
    elif effect in vocabulary.YIELDS and is_exposed:
        reasoning = "what a generator yields is its result"
    elif function.is_program and effect in {*vocabulary.CONSOLE, EffectType.PROCESS_EXIT}:
        reasoning = "a command's output and exit status are what its users get"
    elif effect in vocabulary.CONSOLE:
        reasoning = _promise_to_print(function)
    return Signal("effect_kind", weight, reasoning) if reasoning else None


def _promise_to_print(function: FunctionFacts) -> str | None:
    name = words(function.name)
    if vocabulary.PRINTING_WORDS.intersection(name):
        return "its name promises output"
    if vocabulary.DIAGNOSTIC_PREFIXES.intersection(name[:1]):
        return None
    for text in function.documentation:
        if vocabulary.PRINTING_WORDS.intersection(words(text.content)):
            return f"{text.origin} promises output"
    others = function.effect_types - vocabulary.CONSOLE - vocabulary.MACHINERY.keys()
    return None if others else "printing is all that it does"


def _visibility(function: FunctionFacts) -> Iterator[Signal]:
    parts = [
        (function.public, 8, "the function is public"),
        (function.public_result_type, 6, "it declares a public result type"),
        (function.public_receiver, 6, "it belongs to a public type"),
    ]
    if held := [(weight, reason) for holds, weight, reason in parts if holds]:
        weights, reasons = zip(*held, strict=True)
        yield Signal("visibility", sum(weights), "; ".join(reasons))


def _caller(function: FunctionFacts, effect: EffectType) -> Iterator[Signal]:
    count = function.calling_modules
    is_result = effect is EffectType.RETURN_VALUE
    if count:
        users = "1 other module uses it" if count == 1 else f"{count} other modules use it"
        yield Signal("caller", 5 if count == 1 else 10 if count < 4 else 15, users)
    elif function.result_reaches_public if is_result else function.reaches_public:
        what = "result" if is_result else "effect"
        yield Signal("caller", 5, f"it is private, but its {what} reaches a public caller")


def _naming(
    function: FunctionFacts, effect: EffectType, target: str, may_be_noise: bool
) -> Iterator[Signal]:
    prefix = next(iter(words(function.name)), "")
    if effect is EffectType.SENTINEL_ERROR:
        parts = words(target)
        if parts[:1] == ("err",) or parts[-1:] in (("error",), ("err",)):
            yield Signal("naming", 30, f"{target} is named as an error for callers to match")
    elif prefix in vocabulary.DIAGNOSTIC_PREFIXES and may_be_noise:
        yield Signal("naming", -10, f'a name that starts with "{prefix}" suggests diagnostics')
    elif effect in vocabulary.NAME_PREFIXES.get(prefix, ()):
        yield Signal("naming", 10, f'a name that starts with "{prefix}" implies this effect')


def _documentation(
    function: FunctionFacts, effect: EffectType, may_be_noise: bool, may_be_implied: bool
) -> Iterator[Signal]:
    """The strongest thing that is said: a promise, else a disclaimer, else some other promise."""
    found: list[tuple[int, Signal]] = []
    for text in function.documentation:
        for word in words(text.content):
            says = f'{text.origin} says "{word}"'
            if effect in vocabulary.DOC_KEYWORDS.get(word, ()) and may_be_implied:
                found.append((0, Signal("godoc", 15, says)))
            elif word in vocabulary.DIAGNOSTIC_KEYWORDS and may_be_noise:
                found.append((1, Signal("godoc", -15, f"{says}, which suggests diagnostics")))
            elif word in vocabulary.DOC_KEYWORDS and may_be_implied:
                reasoning = f"{says}, though of another kind of effect"
                found.append((2, Signal("godoc_keyword_indirect", 5, reasoning)))
    if found:
        yield min(found, key=lambda ranked: ranked[0])[1]
