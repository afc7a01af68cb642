"""The words in names and documentation that promise, or disown, types of effect."""

import re
from functools import lru_cache

from gaze.model.taxonomy import EffectType as Type

_RESULT = frozenset({Type.RETURN_VALUE})
_ERROR = frozenset({Type.ERROR_RETURN})
_OUTCOME = _RESULT | _ERROR
_MUTATION = frozenset({Type.RECEIVER_MUTATION, Type.POINTER_ARG_MUTATION})
_COLLECTION = frozenset({Type.SLICE_MUTATION, Type.MAP_MUTATION, Type.CONTAINER_MUTATION})
_STREAM = frozenset({Type.WRITER_OUTPUT, Type.HTTP_RESPONSE_WRITE, Type.STREAM_OUTPUT})
_STORAGE = frozenset({Type.FILE_SYSTEM_WRITE, Type.DATABASE_WRITE})
_REMOVAL = _COLLECTION | {Type.RECEIVER_MUTATION, Type.FILE_SYSTEM_DELETE, Type.DATABASE_WRITE}
_CHANGE = _MUTATION | _COLLECTION | {Type.GLOBAL_MUTATION}

CONSOLE = frozenset({Type.STDOUT_WRITE, Type.STDERR_WRITE})
YIELDS = frozenset({Type.GENERATOR_YIELD, Type.ASYNC_GENERATOR_YIELD})
DURABLE = _STREAM | _STORAGE | _COLLECTION | {
    Type.POINTER_ARG_MUTATION,
    Type.FILE_SYSTEM_DELETE,
    Type.FILE_SYSTEM_META,
    Type.DATABASE_TRANSACTION,
    Type.DESCRIPTOR_EFFECT,
}  # fmt: skip
MACHINERY = {
    Type.LOG_WRITE: "logging",
    Type.MUTEX_OP: "locking",
    Type.WAIT_GROUP_OP: "waiting for threads",
    Type.GOROUTINE_SPAWN: "starting concurrent work",
    Type.SYNC_POOL_OP: "pooling",
    Type.TIME_DEPENDENCY: "reading the clock",
}


def _table(*rows: tuple[str, frozenset[Type]]) -> dict[str, frozenset[Type]]:
    return {word: types for words, types in rows for word in words.split()}


NAME_PREFIXES = _table(
    ("get fetch load read compute analyze classify parse build new", _OUTCOME),
    ("handle process", frozenset(Type)),
    ("save update", _MUTATION | _STORAGE | _ERROR),
    ("write", _MUTATION | _STORAGE | _STREAM | _ERROR),
    ("set", _MUTATION | _ERROR),
    ("delete remove", _REMOVAL | _ERROR),
    ("create", _OUTCOME | _STORAGE),
    ("open", _OUTCOME | {Type.FILE_SYSTEM_WRITE}),
    ("close", _ERROR | {Type.CHANNEL_CLOSE, Type.RESOURCE_MANAGEMENT}),
    ("start", _ERROR | {Type.GOROUTINE_SPAWN}),
    ("stop", _ERROR | {Type.CONTEXT_CANCELLATION}),
)
DOC_KEYWORDS = _table(
    ("return returns loads", _OUTCOME),
    ("raise raises", _ERROR),
    ("yield yields", YIELDS),
    ("mutates", _CHANGE),
    ("modifies updates", _CHANGE | {Type.DATABASE_WRITE}),
    ("sets", _MUTATION | {Type.ENV_VAR_MUTATION, Type.GLOBAL_MUTATION}),
    ("creates", _RESULT | _STORAGE),
    ("deletes removes", _REMOVAL),
    ("writes", _MUTATION | _STREAM | _STORAGE | CONSOLE),
    ("persists stores saves", _MUTATION | _STORAGE),
)
DIAGNOSTIC_PREFIXES = frozenset({"log", "debug", "trace", "print"})
DIAGNOSTIC_KEYWORDS = frozenset({"logs", "prints", "traces", "debugs"})
PRINTING_WORDS = frozenset(
    {
        "print",
        "prints",
        "echo",
        "echoes",
        "show",
        "shows",
        "display",
        "displays",
        "stdout",
        "stderr",
    }
)

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


@lru_cache(maxsize=256)
def words(text: str) -> tuple[str, ...]:
    """The whole words of prose, `snake_case` or `camelCase`, in lower case."""
    return tuple(word.lower() for word in _WORD.findall(text))
