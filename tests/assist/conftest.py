"""A measured project, and stand-ins for the providers. Nothing here can reach a real one."""

import json
import os
import sys
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from shutil import copytree

import pytest
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from support import Result, TinyProject

from gaze.cli.main import cli as gaze
from gaze.cli.main import run
from gaze.compat.gazepy.main import cli as gazepy

SHOP = {
    "pyproject.toml": "",
    "shop.py": """
        def total(prices):
            return sum(prices)

        def label(name):
            return name.title()

        def grade(n):
            if n > 90:
                return "a"
            if n > 80:
                return "b"
            if n > 70:
                return "c"
            return "d"
    """,
    "test_shop.py": """
        from shop import label, total

        def test_total():
            assert total([1, 2]) == 3

        def test_label():
            label("tea")
    """,
}
_OUTER_VARIABLES = ("GAZEPY_", "OLLAMA_", "ANTHROPIC_", "GOOGLE_", "GITHUB_STEP_SUMMARY")

# Each takes only the options that its maker documents, and prints a reply in its maker's form.
_PROGRAM = """\
import argparse, json, os, pathlib, sys, time

name = os.path.basename(sys.argv[0])
parser = argparse.ArgumentParser(allow_abbrev=False)
parser.add_argument("--model")
if name == "claude":
    parser.add_argument("prompt")
    parser.add_argument("-p", action="store_true", required=True)
    parser.add_argument("--system-prompt-file")
    parser.add_argument("--tools", nargs="+")
    parser.add_argument("--strict-mcp-config", action="store_true")
    parser.add_argument("--no-session-persistence", action="store_true")
elif name == "gemini":
    parser.add_argument("-p", required=True)
    parser.add_argument("--output-format", choices=["text", "json", "stream-json"])
    parser.add_argument("--skip-trust", action="store_true")
    parser.add_argument("--policy")
else:
    parser.add_argument("command", choices=["run"])
    parser.add_argument("--agent")
    parser.add_argument("--format", choices=["default", "json"])
    parser.add_argument("message")
call = {
    "options": vars(parser.parse_args()),
    "stdin": sys.stdin.read(),
    "files": {str(p): p.read_text() for p in pathlib.Path().rglob("*") if p.is_file()},
    "folder": os.getcwd(),
    "pid": os.getpid(),
}
home = pathlib.Path(sys.argv[0]).parent
(home / "call.json").write_text(json.dumps(call))
plan = json.loads((home / "plan.json").read_text())
time.sleep(plan.get("sleep", 0))
reply = plan.get("reply", "")
if call["options"].get("output_format") == "json":
    reply = json.dumps({"response": reply, "stats": {}})
sys.stdout.write(plan.get("stdout", reply))
sys.stderr.write(plan.get("stderr", ""))
sys.exit(plan.get("status", 0))
"""


class Programs:
    def __init__(self, folder):
        self.folder = folder

    def install(self, name, **plan):
        (self.folder / name).write_text(f"#!{sys.executable} -IS\n{_PROGRAM}")
        (self.folder / name).chmod(0o755)
        (self.folder / "plan.json").write_text(json.dumps(plan))

    @property
    def call(self):
        return json.loads((self.folder / "call.json").read_text())


class Service(ThreadingHTTPServer):
    """Ollama, Vertex and Google's token server, and a proxy that lets nothing through."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.calls, self.strays, self.closing = [], [], threading.Event()
        self.token = (200, {"access_token": "granted", "expires_in": 3600, "token_type": "Bearer"})
        self.answer = None
        """A status and a body. With None, a request waits for ever."""
        self.first = []
        """Answers to give once each, before that one."""


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        if not self.path.startswith("/"):
            return self.refuse()
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if self.path == "/token":
            return self.send(*self.server.token)
        self.server.calls.append((self.path, self.headers["Authorization"], json.loads(body)))
        answer = self.server.first.pop() if self.server.first else self.server.answer
        return self.send(*answer) if answer else self.server.closing.wait()

    def refuse(self):
        self.server.strays.append(self.path)
        self.send(403, {})

    do_GET = do_CONNECT = refuse

    def send(self, status, body):
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *arguments):
        pass


@pytest.fixture(autouse=True)
def _without_the_developers_provider(monkeypatch):
    for variable in [name for name in os.environ if name.startswith(_OUTER_VARIABLES)]:
        monkeypatch.delenv(variable)


@pytest.fixture
def programs(tmp_path, monkeypatch):
    """The only folder on PATH."""
    (tmp_path / "bin").mkdir()
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    return Programs(tmp_path / "bin")


@pytest.fixture(scope="session")
def private_key():
    key = rsa.generate_private_key(public_exponent=65537, key_size=2048)
    form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    return key.private_bytes(*form, serialization.NoEncryption()).decode()


@pytest.fixture
def service(tmp_path, monkeypatch, private_key):
    server = Service()
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    account = {
        "type": "service_account",
        "project_id": "shop",
        "client_email": "gaze@example.com",
        "private_key": private_key,
        "token_uri": f"{server.url}/token",
    }
    (tmp_path / "account.json").write_text(json.dumps(account))
    variables = {
        "OLLAMA_HOST": server.url,
        "ANTHROPIC_VERTEX_BASE_URL": f"{server.url}/v1",
        "GOOGLE_APPLICATION_CREDENTIALS": str(tmp_path / "account.json"),
        "GAZE_AI_PROJECT": "shop",
        "GAZE_AI_REGION": "us-east5",
        "http_proxy": server.url,
        "https_proxy": server.url,
        "no_proxy": "127.0.0.1",
    }
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    yield server
    server.closing.set()
    server.shutdown()
    server.server_close()
    assert not server.strays


@pytest.fixture(scope="session")
def measured(tmp_path_factory):
    """With stored results of `gaze check`, and its line coverage in cover.lcov."""
    folder = tmp_path_factory.mktemp("assist").resolve()
    project = TinyProject(folder / "shop", folder)
    lines = "".join(f"DA:{line},{int(line < 8)}\n" for line in (1, 2, 4, 5, *range(7, 15)))
    project.write({**SHOP, "cover.lcov": f"SF:shop.py\n{lines}end_of_record\n"})
    project.check("-j1")
    return project


@pytest.fixture
def shop(measured, tmp_path):
    """A copy that a test may change."""
    return replace(measured, root=copytree(measured.root, tmp_path.resolve() / "shop"))


@pytest.fixture
def command(capsys, monkeypatch):
    """Run a command line in this process, where the providers' clients are imported only once."""

    def start(project, line, *arguments):
        name, *words = line.split()
        monkeypatch.chdir(project.root)
        status = run([*words, *map(str, arguments)], {"gaze": gaze, "gazepy": gazepy}[name])
        result = Result(status, *capsys.readouterr())
        assert "Traceback" not in result.stderr, str(result)
        return result

    return start
