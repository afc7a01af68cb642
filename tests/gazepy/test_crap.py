BASELINE = ".gaze/baseline.json"
RISKY = "def risky(n):\n" + "".join(f"    if n == {n}:\n        return {n}\n" for n in range(6))


def crap(shop, *arguments, status=0):
    result = shop.gaze("crap", "src", "--format=json", *arguments)
    assert result.status == status, str(result)
    return result


def by_name(rows, key):
    return {row["target"]["function"]: row[key] for row in rows}


def edited(shop, old, new):
    return {"src/shop/cart.py": (shop.root / "src/shop/cart.py").read_text().replace(old, new)}


def test_line_coverage_runs_from_0_to_1_and_flags_beat_settings(shop):
    shop.write({".gaze.yaml": "scoring: {crap_threshold: 99, gaze_crap_threshold: 7}"})
    document = crap(shop, "--crap-threshold=2", "--max-crapload=1", status=1).json
    assert by_name(document["results"], "line_coverage") == {"total": 0.75, "grade": 0, "_next": 1}
    summary = document["summary"]
    assert (summary["crapload"], summary["gaze_crap_threshold"]) == (2, 7)
    actions = {(each["file"], each["function"]) for each in summary["recommended_actions"]}
    assert actions == {("shop/cart.py", "grade"), ("shop/cart.py", "total")}


def test_its_json_is_its_own_baseline_and_so_is_a_comparison(shop):
    shop.write({BASELINE: crap(shop).stdout})
    shop.write(edited(shop, "def grade(n):", RISKY + "def mark(n):\n    n += 1"))
    compared = crap(shop, status=1)
    assert "foreign-baseline" not in compared.stderr
    document = compared.json
    assert by_name(document["results"], "gaze_crap_delta") == {"total": 0, "mark": 0, "_next": 0}
    assert by_name(document["new_functions"], "status") == {"risky": "new_violation"}
    assert document["removed_functions"] == []  # grade was renamed, and edited.
    shop.write({BASELINE: compared.stdout})
    assert crap(shop).json["comparison"]["unchanged"] == 4


def test_a_baseline_under_the_path_still_gates_and_tests_narrow_the_run(shop):
    shop.write({"tests/test_none.py": "import shop.cart\ndef test_it():\n    assert shop.cart\n"})
    shop.write({f"src/{BASELINE}": crap(shop).stdout})
    document = crap(shop, "--tests=tests/test_none.py", status=1).json
    assert by_name(document["results"], "status")["total"] == "regression"


def test_a_failing_suite_is_not_measured(shop):
    shop.write(edited(shop, "n + 1", "n + 2"))
    assert crap(shop, status=2).stdout == ""


def test_self_check_scores_the_whole_project_from_any_folder(shop):
    result = shop.gaze("self-check", "--format=json", "--max-crapload=0", cwd="docs")
    assert (result.status, "gate-off" in result.stderr) == (0, True)
    assert {row["target"]["package"] for row in result.json["results"]} == {"src/shop/cart.py"}
