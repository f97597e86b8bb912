"""The notebooks check their own numbers, so running them is the test."""

from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

NOTEBOOKS = sorted((Path(__file__).parents[2] / "notebooks").glob("*.ipynb"))


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_runs_with_no_complaint(path, backend, tmp_path):
    notebook = nbformat.read(path, as_version=4)
    settings = [f"--CudaMagics.backend={backend}"]
    NotebookClient(notebook, timeout=300, extra_arguments=settings).execute(cwd=tmp_path)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert [output for output in outputs if output.get("name") == "stderr"] == []
    printed = "".join(output.get("text", "") for output in outputs)
    assert "\x1b" not in printed, "a cell showed a diagnostic"
    assert f"It ran on: {backend}" in printed
