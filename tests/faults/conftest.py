import re
import zlib

import pytest

pytest.register_assert_rewrite("commands")

from commands import CHECK, MUTATE  # noqa: E402


@pytest.fixture(params=[CHECK, MUTATE], ids=["check", "mutate"])
def command(request):
    return request.param


def pytest_collection_modifyitems(config, items):
    """The two commands share one engine, so each case gets only one unless --thorough is given."""

    def is_kept(item):
        taken = re.search(r"\[(check|mutate)\b", item.name)
        if config.getoption("--thorough") or not taken or "command" not in item.fixturenames:
            return True
        case = item.name.replace(taken[0], "")
        return taken[1] == ("check", "mutate")[zlib.crc32(case.encode()) % 2]

    items[:] = [item for item in items if item.path.parent.name != "faults" or is_kept(item)]
