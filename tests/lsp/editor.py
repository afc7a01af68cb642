"""An editor, as a language server sees one. It shares no code with the server."""

import json
import queue
import re
import subprocess
import sys
import threading
from pathlib import Path
from urllib.parse import unquote

SECONDS = 180
CAPABILITIES = {
    "workspace": {"applyEdit": True, "workspaceEdit": {"documentChanges": True}},
    "window": {"workDoneProgress": True},
}


def offset(text, position):
    """Of a position in UTF-16 units."""
    start = [0, *(each.end() for each in re.finditer(r"\r\n|\r|\n", text))][position["line"]]
    units = text[start:].encode("utf-16-le")[: 2 * position["character"]]
    return start + len(units.decode("utf-16-le"))


def edited(text, edits):
    spans = [(*(offset(text, e["range"][end]) for end in ("start", "end")), e) for e in edits]
    for start, end, edit in reversed(spans):
        text = text[:start] + edit["newText"] + text[end:]
    return text


class Editor:
    def __init__(self, root, environment):
        self.root, self.texts, self.heard = Path(root), {}, []
        self._versions, self._published, self._inbox = {}, {}, queue.Queue()
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "gaze", "lsp"],
            cwd=root,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        threading.Thread(target=self._listen, daemon=True).start()
        self.request("initialize", rootUri=self.root.as_uri(), capabilities=CAPABILITIES)
        self.notify("initialized")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.stdin.close()
        self.process.wait(SECONDS)

    def notify(self, method, **params):
        self._send(method=method, params=params)

    def request(self, method, **params):
        number = f"request-{len(self.heard)}"
        self._send(id=number, method=method, params=params)
        answer = self.until(lambda message: message.get("id") == number)
        assert "error" not in answer, answer
        return answer["result"]

    def until(self, is_awaited):
        while True:
            message = self._inbox.get(timeout=SECONDS)
            assert message, "the server has ended"
            self._handle(message)
            if is_awaited(message):
                return message

    def until_progress(self, kind):
        return self.until(lambda m: m.get("params", {}).get("value", {}).get("kind") == kind)

    def until_said(self):
        return self.until(lambda m: m.get("method") == "window/showMessage")["params"]["message"]

    def all_of(self, method):
        self.request("textDocument/hover", textDocument={"uri": "untitled:"}, position=_at(0))
        return [each["params"] for each in self.heard if each.get("method") == method]

    def open(self, file, text=None):
        text = text or (self.root / file).read_bytes().decode("utf-8-sig")
        self.texts[file], self._versions[file] = text, 1
        document = {**self._named(file), "languageId": "any", "version": 1, "text": text}
        self._published.pop(document["uri"], None)
        self.notify("textDocument/didOpen", textDocument=document)

    def type(self, file, text):
        self.texts[file] = text
        self._versions[file] += 1
        document = {**self._named(file), "version": self._versions[file]}
        self.notify(
            "textDocument/didChange", textDocument=document, contentChanges=[{"text": text}]
        )

    def save(self, file):
        (self.root / file).write_bytes(self.texts[file].encode())
        self.notify("textDocument/didSave", textDocument=self._named(file))

    def diagnostics(self, file):
        uri = self._named(file)["uri"]
        while self._published.get(uri, {}).get("version") != self._versions[file]:
            self.until(lambda message: True)
        return self._published[uri]["diagnostics"]

    def underlined(self, file):
        text, ranges = self.texts[file], (each["range"] for each in self.diagnostics(file))
        return [text[offset(text, each["start"]) : offset(text, each["end"])] for each in ranges]

    def hover(self, file, code):
        position = self._position(file, code)
        found = self.request(
            "textDocument/hover", textDocument=self._named(file), position=position
        )
        return found and found["contents"]["value"]

    def actions(self, file, code, **context):
        at = self._position(file, code) if isinstance(code, str) else code
        return self.request(
            "textDocument/codeAction",
            textDocument=self._named(file),
            range={"start": at, "end": at},
            context={"diagnostics": [], **context},
        )

    def choose(self, file, code, title):
        self.run(next(each for each in self.actions(file, code) if title in each["title"]))

    def run(self, action):
        command = action["command"]
        self.request(
            "workspace/executeCommand", command=command["command"], arguments=command["arguments"]
        )

    def _position(self, file, code):
        *above, before = self.texts[file][: self.texts[file].index(code)].split("\n")
        return _at(len(above), len(before.encode("utf-16-le")) // 2)

    def _named(self, file):
        return {"uri": (self.root / file).as_uri()}

    def _handle(self, message):
        self.heard.append(message)
        method, params = message.get("method"), message.get("params")
        if method == "textDocument/publishDiagnostics":
            self._published[params["uri"]] = params
        elif method == "window/workDoneProgress/create":
            self._send(id=message["id"], result=None)
        elif method == "workspace/applyEdit":
            for change in params["edit"]["documentChanges"]:
                file = unquote(change["textDocument"]["uri"].removeprefix(f"{self.root.as_uri()}/"))
                if file not in self.texts:
                    self.open(file)
                self.type(file, edited(self.texts[file], change["edits"]))
            self._send(id=message["id"], result={"applied": True})

    def _send(self, **message):
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.process.stdin.flush()

    def _listen(self):
        with self.process.stdout as output:
            for header in output:
                if header.startswith(b"Content-Length:"):
                    length = int(header.split()[1])
                elif not header.strip():
                    self._inbox.put(json.loads(output.read(length)))
        self._inbox.put(None)


def _at(line, character=0):
    return {"line": line, "character": character}
