"""Compiles the project's files as they are imported, and keeps the code for later forks."""

import ast
import contextlib
import warnings
from importlib.machinery import SourceFileLoader
from types import CodeType
from typing import Any

from .files import Files
from .marks import add_marks


class Compiler:
    def __init__(self, files: Files, with_marks: bool) -> None:
        self.with_marks = with_marks
        self.marked: set[str] = set()
        self._files = files
        self._compiled: dict[tuple[str, bytes], CodeType] = {}
        self._edited: tuple[str, bytes] | None = None

    def take_over_imports(self) -> None:
        usual = SourceFileLoader.source_to_code

        def source_to_code(loader: Any, data: Any, path: Any, *args: Any, **options: Any) -> Any:
            if type(data) is bytes and type(path) is str:
                if (path, data) in self._compiled:
                    return self._compiled[path, data]
                if self.with_marks and self._files.relative(path) in self._files.code:
                    return self._compile(path, data)
            return usual(loader, data, path, *args, **options)

        SourceFileLoader.source_to_code = source_to_code  # type: ignore[method-assign,assignment]

    def precompile(self, file: str) -> None:
        """No bytecode is written, so without this each fresh import would compile it again."""
        path = f"{self._files.root}/{file}"
        # A file among the tests may be broken on purpose, and never imported.
        with contextlib.suppress(SyntaxError, ValueError, OSError), open(path, "rb") as source:
            self._keep(path, source.read())

    def compile_edited(self, file: str, content: bytes) -> None:
        """Raises SyntaxError or ValueError if the edit does not compile."""
        if self._edited:
            self._compiled.pop(self._edited, None)
        self._edited = f"{self._files.root}/{file}", content
        self._keep(*self._edited)

    def _keep(self, path: str, content: bytes) -> None:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            self._compiled[path, content] = self._compile(path, content)

    def _compile(self, path: str, content: bytes) -> CodeType:
        file = self._files.relative(path)
        if file and file in self._files.code and self.with_marks:
            try:
                tree = add_marks(ast.parse(content, path), file)
                code = compile(tree, path, "exec", dont_inherit=True)
            except RecursionError:
                # Python compiles deeper text than it will take as a tree.
                pass
            else:
                self.marked.add(file)
                return code
        return compile(content, path, "exec", dont_inherit=True)
