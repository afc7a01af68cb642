"""Tells the servers that the tests started from all others, and keeps broken code from those."""

import errno
import os
import socket
import sys
import time
from collections.abc import Callable

from gaze.engine import network, seccomp
from gaze.engine.file_guard import real_path
from gaze.engine.ledger import FIXED_PORT, SERVER, Ledger
from gaze.engine.seccomp import Call, Handler

_FIRST_CHOSEN_PORT = 32768
"""Linux and container engines hand out free ports from here up."""
_ENGINE_SOCKETS = (b"/docker.sock", b"/docker.raw.sock", b"/podman.sock", b"/containerd.sock")
# The C library and loggers ask these on their own, and they keep nothing that a test could spoil.
_LOOKUPS_AND_LOGS = (
    *(b"/run/nscd/", b"/run/nslcd/", b"/run/avahi-daemon/", b"/var/lib/sss/pipes/"),
    *(b"/run/samba/winbindd/", b"/run/systemd/resolve/", b"/run/systemd/userdb/"),
    b"/run/systemd/journal/",
)
_MAPPED_IPV4 = bytes(10) + b"\xff\xff"
_LONGEST_ADDRESS = 128

# The tests have had another program start servers, whose sockets cannot be told from others.
DELEGATED = "delegated"


class ServerGuard:
    def __init__(self, ledger: Ledger, worker: int, note: Callable[[bytes], None]) -> None:
        self._ledger = ledger
        self._worker = worker
        self._note = note
        self._scratch = os.fsencode(os.path.dirname(ledger.folder)) + b"/"
        self._old_ports, self._old_containers, self._engine = ledger.load("before")

    def handlers(self) -> dict[str, Handler]:
        return {"bind": self._bind, "listen": self._listen, "connect": self._connect}

    def _bind(self, call: Call) -> None:
        """A test that does not look whether it got its port would talk to another worker's."""
        raw = seccomp.memory(call[0], call[2], min(call[3] & 0xFFFFFFFF, _LONGEST_ADDRESS))
        peer = _peer(int.from_bytes(raw[:2], sys.byteorder), raw)
        if peer and 0 < peer[1] < _FIRST_CHOSEN_PORT:
            self._note(FIXED_PORT)

    def _listen(self, call: Call) -> None:
        link = seccomp.descriptor_link(call[0], call[1])
        try:
            protocol = _protocol(link)
        except seccomp.Hidden:
            self._ledger.mark(DELEGATED)
            return
        inode = seccomp.target(link).removeprefix(b"socket:[").removesuffix(b"]")
        if not inode.isdigit():
            return
        self._ledger.mark(f"socket-{int(inode)}")
        name = protocol.startswith(b"UNIX") and dict(network.unix_sockets()).get(int(inode))
        if name and (file := _socket_file(_located(call[0], name))):
            self._ledger.mark(file)

    def _connect(self, call: Call) -> int | None:
        thread, descriptor, pointer, size = call[:4]
        protocol = _protocol(seccomp.descriptor_link(thread, descriptor))
        if not protocol.startswith((b"TCP", b"MPTCP", b"UNIX")):
            return None
        raw = seccomp.memory(thread, pointer, min(size & 0xFFFFFFFF, _LONGEST_ADDRESS))
        family = int.from_bytes(raw[:2], sys.byteorder)
        is_open, admitted = self._ledger.load("policy")
        if family == socket.AF_UNIX:
            address = self._outside_socket(thread, raw[2:], admitted)
        else:
            peer = _peer(family, raw)
            address = self._outside_host(*peer, admitted) if peer else None
        if not address:
            return None
        self._note(SERVER + os.fsencode(f"{time.monotonic()} {address}"))
        may_connect = self._worker == 0 if is_open else address in admitted
        return None if may_connect else errno.ECONNREFUSED

    def _outside_socket(self, thread: int, name: bytes, admitted: set[str]) -> str | None:
        if name.startswith(b"\0"):
            name = name.replace(b"\0", b"@")
            inodes = [inode for inode, each in network.unix_sockets() if each == name]
            is_own = any(self._ledger.is_marked(f"socket-{inode}") for inode in inodes)
            return os.fsdecode(name) if inodes and not is_own else None
        path = _located(thread, name.partition(b"\0")[0])
        address = os.fsdecode(path)
        is_lookup_or_log = path == b"/dev/log" or any(part in path for part in _LOOKUPS_AND_LOGS)
        if path.startswith(self._scratch) or is_lookup_or_log:
            return None
        if (file := _socket_file(path)) and self._ledger.is_marked(file):
            return None
        if not network.is_served(path):
            return address if address in admitted else None
        if path.endswith(_ENGINE_SOCKETS) or address in self._engine:
            self._ledger.mark(DELEGATED)
            return None
        return address

    def _outside_host(self, host: str, port: int, scope: int, admitted: set[str]) -> str | None:
        address = network.address_of(host, port)
        if address in self._engine:
            self._ledger.mark(DELEGATED)
            return None
        is_local = None if port == network.DNS_PORT else network.is_local(host, port, scope)
        if is_local is None:
            return None
        if is_local:
            inode = network.tcp_listener(host, port)
            if inode is None:
                # An admitted server that is down explains why tests fail.
                return address if address in admitted else None
            if self._ledger.is_marked(f"socket-{inode}"):
                return None
            is_new = port not in self._old_ports
        elif any(each.rpartition(":")[0].strip("[]") == host for each in self._engine):
            is_new = port >= _FIRST_CHOSEN_PORT
        else:
            is_new = host not in self._old_containers and network.is_on_container_bridge(host)
        return None if is_new and self._ledger.is_marked(DELEGATED) else address


def _protocol(link: bytes) -> bytes:
    try:
        return os.getxattr(link, "system.sockprotoname")
    except PermissionError:
        raise seccomp.Hidden from None
    except OSError:
        raise seccomp.Unreadable from None


def _peer(family: int, raw: bytes) -> tuple[str, int, int] | None:
    """The host, the port and the IPv6 scope."""
    if family == socket.AF_INET and len(raw) >= 8:
        host = socket.inet_ntoa(raw[4:8])
    elif family == socket.AF_INET6 and len(raw) >= 24:
        is_mapped = raw[8:20] == _MAPPED_IPV4
        host = socket.inet_ntoa(raw[20:24]) if is_mapped else socket.inet_ntop(family, raw[8:24])
    else:
        return None
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return host, int.from_bytes(raw[2:4]), int.from_bytes(raw[24:28], sys.byteorder)


def _located(thread: int, name: bytes) -> bytes:
    return real_path(thread, os.path.join(b"/proc/%d/cwd" % thread, name), follow=True)


def _socket_file(path: bytes) -> str | None:
    """A mark for the file that is at this path now, since inodes are used again."""
    try:
        status = os.stat(path)
    except OSError:
        return None
    return f"file-{status.st_dev}-{status.st_ino}-{status.st_mtime_ns}"
