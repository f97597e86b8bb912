import numpy as np
import pytest

import bgc
from bgc.reference.replay import TooLong
from bgc.runtime import keeping_inputs

MATMUL = """
__global__ void k(const float *a, const float *b, float *c, int n) {
    __shared__ float as[4][4], bs[4][4];
    int x = threadIdx.x, y = threadIdx.y;
    int row = blockIdx.y * 4 + y, col = blockIdx.x * 4 + x;
    float sum = 0;
    for (int t = 0; t < n; t += 4) {
        as[y][x] = a[row * n + t + x];
        bs[y][x] = b[(t + y) * n + col];
        __syncthreads();
        for (int i = 0; i < 4; i++) sum += as[y][i] * bs[i][x];
        __syncthreads();
    }
    c[row * n + col] = sum;
}"""


def replay_of(source, grid, block, *arguments, **options):
    kernel = bgc.compile(source, backend="reference", check=False, **options)["k"]
    with keeping_inputs():
        try:
            return kernel.launch(grid, block, arguments).replay
        except bgc.KernelError as error:
            return error.launch.replay


def small(body, block=32, grid=1, helpers="", **options):
    """`in[i]` is 100 + i, and the body starts on line 2."""
    source = (
        f"{helpers} __global__ void k(const int *in, int *out) {{ int t = threadIdx.x;\n{body}}}"
    )
    inputs = np.arange(100, 356, dtype=np.int32)
    return replay_of(source, grid, block, inputs, np.zeros(256, np.int32), **options)


def sources(origin):
    assert origin.complete
    return sorted((each.array, each.index) for each in origin.inputs)


@pytest.fixture(scope="module")
def matmul():
    a, b = np.random.default_rng(0).integers(0, 9, (2, 8, 8)).astype(np.float32)
    return a, b, replay_of(MATMUL, (2, 2), (4, 4), a, b, np.zeros_like(a), 8)


def test_buffers_are_kept_as_they_were_and_computed_again(matmul):
    a, b, replay = matmul
    assert [buffer.name for buffer in replay.buffers] == ["a", "b", "c"]
    assert not replay.before("c").any()
    assert (replay.after("c").reshape(8, 8) == a @ b).all()


def test_an_element_of_a_product_comes_from_its_row_and_column(matmul):
    a, b, replay = matmul
    origin = replay.origin("c", 5 * 8 + 2)
    assert (origin.block, origin.thread, origin.line) == ((0, 1, 0), (2, 1, 0), 14)
    assert sources(origin) == [("a", 40 + i) for i in range(8)] + [
        ("b", 8 * i + 2) for i in range(8)
    ]
    assert all(
        each.value == {"a": a, "b": b}[each.array].flat[each.index] for each in origin.inputs
    )
    assert str(origin).startswith(f"block (0, 1), thread (2, 1) wrote {(a @ b)[5, 2]:g} at line 14")
    assert replay.origin("a", 0) is None


def test_shared_memory_fills_step_by_step(matmul):
    a, _, replay = matmul
    trace = replay.trace((1, 1, 0))
    step = next(i for i, each in enumerate(trace.steps) if each.line == 8)
    assert trace.shared(step - 1)["as"].mask.all()
    assert (trace.shared(step)["as"] == a[4:, :4]).all()
    assert (trace.shared(len(trace.steps) - 1)["as"] == a[4:, 4:]).all()
    assert sources(trace.shared_origin(step, "as", 5)) == [("a", 41)]
    assert [each.phase for each in trace.steps if each.kind == "barrier"] == [0, 1, 2, 3]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("int v = in[t]; for (int d = 2; d; d /= 2) v += __shfl_down_sync(~0u, v, d); out[t] = v;", [1, 2, 3, 4]),
        ("int v = in[0]; v = in[t + 5]; out[t] = v;", [6]),
        ("out[t] = second(in[t], in[t + 1]);", [2]),
        ("int x[2] = {in[t], in[9]}; out[t] = x[t % 2];", [9]),
        ("int2 p = ((const int2 *)in)[t]; out[t] = p.x + p.y;", [2, 3]),
        ("out[t] = in[in[t] - 90];", [1, 11]),
        ("out[t] = expf(in[t] / 100.f) + max(in[7], 0);", [1, 7]),
        ("out[t] = t ? in[3] : in[4];", [3]),
        ("out[t] = in[t]; __syncthreads(); if (t == 1) out[t] += out[8];", [1, 8]),
        ("int x; memcpy(&x, in + 2 * t, 4); out[t] = x;", [2]),
    ],
)  # fmt: skip
def test_values_are_followed(body, expected):
    replay = small(body, helpers="__device__ int second(int a, int b) { return b; }")
    assert sources(replay.origin("out", 1)) == [("in", index) for index in expected]


def test_an_atomic_sum_counts_its_writes_across_blocks():
    origin = small("atomicAdd(out, in[t]);", block=4, grid=3).origin("out", 0)
    assert (origin.writes, origin.block, origin.value) == (12, (2, 0, 0), 3 * 406)
    assert [each.value for each in origin.inputs if each.array == "out"] == [2 * 406]


def test_steps_show_values_accesses_and_why_lanes_are_idle():
    body = """if (t == 3) return;
    int v = in[2 * t];
    if (t < 2)
        v += 1;
    for (int i = 0; i < t % 2; i++)
        out[t] = v;"""
    trace = small(body, block=6).trace()
    at = {step.line: step for step in reversed(trace.steps)}
    assert at[3].values["v"][:7] == [100, 102, 104, None, 108, 110, None]
    (load,) = at[3].accesses
    assert (load.array, load.action, load.indices[:3], load.values[2]) == (
        "in",
        "reads",
        [0, 2, 4],
        104,
    )
    assert (at[4].kind, at[4].active, at[4].taken) == ("branch", 0b110111, 0b11)
    assert [at[5].idle[lane] for lane in (2, 3, 6)] == [
        ("branch", 4),
        ("returned", 2),
        ("absent", None),
    ]
    assert (at[7].active, at[7].idle[0]) == (0b100010, ("loop", 6))
    variables = trace.variables(trace.steps.index(at[7]))
    assert (variables["v"][1], variables["out"][1]) == (103, "&out[0]")


def test_a_pointer_into_shared_memory_is_shown_by_name():
    body = """__shared__ int unused[4], tile[8][3];
    int *first = unused, *row = tile[t], *before = first - 1;
    row[2] = t;"""
    trace = small(body, block=4, grid=2).trace()
    variables = trace.variables(len(trace.steps) - 1)
    shown = [variables[name][3] for name in ("first", "row", "before")]
    assert shown == ["&unused[0]", "&tile[3][0]", "&unused[-1]"]


def test_one_warp_is_traced_with_the_shared_stores_of_all():
    replay = small(
        "__shared__ int s[96]; s[t] = t; __syncthreads();\nout[t] = s[95 - t];", block=96
    )
    trace = replay.trace(warp=1)
    assert {step.warp for step in trace.steps} == {1}
    assert trace.shared(len(trace.steps) - 1)["s"].tolist() == list(range(96))


def test_a_faulty_kernel_is_traced_up_to_its_fault():
    trace = small("int v = in[t];\nassert(v < 105);").trace()
    assert (trace.stopped.code, trace.steps[-1].line) == ("assert", 3)


def test_an_endless_kernel_gives_a_bounded_trace_and_no_result(monkeypatch):
    monkeypatch.setattr("bgc.reference.replay.replay._PLAIN_STEPS", 10_000)
    replay = small("while (in[t]) out[t]++;", max_steps=1000)
    trace = replay.trace(max_steps=50)
    assert (len(trace.steps), trace.truncated) == (50, True)
    assert replay.check(1000).stopped.code == "step-limit"
    with pytest.raises(TooLong):
        replay.after("out")


def test_a_sampled_profile_is_scaled_to_the_whole_grid():
    replay = small("if (blockIdx.x % 2) out[t] = in[8 * t];", grid=20_000)
    exact, sampled = replay.profile(None), replay.profile(200_000)
    assert (exact.basis, sampled.basis) == ("modelled", "sampled")
    assert sampled.blocks_profiled < 4000
    assert exact.counters["global_load_sectors"] == 320_000
    assert sampled.counters["global_load_sectors"] == pytest.approx(320_000, rel=0.05)
    load = next(access for access in sampled.accesses if not access.writes)
    assert (load.sample.array, load.sample.units) == ("in", tuple(range(32)))


def test_the_same_inputs_serve_other_code_and_shapes():
    replay = small("out[t] = in[t];")
    module = bgc.compile("__global__ void k(const int *a, int *b) { b[threadIdx.x] = -a[0]; }").ir
    varied = replay.varied(module, module.kernels[0], ((1, 1, 1), (2, 1, 1), 0))
    assert varied.after("b")[:3].tolist() == [-100, -100, 0]
    module = bgc.compile("__global__ void k(float *a, int *b) {}").ir
    with pytest.raises(ValueError, match="arguments"):
        replay.varied(module, module.kernels[0], ((1, 1, 1), (2, 1, 1), 0))
