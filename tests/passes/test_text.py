from bgc import ir
from bgc.diagnostics import NOWHERE
from bgc.frontend import compile_source
from bgc.ir.builtins import LOWERED
from bgc.ir.text import format_expr, format_function, format_module, function_lines
from passes.helpers import body_text, kernel

SAXPY = """\
__global__ void saxpy(const float *x, float *y, float a, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n)
    y[i] = a * x[i] + 0.1f;
}
"""


def test_a_kernel_reads_like_its_source():
    assert format_function(kernel(SAXPY)) == (
        "kernel saxpy(x: *f32, y: *f32, a: f32, n: i32) {\n"
        "  var i: i32 = i32(blockIdx.x * blockDim.x + threadIdx.x)\n"
        "  if i < n {\n"
        "    y[i] = a * x[i] + 0.1\n"
        "  }\n"
        "}\n"
    )


def test_only_a_thread_variable_is_written_with_a_dot():
    index = ir.Intrinsic(ir.U32, NOWHERE, LOWERED["invocation_index"], ())
    assert format_expr(index) == "invocation_index()"


def test_each_line_knows_its_source_line():
    assert [line.span.line for line in function_lines(kernel(SAXPY))] == [1, 2, 3, 4, 3, 1]


def test_repeated_names_are_told_apart():
    source = "__global__ void k(int *p) { int x = 1; if (*p) { int x = 2; *p = x; } *p += x; }"
    assert body_text(kernel(source)) == [
        "var x: i32 = 1",
        "if *p != 0 {",
        "  var x.2: i32 = 2",
        "  *p = x.2",
        "}",
        "*p = *p + x",
    ]


def test_brackets_keep_the_order_of_operations():
    source = "__global__ void k(int *p, int a, int b) { *p = (a - (b - a)) * (a & b + 1); }"
    assert body_text(kernel(source)) == ["*p = (a - (b - a)) * (a & (b + 1))"]


def test_a_module_shows_its_globals():
    source = '__constant__ int c[2] = {1, 2}; __global__ void k() { printf("%d\\n", c[1]); }'
    text = format_module(compile_source(source))
    assert "constant c: [2]i32 = bytes 01000000 02000000" in text
    assert "'%d\\n'" in text
