"""What `--update-baseline` may replace, and from which runs."""

import pytest
from baseline.test_gate import BASELINE, FROM_FILE, SHOP, TESTS, cover, crap


@pytest.fixture
def shop(make_project):
    project = make_project({"shop.py": SHOP, "tests/test_shop.py": TESTS})
    cover(project)
    return project


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("shop.py", SHOP),
        ("lib/__init__.py", ""),
        ("package.json", '{"name": "shop"}'),
        ("league.json", '{"scores": [3, 1]}'),
        ("survey.json", '{"results": []}'),
    ],
)
def test_a_file_that_is_no_baseline_is_left_as_it_was(shop, name, content):
    shop.write({name: content})
    result = crap(shop, "--update-baseline", "--baseline", name, status=2)
    assert "is not a baseline" in result.stderr
    assert (shop.root / name).read_text() == content


@pytest.mark.parametrize(
    "content", ["", '{\n  "baseline_version": 1,\n<<<<<<< HEAD\n', '{"scores": [']
)
def test_a_damaged_or_empty_baseline_is_replaced(shop, content):
    shop.write({"risk.json": content})
    crap(shop, "--update-baseline", "--baseline=risk.json")
    assert crap(shop, "--baseline=risk.json").json["comparison"]["unchanged"] == 2


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        ("-k price", 2),
        ("-run=TestPrice", 2),
        ("tests/test_shop.py::test_ring", 2),
        ("tests/test_shop.py", 2),
        ("-q tests -mod=mod", 0),
    ],
)
def test_a_baseline_is_not_written_from_part_of_the_suite(shop, arguments, status):
    shop.write({"tests/test_more.py": "def test_more():\n    assert 1\n"})
    result = shop.gaze("crap", *FROM_FILE, "--update-baseline", "--", *arguments.split())
    assert (result.status, (shop.root / BASELINE).exists()) == (status, status == 0)
    assert ("only some of the tests" in result.stderr) == (status == 2)
