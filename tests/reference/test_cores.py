import _thread
import threading

import numpy as np
import pytest

import bgc
from bgc.reference import blockwise, cores
from support.programs import run_cuda

SOURCE = """__global__ void k(const int *in, int *out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, sum = 0;
    for (int j = 0; j < n; j++) sum += in[i] * j;
    out[%s] = sum;
}"""


@pytest.fixture
def shared_out(monkeypatch):
    """Makes small launches count as long, and lists whether each sharing succeeded."""
    monkeypatch.setenv("BGC_CORES", "3")
    for name, value in (("_TRIAL_STEPS", 1), ("_LEAST_SECONDS", 1e-12), ("_SECONDS_PER_BYTE", 0)):
        monkeypatch.setattr(cores, name, value)
    monkeypatch.setattr(cores, "_sample", lambda _, blocks: blocks)
    share_out, results = cores._share_out, []
    monkeypatch.setattr(
        cores, "_share_out", lambda *a: results.append(share_out(*a)) or results[-1]
    )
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
    monkeypatch.setattr(cores, "_LONG_STEPS", 100_000)
    optimise, optimised = blockwise.for_whole_block, []
    monkeypatch.setattr(
        blockwise, "for_whole_block", lambda *a: optimised.append(a) or optimise(*a)
    )
    for turns, count in ((10, 0), (100, 1)):
        _, out = launch("1023 - i", turns=turns)
        assert (out[::-1] == np.arange(1024) * sum(range(turns))).all()
        assert len(optimised) == count


def test_blocks_that_collide_stay_on_one_core(shared_out):
    _, out = launch("threadIdx.x")
    assert shared_out == []
    assert (out[:32] == np.arange(992, 1024) * 4950).all()


def test_a_finding_is_made_again_on_one_core(shared_out):
    record, out = launch("i", size=1000)
    assert (shared_out, out[999]) == ([False], 999 * 4950)
    assert [(each.code, each.count) for each in record.findings] == [("out-of-bounds", 24)]


@pytest.mark.parametrize("as_a_repeat", [False, True])
def test_an_interrupt_stops_every_core(shared_out, monkeypatch, as_a_repeat):
    restored = cores.restored

    def interrupting(*arguments):
        monkeypatch.setattr(cores, "restored", restored)
        threading.Timer(0.2, _thread.interrupt_main).start()
        return restored(*arguments)

    monkeypatch.setattr(cores, "restored", interrupting)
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
