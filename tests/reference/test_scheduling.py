import pytest

import bgc
from bgc import reference, wasm
from bgc.wasm.processor import Processor
from reference.kernels import program, results
from wasm.programs import only_finding, run


def test_lanes_rejoin_where_an_if_or_a_loop_ends():
    body = """for (int i = 0; i < 2; i++) {
        if (t % 2 == i) atomicOr(&a[i], __activemask() & 0xff);
        for (int j = 0; j < t % 4; j++) if (j == 2) atomicOr(&a[2], __activemask() & 0xff);
        if (__activemask() != ~0u) atomicAdd(&a[3], 1);
    }"""
    assert results(body, 4) == [0x55, 0xAA, 0x88, 0]


def test_barriers_inside_recursion_and_function_pointers():
    helpers = """struct Pair { int sum, depth; };
    __device__ Pair fold(int *s, int half) {
        int mine[2] = {half, 1};
        if (!half) return {s[0], 0};
        if (threadIdx.x < half) s[threadIdx.x] += s[threadIdx.x + half];
        __syncthreads();
        Pair inner = fold(s, half / 2);
        return {inner.sum, inner.depth + mine[half > 0]};
    }
    __device__ Pair (*chosen)(int *, int) = fold;"""
    body = """__shared__ int s[64];
        s[t] = t;
        __syncthreads();
        Pair pair = chosen(s, 32);
        if (t == 63) { a[0] = pair.sum; a[1] = pair.depth; }"""
    assert results(body, 2, helpers=helpers) == [2016, 6]


def test_a_local_that_a_loop_sets_only_once_survives_its_barriers():
    body = """int kept;
        for (int i = 0; i < 3; i++) {
            switch (i) { case 0: kept = t; break; case 1: __syncthreads(); break; default: a[t] = kept; }
            __syncthreads();
        }"""
    assert results(body, 64) == list(range(64))


def test_lanes_of_one_warp_can_take_turns_at_a_spin_lock():
    body = """while (atomicCAS(&a[1], 0, 1) != 0) {}
        __threadfence();
        *(volatile int *)a += 1;
        __threadfence();
        atomicExch(&a[1], 0);"""
    assert results(body, 2, grid=3) == [192, 0]


def test_a_block_can_wait_for_later_ones():
    body = """int b = blockIdx.x;
        if (t == 0) {
            if (b < 19) while (!((volatile int *)a)[100 + b + 1]) {}
            __threadfence();
            a[b] = a[b + 1] + 1;
            __threadfence();
            ((volatile int *)a)[100 + b] = 1;
        }
        __syncthreads();"""
    assert results(body, 3, grid=20) == [20, 19, 18]


def test_a_volatile_warp_scan_gives_the_lockstep_answer():
    body = """volatile int *v = a;
        v[t] = 1;
        for (int step = 1; step < 32; step *= 2) if (t >= step) v[t] += v[t - step];"""
    assert results(body, 32, block=32) == list(range(1, 33))


def test_lanes_meet_across_two_shuffles_with_one_mask():
    body = """if (t < 16) a[t] = __shfl_sync(~0u, 1, 31);
        else a[t] = __shfl_sync(~0u, 2, 0);"""
    assert results(body, 32, block=32) == [2] * 16 + [1] * 16


def test_printf_goes_by_block_then_warp_then_statement_then_lane():
    body = 'if (t % 32 < 2) { printf("%d ", 100 * blockIdx.x + t); printf("%d ", -t); }'
    warps = [0, 1, 0, -1, 32, 33, -32, -33]
    assert results(body, 0, grid=2) == [*warps, 100, 101, 0, -1, 132, 133, -32, -33]


def test_endless_recursion_in_a_kernel_overflows_its_stack():
    helpers = "__device__ int f(int *p) { int x = *p; return f(&x) + 1; } // <--"
    source = program("a[t] = f(a + 100);", helpers=helpers)
    only_finding(source, run(source)[1], "stack-overflow")


@pytest.fixture
def launch():
    with wasm.Machine() as machine:

        def launch(body, blocks=1, check=False, **limits):
            module = bgc.compile(f"__global__ void k(int *a) {{\n{body}\n}}").ir
            pointer = machine.allocate(4, wasm.Kind.DEVICE)
            arguments = [pointer.to_bytes(8, "little")]
            shape = (blocks, 1, 1), (32, 1, 1), 0
            job = reference.Job(module.kernels[0], *shape, arguments)
            budget = reference.Budget(**limits)
            outcome = reference.launch(machine.load(module), job, budget, check=check)
            return outcome, int.from_bytes(machine.read(pointer, 4), "little")

        yield launch


def test_the_step_budget_ends_a_runaway_at_its_loop(launch):
    outcome, _ = launch("int i = 0;\nwhile (*a == 0) i++;", max_steps=10_000)
    assert (outcome.stopped.code, outcome.stopped.line) == ("step-limit", 3)
    assert 10_000 < outcome.steps < 10_100


@pytest.mark.parametrize("barrier", ["", "__syncthreads();"])
def test_a_launch_past_its_checking_budget_runs_on_unchecked(launch, barrier):
    outcome, total = launch(f"{barrier} *a += 1;", blocks=500, check=True, check_steps=1000)
    assert (total, outcome.checked, outcome.stopped) == (500 * 32, False, None)
    assert [finding.code for finding in outcome.findings] == ["race"]


@pytest.mark.parametrize(("late_turns", "is_foreseen"), [(1, False), (1000, True)])
def test_unchecked_code_is_begun_when_late_blocks_prove_long(
    launch, monkeypatch, late_turns, is_foreseen
):
    begun = []
    monkeypatch.setattr(Processor, "meanwhile", lambda _, job: begun.append(job))
    body = f"for (int i = 0; i < (blockIdx.x < 400 ? 1 : {late_turns}); i++) atomicAdd(a, 1);"
    outcome, total = launch(body, blocks=500, check=True, check_steps=1_000_000)
    assert total == 32 * (400 + 100 * late_turns)
    assert (len(begun), outcome.checked) == (is_foreseen, not is_foreseen)


def test_a_grid_can_wait_for_its_children():
    helpers = """__device__ int served, requested = 1;
    __global__ void child(int *a) { __shared__ int s[64]; s[threadIdx.x] = 9; a[threadIdx.x] += s[threadIdx.x]; }"""
    body = """__shared__ int s[64]; s[t] = t; a[t] = 1; __syncthreads();
    if (!t) { child<<<1, 64>>>(a); __bgc_queue_copy(&served, &requested, 4, 5); }
    __syncthreads();
    a[t] += s[t] + served;"""
    assert results(body, 3, helpers=helpers) == [11, 12, 13]


def test_a_program_rounds_a_product_and_a_sum_once():
    helpers = "__device__ float less(float x, float y, float z) { return z - x * y; }"
    body = """float x = 4097 + a[9], square = __fmul_rn(x, x);
    if (!t) a[0] = x * x - square, a[1] = less(x, x, square), a[2] = __fmul_rn(x, x) - square;"""
    assert results(body, 3, helpers=helpers) == [1, -1, 0]


def test_with_no_budget_only_a_block_that_never_ends_is_stopped(launch, monkeypatch):
    monkeypatch.setattr("bgc.reference.execution.RUNAWAY_STEPS", 1 << 16)
    outcome, _ = launch("for (int i = 0; i < 100; i++) *a += i;", blocks=500)
    assert (outcome.stopped, outcome.steps > 1 << 20) == (None, True)
    outcome, _ = launch("if (blockIdx.x == 7)\nwhile (*a == 0) __syncthreads();", blocks=500)
    assert (outcome.stopped.code, outcome.stopped.witnesses[0].block) == ("step-limit", (7, 0, 0))
    assert outcome.stopped.line == 3


def test_budgets_hold_output_and_memory(launch):
    outcome, _ = launch('while (true) printf("abc");', max_output=100)
    assert (outcome.stopped.code, b"".join(outcome.printed)) == ("output-limit", b"abc" * 33)
    outcome, _ = launch("int x[1 << 16]; x[*a] = 1; __syncthreads();", max_memory=1 << 20)
    assert outcome.stopped.code == "memory-limit"
