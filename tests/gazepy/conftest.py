from dataclasses import replace

import pytest

SHOP = {
    "pyproject.toml": '[tool.pytest.ini_options]\npythonpath = ["src"]\n',
    "README.md": "A small shop.\n",
    "docs/guide.md": "How to shop.\n",
    "go.mod": "module tool\n\ngo 1.21\n",
    "tool.go": "package tool\n\nfunc Run() int { return 1 }\n",
    "src/shop/__init__.py": "",
    "src/shop/cart.py": """
        import logging

        class Cart:
            def total(self, n):
                logging.warning("adding")
                if n < 0:
                    return 0
                return _next(n)

        def grade(n):
            if n > 90:
                return "a"
            if n > 80:
                return "b"
            if n > 70:
                return "c"
            return "d"

        def _next(n):
            return n + 1
    """,
    "tests/test_cart.py": """
        from shop.cart import Cart

        def test_total():
            assert Cart().total(1) == 2
    """,
    "tests/test_other.py": """
        import os
        from shop.cart import Cart

        def test_log(caplog):
            Cart().total(1)
            assert caplog.messages == ["adding"]

        def test_platform():
            assert os.sep
    """,
}


@pytest.fixture
def shop(make_project):
    """A project whose commands are those of `gazepy`."""
    return replace(make_project(SHOP), program="gaze.compat.gazepy")
