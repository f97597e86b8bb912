"""Repeated launches stay on WebAssembly's thread, and nothing else may show it."""

import _thread
import threading

import pytest

import bgc
from bgc.program import Streams, run_program
from bgc.reference import races
from bgc.runtime import Options
from bgc.runtime.observers import observe, quietly
from bgc.wasm.worker import Worker
from support.programs import run_cuda

COUNTING = """__global__ void k(int *n) { ++*n; }
    int main() {
        int *d, h = 0; cudaMalloc(&d, 4); cudaMemset(d, 0, 4);
        while (h < %d) {
            k<<<1, 1>>>(d); cudaDeviceSynchronize(); cudaMemcpy(&h, d, 4, cudaMemcpyDeviceToHost);
        }
        printf("%%d", h);
    }"""
IN_A_GRAPH = COUNTING.replace("k<<<1, 1>>>(d);", "cudaGraphLaunch(instance, stream);").replace(
    "while (",
    """cudaStream_t stream; cudaGraph_t graph; cudaGraphExec_t instance;
    cudaStreamCreate(&stream); cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    k<<<1, 1, 0, stream>>>(d);
    cudaStreamEndCapture(stream, &graph); cudaGraphInstantiate(&instance, graph, 0);
    while (""",
)


@pytest.mark.parametrize("source", [COUNTING, IN_A_GRAPH], ids=["plain", "graph"])
def test_more_launches_make_no_more_switches_of_thread(monkeypatch, source):
    switches, call_back = [], Worker.call_back
    monkeypatch.setattr(Worker, "call_back", lambda *a: switches.append(1) or call_back(*a))
    assert run_cuda(source % 2) == "2"
    few = len(switches)
    assert run_cuda(source % 50) == "50"
    assert len(switches) == 2 * few


def test_output_still_comes_in_order_on_the_callers_thread():
    module = bgc.compile("""__global__ void k(int i) { printf("k%d ", i); }
        int main() {
            for (int i = 0; i < 3; i++) {
                printf("h%d ", i); k<<<1, 1>>>(i); cudaDeviceSynchronize();
            }
        }""")
    printed, threads = bytearray(), set()

    def write(data):
        printed.extend(data)
        threads.add(threading.current_thread())

    run_program(module.ir, Options("reference"), ["a"], Streams(write, write))
    assert (printed, threads) == (b"h0 k0 h1 k1 h2 k2 ", {threading.current_thread()})


def test_a_quiet_program_stays_quiet():
    heard = []
    with observe(heard.append), quietly():
        run_cuda(COUNTING % 3)
    assert heard == []


def test_a_repeat_can_wait_for_its_children():
    source = """__global__ void child(int *n) { ++*n; }
        __global__ void k(int *n) { child<<<1, 1>>>(n); cudaDeviceSynchronize(); *n *= 2; }
        int main() {
            int *n; cudaMallocManaged(&n, 4); *n = 0;
            for (int i = 0; i < 3; i++) k<<<1, 1>>>(n);
            cudaDeviceSynchronize(); printf("%d", *n);
        }"""
    assert run_cuda(source) == "14"


def test_an_endless_repeat_can_be_interrupted():
    source = """__global__ void k(long n) { for (long i = 0; i != n; i++) {} }
        int main() { k<<<1, 1>>>(1); k<<<1, 1>>>(-1); }"""
    interrupt = threading.Timer(0.2, _thread.interrupt_main)
    with observe(lambda _: interrupt.ident or interrupt.start()), pytest.raises(KeyboardInterrupt):
        run_cuda(source)


def test_a_repeated_bug_is_put_into_words_once_and_each_launch_keeps_its_own(monkeypatch):
    module = bgc.compile("""__global__ void k(int *a, int at) { a[at] += threadIdx.x; }
        int main() {
            int *a; cudaMalloc(&a, 8); cudaMemset(a, 0, 8);
            for (int turn = 0; turn < 20; turn++) k<<<1, 2>>>(a, turn % 2);
        }""")
    explained, explain = [], races.explain_race
    monkeypatch.setattr(races, "explain_race", lambda race: explained.append(1) or explain(race))
    result = run_program(module.ir, Options("reference"), ["a"], Streams(len, len))
    found = [launch.findings for launch in result.launches]
    assert "`a[0]`" in found[0][0].message
    assert "`a[1]`" in found[1][0].message
    assert found == found[:2] * 10
    assert len(explained) < len(found) // 2
