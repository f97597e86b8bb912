"""`bgc bench`. No test here depends on how long anything takes."""

import json
from dataclasses import replace

import pytest

from bgc.bench import kernel_speed, run
from bgc.bench.measuring import Measurement, Settings, Unavailable, WrongAnswer
from bgc.bench.workloads import WORKLOADS
from bgc.cli import bench, main

SMALL = Settings(scale=0.02, repeats=1)
CASES = run.all_cases()


def raising(error):
    def case(settings):
        raise error

    return case


@pytest.fixture
def known_times(monkeypatch):
    cases = {
        "a/half": lambda _: Measurement([1.0, 2.0, 12.0], "peer", [4.0]),
        "a/double": lambda _: Measurement([0.002], "peer", [0.001]),
        "a/far": lambda _: Measurement([9.0], "peer", [1.0], apart=True),
        "b/alone": lambda _: Measurement([1.0]),
        "b/absent": raising(Unavailable("no such card")),
        "c/wrong": raising(WrongAnswer("off by one")),
        "d/stop": raising(KeyboardInterrupt()),
        "e/one": lambda _: Measurement([1.0], "nvcc", peer_needs="a card"),
        "e/two": lambda _: Measurement([1.0], "nvcc", peer_needs="a card"),
    }
    monkeypatch.setattr(bench, "all_cases", lambda: cases)


def test_reports(known_times, tmp_path, capsys):
    paths = tmp_path / "out.json", tmp_path / "out.md"
    assert main(["bench", "a", "b/*", "--json", str(paths[0]), "--markdown", str(paths[1])]) == 0
    printed = capsys.readouterr().out
    assert printed == paths[1].read_text(encoding="utf-8")
    assert "| half | 2.00 s | 11.0 s | peer | 4.00 s | 4.00 s | 0.50 |" in printed
    assert "Geometric mean of 2 ratios: 1.00" in printed
    assert "Skipped: absent: no such card" in printed
    data = json.loads(paths[0].read_text())
    half, *_, absent = data["results"]
    assert (data["version"], half["median"], half["p95"], half["ratio"]) == (1, 2.0, 11.0, 0.5)
    assert absent == {"name": "b/absent", "outcome": "skipped", "reason": "no such card"}


def test_an_interrupt_keeps_what_was_measured(known_times, tmp_path, capsys):
    assert main(["bench", "a/", "d", "--json", str(tmp_path / "out.json")]) == 130
    assert len(json.loads((tmp_path / "out.json").read_text())["results"]) == 3
    assert "interrupted after 3 of 4 cases" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("a --max-ratio 2 --max-mean 1.01", ""),
        ("a --max-ratio 1.9", "a/double has a ratio of 2.000"),
        ("a --max-ratio a/half=0.6", ""),
        ("a --max-ratio a/far=8", "a/far has a ratio of 9.000"),
        ("a --max-mean a=0.9", "geometric mean of 1.000"),
        ("a --max-mean 0.9", "bgc: the run has a geometric mean of 1.000"),
        ("a b --max-ratio b=5", "'b' has a limit, but no ratio to judge: b/alone has no peer;"),
        ("b --max-mean 5", "; b/absent was skipped: no such card"),
        ("a/far --max-ratio 5", "the run has a limit, but no ratio to judge: a/far stands apart"),
        ("e --max-ratio 5", "e/one (and 1 more) has nvcc as its peer, which needs a card"),
        ("c", "c/wrong: off by one"),
    ],
)
def test_limits_and_wrong_answers_set_the_status(known_times, capsys, words, complaint):
    assert main(["bench", *words.split()]) == bool(complaint)
    errors = capsys.readouterr().err
    assert complaint in errors if complaint else not errors


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("nothing", "matches no case"),
        ("a --max-ratio b=1", "matches no case"),
        ("a --json /no/such/folder/out.json", "cannot write"),
        ("--scale nan", "above 0"),
        ("--repeats 0", "whole number"),
        ("--max-mean fast", "write it as"),
    ],
)
def test_bad_arguments(known_times, capsys, words, complaint):
    try:
        status = main(["bench", *words.split()])
    except SystemExit as exit:
        status = exit.code
    assert status
    assert complaint in capsys.readouterr().err


@pytest.mark.parametrize("name", CASES)
def test_each_case_gets_the_right_answer(name, request, monkeypatch):
    monkeypatch.setattr("bgc.bench.cuda.has_nvcc", lambda: False)
    suite = name.partition("/")[0]
    if name.endswith("on-gpu"):
        request.getfixturevalue("adapter")
    needed = {
        "browser": "chromium",
        "kernels": "adapter",
        "launches": "adapter",
        "planning": "adapter",
        "reference": "gxx",
    }
    if suite in needed:
        request.getfixturevalue(needed[suite])
    settings = replace(SMALL, scale=0.2) if suite == "kernels" else SMALL
    result = run.run_case(name, CASES[name], settings)
    assert not (result.failed or result.skipped)
    assert len(result.measurement.seconds) == 1


def test_a_wrong_kernel_is_not_timed(adapter, monkeypatch):
    right = WORKLOADS["saxpy"](0.01)
    monkeypatch.setitem(WORKLOADS, "saxpy", lambda _: replace(right, grid=(right.grid[0] - 1,)))
    result = run.run_case("kernels/saxpy", kernel_speed.CASES["saxpy"], SMALL)
    assert result.measurement is None
    assert "bgc is off by" in result.failed
