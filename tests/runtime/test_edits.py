"""What is kept from before an edit must change nothing that a run gives."""

from contextlib import contextmanager

import pytest

import bgc
from bgc import proof
from bgc.diagnostics import render
from bgc.lowering import GpuKernel
from bgc.plan.shaders import _SHADERS
from bgc.program import Streams, run_program
from bgc.runtime.race_proofs import RaceProofs
from bgc.wasm.writer.unit import UNITS, Unit

PROGRAM = """
struct Pair { int a; float b; };
__constant__ int table[2] = {3, 4};
__device__ int first, second;
__device__ int twice(int x) { return 2 * x; }
__device__ int thrice(int x) { return 3 * x; }
__global__ void k(Pair *pairs, int *out) {
    __shared__ int tile[64];
    int t = threadIdx.x, i = blockIdx.x * 64 + t, x = 1, y = 2, unset;
    tile[t] = twice(i) + table[t & 1];
    __syncthreads();
    for (int n = 0; n < 3; n++) { for (int m = 0; m < 3; m++) { if (m) break; x += n; } }
    out[i] = tile[63 - t] + x + pairs[0].a + (1 / (pairs[0].b * 0.0f) > 0);
    if (i == 0) { first = 5; printf("%s %d ", "one", y); }
}
int main() {
    Pair *pairs, pair = {7, 1}; int *out, seen, last, n = 1 << 16;
    cudaMalloc(&pairs, sizeof pair); cudaMalloc(&out, 4 * n);
    cudaMemcpy(pairs, &pair, sizeof pair, cudaMemcpyHostToDevice);
    k<<<n / 64, 64>>>(pairs, out);
    cudaMemcpy(&last, out + n - 1, 4, cudaMemcpyDeviceToHost);
    cudaMemcpyFromSymbol(&seen, first, 4);
    printf("%d %d", last, seen);
}"""

EDITS = {
    "constant": ("x = 1", "x = 9"),
    "sign of zero": ("* 0.0f", "* -0.0f"),
    "operator": ("x += n", "x -= n"),
    "local": ("t] + x", "t] + y"),
    "jump": ("break;", "continue;"),
    "callee": ("twice(i)", "thrice(i)"),
    "callee's body": ("2 * x", "5 * x"),
    "table": ("{3, 4}", "{8, 4}"),
    "global": ("{ first = 5", "{ second = 5"),
    "string": ('"one"', '"two"'),
    "layout": ("{ int a; float b; }", "{ float b; int a; }"),
    "shared size": ("tile[64]", "tile[60]"),
    "barrier": ("__syncthreads();", ""),
    "race": ("out[i] =", "out[i / 2 * 2 + 1] ="),
    "block": ("n / 64, 64>>>", "n / 64, dim3(64, 2)>>>"),
    "grid": ("<<<n / 64,", "<<<dim3(n / 64, 2),"),
    "aliasing": (">>>(pairs, out)", ">>>((Pair *)out, out)"),
}
BUGS = {
    "shared overrun": EDITS["shared size"],
    "shared race": EDITS["barrier"],
    "global race": EDITS["race"],
    "overrun": ("out[i] =", "out[i + 1] ="),
    "table overrun": ("t & 1", "t & 3"),
    "unset": ("t] + x", "t] + unset"),
    "member": ("pairs[0].a", "pairs[1].a"),
    "assert": ("return 2 * x;", "assert(x < 99); return 2 * x;"),
    "divergence": ("__syncthreads();", "if (t & 1) __syncthreads();"),
}


def edited(old, new):
    assert PROGRAM.count(old) == 1
    return PROGRAM.replace(old, new)


def execute(source, **options):
    module, printed = bgc.compile(source, **options), bytearray()
    streams = Streams(printed.extend, printed.extend)
    return printed, run_program(module.ir, module.options, ["a"], streams)


def run(source, check):
    printed, result = execute(source, backend="reference", check=check)
    return printed, list(map(render, result.findings)), [each.steps for each in result.launches]


def run_on_gpu(source, **options):
    printed, result = execute(source, backend="wgpu", check=False, **options)
    shown = [each.inspect().to_json() for each in result.launches]
    return printed, [(each.code, each.line, each.column) for each in result.findings], shown


@contextmanager
def nothing_kept(cache):
    size = cache.size
    cache.resize(0)
    try:
        yield
    finally:
        cache.resize(size)


def run_afresh(source, check):
    with nothing_kept(UNITS):
        return run(source, check)


def shifted(source):
    return "\n\n" + source.replace("    ", "  /* */ ").replace("__global__", "\n__global__")


@pytest.mark.parametrize("check", [True, False])
@pytest.mark.parametrize("edit", EDITS)
def test_a_change_is_noticed(edit, check):
    source = edited(*EDITS[edit])
    expected, before = run_afresh(source, check), run(PROGRAM, check)
    assert run(source, check) == expected
    assert expected != before or not check


@pytest.mark.parametrize("check", [True, False])
@pytest.mark.parametrize("bug", BUGS)
def test_findings_follow_a_kernel_that_moves(bug, check):
    source = edited(*BUGS[bug])
    moved = shifted(source)
    expected, before = run_afresh(moved, check), run(source, check)
    assert run(moved, check) == expected
    assert expected[1] != before[1] or not check


@pytest.mark.parametrize("check", [True, False])
def test_an_edit_to_main_compiles_and_proves_no_kernel(monkeypatch, check):
    run(PROGRAM, check)
    compiled, compile_unit = [], Unit.compile
    monkeypatch.setattr(Unit, "compile", lambda u, *f: compiled.append(u) or compile_unit(u, *f))
    monkeypatch.setattr(proof, "race_free", None)
    printed, *_ = run(f"// {check}\n" + edited('"%d %d"', '"%d, %d"'), check)
    assert printed.endswith(b", 5")
    assert [unit.on_device for unit in compiled] == [False]


@pytest.mark.parametrize("edit", [each for each in EDITS if each not in ("barrier", "aliasing")])
def test_a_change_gets_a_shader_of_its_own(adapter, edit):
    source = edited(*EDITS[edit])
    with nothing_kept(_SHADERS):
        expected = run_on_gpu(source)
    run_on_gpu(PROGRAM)
    assert run_on_gpu(source)[1:] == expected[1:]


@pytest.mark.parametrize("bug", ["overrun", "member", "assert", "double"])
def test_a_shader_follows_a_kernel_that_moves(adapter, monkeypatch, bug):
    source = edited(*BUGS.get(bug, ("0.0f", "0.5")))
    moved = shifted(source).replace("; if (", ";\n if (").replace(") {", ")\n{")
    with nothing_kept(_SHADERS):
        expected = run_on_gpu(moved, f64="f32")
    before = run_on_gpu(source, f64="f32")
    monkeypatch.setattr(GpuKernel, "lower", lambda *_: pytest.fail("it was lowered again"))
    assert run_on_gpu(moved, f64="f32") == expected
    assert expected[1] != before[1]


def test_a_pointer_to_a_function_means_the_new_function():
    source = """%s __device__ int f() { return %d; }
        __device__ int (*chosen)() = f;
        __global__ void k() { printf("%%d", chosen()); }
        int main() { k<<<1, 1>>>(); cudaDeviceSynchronize(); }"""
    assert run(source % ("", 1), True)[0] == b"1"
    assert run(source % ("__global__ void other() {}", 1), True)[0] == b"1"
    assert run(source % ("", 2), True)[0] == b"2"


def test_an_edit_compiles_none_of_the_hosts_library_and_its_faults_follow(monkeypatch):
    source = """#include <algorithm>
        #include <vector>
        int main() { std::vector<int> v(4); std::sort(v.data(), v.data() + 5); }"""
    assert "<cell>:3:" in run(source, True)[1][0]
    roots, compile_unit = [], Unit.compile
    monkeypatch.setattr(Unit, "compile", lambda u, *f: roots.extend(f) or compile_unit(u, *f))
    assert "<cell>:4:" in run("\n" + source, True)[1][0]
    assert [each.name for each in roots] == ["program"]


def test_a_long_launch_is_not_proved_again_unless_it_collides(monkeypatch):
    source = """__global__ void k(int *a, int n) {
            int i = blockIdx.x * 256 + threadIdx.x;
            int x = i; for (int turn = 0; turn < 40; turn++) x ^= x >> turn %% 7; a[i %% n] = x;
        }
        int main() { int *a; cudaMalloc(&a, 1 << 23); cudaMemset(a, 0, 1 << 23);
            k<<<8192, 256>>>(a, %d); }"""
    proofs, prove = [], proof.prove
    monkeypatch.setattr(proof, "prove", lambda call: proofs.append(1) or prove(call))
    monkeypatch.setattr(RaceProofs, "spared", lambda *_: frozenset())  # Or that proof would do.

    def lines_of_races(text):
        module = bgc.compile(text, backend="reference")
        result = run_program(module.ir, module.options, ["a"], Streams(len, len))
        return [each.line for each in result.findings if each.code == "race"]

    apart, overlapping = source % (1 << 21), source % (1 << 20)
    assert lines_of_races(apart) == lines_of_races("\n" + apart) == []
    assert len(proofs) == 1
    assert (lines_of_races(overlapping), lines_of_races("\n" + overlapping)) == ([3], [4])
