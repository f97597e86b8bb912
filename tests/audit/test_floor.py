"""The audit of our own cases and lessons does not fall below what it has reached."""

from pathlib import Path

import pytest

from support.command import bgc_command

ROOT = Path(__file__).parents[2]
CASES = ROOT / "tests" / "conformance"


def audit(*words):
    result = bgc_command("audit", *words)
    assert result.returncode == 0, result.stdout + result.stderr


def test_the_kernels_of_the_device_cases_compile_apart_from_their_programs():
    audit(CASES / "device", "--skip=wgsl", "--min=eligible=100", "--min=analysed=100%")


def test_the_kernels_of_the_notebooks_compile():
    """Some cells are wrong on purpose, or are marked up for a grader."""
    audit(ROOT / "notebooks", "--skip=wgsl", "--min=eligible=100", "--min=analysed=95%")


@pytest.mark.usefixtures("adapter")
def test_the_lesson_programs_compile_and_agree():
    floors = ("--min=eligible=39", "--min=naga=100%", "--min=agreed=35")
    audit(CASES / "lessons", "--instances=1", "--skip=chromium", *floors)
