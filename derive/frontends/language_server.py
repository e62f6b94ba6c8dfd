"""The language server: diagnostics on save, the reading on hover, and repairs as quick fixes."""

import asyncio
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path
from pygls.workspace import PositionCodec, TextDocument

from derive import __version__
from derive.checking.api import check_buffer
from derive.checking.settings import SettingsError
from derive.documents.model import Problem
from derive.reports.records import CheckedDocument, Finding
from derive.reports.wording import (
    SHOWN_REPAIRS,
    describe_edit,
    evidence,
    grounds,
    message,
    one_line,
)
from derive.verdicts.records import Span, Verdict

SEVERITIES = {
    Verdict.WRONG: lsp.DiagnosticSeverity.Error,
    Verdict.DOUBTFUL: lsp.DiagnosticSeverity.Information,
}


class Checked:
    """A document as it stood when it was checked, in the positions that the editor uses."""

    def __init__(self, text: str, document: CheckedDocument, codec: PositionCodec) -> None:
        self.text = text
        self.document = document
        self._codec = codec

    def range(self, span: Span) -> lsp.Range:
        return lsp.Range(self._position(span[0]), self._position(span[1]))

    def _position(self, offset: int) -> lsp.Position:
        source = self.document.sources[0]
        line, column = source.position(offset)
        before = source.text[offset - column + 1 : offset]
        return lsp.Position(line - 1, self._codec.client_num_units(before))

    def diagnostics(self) -> Iterator[lsp.Diagnostic]:
        yield from map(self._diagnostic, self.document.findings(SEVERITIES))
        for problem in self.document.problems:
            line = problem.line - 1 if problem.path == self.document.path else 0
            whole_line = lsp.Range(lsp.Position(line, 0), lsp.Position(line + 1, 0))
            warning = lsp.DiagnosticSeverity.Warning
            yield lsp.Diagnostic(whole_line, one_line(problem.message), warning, source="derive")

    def _diagnostic(self, finding: Finding) -> lsp.Diagnostic:
        step = finding.step
        return lsp.Diagnostic(
            self.range(finding.mark),
            message(finding),
            SEVERITIES[step.verdict],
            code=step.verdict.value,
            source="derive",
            data={"code": step.code},
        )

    def hover(self, position: lsp.Position) -> lsp.Hover | None:
        # The middle of a chain is a side of two steps; it is shown as the one that leads to it.
        for part in ("sign_span", "right_span", "left_span"):
            for step in self.document.steps:
                where = self.range(getattr(step, part))
                if where.start <= position < where.end:
                    finding = Finding(self.document.sources[0], (step,))
                    lines = [f"{step.verdict}: {grounds(step)}"]
                    text = "\n".join([*lines, *evidence(finding, verbose=True)])
                    return lsp.Hover(lsp.MarkupContent(lsp.MarkupKind.PlainText, text), where)
        return None

    def fixes(self, uri: str, selection: lsp.Range) -> Iterator[lsp.CodeAction]:
        for finding in self.document.findings(SEVERITIES):
            diagnostic = self._diagnostic(finding)
            first, last = diagnostic.range.start.line, diagnostic.range.end.line
            if selection.end.line < first or last < selection.start.line:
                continue
            # None is marked as preferred, since editors apply those without asking which.
            for repair in finding.step.repairs[:SHOWN_REPAIRS]:
                edit = lsp.TextEdit(self.range(repair.span), repair.replacement)
                title = describe_edit(repair, finding.source)
                yield lsp.CodeAction(
                    title[0].upper() + title[1:],
                    lsp.CodeActionKind.QuickFix,
                    [diagnostic],
                    edit=lsp.WorkspaceEdit(changes={uri: [edit]}),
                )


class Server(LanguageServer):
    def __init__(self) -> None:
        super().__init__("derive", __version__)
        self.is_shut_down = False
        self.exit_status = 0
        self._checked: dict[str, Checked] = {}
        self._running: set[asyncio.Task[None]] = set()  # the loop holds them only weakly
        self._checker = ThreadPoolExecutor(1)  # off the event loop, and in the order of saving

    def check(self, uri: str) -> None:
        # A task of our own: the library prints a traceback if one of its own is cut off at exit.
        task = asyncio.create_task(self._check_and_publish(uri))
        self._running.add(task)
        task.add_done_callback(self._running.discard)

    async def _check_and_publish(self, uri: str) -> None:
        buffer = self.workspace.get_text_document(uri)
        text, version = buffer.source, buffer.version
        loop = asyncio.get_running_loop()
        document = await loop.run_in_executor(self._checker, _check, buffer, text)
        still_open = self.workspace.get_text_document(uri) is buffer
        if document and still_open:
            checked = self._checked[uri] = Checked(text, document, buffer.position_codec)
            self._publish(uri, list(checked.diagnostics()), version)

    def forget(self, uri: str) -> None:
        self._checked.pop(uri, None)
        self._publish(uri, [], None)

    def current(self, uri: str) -> Checked | None:
        """The last check of `uri`, unless an edit since has moved the text under its spans."""
        checked = self._checked.get(uri)
        unchanged = checked and checked.text == self.workspace.get_text_document(uri).source
        return checked if unchanged else None

    def _publish(self, uri: str, diagnostics: list[lsp.Diagnostic], version: int | None) -> None:
        self.text_document_publish_diagnostics(
            lsp.PublishDiagnosticsParams(uri, diagnostics, version)
        )


def _check(buffer: TextDocument, text: str) -> CheckedDocument | None:
    path = to_fs_path(buffer.uri)
    if path and Path(path).suffix.lower() == ".ipynb":  # its spans are within cells
        return None
    try:
        return check_buffer(text, path, latex=buffer.language_id in ("latex", "tex"))
    except SettingsError as error:
        return CheckedDocument(buffer.uri, problems=(Problem(buffer.uri, None, 1, str(error)),))


def build_server() -> Server:
    server = Server()

    @server.feature(lsp.SHUTDOWN)
    def shut_down(_params: None) -> None:
        server.is_shut_down = True

    @server.feature(lsp.EXIT)
    def exited(_params: None) -> None:
        server.exit_status = 0 if server.is_shut_down else 1  # as the protocol asks

    @server.feature(lsp.TEXT_DOCUMENT_DID_OPEN)
    def opened(params: lsp.DidOpenTextDocumentParams) -> None:
        server.check(params.text_document.uri)

    @server.feature(lsp.TEXT_DOCUMENT_DID_SAVE)
    def saved(params: lsp.DidSaveTextDocumentParams) -> None:
        server.check(params.text_document.uri)

    @server.feature(lsp.TEXT_DOCUMENT_DID_CLOSE)
    def closed(params: lsp.DidCloseTextDocumentParams) -> None:
        server.forget(params.text_document.uri)

    @server.feature(lsp.TEXT_DOCUMENT_HOVER)
    def hover(params: lsp.HoverParams) -> lsp.Hover | None:
        checked = server.current(params.text_document.uri)
        return checked.hover(params.position) if checked else None

    @server.feature(
        lsp.TEXT_DOCUMENT_CODE_ACTION,
        lsp.CodeActionOptions(code_action_kinds=[lsp.CodeActionKind.QuickFix]),
    )
    def code_action(params: lsp.CodeActionParams) -> list[lsp.CodeAction]:
        checked = server.current(params.text_document.uri)
        return list(checked.fixes(params.text_document.uri, params.range)) if checked else []

    return server
