import subprocess

import pytest

# Under these two operators: `add` has only kills, `is_adult` has survivors, `double` never runs.
_SHOP = {
    "pyproject.toml": '[tool.gaze]\nmutate.mutagens = ["arithmetic", "comparison"]\n',
    "prices.py": """
        def add(a, b):
            return a + b
        """,
    "people.py": """
        def is_adult(age):
            return age >= 18


        def double(age, factor):
            return age * factor
        """,
    "test_shop.py": """
        from people import is_adult
        from prices import add


        def test_add():
            assert add(7, 3) == 10


        def test_adult():
            assert is_adult(30)
        """,
}


@pytest.fixture
def shop(make_project):
    return make_project(_SHOP)


@pytest.fixture
def committed_shop(shop):
    identity = ["-c", "user.name=T", "-c", "user.email=t@example.com", "-c", "commit.gpgsign=false"]
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        subprocess.run(["git", *identity, *arguments], cwd=shop.root, check=True)
    return shop
