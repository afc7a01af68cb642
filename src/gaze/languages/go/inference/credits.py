"""Which parts of which sites the values in one assertion pin down, and how tightly."""

from collections.abc import Iterator

from gaze.languages.go.inference.graph import Behind, Graph, History, SiteRef
from gaze.languages.go.inference.looseness import Looseness, last_step, tightest, tolerance
from gaze.languages.go.inference.values import Traces
from gaze.model.code import Part
from gaze.model.taxonomy import EffectType

_STATUS = ("Code", "StatusCode", "Status")


class Seen:
    """What lies behind the values that an assertion judges."""

    def __init__(self, graph: Graph, traces: Traces, ran: History) -> None:
        self._graph = graph
        self._members: dict[str, Looseness] = {}
        self._keys: dict[SiteRef, dict[str, Looseness]] = {}
        self.plain: set[SiteRef] = set()
        """The sites that are reached without decoding anything."""
        for trace in traces:
            history = ran if trace.history is None else trace.history
            behind: Behind = graph.behind(trace.fact, history, trace.everything or ran)
            members = {name: max(trace.looseness, each) for name, each in behind.members.items()}
            tightest(self._members, members)
            for site, each in behind.sites.items():
                tightest(self._keys.setdefault(site, {}), {trace.key: max(trace.looseness, each)})
            self.plain.update(() if trace.unwrapped else behind.sites)

    def parts(self) -> Iterator[tuple[SiteRef, bool, frozenset[str] | None]]:
        """Each site with whether the check is shallow, and of which parts; None for all."""
        for site, keys in self._keys.items():
            effect, place = self._graph.described[site]
            groups: dict[bool, set[str]] = {}
            for part in place.parts:
                if (looseness := self._looseness(site, part, keys)) is not None:
                    bearable = max(
                        tolerance(effect, part, bool(place.via)), self._graph.bears(site, part)
                    )
                    groups.setdefault(looseness > bearable, set()).add(part.name)
            for is_shallow, names in groups.items():
                yield site, is_shallow, None if len(names) == len(place.parts) else frozenset(names)

    def _looseness(self, site: SiteRef, part: Part, keys: dict[str, Looseness]) -> Looseness | None:
        effect, place = self._graph.described[site]
        step, best = last_step(part), min(keys.values())
        if effect.type is EffectType.HTTP_RESPONSE_WRITE:
            return min((keys[key] for key in keys if _shows(key, effect.target)), default=None)
        if effect.type is EffectType.RETURN_VALUE and part.name != effect.target:
            if step in self._graph.field_names and "[" not in part.name.rpartition(".")[2]:
                field = self._members.get(step)
                return None if field is None else max(best, field)
            return min((keys[key] for key in ("", step) if key in keys), default=None)
        # That a stand-in was called is a loose way here; its arguments are tight ones.
        given = self._graph.arguments.get((site.function.file, place.line), [])
        numbered = [f"#{n}" for n, each in enumerate(given) if part.name.startswith(each)]
        fields = [step] if part.name not in given and step in self._graph.field_names else []
        wanted = [self._members.get(each, Looseness.SHAPE) for each in numbered[:1] + fields]
        return min(best, max(wanted, default=best))


def _shows(key: str, target: str) -> bool:
    """Whether what a test reads of a response, by its field or a header's name, is the target."""
    kind, _, header = target.partition(" ")
    if kind == "header":
        return key.lower() == header.rpartition(".")[2].lower()
    return key in _STATUS if kind == "status" else key in ("", "Body")
