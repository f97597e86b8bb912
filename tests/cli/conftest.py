from pathlib import Path

import pytest

from support.command import bgc_command


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def on_source():
    """Runs a command of bgc's on a file with that text."""

    def run(command, source, *words, **options):
        Path("a.cu").write_text(source)
        return bgc_command(command, "a.cu", *words, **options)

    return run
