"""Uploads files as an artifact, and downloads one into a scratch folder."""

import hashlib
import io
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, BinaryIO

import msgspec

from gaze.extras.registry.address import Address, Kind
from gaze.extras.registry.archive import BadArchiveError, pack, unpack
from gaze.model.errors import GazeError
from gaze.project import limits

if TYPE_CHECKING:
    import requests

    from gaze.extras.registry.client import Client

_MANIFEST = "application/vnd.oci.image.manifest.v1+json"
_EMPTY_CONFIG = "application/vnd.oci.empty.v1+json"
_LAYER = "application/gzip"
# A registry says "not found" of a manifest whose type is not asked for.
_OTHER_MANIFESTS = (
    "application/vnd.oci.image.index.v1+json",
    "application/vnd.docker.distribution.manifest.v2+json",
    "application/vnd.docker.distribution.manifest.list.v2+json",
)


class _Descriptor(msgspec.Struct, rename="camel"):
    media_type: str
    digest: Annotated[str, msgspec.Meta(pattern=r"^sha256:[0-9a-f]{64}\Z")]
    size: Annotated[int, msgspec.Meta(ge=0)]


class _Manifest(msgspec.Struct, rename="camel"):
    artifact_type: str = ""
    layers: list[_Descriptor] = []


def upload(address: Address, kind: Kind, files: Mapping[str, Path]) -> None:
    """The tag moves last, so a push that fails leaves the last one in place."""
    if address.digest:
        raise GazeError("A push needs a tag, not a digest. Give HOST/REPOSITORY:TAG.")
    with _connected(address, kind) as client, tempfile.TemporaryDirectory() as scratch:
        archive, config = Path(scratch, kind.layer_name), Path(scratch, "config")
        pack(files, archive)
        config.write_bytes(b"{}")
        if archive.stat().st_size > limits.ARTIFACT_BYTES:
            raise GazeError(
                f"The files pack to over {limits.megabytes(limits.ARTIFACT_BYTES)}, which is more "
                "than a pull accepts. Push each shard to a tag of its own."
            )
        title = {"org.opencontainers.image.title": kind.layer_name}
        manifest = {
            "schemaVersion": 2,
            "mediaType": _MANIFEST,
            "artifactType": kind.artifact_type,
            "config": _upload_blob(client, config, _EMPTY_CONFIG),
            "layers": [_upload_blob(client, archive, _LAYER) | {"annotations": title}],
        }
        client.upload_manifest(manifest, client.container)


@contextmanager
def downloaded(address: Address, kind: Kind, wanted: str) -> Iterator[dict[str, Path]]:
    """The artifact's files whose names match `wanted`. The block may raise BadArchiveError too."""
    with tempfile.TemporaryDirectory() as scratch:
        archive = Path(scratch, "layer")
        try:
            with _connected(address, kind) as client, archive.open("wb") as file:
                layer = _layer(client, address, kind)
                response = client.get_blob(client.container, layer.digest, stream=True)
                if _save(response, file, layer.size) != layer.digest:
                    raise BadArchiveError("the download was cut off or does not match its digest")
            yield unpack(archive, Path(scratch, "files"), wanted)
        except BadArchiveError as error:
            raise GazeError(
                f"Cannot use {address.reference}: {error}. Nothing here was changed. "
                f"Check the name, or replace it with {kind.push_command}."
            ) from error


@contextmanager
def _connected(address: Address, kind: Kind) -> Iterator["Client"]:
    try:
        import requests

        from gaze.extras.registry.client import Client, explain
    except ImportError as error:
        raise GazeError(
            'A registry needs the registry extra. In a checkout of Gaze: pip install ".[registry]"'
        ) from error
    client = Client(address, kind)
    try:
        with client.session:
            yield client
    # oras raises the last two on an answer that is not what the protocol has.
    except (requests.RequestException, ValueError, AttributeError) as error:
        raise GazeError(explain(error, address)) from None


def _upload_blob(client: "Client", path: Path, media_type: str) -> dict[str, Any]:
    from oras.oci import NewLayer  # type: ignore[import-untyped]

    descriptor: dict[str, Any] = NewLayer(str(path), media_type)
    client.upload_blob(str(path), client.container, descriptor)
    return descriptor


def _layer(client: "Client", address: Address, kind: Kind) -> _Descriptor:
    """Not by oras's `pull`, which checks neither the size nor the digest of what it is sent."""
    url = f"{client.prefix}://{client.container.manifest_url()}"
    response = client.do_request(url, headers={"Accept": ", ".join((_MANIFEST, *_OTHER_MANIFESTS))})
    content = io.BytesIO()
    digest = _save(response, content, limits.MANIFEST_BYTES)
    if address.digest not in (None, digest):
        raise BadArchiveError("its manifest does not match the digest")
    try:
        manifest = msgspec.json.decode(content.getvalue(), type=_Manifest)
    except (ValueError, RecursionError) as error:
        raise BadArchiveError(f"its manifest is damaged ({error})") from error
    if manifest.artifact_type != kind.artifact_type:
        found = manifest.artifact_type[:100] or "missing"
        raise BadArchiveError(f"its artifact type is {found}, not {kind.artifact_type}")
    layer = next((each for each in manifest.layers if each.media_type == _LAYER), None)
    if layer is None:
        raise BadArchiveError(f"it has no {_LAYER} layer")
    if layer.size > limits.ARTIFACT_BYTES:
        raise BadArchiveError(f"it is over {limits.megabytes(limits.ARTIFACT_BYTES)}")
    return layer


def _save(response: "requests.Response", file: BinaryIO, most_bytes: int) -> str:
    """Returns the digest of the body."""
    digest = hashlib.sha256()
    with response:
        for chunk in response.iter_content(64 * 1024):
            if file.tell() + len(chunk) > most_bytes:
                raise BadArchiveError(f"the registry sent more than {most_bytes:,} bytes")
            digest.update(chunk)
            file.write(chunk)
    return f"sha256:{digest.hexdigest()}"
