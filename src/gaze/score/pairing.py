"""Finds each function's entry in a baseline, across renames and moves."""

import difflib
import math
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence

from msgspec import structs

from gaze.model.baseline import Entry

_Key = Callable[[Entry, str], Hashable]
"""From an entry and its present file. None pairs with nothing."""

_DISTINCTION = re.compile(r"(\.(getter|setter|deleter))?(#\d+)?$")


def pair_up(before: Sequence[Entry], now: Sequence[Entry]) -> dict[int, int]:
    """For positions in `now`, positions in `before`. The surest signs are tried first."""
    pairs = _Pairs(before, now)
    # Adding a definition of the same name renumbers the others.
    pairs.join(lambda e, file: (file, _plain(e), e.digest) if e.digest else None)
    pairs.join(lambda e, file: (file, e.function), in_order=True)
    pairs.join(lambda e, _: (e.function, e.digest) if e.digest else None)
    pairs.follow_files()
    pairs.join(lambda e, file: (file, e.function))
    pairs.join(lambda e, file: (posixpath.basename(file), e.function))
    loose: list[_Key] = [
        lambda e, file: (file, e.digest) if e.digest else None,
        lambda e, _: e.function,
        lambda e, _: e.digest or None,
        lambda e, file: (file, _short(e)),
    ]
    for key in loose:
        pairs.join(key)
    pairs.join_to_strictest(loose)
    pairs.join_lookalikes()
    return pairs.found


def in_our_terms(foreign: Sequence[Entry], ours: Sequence[Entry]) -> list[Entry]:
    """Other tools start paths elsewhere, and do not qualify nested functions or accessors."""
    names: defaultdict[str, set[str]] = defaultdict(set)
    for entry in foreign:
        names[entry.file].add(entry.function)
    files = {file: _our_file(file, names[file], ours) for file in names}
    moved = [structs.replace(entry, file=files[entry.file]) for entry in foreign]
    pairs = _Pairs(moved, ours)
    pairs.join(lambda e, file: (file, _plain(e)), in_order=True)
    pairs.join(lambda e, file: (file, _short(e)), in_order=True)
    for new, old in pairs.found.items():
        moved[old] = structs.replace(moved[old], function=ours[new].function)
    return moved


def _our_file(path: str, names: set[str], ours: Sequence[Entry]) -> str:
    end = "/" + posixpath.normpath(path.replace("\\", "/"))
    shared: dict[str, int] = defaultdict(int)
    for entry in ours:
        if end.endswith("/" + entry.file) or ("/" + entry.file).endswith(end):
            shared[entry.file] += _plain(entry) in names
    return max(
        shared, key=lambda file: (shared[file], min(len(file), len(end)), -len(file)), default=path
    )


def _plain(entry: Entry) -> str:
    return _DISTINCTION.sub("", entry.function, count=1)


def _short(entry: Entry) -> str:
    return _plain(entry).rpartition(".")[2]


def _same_effects(before: Entry, now: Entry) -> int:
    """Their number, if the function still has an effect of each type that it had."""
    old, new = (
        Counter(key.partition(" ")[0] for key in (each.effects or each.checked if each else ()))
        for each in (before.proved or before.inferred, now.proved or now.inferred)
    )
    return old.total() if old <= new else 0


class _Pairs:
    def __init__(self, before: Sequence[Entry], now: Sequence[Entry]) -> None:
        self._before, self._now = before, now
        self._moves: dict[str, str] = {}
        self.found: dict[int, int] = {}

    def join(self, key: _Key, *, in_order: bool = False) -> None:
        """Pair those that are alone with their key, or with `in_order` all that share one."""
        for olds, news in self._groups(key, self._free()):
            if in_order or len(olds) == len(news) == 1:
                # Surplus entries come first: they are overload stubs, which gaze-py lists.
                self.found.update(zip(news, olds[-len(news) :], strict=False))

    def join_to_strictest(self, keys: Iterable[_Key]) -> None:
        """Where several entries fit, the lowest score counts, so that doubt hides no regression."""
        free = self._free()
        for key in keys:
            for olds, news in self._groups(key, free):
                self.found.update(dict.fromkeys(news, min(olds, key=self._leniency)))

    def join_lookalikes(self) -> None:
        """Name and body both changed. Taken for new, it could lose its checks unseen."""
        free, candidates = self._free(), []
        for new, entry in enumerate(self._now):
            for old in free if new not in self.found else ():
                earlier = self._before[old]
                stayed = self._moves.get(earlier.file, earlier.file) == entry.file
                signs = stayed + (earlier.complexity == entry.complexity)
                # One effect in common, such as a result, says little.
                if (stayed or self.found) and signs + min(2, _same_effects(earlier, entry)) >= 3:
                    names = difflib.SequenceMatcher(None, earlier.function, entry.function)
                    candidates.append((-signs, -names.ratio(), old, new))
        taken = set()
        for *_, old, new in sorted(candidates):
            if old not in taken and new not in self.found:
                self.found[new] = old
                taken.add(old)

    def follow_files(self) -> None:
        """A file whose known functions all went to one other file has moved there."""
        went = defaultdict(set)
        for new, old in self.found.items():
            went[self._before[old].file].add(self._now[new].file)
        self._moves = {file: min(places) for file, places in went.items() if len(places) == 1}

    def _leniency(self, old: int) -> tuple[float, float]:
        entry = self._before[old]
        contract = entry.proved or entry.inferred
        return entry.crap or math.inf, (contract.gaze_crap if contract else None) or math.inf

    def _free(self) -> list[int]:
        return sorted(set(range(len(self._before))) - set(self.found.values()))

    def _groups(self, key: _Key, free: Sequence[int]) -> Iterator[tuple[list[int], list[int]]]:
        olds, news = defaultdict(list), defaultdict(list)
        for old in free:
            entry = self._before[old]
            olds[key(entry, self._moves.get(entry.file, entry.file))].append(old)
        for new, entry in enumerate(self._now):
            if new not in self.found:
                news[key(entry, entry.file)].append(new)
        return ((olds[each], news[each]) for each in news if each is not None and each in olds)
