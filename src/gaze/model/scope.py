"""Which part of a project a run is asked for, and which part a report covers."""

import hashlib
import re
from typing import NamedTuple, Self

from msgspec import Struct

from gaze.model.errors import GazeError


class Shard(NamedTuple):
    """Part `number` of `total`, counted from 0."""

    number: int
    total: int

    @classmethod
    def parse(cls, text: str) -> Self:
        match = re.fullmatch(r"([0-9]{1,6})/([0-9]{1,6})", text)
        if not match or int(match[1]) >= int(match[2]):
            raise GazeError(
                f"{text!r} is not a shard; write I/N with I from 0 to N-1, such as 0/4 or 3/4"
            )
        return cls(int(match[1]), int(match[2]))

    def __str__(self) -> str:
        return f"{self.number}/{self.total}"

    def holds(self, identity: str) -> bool:
        hashed = hashlib.sha256(identity.encode(errors="surrogateescape")).digest()
        return int.from_bytes(hashed[:4], "big") % self.total == self.number


class ShardStamp(Struct, frozen=True):
    """Shards belong together when all but their `index` is equal."""

    index: int
    count: int
    sources: str
    """A digest of the sources and tests."""
    selection: str
    """A digest of what all the shards measure together, and how."""


class Scope(Struct, frozen=True, kw_only=True):
    narrowed_by: tuple[str, ...] = ()
    """The arguments that left part of the project out. Empty for a whole run."""
    nothing_changed: bool = False
    """`--diff` found nothing to measure, so no gate applies."""
    shard: ShardStamp | None = None
    static: bool = False
    """No test ran: every verdict is inferred."""

    @property
    def is_gated(self) -> bool:
        return not (self.nothing_changed or self.shard)


WHOLE = Scope()
