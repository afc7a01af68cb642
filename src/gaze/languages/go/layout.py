"""Which Go files are the product, which are tests, and the packages that they form."""

from msgspec import Struct


class Package(Struct, frozen=True):
    folder: str
    """From the project root; `.` for the root itself."""
    import_path: str
    module: str
    """The folder of its go.mod."""
    sources: tuple[str, ...]
    tests: tuple[str, ...]


class Layout(Struct, frozen=True):
    packages: tuple[Package, ...]
    sources: tuple[str, ...]
    """Every file of the product, whether or not this run measures it."""
    measured: tuple[str, ...]
    """The sources that the user's paths and exclusions select, less generated files."""
    tests: tuple[str, ...]
