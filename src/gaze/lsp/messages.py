"""What the server and its child say to each other, as lines of JSON."""

from msgspec import Struct


class Prove(Struct, tag=True):
    """The whole project, after the part of it that the user is waiting for."""

    files: list[str]
    functions: list[str]
    """Each as `file:name`. With any, only these are proved first."""


class Close(Struct, tag=True):
    file: str
    function: str
    effect: str
    site: str
    """Empty for every site of the effect."""


class Stage(Struct, tag=True):
    name: str
    done: int = 0
    total: int | None = None


class Stored(Struct, tag=True):
    """There are new results to read."""


class Problem(Struct, tag=True):
    message: str


class Rewrite(Struct):
    file: str
    before: list[str]
    after: list[str]


class Fixed(Struct, tag=True):
    rewrites: list[Rewrite]


Job = Prove | Close
Event = Stage | Stored | Problem | Fixed
