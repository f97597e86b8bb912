"""What the WGSL looks like, and what the lowering plan and the support page say of it."""

import re
from pathlib import Path

import pytest

import bgc
from bgc.lowering import BASELINE, COMPAT, GpuKernel, Shape
from bgc.lowering.features import FEATURES, Support
from bgc.lowering.support import support_page

ROOT = Path(__file__).parents[2]


def lower(source, block=(64, 1, 1), target=BASELINE):
    module = bgc.compile(source).ir
    return GpuKernel(module, module.kernels[0]).lower(target, Shape(block))


def plan(source, **options):
    return {(use.line, use.feature.name) for use in lower(source, **options).uses}


def test_saxpy_reads_like_its_source():
    wgsl = lower("""
        __global__ void saxpy(const float *x, float *y, float a, int n) {
          int i = blockIdx.x * blockDim.x + threadIdx.x;
          if (i < n) y[i] = a * x[i] + y[i];
        }""").source
    assert "y[i] = a * x[i] + y[i];" in wgsl
    assert len(wgsl.splitlines()) <= 40


def test_loops_keep_their_form_and_names():
    wgsl = lower("""
        __global__ void run(float *out, int n) {
          float sum = 0;
          for (int i = 0; i < n; i++) { if (i == threadIdx.x) continue; sum += i; }
          for (int i = n; i > 0; i -= 2) sum *= 0.5f;
          *out = sum;
        }""").source
    for line in (
        "for (var i = 0; i < n; i++) {",
        "for (var i = n; i > 0; i -= 2) {",
        "sum *= 0.5f;",
    ):
        assert line in wgsl


def test_plan_gives_each_feature_its_line():
    source = """__global__ void run(double *x, char *bytes, long *count, float **rows) {
          __shared__ float tile[5000];
          x[0] *= 3;
          bytes[threadIdx.x] = 1;
          *count /= 3;
          tile[threadIdx.x] = rows[1][2];
          __syncthreads();
          printf("%f", tile[7]);
        }"""
    assert plan(source, block=(256, 1, 1), target=COMPAT) >= {
        (1, "large block"),
        (3, "emulated double"),
        (4, "narrow store"),
        (5, "emulated 64-bit integer"),
        (6, "run-time pointer"),
        (6, "large shared memory"),
        (7, "barrier"),
        (8, "printf"),
    }


@pytest.mark.parametrize(
    ("statement", "feature"),
    [
        ("*(float4 *)x = ((float4 *)x)[1];", "vector access"),
        ("*x = table[1];", "constant memory"),
        ("extern __shared__ float tile[]; *x = *tile;", "dynamic shared memory"),
        ("*x = expf(*x);", "math library"),
        ("*x = __brev(*x);", "intrinsic"),
        ("*x = __float2half(*x);", "emulated half"),
        ("*x = __float2bfloat16(*x);", "bfloat16"),
        ("*x = tex1Dfetch<float>(cudaTextureObject_t(*x), 1);", "texture"),
        ("*x = !malloc(4);", "device heap"),
        ("*x = cooperative_groups::this_thread_block().thread_rank();", "cooperative groups"),
    ],
)
def test_plan_names_what_a_statement_uses(statement, feature):
    source = f"""#include <cuda_bf16.h>
        #include <cuda_fp16.h>
        #include <cooperative_groups.h>
        __constant__ float table[2];
        __global__ void run(float *x) {{
          {statement}
        }}"""
    assert (6, feature) in plan(source)


@pytest.mark.parametrize(("value", "kept"), [("*x * 1e-40f", True), ("__int_as_float(1)", False)])
def test_floats_are_emulated_only_for_a_subnormal_that_is_used(value, kept):
    source = f"__global__ void run(float *x) {{ x[1] = {value}; x[2] *= 3; }}"
    assert ((1, "subnormal number") in plan(source)) == kept


@pytest.mark.parametrize("call", ["expf(x)", "logf(x)", "powf(x, x)", "sinf(x)", "tanhf(x)"])
def test_float_math_needs_no_doubles_though_the_hosts_does(call):
    source = f"""float on_host(float x) {{ return {call}; }}
        __global__ void run(float *p) {{ float x = *p; *p = {call}; }}
        int main(int count, char **) {{ return on_host(count); }}"""
    assert "double" not in lower(source).source


@pytest.mark.parametrize("calls", [1, 12])
def test_double_math_has_one_copy_of_each_operation(calls):
    terms = " + ".join(f"pow(x[{k}], x[{k + 1}]) * sin(x[{k}])" for k in range(calls))
    shader = lower(f"__global__ void run(double *x) {{ x[0] = {terms}; }}")
    assert "shared calls" in {use.feature.name for use in shader.uses}
    assert shader.source.count("double_multiply(") <= 4


def test_every_feature_on_the_gpu_is_reported_somewhere():
    sources = (ROOT / "compiler/bgc/lowering").rglob("*.py")
    code = "".join(path.read_text() for path in sources if path.name != "features.py")
    named = set(re.findall(r'"([^"\n]+)"', code))
    named |= {f"emulated {name}" for name in named}
    on_gpu = (Support.NATIVE, Support.POLYFILL)
    assert {name for name, each in FEATURES.items() if each.support in on_gpu} <= named


def test_support_page_is_current():
    page = (ROOT / "docs/support.md").read_text()
    assert page == support_page(), "run: python -m bgc.lowering.support > docs/support.md"
