import numpy as np
import pytest

import bgc
from bgc.plan import steps

SOURCE = """
#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)
__global__ void add(int *x, int amount, int n) { int i = INDEX; if (i < n) x[i] += amount; }
__global__ void twice(const int *x, int *y, int n) {
  int i = INDEX;
  if (i >= n) return;
  y[i] = 2 * x[i];
}
__global__ void shift(const int *x, int *y, int n) {
  int i = INDEX;
  if (i < n) y[i] = x[(i + 1) % n];
}
__global__ void mark(int *cells, int row, long long column) {
  cells[row * 3 + column] = 10 * row + column;
}
__global__ void say(int turn) { printf("%d ", turn); }
__global__ void jacobi(const float *a, const float *b, const float *x, float *next,
                       int *moving, int n) {
  int i = threadIdx.x;
  float sum = b[i];
  for (int j = 0; j < n; j++) if (j != i) sum -= a[i * n + j] * x[j];
  next[i] = sum / a[i * n + i];
  if (fabsf(next[i] - x[i]) > 1e-6f) atomicOr(moving, 1);
}
"""


@pytest.fixture
def kernels():
    return bgc.compile(SOURCE)


def ints(*values):
    return bgc.to_device(np.array(values, np.int32))


def dispatches(graph):
    return [step for step in steps.flatten(graph.plan.steps) if isinstance(step, steps.Dispatch)]


def test_jacobi_converges_with_no_readback(kernels, backend):
    chance, n = np.random.default_rng(0), 32
    a = (chance.random((n, n)) + n * np.eye(n)).astype(np.float32)
    b = chance.random(n, np.float32)
    ad, bd, x, following = map(bgc.to_device, (a, b, 0 * b, 0 * b))
    moving, graph = ints(1), bgc.Graph(backend=backend)
    with graph.while_(moving, limit=100) as loop:
        graph.fill(moving, 0)
        graph.launch(kernels["jacobi"], 1, n, (ad, bd, x, following, moving, n))
        graph.copy(x, following)
    graph.run()
    np.testing.assert_allclose(x, np.linalg.solve(a, b), atol=1e-5)
    assert 5 < loop.turns < 40 and not moving
    assert graph.plan.backend == backend
    assert not any(isinstance(step, steps.DoWhile) for step in steps.flatten(graph.plan.steps))
    graph.run()
    assert loop.turns == 0


def test_nested_loops_give_their_counters_and_are_planned_once(kernels, backend):
    cells, graph = ints(*[-1] * 6), bgc.Graph(backend=backend)
    with graph.repeat(2) as row, graph.group("row"), graph.repeat(3) as column:
        graph.launch(kernels["mark"], 1, 1, (cells, row, column))
    graph.run()
    assert cells.numpy().tolist() == [0, 1, 2, 10, 11, 12]
    assert len(dispatches(graph)) == (backend == "wgpu")


def test_nested_conditions_follow_the_device(kernels, backend):
    outer, inner, total = ints(0), bgc.to_device(np.array(True)), ints(0)
    graph = bgc.Graph(backend=backend)
    with graph.when(outer):
        graph.launch(kernels["add"], 1, 1, (total, 1, 1))
        with graph.when(inner):
            graph.launch(kernels["add"], 1, 1, (total, 10, 1))
        graph.launch(kernels["add"], 1, 1, (total, 100, 1))
    for outer[0], inner[...], expected in ((256, True, 111), (0, True, 0), (1, False, 101)):
        total[0] = 0
        graph.run()
        assert int(total) == expected


def test_while_stops_at_its_limit(kernels, backend):
    flag, graph = ints(1), bgc.Graph(backend=backend)
    with graph.while_(flag, limit=5) as loop:
        graph.launch(kernels["add"], 1, 1, (flag, 1, 1))
    graph.run()
    assert (loop.turns, int(flag)) == (5, 6)


def test_copies_and_fills_are_byte_exact(backend):
    model = np.arange(21, dtype=np.uint8)
    data, other = bgc.to_device(model), bgc.to_device(np.zeros(8, np.uint8))
    graph = bgc.Graph(backend=backend)
    graph.copy(data[1:4], data[10:13])
    graph.fill(data[5:7], 255)
    graph.copy(other, data[:8])
    graph.run()
    assert other.numpy().tolist() == [0, 10, 11, 12, 4, 255, 255, 7]


def test_printing_kernels_run_in_order(kernels, backend, capsys):
    graph = bgc.Graph(backend=backend)
    with graph.repeat(3) as turn:
        graph.launch(kernels["say"], 1, 1, (turn,))
    graph.run()
    assert capsys.readouterr().out == "0 1 2 "


def test_fusion_joins_only_elementwise_neighbours(kernels, adapter):
    n = 300
    x, y, z = (ints(*range(n)) for _ in range(3))
    graph = bgc.Graph(backend="wgpu", fuse=True)
    with graph.repeat(2) as turn:
        graph.launch(kernels["twice"], 3, 128, (x, y, n))
        graph.launch(kernels["add"], 3, 128, (y, turn, n - 1))
        graph.launch(kernels["shift"], 3, 128, (y, z, n))
    graph.run()
    np.testing.assert_array_equal(z, np.roll(2 * np.arange(n) + (np.arange(n) < n - 1), -1))
    assert len(dispatches(graph)) == 2 and "fused twice + add" in graph.plan.summary


@pytest.mark.parametrize("obstacle", ["offset view", "other grid", "explicit order"])
def test_fusion_is_refused_where_threads_could_meet(kernels, adapter, obstacle):
    x, graph = ints(*range(9)), bgc.Graph(backend="wgpu", fuse=True)
    first = graph.launch(kernels["add"], 1, 8, (x, 1, 8))
    view, grid = x[1:] if obstacle == "offset view" else x, 2 if obstacle == "other grid" else 1
    after = [first] if obstacle == "explicit order" else []
    graph.launch(kernels["add"], grid, 8, (view, 1, 8), after=after)
    assert len(dispatches(graph)) == 2


def test_readback_inside_a_loop_is_refused_and_leaves_the_graph_usable(kernels):
    x, graph = ints(1), bgc.Graph(backend="reference")
    with pytest.raises(bgc.KernelError, match="readback-in-graph"), graph.repeat(2):
        graph.launch(kernels["add"], 1, 1, (x, 1, 1))
        x.numpy()
    graph.run()
    assert int(x) == 1


def test_block_that_fails_leaves_nothing_behind(kernels):
    x, spare, graph = ints(1), ints(1), bgc.Graph()
    strict = bgc.compile(SOURCE, max_steps=1)["add"]
    for _ in range(2):  # Together they would pass the limit on steps.
        with pytest.raises(ZeroDivisionError), graph.repeat(6_000_000):
            dropped = graph.launch(strict, 1, 1, (spare, 1, 1))
            raise ZeroDivisionError
    spare.close()
    with pytest.raises(bgc.KernelError, match="earlier steps"):
        graph.fill(x, 0, after=[dropped])
    graph.launch(kernels["add"], 1, 64, (x, 1, 1))
    graph.run()
    assert int(x) == 2


def test_what_a_graph_refuses(kernels):
    x, graph = ints(1, 2), bgc.Graph(backend="reference")
    with graph.repeat(2) as turn:
        pass
    refusals = {
        "resident": lambda: graph.launch(kernels["add"], 1, 1, (np.zeros(1, np.int32), 1, 1)),
        "not inside": lambda: graph.launch(kernels["add"], 1, 1, (x, turn, 1)),
        "overlap": lambda: graph.copy(x, x),
        "one size": lambda: graph.copy(x, ints(1)),
        "one integer": lambda: graph.when(x).__enter__(),
        "10,000,000": lambda: graph.repeat(10**9).__enter__(),
        "closed": lambda: (graph.close(), graph.run()),
    }
    for text, refused in refusals.items():
        with pytest.raises(bgc.KernelError, match=text):
            refused()


@pytest.mark.parametrize(("stride", "count"), [("gridDim.x * blockDim.x", 1), ("blockDim.x", 2)])
def test_only_loops_that_stride_by_the_grid_are_fused(adapter, stride, count):
    walk = bgc.compile(f"""__global__ void walk(int *x, int n) {{
      int stride = {stride};
      for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += stride) x[i] = 2 * x[i] + 1;
    }}""")["walk"]
    x, graph = ints(*range(10)), bgc.Graph(fuse=True, backend="wgpu")
    for _ in range(2):
        graph.launch(walk, 1, 4, (x, 10))
    graph.run()
    assert x.numpy().tolist() == [4 * n + 3 for n in range(10)] and len(dispatches(graph)) == count


def test_a_kernel_that_makes_a_pointer_in_a_union_is_not_fused(adapter):
    peek = bgc.compile("""__global__ void peek(int *x, size_t address) {
      union { size_t bits; int *pointer; } other = {address};
      int i = blockIdx.x * blockDim.x + threadIdx.x;
      x[i] += other.pointer[1 - i];
    }""")["peek"]
    x, y, graph = ints(0, 0), ints(1, 2), bgc.Graph(fuse=True, backend="wgpu")
    for _ in range(2):
        graph.launch(peek, 1, 2, (x, y.address))
    graph.run()
    assert x.numpy().tolist() == [4, 2] and len(dispatches(graph)) == 2


def test_graph_takes_the_defaults_of_its_kernels(adapter):
    x, graph = ints(0), bgc.Graph()
    graph.launch(bgc.compile(SOURCE, backend="wgpu")["add"], 1, 1, (x, 1, 1))
    graph.fill(x, 0)
    assert graph.plan.backend == "wgpu"
    graph.launch(bgc.compile(SOURCE, backend="reference")["add"], 1, 1, (x, 1, 1))
    with pytest.raises(bgc.KernelError, match="`backend` as 'reference' and 'wgpu'"):
        graph.run()


def test_first_run_is_checked_and_gives_the_right_result(backend, capsys):
    source = "__global__ void clash(int *x, int turn) { x[turn] = threadIdx.x; x[2] = 5; }"
    module, x, y = bgc.compile(source + SOURCE), ints(0, 0, 0), ints(1)
    graph = bgc.Graph(backend=backend)
    with graph.repeat(2) as turn:
        graph.launch(module["add"], 1, 1, (y, 10, 1))
        graph.launch(module["clash"], 1, 64, (x, turn))
    graph.run()
    assert "[race]" in capsys.readouterr().out and (int(x[2]), int(y)) == (5, 21)


def test_check_has_what_only_an_unused_load_reads(backend, capsys):
    source = "__global__ void look(int *at, int *x, int *y) { int unused = x[*at]; *y = 1; }"
    module, at, x, y = bgc.compile(source + SOURCE), ints(9), ints(0), ints(0)
    module["add"].launch(1, 1, (at, -9, 1), backend=backend, check=False)
    graph = bgc.Graph(backend=backend)
    graph.launch(module["look"], 1, 1, (at, x, y))
    graph.run()
    assert (capsys.readouterr().out, int(y)) == ("", 1)


def test_launch_that_is_not_recorded_is_refused_inside_a_loop(kernels):
    x = ints(0)
    with pytest.raises(bgc.KernelError, match="would run now"), bgc.Graph().repeat(3):
        kernels["add"][1, 1](x, 1, 1)
    assert int(x) == 0
