"""What Linux knows of who listens where. Nothing here opens a connection or sends a packet."""

import contextlib
import errno
import os
import socket
import struct
import sys

DNS_PORT = 53

# From linux/sock_diag.h and linux/inet_diag.h.
_NETLINK_SOCK_DIAG, _BY_FAMILY = 4, 20
_REQUEST, _DUMP = 0x1, 0x300
_LISTENING = 1 << 10
_HEADER = struct.Struct("IHH8x")
_PORT_AT, _INODE_AT = _HEADER.size + 4, _HEADER.size + 68
_NO_COOKIE = b"\xff" * 8

_CONTAINER_BRIDGES = ("docker", "br-", "podman", "cni-podman", "nerdctl")
_THIS_MACHINE = ("127.0.0.1", "::1", "0.0.0.0", "::")


def address_of(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"


def spellings(host: str, port: int) -> set[str]:
    """The addresses that a user takes for the same server."""
    return {address_of(each, port) for each in (_THIS_MACHINE if host in _THIS_MACHINE else [host])}


def _family(host: str) -> socket.AddressFamily:
    return socket.AF_INET6 if ":" in host else socket.AF_INET


def _listeners(family: int, flags: int, host: bytes = b"", port: int = 0) -> list[tuple[int, int]]:
    """The port and the inode of each TCP socket that the request finds."""
    request = struct.pack("BBxxI", family, socket.IPPROTO_TCP, _LISTENING)
    request += struct.pack("!HH16s16sI8s", port, 0, host, host, 0, _NO_COOKIE)
    found: list[tuple[int, int]] = []
    with socket.socket(socket.AF_NETLINK, socket.SOCK_RAW, _NETLINK_SOCK_DIAG) as kernel:
        kernel.send(_HEADER.pack(_HEADER.size + len(request), _BY_FAMILY, flags) + request)
        while True:
            reply = kernel.recv(1 << 15)
            while reply:
                size, kind, _ = _HEADER.unpack_from(reply)
                if kind != _BY_FAMILY:
                    return found
                port = int.from_bytes(reply[_PORT_AT : _PORT_AT + 2])
                found.append((port, struct.unpack_from("I", reply, _INODE_AT)[0]))
                reply = reply[size:]
            if not flags & _DUMP:
                return found


def listening_ports() -> set[int]:
    families = (socket.AF_INET, socket.AF_INET6)
    return {port for family in families for port, _ in _listeners(family, _REQUEST | _DUMP)}


def tcp_listener(host: str, port: int) -> int | None:
    """The inode of the socket that would take a connection to this address of this machine."""
    found = _listeners(_family(host), _REQUEST, socket.inet_pton(_family(host), host), port)
    return found[0][1] if found else None


def can_find_listeners() -> bool:
    with contextlib.suppress(OSError), socket.create_server(("127.0.0.1", 0)) as server:
        return tcp_listener(*server.getsockname()) is not None
    return False


def is_local(host: str, port: int, scope: int) -> bool | None:
    """None if there is no route to it."""
    if host.startswith("127.") or host == "::1":
        return True
    try:
        with socket.socket(_family(host), socket.SOCK_DGRAM) as probe:
            probe.connect((host, port, 0, scope) if ":" in host else (host, port))
            return bool(probe.getsockname()[0] == host)
    except OSError:
        return None


def unix_sockets() -> list[tuple[int, bytes]]:
    """The inode and the name of each stream socket that has one. An abstract one starts with @."""
    with open("/proc/net/unix", "rb") as table:
        rows = [line.rstrip(b"\n").split(None, 7) for line in table]
    return [(int(row[6]), row[7]) for row in rows if len(row) == 8 and row[4] == b"0001"]


def is_served(path: bytes) -> bool:
    """A datagram socket is turned away in one way by a stream server, and in another by none."""
    try:
        descriptor = os.open(path, os.O_PATH)
    except OSError:
        return False
    try:
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as probe:
            # The path itself may be too long for an address.
            return probe.connect_ex(f"/proc/self/fd/{descriptor}") == errno.EPROTOTYPE
    finally:
        os.close(descriptor)


def _bridges() -> list[tuple[int, int]]:
    """The network and the mask of each container engine's bridge."""
    with open("/proc/net/route") as table:
        rows = [line.split() for line in table]
    bridges = (row for row in rows if row[0].startswith(_CONTAINER_BRIDGES) and int(row[7], 16))
    return [(int(row[1], 16), int(row[7], 16)) for row in bridges]


def is_on_container_bridge(host: str) -> bool:
    if ":" in host:
        return False
    number = int.from_bytes(socket.inet_aton(host), sys.byteorder)
    return any(number & mask == network for network, mask in _bridges())


def container_hosts() -> set[str]:
    """The addresses of the containers that are running."""
    tables = set()
    for process in filter(str.isdigit, os.listdir("/proc") if _bridges() else ()):
        with contextlib.suppress(OSError), open(f"/proc/{process}/net/fib_trie") as table:
            tables.add(table.read())
    lines = (line for table in tables for line in table.splitlines())
    return {line.split()[-1] for line in lines if "|--" in line}
