"""A repeat that is spared its check must give all that the check would have.

Set BGC_RANDOM_KERNELS for a longer run.
"""

import math
import os
import random

import numpy as np
import pytest

import bgc
from bgc.program import Streams, run_program
from bgc.proof import course_of
from bgc.runtime import on_cpu, verdicts
from wasm.programs import run

KERNEL = """struct Pair {{ int x, y; }};
__device__ int grid[4][16];
__global__ void k(int *a, int *b, int *fresh, const int *in, int n, int m, float scale) {{
    __shared__ int s[32], late[32];
    int t = threadIdx.x, i = blockIdx.x * 32 + t, v = t, x = in[i];
    s[t] = t;
    __syncthreads();
    {}
}}
"""
# `in` is all zeros until the fifth launch. `m` changes with it, and `n` only after that.
MAIN = """int main() {
    int *a, *b, *fresh, *in, *unset, h[64] = {};
    for (int **each : {&a, &b, &fresh, &in, &unset}) cudaMalloc(each, sizeof h);
    cudaMemset(a, 0, sizeof h);
    for (int *half : {b, b + 32}) cudaMemset(half, 0, sizeof h / 2);  // Its bytes stay followed.
    for (int step = 0; step < 12; step++) {
        for (int i = 0; i < 64; i++) h[i] = step < 4 ? 0 : rand() % 7 * (step - 3);
        cudaMemcpy(in, h, sizeof h, cudaMemcpyHostToDevice);
        if (step == 10) cudaMemcpy(b + 9, unset, 4, cudaMemcpyDeviceToDevice);
        k<<<2, 32>>>(a, b, FRESH, in, step < 8 ? 0 : 3, step < 4 ? 0 : step, step * 0.5f);
        cudaMemcpy(h, a, sizeof h, cudaMemcpyDeviceToHost);
        for (int each : h) printf("%d ", each);
    }
    last<<<1, 64>>>(a, fresh);
}"""
LAST = "__global__ void last(int *a, int *fresh) { a[threadIdx.x] = fresh[threadIdx.x]; }\n"

VALUES = ["x", "x", "v", "n", "m", "t", "(int)scale", "(int)sinf(x)"]
PLACES = [*["a[i]"] * 6, "b[i]", "s[t]", "a[i + {0}]", "a[i ^ {0}]", "b[{0}]", "s[t + {0}]"]
PLACES += ["late[t]", "fresh[i]", "grid[1][{0}]", "((Pair *)a)[i / 2].y"]
STATEMENTS = [
    *["{place} += {0};", "{place} = {0} * scale;", "v += {place};", "v = {0};"] * 2,
    "v += {0} > 2 ? {place} : 1;",
    "v += {0} && {place};",
    "atomicAdd(&{place}, 1);",
    "v = __shfl_xor_sync(~0u, {0}, 1);",
    "{{ int own; if ({0} < 3) own = 1; v += own; }}",
    "{{ int own[4]; own[0] = 1; v += own[{0} % 4]; }}",
    "if ({0} > 2) return;",
    "__syncthreads();",
    "assert({0} < 30);",
]
COMPOUNDS = [
    *["if ({0} > 2) {{ {1} }}"] * 3,
    "if ({0} < 3) {{ {1} }} else v++;",
    "for (int j = 0; j < {0} % 3; j++) {{ {1} }}",
    "for (int j = 0; j < 2; j++) {{ if ({0} > 2) continue; {1} }}",
]


def random_body(chance, depth):
    def statement():
        if depth and chance.random() < 0.35:
            inner = random_body(chance, depth - 1)
            return chance.choice(COMPOUNDS).format(chance.choice(VALUES), inner)
        place = chance.choice(PLACES).format(chance.choice(VALUES))
        return chance.choice(STATEMENTS).format(chance.choice(VALUES), place=place)

    return "\n".join(statement() for _ in range(chance.randint(1, 1 + depth)))


@pytest.fixture
def compare(monkeypatch):
    """Gives the codes that are found, and how many launches ran unchecked."""
    launch, conclude = on_cpu.Reference._launch, on_cpu.Reference.run
    monkeypatch.setattr(verdicts, "_WORTH_PROVING", 0)
    monkeypatch.setattr(verdicts, "_BYTES_PER_STEP", 100)

    def observe(source, worth):
        outcomes, spared = [], []

        def launched(*given, is_repeat=False):
            spared.append(is_repeat)
            return launch(*given, is_repeat=is_repeat)

        def concluded(*given):
            outcomes.append(conclude(*given))
            return outcomes[-1]

        monkeypatch.setattr(verdicts, "_WORTH_COMPILING", worth)
        monkeypatch.setattr(on_cpu.Reference, "_launch", launched)
        monkeypatch.setattr(on_cpu.Reference, "run", concluded)
        stdout, result = run(source)
        records = [(o.checked, [(str(f), f.count) for f in o.findings]) for o in outcomes]
        # The math library's steps depend on its arguments.
        steps = [each.steps for each in outcomes if "sinf" not in source]
        return (stdout, records, steps), {each.code for each in result.findings}, sum(spared)

    def compare(body, last=""):
        main = MAIN.replace("FRESH", "fresh" if "fresh" in body else "nullptr")
        source = KERNEL.format(body) + (last or "__global__ void last(int *, int *) {}") + main
        expected, codes, _ = observe(source, math.inf)
        seen, _, spared = observe(source, 1)
        assert seen == expected, body
        return codes, spared

    return compare


def test_random_kernels_give_what_checking_every_launch_does(compare):
    count = int(os.environ.get("BGC_RANDOM_KERNELS", 30))
    bodies = (random_body(random.Random(seed), 2) + "a[i] += v;" for seed in range(count))
    results = [compare(body, LAST) for body in bodies]
    assert sum(spared > 0 for _, spared in results) > count / 4


@pytest.mark.parametrize(
    "body",
    [
        "a[i] += x * scale + m;",
        "s[t] = x > 3 ? m : 0; __syncthreads(); a[i] = s[31 - t];",
        "for (int j = 0; j < 4; j++) { if (x > j) v++; } a[i] = expf(v);",
        "if (x > m) a[i] = 1;",
        "a[i] = in[x];",
        "if ((i ^ 8) < i) return; v = a[i]; if (v < x + m) a[i] = a[i ^ 8] + 1, a[i ^ 8] = v;",
    ],
)
def test_clean_repeats_are_spared(compare, body):
    codes, spared = compare(body)
    assert not codes and spared >= 7


@pytest.mark.parametrize(
    ("body", "code"),
    [
        ("a[i + n] = a[i];", "race"),
        ("if (x > 3) a[0] = t;", "race"),
        ("if (x > 3 && m > 8) a[0] = t;", "race"),
        ("a[x ? 0 : i] = t;", "race"),
        ("if (scale > 5) a[0] = t;", "race"),
        ("a[i] += in[x * 3] + 1;", "out-of-bounds"),
        ("v = in[i + x]; a[i] = 1;", "out-of-bounds"),
        (
            "\n#pragma unroll\nfor (int j = 0; j < 2; j++) a[i] += v, v = in[i + j * x];",
            "out-of-bounds",
        ),
        ("a[i] = grid[0][x];", "out-of-bounds"),
        ("a[i] = b[i];", "uninitialized"),
        ("if (x > 3) a[i] = fresh[i];", "uninitialized"),
        ("if (x > 3) a[i] = late[t];", "uninitialized"),
        ("int own; if (x < 3) own = 1; a[i] = own;", "uninitialized"),
        ("if (x < 3) __syncthreads(); a[i] = 1;", "barrier-divergence"),
        ("if (t < 16) v = __shfl_sync(~0u, v, 0); if (!x) return; a[i] = v;", "barrier-divergence"),
        ("a[i]++; assert(x < 20);", "assert"),
    ],
)
def test_what_only_a_later_launch_does_wrong_is_found(compare, body, code):
    assert code in compare(body)[0]


@pytest.mark.parametrize(
    ("body", "codes", "is_spared"),
    [
        ("a[i] += x * scale + m;", set(), True),
        ("a[i + n] = a[i];", {"race", "out-of-bounds"}, True),
        ("a[i] = b[i];", {"uninitialized"}, True),
        ("if (t < 9) fresh[i] = x;", {"uninitialized"}, True),
        ("if (x > 3) a[0] = t;", {"race"}, False),
        ("a[i] = in[x];", set(), False),
    ],
)
def test_beside_a_gpu_only_repeats_on_a_fixed_course_go_unrehearsed(
    adapter, body, codes, is_spared
):
    main = MAIN.replace("FRESH", "fresh" if "fresh" in body else "nullptr")
    last = LAST if "fresh" in body else "__global__ void last(int *, int *) {}"
    module = bgc.compile(KERNEL.format(body) + last + main, backend="wgpu")
    result = run_program(module.ir, module.options, ["a"], Streams(len, len))
    assert {each.code for each in result.findings} == codes
    assert all(each.checked for each in result.launches)
    assert any(each.outcome.was_spared for each in result.launches) == is_spared


def test_verdicts_keep_few_of_a_session_s_kernels(adapter, monkeypatch):
    monkeypatch.setattr(verdicts, "_MOST_KERNELS", 2)
    remember, kept = verdicts.Verdicts._remember, []

    def count(self, *arguments):
        remember(self, *arguments)
        kept.append(len({each.call.kernel for each in self._clean.values()}))

    monkeypatch.setattr(verdicts.Verdicts, "_remember", count)
    for edit in range(6):
        source = f"__global__ void k(int *a) {{ a[threadIdx.x] += {edit}; }}"
        kernel, a = bgc.compile(source, backend="wgpu")["k"], np.zeros(32, np.int32)
        for _ in range(3):
            kernel[1, 32](a)
    assert max(kept) == 2


def test_a_spared_launch_leaves_unset_bytes_unset(compare):
    codes, spared = compare("if (t < 9) fresh[i] = x;", LAST)
    assert codes == {"uninitialized"} and spared


def test_marks_are_not_copied_for_a_launch_that_is_not_repeated(monkeypatch):
    monkeypatch.setattr(verdicts, "_WORTH_COMPILING", 1)
    monkeypatch.setattr(verdicts, "_BYTES_PER_STEP", 100)
    monkeypatch.setattr(verdicts, "_marks", None)
    source = """__global__ void k(int *part) { part[threadIdx.x] = threadIdx.x; }
    int main() { int *a, last; cudaMalloc(&a, 512);
        for (int i = 0; i < 4; i++) k<<<1, 32>>>(a + 32 * i);
        cudaMemcpy(&last, a + 127, 4, cudaMemcpyDeviceToHost); printf("%d", last); }"""
    assert run(source)[0] == "31"


def test_checked_steps_add_up_through_edits_of_main(monkeypatch):
    source = """__global__ void counted(int *a) { a[threadIdx.x] += %d; }
    int main() { int *a; cudaMallocManaged(&a, 128);
        for (int i = 0; i < %d; i++) counted<<<1, 32>>>(a); }"""

    def launches(*edits):
        return run(source % edits)[1].launches

    monkeypatch.setattr(verdicts, "_WORTH_COMPILING", sum(each.steps for each in launches(1, 5)))
    assert [each.outcome.was_spared for each in launches(1, 4)] == [False, False, True, True]
    assert not any(each.outcome.was_spared for each in launches(2, 4))


def test_a_member_that_a_copy_unsets_and_data_leaves_so_is_found(compare):
    body = "Pair p, *o = (Pair *)fresh + i; p.x = 1; *o = p; if (x < 3) o->y = 2; a[i] = o->y;"
    assert compare(f"if (i < 32) {{ {body} }}")[0] == {"uninitialized"}


def test_only_what_reaches_a_test_or_an_address_steers():
    body = "int at = i + n; if (x > m) v = 2; a[at] = v * scale;"
    course = course_of(bgc.compile(KERNEL.format(body)).ir.kernels[0])
    assert course.is_fixed and {each.name for each in course.steering} == {"a", "in", "n"}
