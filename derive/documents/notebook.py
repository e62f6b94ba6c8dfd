"""The Markdown cells of a Jupyter notebook."""

from derive.documents.files import with_plain_line_ends
from derive.documents.limits import UnreadableDocument
from derive.documents.model import Source


def markdown_cells(text: str) -> list[Source]:
    """Cells are numbered from 1, counting those of every kind."""
    import nbformat

    try:
        # Not nbformat.reads, whose validation is slow and warns of faults that do no harm here.
        notebook = nbformat.convert(nbformat.reader.reads(text), 4)  # type: ignore[no-untyped-call]
        return [
            Source(with_plain_line_ends(cell.source), number)
            for number, cell in enumerate(notebook.cells, 1)
            if cell.cell_type == "markdown"
        ]
    except nbformat.reader.NotJSONError as error:
        raise UnreadableDocument(f"the notebook is not valid JSON: {error.__cause__}") from None
    except Exception as error:  # nbformat lets out whatever a malformed notebook happens to cause
        reason = str(error).partition("\n")[0][:200]
        raise UnreadableDocument(f"this is not a Jupyter notebook: {reason}") from None
