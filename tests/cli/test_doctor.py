import re

from bgc.gpu.discovery import Survey
from support.command import bgc_command


def test_with_an_adapter(adapter):
    done = bgc_command("doctor")
    assert (done.returncode, done.stderr) == (0, "")
    assert re.search(r"reference +works.*\n +wgpu +works, on ", done.stdout)
    assert "invocations" in done.stdout


def test_with_none_it_says_how_to_get_one(monkeypatch):
    nothing = Survey(adapters=[], chosen=None, problem="no driver")
    monkeypatch.setattr("bgc.cli.doctor.survey", lambda: nothing)
    monkeypatch.setattr("platform.system", lambda: "Linux")
    done = bgc_command("doctor")
    assert done.returncode == 0
    assert re.search(
        r"wgpu +unavailable: no driver\n +browser .*\n +auto +chooses reference", done.stdout
    )
    assert "mesa-lavapipe" in done.stdout


def test_version():
    assert re.fullmatch(r"bgc \d+\.\d+\.\d+\n", bgc_command("--version").stdout)
