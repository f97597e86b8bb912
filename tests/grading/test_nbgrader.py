"""The course in notebooks/graded-course, through nbgrader's own commands."""

import os
import shutil
import subprocess
import sys

import nbformat
import pytest
from nbgrader.api import Gradebook

from support.lessons import FOLDER

# Each submission to the second assignment is the model answer with one change.
DOT_CHANGES = {
    "right": ("", ""),
    "wrong": ("a[i] * b[i]", "a[i] + b[i]"),
    "racy": ("if (t == 0) atomicAdd(r", "s[127] = t; if (t == 0) atomicAdd(r"),  # Sums right.
    "stray": ("i < n ? a[i] * b[i] : 0", "(i < n) * a[i] * b[i]"),
    "endless": ("gap > 0", "gap >= 0"),
    "broken": ("int s[128];", "int s[128]"),
    "with-main": ("atomicAdd(result, s[0]);", "atomicAdd(result, s[0]); } int main() { return 1;"),
    "costly": ("if (t == 0) atomicAdd(result, s[0]);", "atomicAdd(result, t ? 0 : s[0]);"),
}
NO_STRIDE = ("i += stride", "i = n")


def nbgrader(course, *words):
    environment = os.environ | {"IPYTHONDIR": str(course / ".ipython")}
    command = [sys.executable, "-m", "nbgrader", *words]
    result = subprocess.run(command, cwd=course, env=environment, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


def read(course, stage, assignment):
    return nbformat.read(course / stage / assignment / f"{assignment}.ipynb", as_version=4)


def submit(course, student, assignment, change=None):
    """The release, with the model answers written in and `change` made to them."""
    notebook = read(course, "release", assignment)
    model = {cell.id: cell.source for cell in read(course, "source", assignment).cells}
    assert change is None or change[0] in "".join(model.values())
    for cell in notebook.cells:
        if change and cell.metadata.nbgrader.solution:
            lines = model[cell.id].replace(*change).splitlines()
            cell.source = "\n".join(line for line in lines if "SOLUTION" not in line)
    folder = course / "submitted" / student / assignment
    folder.mkdir(parents=True)
    nbformat.write(notebook, folder / f"{assignment}.ipynb")


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    course = tmp_path_factory.mktemp("nbgrader") / "course"
    ignored = shutil.ignore_patterns("release", "submitted", "autograded", "feedback", "*.db")
    shutil.copytree(FOLDER / "graded-course", course, ignore=ignored)
    nbgrader(course, "generate_assignment", "*")
    return course


def marked(course, assignment):
    """Each student's points by test cell, and their page of feedback."""
    nbgrader(course, "autograde", assignment)
    nbgrader(course, "generate_feedback", assignment)
    points, pages = {}, {}
    with Gradebook(f"sqlite:///{course / 'gradebook.db'}") as book:
        for submission in book.assignment_submissions(assignment):
            student, (notebook,) = submission.student_id, submission.notebooks
            points[student] = {grade.name: grade.score for grade in notebook.grades}
            page = course / "feedback" / student / assignment / f"{assignment}.html"
            pages[student] = page.read_text("utf-8")
    return points, pages


def check_release(course, assignment):
    released = "\n".join(cell.source for cell in read(course, "release", assignment).cells)
    given = "\n".join(
        cell.source
        for cell in read(course, "source", assignment).cells
        if not cell.metadata.nbgrader.solution
    )
    secrets = ["seed=381", "2,168"]
    for cell in read(course, "source", assignment).cells:
        solution = cell.source.partition("BEGIN SOLUTION\n")[2].partition("END SOLUTION")[0]
        secrets += [line.strip() for line in solution.splitlines()[:-1] if len(line.strip()) > 1]
    secrets = [each for each in secrets if each == "seed=381" or each not in given]
    assert len(secrets) > 6
    assert [secret for secret in secrets if secret in released] == []


def test_each_kind_of_submission_gets_the_mark_that_it_deserves(course):
    check_release(course, "cooperation")
    for student, change in {**DOT_CHANGES, "empty": None}.items():
        submit(course, student, "cooperation", change)
    points, pages = marked(course, "cooperation")

    # A bad kernel costs its own two marks, and never that of the question after it.
    deserved = {
        "right": ([4, 2, 4], "passes all 7 cases"),
        "with-main": ([4, 2, 4], "passes all 7 cases"),
        "costly": ([4, 0, 4], "It must keep global atomics / blocks"),
        "wrong": ([0, 0, 4], "and should be"),
        "racy": ([0, 0, 4], "error[race]"),
        "stray": ([0, 0, 4], "error[out-of-bounds]"),
        "endless": ([0, 0, 4], "error[step-limit]"),
        "broken": ([0, 0, 4], "the source does not compile"),
        "empty": ([0, 0, 0], "not implemented yet"),
    }
    assert points.keys() == deserved.keys()
    for student, (marks, said) in deserved.items():
        got = [points[student][cell] for cell in ("dot-mark", "dot-cost", "test-mark")]
        assert (student, got) == (student, marks)
        assert said in pages[student], student


def test_partial_credit_reaches_the_gradebook(course):
    check_release(course, "indexing")
    submit(course, "right", "indexing", ("", ""))
    submit(course, "one-turn", "indexing", NO_STRIDE)
    points, _ = marked(course, "indexing")
    # Without the loop, 9 of the 16 cases have threads enough. The written answer awaits a teacher.
    assert points == {
        "right": {"blend-mark": 4, "turn-mark": 4, "spare": 0},
        "one-turn": {"blend-mark": 2.25, "turn-mark": 4, "spare": 0},
    }
