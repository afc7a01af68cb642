import pytest

# With `-` the test works for 2 s of processor time, which is over the limit, and then passes.
PYTHON = {
    "shop.py": "def rounds(n):\n    return n + 1\n",
    "test_shop.py": """
        import shop, time

        def test_it():
            end = time.process_time() + (0 if shop.rounds(1) else 2)
            while time.process_time() < end:
                pass
        """,
}


@pytest.mark.parametrize("flag", ["--timeout-factor=0.5", "--timeout-factor=nan"])
def test_the_factor_cannot_lower_the_limit(shop, flag):
    result = shop.gaze("mutate", flag)
    assert (result.status, "--timeout-factor" in result.stderr) == (2, True)


@pytest.mark.thorough
def test_the_factor_lets_a_slow_mutant_finish(make_project):
    project = make_project(PYTHON)
    run = ("mutate", "--format=json", "--mutagens=arithmetic", "-j1")
    assert [m["status"] for m in project.gaze(*run).json["mutants"]] == ["timeout"]
    patient = project.gaze(*run, "--timeout-factor=20")
    assert [m["status"] for m in patient.json["mutants"]] == ["survived"]
