"""The formats of a derivation, by name."""

from collections.abc import Callable, Mapping

from derive.reports.derivation.json_report import render_json
from derive.reports.derivation.latex import render_document, render_fragment
from derive.reports.derivation.markdown import render_markdown, render_notebook
from derive.reports.derivation.outline import Derivation
from derive.reports.derivation.terminal import render_text

FORMATS: Mapping[str, Callable[[Derivation], str]] = {
    "text": render_text,
    "latex": render_fragment,
    "latex-document": render_document,
    "markdown": render_markdown,
    "notebook": render_notebook,
    "json": render_json,
}
