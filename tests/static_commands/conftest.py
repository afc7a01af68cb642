import pytest

SHOP = {
    "README.md": "`total` returns the sum.\n",
    "shop.py": """
        import logging

        logger = logging.getLogger(__name__)

        def total(n):
            logger.info("adding")
            return _next(n)

        def ignored(n):
            return n + 2

        def untested(n):
            return n + 3

        def idle():
            pass

        def note():
            logger.info("noted")

        def _next(n):
            return n + 1
    """,
    "test_shop.py": """
        import os
        import pytest
        from shop import ignored, total

        def test_total():
            assert total(1) == 2

        def test_log(caplog):
            caplog.set_level("INFO")
            total(1)
            assert caplog.messages == ["adding"]

        def test_ignored():
            ignored(1)
            assert os.sep

        @pytest.mark.skip
        def test_later():
            assert ignored(1) == 3
    """,
}


@pytest.fixture
def shop(make_project):
    return make_project(SHOP)
