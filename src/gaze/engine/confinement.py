"""Landlock rules that keep a process and its descendants from writing outside given paths."""

import ctypes
import os
import stat
import struct
import sys
from collections.abc import Collection

# From linux/landlock.h. The system call numbers are the same on every architecture.
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_FOR_VERSION = _RULE_PATH_BENEATH = 1
_RULE_NET_PORT = 2
_CONNECT_TCP = 1 << 1
_WRITE_FILE = 1 << 1
_REMOVE_AND_MAKE = 0b1_1111_1111 << 4
_REFER = 1 << 13
_TRUNCATE = 1 << 14
_SCOPE_SIGNAL = 1 << 1
_PR_SET_NO_NEW_PRIVS = 38

# Version 1 forbids every rename between folders, which ordinary tests need.
_OLDEST_USABLE_VERSION = 2
_DEVICES = ("null", "zero", "full", "random", "urandom", "tty", "ptmx", "pts", "shm")

_libc = ctypes.CDLL(None, use_errno=True)


def _version() -> int:
    if sys.platform != "linux":
        return 0
    return int(_libc.syscall(_CREATE_RULESET, None, ctypes.c_size_t(0), _ASK_FOR_VERSION))


def is_available() -> bool:
    return _version() >= _OLDEST_USABLE_VERSION


def can_close_ports() -> bool:
    return _version() >= 4


def _checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), "Landlock: " + os.strerror(ctypes.get_errno()))
    return result


def confine(writable: list[str], closed_ports: Collection[int]) -> None:
    """From now on, write only beneath `writable`, and signal only processes started from here."""
    version = _version()
    on_files = _WRITE_FILE | (_TRUNCATE if version >= 3 else 0)
    on_folders = on_files | _REMOVE_AND_MAKE | _REFER
    on_ports = _CONNECT_TCP if closed_ports else 0
    attributes = struct.pack("QQQ", on_folders, on_ports, _SCOPE_SIGNAL if version >= 6 else 0)
    ruleset = _checked(
        _libc.syscall(_CREATE_RULESET, attributes, ctypes.c_size_t(len(attributes)), 0)
    )
    devices = [f"/dev/{name}" for name in _DEVICES]
    for path in [*writable, *filter(os.path.exists, devices)]:
        descriptor = os.open(path, os.O_PATH)
        access = on_folders if stat.S_ISDIR(os.fstat(descriptor).st_mode) else on_files
        rule = struct.pack("=Qi", access, descriptor)
        _checked(_libc.syscall(_ADD_RULE, ruleset, _RULE_PATH_BENEATH, rule, 0))
        os.close(descriptor)
    # A rule can only open a port, and only one.
    for port in range(1 << 16 if closed_ports else 0):
        if port not in closed_ports:
            rule = struct.pack("QQ", on_ports, port)
            _checked(_libc.syscall(_ADD_RULE, ruleset, _RULE_NET_PORT, rule, 0))
    _checked(_libc.prctl(_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
    _checked(_libc.syscall(_RESTRICT_SELF, ruleset, 0))
    os.close(ruleset)
