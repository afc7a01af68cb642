"""Runs on a cluster give what a local run gives, and leave nothing on the workers."""

import contextlib
import signal
import sqlite3

import pytest
from support import finish

from gaze.engine.store import FILE

SHOP = {
    "src/shop.py": """
        LIMIT = 3

        def total(prices):
            return sum(prices) + 1

        def is_large(count):
            return count > LIMIT

        def remember(items, item):
            items.append(item * 2)

        def unused(a):
            return a - 1
    """,
    ".gitignore": "*.txt\n",
    "prices.txt": "1 2",
    "test_shop.py": """
        import pathlib
        import shop

        def test_total():
            prices = pathlib.Path("prices.txt").read_text().split()
            assert shop.total(map(int, prices)) == 4

        def test_is_large():
            assert shop.is_large(9)

        def test_remember():
            shop.remember([], 1)
    """,
}
GO = {
    "go.mod": "module example.com/shop\n\ngo 1.22\n",
    "shop.go": """
        package shop

        func Add(a, b int) int { return a + b }

        func IsLarge(n int) bool { return n > 3 }
    """,
    "shop_test.go": """
        package shop

        import "testing"

        func TestShop(t *testing.T) {
            IsLarge(1)
            if Add(1, 2) != 3 {
                t.Error("wrong")
            }
        }
    """,
}
# With `total` broken, the test says on which worker it is, and waits for as long as it is told to.
# No other test may reach `total`: it could catch the edit first.
HOLDING = {
    **SHOP,
    "test_shop.py": """
        import os, pathlib, time
        import shop

        def test_total():
            hold = pathlib.Path("../hold").resolve()
            is_right = shop.total([]) == 1
            while not is_right and hold.exists():
                pathlib.Path(os.environ["TMPDIR"], "held").touch()
                time.sleep(0.05)
            assert is_right

        def test_remember():
            shop.remember([], 1)
    """,
}


@pytest.fixture(scope="module")
def workers(cluster):
    """One is under a nanny, which makes it a daemonic process."""
    return [each.registered() for each in (cluster.worker(), cluster.worker("--no-nanny"))]


def mutate(project, *arguments):
    return project.start("mutate", "--format=json", *arguments)


def report(process):
    result = finish(process)
    assert result.status == 0, str(result)
    return result.json


def holder(cluster, workers, client):
    def find():
        assert client.poll() is None, str(finish(client))
        return next((w for w in workers if list(w.folder.glob("gaze-*/*/tmp/held"))), None)

    return cluster.wait_until(find)


def stored(project):
    with contextlib.closing(sqlite3.connect(project.root / ".gaze/cache" / FILE)) as database:
        return database.execute("SELECT count(*) FROM fault").fetchone()[0]


def assert_cleaned(cluster, workers):
    cluster.wait_until(lambda: not any(worker.leftovers() for worker in workers))


def test_two_clients_at_once_get_the_results_of_local_runs(cluster, workers, make_project):
    python, go = make_project(SHOP, "python"), make_project(GO, "go")
    before = python.snapshot()
    checking = python.start("check", "--format=json", cluster.flag)
    mutating = mutate(go, cluster.flag)
    checked, mutated = report(checking), report(mutating)
    assert checked == python.check("--no-cache").json
    assert mutated == report(mutate(go, "--no-cache"))
    verdicts = {effect["verdict"] for f in checked["functions"] for effect in f["effects"]}
    assert verdicts == {"checked", "unchecked", "not_run"}
    assert {"killed", "survived"} <= {mutant["status"] for mutant in mutated["mutants"]}
    assert python.snapshot() == before
    assert_cleaned(cluster, workers)

    cache = python.root / ".gaze/cache" / FILE
    written = cache.stat().st_mtime_ns
    assert python.check().json == checked
    assert cache.stat().st_mtime_ns == written, "a local run reuses the cluster's verdicts"


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.thorough
def test_the_workers_clean_up_when_the_client_is_ended(cluster, workers, make_project, ending):
    project = make_project(HOLDING)
    (project.root.parent / "hold").touch()
    client = mutate(project, cluster.flag, "-j1", "--function=total")
    holder(cluster, workers, client)
    assert sum(bool(worker.leftovers()) for worker in workers) == 1, "-j limits the threads"
    client.send_signal(ending)
    result = finish(client)
    if ending == signal.SIGINT:
        assert result.status == 130, str(result)
        assert "gaze: interrupted\n" in result.stderr, str(result)
    assert_cleaned(cluster, workers)


@pytest.mark.thorough
def test_the_work_of_a_killed_worker_goes_to_the_other_and_then_to_a_late_one(
    cluster, workers, make_project
):
    project = make_project(HOLDING)
    hold = project.root.parent / "hold"
    expected = report(mutate(project, "--no-cache"))
    hold.touch()
    patience = {"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "90s"}
    client = project.start("mutate", "--format=json", cluster.flag, env=patience)
    first = holder(cluster, workers, client)
    first.kill()
    holder(cluster, [each for each in workers if each is not first], client).kill()
    assert_cleaned(cluster, workers)
    hold.unlink()
    workers[:] = [cluster.worker("--no-nanny")]
    assert report(client) == expected


@pytest.mark.thorough
def test_a_worker_that_differs_is_refused_with_the_reasons(cluster, workers, make_project):
    project = make_project(
        {
            **SHOP,
            "test_tax.py": """
                import os, shop

                def test_tax():
                    if os.environ.get("SHOP_TAX"):
                        shop.unused(1)
            """,
            "../packages/taxes-1.2.dist-info/METADATA": "Name: taxes\nVersion: 1.2\n",
        }
    )
    env = {"SHOP_TAX": "secret", "PYTHONPATH": str(project.root.parent / "packages")}
    result = project.gaze("mutate", cluster.flag, env=env)
    assert result.status == 2
    said = " ".join(result.stderr.split())
    assert "no usable worker" in said
    assert "the package taxes is absent there and 1.2 here" in said
    assert "$SHOP_TAX, which the tests read, is not the same there" in said
    assert "the tests run src/shop.py:13 only here" in said
    assert "secret" not in said
    assert_cleaned(cluster, workers)


@pytest.mark.thorough
def test_a_lost_scheduler_ends_the_run_and_keeps_its_verdicts(cluster, workers, make_project):
    # The largest batch goes first, so this one is in before that of `total` is held.
    larger = SHOP["src/shop.py"].replace("item * 2", "item * 2 + 3 - 4 + 5")
    project = make_project({**HOLDING, "src/shop.py": larger})
    (project.root.parent / "hold").touch()
    client = mutate(project, cluster.flag)
    holder(cluster, workers, client)
    kept = cluster.wait_until(lambda: stored(project))
    cluster.scheduler.kill()
    result = finish(client)
    assert (result.status, result.stdout) == (2, "")
    assert "lost the Dask scheduler" in result.stderr
    assert "Traceback" not in result.stderr, result.stderr
    assert stored(project) >= kept
    for worker in workers:
        worker.process.wait(20)  # It would take longer to see out the edits that are held.
    assert_cleaned(cluster, workers)

    patience = {"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "1s"}
    result = project.gaze("mutate", cluster.flag, env=patience)
    assert result.status == 2
    assert f"cannot reach a Dask scheduler at {cluster.address}" in result.stderr
