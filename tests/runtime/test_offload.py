"""With a tab at hand, `auto` is ready to move a launch only if it may be long."""

import pytest

from bgc import browser
from bgc.reference import cores
from bgc.runtime import backends, offload
from support.programs import run_cuda

PROGRAM = """__global__ void k(int *a, int n) { int i = blockIdx.x * 64 + threadIdx.x; %s }
    int main() {
        int *a; cudaMalloc(&a, 4 << 12); cudaMemset(a, 0, 4 << 12);
        for (int step = 0; step < 20; step++) k<<<64, 64>>>(a, %s);
    }"""
LOOP = "for (int j = 0; j < n; j++) a[i] += j;"


@pytest.fixture
def readied(monkeypatch):
    """The launches whose memory was saved."""
    calls, save = [], offload.Offload.save
    monkeypatch.setattr(backends, "_may_have_hardware", lambda: False)
    monkeypatch.setattr(browser, "may_have_hardware", lambda: True)
    monkeypatch.setattr(offload.Offload, "save", lambda *a: calls.append(a[2]) or save(*a))
    return calls


@pytest.mark.parametrize(
    ("body", "argument", "count"), [("a[i] += n;", "step", 0), (LOOP, "3", 1), (LOOP, "step", 20)]
)
def test_only_a_launch_of_unknown_length_has_its_memory_saved(readied, body, argument, count):
    run_cuda(PROGRAM % (body, argument), "auto")
    assert len(readied) == count


def test_a_launch_that_may_yet_move_is_shared_among_cores(readied, monkeypatch):
    grown = []
    monkeypatch.setenv("BGC_CORES", "2")
    monkeypatch.setattr(cores, "_CORE_SECONDS", 1e-12)
    monkeypatch.setattr(cores.Crew, "grow", lambda *a: grown.append(len(readied)))
    run_cuda(PROGRAM % (LOOP, "4000 * !step"), "auto")
    assert grown[0] == 1


@pytest.mark.parametrize(
    ("body", "turns", "check", "asks"),
    [
        (LOOP, 4000, False, True),
        (LOOP, 700, False, False),
        (LOOP, 700, None, False),
        ("for (int j = 0; j < n + (a[i] < 0); j++) a[i] += j;", 700, None, True),
    ],
    ids=["long", "short", "short and spared", "short and checked"],
)
def test_repeats_add_up_if_each_costs_more_than_a_round_trip(
    readied, monkeypatch, body, turns, check, asks
):
    asked = []
    monkeypatch.setattr(browser, "hardware_gpu", asked.append)
    monkeypatch.setattr(offload, "_SHADER", 100_000_000)
    run_cuda(PROGRAM % (body, turns), "auto", check=check)
    assert bool(asked) == asks
