"""The text report, and results that are stored and printed again."""

import re

import pytest

JSON = "--format=json"


def test_the_text_shows_survivors_and_ends_with_the_score(shop):
    text = shop.gaze("mutate", "--threshold-total=1").stdout
    assert re.search(r"people\.py:2  comparison  survived  id \w+\n    - return age >= 18\n", text)
    assert "    + return age > 18\n" in text
    assert re.search(r"Not covered.*\n +\d+  people\.py:6  double\n", text)
    assert "a + b" not in text
    assert re.search(r"\nMutation score: \d\d\.\d\d%\n\Z", text)
    assert "a + b" in shop.gaze("view", "--all").stdout


def test_the_riskiest_function_comes_first_and_its_text_stays_text(shop):
    source = "def few(a):\n    return a + 2\n\ndef many(a):\n    return a + 2 + 3  # \x1b[2J\n"
    test = "from prices import *\n\ndef test_runs():\n    few(1), many(1)\n"
    shop.write({"prices.py": source, "test_shop.py": test})
    text = shop.gaze("mutate", "--top=1").stdout
    assert "\nmany " in text
    assert "\nfew " not in text
    assert "# \\x1b[2J" in text
    assert "\nfew " in shop.gaze("view", "--top=0").stdout


@pytest.mark.parametrize("command", ["check", "mutate"])
@pytest.mark.thorough
def test_view_prints_what_the_run_printed(shop, command):
    text = shop.gaze(command).stdout
    saved = shop.gaze(command, JSON).stdout
    shop.write({"saved.json": saved.encode()})
    viewed = shop.gaze("view")
    assert (viewed.status, viewed.stdout) == (0, text)
    assert "stale-results" not in viewed.stderr
    assert shop.gaze("view", JSON).stdout == saved
    assert shop.gaze("view", "saved.json").stdout == text
    shop.write({"test_more.py": ""})
    assert "test_more.py changed since" in shop.gaze("view").stderr


def test_a_narrowed_run_does_not_replace_the_whole_one(shop):
    whole = shop.gaze("mutate").stdout
    shop.gaze("mutate", "-f", "add")
    assert "Narrowed to: --function add" in shop.gaze("view").stdout
    assert shop.gaze("view", ".gaze/results/mutate.json").stdout == whole


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "cannot read"),
        ("", "damaged"),
        ("[]", "damaged"),
        ('{"format_version": 1, "report": {"schema_version": 1, "mutants": 3}}', "damaged"),
        ('{"format_version": 99}', "newer Gaze"),
        ('{"schema_version": 2, "mutants": []}', "newer Gaze"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused(shop, content, message):
    if content is not None:
        shop.write({"saved.json": content})
    result = shop.gaze("view", "saved.json")
    assert (result.status, result.stdout) == (2, "")
    assert message in result.stderr


@pytest.mark.parametrize("command", ["view", "merge"])
def test_having_nothing_stored_is_an_error(shop, command):
    result = shop.gaze(command)
    assert result.status == 2
    assert "are stored in" in result.stderr


def test_results_that_cannot_be_stored_are_still_reported(shop):
    shop.write({".gaze/results": "a file where the folder should be"})
    result = shop.gaze("mutate")
    assert result.status == 0
    assert "Mutation score" in result.stdout
    assert "not-stored" in result.stderr
