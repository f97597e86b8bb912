"""The quick start checks its own numbers, so running it is the test."""

from pathlib import Path

import nbformat
from nbclient import NotebookClient

QUICK_START = Path(__file__).parents[2] / "notebooks" / "quickstart.ipynb"


def test_runs_with_no_complaint(backend, tmp_path):
    notebook = nbformat.read(QUICK_START, as_version=4)
    settings = [f"--CudaMagics.backend={backend}"]
    NotebookClient(notebook, timeout=300, extra_arguments=settings).execute(cwd=tmp_path)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert [output for output in outputs if output.get("name") == "stderr"] == []
    printed = "".join(output.get("text", "") for output in outputs)
    assert "\x1b" not in printed, "a cell showed a diagnostic"
    assert f"It ran on: {backend}" in printed
