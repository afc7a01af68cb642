import pytest

# fixtures/format_1 was measured on these files.
_SHOP = {
    "pyproject.toml": '[tool.gaze]\nmutate.mutagens = ["comparison"]\nrun.jobs = 1\n',
    "shop.py": """
        def is_free(price: int) -> bool:
            return price == 0


        def is_dear(price: int) -> bool:
            return price > 99
        """,
    "test_shop.py": """
        from shop import is_dear, is_free


        def test_free():
            assert [is_free(price) for price in (-1, 0, 1)] == [False, True, False]


        def test_dear():
            is_dear(500)
        """,
}


@pytest.fixture
def shop(make_project, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    return make_project(_SHOP)
