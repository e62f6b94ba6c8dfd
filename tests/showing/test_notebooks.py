import nbformat
import pytest
from nbclient import NotebookClient
from showing_helpers import ROOT

import derive
from derive.catalog import TOPICS

FOLDER = ROOT / "notebooks"
PATHS = sorted(FOLDER.glob("*.ipynb"))


def test_each_section_of_the_catalog_has_a_notebook():
    assert {path.name[:3] for path in PATHS} >= {topic.section[:3] for topic in TOPICS}


def test_the_notebooks_own_formulas_are_not_wrong():
    assert not derive.check_files([FOLDER]).wrong


@pytest.mark.parametrize("path", PATHS, ids=lambda path: path.stem)
def test_a_notebook_is_stored_clean_and_runs(path, tmp_path, monkeypatch):
    notebook = nbformat.read(path, as_version=4)
    nbformat.validate(notebook)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert cells
    assert not any(cell.outputs or cell.execution_count for cell in cells)

    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.delenv("MPLBACKEND", raising=False)
    NotebookClient(notebook, timeout=120, resources={"metadata": {"path": tmp_path}}).execute()
    for cell in cells:
        # An error in a display method is an output, and does not stop the notebook.
        assert [output for output in cell.outputs if output.output_type == "error"] == []
        shown = {kind: data for o in cell.outputs for kind, data in o.get("data", {}).items()}
        if any(f"plt.{name}(" in cell.source for name in ("plot", "loglog", "subplots", "figure")):
            assert "image/png" in shown
        if cell.source.startswith(("derive.result(", "derive.find(", "derive.family(")):
            assert "*Evidence.*" in shown["text/markdown"]
            assert "NOT VERIFIED" not in shown["text/markdown"]
