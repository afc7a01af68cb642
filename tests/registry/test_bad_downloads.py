"""What a transfer does with a registry that misbehaves, played by a small server on loopback."""

import base64
import gzip
import hashlib
import json
import os
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs

import pytest
from findings import report
from msgspec import to_builtins
from support import write_files

from gaze.extras.registry import address, client
from gaze.extras.registry.state import KIND
from gaze.project import limits

GOOD = "results/check.json"
RESULT = json.dumps(to_builtins(report())).encode()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.received = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, headers, body = self.server.answer(self.path, self.headers.get("Authorization"))
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    do_HEAD = do_POST = do_PUT = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def server():
    with HTTPServer(("127.0.0.1", 0), Handler) as running:
        running.host = f"127.0.0.1:{running.server_port}"
        running.pull = f"gaze pull {running.host}/shop:main --plain-http"
        threading.Thread(target=running.serve_forever, args=(0.005,)).start()
        yield running
        running.shutdown()


def entry(name, content=b"[]", **attributes):
    member = tarfile.TarInfo(name)
    for key, value in {"size": len(content), **attributes}.items():
        setattr(member, key, value)
    return member.tobuf(tarfile.GNU_FORMAT) + content + bytes(-len(content) % 512)


def archive(*entries):
    """Starts with a sound file, which must not arrive if the rest is bad."""
    return gzip.compress(entry(GOOD, RESULT) + b"".join(entries) + bytes(1024), mtime=0)


def artifact(blob, sent=None, headers=None, manifest=None, kind=KIND.artifact_type, **layer):
    digest = f"sha256:{hashlib.sha256(blob).hexdigest()}"
    layers = [{"mediaType": "application/gzip", "digest": digest, "size": len(blob), **layer}]
    manifest = manifest or json.dumps({"artifactType": kind, "layers": layers}).encode()

    def answer(path, _):
        return (200, {}, manifest) if "manifests" in path else (200, headers or {}, sent or blob)

    return answer


WHOLE = archive()
LINK = {"content": b"", "linkname": "../../outside"}
BAD = {
    "was cut off. Try": artifact(WHOLE, WHOLE[:40], {"Content-Length": len(WHOLE)}),
    "cut off or does not match": artifact(WHOLE, WHOLE[:40]),
    "does not match its digest": artifact(WHOLE, WHOLE[::-1]),
    "sent more than": artifact(WHOLE, WHOLE * 2),
    "it is over 512 MB": artifact(WHOLE, size=limits.ARTIFACT_BYTES + 1),
    "artifact type is image/png": artifact(WHOLE, kind="image/png"),
    "no application/gzip layer": artifact(WHOLE, mediaType="text/plain"),
    "manifest is damaged (JSON": artifact(WHOLE, manifest=b"<html>"),
    "manifest is damaged (Expected": artifact(WHOLE, digest="../../x"),
    "maximum recursion depth": artifact(WHOLE, manifest=b'{"a":' * 100_000),
    "Not a gzipped file": artifact(b"plain text"),
    "archive is damaged (Compressed": artifact(WHOLE[:-4]),
    "CRC check failed": artifact(WHOLE[:-8] + bytes(4) + WHOLE[-4:]),
    "unexpected end": artifact(archive(entry("cache/python-verdicts.jsonl", size=9999))),
    "'../../outside' would lie outside": artifact(archive(entry("../../outside"))),
    "'cache/../../x' would lie outside": artifact(archive(entry("cache/../../x"))),
    "'cache' is not a plain file": artifact(archive(entry("cache", type=tarfile.SYMTYPE, **LINK))),
    "'hard' is not a plain file": artifact(archive(entry("hard", type=tarfile.LNKTYPE, **LINK))),
    "'huge' is over 512 MB": artifact(archive(entry("huge", size=1 << 40))),
    "impossible size": artifact(archive(entry("x", type=tarfile.GNUTYPE_LONGNAME, size=1 << 31))),
    "results/mutate.json is damaged": artifact(archive(entry("results/mutate.json", b"{"))),
    "holds no results": artifact(gzip.compress(entry("baseline.json") + bytes(1024))),
    "HTTP 500: full": lambda *_: (500, {}, b'{"errors": [{"message": "full"}]}'),
}


@pytest.mark.parametrize("cause", BAD)
def test_a_bad_download_changes_nothing(server, shop, command, contents, tmp_path, cause):
    before = contents(tmp_path)
    server.answer = BAD[cause]
    assert cause in command(shop, server.pull, 2).stderr
    assert contents(tmp_path) == before


@pytest.mark.parametrize(("limit", "value"), [("UNPACKED_BYTES", 1 << 20), ("UNPACKED_FILES", 2)])
def test_a_small_archive_cannot_fill_the_disk(server, shop, command, monkeypatch, limit, value):
    monkeypatch.setattr(limits, limit, value)
    server.answer = artifact(archive(*[entry(GOOD, bytes(600_000))] * 2))
    assert " over " in command(shop, server.pull, 2).stderr
    assert not (shop / ".gaze" / GOOD).exists()


def test_a_baseline_or_any_other_file_in_the_artifact_is_passed_over(
    server, shop, command, contents
):
    before = contents(shop)
    server.answer = artifact(archive(*map(entry, ["baseline.json", ".gitignore", "cache/x.py"])))
    command(shop, server.pull)
    assert contents(shop) == before | {f".gaze/{GOOD}": RESULT}


def test_a_link_in_the_checkout_does_not_lead_a_pull_outside(server, shop, command, tmp_path):
    server.answer = artifact(WHOLE)
    (shop / ".gaze/results").rename(tmp_path / "outside")
    (shop / ".gaze/results").symlink_to(tmp_path / "outside")
    assert "is a link" in command(shop, server.pull, 2).stderr
    assert not (shop / ".gaze" / GOOD).exists()


def test_one_file_that_cannot_be_written_stops_them_all(server, shop, command, contents):
    server.answer = artifact(archive(entry("results/check-static.json", RESULT)))
    (shop / ".gaze/results/check-static.json").mkdir()
    before = contents(shop)
    assert "Cannot write" in command(shop, server.pull, 2).stderr
    assert contents(shop) == before


def test_a_pinned_digest_is_checked(server, shop, command):
    server.answer = artifact(WHOLE)
    pull = server.pull.replace(":main", "@sha256:" + "0" * 64)
    assert "manifest does not match" in command(shop, pull, 2).stderr


def test_a_busy_registry_is_asked_again_and_a_silent_one_is_left(
    server, shop, command, monkeypatch
):
    busy, sound = [(503, {}, b"")], artifact(WHOLE)
    server.answer = lambda *asked: busy.pop() if busy else sound(*asked)
    assert "Pulled" in command(shop, server.pull).stdout

    monkeypatch.setattr(client, "_SILENCE_SECONDS", 0.05)
    gave_up = threading.Event()
    server.answer = lambda *asked: gave_up.wait(30) and (200, {}, b"")
    said = command(shop, server.pull, 2).stderr
    gave_up.set()
    assert "stopped answering" in said


def test_a_password_is_exchanged_for_a_token_or_is_one(server, shop, command, monkeypatch):
    login = "Basic " + base64.b64encode(b"ci:sesame").decode()
    challenge = {"WWW-Authenticate": f'Bearer realm="http://{server.host}/token",scope="shop"'}

    def answer(path, authorization):
        if (path, authorization) == ("/token?scope=shop", login):
            return 200, {}, b'{"token": "ticket"}'
        if authorization == "Bearer ticket":
            return artifact(WHOLE)(path, authorization)
        return 401, challenge, b""

    server.answer = answer
    assert "wants a password" in command(shop, server.pull, 2).stderr
    monkeypatch.setenv("GAZE_REGISTRY_PASSWORD", "ticket")
    assert "Pulled" in command(shop, server.pull).stdout
    monkeypatch.setenv("GAZE_REGISTRY_PASSWORD", "ses\name")
    assert "ses" not in command(shop, server.pull, 2).stderr
    monkeypatch.setenv("GAZE_REGISTRY_USERNAME", "ci")
    monkeypatch.setenv("GAZE_REGISTRY_PASSWORD", "sesame")
    assert "Pulled" in command(shop, server.pull).stdout

    server.answer = lambda *_: (400, {}, b'{"errors": [{"message": "not sesame"}]}')
    assert "sesame" not in command(shop, server.pull, 2).stderr


def behind_a_token_service(server, grant):
    """`grant` answers for the service. The registry takes the token `ticket`."""
    realm = f'Bearer realm="http://{server.host}/token",service="hub",scope="shop"'

    def answer(path, authorization):
        if path.startswith("/token"):
            return grant(authorization)
        if authorization == "Bearer ticket":
            server.served.append(path)
            return artifact(WHOLE)(path, authorization)
        return 401, {"WWW-Authenticate": realm}, b""

    server.answer, server.served = answer, []


@pytest.mark.parametrize(
    ("status", "body", "message"),
    [
        (500, b"", "token service of {} answered HTTP 500. Try again later"),
        (200, b"{}", "token service of {} sent no token"),
        (200, b"<html>", "{} does not answer as a registry"),
        (401, b"", "{} refused these credentials"),
    ],
)
def test_a_token_service_that_fails_is_not_taken_for_a_missing_password(
    server, shop, command, monkeypatch, status, body, message
):
    monkeypatch.setenv("GAZE_REGISTRY_USERNAME", "ci")
    monkeypatch.setenv("GAZE_REGISTRY_PASSWORD", "sesame")
    behind_a_token_service(server, lambda _: (status, {}, body))
    assert message.format(server.host) in command(shop, server.pull, 2).stderr


def test_an_identity_token_is_exchanged_from_dockers_file_or_its_helper(
    server, shop, command, monkeypatch, tmp_path
):
    def grant(authorization):
        form = {name: value for name, (value,) in parse_qs(server.received.decode()).items()}
        wanted = {"grant_type": "refresh_token", "refresh_token": "fresh", "client_id": "gaze"}
        if (authorization, form) == (None, {**wanted, "service": "hub", "scope": "shop"}):
            return 200, {}, b'{"access_token": "ticket"}'
        return 400, {}, b'{"error": "invalid_grant"}'

    def log_in(**config):
        write_files(tmp_path, {"docker/config.json": json.dumps(config)})

    behind_a_token_service(server, grant)
    log_in(auths={server.host: {"auth": "MDAwOg==", "identitytoken": "fresh"}})
    assert "Pulled" in command(shop, server.pull).stdout
    log_in(auths={server.host: {"identitytoken": "stale"}})
    said = command(shop, server.pull, 2).stderr
    assert ("refused these credentials" in said, "stale" in said) == (True, False)

    reply = json.dumps({"Username": "<token>", "Secret": "fresh"})
    write_files(
        tmp_path, {"docker-credential-test": f"#!/bin/sh\ncat >/dev/null\necho '{reply}'\n"}
    )
    (tmp_path / "docker-credential-test").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    log_in(credHelpers={server.host: "test"})
    assert "Pulled" in command(shop, server.pull).stdout


def test_docker_io_is_served_by_another_host_and_signed_in_under_a_third(
    server, shop, command, monkeypatch, tmp_path
):
    hub = address.parse_address("docker.io/team/shop:1", plain_http=False, insecure=False)
    assert hub.location == "registry-1.docker.io/team/shop:1"
    monkeypatch.setattr(address, "_DOCKER_HUB", server.host)
    login = base64.b64encode(b"ci:sesame").decode()
    config = {"auths": {"https://index.docker.io/v1/": {"auth": login}}}
    write_files(tmp_path, {"docker/config.json": json.dumps(config)})
    grants = {f"Basic {login}": (200, {}, b'{"token": "ticket"}')}
    behind_a_token_service(server, lambda given: grants.get(given, (401, {}, b"")))
    assert "docker.io/shop:1" in command(shop, "gaze pull docker.io/shop:1 --plain-http").stdout
    assert server.served[0] == "/v2/library/shop/manifests/1"


def test_a_busy_registry_is_asked_again_to_open_an_upload(server, shop, command):
    busy = [(503, {}, b"")]

    def answer(path, _):
        if path.endswith("/uploads/"):
            return busy.pop() if busy else (202, {"Location": f"{path}1"}, b"")
        return 404 if "/blobs/sha256" in path else 201, {}, b""

    server.answer = answer
    assert "Pushed" in command(shop, server.pull.replace("pull", "push")).stdout
    assert not busy
