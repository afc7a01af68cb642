"""One project in the editor: its open files, their gaps, and the runs that renew them."""

import asyncio
from pathlib import Path

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from gaze.lsp.documents import Document
from gaze.lsp.edits import text_edits
from gaze.lsp.marks import Mark, diagnostic, marks_of
from gaze.lsp.messages import Close, Event, Fixed, Job, Prove, Rewrite
from gaze.lsp.permission import is_allowed
from gaze.lsp.results import Results
from gaze.lsp.runs import Runs
from gaze.model.errors import GazeError
from gaze.project.line_prints import saved_source
from gaze.report.terminal import printable_lines

HOW_TO_ALLOW = 'choose the code action "Gaze: run this project\'s tests", or run gaze check'
_MOST_LINES_SHOWN = 12


class Session:
    def __init__(self, server: LanguageServer, root: Path) -> None:
        self.root, self.results = root, Results(root)
        self.runs = Runs(server, root, self._on_event, self._on_end)
        self._server = server
        self._documents: dict[str, Document] = {}
        self._marks: dict[str, list[Mark]] = {}
        self._said: set[str] = set()
        self._failure: str | None = None
        self._fixed: list[Rewrite] = []
        self._just_closed: list[Close] = []
        self._tasks: set[asyncio.Task[None]] = set()

    def show(self, file: str, document: Document) -> None:
        self._documents[file] = document
        self._marks.pop(file, None)

    def close(self, file: str) -> None:
        self._marks.pop(file, None)
        if document := self._documents.pop(file, None):
            self._server.text_document_publish_diagnostics(
                types.PublishDiagnosticsParams(document.uri, [])
            )

    def marks(self, file: str) -> list[Mark]:
        if file not in self._marks and file in self._documents:
            self._marks[file] = marks_of(self._documents[file], self.results.of(file))
        return self._marks.get(file, [])

    def publish(self, file: str) -> None:
        if document := self._documents.get(file):
            found = [diagnostic(mark) for mark in self.marks(file) if mark.misses]
            self._server.text_document_publish_diagnostics(
                types.PublishDiagnosticsParams(document.uri, found, document.version)
            )

    def refresh(self) -> None:
        if self.results.refresh():
            self._marks.clear()
            for file in self._documents:
                self.publish(file)
            for problem in self.results.problems:
                self._say_once(problem, types.MessageType.Warning)

    def saved(self) -> None:
        if is_allowed(self.root):
            self._prove()
        elif self.results.files:
            self._say_once(f"saving runs no tests here. To renew the gaps, {HOW_TO_ALLOW}")

    def prove(self) -> None:
        """As the user has asked for it, a failure is said again."""
        self._failure = None
        if self._may_run():
            self._prove()

    def fix(self, job: Close) -> None:
        if self._may_run():
            self.runs.submit(job)

    def say(self, text: str, kind: types.MessageType = types.MessageType.Info) -> None:
        # VS Code makes a link of [text](address) in a message, also to a command.
        lines = printable_lines(f"Gaze: {text}".replace("](", "] ("))
        self._server.window_log_message(types.LogMessageParams(kind, "\n".join(lines)))
        if len(lines) > _MOST_LINES_SHOWN:
            lines[_MOST_LINES_SHOWN // 2 : -_MOST_LINES_SHOWN // 2] = ["[the log has the rest]"]
        self._server.window_show_message(types.ShowMessageParams(kind, "\n".join(lines)))

    def _say_once(self, text: str, kind: types.MessageType = types.MessageType.Info) -> None:
        if text not in self._said:
            self._said.add(text)
            self.say(text, kind)

    def _may_run(self) -> bool:
        if not (allowed := is_allowed(self.root)):
            self.say(f"the tests of {self.root} may not be run from the editor; {HOW_TO_ALLOW}")
        return allowed

    def _prove(self) -> None:
        closed, self._just_closed = self._just_closed, []
        measured = self.results.files
        files = {each.file for each in closed} or measured & self._documents.keys()
        functions = sorted({f"{each.file}:{each.function}" for each in closed})
        self.runs.submit(Prove(sorted(files) if closed or files != measured else [], functions))

    def _on_event(self, event: Event) -> None:
        if isinstance(event, Fixed):
            self._fixed = event.rewrites
        else:
            self.refresh()

    def _on_end(self, job: Job, problem: str | None) -> None:
        # The rest of a message can hold times and addresses, which differ with every run.
        cause = problem and problem.partition("\n")[0]
        if problem and (isinstance(job, Close) or cause != self._failure):
            self.say(problem, types.MessageType.Warning)
        if isinstance(job, Prove):
            self._failure = cause
        elif not problem:
            task = asyncio.create_task(self._apply(job, self._fixed))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)

    async def _apply(self, job: Close, rewrites: list[Rewrite]) -> None:
        documents = [self._document(each.file) for each in rewrites]
        try:
            edits = list(map(text_edits, rewrites, documents))
            edit = self._workspace_edit(dict(zip(documents, edits, strict=True)))
            answer = await self._server.workspace_apply_edit_async(
                types.ApplyWorkspaceEditParams(edit, f"Check {job.function}")
            )
            if not answer.applied:
                raise GazeError(
                    f"the editor refused the edit: {answer.failure_reason or 'no reason'}"
                )
        except (GazeError, JsonRpcException) as error:
            self.say(str(error), types.MessageType.Warning)
            return
        self._just_closed.append(job)
        files = ", ".join(each.file for each in rewrites)
        self.say(f"{files} now checks {job.function}. Read the assertion, and save to keep it")
        window = self._server.client_capabilities.window
        if window and window.show_document and window.show_document.support:
            start = edits[0][-1].range.start
            line = start.line + sum(_growth(each) for each in edits[0][:-1])
            place = types.Range(types.Position(line, 0), types.Position(line, 0))
            self._server.window_show_document(
                types.ShowDocumentParams(documents[0].uri, take_focus=True, selection=place)
            )

    def _document(self, file: str) -> Document:
        if file in self._documents:
            return self._documents[file]
        path = self.root / file
        raw, text = saved_source(path)
        text = text.replace("\n", "\r\n") if b"\r\n" in raw else text
        return Document(path.as_uri(), text, None, self._server.workspace.position_codec)

    def _workspace_edit(self, edits: dict[Document, list[types.TextEdit]]) -> types.WorkspaceEdit:
        workspace = self._server.client_capabilities.workspace
        if not (
            workspace and workspace.workspace_edit and workspace.workspace_edit.document_changes
        ):
            return types.WorkspaceEdit(changes={each.uri: made for each, made in edits.items()})
        changes = [
            types.TextDocumentEdit(
                types.OptionalVersionedTextDocumentIdentifier(each.uri, each.version), made
            )
            for each, made in edits.items()
        ]
        return types.WorkspaceEdit(document_changes=changes)


def _growth(edit: types.TextEdit) -> int:
    return edit.new_text.count("\n") - (edit.range.end.line - edit.range.start.line)
