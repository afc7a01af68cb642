import pytest

pytest.register_assert_rewrite("commands")

from commands import CHECK, MUTATE  # noqa: E402


@pytest.fixture(params=[CHECK, MUTATE], ids=["check", "mutate"])
def command(request):
    return request.param
