"""Real registries on loopback, and the commands run in this process, which saves their start-up."""

import json
import re
import shutil
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import pytest
from support import Result, TinyProject

from gaze.cli import main as gaze_main
from gaze.compat.gooze import main as gooze_main

SHOP = {
    "pyproject.toml": "",
    "shop.py": "def total(a, b):\n    return a + b\n",
    "test_shop.py": """
        import os
        from shop import total

        def test_total():
            with open(os.environ["RUNS"], "a") as runs:
                runs.write(".")
            assert total(2, 3) == 5
    """,
}


class Registry(NamedTuple):
    host: str
    storage: Path
    user: str = "ci"
    password: str = "open:sesame"


_HTPASSWD = "ci:$2b$04$ddL3VpfC5OyDxinfQYgcle4czWFTTBQYuTs25wSpjjiCZ8vsfHreK\n"


@contextmanager
def _serving(folder, http=None, **more):
    if not shutil.which("docker-registry"):
        pytest.skip("needs a registry to talk to: apt-get install docker-registry")
    config = {
        "version": "0.1",
        "storage": {"filesystem": {"rootdirectory": str(folder / "storage")}},
        "http": {"addr": "127.0.0.1:0", **(http or {})},
        **more,
    }
    (folder / "config.yml").write_text(json.dumps(config))
    log = folder / "log"
    with log.open("w") as output:
        command = ["docker-registry", "serve", folder / "config.yml"]
        process = subprocess.Popen(command, stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + 60
        while not (found := re.search(r'listening on (127\.0\.0\.1:\d+)[",]', log.read_text())):
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.02)
        yield Registry(found[1], folder / "storage")
    finally:
        process.kill()
        process.wait()


@pytest.fixture(scope="session")
def registry(tmp_path_factory):
    """Plain HTTP, and no password."""
    with _serving(tmp_path_factory.mktemp("registry")) as running:
        yield running


@pytest.fixture(scope="session")
def guarded(tmp_path_factory):
    """HTTPS with a certificate of its own, `cert.pem` beside its storage, and a password."""
    if not shutil.which("openssl"):
        pytest.skip("needs openssl, to make a certificate")
    folder = tmp_path_factory.mktemp("guarded")
    (folder / "htpasswd").write_text(_HTPASSWD)
    request = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test "
        "-addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out cert.pem"
    )
    subprocess.run(request.split(), cwd=folder, check=True, capture_output=True)
    tls = {"certificate": str(folder / "cert.pem"), "key": str(folder / "key.pem")}
    auth = {"htpasswd": {"realm": "test", "path": str(folder / "htpasswd")}}
    with _serving(folder, {"tls": tls}, auth=auth) as running:
        yield running


@pytest.fixture(autouse=True)
def _without_the_developers_logins(monkeypatch, tmp_path):
    monkeypatch.setenv("DOCKER_CONFIG", str(tmp_path / "docker"))
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.delenv("GOOZE_REGISTRY_USERNAME", raising=False)
    monkeypatch.delenv("GOOZE_REGISTRY_PASSWORD", raising=False)


@pytest.fixture
def command(monkeypatch, capsys):
    def run(folder, line, status=0):
        program, *arguments = line.split()
        folder.mkdir(parents=True, exist_ok=True)
        monkeypatch.chdir(folder)
        cli = {"gaze": gaze_main.cli, "gooze": gooze_main.cli}[program]
        result = Result(gaze_main.run(arguments, cli), *capsys.readouterr())
        assert result.status == status, str(result)
        assert "Traceback" not in result.stderr, str(result)
        return result

    return run


class Measured(NamedTuple):
    project: TinyProject
    report: dict
    runs: Path
    """Grows whenever the project's test runs."""

    def mutate(self, project):
        arguments = "mutate", "--format=json", "-j1", "--allow-write", self.runs
        result = project.gaze(*arguments, env={"RUNS": str(self.runs)})
        assert result.status == 0, str(result)
        return result.json


@pytest.fixture(scope="session")
def measured(tmp_path_factory):
    folder = tmp_path_factory.mktemp("measured").resolve()
    (folder / "runs").touch()
    project = TinyProject(folder / "shop", folder)
    project.write(SHOP)
    started = Measured(project, {}, folder / "runs")
    return started._replace(report=started.mutate(project))


@pytest.fixture
def shop(measured, tmp_path):
    """A copy of the measured project, with its `.gaze`."""
    return shutil.copytree(measured.project.root, tmp_path / "shop")


@pytest.fixture
def contents():
    def read(folder):
        files = (path for path in folder.rglob("*") if path.is_file())
        # Facts hold for one checkout, and never travel.
        files = (path for path in files if path.parent.name != "facts")
        return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}

    return read
