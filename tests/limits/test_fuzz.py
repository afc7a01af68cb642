"""Whatever a file holds, its reader gives a value or a GazeError. Anything else is a traceback."""

import gzip
import json
from collections import Counter
from pathlib import Path

import pytest

from gaze.cli import main
from gaze.compat.gooze import settings as gooze_settings
from gaze.compat.gooze.shapes.folder import read_document
from gaze.extras.registry.archive import BadArchiveError, pack, unpack
from gaze.languages.coverage import read_coverage
from gaze.model.errors import GazeError
from gaze.project.baseline_files import read_baseline
from gaze.project.files import own_files
from gaze.project.settings import load_settings

COVERAGE = {
    "json": b'{"files": {"shop.py": {"executed_lines": [1], "missing_lines": [2]}}}',
    "lcov": b"TN:\nSF:/ci/shop.py\nDA:1,1\nDA:2,0\nLF:2\nend_of_record\n",
    "xml": b'<?xml version="1.0" encoding="utf-8"?><coverage><sources><source>/ci</source>'
    b'</sources><packages><class filename="shop.py"><line number="2" hits="1"/>'
    b'<line number="1" hits="1"/></class></packages></coverage>',
    "go": b"mode: set\nx.com/shop/shop.go:2.10,2.12 1 1\nx.com/shop/shop.go:1.1,2.5 2 0\n",
}
SETTINGS = {
    ".gaze.yaml": b"paths:\n  exclude: [a, 'b']\n  languages: [go]\nrun: {jobs: 2, cache: no}\n"
    b"run.mutation_timeout: 1m30s\ngates:\n  max_crapload: 1\n  threshold_total: 80.5\n",
    "pyproject.toml": b'[tool.gaze]\npaths.exclude = ["a"]\nai = {timeout = 5}\n[tool.gaze.run]\n'
    b'jobs = 2\nrunner = "plain"\n[tool.gaze.scoring]\ncrap_threshold = 1.5\n',
    "gooze.yaml": b"version: 1\noutput: out\nrun:\n  mutation_timeout: 5\nlog: {level: 4}\n",
}
FOREIGN_BASELINES = [
    b'{"scores": [{"file": "shop.py", "function": "total", "crap": 1.0, "complexity": 1, '
    b'"line_coverage": 50.0, "gaze_crap": 2.0, "contract_coverage": 0}], "evidence": "proved"}',
    b'{"results": [{"target": {"package": "shop.py", "function": "total", "receiver": null}, '
    b'"crap": 1.0, "line_coverage": 0.5}], "new_functions": []}',
]
GOOZE_DOCUMENT = b"""source:
  origin: {shortpath: a.go, fullpath: /a.go, hash: ab}
  test: null
  package: a
result:
- {name: boolean, version: 1, mutations: [{mutationid: x, status: 1}]}
diff: "-a\\n+b"
"""


def outcomes(read, name, variants, refusal=GazeError):
    seen = Counter()
    for content in variants:
        Path(name).write_bytes(content)
        try:
            read(Path(name))
            seen["read"] += 1
        except refusal:
            seen["refused"] += 1
        except Exception as error:
            error.add_note(f"{name} was {content[:2000]!r}")
            raise
    return set(seen)


def command(capsys, *arguments):
    def run(_):
        status, said = main.run(arguments), capsys.readouterr().err
        assert "Traceback" not in said, said
        if status == 2:
            raise GazeError(said)

    return run


@pytest.mark.parametrize("kind", [*COVERAGE, "data"])
def test_coverage(shop, spoilt, data_file, kind):
    shop.write({"go.mod": "module x.com/shop\n", "shop.go": "package shop\nfunc A() {}\n"})

    def read(path):
        read_coverage(path, shop.root, ["shop.py", "shop.go"])

    variants = spoilt(COVERAGE.get(kind) or data_file(), 150)
    assert outcomes(read, "report", variants) == {"read", "refused"}


@pytest.mark.parametrize("name", SETTINGS)
def test_settings(shop, spoilt, name):
    def read(_):
        gooze_settings.load({}) if name == "gooze.yaml" else load_settings(shop.root)

    assert outcomes(read, name, spoilt(SETTINGS[name], 80)) == {"read", "refused"}


def test_baselines(shop, spoilt, reports):
    for sound in (reports["baseline"], *FOREIGN_BASELINES):
        assert outcomes(read_baseline, "old", spoilt(sound, 100)) == {"read", "refused"}


def test_a_baseline_that_is_read_can_be_compared_with(shop, spoilt, reports, capsys):
    check = command(capsys, "check", "--static", "--baseline=old")
    whole = json.dumps(json.loads(reports["check"])["report"]).encode()
    sound = (reports["baseline"], whole, *FOREIGN_BASELINES)
    variants = (each for content in sound for each in spoilt(content, 10))
    assert outcomes(check, "old", variants) == {"read", "refused"}


@pytest.mark.parametrize("kind", ["check", "mutate"])
def test_results_that_are_read_can_be_shown(shop, spoilt, reports, capsys, kind):
    forms = ["markdown", "sarif", "junit", "github", "json"]
    view = command(capsys, "view", "saved", *(f"--write={form}=out.{form}" for form in forms))
    assert outcomes(view, "saved", spoilt(reports[kind], 40)) == {"read", "refused"}


def test_gooze_documents(shop, spoilt):
    assert outcomes(read_document, "a.yaml", spoilt(GOOZE_DOCUMENT, 150)) == {"read", "refused"}


def test_archives(shop, spoilt, tmp_path):
    pack({"a/b": Path("shop.py"), "a/" + "c" * 120: Path("shop.py")}, Path("sound"))
    tar = gzip.decompress(Path("sound").read_bytes())[:4096]

    def read(path):
        files = unpack(path, tmp_path / "out", r"a/\w{1,200}")
        assert all(file.resolve().parent == tmp_path / "out/a" for file in files.values())

    variants = map(gzip.compress, spoilt(tar, 100))
    assert outcomes(read, "layer", variants, BadArchiveError) == {"read", "refused"}


@pytest.mark.filterwarnings("error")
def test_a_gitignore_is_never_refused(shop, spoilt):
    variants = spoilt(b"/a/**/b\n!*.gen\n[a-c]?.x\n\\#d/\n", 100)
    assert outcomes(lambda _: own_files(shop.root), ".gitignore", variants) == {"read"}
