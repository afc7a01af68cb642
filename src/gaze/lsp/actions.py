"""The code actions. Each is a command, so that nothing runs until the user picks one."""

from collections.abc import Iterator, Sequence

from lsprotocol import types

from gaze.lsp.marks import Mark, diagnostic
from gaze.lsp.permission import is_allowed
from gaze.lsp.session import Session
from gaze.report.terminal import printable

FIX = "gaze.fix"
ALLOW = "gaze.allowTests"
FORBID = "gaze.forbidTests"
PROVE = "gaze.prove"
CANCEL = "gaze.cancel"


def code_actions(
    session: Session, marks: Sequence[Mark], params: types.CodeActionParams
) -> Iterator[types.CodeAction]:
    """`marks` are those on the chosen lines."""
    uri, only = params.text_document.uri, params.context.only
    gaps = {(mark.effect.id, mark.site.line): mark for mark in marks if mark.misses}
    allowed = is_allowed(session.root)
    if allowed and (not only or types.CodeActionKind.QuickFix in only):
        yield from (_fix(uri, mark) for mark in gaps.values())
    # An editor asks for `only` some kinds when it is about to apply them unseen, as on saving,
    # which settings in a repository can make it do.
    is_asked = params.context.trigger_kind != types.CodeActionTriggerKind.Automatic
    if only or not (gaps or is_asked):
        return
    if not allowed:
        yield _action("Gaze: run this project's tests, now and on every save", ALLOW, uri)
    elif is_asked:
        if session.runs.is_busy:
            yield _action("Gaze: cancel the run", CANCEL, uri)
        else:
            yield _action("Gaze: prove what changed", PROVE, uri)
        yield _action("Gaze: stop running this project's tests", FORBID, uri)


def _fix(uri: str, mark: Mark) -> types.CodeAction:
    # An edit may have renumbered the sites.
    site = "" if mark.is_edited else mark.site.id
    title = printable(f"Gaze: write an assertion that {mark.subject}")
    action = _action(title, FIX, uri, mark.function.name, mark.effect.id, site)
    action.kind, action.diagnostics = types.CodeActionKind.QuickFix, [diagnostic(mark)]
    return action


def _action(title: str, command: str, *arguments: str) -> types.CodeAction:
    return types.CodeAction(title, command=types.Command(title, command, arguments=arguments))
