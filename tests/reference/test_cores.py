"""Set BGC_RANDOM_KERNELS for a longer run."""

import _thread
import os
import random
import threading
import time
from unittest.mock import Mock

import numpy as np
import pytest

import bgc
from bgc import reference
from bgc.program import Streams, run_program
from bgc.reference import blockwise, compiling, cores, sharing
from bgc.runtime import on_cpu, race_proofs
from bgc.wasm.processor import Processor
from support.programs import run_cuda
from support.sharing import random_program

SOURCE = """__global__ void k(const int *in, int *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, sum = 0;
    for (int j = 0; j < n; j++) sum += in[i] * j;
    out[%s] = sum;
}"""


@pytest.fixture
def shared_out(monkeypatch):
    """Makes small launches count as long, and lists whether each one's helpers were merged."""
    monkeypatch.setenv("BGC_CORES", "3")
    for name, value in (("_TRIAL_STEPS", 1), ("_CORE_SECONDS", 1e-12), ("_SECONDS_PER_BYTE", 0)):
        monkeypatch.setattr(cores, name, value)
    monkeypatch.setattr(cores, "_sample", lambda _, blocks: blocks)
    monkeypatch.setattr(sharing, "_STRETCH_SECONDS", 1e-12)
    monkeypatch.setattr(sharing, "_PIECE", 1000)
    grow, merge, results = sharing.Crew.grow, sharing._Helper.merge, []

    def with_a_head_start(crew, *given):
        if not crew._helpers:
            results.append(False)
        grow(crew, *given)
        for helper in crew._helpers:
            helper.wait()

    def merging(helper):
        merge(helper)
        results[-1] |= bool(helper._changed)

    monkeypatch.setattr(sharing.Crew, "grow", with_a_head_start)
    monkeypatch.setattr(sharing._Helper, "merge", merging)
    return results


def launch(index, size=1024, turns=100):
    inputs, out = np.arange(1024, dtype=np.int32), np.full(size, -1, np.int32)
    kernel = bgc.compile(SOURCE % index, backend="reference", check=False)["k"]
    return kernel.launch(32, 32, (inputs, out, turns)), out


def test_cores_give_the_results_and_steps_of_one(shared_out, monkeypatch):
    many, out = launch("threadIdx.x * 32 + blockIdx.x")
    assert shared_out == [True]
    assert (out.reshape(32, 32).T.ravel() == np.arange(1024) * 4950).all()
    monkeypatch.setenv("BGC_CORES", "1")
    assert launch("threadIdx.x * 32 + blockIdx.x")[0].steps == many.steps


def test_cores_that_run_at_once_give_the_same_bytes(monkeypatch):
    source = """__global__ void k(unsigned char *data, int *bins) {
        int i = threadIdx.x * gridDim.x + blockIdx.x, x = data[i];
        for (int j = 0; j < 2000; j++) x = x * 5 + j;
        data[i] = x;
        atomicAdd(&bins[i % 3], x);
    }"""
    kernel, results = bgc.compile(source, backend="reference")["k"], []
    monkeypatch.setattr(cores, "_CORE_SECONDS", 1e-4)
    for count in "14":
        monkeypatch.setenv("BGC_CORES", count)
        data, bins = np.arange(1001 * 63).astype(np.uint8), np.zeros(3, np.int32)
        kernel[1001, 63](data, bins)
        results.append((data.tobytes(), bins.tolist()))
    assert results[0] == results[1]


def test_cores_add_up_their_tallies(shared_out):
    source = """__global__ void k(const int *in, int *bins, unsigned long long *sum, int *out) {
        __shared__ int seen;
        int i = blockIdx.x * 32 + threadIdx.x;
        if (threadIdx.x == 0) seen = 0;
        __syncthreads();
        out[i] = atomicAdd(&seen, 1);
        atomicAdd(&bins[in[i] & 7], in[i]);
        atomicAdd(sum, (unsigned long long)in[i] * 0x10001);
    }"""
    inputs = np.random.default_rng(0).integers(-(2**31), 2**31, 1024, np.int32)
    bins, total, out = np.full(8, -5, np.int32), np.uint64([255]), np.zeros(1024, np.int32)
    expected = bins.copy()
    np.add.at(expected, inputs & 7, inputs)
    bgc.compile(source, backend="reference", check=False)["k"][32, 32](inputs, bins, total, out)
    assert shared_out == [True]
    assert bins.tolist() == expected.tolist()
    assert total[0] == (255 + sum(inputs.tolist()) * 0x10001) % 2**64
    assert (np.sort(out.reshape(32, 32)) == np.arange(32)).all()


def test_few_threads_are_optimised_once_their_launch_proves_long(monkeypatch):
    monkeypatch.setattr(cores, "_SAMPLE_STEPS", 1)
    monkeypatch.setattr(cores, "LONG_STEPS", 100_000)
    optimise, optimised = blockwise.for_whole_block, []
    monkeypatch.setattr(
        blockwise, "for_whole_block", lambda *a: optimised.append(a) or optimise(*a)
    )
    for turns, count in ((10, 0), (100, 1)):
        _, out = launch("1023 - i", turns=turns)
        assert (out[::-1] == np.arange(1024) * sum(range(turns))).all()
        assert len(optimised) == count


def test_a_launch_that_was_long_needs_no_second_sample(monkeypatch):
    monkeypatch.setattr(reference, "DEFAULT_CHECK_STEPS", 1000)
    monkeypatch.setattr(on_cpu, "LONG_STEPS", 100_000)
    sample, sampled = cores._sample, []
    monkeypatch.setattr(cores, "_sample", lambda *a: sampled.append(a) or sample(*a))
    main = """int main() { int *a, *b; cudaMallocManaged(&a, 4096); cudaMalloc(&b, 4096);
        for (int i = 0; i < 3; i++) k<<<32, 32>>>(a, b, 100); }"""
    run_cuda(SOURCE % "i" + main)
    assert len(sampled) == 1


@pytest.mark.parametrize("check", [None, False])
def test_repeats_add_up_to_a_long_launch(monkeypatch, check):
    steps = launch("i")[0].steps
    monkeypatch.setattr(reference, "DEFAULT_CHECK_STEPS", 1000)
    monkeypatch.setattr(on_cpu, "LONG_STEPS", 5 * steps)
    run, are_long = reference.launch, []
    monkeypatch.setattr(
        reference, "launch", lambda *a, **k: are_long.append(a[1].is_long) or run(*a, **k)
    )
    main = """int main() { int *a; cudaMallocManaged(&a, 4096); a[1023] = 1;
        for (int i = 0; i < 5; i++) k<<<32, 32>>>(a, a, 100);
        cudaDeviceSynchronize(); printf("%u", a[1023]); }"""
    assert run_cuda(SOURCE % "i" + main, check=check) == str(4950**5 % 2**32)
    assert are_long == [False] * 3 + [True] * 2


def test_blocks_that_collide_stay_on_one_core(shared_out):
    _, out = launch("threadIdx.x")
    assert shared_out == []
    assert (out[:32] == np.arange(992, 1024) * 4950).all()


def test_one_core_goes_on_if_there_is_no_room_for_another(shared_out, monkeypatch):
    monkeypatch.setattr(sharing, "Machine", Mock(side_effect=MemoryError))
    _, out = launch("i")
    assert (shared_out, out[-1]) == ([False], 1023 * 4950)


def test_a_finding_is_made_again_on_one_core(shared_out):
    record, out = launch("i", size=1000)
    assert (shared_out, out[999]) == ([False], 999 * 4950)
    assert [(each.code, each.count) for each in record.findings] == [("out-of-bounds", 24)]


def test_a_store_that_strays_into_another_array_is_kept(shared_out):
    main = """int main() { int *a, *b, h[32]; cudaMalloc(&a, 128); cudaMalloc(&b, 128);
        k<<<32, 1>>>(a, b, b - a); cudaMemcpy(h, b, 128, cudaMemcpyDeviceToHost);
        for (int each : h) printf("%d", each); }"""
    source = "__global__ void k(int *a, int *b, long far) { a[far + blockIdx.x] = 1; }"
    assert run_cuda(source + main, check=False) == "1" * 32


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("atomicAdd(&a[far], -1);", "-32 0"),
        ("atomicAdd(&a[((long *)a)[blockIdx.x]], -1);", "-32 0"),
        ("b[31 - blockIdx.x] = a[far + 32 - blockIdx.x] + 1;", "32 31"),
        ("b[31 - blockIdx.x] = (b + 33)[(size_t)-1 - blockIdx.x] + 1;", "32 31"),
    ],
)
def test_blocks_that_may_meet_by_straying_stay_on_one_core(shared_out, body, expected):
    source = """__global__ void k(int *a, int *b, long far) { %s }
    int main() { int *a, *b; cudaMallocManaged(&a, 256); cudaMallocManaged(&b, 256);
        for (int i = 0; i < 32; i++) ((long *)a)[i] = b - a;
        memset(b, 0, 256); k<<<32, 1>>>(a, b, b - a); cudaDeviceSynchronize();
        printf("%%d %%d", b[0], b[1]); }"""
    assert (run_cuda(source % body, check=False), shared_out) == (expected, [])


def test_an_array_that_a_launch_is_not_given_stays_as_it_was(shared_out):
    source = """__global__ void k(const size_t *keys, int *bins) {
        atomicAdd(&bins[keys[blockIdx.x]], 1);
    }
    int main() { size_t *keys; int *bins, *other;
        cudaMallocManaged(&keys, 256); cudaMallocManaged(&bins, 4); cudaMallocManaged(&other, 4);
        memset(keys, 0, 256); *bins = *other = 0;
        k<<<32, 1>>>(keys, bins); cudaDeviceSynchronize(); printf("%d %d", *bins, *other); }"""
    assert run_cuda(source, check=False) == "32 0"


def test_a_wild_pointer_that_no_thread_uses_does_no_harm(shared_out):
    source = """__global__ void k(int *out, int *wild) {
        if (out[blockIdx.x]++) wild[blockIdx.x] = 1;
    }
    int main() { int *out; cudaMallocManaged(&out, 128); memset(out, 0, 128);
        k<<<32, 1>>>(out, (int *)0xcdcdcdcdcdcdcdc0); cudaDeviceSynchronize();
        printf("%d", out[31]); }"""
    assert (run_cuda(source, check=False), shared_out) == ("1", [True])


def test_a_literal_has_one_address_on_every_core(shared_out):
    source = """__global__ void k(const char **out) { out[blockIdx.x] = blockIdx.x ? "b" : "a"; }
    __global__ void show(const char **out) { for (int i = 0; i < 32; i++) printf("%s", out[i]); }
    int main() { const char **out; cudaMalloc(&out, 256);
        k<<<32, 1>>>(out); show<<<1, 1>>>(out); cudaDeviceSynchronize(); }"""
    assert (run_cuda(source, check=False), shared_out) == ("a" + "b" * 31, [True])


def test_a_store_that_strays_into_an_array_that_is_not_given_is_kept(shared_out):
    source = """__device__ int unrelated[32];
    __global__ void k(int *a, long far) { a[far + blockIdx.x] = 1; }
    int main() { int *a, *b, h[32]; cudaMalloc(&a, 128); cudaMalloc(&b, 128);
        k<<<32, 1>>>(a, b - a); cudaMemcpy(h, b, 128, cudaMemcpyDeviceToHost);
        for (int each : h) printf("%d", each); }"""
    assert run_cuda(source, check=False) == "1" * 32


@pytest.mark.parametrize("blockwise_threads", [1, 1 << 30])
@pytest.mark.parametrize("declared", ["__shared__ int s[32]", "extern __shared__ int s[]"])
def test_unset_shared_memory_is_zero_on_any_core(
    shared_out, monkeypatch, declared, blockwise_threads
):
    monkeypatch.setattr(compiling, "BLOCKWISE_THREADS", blockwise_threads)
    source = """__global__ void k(int *out) {
        %s;
        s[threadIdx.x] += blockIdx.x;
        __syncthreads();
        out[blockIdx.x * 32 + threadIdx.x] = s[31 - threadIdx.x];
    }"""
    out = np.zeros(1024, np.int32)
    bgc.compile(source % declared, backend="reference", check=False)["k"][32, 32, 128](out)
    assert shared_out == [True]
    assert (out == np.arange(1024) // 32).all()


@pytest.fixture
def short_check(monkeypatch, shared_out):
    """A helper ends before the check goes on. Gives a launch's findings, steps and results."""
    monkeypatch.setattr(reference, "DEFAULT_CHECK_STEPS", 100_000)
    monkeypatch.setattr(compiling, "BLOCKWISE_THREADS", 1)
    monkeypatch.setattr(Processor, "meanwhile", Processor.call_back)

    def run(turns, size):
        source = """__global__ void k(int *out, int *total) {
            int i = blockIdx.x * 32 + threadIdx.x, sum, own;
            if (blockIdx.x != 60) own = 0;
            for (sum = 0; sum < %s; sum++) atomicAdd(total, 1);
            out[i] += sum + own + 1;
        }"""
        out, total = np.zeros(size, np.int32), np.int32([0])
        monkeypatch.setattr(on_cpu.Reference, "_remember", Mock())
        kernel = bgc.compile(source % turns, backend="reference")["k"]
        record = kernel.launch(64, 32, (out, total))
        found = [(str(each), each.count) for each in record.findings]
        return found, record.checked, record.steps, out.tolist(), total[0]

    def compare(turns, size=2048):
        seen = run(turns, size)
        monkeypatch.setenv("BGC_CORES", "1")
        assert seen == run(turns, size)
        return seen[0]

    return compare


def test_a_second_core_starts_during_a_check(short_check, shared_out, monkeypatch):
    checking, grow = [], sharing.Crew.grow

    def growing(crew, *given):
        checking.append(crew.execution.outcome.checked)
        grow(crew, *given)

    monkeypatch.setattr(sharing.Crew, "grow", growing)
    assert not short_check("50")
    assert shared_out == [True] and checking[0]


@pytest.mark.parametrize("last", [0, 3000])
def test_a_check_that_gets_further_than_foreseen_loses_nothing(short_check, shared_out, last):
    (finding,) = short_check(f"(blockIdx.x < 4 ? 50 : blockIdx.x == 61 ? {last} : 0)")
    assert "uninitialized" in finding[0] and shared_out[0] is False


def test_a_finding_beyond_the_check_is_made_again_on_one_core(short_check, shared_out):
    (finding,) = short_check("50", size=2040)
    assert "out-of-bounds" in finding[0] and shared_out == [False]


@pytest.mark.parametrize("as_a_repeat", [False, True])
def test_an_interrupt_stops_every_core(shared_out, monkeypatch, as_a_repeat):
    run = sharing._Helper._run

    def interrupting(helper):
        monkeypatch.setattr(sharing._Helper, "_run", run)
        threading.Timer(0.2, _thread.interrupt_main).start()
        return run(helper)

    monkeypatch.setenv("BGC_CORES", "2")
    monkeypatch.setattr(sharing._Helper, "_run", interrupting)
    source = SOURCE.replace("j < n", "j < 100 + n * (blockIdx.x / 2)") % "i"
    kernel = bgc.compile(source, backend="reference", check=False)["k"]
    main = """int main() { int *a, *b; cudaMalloc(&a, 4096); cudaMalloc(&b, 4096);
        k<<<1, 32>>>(a, b, 0); k<<<32, 32>>>(a, b, 1 << 26); }"""
    with pytest.raises(KeyboardInterrupt):
        if as_a_repeat:
            run_cuda(source + main, check=False)
        else:
            kernel[32, 32](np.zeros(1024, np.int32), np.zeros(1024, np.int32), 1 << 26)
    assert not [each for each in threading.enumerate() if each.name.startswith("bgc-core")]


def test_an_interrupt_during_the_wait_for_a_core_still_waits_for_its_end(shared_out, monkeypatch):
    wait, close, events = sharing._Helper.wait, sharing._Helper.close, []
    is_closing = threading.Event()

    def slow_to_end(helper):
        is_closing.wait(30)
        time.sleep(0.2)
        events.append("ended")

    def interrupted_wait(helper):
        threading.Timer(0.02, _thread.interrupt_main).start()
        return wait(helper)

    def closing(helper):
        is_closing.set()
        close(helper)
        events.append("closed")

    monkeypatch.setenv("BGC_CORES", "2")
    monkeypatch.setattr(sharing._Helper, "_attempt", slow_to_end)
    monkeypatch.setattr(sharing._Helper, "wait", interrupted_wait)
    monkeypatch.setattr(sharing._Helper, "close", closing)
    kernel = bgc.compile(SOURCE % "i", backend="reference", check=False)["k"]
    with pytest.raises(KeyboardInterrupt):
        kernel[32, 32](np.zeros(1024, np.int32), np.zeros(1024, np.int32), 100)
    assert events == ["ended", "closed"]


@pytest.mark.parametrize("seed", range(int(os.environ.get("BGC_RANDOM_KERNELS", 50))))
def test_a_random_kernel_leaves_the_same_memory_on_any_cores(shared_out, monkeypatch, seed):
    chance, states = random.Random(seed), []
    source, check = random_program(chance), chance.choice([False, False, None])
    take, run = sharing.Crew.take, on_cpu.Reference.run

    def leaving_some(crew, from_front):
        return take(crew, from_front) if from_front or chance.random() < 0.7 else range(0)

    def recording(self, image, launch):
        outcome, machine = run(self, image, launch), image.loaded.machine
        memory = {
            (each.name, each.pointer): machine.read(each.pointer, each.size)
            for each in machine.allocations()
        }
        states.append((memory, list(map(str, outcome.findings)), outcome.steps))
        return outcome

    monkeypatch.setattr(sharing.Crew, "take", leaving_some)
    monkeypatch.setattr(on_cpu.Reference, "run", recording)
    monkeypatch.setattr(compiling, "BLOCKWISE_THREADS", chance.choice([1, 1 << 30]))
    monkeypatch.setattr(reference, "DEFAULT_CHECK_STEPS", chance.choice([30, 500]))
    monkeypatch.setattr(race_proofs, "_LEAST_WORK", 100_000)
    monkeypatch.setattr(Processor, "meanwhile", Processor.call_back)
    module = bgc.compile(source, backend="reference", check=check)
    for count in "13":
        monkeypatch.setenv("BGC_CORES", count)
        run_program(module.ir, module.options, ["a.out"], Streams(len, len))
    assert states[0] == states[1], source
