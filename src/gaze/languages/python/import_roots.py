"""Works out the folder from which each Python file is imported, and so its module name."""

import re
import sys
from functools import cached_property

from gaze.languages.python.tree import Tree, folders_above, name

_IMPORT = re.compile(rb"\n[ \t]*(?:from[ \t]+(\w+)[\w.]*[ \t]+import|import[ \t]+([\w., \t]+))")


class ImportRoots:
    """The folders alone do not tell: `acme/billing/__init__.py` is `billing` in one project and,
    with `acme` a namespace package, `acme.billing` in another. The project's imports decide.
    """

    def __init__(self, tree: Tree, files: list[str]) -> None:
        self._tree = tree
        self._files = files

    def module(self, file: str) -> str:
        path = _below(self._root(file), file).removesuffix(".py").removesuffix("/__init__")
        return path.replace("/", ".")

    def for_path(self, sources: list[str]) -> tuple[str, ...]:
        """The folders to put on the import path for these files, the deepest first."""
        roots = set()
        for file in sources:
            root = self._root(file)
            # On the path, a package's own `types.py` would hide the standard one.
            if root not in self._tree.packages or self._is_imported_from(root, file):
                roots.add(root)
        return tuple(sorted(roots, key=lambda root: (root == ".", -root.count("/"), root)))

    def _root(self, file: str) -> str:
        candidates = self._candidates(file)
        if len(candidates) == 1:
            return candidates[0]
        imported = (root for root in candidates if self._is_imported_from(root, file))
        return next(imported, candidates[0])

    def _candidates(self, file: str) -> list[str]:
        """The likeliest first."""
        tree = self._tree
        above = folders_above(file)
        declared = [folder for folder in reversed(above) if folder in tree.declared_roots]
        outside_packages = []
        for folder in above:
            if folder in tree.packages and folder != ".":
                break
            outside_packages.append(folder)
        likely = [folder for folder in declared if folder not in tree.packages]
        return list(dict.fromkeys([*likely, tree.project_of(file), *outside_packages, *declared]))

    def _is_imported_from(self, root: str, file: str) -> bool:
        return _below(root, file).partition("/")[0].removesuffix(".py") in self._imported_names

    @cached_property
    def _imported_names(self) -> set[str]:
        names = set()
        for file in self._files:
            found = set()
            for package, listed in _IMPORT.findall(b"\n" + self._tree.read(file)):
                found.update(re.findall(r"(?:^|,)\s*(\w+)", (package or listed).decode()))
            # `backends/redis.py` imports the real `redis`, not itself.
            names |= found - {name(file).removesuffix(".py")}
        return names - sys.stdlib_module_names


def _below(root: str, file: str) -> str:
    return file.removeprefix(root + "/")
