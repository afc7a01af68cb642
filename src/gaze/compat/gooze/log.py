"""The log file of a `gooze` command."""

import gzip
import logging
import re
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from logging.handlers import RotatingFileHandler
from pathlib import Path

from gaze.compat.gooze.settings import Log
from gaze.model.errors import GazeError
from gaze.model.mutation_report import MutationReport
from gaze.report.terminal import printable

_MEGABYTE = 1024 * 1024
_SECONDS_IN_A_DAY = 24 * 60 * 60


@contextmanager
def open_log(settings: Log, command: str) -> Iterator[logging.Logger]:
    path = settings.path
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if settings.max_age:
            _remove_aged(settings)
        handler = RotatingFileHandler(
            path,
            maxBytes=settings.max_size * _MEGABYTE,
            backupCount=settings.max_backups,
            encoding="utf-8",
        )
    except OSError as error:
        raise GazeError(
            f"cannot write the log {path}: {error.strerror}; name another with --log-output"
        ) from error
    if settings.compress:
        handler.namer, handler.rotator = "{}.gz".format, _compress
    handler.setFormatter(logging.Formatter("%(asctime)s %(levelname)s %(message)s"))
    log = logging.Logger("gooze", _level(settings))
    log.addHandler(handler)
    with closing(handler):
        log.info("started %s", command)
        try:
            yield log
        except GazeError as error:
            log.error(printable(str(error)))
            raise


def log_report(log: logging.Logger, report: MutationReport) -> None:
    for each in report.mutants:
        log.debug(printable(f"{each.file}:{each.line} {each.id} {each.description}: {each.status}"))
    for note in report.diagnostics:
        level = logging.WARNING if note.unmeasured else logging.INFO
        log.log(level, printable(f"{note.file or '.'}: {note.message}"))
    for gate in report.gates:
        log.info(printable(gate.message))
    summary = report.summary
    log.info("%d of %d mutants killed; score %s", summary.killed, summary.total, summary.score)


def _remove_aged(settings: Log) -> None:
    """Only the names that rotation itself would write over."""
    oldest_kept = time.time() - settings.max_age * _SECONDS_IN_A_DAY
    rotated = re.compile(rf"{re.escape(settings.path.name)}\.([1-9]\d*)(\.gz)?")
    for file in settings.path.parent.iterdir():
        match = rotated.fullmatch(file.name)
        if match and int(match[1]) <= settings.max_backups and file.lstat().st_mtime < oldest_kept:
            file.unlink(missing_ok=True)


def _compress(log: str, rotated: str) -> None:
    Path(rotated).write_bytes(gzip.compress(Path(log).read_bytes()))
    Path(log).unlink()


def _level(settings: Log) -> int:
    if settings.verbose:
        return logging.DEBUG
    if isinstance(settings.level, int):
        # Go's slog has info at 0 and a level every 4; Python has it at 20 and one every 10.
        return max(logging.DEBUG, logging.INFO + settings.level * 10 // 4)
    return logging.getLevelNamesMapping()[settings.level.upper()]
