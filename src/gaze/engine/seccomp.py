"""A seccomp filter that holds chosen system calls until another process has answered them."""

import contextlib
import ctypes
import errno
import fcntl
import os
import struct
import sys
from collections.abc import Callable, Iterable, Mapping

Call = tuple[int, ...]
"""The thread that made a system call, and then its six arguments."""
Handler = Callable[[Call], int | bytes | None]
"""Returns the error that the call fails with, a file to open instead, or nothing to let it run."""

# The numbers on x86_64 and on aarch64, which lacks the older calls.
_NUMBERS = {
    "bind": (49, 200),
    "chmod": (90, None),
    "chown": (92, None),
    "connect": (42, 203),
    "creat": (85, None),
    "execve": (59, 221),
    "execveat": (322, 281),
    "fchmod": (91, 52),
    "fchmodat": (268, 53),
    "fchmodat2": (452, 452),
    "fchown": (93, 55),
    "fchownat": (260, 54),
    "fremovexattr": (199, 16),
    "fsetxattr": (190, 7),
    "futimesat": (261, None),
    "io_uring_setup": (425, 425),
    "lchown": (94, None),
    "link": (86, None),
    "linkat": (265, 37),
    "listen": (50, 201),
    "lremovexattr": (198, 15),
    "lsetxattr": (189, 6),
    "mkdir": (83, None),
    "mkdirat": (258, 34),
    "mknod": (133, None),
    "mknodat": (259, 33),
    "open": (2, None),
    "openat": (257, 56),
    "openat2": (437, 437),
    "removexattr": (197, 14),
    "removexattrat": (466, 466),
    "rename": (82, None),
    "renameat": (264, 38),
    "renameat2": (316, 276),
    "rmdir": (84, None),
    "seccomp": (317, 277),
    "setxattr": (188, 5),
    "setxattrat": (463, 463),
    "symlink": (88, None),
    "symlinkat": (266, 36),
    "truncate": (76, 45),
    "unlink": (87, None),
    "unlinkat": (263, 35),
    "utime": (132, None),
    "utimensat": (280, 88),
    "utimes": (235, None),
}
_MACHINES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}

# From linux/seccomp.h and linux/bpf_common.h.
_SET_MODE_FILTER = _CONTINUE = _SYNC_WAKE_UP = 1
_SPEC_ALLOW, _NEW_LISTENER, _WAIT_KILLABLE_RECV = 1 << 2, 1 << 3, 1 << 5
_ALLOW, _NOTIFY = 0x7FFF0000, 0x7FC00000
_RECEIVE, _SEND, _SET_FLAGS = 0xC0502100, 0xC0182101, 0x40082104
_LOAD, _JUMP_IF_EQUAL, _RETURN = 0x20, 0x15, 0x06
_NUMBER_AT, _MACHINE_AT = 0, 4
_NOTIFICATION = struct.Struct("QI4xi12x6Q")
_RESPONSE = struct.Struct("QqiI")
_ADDITION, _ADD_DESCRIPTOR, _ADD_AND_SEND = struct.Struct("QIIII"), 0x40182103, 2
_PR_SET_NO_NEW_PRIVS = 38
_PATH_MAX = 4096


def is_supported() -> bool:
    """Linux 5.5 was the first that could let a held call run."""
    system = os.uname()
    if sys.platform != "linux" or system.machine not in _MACHINES or sys.maxsize < 1 << 32:
        return False
    major, minor = system.release.replace("-", ".").split(".")[:2]
    return (int(major), int(minor)) >= (5, 5)


def _number(name: str) -> int | None:
    return _NUMBERS[name][_MACHINES[os.uname().machine][0]]


def install(names: Iterable[str]) -> int:
    """Hold these calls of this thread and of all that it starts. Returns the listener."""
    numbers = [number for name in names if (number := _number(name)) is not None]
    program = [
        (_LOAD, 0, 0, _MACHINE_AT),
        (_JUMP_IF_EQUAL, 0, len(numbers) + 1, _MACHINES[os.uname().machine][1]),
        (_LOAD, 0, 0, _NUMBER_AT),
        *((_JUMP_IF_EQUAL, len(numbers) - at, 0, number) for at, number in enumerate(numbers)),
        (_RETURN, 0, 0, _ALLOW),
        (_RETURN, 0, 0, _NOTIFY),
    ]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in program))
    described = struct.pack("HP", len(program), ctypes.addressof(code))
    libc = ctypes.CDLL(None, use_errno=True)
    libc.prctl(_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    # From Linux 5.19, a signal can be kept from interrupting a call that is being answered.
    for patience in (_WAIT_KILLABLE_RECV, 0):
        flags = _NEW_LISTENER | _SPEC_ALLOW | patience
        listener: int = libc.syscall(_number("seccomp"), _SET_MODE_FILTER, flags, described)
        if listener >= 0:
            return listener
    raise OSError(ctypes.get_errno(), "seccomp: " + os.strerror(ctypes.get_errno()))


def answer(listener: int, handlers: Mapping[str, Handler]) -> None:
    """Answer calls for ever."""
    by_number = {_number(name): handler for name, handler in handlers.items()}
    # From Linux 6.6, the caller hands its processor straight to this process, and back.
    with contextlib.suppress(OSError):
        fcntl.ioctl(listener, _SET_FLAGS, _SYNC_WAKE_UP)
    blank = bytes(_NOTIFICATION.size)
    while True:
        try:
            held = _NOTIFICATION.unpack(fcntl.ioctl(listener, _RECEIVE, blank))
            error = by_number[held[2]]((held[1], *held[3:]))
            if isinstance(error, bytes):
                _hand_over(listener, held[0], error)
                continue
            response = (0, -error, 0) if error else (0, 0, _CONTINUE)
            fcntl.ioctl(listener, _SEND, _RESPONSE.pack(held[0], *response))
        except OSError as failure:
            # The caller was interrupted or killed meanwhile.
            if failure.errno not in (errno.ENOENT, errno.EINTR):
                raise


def _hand_over(listener: int, call: int, path: bytes) -> None:
    """End the call with a descriptor of this file."""
    try:
        descriptor = os.open(path, os.O_RDONLY)
    except OSError as error:
        fcntl.ioctl(listener, _SEND, _RESPONSE.pack(call, 0, -(error.errno or errno.EIO), 0))
        return
    try:
        added = _ADDITION.pack(call, _ADD_AND_SEND, descriptor, 0, os.O_CLOEXEC)
        fcntl.ioctl(listener, _ADD_DESCRIPTOR, added)
    finally:
        os.close(descriptor)


class Unreadable(Exception):
    """The caller has gone, or passed a bad address or descriptor, which the kernel will refuse."""


class Hidden(Unreadable):
    """The caller runs as another user, or has forbidden others to look into it."""


def memory(thread: int, address: int, size: int) -> bytes:
    try:
        descriptor = os.open(b"/proc/%d/mem" % thread, os.O_RDONLY)
        try:
            return os.pread(descriptor, size, address)
        finally:
            os.close(descriptor)
    except PermissionError:
        raise Hidden from None
    except (OSError, OverflowError):
        raise Unreadable from None


def string(thread: int, address: int) -> bytes:
    text, end, _ = memory(thread, address, 256).partition(b"\0")
    return text if end else memory(thread, address, _PATH_MAX).partition(b"\0")[0]


def descriptor_link(thread: int, argument: int) -> bytes:
    """The link in /proc for a descriptor, or for AT_FDCWD, which is negative."""
    if argument & 0x80000000:
        return b"/proc/%d/cwd" % thread
    return b"/proc/%d/fd/%d" % (thread, argument & 0xFFFFFFFF)


def target(link: bytes) -> bytes:
    try:
        return os.readlink(link)
    except PermissionError:
        raise Hidden from None
    except OSError:
        raise Unreadable from None
