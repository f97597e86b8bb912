"""The narrow and complex types, as research kernels use them."""

import numpy as np
import pytest

import bgc
from support.programs import run_cuda


def run(source, backend, threads, *arguments):
    bgc.compile(source, backend=backend, check=False)["k"][1, threads](*arguments)


def fp8_values(mantissa_bits):
    """Those of the codes from 0 to 127, as if none were infinite or NaN."""
    exponent, mantissa = np.divmod(np.arange(128), 1 << mantissa_bits)
    digits = mantissa + (exponent > 0) * (1 << mantissa_bits)
    bias = (1 << 6 - mantissa_bits) - 1
    return np.ldexp(digits, np.maximum(exponent, 1) - bias - mantissa_bits)


@pytest.mark.parametrize(("name", "mantissa_bits", "largest"), [("e4m3", 3, 126), ("e5m2", 2, 123)])
def test_fp8_rounds_to_nearest_even_and_saturates(backend, name, mantissa_bits, largest):
    values = fp8_values(mantissa_bits)[: largest + 1]
    lower = np.arange(largest)
    middles = np.float32((values[:-1] + values[1:]) / 2)
    x = np.float32([*values, *middles, *np.nextafter(middles, np.float32(0)), 1e30, np.inf])
    expected = np.array([*range(largest + 1), *(lower + lower % 2), *lower, largest, largest])
    codes, back = np.zeros(len(x), np.uint8), np.zeros_like(x)
    source = f"""#include <cuda_fp8.h>
        __global__ void k(const float *x, unsigned char *codes, float *back) {{
            __nv_fp8_{name} narrow(-x[threadIdx.x]);
            codes[threadIdx.x] = narrow.__x;
            back[threadIdx.x] = (__half)narrow;
        }}"""
    run(source, backend, len(x), x, codes, back)
    np.testing.assert_array_equal(codes, expected | 128)
    np.testing.assert_array_equal(back, -values[expected])


def test_floats_shuffle_beside_the_half_overloads():
    x = np.arange(32, dtype=np.float32) + 0.001
    expected = x[np.minimum(np.arange(32) + 1, 31)] + x[np.maximum(np.arange(32) - 1, 0)]
    source = """#include <cublas_v2.h>
        typedef __nv_bfloat16 comes_with_cublas;
        __global__ void k(float *x) {
            int offset = 1;
            float own = x[threadIdx.x];
            x[threadIdx.x] = __shfl_down_sync(~0u, own, offset) + __shfl_up_sync(~0u, own, offset);
        }"""
    run(source, "reference", 32, x)
    np.testing.assert_array_equal(x, expected)


def test_volatile_halves_are_copied():
    x = np.float16([1.5, 0, 0])
    source = """#include <cuda_fp16.h>
        __global__ void k(volatile half *x) {
            half copy = x[0], assigned;
            assigned = x[0];
            x[1] = copy + assigned;
            x[2] = x[1];
        }"""
    run(source, "reference", 1, x)
    assert x.tolist() == [1.5, 3, 3]


def test_a_constant_too_large_for_a_half_is_infinite():
    x = np.zeros(4, np.float16)
    source = """#include <cuda_fp16.h>
        __constant__ half table[4] = {70000, -1e30f, 65519.9, 65520.f};
        __global__ void k(half *x) { x[threadIdx.x] = table[threadIdx.x]; }"""
    run(source, "reference", 4, x)
    assert x.tolist() == [np.inf, -np.inf, 65504, np.inf]


def test_complex_arithmetic():
    a, b = 3e20 - 4e20j, 1e20 + 2e20j
    z = np.complex64([a, b, 0, 0])
    source = """#include <cuComplex.h>
        __global__ void k(cuComplex *z) {
            z[2] = cuCdivf(z[0], z[1]);
            z[3] = cuCfmaf(z[2], cuConjf(z[1]), make_cuComplex(cuCabsf(z[0]), 0));
        }"""
    run(source, "reference", 1, z)
    np.testing.assert_allclose(z[2:], [a / b, a / b * b.conjugate() + abs(a)], rtol=1e-6)


def test_libcudacxx_names_the_standard_library():
    x = np.float32([9, 0])
    source = """#include <cuda/std/cmath>
        #include <cuda/std/limits>
        #include <cuda/std/type_traits>
        __global__ void k(float *x) {
            static_assert(cuda::std::is_same_v<decltype(+*x), float>);
            x[0] = cuda::std::sqrt(x[0]);
            x[1] = cuda::std::numeric_limits<float>::lowest();
        }"""
    run(source, "reference", 1, x)
    assert x.tolist() == [3, np.finfo(np.float32).min]


def test_a_conversion_does_not_give_a_class_compound_assignment():
    source = """struct Meters { float n; __device__ operator float() const { return n; } };
        __global__ void k(Meters *m) { *m += 1.0f; }"""
    with pytest.raises(bgc.CompileError, match="'Meters' has no '\\+='"):
        bgc.compile(source)


def test_cudas_number_types_have_nvccs_names():
    source = """#include <cuda_bf16.h>
    #include <cuda_fp16.h>
    #include <typeinfo>
    template <class... T> void show() { (printf("%s ", typeid(T).name()), ...); }
    int main() { show<half, float4, nv_bfloat162, const ulonglong2 *>(); }"""
    assert run_cuda(source) == "6__half 6float4 14__nv_bfloat162 PK10ulonglong2 "


def test_a_header_may_declare_cudas_vector_types_again(backend):
    source = """
        struct uchar4;
        struct int2;
        __global__ void show(int2 at);
        __global__ void show(int2 at) { uchar4 c = {1, 2, 3, 4}; printf("%d", at.y + c.w); }
        int main() { show<<<1, 1>>>(make_int2(5, 6)); cudaDeviceSynchronize(); }
    """
    assert run_cuda(source, backend) == "10"
