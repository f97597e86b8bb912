import pytest

from bgc import ir
from passes.helpers import body_text, local_aggregates, nodes, optimized


def simplified(statements):
    return optimized(f"__global__ void k(int *p, float *f, int n, float x) {{ {statements} }}")


@pytest.mark.parametrize(
    ("statements", "expected"),
    [
        ("int a = 3, b = a * a; *p = b + blockDim.x;", ["*p = 73"]),
        ("*p = threadIdx.y + blockDim.z;", ["*p = 1"]),
        ("int a = n; *p = (a + 2) - 5 + 0 * a;", ["*p = n - 3"]),
        ("int a = 1; if (a > 2) *p = 1; else *p = 2;", ["*p = 2"]),
        ("int a = 2; switch (a) { case 1: *p = 1; case 2: *p = 2; }", ["*p = 2"]),
        ("int a; if (n) a = 4; else a = 4; *p = a;", ["*p = 4"]),
        ("const int table[] = {5, 6, 7}; int i = 2; *p = table[i];", ["*p = 7"]),
        ("int unused = p[n] * 2; if (n) unused++;", []),
        ("int zero = 0, far = 40; p[1] = 7 / zero; p[2] = 1 << far;", ["p[1] = -1", "p[2] = 0"]),
        ("*p = *(int *)&x;", ["*p = i32(f32_bits(x))"]),
        (
            "float y = x; int i; memcpy(&i, &y, 4); *p = i;",
            ["var i: i32 = i32(f32_bits(x))", "*p = i"],
        ),
        ("union { float y; unsigned u; } v; v.y = 1; *p = v.u;", ["*p = 1065353216"]),
    ],
)
def test_what_is_known_is_folded(statements, expected):
    assert body_text(simplified(statements)) == expected


@pytest.mark.parametrize("value", ["x + 0.0", "x * 0.0", "x - x", "x + 1.0 + 2.0", "x / 3.0"])
def test_float_arithmetic_is_left_as_written(value):
    assert body_text(simplified(f"*f = {value.replace('.0', '.0f')};")) == [f"*f = {value}"]


def test_a_float_comparison_is_not_turned_round():
    assert body_text(simplified("if (!(x < 1)) *p = 1;"))[0] == "if !(x < 1.0) {"


def test_the_two_zeros_are_different_constants():
    assert nodes(simplified("float z; if (n) z = 0.0f; else z = -0.0f; *f = z;"), ir.If)


def test_a_copy_is_not_forwarded_past_a_change():
    lines = body_text(simplified("int a = *p, b = a; a += n; p[1] = b; p[2] = a;"))
    assert lines[-2:] == ["p[1] = b", "p[2] = a"]


def test_a_reference_keeps_the_index_that_it_was_bound_with():
    function = simplified("__shared__ int s[8]; int i = *p; int &r = s[i]; i++; r = i;")
    assert body_text(function)[-3:] == ["var %1: i32 = i", "i = i + 1", "s[%1] = i"]


def test_volatile_accesses_and_endless_loops_stay():
    function = simplified("int a = *(volatile int *)p * 0; while (n) {}")
    assert any(load.volatile for load in nodes(function, ir.Load))
    assert nodes(function, ir.Loop)


def test_arrays_and_structs_become_scalars_named_for_them():
    function = simplified("""
        struct { float2 at[2]; } s;
        s.at[0].x = f[0]; s.at[1].y = f[1]; f[2] = s.at[0].x * s.at[1].y;""")
    assert body_text(function)[-1] == "f[2] = s_at_0_x * s_at_1_y"


def test_an_array_with_a_variable_index_stays():
    assert local_aggregates(simplified("int a[4] = {}; a[n] = 1; *p = a[2];")) == ["a"]


def test_a_vector_still_moves_whole():
    function = simplified("""
        __align__(16) float r[8];
        *(float4 *)&r[4] = *(float4 *)f;
        r[5] += x;
        ((float4 *)f)[1] = ((float4 *)r)[1];""")
    assert "r" not in local_aggregates(function)
    assert [place.type.size for place in nodes(function, ir.Deref)] == [16, 16]
