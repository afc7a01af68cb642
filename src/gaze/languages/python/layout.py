"""Which Python files are the product, which are tests, and how they are imported."""

from msgspec import Struct


class Layout(Struct, frozen=True):
    sources: tuple[str, ...]
    """Every file of the product, whether or not this run measures it."""
    measured: tuple[str, ...]
    """The sources that the user's paths and exclusions select."""
    tests: tuple[str, ...]
    """Test modules, conftests and their helpers."""
    import_roots: tuple[str, ...]
    """The folders from which the sources are imported, such as `src` or `.`."""
    modules: dict[str, str]
    """The dotted module name of each source and test file."""
