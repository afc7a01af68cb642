"""The YAML documents of a reports folder: one for each mutant, and an index."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import cache
from hashlib import sha256
from pathlib import Path

from msgspec import Struct

from gaze.model.mutation_report import MutantReport, MutationReport
from gaze.model.taxonomy import Status

_SKIPPED = 2
_CODES = {
    Status.KILLED: 0,
    Status.SURVIVED: 1,
    Status.TIMEOUT: 3,
    Status.ERROR: 4,
    Status.NOT_COVERED: 5,
}
_OPERATOR_VERSION = 1


class File(Struct):
    shortpath: str
    fullpath: str
    hash: str


class Source(Struct):
    origin: File
    test: File | None
    package: str


class Mutation(Struct, omit_defaults=True):
    mutationid: str
    status: int
    err: str | None = None


class OperatorResult(Struct):
    name: str
    version: int
    mutations: list[Mutation]


class Document(Struct):
    source: Source
    result: list[OperatorResult]
    diff: str | None


def document_name(mutant: MutantReport) -> str:
    return sha256(ascii(mutant.id).encode()).hexdigest()[:16] + ".yaml"


def documents_of(report: MutationReport, root: Path) -> dict[str, Document]:
    """By file name."""
    source_of = cache(lambda file: _source(root, file))
    return {
        document_name(mutant): Document(source_of(mutant.file), [_result(mutant)], _diff(mutant))
        for mutant in report.mutants
    }


def index_of(documents: Mapping[str, Document]) -> dict[str, object]:
    counts: Counter[int] = Counter()
    names: defaultdict[str, defaultdict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for name, document in sorted(documents.items()):
        for result in document.result:
            counts.update(mutation.status for mutation in result.mutations)
            names[document.source.origin.hash][result.name].append(name)
    return {
        "total_mutations": counts.total(),
        "killed_mutations": counts[_CODES[Status.KILLED]],
        "survived_mutations": counts[_CODES[Status.SURVIVED]],
        "failed_mutations": counts[_CODES[Status.ERROR]] + counts[_CODES[Status.TIMEOUT]],
        "ignored_mutations": counts[_SKIPPED],
        "not_covered_mutations": counts[_CODES[Status.NOT_COVERED]],
        # Ours: the score needs the two kinds of `failed_mutations` apart.
        "error_mutations": counts[_CODES[Status.ERROR]],
        "timeout_mutations": counts[_CODES[Status.TIMEOUT]],
        "result": [
            {
                "source_hex": source,
                "mutations": [
                    {"mutation_name": operator, "mutation_reports": reports}
                    for operator, reports in sorted(by_operator.items())
                ],
            }
            for source, by_operator in sorted(names.items())
        ],
    }


def _result(mutant: MutantReport) -> OperatorResult:
    error = mutant.reason if mutant.status in (Status.ERROR, Status.TIMEOUT) else None
    mutation = Mutation(mutant.id, _CODES[mutant.status], error)
    return OperatorResult(mutant.operator, _OPERATOR_VERSION, [mutation])


def _diff(mutant: MutantReport) -> str | None:
    return None if mutant.status is Status.KILLED else mutant.diff


def _source(root: Path, file: str) -> Source:
    from gaze.languages.go.source import parse, text

    top_level = parse((root / file).read_bytes()).named_children
    clauses = (each.named_children[-1] for each in top_level if each.type == "package_clause")
    test = file.removesuffix(".go") + "_test.go"
    beside = _file(root, test) if (root / test).is_file() else None
    return Source(_file(root, file), beside, text(next(clauses, None)))


def _file(root: Path, file: str) -> File:
    return File(file, str(root / file), sha256((root / file).read_bytes()).hexdigest())
