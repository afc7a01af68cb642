"""Keeps passwords out of what Gaze prints, stores and uploads.

A secret is known by where it stands: in a URL, or under a name such as `DB_PASSWORD` or `--token`,
in the environment or the settings. It is then hidden wherever else it turns up.
"""

import json
import os
import re
import shlex
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar
from urllib.parse import quote, quote_plus, unquote

from msgspec import Struct, structs

from gaze.model.settings import Settings

HIDDEN = "***"

_Report = TypeVar("_Report", bound=Struct)
# The fields of a report that can quote a run. The others come from the sources, which they match.
_QUOTING_FIELDS = frozenset({"narrowed_by", "message", "reason", "missed"})

_PASSWORD_NAME = re.compile(
    r"(password|passwd|passphrase|secrets?|token|credentials?|apikey|_pwd|_pass|_pw)\d*_"
)
# `SORT_KEY=name` is no secret, so under these names a value must look like one.
_KEY_NAME = re.compile(r"_(key|auth|authorization|pat|salt|cookie|webhook|sig|signature)_")
_NAME_OF_SOMETHING_ELSE = re.compile(
    r"^_(no|skip|with|use)_|_(file|path|dir|sock|id|name|user|type|mode|length|ttl|header)_$"
)
# These tell nobody anything, and hiding them everywhere would spoil `test_backend[postgres]`.
_WELL_KNOWN = re.compile(
    r"(?i)test(ing)?|pass(word|wd)?|secret|token|admin|root|user|guest|changeme|example|dummy|fake"
    r"|default|local|postgres(ql)?|mysql|mariadb|redis|mongo(db)?|rabbitmq|django|true|false|none"
    r"|null|.{,3}|\d{,5}"
)
_URL_PASSWORD = re.compile(r"""(://[^\s/:@]*+:)([^\s/"']+)(?=@)""")
_PASSWORD_BEFORE_HOST = re.compile(
    r"://[^\s/:@]*+:(?!\d+/)((?:(?!://)\S)+)@"  # People leave `/` and `@` unescaped.
    r"|://([\w-]{16,})@"  # A token in place of the user.
    r"|(?<![^\s=])\w++:(?!//)(\S+)@(?:tcp|unix)?[(/]"  # Go's MySQL driver.
)
_NAMED_VALUE = re.compile(
    r"""(?<![\w.-])(?=([\w.-]++)(?:=|["']:\s*|:\s+)(?:Bearer |Basic )?"""
    r"""(?:"([^"]+)"|'([^']+)'|([^\s&;"']+)))"""
)
_ELLIPSIS = "..."
_SHORTEST_PIECE = 4


def hide_secrets(settings: Settings, *arguments: str) -> Callable[[str], str]:
    """A function that puts `***` for each secret in a text. `arguments` may hold further ones."""
    found = set(_secrets(settings, arguments))
    telling = {value for _, value in found if not _WELL_KNOWN.fullmatch(value)}
    spellings = sorted({each for value in telling for each in _spellings(value)}, key=_longest)
    anywhere = re.compile("|".join(map(_standing_alone, spellings)) or "(?!)")
    in_place = [
        re.compile(rf"({before}){re.escape(value)}(?!\w)")
        for before, value in sorted(found)
        if value not in telling or value.isalpha()
    ]

    def hide(text: str) -> str:
        text = anywhere.sub(HIDDEN, text)
        for pattern in in_place:
            text = pattern.sub(rf"\1{HIDDEN}", text)
        if "@" in text:  # The tests may have read a URL from a file that Gaze knows nothing of.
            text = _URL_PASSWORD.sub(_without_password, text)
        return _without_pieces(text, spellings) if _ELLIPSIS in text else text

    return hide


def without_secrets(report: _Report, hide: Callable[[str], str]) -> _Report:
    """Names of tests are hidden earlier, as they are collected, since the cache keeps them too."""
    hide = cache(hide)

    def cleaned(value: Any, field: str) -> Any:
        if isinstance(value, str):
            is_path = field == "narrowed_by" and not value.startswith("--")
            return hide(value) if field in _QUOTING_FIELDS and not is_path else value
        if isinstance(value, tuple):
            return tuple(cleaned(each, field) for each in value)
        if isinstance(value, Struct):
            changes = {
                name: cleaned(each, name)
                for name, each in structs.asdict(value).items()
                if each and (name in _QUOTING_FIELDS or isinstance(each, (tuple, Struct)))
            }
            return structs.replace(value, **changes)
        return value

    whole: _Report = cleaned(report, "")
    return whole


def _secrets(settings: Settings, arguments: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    """Each with a pattern for what stands before it."""
    run = settings.run
    words = [*arguments, *run.test_args, run.test_command or ""]
    for command in [word for word in words if " " in word]:
        with suppress(ValueError):
            words += shlex.split(command)
    texts = [*words, *os.environ.values(), run.scheduler or "", settings.ai.endpoint or ""]
    named = [(name, value) for name, value in os.environ.items() if name != "PWD"]
    for word, following in zip(words, [*words[1:], ""], strict=True):
        if re.fullmatch(r"-[\w.-]+", word) and not following.startswith("-"):
            named.append((word, following))
        elif assignment := re.fullmatch(r"(-[\w.-]+|\w+(?==\S+$))=(.+)", word, re.DOTALL):
            named.append((assignment[1], assignment[2]))
    for text in texts:
        named += [(name, "".join(value)) for name, *value in _NAMED_VALUE.findall(text)]
        for groups in _PASSWORD_BEFORE_HOST.findall(text):
            yield r":(?=\S*@)", "".join(groups)
    for name, value in named:
        if _is_secret(name, value):
            yield rf"""{re.escape(name)}["']?[=: ]+["']?""", value.strip()


def _is_secret(name: str, value: str) -> bool:
    words = "_" + "_".join(re.findall(r"[A-Z]?[a-z\d]+|[A-Z\d]+(?![a-z])", name)).lower() + "_"
    if not value.strip() or (value.startswith("$") and value[1:].strip("{}") in os.environ):
        return False
    if _NAME_OF_SOMETHING_ELSE.search(words) or ("/" in value and os.path.lexists(value)):
        return False
    if _PASSWORD_NAME.search(words):
        return True
    looks_random = len(value) >= 8 and not re.fullmatch(r"[a-z_.-]+|[A-Z_]+", value)
    return looks_random and bool(_KEY_NAME.search(words))


def _spellings(value: str) -> set[str]:
    """As pytest, Go, a shell, a URL and a quoted message write it."""
    plain = {value, unquote(value), *(line for line in value.splitlines() if len(line) >= 16)}
    spellings = set(plain)
    for text in plain:
        raw = text.encode(errors="surrogateescape")
        spellings |= {text.encode("unicode_escape").decode(), repr(raw)[2:-1], repr(text)[1:-1]}
        spellings |= {json.dumps(text)[1:-1], json.dumps(text, ensure_ascii=False)[1:-1]}
        spellings |= {quote(raw), quote(raw, safe=""), quote_plus(raw)}
        spellings |= {re.sub(r"\s", "_", text), text.replace("'", "'\"'\"'")}
    return spellings


def _longest(text: str) -> tuple[int, str]:
    return -len(text), text


def _standing_alone(spelling: str) -> str:
    """A password that is a word, such as `shop`, leaves `shop/cart.py` and `test_shop` alone."""
    if len(spelling) < 12 and re.fullmatch(r"[A-Za-z][a-z_]*|\d+", spelling):
        return rf"(?<!\w){spelling}(?![\w/]|\.\w)"
    return re.escape(spelling)


def _without_password(url: re.Match[str]) -> str:
    return url[0] if _WELL_KNOWN.fullmatch(url[2]) else url[1] + HIDDEN


def _without_pieces(text: str, spellings: list[str]) -> str:
    """pytest shortens a long value to its two ends, and may cut through a secret."""
    for spelling in spellings:
        if spelling[:_SHORTEST_PIECE] in text or spelling[-_SHORTEST_PIECE:] in text:
            for size in range(min(len(spelling), 240), _SHORTEST_PIECE - 1, -1):
                text = text.replace(spelling[:size] + _ELLIPSIS, HIDDEN + _ELLIPSIS)
                text = text.replace(_ELLIPSIS + spelling[-size:], _ELLIPSIS + HIDDEN)
    return text
