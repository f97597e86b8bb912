"""`bgc audit`, as a user runs it."""

import json

import numpy as np
import pytest

from support.command import bgc_command

FRONT_END = ("--skip", "wgsl")

KERNELS = """
#include <torch/extension.h>
#include <cooperative_groups.h>
#include "scale.cuh"
__constant__ float bias;
__global__ void saxpy(const float *x, float *y, float a, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] += a * x[i] + bias;
}
__global__ void rotate(int *a, int *b) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    a[i] = i;
    cooperative_groups::this_grid().sync();
    b[i] = a[(i + 1) % (gridDim.x * blockDim.x)];
}
__global__ void wild(int *p) { p[-1] = 1; }
__global__ void clear(int *p) { p[threadIdx.x] = 0; }
__global__ void ptx() { asm("exit;"); }
__global__ void typo(int *p) { *p = nope; }
void bind(torch::Tensor x) { scale<2><<<1, 32>>>(x.data_ptr<float2>()); }
"""
HEADER = "template <int K> __global__ void scale(float2 *p) { p[threadIdx.x].y *= K; }"
SAXPY = {
    "file": "kernels.cu",
    "kernel": "saxpy",
    "grid": 1,
    "block": [4],
    "arguments": {"x": {"npy": "x.npy"}, "y": {"zeros": 3}, "a": 2, "n": 3},
    "variables": {"bias": 0.5},
    "expected": {"y": {"values": [2.5, 4.5, 6.51], "atol": 0.02}},
}


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "kernels.cu").write_text(KERNELS)
    (tmp_path / "scale.cuh").write_text(HEADER)
    np.save(tmp_path / "x.npy", np.float32([1, 2, 3]))
    return tmp_path


def audit(folder, *words, cases=None):
    if cases is not None:
        (folder / "fixtures.json").write_text(json.dumps({"version": 1, "cases": cases}))
        words += ("--fixtures", folder / "fixtures.json")
    result = bgc_command("audit", *words, "--json", folder / "out.json")
    return result, json.loads((folder / "out.json").read_text()) if result.returncode < 2 else None


@pytest.mark.usefixtures("adapter", "chromium")
def test_every_tier(folder):
    instance = {
        **{"file": "scale.cuh", "kernel": "scale<3>", "grid": 1, "block": 2},
        "arguments": {"p": [[1, 2], [3, 4]]},
        "expected": {"p": {"values": [1, 6, 3, 12]}},
    }
    result, report = audit(folder, folder, "--min", "valid=83%", cases=[SAXPY, instance])
    assert (result.returncode, result.stderr) == (0, "")
    assert report["tiers"] == {
        **{"found": 7, "eligible": 6, "analysed": 5, "compiled": 5, "direct": 4, "multi-pass": 1},
        **{"naga": 5, "chromium": 5, "valid": 5, "agreed": 3, "checked": 2},
    }
    assert report["excluded"] == {"inline-ptx": 1}
    assert report["families"] == {"audit": 2, "names": 1}
    groups = {(each["stage"], each["code"]) for each in report["failures"]}
    assert groups == {
        ("source", "undeclared-name"),
        ("run", "no-clean-launch"),
        ("run", "trivial-output"),
    }
    assert "1 failed at source: undeclared-name (names)\n  typo (" in result.stdout
    scale = report["kernels"][-1]
    assert [each["name"] for each in scale["instances"]] == ["scale<2>", "scale<3>"]


def test_floors_decide_the_exit_status(folder):
    (folder / "broken.ipynb").write_text("{}")
    floors = (
        "--min",
        "found=7",
        "--min",
        "analysed=90%",
        "--min",
        "agreed=0",
        "--min",
        "eligible=7",
    )
    result, report = audit(folder, folder, *FRONT_END, *floors, "--jobs", 2, "--timeout", 90.5)
    assert result.returncode == 1
    assert result.stderr.splitlines() == [
        "bgc: analysed is 83.33%, below the minimum of 90%",
        "bgc: eligible is 6, below the minimum of 7",
    ]
    assert list(report["unreadable"]) == [str(folder / "broken.ipynb")]


def test_a_fixture_that_is_not_met_fails_the_command(folder):
    def scale(factor, **changes):
        case = {"file": "scale.cuh", "kernel": f"scale<{factor}>", "grid": 1, "block": 1}
        return {
            **case,
            "arguments": {"p": [1, 1]},
            "expected": {"p": {"values": [1, 1]}},
            **changes,
        }

    cases = [
        {**SAXPY, "expected": {"y": {"values": [2.5, 4.5, 6.51], "rtol": 1e-3}}},
        scale(3, arguments={"q": [1, 1]}),
        scale(4, arguments={"p": [1, 2, 3]}),
        scale(5, block=2),
        scale(6, kernel="absent"),
    ]
    result, report = audit(folder, folder, *FRONT_END, cases=cases)
    assert (result.returncode, report["tiers"]["checked"]) == (1, 0)
    assert "case 5: found no 'absent'" in result.stderr
    failures = [
        (failure["code"], failure["message"])
        for kernel in report["kernels"]
        for instance in kernel["instances"]
        for failure in instance["failures"]
        if failure["stage"] == "fixture"
    ]
    codes, messages = zip(*failures, strict=True)
    assert codes == ("unexpected-output", "bad-fixture", "bad-fixture", "out-of-bounds")
    assert "y[2] is 6.5, not 6.51" in messages[0]


def test_a_line_chooses_among_overloads(tmp_path):
    source = "__global__ void f(int *p) { *p = 1; }\n__global__ void f(float *p) { *p = 2; }"
    (tmp_path / "a.cu").write_text(source)
    launch = {"file": "a.cu", "kernel": "f", "grid": 1, "block": 1, "arguments": {"p": [0]}}
    cases = [{**launch, "line": n, "expected": {"p": {"values": [n]}}} for n in (1, 2)]
    result, report = audit(tmp_path, tmp_path, *FRONT_END, cases=cases)
    assert (result.returncode, report["tiers"]["checked"]) == (0, 2)


@pytest.mark.parametrize(
    ("words", "cases", "message"),
    [
        (["absent"], None, "there is no 'absent'"),
        ([__file__], None, "nor a file that ends in .cu"),
        ([".", "--min", "best=3"], None, "write it as valid=95%"),
        ([".", "--min", "valid=150%"], None, "more than 100%"),
        ([".", "--min", "valid=0.95"], None, "write a share as valid=95%"),
        ([".", "--min", "valid=1", "--skip", "chromium"], None, "with chromium skipped"),
        ([".", "--min", "agreed=1%", *FRONT_END], None, "--min agreed cannot be met"),
        ([".", "--min", "checked=1"], None, "cannot be met without --fixtures"),
        ([".", "--timeout", "nan"], None, "not a number above 0"),
        ([".", "--jobs", "0"], None, "not a whole number above 0"),
        (["."], [{**SAXPY, "grid": "wide"}], "case 1: 'grid' cannot be"),
        (
            ["."],
            [{**SAXPY, "expected": {"y": {"values": [], "tol": 1}}}],
            "has 'tol', which is not",
        ),
        (["."], [{**SAXPY, "file": "a\0"}], "case 1: 'file' is not a path"),
        (["."], [{"file": "kernels.cu"}], "case 1 has no 'kernel'"),
    ],
)
def test_bad_usage(folder, words, cases, message):
    result, _ = audit(folder, *words, cases=cases)
    assert result.returncode == 2
    assert message in result.stderr


@pytest.mark.parametrize("texel", ["float", "int", "unsigned char", "short", "uchar4"])
def test_a_texture_holds_what_its_kernel_fetches(tmp_path, adapter, texel):
    (tmp_path / "fetch.cu").write_text(f"""
        __global__ void k(cudaTextureObject_t t, {texel} *out) {{
            out[threadIdx.x] = tex2D<{texel}>(t, threadIdx.x, 1);
        }}""")
    _, report = audit(tmp_path, tmp_path, "--skip", "chromium")
    assert report["tiers"]["agreed"] == 1


def test_a_kernel_that_prints_much_is_run_on_small_sizes(tmp_path, adapter):
    (tmp_path / "show.cu").write_text("""
        __global__ void k(float *x, int n) {
            for (int i = 0; i < n; i++) printf("%20f", 1.0);
            x[threadIdx.x] = n;
        }""")
    _, report = audit(tmp_path, tmp_path, "--skip", "chromium")
    launch = report["kernels"][0]["instances"][0]["launch"]
    assert report["tiers"]["agreed"] == 1
    assert 20 * launch["block"][0] * launch["integers"][0] <= 1 << 17


def test_what_was_not_read_is_named_and_not_counted(tmp_path):
    (tmp_path / "wide.cu").write_text("__global__ void k() {}", "utf-16")
    cell = {"cell_type": "code", "source": 'f"__global__ void {name}() {{}}"'}
    (tmp_path / "a.ipynb").write_text(json.dumps({"cells": [cell]}))
    result, report = audit(tmp_path, tmp_path, *FRONT_END)
    assert "wide.cu: it is UTF-16" in result.stdout
    assert "a.ipynb, cell 1, line 1: a kernel in an f-string" in result.stdout
    assert (report["files"], list(report["unreadable"])) == (1, [str(tmp_path / "wide.cu")])
    assert [(each["cell"], each["line"]) for each in report["passed_over"]] == [(1, 1)]


def case(kernel, values, expected, **changes):
    launch = {"file": "a.cu", "kernel": kernel, "grid": 1, "block": 1, "arguments": {"p": values}}
    return {**launch, "expected": {"p": {"values": expected}}, **changes}


def test_a_failure_is_given_at_its_own_line_and_the_rest_are_counted(tmp_path):
    (tmp_path / "a.cu").write_text(
        "".join(f"__global__ void k{n}() {{}}\n" for n in range(5)) + "{"
    )
    (tmp_path / "b.cu").write_text('#include "b.h"\n__global__ void user() { f(); }')
    (tmp_path / "b.h").write_text("\n\n__device__ void f() { nope; }")
    result, _ = audit(tmp_path, tmp_path, *FRONT_END)
    assert "a.cu, line 1): at line 6: " in result.stdout
    assert f"b.cu, line 2): at {tmp_path / 'b.h'}, line 3: " in result.stdout
    assert result.stdout.count("  and 2 more") == result.stdout.count(" more") == 1


@pytest.mark.parametrize(
    ("changes", "status", "message"),
    [
        ({"line": 9}, 1, "a.cu, line 9; there is one in"),
        ({"file": "gone.cu"}, 1, "gone.cu; there is one in"),
        ({"file": "b.cu"}, 0, "b.cu was not audited"),
        ({"kernel": "other"}, 0, ""),
    ],
)
def test_a_chosen_kernels_fixture_is_never_dropped_in_silence(tmp_path, changes, status, message):
    for name in ("a.cu", "b.cu"):
        (tmp_path / name).write_text("__global__ void k(int *p) { *p = 1; }")
    cases = [{**case("k", [0], [1]), **changes}]
    result, _ = audit(tmp_path, tmp_path / "a.cu", *FRONT_END, "--kernel", "k", cases=cases)
    assert result.returncode == status
    assert message in result.stderr if message else not result.stderr


def test_a_fixture_says_why_its_kernel_was_not_run(tmp_path):
    (tmp_path / "a.cu").write_text("""
        __global__ void ptx(int *p) { asm("exit;"); }
        __global__ void typo(int *p) { *p = nope; }
        template <int N> __global__ void many(int *p) {}
        #if 0
        __global__ void off(int *p) {}
        #endif""")
    cases = [case(name, [0], [0]) for name in ("ptx", "typo", "many<1, 2>", "off")]
    ptx, typo, many, off = audit(tmp_path, tmp_path, *FRONT_END, cases=cases)[0].stderr.splitlines()
    assert "'ptx' was not run (excluded as inline-ptx)" in ptx
    assert "'typo' was not run: use of undeclared identifier 'nope'" in typo
    assert "arguments, not 2" in many
    assert "#if leaves it out" in off


def test_a_bad_array_is_named(tmp_path):
    bad = [
        ({"zeros": -1}, "'zeros' takes a whole number, 0 or more, not -1"),
        ({"zeros": 10**30}, "the array does not fit in memory"),
        ([[1], [2, 3]], "its inner lists differ in length"),
        ([1, 300], "300 does not fit u8"),
        ([1, "a"], "'a' does not fit u8"),
        ({"npy": "absent.npy"}, "cannot read"),
        ({"npy": "a.cu"}, "is not an array of numbers from numpy.save"),
    ]
    (tmp_path / "a.cu").write_text("template <int N> __global__ void k(unsigned char *p) {}")
    cases = [case(f"k<{n}>", values, [0]) for n, (values, _) in enumerate(bad)]
    _, report = audit(tmp_path, tmp_path, *FRONT_END, cases=[*cases, case("k<99>", [0], [0.5])])
    *given, expected = (each["failures"][0] for each in report["kernels"][0]["instances"])
    for failure, (_, message) in zip(given, bad, strict=True):
        assert failure["code"] == "bad-fixture"
        assert message in failure["message"].partition("argument 'p': ")[2]
    assert "expected 'p': 0.5 does not fit u8" in expected["message"]


def test_a_warning_about_memory_does_not_fail_a_fixture(tmp_path):
    (tmp_path / "a.cu").write_text("""
        __global__ void k(int *p) {
            __shared__ int tile[2][2];
            tile[0][*p] = 7;
            *p = tile[1][0];
        }""")
    result, report = audit(tmp_path, tmp_path, *FRONT_END, cases=[case("k", [2], [7])])
    assert (result.returncode, report["tiers"]["checked"]) == (0, 1)


REVERSE = """
__global__ void {name}(const float *x, float *y) {{
    __shared__ float s[1024];
    s[threadIdx.x] = x[threadIdx.x]; {barrier}
    y[threadIdx.x] = s[blockDim.x - 1 - threadIdx.x];
}}"""


def test_a_race_on_synthetic_launches_is_shown_and_changes_no_tier(tmp_path, adapter):
    (tmp_path / "a.cu").write_text(
        REVERSE.format(name="racy", barrier="")
        + REVERSE.format(name="sound", barrier="__syncthreads();")
        + """
        __global__ void swap(int *p) { p[threadIdx.x] = p[blockDim.x - 1 - threadIdx.x]; }
        __global__ void same_value(int *p) { *p = 1; }
        __global__ void too_wide(int *p) {
            __shared__ int s[1];
            s[threadIdx.x] = threadIdx.x + 1;
            *p = threadIdx.x + s[0];
        }"""
    )
    result, report = audit(tmp_path, tmp_path, "--skip", "chromium")
    assert (result.returncode, report["tiers"]["agreed"]) == (0, 4)
    assert report["races"] == {"fixture": 0, "synthetic": 2}
    instances = {each["name"]: each["instances"][0] for each in report["kernels"]}
    assert [name for name, each in instances.items() if each["races"]] == ["racy", "swap"]
    (race,) = instances["racy"]["races"]
    assert (race["line"], race["launch"]["block"]) == (4, [128])
    assert "of the others had a race" in instances["swap"]["failures"][0]["message"]
    assert "2 had a race on synthetic launches, which may not suit the kernel" in result.stdout
    assert "at line 4: on <<<1, 128>>> and " in result.stdout
    assert "but agreed on <<<1, 1>>>: " in result.stdout


@pytest.mark.parametrize(("total", "status"), [(4, 0), (5, 1)])
def test_a_race_in_a_fixture_is_shown_whether_or_not_it_passes(tmp_path, total, status):
    (tmp_path / "a.cu").write_text("__global__ void k(int *p) {\n*p = *p + 1; }")
    result, report = audit(tmp_path, tmp_path, *FRONT_END, cases=[case("k", [0], [total], block=4)])
    assert (result.returncode, report["races"]["fixture"]) == (status, 1)
    (race,) = report["kernels"][0]["instances"][0]["races"]
    assert (race["line"], race["fixture"]) == (2, f"{tmp_path / 'fixtures.json'}, case 1")
    assert "1 had a race on a fixture's launch\n  k (" in result.stdout
    assert ("this launch has a race" in result.stdout) == bool(status)
