"""The assignment in notebooks/otter, through otter's own commands."""

import json
import os
import shutil
import subprocess
import sys

import nbformat

from support.lessons import FOLDER

INDEX = "int i = blockIdx.x * blockDim.x + threadIdx.x;"


def otter(folder, *words):
    environment = os.environ | {"IPYTHONDIR": str(folder / ".ipython")}
    command = [sys.executable, "-m", "otter", *words]
    result = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


def test_an_assignment_is_released_and_marked(tmp_path):
    shutil.copy(FOLDER / "otter/negate.ipynb", tmp_path)
    otter(tmp_path, "assign", "--no-run-tests", "negate.ipynb", "dist")
    release = (tmp_path / "dist/student/negate.ipynb").read_text("utf-8")
    assert "y[i] = -x[i]" not in release
    assert "381" not in (tmp_path / "dist/student/tests/negate.py").read_text("utf-8")
    (autograder,) = tmp_path.glob("dist/autograder/*.zip")

    answers = {"...": 0, INDEX + "if (i < n) y[i] = -x[i];": 3}
    for answer, deserved in answers.items():
        notebook = nbformat.reads(release, as_version=4)
        (cell,) = (cell for cell in notebook.cells if cell.source.startswith("%%cuda"))
        cell.source = cell.source.replace("...", answer)
        nbformat.write(notebook, tmp_path / "negate.ipynb")
        otter(tmp_path, "run", "--autograder", autograder, "negate.ipynb")
        tests = json.loads((tmp_path / "results.json").read_text("utf-8"))["tests"]
        assert sum(test.get("score", 0) for test in tests) == deserved
        assert deserved or "not implemented yet" in str(tests)
