"""Calls with bad arguments: the code that an H200 gives under CUDA 13.0, and the cause in words."""

import bgc
from bgc.program import Streams, run_program
from bgc.runtime import Options


def check(before, setup, cases):
    """Each case is an expression, what it gives, and part of its finding, or "" if it has none."""
    head = f"{before}\nint main() {{ {setup}\n"
    lines = [f'printf("%d\\n", (int)({expression}));\n' for expression, _, _ in cases]
    module, printed = bgc.compile(head + "".join(lines) + "}"), bytearray()
    result = run_program(
        module.ir, Options("reference"), ["a"], Streams(printed.extend, print, bytes)
    )
    values = [int(line) for line in printed.splitlines() if not line.startswith(b" **")]
    assert [(case[0], value) for case, value in zip(cases, values, strict=True)] == [
        case[:2] for case in cases
    ]
    for line, (expression, _, cause) in enumerate(cases, head.count("\n") + 1):
        said = " ".join(each.message for each in result.findings if each.line == line)
        assert cause in said if cause else not said, (expression, said)
    return printed.decode()


CUBLAS = """cublasHandle_t h; cublasCreate(&h); cublasMath_t mode;
    float *a, *c, one = 1, host[9] = {}; cudaMallocManaged(&a, 64), cudaMallocManaged(&c, 64);
    for (int i = 0; i < 16; i++) a[i] = i, c[i] = 1;
    auto N = CUBLAS_OP_N, T = CUBLAS_OP_T; cudaStream_t s; cudaGraph_t g;"""


def test_cublas_names_the_bad_argument():
    strided = "cublasSgemmStridedBatched(h, N, N, 1, 1, 1, &one, a, 1, 1, a, 1, 1, &one, c, 1, 1"
    cases = [
        ("cublasSgemm(h, N, N, 3, 1, 2, &one, a, 2, a, 2, &one, c, 3)", 7, "`lda` is 2, and must"),
        ("cublasSgemm(h, N, N, 1, -3, 1, &one, a, 1, a, 1, &one, c, 1)", 7, "`n` is -3"),
        (
            "cublasSgemm(h, cublasOperation_t('N'), N, 1, 1, 1, &one, a, 1, a, 1, &one, c, 1)",
            7,
            "`transa` is 78",
        ),
        ("cublasSgemm(h, N, N, 1, 1, 1, 0, a, 1, a, 1, &one, c, 1)", 7, "`alpha` is null"),
        (f"{strided}, -2)", 7, "`batchCount` is -2"),
        ("cublasSgeam(h, T, N, 1, 3, &one, a, 1, &one, a, 1, c, 1)", 7, "at least 3"),
        ("cublasSgeam(h, T, N, 2, 2, &one, c, 2, &one, a, 2, c, 2)", 7, "in place"),
        ("cublasSger(h, 1, 1, &one, a, 0, a, 1, c, 1)", 7, "`incx` is 0"),
        ("cublasSgemv(h, N, 3, 1, &one, a, 1, a, 1, &one, c, 1)", 7, "`lda` is 1"),
        ("cublasSgemv(h, N, 1, 2, &one, a + 1, 1, a + 3, 0, &one, c, 1)", 0, ""),
        ("cudaDeviceSynchronize(), c[0]", 10, ""),
        ("cublasSscal(0, 1, &one, c, 1)", 1, "`cublasSscal` failed with CUBLAS_STATUS_NOT_INIT"),
        ("cublasSetVector(-4, 4, host, 1, c, 1)", 11, "`n` is -4"),
        ("cublasSetMatrix(3, 3, 4, host, 3, c, 2)", 11, "at least `rows`, 3"),
        ("cublasSetPointerMode(h, cublasPointerMode_t(5))", 7, "no `cublasPointerMode_t`"),
        ("cublasSetMathMode(h, CUBLAS_PEDANTIC_MATH), cublasGetMathMode(h, &mode), mode", 2, ""),
    ]
    printed = check("#include <cublas_v2.h>", CUBLAS, cases)
    assert [" ".join(line.split()[4:8:3]) for line in printed.splitlines() if "**" in line] == [
        *("SGEMM 8", "SGEMM 4", "SGEMM 1", "SgemmStridedBatched 14", "SGEAM 7", "SGER 5")
    ]


def test_cublas_keeps_its_errors_apart_from_the_programs():
    begin = "cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal)"
    cases = [
        ("cublasSetVector(2, 4, host, 1, 0, 1)", 11, "null pointer"),
        ("cudaGetLastError()", 0, ""),
        ("cudaSetDevice(3)", 101, "no device 3"),
        ("cublasSscal(h, 1, &one, c, 1)", 0, ""),
        ("cudaGetLastError()", 101, ""),
        (f"cudaStreamCreate(&s), {begin}, cublasSscal(h, 1, &one, c, 1)", 13, "`cublasSscal`"),
        ("cudaStreamEndCapture(s, &g)", 901, "during capture"),
        (f"cublasSetStream(h, s), {begin}, cublasSdot(h, 2, a, 1, a, 1, host)", 14, "has not run"),
    ]
    check("#include <cublas_v2.h>", CUBLAS, cases)


def test_a_mixed_gemm_tells_types_that_do_not_go_together():
    """The status is the one in cuBLAS's manual."""
    call = (
        "cublasGemmEx(h, N, N, 1, 1, 1, &one, a, CUDA_R_{}, 1, a, CUDA_R_{}, 1, &one, "
        "c, CUDA_R_{}, 1, CUBLAS_COMPUTE_{}, CUBLAS_GEMM_DEFAULT)"
    ).format
    cases = [
        (call("16F", "32F", "32F", "32F"), 15, "`Atype` and `Btype`"),
        (call("32F", "32F", "32F", "16F"), 15, "compute type"),
        (call("64F", "64F", "64F", "32F"), 15, "compute type"),
        (call("16F", "16F", "32F", "32F"), 0, ""),
    ]
    check("#include <cublas_v2.h>", CUBLAS, cases)


def test_curand_names_the_bad_argument():
    cases = [
        ("curandCreateGeneratorHost(&g, curandRngType_t(1))", 103, "no `curandRngType_t`"),
        ("curandCreateGeneratorHost(&g, CURAND_RNG_PSEUDO_MTGP32)", 0, "in place of this one"),
        ("curandGenerateNormal(g, x, 7, 0, 1)", 105, "the count, 7, is odd"),
        ("curandSetGeneratorOffset(g, 9)", 103, "offset"),
        ("curandSetGeneratorOrdering(g, curandOrdering_t(1))", 104, "no ordering"),
        ("curandGenerateUniform(0, x, 8)", 101, "`curandGenerateUniform` failed"),
    ]
    check("#include <curand.h>", "curandGenerator_t g; float x[8];", cases)
