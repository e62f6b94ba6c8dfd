import asyncio
import json
import subprocess
import sys

import pytest
from lsprotocol import types as lsp
from pygls.lsp.client import LanguageClient

# The emoji is two units long to an editor.
TEXT = "# Squares\r\n\r\n🙂 $(x+1)^2 = x^2 + 3x + 1$\r\n"
FAULT = lsp.Range(lsp.Position(2, 20), lsp.Position(2, 21))


class Editor(LanguageClient):
    def __init__(self):
        super().__init__("editor", "1")
        self.published = asyncio.Queue()

        @self.feature(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
        def receive(params):
            self.published.put_nowait(params)

    async def open(self, uri, text, language="markdown"):
        item = lsp.TextDocumentItem(uri, language, 1, text)
        self.text_document_did_open(lsp.DidOpenTextDocumentParams(item))
        return await self.diagnostics()

    async def diagnostics(self):
        return list((await self.published.get()).diagnostics)

    async def fixes(self, document):
        request = lsp.CodeActionParams(document, FAULT, lsp.CodeActionContext([]))
        return list(await self.text_document_code_action_async(request))


def edit(session):
    async def main():
        editor = Editor()
        await editor.start_io(sys.executable, "-m", "derive", "lsp")
        try:
            await editor.initialize_async(lsp.InitializeParams(lsp.ClientCapabilities()))
            editor.initialized(lsp.InitializedParams())
            await asyncio.wait_for(session(editor), 60)
        finally:
            await editor.shutdown_async(None)
            editor.exit(None)
            await editor.stop()

    asyncio.run(main())


def test_a_slip_is_marked_explained_fixed_and_cleared(course):
    uri = (course({}) / "my notes.md").as_uri()
    document = lsp.TextDocumentIdentifier(uri)

    async def session(editor):
        (slip,) = await editor.open(uri, TEXT)
        assert (slip.range, slip.severity) == (FAULT, lsp.DiagnosticSeverity.Error)
        assert "the left side is" in slip.message
        assert slip.message.splitlines()[0].endswith("[slip]")
        assert (slip.code, slip.data) == ("wrong", {"code": "slip"})

        hover = await editor.text_document_hover_async(lsp.HoverParams(document, FAULT.start))
        assert "read as: (x + 1)^{2} =" in hover.contents.value
        title = lsp.HoverParams(document, lsp.Position(0, 3))
        assert await editor.text_document_hover_async(title) is None

        (change,) = (await editor.fixes(document))[0].edit.changes[uri]
        assert (change.range, change.new_text) == (FAULT, "2")
        editor.text_document_did_change(
            lsp.DidChangeTextDocumentParams(
                lsp.VersionedTextDocumentIdentifier(2, uri),
                [lsp.TextDocumentContentChangePartial(change.range, change.new_text)],
            )
        )
        assert await editor.fixes(document) == []  # their spans are stale

        editor.text_document_did_save(lsp.DidSaveTextDocumentParams(document))
        assert await editor.diagnostics() == []

    edit(session)


def test_settings_problems_and_unsaved_buffers(course):
    folder = course({"derive.toml": "exclude = ['old.md']", "bad/derive.toml": "colour = 1"})

    async def session(editor):
        assert await editor.open((folder / "old.md").as_uri(), TEXT) == []
        (complaint,) = await editor.open((folder / "bad" / "a.md").as_uri(), TEXT)
        assert "unknown key `colour`" in complaint.message
        (unclosed,) = await editor.open("untitled:1", "% $1 = 2$\n\\[ x", "latex")
        assert (unclosed.range.start.line, unclosed.severity) == (1, lsp.DiagnosticSeverity.Warning)
        closed = lsp.DidCloseTextDocumentParams(lsp.TextDocumentIdentifier("untitled:1"))
        editor.text_document_did_close(closed)
        assert await editor.diagnostics() == []

    edit(session)


@pytest.mark.parametrize(
    ("ending", "status"), [(["shutdown", "exit"], 0), (["exit"], 1), (["shutdown"], 0), ([], 0)]
)
def test_the_server_ends_quietly_even_during_a_check(ending, status):
    item = {"uri": "untitled:1", "languageId": "markdown", "version": 1, "text": TEXT}
    messages = [
        {"id": 1, "method": "initialize", "params": {"capabilities": {}}},
        {"method": "textDocument/didOpen", "params": {"textDocument": item}},
        *({"method": name, **({"id": 2} if name == "shutdown" else {})} for name in ending),
    ]
    bodies = (json.dumps({"jsonrpc": "2.0", **message}) for message in messages)
    sent = "".join(f"Content-Length: {len(body)}\r\n\r\n{body}" for body in bodies).encode()
    command = [sys.executable, "-m", "derive", "lsp"]
    ended = subprocess.run(command, input=sent, capture_output=True, timeout=60, check=False)
    assert (ended.returncode, ended.stderr.decode()) == (status, "")
