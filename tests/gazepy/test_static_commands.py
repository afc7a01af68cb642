import hashlib

import pytest


def functions(result):
    return [row["target"]["function"] for row in result.json["results"]]


def test_version_is_spelt_as_scripts_expect(shop):
    assert shop.gaze("-V").stdout.startswith("gazepy, version ")


@pytest.mark.parametrize(
    ("path", "package"),
    [(".", "src/shop/cart.py"), ("src", "shop/cart.py"), ("src/shop/cart.py", "cart.py")],
)
def test_analyze_names_public_python_functions_from_the_path(shop, path, package):
    result = shop.gaze("analyze", path)
    assert functions(result) == ["total", "grade"]
    row = result.json["results"][1]
    assert (row["target"]["package"], row["target"]["location"]) == (package, f"{package}:10")
    effect = row["side_effects"][0]
    digest = hashlib.sha256(f"{package}:grade:ReturnValue:{package}:12:8".encode()).hexdigest()
    assert effect["id"] == f"se-{digest[:8]}"
    assert "classification" not in effect


def test_analyze_chooses_functions(shop):
    assert "_next" in functions(shop.gaze("analyze", "src", "--include-unexported"))
    assert functions(shop.gaze("analyze", "src", "-f", "grade")) == ["grade"]


def test_quality_reads_only_the_tests_that_are_named(shop):
    result = shop.gaze("quality", ".", "--format=json", "--tests=../tests/test_cart.py", cwd="src")
    (report,) = result.json["quality_reports"]
    assert report["test_location"] == f"{shop.root.resolve()}/tests/test_cart.py:3"
    assert report["contract_coverage"]["percentage"] == 50  # One return of two.
    assert report["assertions"][0]["kind"] == "stdlib_equality"


def test_quality_measures_private_functions_unless_told_not_to(shop):
    assert "3 functions" in shop.gaze("quality", "src").stdout
    assert "2 functions" in shop.gaze("quality", "src", "--no-include-unexported").stdout


@pytest.mark.parametrize(
    ("gate", "status", "said"),
    [
        ("--min-contract-coverage=99", 1, "below the minimum"),
        ("--max-over-specification=49.5", 1, "50% is above"),
        ("--max-over-specification=50", 0, "50% is within"),
        ("--max-over-specification=0", 0, "gate-off"),
    ],
)
def test_quality_gates_are_percentages(shop, gate, status, said):
    result = shop.gaze("quality", "src", "--format=json", gate)
    assert (result.status, said in result.stderr) == (status, True), str(result)


def test_docscan_ranks_and_filters(shop):
    ranked = [(each["path"], each["priority"]) for each in shop.gaze("docscan").json]
    assert ranked == [("README.md", 1), ("docs/guide.md", 3)]
    text = shop.gaze("docscan", "src", "--exclude=docs/**", "--format=text").stdout
    assert text == "[P2] README.md\n  (3 words)\n"


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("analyze", "gazepy analyze --help"),
        ("analyze nowhere", "does not exist"),
        ("quality src --tests=nowhere", "does not exist"),
        ("quality src --tests=..", "outside the project"),
    ],
)
def test_bad_usage_exits_2(shop, command, said):
    result = shop.gaze(*command.split())
    assert (result.status, result.stdout) == (2, "")
    assert said in result.stderr
