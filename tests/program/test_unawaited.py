import pytest

import bgc
from bgc.program import Streams, run_program
from wasm.programs import only_finding, run

LAUNCH = "fill<<<1, 32>>>(a);"
RECORD = "cudaEvent_t e; cudaEventCreate(&e); cudaEventRecord(e);"


def program(body, allocate="cudaMallocManaged"):
    """The kernel sets the first 32 of 4,096 elements to 7."""
    return f"""#include <thrust/fill.h>
    #include <thrust/execution_policy.h>
    __global__ void fill(int *a) {{ a[threadIdx.x] = 7; }}
    int main() {{
        int *a, h[32], sum = 0;
        {allocate}(&a, 4096 * sizeof(int));
        for (int i = 0; i < 4096; i++) a[i] = 1;
        {body}
        printf("%d", sum);
    }}"""


# What each prints.
BUGS = {
    "a read": (f"{LAUNCH} sum = a[31];", 7),
    "a loop": (f"{LAUNCH} for (int i = 0; i < 4096; i++) sum += a[i];", 32 * 7 + 4064),
    "a write": (f"{LAUNCH} a[3] = 2; cudaDeviceSynchronize(); sum = a[3];", 2),
    "memcpy": (f"{LAUNCH} memcpy(h, a, sizeof h); sum = h[31];", 7),
    "after other elements": (f"{LAUNCH} a[99] = 5; sum = a[99] + a[0];", 12),
    "after asking for errors": (f"{LAUNCH} cudaGetLastError(); sum = a[0];", 7),
    "after an event": (f"{LAUNCH} {RECORD} sum = a[0];", 7),
    "in a loop of launches": (f"for (int i = 0; i < 3; i++) {{ {LAUNCH} sum += a[i]; }}", 21),
}
CORRECT = {
    "a wait": (f"{LAUNCH} cudaDeviceSynchronize(); sum = a[0];", 7),
    "a copy": (f"{LAUNCH} cudaMemcpy(h, a, 4, cudaMemcpyDefault); sum = a[1];", 7),
    "a query": (f"{LAUNCH} while (cudaStreamQuery(0)) {{}} sum = a[1];", 7),
    "polling": (f"{LAUNCH} while (((volatile int *)a)[0] != 7) {{}} sum = a[0];", 7),
    "Thrust": (f"{LAUNCH} thrust::fill(thrust::device, a, a + 9, 3); sum = a[0] + a[9];", 10),
    "other elements": (f"{LAUNCH} for (int i = 32; i < 4096; i++) sum += ++a[i];", 2 * 4064),
}


@pytest.mark.parametrize("name", BUGS)
def test_using_a_result_too_early_is_a_warning_that_changes_nothing(name):
    body, expected = BUGS[name]
    source = program(f"{body} // <--")
    stdout, result = run(source)
    only_finding(source, result, "unsynchronized-access", "warning")
    assert (stdout, result.status) == (str(expected), 0)


@pytest.mark.parametrize("name", CORRECT)
def test_correct_code_gets_no_warning(name):
    body, expected = CORRECT[name]
    stdout, result = run(program(body))
    assert (stdout, result.findings) == (str(expected), [])


def test_the_warning_names_the_element_and_the_launch(backend):
    source = program(f"{LAUNCH}\nsum = a[5]; // <--", "cudaMallocHost")
    module = bgc.compile(source, backend=backend)
    result = run_program(module.ir, module.options, ["a.out"], Streams(len, len))
    warning = only_finding(source, result, "unsynchronized-access", "warning")
    assert warning.message.startswith("the host reads `a[5]`, which `fill` writes")
    assert [label.span.line for label in warning.labels] == [warning.line - 1]


def test_bounds_still_hold_before_the_wait():
    source = program(f"{LAUNCH} sum = a[4096] + a[-1] + a[40]; // <--")
    stdout, result = run(source)
    only_finding(source, result, "out-of-bounds")
    assert stdout == "1"


FILLED = "int *d; cudaMalloc(&d, 4096); fill<<<1, 32>>>(d);"
FETCH = "cudaMemcpyAsync(a + 8, d, 64, cudaMemcpyDeviceToHost);"
SEND = "cudaMemcpyAsync(d, a + 8, 64, cudaMemcpyHostToDevice);"
FETCH_ROWS = "cudaMemcpy2DAsync(a, 40, d, 16, 16, 3, cudaMemcpyDeviceToHost);"
POLL = "float ms; while (cudaEventElapsedTime(&ms, e, e) == cudaErrorNotReady) {}"
TO_ARRAY = """cudaArray_t t; auto format = cudaCreateChannelDesc<int>();
    cudaMallocArray(&t, &format, 4, 4);
    cudaMemcpy2DToArray(t, 0, 0, a, 16, 16, 4, cudaMemcpyHostToDevice);"""
CAPTURE = """cudaStream_t s; cudaGraph_t g; cudaStreamCreate(&s);
    cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal);
    cudaMemcpyAsync(d, a, 64, cudaMemcpyHostToDevice, s); cudaStreamEndCapture(s, &g);"""

COPY_BUGS = {
    "the first element": (
        f"{FETCH} sum = a[8];",
        "reads `a[8]`, which an asynchronous copy writes",
    ),
    "the last element": (f"{FETCH} sum = a[23];", "reads `a[23]`"),
    "after an event": (f"{FETCH} {RECORD} sum = a[9];", "reads `a[9]`"),
    "after more work": (f"{FETCH} fill<<<1, 32>>>(d); {SEND} sum = a[9];", "reads `a[9]`"),
    "the source": (f"{SEND} a[9] = 2;", "writes `a[9]`, which an asynchronous copy reads"),
    "a row": (f"{FETCH_ROWS} sum = a[23];", "reads `a[23]`"),
    "memcpy": (f"{FETCH} memcpy(h, a, 36);", "which an asynchronous copy writes"),
}
CORRECT_COPIES = {
    "a wait": (f"{FETCH} cudaStreamSynchronize(0); sum = a[8];", 7),
    "an event": (f"{FETCH} {RECORD} cudaEventSynchronize(e); sum = a[8];", 7),
    "a copy that waits": ("cudaMemcpy(a, d, 64, cudaMemcpyDeviceToHost); sum = a[8];", 7),
    "ordinary memory": (
        f"{FETCH} cudaMemcpyAsync(h, d, 4, cudaMemcpyDefault); sum = a[8] + *h;",
        14,
    ),
    "within the host": ("cudaMemcpyAsync(a, a + 8, 4, cudaMemcpyHostToHost); sum = a[0];", 1),
    "asking for the time": (f"{FETCH} {RECORD} {POLL} sum = a[8];", 7),
    "a copy to an array": (f"{TO_ARRAY} sum = a[0] = 3;", 3),
    "beside it": (f"{FETCH} sum = a[7] + a[24];", 2),
    "between rows": (f"{FETCH_ROWS} sum = a[4] + a[9] + a[24] + a[30];", 4),
    "reading the source": (f"{SEND} sum = a[9];", 1),
    "a capture": (f"{CAPTURE} sum = a[1] = 5;", 5),
}


@pytest.mark.parametrize("name", COPY_BUGS)
def test_not_waiting_for_a_copy_is_a_warning(name):
    body, said = COPY_BUGS[name]
    source = program(f"{FILLED}\n{body} // <--", "cudaMallocHost")
    warning = only_finding(source, run(source)[1], "unsynchronized-access", "warning")
    assert said in warning.message
    assert warning.labels[0].span.text.startswith("cudaMemcpy")


@pytest.mark.parametrize("name", CORRECT_COPIES)
def test_correct_copies_get_no_warning(name):
    body, expected = CORRECT_COPIES[name]
    stdout, result = run(program(f"{FILLED} {body}", "cudaMallocHost"))
    assert (stdout, result.findings) == (str(expected), [])


STREAMS = f"""{FILLED} cudaStream_t s, t; cudaStreamCreate(&s); cudaStreamCreate(&t);
    cudaEvent_t e; cudaEventCreate(&e);"""
WORK_IN_STREAM = {
    "a launch": "fill<<<1, 32, 0, s>>>(a);",
    "a copy": "cudaMemcpyAsync(a, d, 128, cudaMemcpyDeviceToHost, s);",
}
OTHER_WORK = "fill<<<1, 32, 0, t>>>(a + 64);"
WRONG_WAITS = {
    "an idle stream": "cudaStreamSynchronize(t);",
    "a busy stream": f"{OTHER_WORK} cudaStreamSynchronize(t); sum = a[64];",
    "twice": "cudaStreamSynchronize(t); cudaStreamQuery(t);",
}
RIGHT_WAITS = {
    "its stream": f"{OTHER_WORK} cudaStreamSynchronize(s);",
    "both": "cudaStreamSynchronize(t); cudaStreamSynchronize(s);",
    "the device": "cudaStreamSynchronize(t); cudaDeviceSynchronize();",
    "the default stream": "cudaStreamSynchronize(0);",
    "through an event": "cudaEventRecord(e, s); cudaStreamWaitEvent(t, e);",
    "through a launch in the default stream": "fill<<<1, 32>>>(d);",
    "through a copy in the default stream": "cudaMemcpyAsync(d, d + 8, 4, cudaMemcpyDefault);",
    "through an event in the default stream": "cudaEventRecord(e);",
}


@pytest.mark.parametrize("work", WORK_IN_STREAM)
@pytest.mark.parametrize("wait", WRONG_WAITS)
def test_waiting_for_another_stream_is_a_warning(work, wait):
    body = f"{STREAMS} {WORK_IN_STREAM[work]} {WRONG_WAITS[wait]}\nsum = a[5]; // <--"
    source = program(body, "cudaMallocHost")
    stdout, result = run(source)
    only_finding(source, result, "unsynchronized-access", "warning")
    assert stdout == "7"


@pytest.mark.parametrize("work", WORK_IN_STREAM)
@pytest.mark.parametrize("wait", RIGHT_WAITS)
def test_a_wait_that_reaches_the_stream_is_enough(work, wait):
    then = f"{OTHER_WORK} cudaStreamSynchronize(t);" if wait.startswith("through") else ""
    body = f"{STREAMS} {WORK_IN_STREAM[work]} {RIGHT_WAITS[wait]} {then} sum = a[5];"
    stdout, result = run(program(body, "cudaMallocHost"))
    assert (stdout, result.findings) == ("7", [])


def with_libraries(body):
    return f"""#include <cublas_v2.h>
    #include <curand.h>
    int main() {{
        float *m, two = 2, r[4] = {{3, 4}}, sum = 0;
        cudaMallocManaged(&m, 16), m[0] = m[1] = 3;
        cublasHandle_t h; cublasCreate(&h);
        curandGenerator_t g; curandCreateGenerator(&g, CURAND_RNG_PSEUDO_DEFAULT);
        cudaStream_t s; cudaStreamCreate(&s);
        {body}
        sum = m[0]; // <--
    }}"""


SCALE = "cublasSscal(h, 2, &two, m, 1);"
DEVICE_MODE = "cublasSetPointerMode(h, CUBLAS_POINTER_MODE_DEVICE);"


@pytest.mark.parametrize(
    ("body", "function"),
    [
        (SCALE, "cublasSscal"),
        (f"{DEVICE_MODE} cublasSdot(h, 1, m + 1, 1, m + 1, 1, m);", "cublasSdot"),
        ("curandGenerateUniform(g, m, 2);", "curandGenerateUniform"),
    ],
)
def test_a_librarys_call_needs_a_wait_too(body, function):
    source = with_libraries(body)
    warning = only_finding(source, run(source)[1], "unsynchronized-access", "warning")
    assert f"which `{function}` writes" in warning.message
    assert [label.message for label in warning.labels] == ["called here"]


@pytest.mark.parametrize(
    "body",
    [
        f"cublasSetStream(h, s); {SCALE} cudaStreamSynchronize(s);",
        f"cublasSetStream(h, s); {SCALE} cublasSnrm2(h, 2, m, 1, r);",
        "cublasSdot(h, 1, m + 1, 1, m + 1, 1, m);",
        f"{SCALE} cublasSrotg(h, r, r + 1, r + 2, r + 3);",
        f"{SCALE} cublasGetVector(2, 4, m, 1, r, 1);",
        f"{SCALE} cublasDestroy(h);",
        "cublasScopy(h, 2, m, 1, m + 2, 1);",
        "curandGenerateUniform(g, m, 2); curandDestroyGenerator(g);",
        "curandCreateGeneratorHost(&g, CURAND_RNG_PSEUDO_DEFAULT); curandGenerateUniform(g, m, 2);",
    ],
)
def test_a_librarys_call_that_waits_or_leaves_the_element_gets_no_warning(body):
    assert run(with_libraries(body))[1].findings == []
