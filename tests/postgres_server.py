"""A real PostgreSQL of the tests' own, on a free port and a Unix socket."""

import os
import shutil
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pytest

# The server refuses to run as root.
_USER = "postgres" if os.geteuid() == 0 else None


class Postgres:
    """The user `postgres` needs no password. `folder` is the host for the Unix socket."""

    def __init__(self, programs: Path, folder: Path) -> None:
        self.programs = programs
        self.folder = folder
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.address = f"127.0.0.1:{self.port}"
        self.socket = folder / f".s.PGSQL.{self.port}"
        self.url = f"postgresql://postgres@{self.address}/postgres"

    def run(self, program: str, *arguments: str) -> str:
        command = [self.programs / program, *arguments]
        done = subprocess.run(command, cwd=self.folder, user=_USER, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.strip()

    def sql(self, statements: str) -> str:
        """The rows, one a line, with `|` between columns."""
        return self.run("psql", "-XqAt", "-v", "ON_ERROR_STOP=1", "-c", statements, self.url)

    def start(self) -> None:
        options = f"-F -h 127.0.0.1 -p {self.port} -k {self.folder}"
        self.run("pg_ctl", "start", "-D", "data", "-l", "log", "-o", options)

    def stop(self) -> None:
        self.run("pg_ctl", "stop", "-D", "data", "-m", "fast")


@contextmanager
def running_postgres() -> Iterator[Postgres]:
    initdb = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None
    )
    if not initdb:
        pytest.skip("needs PostgreSQL")
    # Not under pytest's folder, which another user cannot enter and is too deep for a socket.
    with tempfile.TemporaryDirectory(prefix="postgres-") as folder:
        if _USER:
            shutil.chown(folder, _USER)
        server = Postgres(Path(initdb).resolve().parent, Path(folder).resolve())
        server.run("initdb", "--no-sync", "--no-locale", "-EUTF8", "-Atrust", "-Upostgres", "data")
        server.start()
        try:
            yield server
        finally:
            server.stop()
