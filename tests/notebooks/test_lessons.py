"""Every lesson runs, every exercise fails as it is given, and every model solution passes."""

import os
import re

import nbformat
import pytest

from support.jupyter import open_notebook
from support.lessons import FOLDER, LESSONS, code_cells, tags, work_through

each_lesson = pytest.mark.parametrize("lesson", LESSONS, ids=lambda path: path.stem)


@each_lesson
def test_a_student_can_work_through_it(lesson, tmp_path):
    with open_notebook(tmp_path, os.environ) as notebook:
        work_through(lesson, notebook)


@each_lesson
def test_it_has_pictures_and_exercises_and_its_links_lead_somewhere(lesson):
    cells = nbformat.read(lesson, as_version=4).cells
    text = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    links = re.findall(r"\]\((?!https:)([^)#]+)", re.sub("`.*?`", "", text))
    assert [link for link in links if not (FOLDER / link).is_file()] == []
    assert any(link.endswith(".svg") for link in links)
    assert "## A bug to find" in text
    assert sum("exercise" in tags(cell) for cell in cells) >= 2
    assert not any(cell.outputs for cell in code_cells(lesson))
