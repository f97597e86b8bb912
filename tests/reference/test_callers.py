"""A finding in a function names the calls that led to it, and never another."""

import subprocess
import sys

import pytest

import bgc
from bgc.program import Streams, run_program
from reference.kernels import program
from wasm.programs import run

AT = "__device__ int at(const int *p, int i) { return p[i]; }\n"
FILL = "void fill(int *p, int n) { for (int i = 0; i < n; i++) p[i] = i; }\n"


def calls(finding):
    return [label.span.text for label in finding.labels if label.message.startswith("in ")]


def only(source, code, **options):
    result = run(source, **options)[1]
    assert [each.code for each in result.findings] == [code], "\n".join(map(str, result.findings))
    return result.findings[0]


# Helpers, the kernel's body, the finding, and its calls from the innermost.
IN_KERNELS = {
    "the second of three calls": (AT, "a[t] = at(a, t) + at(a, t + 1000) + at(a, 64);", "out-of-bounds", ["at(a, t + 1000)"]),
    "a chain": (
        AT + "__device__ int two(int *p, int i) { return at(p, i) + at(p, i + 1); }",
        "a[t] = two(a, 99) + two(a, 1023);", "out-of-bounds", ["at(p, i + 1)", "two(a, 1023)"],
    ),
    "an unset read": (AT, "__shared__ int s[64]; a[t] = at(a, t) + at(s, t);", "uninitialized", ["at(s, t)"]),
    "a fault that stops the launch": (AT, "a[t] = at(a, t) + at(nullptr, 0);", "null-pointer", ["at(nullptr, 0)"]),
    "an assertion": ("__device__ void small(int x) { assert(x < 64); }", "small(t); small(t + 1);", "assert", ["small(t + 1)"]),
    "after a barrier in the helper": (
        "__device__ int3 late(int *p, int i) { __syncthreads(); return {p[i], 0, 0}; }",
        "late(a, t); late(a, t - 1);", "out-of-bounds", ["late(a, t - 1)"],
    ),
    "a library call in the helper": (
        "__device__ void add(int *p) { atomicAdd(p, 1); }", "add(a); add(a + 1024);", "out-of-bounds", ["add(a + 1024)"],
    ),
    "one of a template's instances": (
        "template <class T> __device__ T at(T *p, int i) { return p[i]; }",
        "a[t] = at((char *)a, 2000) + at(a, 2000);", "out-of-bounds", ["at(a, 2000)"],
    ),
    "through a pointer": (
        AT + "__device__ int (*pick)(const int *, int) = at;", "a[t] = at(a, t) + pick(a, -1);", "out-of-bounds", ["pick(a, -1)"],
    ),
    "recursion": (
        "__device__ int down(int *p, int n) { return n ? down(p, n - 1) + 1 : p[-1]; }",
        "if (t > 64) down(a, 1); a[t] = down(a, 5);", "out-of-bounds", ["down(p, n - 1)", "down(a, 5)"],
    ),
    "the only way to a barrier": (
        "__device__ void meet() { __syncthreads(); }", "if (t < 7) meet(); __syncthreads();", "barrier-divergence", ["meet()"],
    ),
    "the kernel's own access": (AT, "a[t] = at(a, t); a[t + 1000] = 1;", "out-of-bounds", []),
}  # fmt: skip


@pytest.mark.parametrize(("helpers", "body", "code", "named"), IN_KERNELS.values(), ids=IN_KERNELS)
def test_a_kernels_finding_names_its_calls(helpers, body, code, named):
    assert calls(only(program(body, helpers=helpers), code, check=True)) == named


def test_the_finding_stays_on_the_helpers_line():
    finding = only(program("a[t] = at(a, -1);", helpers=AT), "out-of-bounds")
    assert (finding.line, finding.labels[0].message) == (1, "in this call of `at`")


def test_an_edit_moves_the_call_though_the_code_is_kept():
    for blank in (0, 3):
        source = program("\n" * blank + "a[t] = at(a, 99) + at(a, -1);", helpers=AT)
        call = only(source, "out-of-bounds").labels[0].span
        assert (call.text, call.line) == ("at(a, -1)", 5 + blank)


def test_a_race_says_whose_call_each_is():
    helpers = AT + "__device__ void put(int *p, int i) { p[i] = 1; }"
    race = only(
        program("if (!t) put(a, 0);\n if (t == 40) a[1] = at(a, 0);", helpers=helpers), "race"
    )
    assert [(label.span.text, label.message) for label in race.labels] == [
        ("at(a, 0)", "in this call of `at`, by block 0, thread 40"),
        ("p[i]", "block 0, thread 0 writes it here"),
        ("put(a, 0)", "in this call of `put`, by block 0, thread 0"),
    ]


def test_a_races_earlier_call_is_not_guessed():
    helpers = "__device__ void put(int *p, int x) { *p = x; }"
    race = only(program("if (!t) put(a, 1); if (t == 40) put(a, 2);", helpers=helpers), "race")
    assert [label.message for label in race.labels] == [
        "in this call of `put`, by block 0, thread 40"
    ]
    assert calls(race) == ["put(a, 2)"]


def test_a_child_does_not_name_its_parents_calls():
    helpers = AT + (
        "__global__ void child(int *p) { p[1] = at(p, 0) + at(p, -1); }\n"
        "__device__ void start(int *p) { child<<<1, 1>>>(p); cudaDeviceSynchronize(); }"
    )
    finding = only(program("at(a, 0); start(a);", helpers=helpers, block=1), "out-of-bounds")
    assert calls(finding) == ["at(p, -1)"]


def test_a_step_limit_names_the_only_way_to_its_loop():
    source = program("spin(a);", helpers="__device__ void spin(int *p) { while (!*p) {} }")
    assert calls(only(source, "step-limit", max_steps=10_000)) == ["spin(a)"]


@pytest.mark.parametrize(
    ("body", "named"),
    [
        ("a[t] = at(a, t + 1000);", ["at(a, t + 1000)"]),
        ("a[t] = at(a, t) + at(a, t + 1000);", []),
        ("a[t] = two(a, t + 1000);", ["two(a, t + 1000)"]),
    ],
)
def test_an_unchecked_launch_names_only_the_calls_that_every_way_takes(backend, body, named):
    helpers = AT + "__device__ int two(int *p, int i) { return at(p, i) + at(p, i + 1); }"
    module = bgc.compile(program(body, helpers=helpers), backend=backend, check=False)
    streams = Streams(bytearray().extend, bytearray().extend, bytes)
    (finding,) = run_program(module.ir, module.options, ["a.out"], streams).findings
    assert (finding.code, calls(finding)) == ("out-of-bounds", named)


ON_THE_HOST = {
    "a loop": (FILL, "fill(h, 4); fill(h, 5); fill(h, 3);", "out-of-bounds", ["fill(h, 5)"]),
    "a loop that calls on": (
        "int one(int n) { int s = 0; while (n--) s++; return s; }\n"
        "void fill(int *p, int n) { for (int i = 0; i < n; i++) { p[i] = 0; one(i); } }",
        "fill(h, 4); fill(h, 5);", "out-of-bounds", ["fill(h, 5)"],
    ),
    "the only call": ("void set(int *p) { p[4] = 1; }", "set(h);", "out-of-bounds", ["set(h)"]),
    "a copy": (
        "void up(int *p, int n) { int *d; cudaMalloc(&d, 8); cudaMemcpy(d, p, n, cudaMemcpyHostToDevice); }",
        "up(h, 8); up(h, 16);", "out-of-bounds", ["up(h, 16)"],
    ),
    "a second free": ("void drop(void *p) { free(p); }", "void *p = malloc(4), *q = p; drop(p); drop(q);", "invalid-free", ["drop(q)"]),
    "a library call": ("void say(char *s) { puts(s); }", 'char s[] = ""; say(s); say(nullptr);', "null-pointer", ["say(nullptr)"]),
    "a division": ("int part(int n) { return 6 / n; }", "part(1); part(0);", "division-by-zero", ["part(0)"]),
    # Each of these is first heard of in the next call, which is not to blame.
    "after the loop": (
        "void mark(int *p, int n) { for (int i = 0; i < 2; i++) p[i] = 0; p[n] = 1; }", "mark(h, 4); mark(h, 3);", "out-of-bounds", [],
    ),
    "before a break": (
        "void mark(int *p, int n) { for (int i = 0; i < 9; i++) { p[i] = 0; if (i == n) break; } }", "mark(h, 4); mark(h, 3);", "out-of-bounds", [],
    ),
    "in a loop's test": ("void skip(int *p) { while (*p) p++; }", "skip(h + 2); skip(h);", "out-of-bounds", []),
}  # fmt: skip


@pytest.mark.parametrize(
    ("helpers", "body", "code", "named"), ON_THE_HOST.values(), ids=ON_THE_HOST
)
def test_a_hosts_finding_names_its_calls(helpers, body, code, named):
    source = f"{helpers}\nint main() {{ int h[4] = {{1, 0, 1, 1}}; {body} }}"
    assert calls(only(source, code)) == named


def test_a_clean_run_loads_none_of_this(tmp_path):
    path = tmp_path / "clean.cu"
    path.write_text(program("a[t] = at(a, t);", helpers=AT))
    command = [sys.executable, "-X", "importtime", "-m", "bgc", "run", path, "--backend=reference"]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "bgc.wasm.supervisor" in imported
    assert not any(name in imported for name in ("call_paths", "wasm.callers", "wasm.backtrace"))
