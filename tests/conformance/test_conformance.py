"""The cases, judged by run.py on each backend, and their shaders judged by Chromium.

Each `.out` is what the program printed when built by nvcc 13.0 and run on an NVIDIA H200.
"""

import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest

from bgc.lowering import Limits, Target
from bgc.runtime import observe
from conformance import run as judge
from support.command import bgc_command

HERE = Path(__file__).parent

EVERYWHERE = ["device", "lessons", "more"]
ON_THE_REFERENCE_ONLY = ["bugs", "counters"]
# Tint checks every shader. SwiftShader takes seconds to build a long one, so it gets the short.
LONGEST_BUILT = 6000


def cases(*folders):
    found = [case for folder in folders for case in sorted((HERE / folder).rglob("*.cu"))]
    ids = [case.relative_to(HERE).with_suffix("").as_posix() for case in found]
    return pytest.mark.parametrize("case", found, ids=ids)


@pytest.fixture
def fault(monkeypatch):
    """run.py's verdict, with its `bgc` command run in this process to save starting one a case."""
    in_process = SimpleNamespace(**vars(subprocess))
    in_process.run = lambda command, **_: bgc_command(*command[1:])
    monkeypatch.setattr(judge, "subprocess", in_process)
    return lambda case, backend, limits="adapter": judge.fault(case, backend, limits, timeout=0)


@cases(*EVERYWHERE, *ON_THE_REFERENCE_ONLY)
def test_reference(case, fault):
    verdict = fault(case, "reference")
    if case.stem == "assert_stops_the_launch":  # The judge checks, which makes its bug an error.
        assert verdict.startswith("exit 3") and "error[assert]" in verdict
    else:
        assert verdict is None


@cases(*EVERYWHERE)
def test_wgpu(case, fault, adapter):
    assert fault(case, "wgpu") is None


@cases(*EVERYWHERE)
def test_wgpu_baseline(case, fault, adapter):
    assert fault(case, "wgpu", "baseline") is None


@cases(*EVERYWHERE)
def test_chromium_accepts(case, tint):
    launches = []
    with observe(launches.append):
        bgc_command("run", case, "--backend", "reference", "--no-check")
    assert launches or "<<<" not in case.read_text()
    target = Target(tint.features, Limits.of(tint.limits), browser=True)
    inspections = [launch.inspect(target) for launch in launches]
    assert [blocker for each in inspections for blocker in each.blockers] == []
    for wgsl in {each.wgsl.text for each in inspections}:
        tint.check(wgsl, build=len(wgsl) <= LONGEST_BUILT)


@cases("device/basics", "device/barriers", "device/warp")
def test_wgpu_compat(case, fault, adapter):
    assert fault(case, "wgpu", "compat") is None


def test_a_wrong_answer_is_caught(tmp_path, fault):
    case = tmp_path / "case.cu"
    case.write_text('int main() { printf("%d\\n", 6 * 7); }')
    case.with_suffix(".out").write_text("41\n")
    assert fault(case, "reference").startswith("WRONG")
