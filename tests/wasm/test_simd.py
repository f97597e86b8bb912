"""Turns that run as a group must do just what they do one by one.

Set BGC_RANDOM_KERNELS for a longer run.
"""

import math
import os
import random

import numpy as np
import pytest

import bgc
from bgc.cache import Cache
from bgc.reference import compiling
from bgc.wasm import reuse
from bgc.wasm.simd import effort, group
from wasm.programs import only_finding, run
from wasm.random_loops import COUNT, PARAMETERS, program, random_turn

SEEDS = range(int(os.environ.get("BGC_RANDOM_KERNELS", 20)))
WAYS = "alone", "grouped", "spoiled"


@pytest.fixture
def way(monkeypatch):
    """Groups that are "spoiled" lose their stores, which shows that some have run."""
    defer = group._GroupWriter.defer

    def lose(writer, code, *rest):
        defer(writer, "", *rest)

    def choose(name):
        for module in (compiling, reuse, bgc.wasm.host):
            monkeypatch.setattr(module, "UNITS", Cache("test", 64))
        monkeypatch.setattr(effort, "_TURNS_FOR_A_NODE", 1 / 1024)
        monkeypatch.setattr(compiling, "BLOCKWISE_THREADS", 0)
        monkeypatch.setattr(group, "_LEAST_SAVING", math.inf if name == "alone" else -math.inf)
        monkeypatch.setattr(group._GroupWriter, "defer", lose if name == "spoiled" else defer)

    monkeypatch.setattr("bgc.cache.caches", {})
    return choose


@pytest.fixture
def has_groups(way):
    def compare(source):
        seen = {}
        for name in WAYS:
            way(name)
            stdout, result = run(source, check=False)
            seen[name] = stdout, result.status, [str(each) for each in result.findings]
        assert seen["grouped"] == seen["alone"], source
        return seen["spoiled"] != seen["alone"]

    return compare


def test_random_host_loops(has_groups):
    carried = ["total += {0};", "top = fmax(top, (double){0});", "if ({test}) break;"]

    def source(chance):
        start, end = chance.choice([0, 0, 3]), chance.choice([f"< {COUNT}", "<= 79", "!= 70"])
        turn = f"last = i * n;\n{random_turn(chance, carried)}"
        function = f"""void loop({PARAMETERS}, double *outcome, int n) {{
            float total = 0; double top = 0; int last = 0;
            for ({chance.choice(["int", "long"])} i = {start}; i {end}; i++) {{ {turn} }}
            printf("%a %a %d ", fabs(total), top, last);
        }}"""
        return program(function, "loop(ARRAYS, 3);", chance.choice(["", "", "fsb"]))

    assert sum(has_groups(source(random.Random(seed))) for seed in SEEDS) > len(SEEDS) / 4


def test_random_kernels(has_groups):
    def source(chance):
        shared = ["tile[i % 48] = {0}; __syncthreads();", "w += tile[i % 48 / 3]; __syncthreads();"]
        turn = random_turn(chance, shared).replace("continue", "return")
        function = f"""__global__ void k({PARAMETERS}, double *outcome, int n) {{
            __shared__ float tile[48];
            int i = blockIdx.x * 48 + threadIdx.y * blockDim.x + threadIdx.x;
            {turn}
        }}"""
        block = chance.choice(["48", "dim3(16, 3)", "dim3(12, 4)"])
        call = f"k<<<2, {block}>>>(ARRAYS, 3); cudaDeviceSynchronize();"
        return program(function, call, chance.choice(["", "", "fsb"]))

    assert sum(has_groups(source(random.Random(seed))) for seed in SEEDS) > len(SEEDS) / 4


def host_loop(turn, head="int i = 8; i < 56; i++", arguments="a, b"):
    return f"""#include <vector>
    struct Body {{ int x, v; }};
    int a[160], b[160];
    void loop(int *p, int *q, std::vector<int> &v, std::vector<int> &w, int n) {{
        int k, sum = 0, seen = 0;
        for ({head}) {{ {turn} }} // <--
        printf("%d %d ", sum, seen);
    }}
    int main() {{
        for (int i = 0; i < 160; i++) a[i] = rand() % 90 + 1, b[i] = rand() % 90 + 1;
        std::vector<int> v(a, a + 160), w(b, b + 160);
        loop({arguments}, v, w, 5);
        for (int i = 0; i < 160; i++) printf("%d %d %d ", a[i], b[i], v[i]);
    }}"""


INDEPENDENT = {
    "a stencil": "p[i] = q[i - 1] + q[i + 1];",
    "an update in place": "p[i] = p[i] * 3 + q[i];",
    "a far part of one array": "p[i] += p[i + 8];",
    "members of structs": "Body *o = (Body *)p; int f = 0; for (int j = 0; j < 70; j++) f += o[j].x - o[i].x; o[i].v += f;",
    "vectors": "int f = 0; for (int j = 0; j < n; j++) f += w[i + j]; v[i] = f;",
    "variables declared outside": "sum = 0; for (k = 0; k < n; k++) sum += q[i + k]; p[i] = sum;",
    "a total": "int f = 0; for (int j = 0; j < n; j++) f += q[i + j]; sum += f;",
    "a rare report": 'if (q[i] == q[20]) { printf("%d ", i); seen++; } p[i] = q[i] + 1;',
    "a guarded read": "p[i] = i >= 16 ? q[i - 16] : 0;",
    "whole structs": "Body o = ((Body *)q)[i]; o.x += o.v; ((Body *)p)[i] = o;",
    "math in double": "p[i] = 1e6 * sin(i * 0.01) * exp(q[i] * -0.1);",
    "calls on both sides of a branch": "float x = q[i]; p[i] = 99 * (x > 40 ? sinf(x) : logf(x));",
    "nested maxima of longs": f"p[i] = {'max(' * 30}0L{''.join(f', (long)q[i + {k}])' for k in range(30))};",
    "a ring": "p[i] = q[(i + 20) % (n * 9)] + q[(i - 30) & 31];",
    "rows and columns": "p[i] = q[i / (n * 7)] * 100 + (i - 9) % 40 + (i - 9L) / 40;",
    "stores to one place": "p[q[i] % 4] = i;",
}  # fmt: skip
DEPENDENT = {
    "the last turn's store": "p[i] = p[i - 1] + q[i];",
    "a store seven turns back": "p[i + 7] = p[i] + 1;",
    "the turn's own store": "p[i] = i; q[i] = p[i];",
    "a store that a later turn's loop reads": "int f = 0; for (int j = 0; j < 60; j++) f += p[j]; p[i] = f;",
    "the same through vectors": "int f = 0; for (int j = 0; j < 60; j++) f += v[j]; v[i] = f;",
    "the same member": "Body *o = (Body *)p; int f = 0; for (int j = 0; j < 70; j++) f += o[j].x; o[i].x = f;",
    "bytes of a neighbour": "p[i] = ((char *)p)[4 * i - 3] + 1;",
    "a running sum": "for (int j = 0; j < n; j++) sum += q[j]; p[i] = sum;",
    "a count of bins": "p[q[i] % 4]++;",
}  # fmt: skip


@pytest.mark.parametrize("name", INDEPENDENT)
def test_independent_turns_run_in_groups(has_groups, name):
    assert has_groups(host_loop(INDEPENDENT[name]))


@pytest.mark.parametrize("name", DEPENDENT)
def test_dependent_turns_run_alone(has_groups, name):
    assert not has_groups(host_loop(DEPENDENT[name]))


@pytest.mark.parametrize(
    "work", ["for (k = 0; k < 99; k++) x = x * 0.99f + 1;", "x = 99 * sinf(x);"]
)
def test_short_rows_leave_long_arithmetic_in_groups(has_groups, work):
    assert has_groups(host_loop(f"float x = i % n + i / n * 0.1f; {work} p[i] = x;"))


@pytest.mark.parametrize("type_", ["int", "unsigned", "long", "size_t"])
def test_rows_and_columns_at_the_edges_of_a_type(has_groups, type_):
    assert has_groups(f"""#include <limits>
    typedef {type_} T;
    T out[3][64], top = std::numeric_limits<T>::max();
    void loop(T start, T row) {{
        for (T i = 0; i < 64; i++)
            out[0][i] = (i + start) % row, out[1][i] = (i + start) / row, out[2][i] = (i + start) & 63;
        for (auto &each : out) for (T value : each) printf("%ld ", (long)value);
    }}
    int main() {{
        for (T start : {{T(0), T(5), T(-29), T(top - 35), T(top / 2 - 3)}})
            for (T row : {{T(1), T(7), T(8), T(37), T(-37), T(-1), T(top), T(top / 2), T(top / 2 + 99)}})
                loop(start, row);
    }}""")


def test_a_deep_tree_of_calls_is_not_written_out(has_groups):
    tree = """template <int N> float halve(float v) {
        if constexpr (N == 0) return v;
        else { if (v > N) return halve<N - 1>(v * 0.5f); return halve<N - 1>(v + 1); }
    }
    """
    has_groups(tree + host_loop("p[i] = halve<16>(q[i]);"))


def test_a_loop_that_stores_into_a_vector_of_bytes_runs_in_groups(has_groups):
    assert has_groups("""#include <vector>
    int main() {
        std::vector<unsigned char> from(64, 3), to(64);
        for (int i = 0; i < 64; i++) to[i] = from[i] * i;
        printf("%d", to[50]);
    }""")


def test_arguments_that_overlap_run_alone(has_groups):
    assert not has_groups(host_loop("p[i] = q[i] + 1;", arguments="a + 1, a"))


@pytest.mark.parametrize(
    ("turn", "head", "code"),
    [
        ("p[i] = q[i + 105];", "int i = 0; i < 56; i++", "out-of-bounds"),
        ("p[i + 105] = q[i];", "int i = 0; i < 56; i++", "out-of-bounds"),
        ("p[i] = q[q[i] + (i == 27) * 160];", "int i = 0; i < 56; i++", "out-of-bounds"),
        ("p[i] = (q - 4294967260u)[i - 36];", "unsigned i = 0; i < 56; i++", "out-of-bounds"),
        ("p[i] = q[i] / (i - 29);", "int i = 0; i < 56; i++", "division-by-zero"),
        ("if (i == 19) v = {}, v.shrink_to_fit(); p[i] = q[i];", "", "use-after-free"),
    ],
)
def test_a_fault_in_one_lane_is_found(way, turn, head, code):
    source = host_loop(turn, head or "int i = (q = v.data(), 0); i < 56; i++")
    way("alone")
    expected, alone = run(source)
    way("grouped")
    stdout, result = run(source)
    assert stdout == expected
    assert only_finding(source, result, code).message == alone.findings[0].message


def test_a_misaligned_struct_is_found_though_its_members_are_aligned(has_groups, way):
    source = """__global__ void k(float *x, float *y, int shift) {
        float4 own = ((float4 *)(x + shift))[threadIdx.x]; // <--
        y[threadIdx.x] = own.x + own.y + own.z + own.w + 1;
    }
    int main() {
        float *x, *y;
        cudaMallocManaged(&x, 1024), cudaMallocManaged(&y, 1024);
        k<<<1, 32>>>(x, y, SHIFT);
        cudaDeviceSynchronize();
        printf("%g", y[9]);
    }"""
    assert has_groups(source.replace("SHIFT", "4"))
    way("grouped")
    only_finding(source, run(source.replace("SHIFT", "2"), check=False)[1], "misaligned")


@pytest.mark.parametrize(
    ("loops", "is_grouped"),
    [
        ("for (int i = 0; i < 1000; i++)", False),
        ("int n = 1 << 18; for (int i = 0; i < n; i++)", True),
        ("for (int i = 0; i < count; i++)", True),
        ("for (int j = 0; j < 1000; j++) for (int i = 0; i < 1000; i++)", True),
    ],
)
def test_only_loops_that_may_repay_it_get_a_group(monkeypatch, loops, is_grouped):
    written, write = [], group._GroupWriter.write
    monkeypatch.setattr(group._GroupWriter, "write", lambda it: written.append(it) or write(it))
    run(f"float a[1 << 18]; int main(int count, char **) {{ {loops} a[i] = a[i] * 2 + 1; }}")
    assert bool(written) == is_grouped


@pytest.mark.parametrize(
    ("count", "rarely", "is_grouped"),
    [(1 << 19, "", False), (1 << 22, "", True), (1 << 21, "b[i] = powf(a[i], 1.5f)", True)],
)
def test_math_needs_a_longer_loop_to_get_a_group(monkeypatch, count, rarely, is_grouped):
    """A branch that is left out of the group is not charged for."""
    groups, write = [], group._GroupWriter.write

    def noted(writer):
        groups.append(write(writer))
        return groups[-1]

    monkeypatch.setattr(group._GroupWriter, "write", noted)
    turn = f"if (a[i] < 0) {{ {rarely}; }} a[i] = expf(a[i]);"
    run(
        f"float a[{count}], b[{count}]; int main() {{ for (int i = 0; i < {count}; i++) {{ {turn} }} }}"
    )
    assert bool(groups) == is_grouped


def test_a_bound_that_is_a_long_chain_of_constants_is_worked_out_once():
    chain = "".join(f"unsigned h{k + 1} = h{k} ^ h{k} >> 3;" for k in range(60))
    loop = 'for (unsigned i = 0; i < h60; i++) printf("x");'
    assert run(f"int main() {{ unsigned h0 = 2; {chain} {loop} }}")[0] == "xx"


EDGES = [0, 1, 0.5, 2.5, 31, 32, 255.5, 2**24 + 1, 2**31 - 1, 2**31, 2**32 - 1, 2**32, 2**63, 1e-44]
EDGES += [1e300, math.inf, math.nan]
ON_ANY = [
    *(f"x {op} y" for op in ("+", "-", "*", "/", "<", "<=", ">", ">=", "==", "!=")),
    *(
        f"({to})x"
        for to in ("float", "double", "int", "unsigned", "long", "size_t", "short", "char")
    ),
    *("-x", "min(x, y)", "max(x, y)", "x && !y"),
]
ON_FLOATS = [*(f"{f}(x)" for f in ("sqrt", "fabs", "floor", "ceil", "trunc", "rint", "rsqrt"))]
ON_FLOATS += ["fmin(x, y)", "fmax(x, y)", "copysign(x, y)", "fma(x, y, x)"]
ON_INTEGERS = ["x % y", "x << y", "x >> y", "x >> 7", "x << 9", "~x & y", "x | y", "x ^ y"]


@pytest.mark.parametrize("type_", ["float", "double", "int", "unsigned", "long", "size_t"])
def test_each_operation_at_the_edges_of_its_type(way, type_):
    operations = ON_ANY + (ON_FLOATS if type_ in ("float", "double") else ON_INTEGERS)
    kernels = (
        f"""__global__ void k{n}(double *edges, double *out) {{
            int i = blockIdx.x * 32 + threadIdx.x;
            {type_} x = ({type_})edges[i / 32], y = ({type_})edges[i % 32 + 2];
            ((decltype({operation}) *)out)[i] = {operation};
        }}"""
        for n, operation in enumerate(operations)
    )
    module = bgc.compile("\n".join(kernels), backend="reference", check=False)
    edges = np.array([sign * float(each) for each in EDGES for sign in (1, -1)])

    def results(name):
        way(name)
        outputs = {each: np.full(32 * len(edges), 7.0) for each in operations}
        for n, output in enumerate(outputs.values()):
            module[f"k{n}"][len(edges), 32](edges, output)
        return {each: output.tobytes() for each, output in outputs.items()}

    alone, grouped, spoiled = map(results, WAYS)
    assert [each for each in operations if grouped[each] != alone[each]] == []
    assert sum(spoiled[each] != alone[each] for each in operations) > len(operations) * 3 / 4


@pytest.mark.parametrize("max_steps", [None, 30_000, 41_234])
def test_groups_take_the_steps_of_their_threads(way, max_steps):
    source = """__global__ void k(float *x, float *y, int n) {
        int i = blockIdx.x * 64 + threadIdx.x;
        float sum = 0;
        for (int j = 0; j < n + i / 50; j++) sum += sinf(x[j] + i / 64);
        if (i % 128 < 61) sum = cosf(sum);
        y[i] = sum;
    }"""

    def launch(name):
        way(name)
        x, y = np.linspace(0, 9, 64, dtype=np.float32), np.zeros(256, np.float32)
        options = {"backend": "reference", "check": False, "max_steps": max_steps}
        try:
            steps = bgc.compile(source)["k"].launch(4, 64, (x, y, 20), **options).steps
        except bgc.KernelError as error:
            return str(error), error.launch.steps
        return y.tolist(), steps

    alone, grouped, spoiled = map(launch, WAYS)
    assert grouped == alone and grouped[1] == spoiled[1]
    assert isinstance(alone[0], str) if max_steps else spoiled != alone
