"""`gaze lsp`: hands each of the editor's messages to the session of its file's project."""

import asyncio
import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from lsprotocol import types
from pygls.exceptions import JsonRpcInvalidParams
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from gaze import __version__
from gaze.lsp import actions, permission
from gaze.lsp.documents import Document
from gaze.lsp.marks import hover_text
from gaze.lsp.messages import Close
from gaze.lsp.results import project_around
from gaze.lsp.session import Session
from gaze.model.errors import GazeError

_SECONDS_BETWEEN_LOOKS = 1
_SECONDS_OF_TYPING = 0.1


class _Place(NamedTuple):
    session: Session
    file: str


class Server(LanguageServer):
    def __init__(self) -> None:
        # Whole texts, since pygls applies a partial change as if a form feed ended a line.
        super().__init__("gaze", __version__, types.TextDocumentSyncKind.Full)
        self.sessions: dict[Path, Session] = {}
        self.places: dict[str, _Place] = {}
        """Of the open files, by URI, the one in use last."""
        self.typing: dict[str, asyncio.TimerHandle] = {}

    def locate(self, uri: str) -> _Place | None:
        if not (place := self.places.pop(uri, None)):
            if not (named := to_fs_path(uri)):
                return None
            path = Path(os.path.realpath(named))
            root = project_around(path, self._folder_of(path))
            if root not in self.sessions:
                self.sessions[root] = Session(self, root)
                _watch(self.sessions[root])
            place = _Place(self.sessions[root], path.relative_to(root).as_posix())
        self.places[uri] = place
        return place

    def take_text(self, uri: str) -> _Place | None:
        if place := self.locate(uri):
            held = self.workspace.get_text_document(uri)
            place.session.show(
                place.file, Document(uri, held.source, held.version, held.position_codec)
            )
        return place

    def _folder_of(self, path: Path) -> Path | None:
        uris = (*self.workspace.folders, self.workspace.root_uri or "")
        folders = (Path(os.path.realpath(each)) for each in map(to_fs_path, uris) if each)
        return next(filter(path.is_relative_to, folders), None)


def _watch(session: Session) -> None:
    """For the results of a run in a terminal. Editors do not watch a folder that git ignores."""
    asyncio.get_running_loop().call_later(_SECONDS_BETWEEN_LOOKS, _watch, session)
    session.refresh()


def _opened(ls: Server, params: types.DidOpenTextDocumentParams) -> None:
    if place := ls.take_text(params.text_document.uri):
        place.session.publish(place.file)


def _changed(ls: Server, params: types.DidChangeTextDocumentParams) -> None:
    uri = params.text_document.uri
    if place := ls.take_text(uri):
        if waiting := ls.typing.get(uri):
            waiting.cancel()
        later = asyncio.get_running_loop().call_later
        ls.typing[uri] = later(_SECONDS_OF_TYPING, place.session.publish, place.file)


def _saved(ls: Server, params: types.DidSaveTextDocumentParams) -> None:
    if place := ls.locate(params.text_document.uri):
        place.session.saved()


def _closed(ls: Server, params: types.DidCloseTextDocumentParams) -> None:
    if place := ls.places.pop(params.text_document.uri, None):
        place.session.close(place.file)


def _hover(ls: Server, params: types.HoverParams) -> types.Hover | None:
    if not (place := ls.locate(params.text_document.uri)):
        return None
    marks, at = place.session.marks(place.file), params.position
    found = [mark for mark in marks if mark.range.start <= at < mark.range.end]
    if not found:
        return None
    wanted = ls.client_capabilities.text_document and ls.client_capabilities.text_document.hover
    formats = wanted.content_format if wanted else None
    is_plain = bool(formats) and types.MarkupKind.Markdown not in (formats or ())
    changed = place.session.results.changed_since(found[0].function)
    text = hover_text(found, changed, as_markdown=not is_plain)
    kind = types.MarkupKind.PlainText if is_plain else types.MarkupKind.Markdown
    return types.Hover(types.MarkupContent(kind, text), found[-1].range)


def _code_actions(ls: Server, params: types.CodeActionParams) -> list[types.CodeAction]:
    if not (place := ls.locate(params.text_document.uri)):
        return []
    first, last = params.range.start.line, params.range.end.line
    marks = place.session.marks(place.file)
    chosen = [m for m in marks if m.range.start.line <= last and first <= m.range.end.line]
    return list(actions.code_actions(place.session, chosen, params))


def _shut_down(ls: Server, params: None) -> None:
    for session in ls.sessions.values():
        session.runs.cancel()


def _fix(ls: Server, *arguments: str) -> None:
    place = ls.locate(str(arguments[0])) if len(arguments) == 4 else None
    if not place:
        raise JsonRpcInvalidParams(f"{actions.FIX} is for the code action on a gap")
    place.session.fix(Close(place.file, *map(str, arguments[1:])))


def _allow(session: Session) -> None:
    permission.allow(session.root)
    session.say(f"the tests of {session.root} now run when you save")
    session.prove()


def _forbid(session: Session) -> None:
    permission.forbid(session.root)
    session.runs.cancel()
    session.say(f"the tests of {session.root} no longer run from the editor")


def _on_a_project(act: Callable[[Session], None]) -> Callable[..., None]:
    def command(ls: Server, *uris: str) -> None:
        """For the project of the file that is named, or else of the one in use."""
        place = ls.locate(str(uris[0])) if uris else next(reversed(ls.places.values()), None)
        if not place:
            raise JsonRpcInvalidParams("open a file of the project first")
        try:
            act(place.session)
        except (GazeError, OSError) as error:
            place.session.say(str(error), types.MessageType.Error)

    return command


def serve() -> None:
    server = Server()
    server.feature(types.TEXT_DOCUMENT_DID_OPEN)(_opened)
    server.feature(types.TEXT_DOCUMENT_DID_CHANGE)(_changed)
    server.feature(types.TEXT_DOCUMENT_DID_SAVE)(_saved)
    server.feature(types.TEXT_DOCUMENT_DID_CLOSE)(_closed)
    server.feature(types.TEXT_DOCUMENT_HOVER)(_hover)
    server.feature(types.TEXT_DOCUMENT_CODE_ACTION)(_code_actions)
    server.feature(types.SHUTDOWN)(_shut_down)
    server.command(actions.FIX)(_fix)
    server.command(actions.ALLOW)(_on_a_project(_allow))
    server.command(actions.FORBID)(_on_a_project(_forbid))
    server.command(actions.PROVE)(_on_a_project(Session.prove))
    server.command(actions.CANCEL)(_on_a_project(lambda session: session.runs.cancel()))
    server.start_io()
