"""Packs files into a gzipped tar, and unpacks one that cannot be trusted."""

import gzip
import re
import shutil
import tarfile
import zlib
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from gaze.project import limits

_LARGEST_READ = limits.MEGABYTE


class BadArchiveError(Exception):
    """The message says what is wrong with it."""


class _BoundedGzip(gzip.GzipFile):
    """tarfile reads a header into memory at whatever size it claims, and skips what it is told."""

    def read(self, size: int | None = -1) -> bytes:
        if size is None or not 0 <= size <= _LARGEST_READ:
            raise BadArchiveError("its archive has a header of an impossible size")
        _require_room(self.tell())
        return super().read(size)


def pack(files: Mapping[str, Path], archive: Path) -> None:
    """With no times or owners, so that the registry stores the same files only once."""
    with (
        archive.open("wb") as raw,
        gzip.GzipFile("", "wb", 6, raw, mtime=0) as zipped,
        tarfile.open(fileobj=zipped, mode="w") as tar,
    ):
        for name, path in files.items():
            with path.open("rb") as file:
                member = tarfile.TarInfo(name)
                member.size = tar.gettarinfo(fileobj=file).size
                tar.addfile(member, file)


def unpack(archive: Path, folder: Path, wanted: str) -> dict[str, Path]:
    """Write the files whose names match `wanted` in `folder`, and return them in their order."""
    try:
        with _BoundedGzip(archive) as zipped, tarfile.open(fileobj=zipped, mode="r:") as tar:
            files = _write_members(tar, folder, wanted)
            while zipped.read(_LARGEST_READ):  # The checksum is at the very end.
                pass
    except (
        tarfile.TarError,
        gzip.BadGzipFile,
        zlib.error,
        EOFError,
        ValueError,
        IndexError,
        RecursionError,
    ) as error:
        raise BadArchiveError(f"its archive is damaged ({error})") from error
    return files


def _write_members(tar: tarfile.TarFile, folder: Path, wanted: str) -> dict[str, Path]:
    files = {}
    for number, member in enumerate(tar, 1):
        if number > limits.UNPACKED_FILES:
            raise BadArchiveError(f"it holds over {limits.UNPACKED_FILES:,} files")
        name = _checked_name(member)
        content = tar.extractfile(member) if re.fullmatch(wanted, name, re.ASCII) else None
        if content:
            files[name] = folder / name
            files[name].parent.mkdir(parents=True, exist_ok=True)
            with content, files[name].open("wb") as file:
                shutil.copyfileobj(content, file)
    return files


def _checked_name(member: tarfile.TarInfo) -> str:
    path, shown = PurePosixPath(member.name), repr(member.name[:100])
    if path.is_absolute() or ".." in path.parts:
        raise BadArchiveError(f"its file {shown} would lie outside the folder")
    if member.issparse() or not (member.isfile() or member.isdir()):
        raise BadArchiveError(f"its entry {shown} is not a plain file")
    if not 0 <= member.size <= limits.REPORT_BYTES:
        raise BadArchiveError(f"its file {shown} is over {limits.megabytes(limits.REPORT_BYTES)}")
    _require_room(member.offset_data + member.size)
    return str(path)


def _require_room(position: int) -> None:
    if position > limits.UNPACKED_BYTES:
        raise BadArchiveError(f"it unpacks to over {limits.megabytes(limits.UNPACKED_BYTES)}")
