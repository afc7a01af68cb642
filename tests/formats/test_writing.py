"""Where reports go: the files of --write, and the job's summary."""

import json

import pytest
from formats.sample import FORMATS, read_all, write_options
from support import Link

SHOP = {
    "shop.py": "def total(a: int, b: int) -> int:\n    return a + b\n",
    "test_shop.py": "from shop import total\n\ndef test_total():\n    total(1, 2)\n",
}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--write=xml=out.xml"], "The formats are text, json"),
        (["--write=markdown=README.md"], "is not a markdown report of Gaze's"),
        (["--write=text=new.py"], "the name of a source file"),
        (["--write=json=link"], "a folder, a link or a device"),
        (["--write=json=README.md/out"], "Not a directory"),
        (["--write=json=out", "--write=sarif=./out"], "named twice"),
        (["--write=sarif=out", "--estimate"], "prints only text or json"),
    ],
)
def test_a_bad_destination_is_refused_before_the_run(make_project, arguments, cause):
    project = make_project({**SHOP, "README.md": "Mine.\n", "link": Link("README.md")})
    before = project.snapshot()
    result = project.gaze("mutate", *arguments)
    assert (result.status, result.stdout) == (2, "")
    assert cause in " ".join(result.stderr.split())
    assert project.snapshot() == before
    assert not (project.root / ".gaze").exists()


def test_a_second_run_replaces_its_reports_and_is_not_swayed_by_them(make_project):
    project = make_project(SHOP)
    folder = project.root / "reports"
    arguments = "check", "--static", *write_options(folder), f"--write=markdown={folder}/a.md"
    assert project.gaze(*arguments).status == 0
    first = read_all(folder)
    assert first.keys() == {*FORMATS, "a.md"}
    for name, text in first.items():
        (folder / name).write_text(text + "`total` must return the sum.\n", encoding="utf-8")
    assert project.gaze(*arguments).status == 0
    assert read_all(folder) == first


def test_shards_that_write_files_of_their_own_merge_into_any_format(make_project):
    project = make_project(SHOP)
    for shard in "01":
        project.gaze("check", "--static", f"--shard={shard}/2", f"--write=json=out/{shard}.json")
    result = project.gaze("merge", "out", "--min-contract-coverage=50", "--write=sarif=all.sarif")
    assert result.status == 1, str(result)
    (run,) = json.loads((project.root / "all.sarif").read_text())["runs"]
    assert [each["ruleId"] for each in run["results"]] == ["unchecked"]


def summarise(project, file):
    return project.check("--static", env={"GITHUB_STEP_SUMMARY": str(project.root / file)})


def test_the_summary_is_added_after_what_is_there(make_project):
    project = make_project({**SHOP, "summary": "| earlier |"})
    summarise(project, "summary")
    assert (project.root / "summary").read_text().startswith("| earlier |\n\n<!-- gaze check -->")


@pytest.mark.parametrize(
    ("file", "cause"),
    [("link", "symbolic link"), ("full", "limit of 1 MiB"), ("no/folder", "No such file")],
)
def test_a_summary_that_cannot_be_written_costs_only_a_note(make_project, file, cause):
    project = make_project({**SHOP, "link": Link("shop.py"), "full": b"x" * (2**20 - 10)})
    before = project.snapshot()
    result = summarise(project, file)
    assert result.names == ["total"]
    assert cause in result.stderr
    assert project.snapshot() == before
