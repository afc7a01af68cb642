"""Inputs that once gave a traceback, a crash or a hang."""

import json
import time
from pathlib import Path

import pytest

from gaze.compat.gooze.shapes.folder import read_document
from gaze.languages.coverage import read_coverage
from gaze.model.errors import GazeError
from gaze.project.discovery import open_project
from gaze.project.documents import Document, Mentions, scan_documents
from gaze.project.results import read_result

HUGE = "0x" + "f" * 5000
ENDLESS = """
    drop table file;
    create view file as with recursive n(id) as (select 1 union all select 1 from n)
    select id, 'shop.py' as path from n
"""


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".gaze.yaml", f"run: {{runner: {HUGE}}}"),
        (".gaze.yaml", f"? {HUGE}\n: 1"),
        ("pyproject.toml", f"[tool.gaze]\npaths = [{HUGE}]"),
    ],
    ids=["value", "key", "toml"],
)
def test_a_number_too_long_to_print(shop, name, text):
    shop.write({name: text})
    with pytest.raises(GazeError, match=r"cannot be|unknown key|too long to print"):
        open_project()


@pytest.mark.filterwarnings("error")
def test_a_malformed_pattern(shop):
    settings = "classification.doc_scan.exclude: ['[z-a]']"
    shop.write({".gitignore": "[z-a]\n[[:x:]]\ntest_*\n", ".gaze.yaml": settings})
    project = open_project()
    assert [file for file in project.files if file.endswith(".py")] == ["shop.py"]
    with pytest.raises(GazeError, match="malformed pattern"):
        scan_documents(project)


@pytest.mark.parametrize("text", ["a: !!timestamp b", "[" * 200_000, "a: &a [*a]"], ids=len)
def test_a_gooze_document_that_pyyaml_cannot_bear(tmp_path, text):
    (tmp_path / "a.yaml").write_text(text)
    with pytest.raises(GazeError, match="damaged"):
        read_document(tmp_path / "a.yaml")


@pytest.mark.parametrize(
    "damage",
    [
        lambda report: report["summary"]["verdict_counts"].pop("checked"),
        lambda report: report["summary"]["label_counts"].clear(),
        lambda report: report["summary"]["quadrant_counts"].clear(),
        lambda report: report["functions"][0].update(file="\ud800"),
        lambda report: report["functions"][0].update(file="\0.py"),
    ],
)
def test_results_that_have_the_right_types_and_cannot_be_shown(tmp_path, reports, damage):
    report = json.loads(reports["check"])["report"]
    damage(report)
    (tmp_path / "saved").write_text(json.dumps(report))
    with pytest.raises(GazeError, match="damaged"):
        read_result(tmp_path / "saved")


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        (ENDLESS, "has a view"),
        ("update line_bits set numbits = zeroblob(3000000)", "more lines than"),
        ("update file set path = replace(hex(zeroblob(50000)), '00', 'a/')", "a path of over"),
    ],
    ids=["endless", "lines", "path"],
)
def test_a_data_file_that_would_take_for_ever(shop, data_file, script, cause):
    Path("report").write_bytes(data_file(script))
    with pytest.raises(GazeError, match=cause):
        read_coverage(Path("report"), shop.root, ["shop.py"])


def test_a_long_dotted_word_in_markdown():
    start = time.process_time()
    mentions = Mentions([Document("a.md", "a." * 50_000 + " Call shop.total().", 1)])
    assert len(mentions.of("shop.total")) == 1
    assert time.process_time() - start < 2
