"""What reading the tests, without running them, says about the effects that they check."""

from msgspec import Struct

from gaze.model.errors import Diagnostic


class FunctionRef(Struct, frozen=True, order=True, cache_hash=True):
    file: str
    name: str
    """As in `Function.name`."""


class Credit(Struct, frozen=True, cache_hash=True):
    """An effect that an assertion would notice being broken."""

    function: FunctionRef
    effect: int
    """Its position in `Function.effects`."""
    lines: tuple[int, ...]
    """The lines of the sites that are credited."""
    confidence: int
    """From 1 to 100; lower the longer or looser the path to the assertion."""
    is_shallow: bool = False
    """The assertion would pass on a near miss, as `is not None` does."""
    parts: frozenset[str] | None = None
    """The names of the parts that are credited; None for all."""


class Assertion(Struct, frozen=True):
    file: str
    line: int
    column: int
    kind: str
    """Such as `equality`, `error_check`, `nil_check`, `membership`, `mock` or `generic`."""
    depth: int
    """0 in the test itself, 1 in a helper or fixture that it uses, and so on."""
    names: tuple[str, ...]
    """The variables that it mentions."""
    credits: tuple[Credit, ...]
    unmapped_reason: str | None = None
    """Why it has no credits."""


class TestCase(Struct, frozen=True):
    id: str
    """As the test runner names it, without parameters."""
    name: str
    file: str
    line: int
    skipped: bool
    targets: tuple[FunctionRef, ...]
    """The functions that the test's own code calls, the likeliest subject first."""
    reaches: frozenset[FunctionRef]
    """Every function that it may run."""
    assertions: tuple[Assertion, ...]
    discarded: tuple[Credit, ...] = ()
    """Results that it receives from its targets and drops."""


class Inference(Struct):
    tests: list[TestCase]
    diagnostics: list[Diagnostic]
