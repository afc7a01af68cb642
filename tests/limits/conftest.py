"""Sound files of every kind that Gaze reads, and a seeded way to spoil them."""

import json
import os
import random
import re
import sqlite3
from contextlib import closing

import pytest
from support import TinyProject

# For a long run: FUZZ_SCALE=100 FUZZ_SEED=1 pytest tests/limits/test_fuzz.py
_SCALE = int(os.environ.get("FUZZ_SCALE", "1"))
_SEED = os.environ.get("FUZZ_SEED", "0")

_SHOP = {
    "pyproject.toml": "",
    "shop.py": "def total(a, b):\n    return a + b\n",
    "test_shop.py": "from shop import total\ndef test_total():\n    assert total(2, 0) == 2\n",
}
_TOKENS = [
    *(bytes([byte]) for byte in b"\0\xff\r\n\t \"'\\/[]{}<>:,.-=#*!&?|("),
    *(b"-1", b"0", b"1e999", b"NaN", b".inf", b"null", b"true", b"..", b"**", b"9" * 30),
    *(b"9" * 5000, b"0x" + b"f" * 5000, b"x" * 5000, b"[" * 500, b"\xef\xbb\xbf", b"\xed\xa0\x80"),
    *(b'"\\ud800"', b'"\\u0000"', b"!!set ", b"!!binary ", b"!!timestamp ", b"&a ", b"*a", b"<<"),
    *(b"2020-13-45", b"1:1:1.5", b"[z-a]", b"[[:x:]]", b"(?u)(?a)", "²٣".encode()),
]
_VALUES = [None, True, -1, 0, 1.5, 10**400, 1e308, "", "\ud800", "\0", "../x", [], [[]], {}]


def _spoil_bytes(content, rng):
    parts = re.findall(rb"\w+|\W", content)
    for _ in range(rng.choice((1, 1, 2, 4))):
        at, other = rng.randrange(len(parts) + 1), rng.randrange(len(parts) + 1)
        new = rng.choice(([], [rng.randbytes(1)], parts[other : other + 8], *[None] * 4))
        parts[at : at + rng.choice((0, 1, 1, 3))] = [rng.choice(_TOKENS)] if new is None else new
    spoilt = b"".join(parts)
    return spoilt[: rng.randrange(len(spoilt) + 1)] if rng.random() < 0.05 else spoilt


def _spoil_in_place(content, rng):
    spoilt = bytearray(content)
    used = [match.start() for match in re.finditer(rb"[^\0]", content)]
    for at in rng.sample(used, rng.choice((1, 2, 8))):
        spoilt[at] = rng.choice((0, 255, rng.randrange(256), spoilt[at] ^ 1))
    return bytes(spoilt)


def _spoil_json(content, rng):
    document = json.loads(content)
    places, pending = [], [document]
    while pending:
        holder = pending.pop()
        for key in holder if isinstance(holder, dict) else range(len(holder)):
            places.append((holder, key))
            pending += [holder[key]] if isinstance(holder[key], dict | list) else []
    holder, key = rng.choice(places)
    if rng.random() < 0.2:
        del holder[key]
    else:
        holder[key] = rng.choice(_VALUES)
    return json.dumps(document).encode()


@pytest.fixture
def spoilt(request):
    """The same for a test on every run. Most of them still get past a format's first check."""
    rng = random.Random(f"{_SEED} {request.node.name}")

    def variants(content, count):
        ways = [_spoil_bytes]
        if content.startswith(b"{"):
            ways += [_spoil_json] * 2
        if b"\0" in content:
            ways += [_spoil_in_place] * 4
        return (rng.choice(ways)(content, rng) for _ in range(count * _SCALE))

    return variants


@pytest.fixture(scope="session")
def reports(tmp_path_factory):
    """A real baseline, and real results of each kind."""
    folder = tmp_path_factory.mktemp("reports").resolve()
    project = TinyProject(folder / "shop", folder)
    project.write(_SHOP)
    project.check("--update-baseline", "-j1")
    assert project.gaze("mutate", "-j1").status == 0
    return {path.stem: path.read_bytes() for path in project.root.glob(".gaze/**/*.json")}


@pytest.fixture
def shop(make_project, monkeypatch):
    project = make_project(_SHOP)
    monkeypatch.chdir(project.root)
    return project


@pytest.fixture
def data_file(tmp_path):
    """Makes a data file of coverage.py's about shop.py, altered by some SQL."""
    from coverage import CoverageData

    def make(script=""):
        data = CoverageData(tmp_path / "sound.data")
        data.add_lines({"shop.py": [1, 2]})
        data.close()
        with closing(sqlite3.connect(tmp_path / "sound.data")) as database:
            database.executescript(script)
            return database.serialize()

    return make
