"""Mutants, as a language proposes them before any test runs."""

from collections import Counter
from hashlib import sha256

from msgspec import Struct

from gaze.model.code import Edit
from gaze.model.errors import Diagnostic

OPERATORS = (
    "arithmetic",
    "comparison",
    "logical",
    "boolean",
    "numbers",
    "unary",
    "bitwise",
    "increment",
    "assignment",
    "branch",
    "statement",
    "loop",
    "strings",
    "none",
    "membership",
    "identity",
    "arguments",
    "returns",
    "chain",
)

MODULE_LEVEL = "<module>"
"""The `function` of a mutant that is in no function or class."""


class Mutant(Struct, frozen=True):
    id: str
    language: str
    file: str
    line: int
    function: str
    """As `Function.name` has it. Outside functions, the class's name or `MODULE_LEVEL`."""
    operator: str
    description: str
    """With the mutant as subject: "replaces `+` with `-`"."""
    edit: Edit


class Mutations(Struct):
    """The mutants of some files, by file and position."""

    mutants: list[Mutant]
    diagnostics: list[Diagnostic]


class MutantIds:
    """Gives unique ids that hold no position, so that they survive edits elsewhere."""

    def __init__(self) -> None:
        self._seen: Counter[tuple[str, str, str, bytes, bytes]] = Counter()

    def next(self, file: str, function: str, operator: str, old: bytes, new: bytes) -> str:
        """Ask in source order: identical edits in one function are told apart by their turn."""
        # A checkout with other line endings holds the same mutants.
        key = file, function, operator, old.replace(b"\r\n", b"\n"), new.replace(b"\r\n", b"\n")
        self._seen[key] += 1
        return sha256(ascii((*key, self._seen[key])).encode()).hexdigest()[:12]
