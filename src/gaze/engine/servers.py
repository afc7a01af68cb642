"""Which servers broken code may reach: those that the clean run used and the user has allowed."""

import contextlib
import os
import re
import shlex
import socket
from collections.abc import Mapping, Sequence
from pathlib import Path

from gaze.engine import network
from gaze.engine.ledger import Ledger
from gaze.model.errors import GazeError
from gaze.model.progress import confirmation
from gaze.model.project import Project

_HOST_AND_PORT = re.compile(r"(?:\[([0-9a-fA-F:.]+)\]|([\w.-]+)):([0-9]{1,5})")
_TESTS_NAMED = 5


class Servers:
    def __init__(self, project: Project) -> None:
        self._root = project.root
        self._allowed = [check_server(text) for text in project.settings.run.allow_server]
        self._confirm = confirmation.get()
        self._admitted: set[str] = set()
        self._ledger: Ledger | None = None

    def watch(self, ledger: Ledger) -> None:
        """Tell the guards what was there before any test ran."""
        engine = os.environ.get("DOCKER_HOST", "").partition("://")[2].rstrip("/")
        engines = _addresses(engine, self._root) if engine else set()
        ledger.store("before", (network.listening_ports(), network.container_hosts(), engines))
        self._ledger = ledger
        self.publish(is_clean_run=True)

    def ports_not_allowed(self) -> frozenset[int]:
        """Of the servers on this machine now. Without a guard, only these can be kept safe."""
        named = (_HOST_AND_PORT.fullmatch(text) for text in self._allowed)
        allowed = {network.DNS_PORT, *(int(matched[3]) for matched in named if matched)}
        with contextlib.suppress(OSError):
            return frozenset(network.listening_ports() - allowed)
        return frozenset()

    def publish(self, is_clean_run: bool) -> None:
        if self._ledger:
            self._ledger.store("policy", (is_clean_run, self._admitted))

    def admit(self, used: Mapping[str, Sequence[str]]) -> None:
        self.publish(is_clean_run=False)
        allowed = [_addresses(text, self._root) for text in self._allowed] if used else []
        known = self._admitted.union(*allowed)
        if unknown := {address: used[address] for address in sorted(used.keys() - known)}:
            question = (
                f"{_uses(unknown)}\nGaze is about to run broken code, which can change or delete "
                "anything there. Is all of that data disposable?"
            )
            if not (self._confirm and self._confirm(question)):
                raise GazeError(_refusal(unknown))
            allowed += (_addresses(address, self._root) for address in unknown)
        self._admitted.update(used, *(each for each in allowed if not each.isdisjoint(used)))
        self.publish(is_clean_run=False)


def check_server(text: str) -> str:
    text = text.strip()
    if matched := _HOST_AND_PORT.fullmatch(text):
        is_valid = 0 < int(matched[3]) < 1 << 16
    else:
        is_path = "/" in text or text.startswith("@") or text.endswith((".sock", ".socket"))
        is_valid = is_path and "://" not in text and "\0" not in text
    if not is_valid:
        # A URL may hold a password.
        shown = "a URL" if "://" in text else repr(text)
        raise GazeError(
            f"--allow-server and run.allow_server take HOST:PORT or the path of a socket, not "
            f"{shown}; write it like localhost:5432, [::1]:5432 or ./db.sock"
        )
    return text


def from_here(text: str) -> str:
    """A value from the command line, where a path starts at the current folder."""
    text = check_server(text)
    is_path = not _HOST_AND_PORT.fullmatch(text) and not text.startswith("@")
    return os.path.abspath(os.path.expanduser(text)) if is_path else text


def _addresses(text: str, root: Path) -> set[str]:
    """Every way in which a guard may spell this server."""
    if text.startswith("@"):
        return {text}
    matched = _HOST_AND_PORT.fullmatch(text)
    if not matched:
        return {os.path.realpath(root / os.path.expanduser(text))}
    host, port = matched[1] or matched[2], int(matched[3])
    hosts = {host}
    with contextlib.suppress(OSError, UnicodeError):
        found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
        hosts = {str(each[4][0]).removeprefix("::ffff:") for each in found}
    return {address for each in hosts for address in network.spellings(each, port)}


def _uses(used: Mapping[str, Sequence[str]]) -> str:
    what = "a server" if len(used) == 1 else "servers"
    lines = [f"The tests connect to {what} that they did not start:"]
    for address, tests in used.items():
        more = f" and {len(tests) - _TESTS_NAMED} more" if len(tests) > _TESTS_NAMED else ""
        named = f", from {', '.join(tests[:_TESTS_NAMED])}{more}" if tests else ""
        lines.append(f"  {address}{named}")
    return "\n".join(lines)


def _refusal(used: Mapping[str, Sequence[str]]) -> str:
    flags = shlex.join(word for address in used for word in ("--allow-server", address))
    listed = ", ".join(f'"{address}"' for address in used)
    return (
        f"{_uses(used)}\n"
        "Broken code could change or delete anything there, so none was run against it.\n"
        f"If that data is disposable, pass {flags}\n"
        f"or, in the `run` settings, set allow_server to [{listed}].\n"
        "Otherwise leave those tests out: -- --deselect TEST for pytest, -- -skip TEST for Go."
    )
