"""Runs a lesson as a student would: each exercise as it is given, and then solved."""

from pathlib import Path

import nbformat

FOLDER = Path(__file__).parents[2] / "notebooks"
LESSONS = [*sorted(FOLDER.glob("[0-9][0-9]-*.ipynb")), FOLDER / "compiler-tour.ipynb"]


def code_cells(path):
    return [cell for cell in nbformat.read(path, as_version=4).cells if cell.cell_type == "code"]


def tags(cell):
    return cell.metadata.get("tags", [])


def solved(lesson, exercise):
    """An exercise's cell is named after its solution's file."""
    folder = FOLDER / "solutions" / (lesson.stem[:2] if lesson.stem[0].isdigit() else "tour")
    (solution,) = folder.glob(f"{exercise.id}.*")
    magic = exercise.source.partition("\n")[0] + "\n" if solution.suffix == ".cu" else ""
    return magic + solution.read_text("utf-8")


def work_through(lesson, notebook):
    """A cell tagged `shows-CODE` must show that diagnostic, and no other cell may show any."""
    cells = code_cells(lesson)
    for cell, following in zip(cells, [*cells[1:], None], strict=True):
        source = cell.source
        if "exercise" in tags(cell):
            _must_fail(
                notebook, cell, following if following and "check" in tags(following) else None
            )
            source = solved(lesson, cell)
        printed = notebook.ok(source, cell_id=cell.id)
        shown = [tag.removeprefix("shows-") for tag in tags(cell) if tag.startswith("shows-")]
        assert all(f"[{code}]" in printed for code in shown), printed
        assert shown or not ("error[" in printed or "warning[" in printed), printed
        assert "check" not in tags(cell) or printed.startswith("✓"), printed


def _must_fail(notebook, exercise, check):
    """With no `check`, it is a program that checks itself."""
    output = notebook.run(exercise.source, cell_id=exercise.id)
    if check:
        assert not output.error, output.traceback
        output = notebook.run(check.source, cell_id=check.id)
    assert output.error == ("CheckFailed" if check else "ProgramError"), (exercise.id, output)
