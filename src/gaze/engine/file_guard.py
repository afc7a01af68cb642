"""Notes what tests read, and refuses the changes to outside files that Landlock lets through."""

import contextlib
import errno
import os
import sys
from collections.abc import Callable, Sequence
from functools import partial

from gaze.engine import seccomp
from gaze.engine.ledger import READ
from gaze.engine.seccomp import Call, Handler

_NOT_FILES = (b"/proc/", b"/sys/", b"/dev/")
_OWN_PROCESS = {b"/proc/self/": b"", b"/proc/thread-self/": b"", b"/dev/fd/": b"fd/"}
_SHARED_MEMORY = os.path.realpath(b"/dev/shm") + b"/"
_AT_FDCWD = 0x80000000
_AT_SYMLINK_NOFOLLOW = 0x100
_CHANGING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
_NOT_READING = os.O_WRONLY | os.O_EXCL | os.O_TRUNC

# Below, a number is the position of an argument, from 1. A place is that of a folder's descriptor
# and that of a path, with 0 for one that the call lacks.
Place = tuple[int, int]
_PATH, _DESCRIPTOR, _AT = (0, 1), (1, 0), (1, 2)

# The place, and whether a link is followed or else the position of the flags that say so.
_ATTRIBUTE_CALLS: dict[str, tuple[Place, bool | int]] = {
    **dict.fromkeys(("chmod", "chown", "utime", "utimes", "truncate"), (_PATH, True)),
    **dict.fromkeys(("setxattr", "removexattr"), (_PATH, True)),
    **dict.fromkeys(("lchown", "lsetxattr", "lremovexattr"), (_PATH, False)),
    **dict.fromkeys(("fchmod", "fchown", "fsetxattr", "fremovexattr"), (_DESCRIPTOR, True)),
    **dict.fromkeys(("fchmodat", "futimesat"), (_AT, True)),
    **dict.fromkeys(("setxattrat", "removexattrat"), (_AT, 3)),
    **dict.fromkeys(("fchmodat2", "utimensat"), (_AT, 4)),
    "fchownat": (_AT, 5),
}
_MAKING_CALLS = {
    **dict.fromkeys(("mkdir", "mknod"), _PATH),
    **dict.fromkeys(("mkdirat", "mknodat"), _AT),
    "symlink": (0, 2),
    "symlinkat": (2, 3),
}
_REMOVING_CALLS = {"unlink": _PATH, "rmdir": _PATH, "unlinkat": _AT}
_MOVING_CALLS = {
    **dict.fromkeys(("rename", "link"), (_PATH, (0, 2))),
    **dict.fromkeys(("renameat", "renameat2", "linkat"), (_AT, (3, 4))),
}


class FileGuard:
    def __init__(
        self,
        writable: Sequence[str],
        claims: str,
        note: Callable[[bytes], None],
        copied: tuple[bytes, bytes],
    ) -> None:
        """With nothing `writable`, the system confines no writes, and neither does this.

        `copied` is the checkout and the worker's copy of it, each ending in a slash.
        """
        self._checkout, self._copy = copied
        self._writable = tuple(
            os.path.join(os.path.realpath(os.fsencode(path)), b"")
            for path in (*writable, "/dev/pts")
        )
        self._is_confined = bool(writable)
        self._claims = os.fsencode(claims) + b"/"
        self._note = note
        self._seen: set[bytes] = set()

    def handlers(self) -> dict[str, Handler]:
        handlers: dict[str, Handler] = {
            "open": lambda call: self._open(call, _PATH, call[2]),
            "openat": lambda call: self._open(call, _AT, call[3]),
            "openat2": lambda call: self._open(
                call, _AT, int.from_bytes(seccomp.memory(call[0], call[3], 8), sys.byteorder)
            ),
            "creat": lambda call: self._open(call, _PATH, os.O_WRONLY | os.O_CREAT | os.O_TRUNC),
            "execve": lambda call: self._open(call, _PATH, os.O_RDONLY, runs=True),
            "execveat": lambda call: self._open(call, _AT, os.O_RDONLY, runs=True),
        }
        if self._is_confined:
            for name, (place, follows) in _ATTRIBUTE_CALLS.items():
                handlers[name] = partial(self._change_attribute, place, follows)
            for name, place in _MAKING_CALLS.items():
                handlers[name] = partial(self._make, place)
            for name, place in _REMOVING_CALLS.items():
                handlers[name] = partial(self._remove, place)
            for name, places in _MOVING_CALLS.items():
                handlers[name] = partial(self._move, *places)
        return handlers

    def _open(self, call: Call, place: Place, flags: int, runs: bool = False) -> int | bytes | None:
        path = _path(call, place)
        if not flags & _NOT_READING and path not in self._seen:
            self._note_read(path)
        is_redirected = self._is_confined and not runs and path.startswith(self._checkout)
        if is_redirected and (instead := self._in_the_copy(path, flags)):
            return instead
        if not flags & _CHANGING or not self._is_confined:
            return None
        real = real_path(call[0], path, follow=not flags & (os.O_NOFOLLOW | os.O_EXCL))
        if flags & os.O_CREAT and (refusal := self._claim(real)):
            return refusal
        # Before Linux 6.2, Landlock lets a file that is opened for reading be emptied.
        if flags & os.O_TRUNC and not flags & (os.O_WRONLY | os.O_RDWR):
            return self._refusal(real)
        refusal = self._shared_refusal(real)
        # The one fails on what exists, and a folder is opened so only to make a nameless file.
        is_exclusive = flags & os.O_CREAT and flags & os.O_EXCL
        return refusal if refusal and not is_exclusive and not os.path.isdir(real) else None

    def _in_the_copy(self, path: bytes, flags: int) -> int | bytes | None:
        """A Python that finds the checkout by its own means must still get the edited code."""
        twin = os.path.normpath(self._copy + path.removeprefix(self._checkout))
        folder, is_bytecode, name = twin.rpartition(b"/__pycache__/")
        source = b"%s/%s.py" % (folder, name.partition(b".")[0]) if is_bytecode else twin
        # What the copy only links to, such as a virtual environment, is the same in both.
        is_copied = source.endswith(b".py") and real_path(0, source, follow=True) == source
        if not (is_copied and os.path.isfile(source)):
            return None
        return errno.ENOENT if is_bytecode else None if flags & _CHANGING else twin

    def _note_read(self, path: bytes) -> None:
        # After a link, `..` does not lead back to where the path came from.
        plain = os.path.realpath(path) if b"/.." in path else os.path.normpath(path)
        # A project, or the scratch space, may well lie in /dev/shm.
        is_shared = plain.startswith(_SHARED_MEMORY) and not self._is_claimed(plain)
        is_file = is_shared or not (plain + b"/").startswith(_NOT_FILES)
        if is_file and plain.startswith(b"/") and plain not in self._seen:
            self._note(READ + plain)
        self._seen.update((path, plain))

    def _change_attribute(self, place: Place, follows: bool | int, call: Call) -> int | None:
        if not isinstance(follows, bool):
            follows = not call[follows] & _AT_SYMLINK_NOFOLLOW
        return self._refusal(real_path(call[0], _path(call, place), follows))

    def _make(self, place: Place, call: Call) -> int | None:
        return self._claim(_entry(call, place))

    def _remove(self, place: Place, call: Call) -> int | None:
        real = _entry(call, place)
        refusal = self._shared_refusal(real)
        # The name is free again, and what another program then keeps under it is not ours.
        if real.startswith(_SHARED_MEMORY) and not os.path.isdir(real):
            with contextlib.suppress(OSError):
                os.rmdir(self._claims + real.removeprefix(_SHARED_MEMORY))
        return refusal

    def _move(self, source: Place, destination: Place, call: Call) -> int | None:
        new = _entry(call, destination)
        refusal = self._shared_refusal(_entry(call, source))
        return refusal or self._claim(new) or self._shared_refusal(new)

    def _claim(self, real: bytes) -> int | None:
        """Note a new name in /dev/shm as the tests' own. Refuse one in another's folder there."""
        if not real.startswith(_SHARED_MEMORY) or os.path.lexists(real):
            return None
        if os.path.dirname(real) + b"/" != _SHARED_MEMORY:
            return self._refusal(os.path.dirname(real))
        os.makedirs(self._claims + os.path.basename(real), exist_ok=True)
        return None

    def _is_claimed(self, real: bytes) -> bool:
        name = real.removeprefix(_SHARED_MEMORY).partition(b"/")[0]
        return real.startswith(_SHARED_MEMORY + name) and os.path.exists(self._claims + name)

    def _refusal(self, real: bytes) -> int | None:
        """What has no name, such as a pipe or a deleted file, is nobody's to lose."""
        if (real + b"/").startswith(self._writable) or self._is_claimed(real):
            return None
        return errno.EACCES if real.startswith(b"/") and os.path.lexists(real) else None

    def _shared_refusal(self, real: bytes) -> int | None:
        """Landlock judges every other place."""
        return self._refusal(real) if real.startswith(_SHARED_MEMORY) else None


def remove_claimed(claims: str) -> None:
    """Remove what the tests left in /dev/shm."""
    if not os.path.isdir(claims):
        return
    # Imported here because few suites need it, and every sandbox would pay for it.
    import shutil

    for name in os.listdir(os.fsencode(claims)):
        if os.path.isdir(_SHARED_MEMORY + name):
            shutil.rmtree(_SHARED_MEMORY + name, ignore_errors=True)
        with contextlib.suppress(OSError):
            os.unlink(_SHARED_MEMORY + name)
    shutil.rmtree(claims, ignore_errors=True)


def _path(call: Call, place: Place) -> bytes:
    folder, at = place
    path = seccomp.string(call[0], call[at]) if at and call[at] else b""
    if path.startswith(b"/"):
        return path
    link = seccomp.descriptor_link(call[0], call[folder] if folder else _AT_FDCWD)
    if not path and not folder:
        raise seccomp.Unreadable
    start = seccomp.target(link)
    return os.path.join(start, path) if path else start


def _entry(call: Call, place: Place) -> bytes:
    return real_path(call[0], _path(call, place).rstrip(b"/"), follow=False)


def real_path(thread: int, path: bytes, follow: bool) -> bytes:
    """Where an absolute path leads for that thread, whether or not anything is there."""
    if not path.startswith(b"/"):
        return path
    for prefix, rest in _OWN_PROCESS.items():
        if path.startswith(prefix):
            path = b"/proc/%d/%s%s" % (thread, rest, path.removeprefix(prefix))
    # The kernel resolves a path many times faster than os.path.realpath.
    try:
        descriptor = os.open(path, os.O_PATH | (0 if follow else os.O_NOFOLLOW))
    except OSError:
        if follow and os.path.islink(path):
            return os.path.realpath(path)
        folder, name = os.path.split(path.rstrip(b"/"))
        is_there = os.path.isdir(folder)
        return os.path.join(real_path(thread, folder, follow=True), name) if is_there else path
    try:
        return seccomp.target(b"/proc/self/fd/%d" % descriptor)
    finally:
        os.close(descriptor)
