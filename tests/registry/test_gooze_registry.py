"""`gooze report push` and `pull`, with real Go and a real registry."""

import io
import shutil
import tarfile

import pytest
import requests
from support import TinyProject, write_files

from gaze.compat.gooze.shapes.artifact import KIND
from gaze.engine.store import FILE
from gaze.extras.registry.address import parse_address
from gaze.extras.registry.transfer import upload

pytestmark = pytest.mark.skipif(not shutil.which("go"), reason="needs Go")

REPORTS = ".gooze-reports"
MODULE = {
    "go.mod": "module example.com/shop\n\ngo 1.18\n",
    "shop.go": "package shop\n\nfunc Open() bool { return true }\n",
    "shop_test.go": """
        package shop

        import ("os"; "testing")

        func TestOpen(t *testing.T) {
            if !Open() {
                os.Mkdir(RUNS + "/mutant", 0o700) // Opening a file would make it an input.
                t.Fatal("closed")
            }
        }
    """,
    "gooze.yaml": "run:\n  mutagens: [boolean]\n",
}


@pytest.fixture(scope="module")
def mutated(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gooze").resolve()
    project = TinyProject(folder / "shop", folder, "gaze.compat.gooze")
    runs = folder / "runs"
    runs.mkdir()
    project.write(MODULE)
    project.write(
        {
            "shop_test.go": MODULE["shop_test.go"].replace("RUNS", f"`{runs}`"),
            ".gaze.yaml": f"run:\n  allow_write: [{runs}]\n",
        }
    )
    assert "Mutation score: 100.00%" in project.gaze("run").stdout
    return project.root


@pytest.fixture
def module(mutated, tmp_path):
    return shutil.copytree(mutated, tmp_path / "module")


def test_the_artifact_is_goozes_and_holds_none_of_the_users_files(
    registry, module, command, contents
):
    ours = set(contents(module / REPORTS))
    write_files(module / REPORTS, {"notes.txt": "mine", f"{'0' * 16}.yaml": "mine"})
    command(module, f"gooze report push {registry.host}/gooze:1 --plain-http")

    base = f"http://{registry.host}/v2/gooze"
    accept = {"Accept": "application/vnd.oci.image.manifest.v1+json"}
    manifest = requests.get(f"{base}/manifests/1", headers=accept).json()
    [layer] = manifest["layers"]
    assert manifest["artifactType"] == "application/vnd.gooze.reports.v1+gzip"
    assert layer["mediaType"] == "application/gzip"
    assert layer["annotations"] == {"org.opencontainers.image.title": "gooze-reports.tgz"}
    blob = io.BytesIO(requests.get(f"{base}/blobs/{layer['digest']}").content)
    with tarfile.open(fileobj=blob, mode="r:gz") as tar:
        assert set(tar.getnames()) == ours | {f"_gaze-{FILE}"}
    wrong = command(module, f"gaze pull {registry.host}/gooze:1 --plain-http", 2)
    assert "artifact type is application/vnd.gooze" in wrong.stderr


def test_a_pull_with_a_password_warms_a_fresh_checkout(
    guarded, mutated, command, contents, monkeypatch, tmp_path
):
    monkeypatch.setenv("GOOZE_REGISTRY_USERNAME", guarded.user)
    monkeypatch.setenv("GOOZE_REGISTRY_PASSWORD", guarded.password)
    ref = f"{guarded.host}/gooze:main --insecure"
    command(mutated, f"gooze report push {ref}")
    fresh = TinyProject(tmp_path / "far" / "away", tmp_path, "gaze.compat.gooze")
    fresh.write({name: (mutated / name).read_bytes() for name in (*MODULE, ".gaze.yaml")})
    command(fresh.root, f"gooze report pull {ref}")
    assert contents(fresh.root / REPORTS) == contents(mutated / REPORTS)
    assert "Mutation score: 100.00%" in command(fresh.root, "gooze report view").stdout
    assert guarded.password not in str(contents(fresh.root))

    runs = mutated.parent / "runs"
    (runs / "mutant").rmdir()
    assert "Mutation score: 100.00%" in fresh.gaze("run").stdout
    assert not (runs / "mutant").exists()


def test_a_pull_replaces_the_last_run_and_keeps_shards_and_the_users_files(
    registry, module, command, contents, tmp_path
):
    ref = f"{registry.host}/replaced:1 --plain-http --no-cache"
    command(module, f"gooze report push {ref}")
    here = shutil.copytree(module / REPORTS, tmp_path / "other" / "out")
    shutil.copytree(module / REPORTS, here / "shard_1")
    write_files(here, {"notes.txt": "mine", f"{'0' * 16}.yaml": "mine"})
    expected = contents(here)
    _give_the_mutant_another_id(here)
    assert set(contents(here)) != set(expected)

    command(here.parent, f"gooze report pull -o out {ref}")

    assert contents(here) == expected
    assert not (here.parent / ".gaze").exists()


def _give_the_mutant_another_id(folder):
    from gaze.compat.gooze.shapes.folder import ReportsFolder

    reports = ReportsFolder(folder)
    _, document, record = reports.own_files()
    [mutant] = reports.read()[0].mutants
    record.write_text(record.read_text().replace(mutant.id, "older"))
    document.rename(reports.own_files()[1])


def test_shards_pushed_apart_are_gathered(registry, module, command, contents, tmp_path):
    for index in range(2):
        shutil.copytree(module / REPORTS, tmp_path / f"{index}" / REPORTS / f"shard_{index}")
        ref = f"{registry.host}/shards:{index} --plain-http"
        command(tmp_path / f"{index}", f"gooze report push {ref}")
        command(tmp_path / "all", f"gooze report pull {ref}")
    both = contents(tmp_path / "0" / REPORTS) | contents(tmp_path / "1" / REPORTS)
    assert contents(tmp_path / "all" / REPORTS) == both


@pytest.mark.parametrize(
    ("lost", "cause"), [("_gaze.json", "no reports that this"), ("_index.yaml", "incomplete")]
)
def test_incomplete_reports_are_neither_pushed_nor_pulled(
    registry, mutated, module, command, contents, lost, cause
):
    ref = f"{registry.host}/partial:1"
    files = {path.name: path for path in (mutated / REPORTS).iterdir() if path.name != lost}
    upload(parse_address(ref, plain_http=True, insecure=False), KIND, files)

    assert cause in command(module, f"gooze report pull {ref} --plain-http", 2).stderr
    assert contents(module / REPORTS) == contents(mutated / REPORTS)
    (module / REPORTS / lost).unlink()
    assert "gooze run" in command(module, f"gooze report push {ref} --plain-http", 2).stderr
