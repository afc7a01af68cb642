"""Everything that can be learned about a Go project without running it."""

from collections.abc import Iterator, Sequence
from functools import partial

from tree_sitter import Node

from gaze.languages.classification import Detected, classified
from gaze.languages.go.complexity import complexity
from gaze.languages.go.directives import Directives
from gaze.languages.go.effects.detect import Detector
from gaze.languages.go.functions import Declaration
from gaze.languages.go.layout import Layout
from gaze.languages.go.outline import Declared, File, doc_comment, outline
from gaze.languages.go.signals import Signals
from gaze.languages.go.signatures import is_exported, part
from gaze.languages.go.source import SourceCache, first_line, last_line, text
from gaze.languages.spreading import spread
from gaze.model.code import Analysis, Effect, Function
from gaze.model.settings import Thresholds
from gaze.project.digests import code_digest
from gaze.project.documents import Mentions


def analyze(
    files: Sequence[str],
    layout: Layout,
    sources: SourceCache,
    mentions: Mentions,
    thresholds: Thresholds,
    with_probes: bool,
) -> list[Analysis]:
    """The functions of each file, with their classified effects. Other sources give signals."""
    outlines = outline(layout, sources)
    signals, parsed = Signals(outlines, mentions), {each.source.file: each for each in outlines}

    def of_file(file: str) -> Analysis:
        # A detector for each: how far it follows a recursion depends on where it began.
        found = _detected(parsed[file], Detector(), signals, with_probes) if file in parsed else ()
        return Analysis(classified(found, thresholds), sources.diagnostics_of([file]))

    return spread(of_file, sources.sizes(files), Analysis)


def _detected(
    file: File, detector: Detector, signals: Signals, with_probes: bool
) -> Iterator[Detected]:
    directives = Directives(file.source)
    for declaration in file.declarations:
        line, end = first_line(declaration.node), last_line(declaration.node)
        comments = [each.strip() for each in doc_comment(declaration.node)]
        if directives.ignores_function(line, end) or "//gocyclo:ignore" in comments:
            continue
        effects = detector.effects(Declared(declaration.node, file), directives, with_probes)
        function = _described(declaration, file, effects)
        yield Detected(function, directives, partial(signals.facts, declaration, file))


def _package_name(root: Node) -> str:
    clauses = (node for node in root.named_children if node.type == "package_clause")
    return next((text(clause.named_child(0)) for clause in clauses), "")


def _described(declaration: Declaration, file: File, effects: list[Effect]) -> Function:
    node, raw = declaration.node, file.source.raw
    body = part(node, "body")
    signature = raw[node.start_byte : body.start_byte].decode(errors="replace")
    return Function(
        language="go",
        file=file.source.file,
        name=declaration.name,
        short_name=declaration.short_name,
        receiver=declaration.receiver,
        package=file.package.import_path,
        package_name=_package_name(file.source.root),
        signature=" ".join(signature.split()),
        public=is_exported(declaration.short_name),
        line=first_line(node),
        column=node.start_point[1] + 1,
        end_line=last_line(node),
        body_lines=[(first_line(body), last_line(body))],
        complexity=complexity(node),
        effects=effects,
        digest=code_digest(raw[body.start_byte : body.end_byte]),
    )
