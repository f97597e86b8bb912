"""Mistakes in calls of cuBLAS, cuRAND and Thrust are explained in the caller's terms."""

import pytest

import bgc
from bgc.program import Streams, run_program
from wasm.programs import only_finding, run

BLAS = """#include <cublas_v2.h>
#define SCALE(x) cublasSscal(h, 9, &one, x, 1)
int main() {
    cublasHandle_t h; cublasCreate(&h);
    float *p, *q, *r, *unset, one = 1, zero = 0, host[8] = {};
    cudaMalloc(&p, 32), cudaMalloc(&q, 32), cudaMalloc(&r, 32), cudaMalloc(&unset, 32);
    cudaMemset(p, 0, 32), cudaMemset(q, 0, 32), cudaMemset(r, 0, 32);
    auto N = CUBLAS_OP_N;"""
RAND = """#include <curand.h>
int main() {
    curandGenerator_t g, on_host;
    curandCreateGenerator(&g, CURAND_RNG_PSEUDO_DEFAULT);
    curandCreateGeneratorHost(&on_host, CURAND_RNG_PSEUDO_DEFAULT);
    float *p, host[8]; cudaMalloc(&p, 32);"""
THRUST = """#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#define SORT(p) ::thrust::sort(p, p + 8)
int main() {
    thrust::device_vector<int> all(8, 1), half(4), zeros(8);
    int *p; cudaMalloc(&p, 32);"""
ON_DEVICE = "cublasSetPointerMode(h, CUBLAS_POINTER_MODE_DEVICE);"
WRONG_LDB = "cublasSgemm(h, N, N, 2, 2, 2, &one, p, 2, q, 7, &zero, r, 2)"

# The set-up, the call, the code, part of the message and part of the hint.
MISTAKES = {
    "a leading dimension": (BLAS, WRONG_LDB, "out-of-bounds", "`q` (its argument `B`)", "`ldb`"),
    "a step": (
        BLAS,
        "cublasSaxpy(h, 8, &one, p, 2, q, 1)",
        "out-of-bounds",
        "`cublasSaxpy` reads outside `p`",
        "`incx`",
    ),
    "in a macro": (BLAS, "SCALE(p)", "out-of-bounds", "`cublasSscal` reads outside `p`:", "steps"),
    "by a pointer": (
        BLAS,
        "auto f = cublasSscal; f(h, 9, &one, p, 1)",
        "out-of-bounds",
        "this use of cuBLAS",
        "steps",
    ),
    "an unset C": (
        BLAS,
        "cublasSgemm(h, N, N, 2, 2, 2, &one, p, 2, q, 2, &one, unset, 2)",
        "uninitialized",
        "`cublasSgemm` reads byte 0 of `unset`",
        "`beta` is not 0",
    ),
    "a null vector": (
        BLAS,
        "cublasSaxpy(h, 8, &one, 0, 1, q, 1)",
        "null-pointer",
        "null pointer (its argument `x`)",
        "was set",
    ),
    "a host vector": (
        BLAS,
        "cublasSaxpy(h, 8, &one, host, 1, q, 1)",
        "host-pointer",
        "`host` (its argument `x`)",
        "cudaMalloc",
    ),
    "a host alpha": (
        BLAS,
        f"{ON_DEVICE} cublasSaxpy(h, 8, &one, p, 1, q, 1)",
        "host-pointer",
        "`one` (its argument `alpha`)",
        "under CUBLAS_POINTER_MODE_DEVICE, `alpha`",
    ),
    "a host result": (
        BLAS,
        f"{ON_DEVICE} cublasSdot(h, 8, p, 1, q, 1, &one)",
        "host-pointer",
        "`one` (its argument `result`)",
        "under CUBLAS_POINTER_MODE_DEVICE, `result`",
    ),
    "a device alpha": (
        BLAS,
        "cublasSgemm(h, N, N, 2, 2, 2, p, p, 2, q, 2, &zero, r, 2)",
        "device-pointer",
        "`cublasSgemm` uses its argument `alpha` on the host",
        "cublasSetPointerMode",
    ),
    "a device beta": (
        BLAS,
        "cublasSgemm(h, N, N, 2, 2, 2, &one, p, 2, q, 2, p, r, 2)",
        "device-pointer",
        "its argument `beta`",
        "cublasSetPointerMode",
    ),
    "a host table": (
        BLAS,
        "cublasSgemmBatched(h, N, N, 1, 1, 1, &one, &p, 1, &q, 1, &zero, &r, 1, 1)",
        "host-pointer",
        "`cublasSgemmBatched` needs device memory as the argument `Aarray`",
        "array of device pointers",
    ),
    "a count in bytes": (
        RAND,
        "curandGenerateUniform(g, p, 32)",
        "out-of-bounds",
        "`curandGenerateUniform` writes outside `p`",
        "not of bytes",
    ),
    "numbers for the host": (
        RAND,
        "curandGenerateNormal(g, host, 8, 0, 1)",
        "host-pointer",
        "`host` (its argument `outputPtr`)",
        "curandCreateGeneratorHost",
    ),
    "numbers for the device": (
        RAND,
        "curandGenerateUniform(on_host, p, 8)",
        "device-pointer",
        "`curandGenerateUniform` uses",
        "writes on the host",
    ),
    "a short output": (
        THRUST,
        "thrust::copy_if(all.begin(), all.end(), half.begin(), thrust::negate<int>())",
        "out-of-bounds",
        "`thrust::copy_if` writes outside the device memory from line 5",
        "nor grows",
    ),
    "an unset range": (
        THRUST,
        "thrust::reduce(thrust::device, p, p + 8)",
        "uninitialized",
        "`thrust::reduce` reads byte 0 of `p`",
        "all that the call reads",
    ),
    "repeated indices": (
        THRUST + "thrust::sequence(all.begin(), all.end());",
        "thrust::scatter(all.begin(), all.end(), zeros.begin(), half.begin())",
        "race",
        "`thrust::scatter` uses byte 0",
        "scatter",
    ),
    "a raw pointer": (
        THRUST,
        "thrust::sort(p, p + 8)",
        "device-pointer",
        "`thrust::sort` uses",
        "device_pointer_cast",
    ),
    "a qualified name in a macro": (THRUST, "SORT(p)", "device-pointer", "`thrust::sort`", "wrap"),
}


@pytest.mark.parametrize("name", MISTAKES)
def test_a_mistake_is_explained_at_the_call(name):
    setup, call, code, message, hint = MISTAKES[name]
    source = f"{setup}\n{call}; // <--\n}}"
    finding = only_finding(source, run(source)[1], code)
    assert message in finding.message and "thread 0" not in finding.message, finding
    assert hint in finding.hint, finding


@pytest.mark.parametrize("check", [None, False])
def test_the_call_at_fault_is_told_from_one_like_it(backend, check):
    source = f"{BLAS}\n{WRONG_LDB.replace('7', '2')};\n{WRONG_LDB}; // <--\n}}"
    module = bgc.compile(source, backend=backend, check=check)
    result = run_program(module.ir, module.options, ["a.out"], Streams(len, len))
    assert "`cublasSgemm`" in only_finding(source, result, "out-of-bounds").message


def test_a_functors_fault_stays_in_the_functor_and_shows_the_call():
    source = f"""{THRUST} cudaMemset(p, 0, 32);
    thrust::for_each(all.begin(), all.end(), [=] __device__(int &each) {{
        each = p[each + 7]; // <--
    }});
    }}"""
    finding = only_finding(source, run(source)[1], "out-of-bounds")
    assert "reads `p[8]`, but `p` has 8 elements" in finding.message
    assert (finding.labels[0].span.line, finding.labels[0].message) == (
        finding.line - 1,
        "`thrust::for_each` calls it",
    )
    assert "launch" not in finding.hint


def test_a_misaligned_surface_access_says_that_x_counts_bytes():
    source = """__global__ void use(cudaSurfaceObject_t s) { surf2Dwrite(1.0f, s, 1, 0); } // <--
    int main() {
        cudaResourceDesc resource = {};
        cudaSurfaceObject_t surface;
        auto format = cudaCreateChannelDesc<float>();
        cudaMallocArray(&resource.res.array.array, &format, 2, 2);
        cudaCreateSurfaceObject(&surface, &resource);
        use<<<1, 1>>>(surface);
    }"""
    assert "x counts bytes" in only_finding(source, run(source)[1], "misaligned").hint
