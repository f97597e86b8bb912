"""Kernels are compiled for their check while the host starts, and nothing else may show it."""

import threading

import pytest
import wasmtime

import bgc
from bgc.diagnostics import NOWHERE, CompileError
from bgc.diagnostics.codes.sema import ANALYSIS_LIMIT
from bgc.program import Streams, run_program
from bgc.reference import compiling
from bgc.reference.layout import Mode
from bgc.runtime import Options
from bgc.wasm.background import MachineCode
from bgc.wasm.engine import engine

SOURCE = """__global__ void used() {}
    __global__ void skipped() {}
    __global__ void unnamed() {}
    int main(int argc, char **) {
        puts("started"); fflush(stdout);
        if (argc > 1) skipped<<<1, 1>>>();
        used<<<1, 1>>>();
    }"""


def events(monkeypatch, failing="", **options):
    seen, for_threads = [], compiling._for_threads

    def noted(module, kernel, mode):
        seen.append((kernel.name, mode))
        if kernel.name == failing:
            raise CompileError(ANALYSIS_LIMIT.error(NOWHERE, "too much"))
        return for_threads(module, kernel, mode)

    monkeypatch.setattr(compiling, "_for_threads", noted)
    streams = Streams(seen.append, seen.append)
    result = run_program(bgc.compile(SOURCE).ir, Options("reference", **options), ["a"], streams)
    return seen[: seen.index(b"started\n")], result.status


def test_those_that_main_names_are_begun_before_it_runs(monkeypatch):
    assert events(monkeypatch) == ([("skipped", Mode.CHECK), ("used", Mode.CHECK)], 0)


@pytest.mark.parametrize("options", [{"check": False}, {"profile": True}])
def test_none_is_begun_for_launches_that_need_other_code(monkeypatch, options):
    assert events(monkeypatch, **options) == ([], 0)


def test_a_long_kernel_waits_for_its_launch(monkeypatch):
    monkeypatch.setattr(compiling, "_EARLY_NODES", -1)
    assert events(monkeypatch) == ([], 0)


@pytest.mark.parametrize(("failing", "status"), [("skipped", 0), ("used", 139)])
def test_a_failure_counts_only_at_a_launch(monkeypatch, failing, status):
    assert events(monkeypatch, failing)[1] == status


def test_python_goes_on_while_cranelift_works(monkeypatch):
    went_on = threading.Event()
    monkeypatch.setattr(wasmtime, "Module", lambda *_: "after" if went_on.wait(20) else "before")
    code = MachineCode(engine(), "(module)")
    went_on.set()
    assert code.wait() == "after"


def test_cranelifts_error_reaches_the_thread_that_waits():
    code = MachineCode(engine(), "(module (func (result i32)))")
    with pytest.raises(wasmtime.WasmtimeError):
        code.wait()
