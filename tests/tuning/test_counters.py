"""`atomicInc` and `atomicDec` as additions, against their definitions in NumPy."""

import numpy as np
import pytest

THREADS, BLOCK = 1000, 50
STEPS = {
    "atomicInc": lambda old, limit: 0 if old >= limit else old + 1,
    "atomicDec": lambda old, limit: limit if old == 0 or old > limit else old - 1,
}


def counted(operation, start, limit, times):
    """Each value that a counter has, from the first to the last."""
    values = [start]
    for _ in range(times):
        values.append(STEPS[operation](values[-1], limit))
    return values


@pytest.mark.parametrize("hardware", [False, True])
@pytest.mark.parametrize("operation", STEPS)
@pytest.mark.parametrize("limit", [0, 6, 499, 2**31 - 1, 2**32 - 2, 2**32 - 1])
@pytest.mark.parametrize("above", [False, True])
def test_counters_give_out_each_of_their_values(launch_as, operation, limit, above, hardware):
    source = f"""__global__ void k(unsigned *counters, unsigned *drawn, unsigned limit) {{
        int i = blockIdx.x * blockDim.x + threadIdx.x;
        drawn[i] = {operation}(&counters[i % 2], limit);
    }}"""
    starts = [min(3, limit), min(limit + 1, 2**32 - 1) if above else max(limit - 2, 0)]
    counters, drawn = np.array(starts, np.uint32), np.zeros(THREADS, np.uint32)
    wgsl = launch_as(source, THREADS // BLOCK, BLOCK, counters, drawn, limit, hardware=hardware)
    assert "survey" in wgsl or not hardware or limit >= 2**31
    for which, start in enumerate(starts):
        *values, last = counted(operation, start, limit, THREADS // 2)
        assert sorted(drawn[which::2]) == sorted(values) and counters[which] == last


def test_the_survey_reaches_the_last_of_many_counters(launch_as):
    source = (
        "__global__ void k(unsigned *a, unsigned *b) { b[blockIdx.x] = atomicInc(&a[999], 5); }"
    )
    counters, drawn = np.zeros(1000, np.uint32), np.zeros(3, np.uint32)
    counters[-1] = 8
    assert "survey" in launch_as(source, 3, 1, counters, drawn, hardware=True)
    assert sorted(drawn) == [0, 1, 8] and counters[-1] == 2


@pytest.mark.parametrize(
    ("first", "adds"),
    [("own = 0;", True), ("own = 9;", False), ("own = 0; atomicExch(&own, 9);", False)],
)
def test_a_shared_counter_that_may_start_above_its_limit_keeps_its_loop(agrees, first, adds):
    source = f"""__global__ void k(unsigned *last) {{
        __shared__ unsigned own;
        if (threadIdx.x == 0) {{ {first} }}
        __syncthreads();
        atomicInc(&own, 6);
        __syncthreads();
        last[blockIdx.x * blockDim.x + threadIdx.x] = own;
    }}"""
    wgsl = agrees(source, 2, 40, np.zeros(80, np.uint32))
    assert ("atomicAdd" in wgsl) == adds and "survey" not in wgsl


@pytest.mark.parametrize("second", ["atomicInc(a, 4)", "atomicDec(a, 6)", "*(char *)(a + 1) = 1"])
def test_a_counter_that_is_used_in_two_ways_keeps_its_loop(agrees, second):
    source = f"""__global__ void k(unsigned *a) {{
        for (int i = 0; i < 9; i++) atomicInc(a, 6);
        {second};
    }}"""
    assert "atomicAdd" not in agrees(source, 1, 1, np.array([2, 0], np.uint32))


def test_other_words_beside_a_counter_are_read_as_they_are(agrees):
    source = (
        "__global__ void k(unsigned *a, unsigned *b) { atomicInc(a, 6); b[threadIdx.x] = a[1]; }"
    )
    assert "atomicAdd" in agrees(source, 1, 8, np.array([0, 77], np.uint32), np.zeros(8, np.uint32))


def test_a_limit_that_changes_at_every_launch_is_still_added_to(launch_as):
    source = """__global__ void k(unsigned *a, unsigned *before, int n) {
        if (threadIdx.x == 0) *before = a[1];
        atomicInc(a, n - 1);
    }"""
    for n in (3, 5, 6, 7, 9, 11, -1, 0):
        counter, before = np.array([0, 2], np.uint32), np.zeros(1, np.uint32)
        wgsl = launch_as(source, 4, 25, counter, before, n, hardware=True)
        assert counter[0] == (100 % n if n > 0 else 100) and before[0] == 2
    assert "params.n" in wgsl and "survey" in wgsl


def test_a_store_may_pass_the_limit_where_nothing_is_counted(launch_as):
    source = """__global__ void k(unsigned *out, unsigned limit) {
        __shared__ unsigned own;
        if (threadIdx.x == 0) own = 50;
        __syncthreads();
        if (limit >= 100) atomicInc(&own, limit);
        __syncthreads();
        out[threadIdx.x] = own;
    }"""
    for limit in (101, 102, 103, 105, 107, 109, 111, 9):
        out = np.zeros(8, np.uint32)
        wgsl = launch_as(source, 1, 8, out, limit, hardware=True)
        assert (out == (58 if limit >= 100 else 50)).all()
    assert "params.limit" in wgsl
