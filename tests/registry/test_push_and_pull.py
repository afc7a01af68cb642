"""`gaze push` and `gaze pull`, against a real registry."""

import base64
import hashlib
import json
import os
import shutil
import socket
import sys
from unittest.mock import ANY

import pytest
import requests
from support import TinyProject, write_files

from gaze.extras.registry.state import EVIDENCE

MANIFEST = {"Accept": "application/vnd.oci.image.manifest.v1+json"}


def test_a_fresh_checkout_at_another_path_runs_no_test_after_a_pull(
    registry, measured, command, tmp_path
):
    ref = f"{registry.host}/team/warm:main --plain-http"
    pushed = command(measured.project.root, f"gaze push {ref}")
    assert pushed.stdout == f"Pushed 1 result and 1 cache file to {ref.split()[0]}\n"
    fresh = TinyProject(tmp_path / "elsewhere" / "checkout", measured.project.scratch)
    fresh.write(measured.project.snapshot())
    command(fresh.root, f"gaze pull {ref}")
    runs = measured.runs.read_text()

    assert runs
    assert measured.mutate(fresh)["mutants"] == measured.report["mutants"]
    assert measured.runs.read_text() == runs

    fresh.write({"test_shop.py": "from shop import total\ndef test_total():\n    total(2, 3)\n"})
    assert measured.report["summary"]["killed"] > 0
    assert measured.mutate(fresh)["summary"]["killed"] == 0


def test_only_results_and_cache_travel_and_what_is_here_is_kept(
    registry, shop, command, contents, tmp_path
):
    ref = f"{registry.host}/kept:main --plain-http"
    sent = contents(shop / ".gaze")
    write_files(shop / ".gaze", {"baseline.json": "theirs", "results/notes.json": "private"})
    (shop / ".gaze/results/check.json").symlink_to(shop / "shop.py")
    command(shop, f"gaze push {ref}")
    here = {"baseline.json": b"ours", "results/check.json": b"{}"}
    write_files(tmp_path / "other/.gaze", here)

    for _ in range(2):
        command(tmp_path / "other", f"gaze pull {ref}")

    # The cache is merged, and not copied.
    assert contents(tmp_path / "other/.gaze") == sent | here | {EVIDENCE: ANY}


def test_the_latest_result_is_still_the_latest(registry, shop, command, tmp_path):
    results = shop / ".gaze/results"
    for age, name in enumerate(["mutate-narrowed", "mutate-shard-0-of-2"], 1):
        os.utime(shutil.copy(results / "mutate.json", results / f"{name}.json"), (age, age))
    command(shop, f"gaze push {registry.host}/order:1 --plain-http")
    command(tmp_path / "other", f"gaze pull {registry.host}/order:1 --plain-http")

    pulled = (tmp_path / "other/.gaze/results").iterdir()
    by_time = [path.stem for path in sorted(pulled, key=lambda path: path.stat().st_mtime_ns)]
    assert by_time == ["mutate-narrowed", "mutate-shard-0-of-2", "mutate"]


def test_a_digest_can_be_pulled_and_not_pushed(registry, shop, command, contents, tmp_path):
    command(shop, f"gaze push {registry.host}/pinned:1 --plain-http")
    manifest = requests.get(f"http://{registry.host}/v2/pinned/manifests/1", headers=MANIFEST)
    ref = f"{registry.host}/pinned@sha256:{hashlib.sha256(manifest.content).hexdigest()}"

    command(tmp_path / "other", f"gaze pull {ref} --plain-http")

    assert contents(tmp_path / "other/.gaze") == contents(shop / ".gaze")
    assert "needs a tag" in command(shop, f"gaze push {ref} --plain-http", 2).stderr


def test_each_mistake_is_named(registry, shop, command, tmp_path):
    ref = f"{registry.host}/absent:main"
    assert "run gaze push first" in command(shop, f"gaze pull {ref} --plain-http", 2).stderr
    assert "pass --plain-http" in command(shop, f"gaze pull {ref}", 2).stderr
    assert "holds no results" in command(tmp_path / "new", f"gaze push {ref}", 2).stderr
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        closed = f"127.0.0.1:{deaf.getsockname()[1]}/shop:main"
        assert "Cannot reach" in command(shop, f"gaze push {closed}", 2).stderr
    (shop / ".gaze/results/check.json").write_text("{")
    assert "check.json is damaged" in command(shop, f"gaze push {ref} --plain-http", 2).stderr


@pytest.mark.parametrize(
    "form",
    [
        "http://{}/shop:1",
        "ci:hunter2@{}/shop:1",
        "{}/shop",
        "{}/Shop:1",
        "{}/../shop:1",
        "{}/a:b?c",
    ],
)
def test_a_malformed_reference_is_refused_and_not_repeated(registry, command, tmp_path, form):
    for program in ("gaze", "gooze report"):
        said = command(tmp_path / "new", f"{program} pull {form.format(registry.host)}", 2).stderr
        assert "HOST/REPOSITORY:TAG" in said
        assert registry.host not in said
    assert not any((tmp_path / "new").iterdir())


def test_a_reference_needs_a_host():
    from gaze.extras.registry.address import parse_address
    from gaze.model.errors import GazeError

    for reference in ("shop:main", "team/shop:main"):
        with pytest.raises(GazeError, match="HOST/REPOSITORY:TAG"):
            parse_address(reference, plain_http=False, insecure=False)


def test_without_the_extra_it_says_what_to_install(registry, shop, command, monkeypatch):
    monkeypatch.delitem(sys.modules, "gaze.extras.registry.client", raising=False)
    monkeypatch.setitem(sys.modules, "oras.provider", None)
    assert '".[registry]"' in command(shop, f"gaze push {registry.host}/shop:1", 2).stderr


def test_a_password_is_asked_for_used_and_never_shown_or_stored(
    guarded, shop, command, contents, monkeypatch, tmp_path
):
    ref = f"{guarded.host}/secret:main"
    assert "is not trusted" in command(shop, f"gaze push {ref}", 2).stderr
    assert "wants a password" in command(shop, f"gaze push {ref} --insecure", 2).stderr
    monkeypatch.setenv("GAZE_REGISTRY_USERNAME", guarded.user)
    assert "set GAZE_REGISTRY_PASSWORD" in command(shop, f"gaze push {ref}", 2).stderr
    monkeypatch.setenv("GAZE_REGISTRY_PASSWORD", "sesame")
    refused = command(shop, f"gaze push {ref} --insecure", 2)
    assert "refused these credentials" in refused.stderr

    monkeypatch.setenv("GAZE_REGISTRY_PASSWORD", guarded.password)
    pushed = command(shop, f"gaze push {ref} --insecure")
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(guarded.storage.parent / "cert.pem"))
    pulled = command(tmp_path / "other", f"gaze pull {ref}")

    assert contents(tmp_path / "other/.gaze") == contents(shop / ".gaze")
    assert "sesame" not in f"{refused}{pushed}{pulled}{contents(tmp_path)}"
    assert not (tmp_path / "docker").exists()


def test_dockers_login_is_used(guarded, shop, command, monkeypatch, tmp_path):
    push = f"gaze push {guarded.host}/docker:main --insecure"
    login = base64.b64encode(f"{guarded.user}:{guarded.password}".encode()).decode()
    config = {"auths": {guarded.host: {"auth": login}}}
    write_files(tmp_path, {"docker/config.json": json.dumps(config)})
    assert "Pushed" in command(shop, push).stdout

    answer = json.dumps({"Username": guarded.user, "Secret": guarded.password})
    helper = {"bin/docker-credential-test": f"#!/bin/sh\ncat > /dev/null\necho '{answer}'\n"}
    write_files(tmp_path, {"docker/config.json": '{"credsStore": "test"}', **helper})
    (tmp_path / "bin/docker-credential-test").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    assert "Pushed" in command(shop, push).stdout

    write_files(tmp_path, {"docker/config.json": "[1"})
    assert "docker login again" in command(shop, push, 2).stderr
