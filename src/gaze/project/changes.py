"""Which lines of the project's files differ from a point in its git history."""

import os
import re
import shutil
import sys
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from gaze.model.errors import GazeError
from gaze.project.git import Git

STAGED = "staged"

Span = tuple[int, int]
"""A first and a last line."""

_WHOLE_FILE = (1, sys.maxsize)
_SUBMODULE = "160000"
_HUNK_HEADER = re.compile(rb"-(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@")
# Given to git's plumbing, which, unlike `git diff`, neither refreshes the index nor takes its
# format from the user's config.
_PATCH = ("--patch", "--unified=0", "--relative", "--text", "--find-renames", "-l0")


@dataclass(frozen=True)
class Changes:
    spans: Mapping[str, Sequence[Span]]
    """By path from the project root, with lines as they are numbered in the working tree."""
    paths: frozenset[str]
    """Every file that was added, edited or deleted. A rename is two of them."""
    base: str
    _git: Git

    @property
    def is_empty(self) -> bool:
        return not self.spans

    def touches(self, file: str, first_line: int, last_line: int) -> bool:
        if file in self.spans:
            return any(a <= last_line and first_line <= b for a, b in self.spans[file])
        # Git names a submodule or a nested repository, but not the files in it.
        return any(str(folder) in self.spans for folder in PurePosixPath(file).parents)

    def earlier(self, file: str) -> bytes:
        """Its content before the change; empty if it did not exist."""
        return self._git.content(f"{self.base}:./{file}")

    def committed_versions(self) -> dict[str, str | None]:
        """Git's mode before the change, or None, of each file that is not as it was then."""
        fields = self._git.paths("diff-index", "--raw", "--relative", self.base, "--")
        modes = {path: raw[1:7] for raw, path in zip(fields[::2], fields[1::2], strict=True)}
        added = [path for path in _untracked(self._git) if path.endswith((".py", ".go"))]
        return dict.fromkeys(added) | {
            path: None if mode == "000000" else mode
            for path, mode in modes.items()
            if mode != _SUBMODULE and not (self._git.root / path).is_dir()
        }


class _Hunk(NamedTuple):
    old: range
    new: range

    @property
    def touched(self) -> Span:
        if self.new:
            return self.new[0], self.new[-1]
        return self.new.start - 1, self.new.start


def changes_since(root: Path, ref: str) -> Changes:
    """The working tree against the merge base of `ref` and HEAD, or `staged` against HEAD."""
    if not ref or ref.startswith("-") or "\0" in ref:
        raise GazeError(
            f"{ref!r} is not a git ref. Give --diff a branch, a tag, a commit or `{STAGED}`."
        )
    git = Git(root)
    _require_checkout(git)
    if ref == STAGED:
        base = _commit(git, "HEAD") or git.line("hash-object", "-t", "tree", "--stdin")
        spans, which = _staged(git, base), ["--cached"]
    else:
        base = _merge_base(git, ref)
        spans, which = _since(git, base), []
    # `--name-only` would also list the files that were only touched.
    counts = git.paths("diff-index", *which, "--numstat", "--relative", base, "--")
    paths = {*spans, *(each.split("\t", 2)[2] for each in counts)}
    return Changes(spans, frozenset(p for p in paths if ".gaze" not in p.split("/")), base, git)


def _require_checkout(git: Git) -> None:
    in_subfolder = not git.root.samefile(git.line("rev-parse", "--show-toplevel"))
    if in_subfolder and git.answer("check-ignore", ".") and not git.paths("ls-files"):
        raise GazeError(
            f"Cannot tell what changed, because the git repository around {git.root} ignores it. "
            "Put the project under git, or leave out --diff."
        )


def _commit(git: Git, ref: str) -> str | None:
    # In two steps, as a ref such as `:/text` would swallow the suffix.
    named = git.answer("rev-parse", "--verify", "--quiet", ref)
    if named is None or named.startswith("^"):
        return None
    return git.answer("rev-parse", "--verify", "--quiet", f"{named}^{{commit}}")


def _merge_base(git: Git, ref: str) -> str:
    commit = _commit(git, ref)
    if commit and (base := git.answer("merge-base", commit, "HEAD")):
        return base
    cause = f"{ref} and HEAD share no history" if commit else f"git knows no commit {ref!r}"
    if git.line("rev-parse", "--is-shallow-repository") == "true":
        cause += " in this shallow clone"
        remedy = "Fetch it with `git fetch --unshallow`; in GitHub Actions, set `fetch-depth: 0`."
    elif commit:
        remedy = "Name a branch that this one started from."
    else:
        remedy = "Name one branch, tag or commit, such as origin/main, and fetch it if need be."
    raise GazeError(f"Cannot tell what changed, because {cause}. {remedy}")


def _untracked(git: Git) -> set[str]:
    return {path.rstrip("/") for path in git.paths("ls-files", "--others", "--exclude-standard")}


def _since(git: Git, base: str) -> dict[str, list[Span]]:
    untracked = _untracked(git)
    deleted = git.paths("diff-index", "--name-only", "--relative", "--diff-filter=D", base, "--")
    suffixes = {PurePosixPath(path).suffix for path in deleted}
    maybe_moved = {
        path
        for path in untracked
        if PurePosixPath(path).suffix in suffixes and (git.root / path).is_file()
    }
    if maybe_moved:
        patch = _patch_with_untracked(git, base, maybe_moved)
    else:
        patch = git.output("diff-index", *_PATCH, base, "--")
    spans = {file: [hunk.touched for hunk in hunks] for file, hunks in _hunks(patch).items()}
    return spans | {path: [_WHOLE_FILE] for path in untracked - maybe_moved}


def _patch_with_untracked(git: Git, base: str, untracked: set[str]) -> bytes:
    """Git sees a plain `mv` as a rename only once the new name is in an index."""
    prefix = git.line("rev-parse", "--show-prefix")
    index = git.root / git.line("rev-parse", "--git-path", "index")
    # Any object id will do: an entry with no timestamps is read from the working tree.
    entries = "".join(f"100644 {base}\t{prefix}{path}\0" for path in sorted(untracked))
    with tempfile.TemporaryDirectory() as folder:
        private = Git(git.root, Path(folder, "index"))
        if index.exists():
            shutil.copy2(index, Path(folder, "index"))
        private.output("update-index", "-z", "--index-info", stdin=os.fsencode(entries))
        return private.output("diff-index", *_PATCH, base, "--")


def _staged(git: Git, base: str) -> dict[str, list[Span]]:
    if git.paths("ls-files", "--unmerged"):
        raise GazeError(
            "Cannot tell what is staged while a merge has conflicts. Resolve and stage them first."
        )
    staged = _hunks(git.output("diff-index", "--cached", *_PATCH, base, "--"))
    unstaged = _hunks(git.output("diff-files", *_PATCH))
    return {
        file: [_renumbered(hunk.touched, unstaged.get(file, [])) for hunk in hunks]
        for file, hunks in staged.items()
    }


def _renumbered(span: Span, later_edits: list[_Hunk]) -> Span:
    """Where lines of the index are in the working tree, which is what gets measured."""

    def now_at(line: int) -> Span:
        shift = 0
        for hunk in later_edits:
            if line in hunk.old:
                return hunk.touched
            if line >= hunk.old.stop:
                shift = hunk.new.stop - hunk.old.stop
        return line + shift, line + shift

    return now_at(span[0])[0], now_at(span[1])[1]


def _hunks(patch: bytes) -> dict[str, list[_Hunk]]:
    """The hunks of each file that still exists."""
    found = {}
    # A line of content starts with + or -, so it can pass for neither of these separators.
    for section in patch.split(b"\ndiff --git "):
        header, *bodies = section.split(b"\n@@ ")
        target = header.partition(b"\n+++ ")[2].removesuffix(b"\t")
        if bodies and target != b"/dev/null":
            headers = filter(None, (_HUNK_HEADER.match(body) for body in bodies))
            found[_unquoted(target).removeprefix("b/")] = [
                _Hunk(_lines(*each.group(1, 2)), _lines(*each.group(3, 4))) for each in headers
            ]
    return found


def _lines(start: bytes, count: bytes | None) -> range:
    length = 1 if count is None else int(count)
    first = int(start) + (length == 0)  # For no lines, git gives the line before the gap.
    return range(first, first + length)


def _unquoted(path: bytes) -> str:
    if path.startswith(b'"'):
        path = path[1:-1].decode("unicode_escape").encode("latin-1")
    return os.fsdecode(path)
