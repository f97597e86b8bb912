"""Calls with bad arguments: the code that an H200 gives under CUDA 13.0, and the cause in words."""

import bgc
from bgc.program import Streams, run_program
from bgc.runtime import Options
from support.programs import run_cuda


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
        (call("32F", "32F", "32F", "32I"), 15, "compute type"),
        (call("32F", "32F", "32F", "32F_FAST_16F"), 0, ""),
    ]
    check("#include <cublas_v2.h>", CUBLAS, cases)


def test_a_mixed_gemm_tells_a_pointer_to_another_type_than_it_is_told():
    def call(compute, alpha, beta, a="halves", c="halves + 1"):
        return (
            f"cublasGemmEx(h, N, N, 1, 1, 1, {alpha}, {a}, CUDA_R_16F, 1, {a}, CUDA_R_16F, 1, "
            f"{beta}, {c}, CUDA_R_16F, 1, CUBLAS_COMPUTE_{compute}, CUBLAS_GEMM_DEFAULT)"
        )

    setup = f"""{CUBLAS} __half *halves = (__half *)a, small[2] = {{1, 1}}, lone = 1; int whole = 1;
        struct {{ __half *items; operator __half *() {{ return items; }} }} holder = {{halves}};"""
    cases = [
        (call("16F", "&one", "&one"), 0, "`alpha` as `__half`, since `computeType` says so"),
        (call("16F", "&lone", "(void *)&one"), 0, "`beta` as `__half`"),
        (call("32F", "small", "&one"), 0, "it points to `__half`"),
        (call("32F", "&whole", "&one"), 0, "it points to `int`"),
        (call("32F", "&one", "&one", a="a"), 0, "`A` as `__half`, since `Atype`"),
        (call("32F", "&one", "&one", c="c"), 0, "`C` as `__half`, since `Ctype`"),
        (call("32F", "NULL", "nullptr"), 7, "`alpha` is null"),
        (call("16F", "&lone", "(void *)&lone", a="(unsigned short *)a"), 0, ""),
        (call("32F", "(const void *)&one", "&one", a="holder"), 0, ""),
    ]
    check("#include <cublas_v2.h>", setup, cases)


def test_a_grid_sync_needs_a_cooperative_launch():
    kernels = """#include <cooperative_groups.h>
    using namespace cooperative_groups;
    __global__ void grid() { sync(this_grid()); }
    __device__ void meet(thread_group group) { group.sync(); }
    __global__ void block() { meet(this_thread_block()), this_grid().thread_rank(); }"""
    cases = [
        ("grid<<<2, 2>>>(), 0", 0, "`grid` can reach `grid.sync()`"),
        ("cudaLaunchCooperativeKernel((void *)grid, 2, 2, nullptr)", 0, ""),
        ("block<<<2, 2>>>(), 0", 0, ""),
    ]
    check(kernels, "", cases)


def test_curand_names_the_bad_argument():
    cases = [
        ("curandCreateGeneratorHost(&g, curandRngType_t(1))", 103, "no `curandRngType_t`"),
        ("curandCreateGeneratorHost(&g, CURAND_RNG_PSEUDO_DEFAULT)", 0, ""),
        ("curandGenerateNormal(g, x, 7, 0, 1)", 105, "the count, 7, is odd"),
        ("curandCreateGeneratorHost(&g, CURAND_RNG_PSEUDO_MTGP32)", 0, "in place of this one"),
        ("curandSetGeneratorOffset(g, 0)", 103, "offset"),
        ("curandSetGeneratorOrdering(g, curandOrdering_t(1))", 104, "no ordering"),
        ("curandGenerateUniform(0, x, 8)", 101, "`curandGenerateUniform` failed"),
    ]
    check("#include <curand.h>", "curandGenerator_t g; float x[8];", cases)


def test_flags_and_enum_values_that_do_not_exist():
    setup = """cudaStream_t s; cudaEvent_t e; cudaGraph_t g; cudaGraphExec_t x; void *p; int n;
        cudaStreamCreate(&s), cudaEventCreate(&e), cudaGraphCreate(&g, 0);"""
    cases = [
        ("cudaStreamCreateWithFlags(&s, cudaEventDisableTiming)", 1, "0x2, and it takes none"),
        ("cudaEventCreate(&e, 64)", 1, "`cudaEventCreate` failed"),
        ("cudaEventCreate(&e, 4)", 1, "needs `cudaEventDisableTiming`"),
        ("cudaEventRecordWithFlags(e, s, 16)", 1, "0x10"),
        ("cudaStreamWaitEvent(s, e, 16)", 1, "0x10"),
        ("cudaStreamAddCallback(s, 0, 0, 2)", 1, "they must be 0"),
        ("cudaMallocHost(&p, 8, 512)", 1, "0x200"),
        ("cudaGraphCreate(&g, 2)", 1, "they must be 0"),
        ("cudaGraphInstantiate(&x, g, 1 << 16)", 1, "0x10000"),
        ("cudaStreamBeginCapture(s, cudaStreamCaptureMode(7))", 1, "no `cudaStreamCaptureMode`"),
        ("cudaSetDeviceFlags(256)", 1, "0x100"),
        ("cudaSetDeviceFlags(cudaDeviceScheduleSpin | cudaDeviceBlockingSync)", 1, "at most"),
        ("cudaDeviceSetCacheConfig(cudaFuncCache(4))", 1, "no `cudaFuncCache`"),
        ("cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&n, k, 1, 0, 16)", 1, "0x10"),
        ("cudaSetDeviceFlags(cudaDeviceScheduleSpin | cudaDeviceMapHost)", 0, ""),
        ("cudaHostAlloc(&p, 8, cudaHostAllocMapped | cudaHostAllocWriteCombined)", 0, ""),
        ("cudaEventCreate(&e, cudaEventBlockingSync | cudaEventDisableTiming)", 0, ""),
    ]
    check("__global__ void k() {}", setup, cases)


def test_memory_of_the_wrong_kind():
    setup = """char *m, *pinned, *heap = new char[64]; cudaArray_t a; size_t pitch;
        cudaMallocManaged(&m, 64), cudaMallocHost(&pinned, 64);
        auto format = cudaCreateChannelDesc<int>(); cudaMallocArray(&a, &format, 2, 2);"""
    cases = [
        ("cudaFree(a)", 1, "must be freed with `cudaFreeArray`"),
        ("cudaFreeAsync(m, 0)", 801, "managed"),
        ("cudaStreamAttachMemAsync(cudaStreamPerThread, m, 8)", 1, "0 or all 64"),
        ("cudaStreamAttachMemAsync(cudaStreamPerThread, m, 64)", 0, ""),
        ("cudaHostRegister(pinned, 8, 0)", 1, "pinned already"),
        ("cudaHostRegister(heap, 0, 0)", 1, "size is 0"),
        ("cudaHostRegister(heap, 64, 0), cudaHostUnregister(heap + 8)", 1, "not one that"),
        ("cudaMallocPitch(&m, 0, 8, 8)", 1, "null"),
        ("cudaMallocPitch(&m, &pitch, 8, 0), pitch", 0, ""),
        ("cudaMemcpyToSymbol(pitch, heap, 0)", 0, ""),
    ]
    check("", setup, cases)


def test_settings_that_bind_later_launches_and_launches_that_bind_settings():
    before = """__global__ void plain() {} __global__ void talks() { printf(""); }
        __global__ void takes() { free(malloc(1)); }"""
    setup = "cudaFuncAttributes a; cudaFuncCache cache; cudaStream_t s; cudaGraph_t g;"
    allow = "cudaFuncSetAttribute(plain, cudaFuncAttributeMaxDynamicSharedMemorySize, {})".format
    heap = "cudaDeviceSetLimit(cudaLimitMallocHeapSize, 5 << 20)"
    fifo = "cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 2 << 20)"
    begin = "cudaStreamCreate(&s), cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal)"
    cases = [
        (f"{allow(100)}, plain<<<1, 1, 100>>>(), cudaGetLastError()", 0, ""),
        ("plain<<<1, 1, 101>>>(), cudaGetLastError()", 1, "has allowed it 100"),
        ("cudaFuncGetAttributes(&a, plain), a.maxDynamicSharedSizeBytes", 100, ""),
        (allow(-5), 1, "the size is -5"),
        (f"{heap} + {fifo}", 0, ""),
        (f"takes<<<1, 1>>>(), {heap}", 1, "`takes`"),
        (f"talks<<<1, 1>>>(), {fifo}", 1, "`talks`"),
        (f"cudaDeviceSetCacheConfig(cudaFuncCachePreferL1), cudaDeviceReset(), {heap}", 0, ""),
        ("cudaDeviceGetCacheConfig(&cache), cache", 0, ""),
        (f"{begin}, plain<<<0, 1, 0, s>>>(), cudaStreamEndCapture(s, &g)", 901, "did not run"),
    ]
    check(before, setup, cases)


def test_a_graph_that_is_instantiated_binds_the_limits_too():
    before = """__global__ void takes() { free(malloc(1)); printf(""); }"""
    setup = """cudaStream_t s; cudaGraph_t g; cudaGraphExec_t x; cudaStreamCreate(&s);
        cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal), takes<<<1, 1, 0, s>>>();
        cudaStreamEndCapture(s, &g);"""
    heap = "cudaDeviceSetLimit(cudaLimitMallocHeapSize, 5 << 20)"
    cases = [
        (heap, 0, ""),
        (f"cudaGraphInstantiate(&x, g), {heap}", 1, "`takes`"),
        ("cudaDeviceSetLimit(cudaLimitPrintfFifoSize, 2 << 20)", 1, "`takes`"),
    ]
    check(before, setup, cases)


def test_a_reset_clears_the_devices_flags():
    read = "cudaGetDeviceFlags(&flags), flags"
    cases = [
        (f"cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync), {read}", 12, ""),
        (f"cudaDeviceReset(), {read}", 8, ""),
    ]
    check("", "unsigned flags;", cases)


def test_graph_nodes():
    setup = """cudaGraph_t g, h; cudaGraphNode_t n, two[2], all[3]; cudaGraphExec_t x; char *d;
        cudaGraphCreate(&g, 0), cudaGraphCreate(&h, 0), cudaMalloc(&d, 8); size_t count = 3;
        cudaGraphAddEmptyNode(two, g, 0, 0), all[2] = two[1] = two[0];
        cudaGraphInstantiate(&x, g); cudaGraphExecUpdateResultInfo info;
        cudaMemsetParams odd = {d + 1, 0, 0, 2, 1, 1}, fill = {d, 0, 0, 2, 1, 1};
        cudaGraphAddMemsetNode(&n, h, 0, 0, &fill); cudaHostNodeParams call = {};"""
    cases = [
        ("cudaGraphAddMemcpyNode1D(all, g, 0, 0, d, d, 0, cudaMemcpyDefault)", 1, "0 bytes"),
        ("cudaGraphAddMemsetNode(all, g, 0, 0, &odd)", 1, "not aligned"),
        ("cudaGraphAddHostNode(all, g, 0, 0, &call)", 1, "function is null"),
        ("cudaGraphAddEmptyNode(all, g, two, 2)", 1, "twice"),
        ("cudaGraphAddEmptyNode(all, g, 0, 2)", 1, "table of nodes is null"),
        ("cudaGraphGetNodes(g, all, &count), count == 1 && all[0] == two[0] && !all[2]", 1, ""),
        ("cudaGraphExecUpdate(x, h, &info) == 910 && info.errorNode == n", 1, ""),
    ]
    check("", setup, cases)


def test_an_update_is_compared_with_the_graph_as_it_was_instantiated():
    setup = """cudaGraph_t g, twin; cudaGraphNode_t a, b; cudaGraphExec_t x; cudaGraphCreate(&g, 0);
        cudaGraphAddEmptyNode(&a, g, 0, 0), cudaGraphAddEmptyNode(&b, g, 0, 0);
        cudaGraphClone(&twin, g), cudaGraphInstantiate(&x, g); cudaGraphExecUpdateResultInfo i;"""
    cases = [
        ("cudaGraphExecUpdate(x, g, &i)", 0, ""),
        ("cudaGraphAddDependencies(g, &a, &b, nullptr, 1), cudaGraphExecUpdate(x, g, &i)", 910, ""),
        ("i.result == cudaGraphExecUpdateErrorTopologyChanged && !i.errorNode", 1, ""),
        ("cudaGraphExecUpdate(x, twin, &i)", 0, ""),
    ]
    check("", setup, cases)


HOST_CALLS = """int calls, seen;
    void callback(cudaStream_t, cudaError_t status, void *) { calls++, seen = status; }
    void function(void *) { calls += 10; }
    __global__ void stops() { __trap(); }"""


def test_a_callback_that_is_refused_is_not_called():
    begin = "cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal)"
    add = "cudaStreamAddCallback({}, callback, 0, 0)".format
    cases = [
        (f"{begin}, {add('s')}", 900, "`cudaLaunchHostFunc` can"),
        ("cudaStreamEndCapture(s, &g)", 901, "during capture"),
        (f"{begin}, {add(0)}", 906, "default stream"),
        ("cudaStreamEndCapture(s, &g)", 901, "during capture"),
        (add("cudaStream_t(77)"), 400, "never created"),
        ("calls", 0, ""),
        (f"{add('s')}, cudaDeviceSynchronize(), calls", 1, ""),
    ]
    check(HOST_CALLS, "cudaStream_t s; cudaGraph_t g; cudaStreamCreate(&s);", cases)


def test_a_kernels_fault_reaches_a_callback_and_stops_other_host_functions():
    setup = """cudaGraph_t g; cudaGraphExec_t x; cudaGraphNode_t n; cudaGraphCreate(&g, 0);
        cudaHostNodeParams node = {function}; cudaGraphAddHostNode(&n, g, 0, 0, &node);
        cudaGraphInstantiate(&x, g), stops<<<1, 1>>>();"""
    cases = [
        ("cudaStreamAddCallback(0, callback, 0, 0)", 0, ""),
        ("cudaLaunchHostFunc(0, function, 0)", 0, ""),
        ("cudaGraphLaunch(x, 0)", 0, ""),
        ("cudaDeviceSynchronize()", 719, ""),
        ("cudaStreamAddCallback(0, callback, 0, 0)", 719, ""),
        ("calls", 1, ""),
        ("seen", 719, ""),
    ]
    check(HOST_CALLS, setup, cases)


def test_arrays_and_textures():
    setup = """cudaArray_t a; auto ints = cudaCreateChannelDesc<int>(); int host[4];
        cudaResourceDesc flat = {cudaResourceTypeLinear}; flat.res.linear = {0, ints, 16};
        cudaMalloc(&flat.res.linear.devPtr, 16); cudaTextureObject_t t;
        cudaTextureDesc smooth = {}; smooth.filterMode = cudaFilterModeLinear;"""
    cases = [
        ("cudaMallocArray(&a, &ints, 1 << 20, 1)", 1, "`maxTexture2D`"),
        ("cudaMallocArray(&a, &ints, 2, 2, cudaArrayLayered)", 1, "needs a depth"),
        ("cudaMalloc3DArray(&a, &ints, {2, 0, 2})", 1, "needs a height"),
        ("cudaMalloc3DArray(&a, &ints, {2, 0, 2}, cudaArrayLayered)", 0, ""),
        ("cudaMallocArray(&a, &ints, 2, 2)", 0, ""),
        ("cudaMemcpy2DToArray(a, 0, 0, host, 8, 8, 2, cudaMemcpyDeviceToHost)", 21, "backwards"),
        ("cudaCreateTextureObject(&t, &flat, &smooth, 0)", 26, "needs floats"),
        ("cudaCreateSurfaceObject(&t, &flat)", 1, "needs a CUDA array"),
    ]
    check("", setup, cases)


def test_cublas_takes_the_settings_that_only_offer_something():
    setup = f"{CUBLAS} cublasAtomicsMode_t atomics;"
    atomics = "cublasSetAtomicsMode(h, CUBLAS_ATOMICS_ALLOWED), cublasGetAtomicsMode(h, &atomics)"
    math = "cublasSetMathMode(h, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION)"
    cases = [
        ("cublasSetWorkspace_v2(h, a, 4)", 0, ""),
        ("cublasSetWorkspace(h, a + 1, 4)", 0, ""),
        (f"{atomics}, atomics", 1, ""),
        (f"{math}, cublasGetMathMode(h, &mode), mode", 16, ""),
        ("CUBLAS_GEMM_ALGO23", 23, ""),
        ("CUBLAS_GEMM_ALGO15_TENSOR_OP", 115, ""),
    ]
    check("#include <cublas_v2.h>", setup, cases)


def test_a_batched_gemm_of_any_type_takes_a_pedantic_compute_type():
    setup = """cublasHandle_t h; cublasCreate(&h); double *x, **table, two = 2; int place;
        cudaMallocManaged(&x, 32), cudaMallocManaged(&table, 32);
        for (int i = 0; i < 4; i++) x[i] = i + 3, table[i] = x + i;"""
    call = (
        "cublasGemmBatchedEx(h, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 1, &two, (void **)table, "
        "CUDA_R_64F, 1, (void **)table, CUDA_R_64F, 1, &two, (void **)table + 2, CUDA_R_64F, 1, "
        "2, CUBLAS_COMPUTE_{}_PEDANTIC, CUBLAS_GEMM_DFALT_TENSOR_OP)"
    )
    cases = [
        (call.format("64F"), 0, ""),
        ("cublasIdamax_v2(h, 4, x, 1, &place), place", 4, ""),
        ("x[2] * 100 + x[3]", 2844, ""),
        (call.format("32F"), 15, "must be those of"),
    ]
    check("#include <cublas_v2.h>", setup, cases)


def test_a_kernels_carveout_is_read_back():
    read = "cudaFuncGetAttributes(&a, k), a.preferredShmemCarveout"
    change = "cudaFuncSetAttribute(k, cudaFuncAttributePreferredSharedMemoryCarveout, 50)"
    cases = [(read, -1, ""), (f"{change}, {read}", 50, "")]
    check("__global__ void k() {}", "cudaFuncAttributes a;", cases)


def test_external_events_time_each_launch_of_a_graph():
    setup = """cudaStream_t s; cudaEvent_t a, b; cudaGraph_t g; cudaGraphExec_t x; float ms = 0;
        size_t nodes; cudaStreamCreate(&s), cudaEventCreate(&a), cudaEventCreate(&b);
        cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal);
        cudaEventRecordWithFlags(a, s, cudaEventRecordExternal), k<<<1, 1, 0, s>>>();
        cudaEventRecordWithFlags(b, s, cudaEventRecordExternal), cudaStreamEndCapture(s, &g);"""
    cases = [
        ("cudaGraphGetNodes(g, 0, &nodes), nodes", 3, ""),
        ("cudaGraphInstantiate(&x, g, cudaGraphInstantiateFlagAutoFreeOnLaunch)", 0, ""),
        ("cudaEventElapsedTime(&ms, a, b)", 400, "has not been recorded"),
        ("cudaGraphLaunch(x, s), cudaEventSynchronize(b), cudaEventElapsedTime(&ms, a, b)", 0, ""),
        ("ms > 0", 1, ""),
        ("cudaEventRecordWithFlags(a, s, cudaEventRecordExternal)", 401, "being captured"),
    ]
    check("__global__ void k() {}", setup, cases)


def test_the_device_only_reads_memory_that_is_registered_as_read_only():
    back = "cudaMemcpy(host, device, 16, cudaMemcpyDeviceToHost)"
    cases = [
        ("cudaHostRegister(host, 16, cudaHostRegisterReadOnly)", 0, ""),
        ("cudaMemcpy(device, host, 16, cudaMemcpyHostToDevice)", 0, ""),
        (back, 1, "read-only"),
        (f"cudaHostUnregister(host), {back}", 0, ""),
    ]
    check("", "int host[4] = {}, *device; cudaMalloc(&device, 16);", cases)


def test_a_reset_ends_registrations():
    back = "cudaMalloc(&device, 16), cudaMemcpy(host, device, 16, cudaMemcpyDeviceToHost)"
    cases = [
        ("cudaHostRegister(host, 16, cudaHostRegisterReadOnly), cudaDeviceReset()", 0, ""),
        (back, 0, ""),
        ("cudaHostUnregister(host)", 713, "not registered"),
        ("cudaHostRegister(host, 16, 0)", 0, ""),
    ]
    check("", "int host[4] = {}, *device;", cases)


def test_a_call_is_named_by_its_function_however_it_is_written():
    before = """#include <cublas_v2.h>
    #define SCALE(h) cublasSscal(h, 1, &one, c, 1)
    #define SCALE_V2(h) cublasSscal_v2(h, 1, &one, c, 1)
    #define cudaGrab(p) ::cudaMalloc(&p, 1ull << 50)
    #define cudaTry(call) (call)
    #define MAKE(how) cudaStreamCreate##how(&s, 64)
    #define gpuSetDevice cudaSetDevice
    __global__ void k() {}"""
    setup = f"""{CUBLAS} cublasHandle_t other; cublasCreate_v2(&other);
        auto destroy = cudaMemPoolDestroy; cudaMemPool_t p; cudaDeviceGetDefaultMemPool(&p, 0);"""
    cases = [
        ("SCALE(0)", 1, "`cublasSscal` failed"),
        ("SCALE_V2(0)", 1, "`cublasSscal` failed"),
        ("cublasSscal_v2(0, 1, &one, c, 1)", 1, "`cublasSscal_v2` failed"),
        ("cudaGrab(a)", 2, "`cudaMalloc` failed"),
        ("cudaTry(cudaSetDevice (4))", 101, "`cudaSetDevice` failed"),
        ("::cudaStreamCreateWithFlags(&s, 64)", 1, "`cudaStreamCreateWithFlags` failed"),
        ("::cudaMemPrefetchAsync(host, 4, 0)", 1, "`cudaMemPrefetchAsync` failed"),
        ("MAKE(WithFlags)", 1, "this call failed in `cudaStreamCreateWithPriority` with"),
        ("gpuSetDevice(4)", 101, "this call failed in `cudaSetDevice` with"),
        ("(*destroy)(p)", 1, "this call failed with"),
        ("k<<<1, 1, 0, cudaStream_t(77)>>>(), cudaGetLastError()", 400, "`k` failed"),
        ("cudaFree(other)", 1, "must be freed with `cublasDestroy`"),
    ]
    check(before, setup, cases)


def test_checks_that_wait_for_a_headers_guard_are_defined():
    before = """#include <cublas_v2.h>
    #include <curand.h>
    #if defined(__DRIVER_TYPES_H__) && defined(__CUDA_RUNTIME_H__)
    #if defined(CUBLAS_API_H_) && defined(CURAND_H_)
    bool is_old(cudaError_t error) { return error == cudaErrorPriorLaunchFailure; }
    #endif
    #endif"""
    text = 'strcmp(cudaGetErrorString(cudaErrorInvalidPc), "invalid program counter")'
    check(before, "", [("is_old(cudaError_t(53))", 1, ""), (text, 0, "")])


def test_every_status_of_cublas_has_its_name():
    source = """#include <cublas_v2.h>
    int main() {
        for (int s : {8, 16})
            printf("%s: %s\\n", cublasGetStatusName((cublasStatus_t)s),
                   cublasGetStatusString((cublasStatus_t)s));
    }"""
    assert run_cuda(source).splitlines() == [
        "CUBLAS_STATUS_ARCH_MISMATCH: "
        "the function requires an architectural feature absent from the device",
        "CUBLAS_STATUS_LICENSE_ERROR: the license check failed",
    ]
