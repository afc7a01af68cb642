"""What the guard of a sandbox sees and refuses, with small programs in place of tests."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from textwrap import dedent

import pytest

from gaze.engine import confinement, guard
from gaze.engine.pool import WorkerPool
from gaze.model.errors import GazeError
from gaze.project.discovery import open_project

pytestmark = pytest.mark.skipif(not guard.is_available(), reason="needs a seccomp listener")

PRELUDE = """
import errno, os, socket, subprocess, sys, time
def reach(address):
    family = socket.AF_UNIX if isinstance(address, str) else socket.AF_INET
    with socket.socket(family) as client:
        print(errno.errorcode.get(client.connect_ex(address), "connected"), flush=True)
def attempt(action, *arguments):
    try:
        action(*arguments)
        print("done")
    except OSError as error:
        print(errno.errorcode[error.errno])
"""


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def make_pool(make_project, stack, monkeypatch):
    def make(*allowed, writable=()):
        settings = f"jobs = 2\nallow_server = {list(allowed)}\nallow_write = {list(writable)}"
        project = make_project({"m.py": "", "pyproject.toml": f"[tool.gaze.run]\n{settings}"})
        monkeypatch.chdir(project.root)
        return stack.enter_context(WorkerPool(open_project(["."])))

    return make


@pytest.fixture
def server(stack):
    return stack.enter_context(socket.create_server(("127.0.0.1", 0)))


@pytest.fixture
def short_folder(stack):
    return Path(stack.enter_context(tempfile.TemporaryDirectory())).resolve()


def listen(stack, name):
    return stack.enter_context(socket.create_server(str(name), family=socket.AF_UNIX))


def start(worker, code, channels=(), **options):
    worker.workspace.restore(worker.workspace.pristine)
    sandbox = worker.sandbox(**options)
    argv = [sys.executable, "-S", "-c", PRELUDE + dedent(code)]
    sandbox.start(argv, worker.workspace.root, worker.environment(), 60, channels)
    return sandbox


def finish(sandbox):
    assert sandbox.wait() == 0, sandbox.log_tail()
    sandbox.close()
    return sandbox.log_tail().split()


def run(worker, code, **options):
    return finish(start(worker, code, **options))


def servers(worker):
    return [address for _, address in worker.activity().servers]


def test_only_the_first_worker_reaches_servers_that_were_there(
    make_pool, server, stack, short_folder
):
    path, abstract = str(short_folder / "db"), f"\0gaze-test-{os.getpid()}"
    listen(stack, path)
    listen(stack, abstract)
    port = server.getsockname()[1]
    pool = make_pool()
    code = f"for each in {[('0.0.0.0', port), path, abstract]}: reach(each)"
    before = time.monotonic()
    assert run(pool.worker(0), code) == ["connected"] * 3
    assert run(pool.worker(1), code) == ["ECONNREFUSED"] * 3
    for number in (0, 1):
        moments, addresses = zip(*pool.worker(number).activity().servers, strict=True)
        assert addresses == (f"127.0.0.1:{port}", path, f"@{abstract[1:]}")
        assert before < moments[0] < time.monotonic()
        assert pool.worker(number).activity() == (set(), [], False)
    assert run(pool.worker(1), code, watched=False) == ["connected"] * 3
    assert pool.worker(1).activity() == (set(), [], False)


def test_own_servers_datagrams_and_dead_addresses_do_not_count(
    make_pool, server, stack, short_folder
):
    listen(stack, short_folder / "stale").close()
    pool = make_pool(writable=[str(short_folder)])
    pool.admit_servers({})
    code = f"""
        own = [socket.create_server(("", 0)), socket.create_server(("127.0.0.1", 0))]
        for each in own:
            reach(("127.0.0.1", each.getsockname()[1]))
        for name in ("relative", "{short_folder}/own", "\\0own-%d" % os.getpid()):
            with socket.create_server(name, family=socket.AF_UNIX):
                reach(name)
        socket.socket(type=socket.SOCK_DGRAM).connect({server.getsockname()})
        bound = socket.socket()
        bound.bind(("127.0.0.1", 0))
        for dead in (bound.getsockname(), "{short_folder}/stale", "{short_folder}/none"):
            reach(dead)
    """
    assert run(pool.worker(1), code) == [*["connected"] * 5, *["ECONNREFUSED"] * 2, "ENOENT"]
    assert servers(pool.worker(1)) == []


def test_a_daemon_of_another_worker_does_not_count(make_pool):
    pool = make_pool()
    ours, theirs = socket.socketpair()
    code = """
        if not os.fork():
            os.setsid()
            if not os.fork():
                server = socket.create_server(("127.0.0.1", 0))
                os.write(int(sys.argv[1]), repr(server.getsockname()).encode())
                time.sleep(60)
            os._exit(0)
        time.sleep(60)
    """
    with ours, theirs:
        start(pool.worker(0), code, [theirs])
        assert run(pool.worker(1), f"reach({ours.recv(99).decode()})") == ["connected"]
    assert servers(pool.worker(1)) == []


def test_a_new_port_is_the_tests_own_only_once_they_used_a_container_engine(
    make_pool, server, stack, short_folder
):
    listen(stack, short_folder / "docker.sock")
    old = server.getsockname()
    worker = make_pool().worker(1)
    server.close()
    stack.enter_context(socket.create_server(old))
    new = stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()
    code = f"for each in {[new, str(short_folder / 'docker.sock'), new, old]}: reach(each)"
    assert run(worker, code) == ["ECONNREFUSED", "connected", "connected", "ECONNREFUSED"]


def test_admission_binds_a_sandbox_that_is_running(make_pool, server, stack):
    other = stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()
    port = server.getsockname()[1]
    pool = make_pool(f"localhost:{port}", f"localhost:{other[1]}")
    ours, theirs = socket.socketpair()
    code = f"""
        while os.read(int(sys.argv[1]), 1):
            reach({server.getsockname()}), reach({other})
            os.write(int(sys.argv[1]), b".")
    """
    with ours, theirs:
        sandbox = start(pool.worker(0), code, [theirs])
        for step in (
            lambda: pool.admit_servers({f"127.0.0.1:{port}": ["test_a"]}),
            pool.begin_clean_run,
            lambda: pool.admit_servers({}),
        ):
            step()
            ours.send(b".")
            ours.recv(1)
    admitted = ["connected", "ECONNREFUSED"]
    assert finish(sandbox) == [*admitted, "connected", "connected", *admitted]
    assert (pool.jobs, [each.code for each in pool.diagnostics]) == (1, ["one-worker"])


@pytest.mark.parametrize("allowed", ["localhost:5432", "127.0.0.1:5432", " [::1]:5432"])
def test_the_names_of_this_machine_are_one(make_pool, allowed):
    pool = make_pool(allowed)
    pool.admit_servers({"127.0.0.1:5432": [], "[::1]:5432": []})
    with pytest.raises(GazeError, match=r"(?s)test_a.*--allow-server 127.0.0.1:5433\n.*deselect"):
        pool.admit_servers({"127.0.0.1:5433": ["test_a"]})


def test_a_socket_is_allowed_by_any_path_to_it(make_pool, tmp_path, short_folder):
    (tmp_path / "link").symlink_to(short_folder)
    pool = make_pool("../link/db")
    pool.admit_servers({f"{short_folder}/db": []})
    assert pool.jobs == 1


@pytest.mark.parametrize(
    "text", ["", "5432", "db", "db:", "db:0", "db:99999", "pg://u:secret@db:1"]
)
def test_a_malformed_server_is_refused(make_project, text):
    result = make_project({"m.py": "def f():\n    return 1"}).gaze("check", "--allow-server", text)
    assert result.status == 2
    assert "HOST:PORT" in result.stderr
    assert "secret" not in result.stderr


def test_a_c_driver_is_seen(make_pool, postgres):
    worker = make_pool().worker(0)
    code = f"""
        for host in ("127.0.0.1", "{postgres.folder}"):
            options = ["-XAt", "-Upostgres", "-p{postgres.port}", "-h", host, "-c", "select 7"]
            subprocess.run(["{postgres.programs}/psql", *options])
    """
    assert run(worker, code) == [postgres.sql("select 7")] * 2
    assert servers(worker) == [postgres.address, str(postgres.socket)]


def test_a_postgres_that_the_tests_start_works_and_does_not_count(
    make_pool, postgres, short_folder
):
    short_folder.chmod(0o777)
    pool = make_pool(writable=[str(short_folder)])
    pool.admit_servers({})
    code = f"""
        os.environ["TMPDIR"] = "{short_folder}"
        sys.path += {[str(Path(__file__).parents[1]), *sys.path]}
        from postgres_server import running_postgres
        with running_postgres() as own:
            print(own.sql("select 7"))
            own.url = f"host={{own.folder}} port={{own.port}} user=postgres"
            print(own.sql("select 8"))
    """
    assert run(pool.worker(0), code) == ["7", "8"]
    assert servers(pool.worker(0)) == []


def test_reads_are_reported_once_by_their_absolute_paths(make_pool, tmp_path):
    worker = make_pool().worker(0)
    code = f"""
        open("m.py"), open("./m.py"), open("written", "w"), open("/proc/self/stat")
        folder = os.open("{tmp_path}", os.O_RDONLY)
        attempt(lambda: os.open("project/../absent", os.O_RDONLY, dir_fd=folder))
        os.open("data.db", os.O_RDWR | os.O_CREAT)
        subprocess.run(["/bin/true"])
    """
    assert run(worker, code) == ["ENOENT"]
    read, root = worker.activity().read, worker.workspace.root
    assert {
        f"{root}/m.py",
        f"{root}/data.db",
        str(tmp_path),
        f"{tmp_path}/absent",
        "/bin/true",
    } <= read
    assert not [path for path in read if path.endswith("written") or path.startswith("/proc")]


def test_attributes_change_only_in_the_scratch_space(make_pool, tmp_path):
    outside = tmp_path / "key"
    outside.write_text("kept")
    before = outside.stat()
    code = """
        os.symlink("%s", "link")
        for path in ("link", os.readlink("link")):
            descriptor = os.open(path, os.O_RDONLY)
            for file in (path, descriptor, f"/proc/self/fd/{descriptor}"):
                attempt(os.chmod, file, 0o666)
                attempt(os.chown, file, os.getuid(), -1)
                attempt(os.utime, file, (0, 0))
            attempt(os.truncate, path, 0)
            attempt(os.open, path, os.O_TRUNC)
        attempt(lambda: os.utime("link", (0, 0), follow_symlinks=False))
    """
    pool = make_pool()
    marking = f"attempt(os.setxattr, '{outside}', 'user.a', b'')"
    assert run(pool.worker(0), code % outside) == [*["EACCES"] * 22, "done"]
    assert run(pool.worker(0), marking) == ["EACCES"]
    assert run(pool.worker(1), code % "m.py") == ["done"] * 23
    assert outside.stat().st_ctime_ns == before.st_ctime_ns


def test_shared_memory_works_but_what_others_keep_there_is_safe(make_pool, stack):
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir="/dev/shm")))
    theirs = folder.with_suffix(".file")
    stack.callback(theirs.unlink)
    for file in (theirs, folder / "key"):
        file.write_text("kept")
    left = f"{theirs}-left"
    code = f"""
        import multiprocessing
        from multiprocessing.shared_memory import SharedMemory
        with multiprocessing.get_context("fork").Pool(1) as pool:
            assert pool.map(abs, [-1]) == [1]
        memory = SharedMemory(create=True, size=8)
        again = SharedMemory(memory.name)
        again.buf[0] = 1
        memory.unlink()
        open("{left}", "w")
        os.makedirs("{left}-folder/deep")
        for path in ("{theirs}", "{folder}/key"):
            os.symlink(path, link := os.path.basename(path))
            attempt(open, path, "w"), attempt(open, link, "r+"), attempt(os.truncate, path, 0)
            attempt(os.remove, path), attempt(os.link, path, "{left}-2")
            attempt(os.rename, path, "{left}-2"), attempt(os.rename, "{left}", path)
        attempt(open, "{folder}/new", "w"), attempt(os.mkdir, "{folder}/new")
    """
    assert run(make_pool().worker(0), code) == ["EACCES"] * 16
    assert theirs.read_text() == (folder / "key").read_text() == "kept"
    assert list(theirs.parent.glob(f"{theirs.name}-*")) == []


def test_connections_that_signals_interrupt_are_made_again(make_pool):
    code = """
        import signal
        signal.signal(signal.SIGALRM, lambda *_: None)
        signal.siginterrupt(signal.SIGALRM, False)
        signal.setitimer(signal.ITIMER_REAL, 0.0005, 0.0005)
        server = socket.create_server(("127.0.0.1", 0))
        for _ in range(300):
            with socket.create_connection(server.getsockname()) as client, server.accept()[0]:
                client.send(b".")
        signal.setitimer(signal.ITIMER_REAL, 0)
    """
    worker = make_pool().worker(1)
    assert run(worker, code) == servers(worker) == []


@pytest.mark.skipif(not confinement.can_close_ports(), reason="needs Landlock's network rules")
def test_without_a_guard_the_ports_that_listened_before_are_closed(
    make_pool, server, stack, monkeypatch
):
    monkeypatch.setattr(guard, "is_available", lambda: False)
    allowed = stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()
    pool = make_pool(f"localhost:{allowed[1]}")
    code = f"""
        own = socket.create_server(("127.0.0.1", 0))
        reach({server.getsockname()}), reach({allowed}), reach(own.getsockname())
    """
    assert run(pool.worker(0), code) == ["EACCES", "connected", "connected"]
    assert [each.code for each in pool.diagnostics] == ["one-worker", "unconfined"]
    assert pool.jobs == 1


@pytest.mark.parametrize(("typed", "status"), [(b"y\n", 0), (b"\n", 1), (b"\x04", 1)])
def test_a_person_at_a_terminal_is_asked(make_project, typed, status):
    code = """
        from gaze.engine.pool import WorkerPool
        from gaze.project.discovery import open_project
        from gaze.report.progress import terminal_progress
        with terminal_progress(), WorkerPool(open_project(["."])) as pool:
            pool.admit_servers({"127.0.0.1:5432": ["test_a"]})
    """
    screen, terminal = os.openpty()
    os.write(screen, typed)
    argv, root = [sys.executable, "-c", dedent(code)], make_project({"m.py": ""}).root
    process = subprocess.Popen(argv, cwd=root, stdin=terminal, stderr=terminal)
    os.close(terminal)
    shown = b""
    with suppress(OSError):
        while more := os.read(screen, 4096):
            shown += more
    os.close(screen)
    assert process.wait() == status
    assert b"127.0.0.1:5432, from test_a" in shown.partition(b"disposable? [y/N]")[0]
    assert b"[y/N]" in shown
