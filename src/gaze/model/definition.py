"""What a file defines outside its functions' bodies, for following a change by name."""

from typing import NamedTuple


class Definition(NamedTuple):
    """A function, a constant, an import or any other statement of a module or a class."""

    file: str
    first_line: int
    last_line: int
    digest: str
    """Of its code, without comments or layout."""
    names: frozenset[str]
    """How other code refers to it: `scope:name` within a scope, and `.name` from anywhere."""
    uses: frozenset[str]
    """The `names` that it refers to."""
    strings: frozenset[str] = frozenset()
    is_function: bool = False
    owners: frozenset[str] = frozenset()
    """If there are any, another file can use it only if it mentions one of these words."""
    tests: str | None = None
    """A pattern for the ids of the tests that it is, or that it sets up."""
    is_setup: bool = False
    """It acts on tests that do not refer to it."""
