"""How a program starts, streams, fails and ends."""

import gc
import tracemalloc

import pytest

import bgc
from bgc.program import Streams, run_program
from bgc.program.memory_limit import container_limits
from bgc.runtime import Options


def run(body, *, before="", check=None, stdin=bytes, limit=None, memory_limit=None, argv=("a",)):
    """Gives the result and what was printed. `body` starts on line 2."""
    module = bgc.compile(f"{before} int main(int argc, char **argv) {{\n{body}\n}}")
    printed = []
    streams = Streams(printed.append, lambda data: printed.append(b"<%s>" % data), stdin, limit)
    result = run_program(module.ir, Options("reference", check=check), argv, streams, memory_limit)
    return result, b"".join(printed).decode()


def found(result):
    return [(finding.code, finding.severity, finding.line) for finding in result.findings]


def test_arguments_status_and_order_of_streams():
    body = 'printf("%d ", argc); fputs(argv[1], stderr); puts("!"); return 256 + 7;'
    result, printed = run(body, argv=("a", "two words"))
    assert (result.status, result.outcome, printed) == (7, "failed", "2 <two words>!\n")


@pytest.mark.parametrize(
    ("statement", "code", "status"),
    [
        ("abort();", "abort", 134),
        ("assert(argc == 5);", "assert", 134),
        ("*(int *)0 = 1;", "null-pointer", 139),
        ('fprintf(fopen("no/such/file", "r"), "x");', "null-pointer", 139),
        ('printf("%s", (char *)12345);', "wild-pointer", 139),
        ('char s[4]; sprintf(s, "%d", 12345);', "out-of-bounds", 139),
        ("char *d; cudaMalloc(&d, 4); puts(d);", "device-pointer", 139),
        ("FILE *f = tmpfile(); fclose(f); fclose(f);", "use-after-free", 139),
        ("return 1 / (argc - 1);", "division-by-zero", 136),
    ],
)
def test_output_survives_a_crash(statement, code, status):
    result, printed = run(f'printf("before");\n{statement}\nprintf("after");')
    assert (result.status, printed, found(result)) == (status, "before", [(code, "error", 3)])
    assert result.stopped.code == code


def test_files_survive_a_crash(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run("""FILE *f = fopen("log", "w"); fputc('a', f); fputc('b', f); abort();""")
    assert (tmp_path / "log").read_text() == "ab"


def test_exit_runs_its_handlers():
    result, printed = run("atexit(bye); exit(4);", before='void bye() { puts("bye"); }')
    assert (result.status, printed, result.findings) == (4, "bye\n", [])


def test_output_streams_while_the_program_runs():
    def interrupt(data):
        raise KeyboardInterrupt(data)

    module = bgc.compile('int main() { printf("working"); for (;;) {} }')
    with pytest.raises(KeyboardInterrupt, match="working"):
        run_program(module.ir, Options("reference"), ["a"], Streams(interrupt, interrupt))


def test_a_prompt_comes_before_the_wait_for_input():
    module = bgc.compile('int main() { int n; printf("n? "); scanf("%d", &n); return n; }')
    printed = []
    streams = Streams(printed.append, printed.append, lambda: b"%d\n" % len(printed[0]))
    assert run_program(module.ir, Options("reference"), ["a"], streams).status == 3


def test_output_is_capped():
    result, printed = run('for (int i = 0; i < 1000; i++) printf("abc");', limit=10)
    assert printed == "abcabcabca<\n[bgc: output past 10 bytes is dropped]\n>"
    assert (result.status, found(result)) == (0, [("output-limit", "warning", None)])


def test_allocation_stops_at_the_memory_limit():
    body = """void *d; size_t left, total; cudaMemGetInfo(&left, &total);
        printf("%zu %d %d ", total, !malloc(40 << 20), !malloc(20 << 20));
        printf("%s", cudaGetErrorName(cudaMalloc(&d, 20 << 20)));"""
    result, printed = run(body, memory_limit=32 << 20, check=True)
    assert printed == f"{32 << 20} 1 0 cudaErrorMemoryAllocation"
    assert (result.status, found(result)) == (0, [("cuda-error", "warning", 4)])


@pytest.mark.parametrize(
    ("statement", "code"),
    [
        ("cudaMemcpy(d, h, 20, cudaMemcpyHostToDevice);", "out-of-bounds"),
        ("cudaMemcpy(h + 6, d, 16, cudaMemcpyDeviceToHost);", "out-of-bounds"),
        ("cudaMemcpy(h, d, 16, cudaMemcpyHostToDevice);", "host-pointer"),
        ("cudaMemcpy(&d, h, 8, cudaMemcpyHostToDevice);", "host-pointer"),
        ("cudaMemset(h, 0, 4);", "host-pointer"),
        ("cudaFree(d); cudaMemset(d, 0, 4);", "use-after-free"),
        ("cudaFree(d); cudaFree(d);", "use-after-free"),
    ],
)
def test_a_bad_copy_is_a_finding(statement, code):
    body = f'int h[8] = {{}}, *d; cudaMalloc(&d, 16);\n{statement}\nprintf("on");'
    result, printed = run(body, check=True)
    assert (result.status, result.outcome, printed) == (3, "finding", "on")
    assert found(result) == [(code, "error", 3)]
    assert run(body)[0].status == 0


@pytest.mark.parametrize(
    ("statement", "code"),
    [
        ("for (int i = 0; i < 3; i++) say<<<1, 2000>>>();", "invalid-block"),
        ("say<<<1, 1>>>();", "unsynchronized-printf"),
        ("cudaFree(argv);", "invalid-free"),
        ("cudaMemset(table, 0, 4);", "symbol-as-pointer"),
        ("cudaMemcpyToSymbol(&table, &argc, 4);", "cuda-error"),
        ('system("pause");', "unsupported-call"),
    ],
)
def test_what_cuda_does_in_silence_gets_a_warning(statement, code):
    before = '__device__ int table[4]; __global__ void say() { printf("hi"); }'
    result, printed = run(statement, before=before, check=True)
    assert (result.status, printed, found(result)) == (0, "", [(code, "warning", 2)])


def test_reset_frees_memory_and_restores_variables():
    body = """int value = 9, *d; cudaMalloc(&d, 4); cudaMemcpyToSymbol(level, &value, 4);
        cudaDeviceReset(); cudaMemcpyFromSymbol(&value, level, 4);
        printf("%d %d", value, cudaFree(d));"""
    result, printed = run(body, before="__device__ int level = 2;", check=True)
    assert (result.status, printed) == (0, "2 1")


def test_memory_from_after_a_reset_can_be_freed():
    body = """int *d, failed = 0; cudaMalloc(&d, 4); cudaDeviceReset();
        for (int i = 0; i < 2000; i++) cudaMalloc(&d, 4), failed += cudaFree(d);
        printf("%d", failed);"""
    result, printed = run(body)
    assert (printed, found(result)) == ("0", [])


def test_the_device_heap_can_be_enlarged():
    before = '__global__ void take() { printf("%d", malloc(12 << 20) != NULL); }'
    launch = "take<<<1, 1>>>(); cudaDeviceSynchronize();"
    enlarge = "cudaDeviceSetLimit(cudaLimitMallocHeapSize, 16 << 20);"
    assert run(launch, before=before)[1] == "0"
    assert run(enlarge + launch + launch, before=before)[1] == "10"


def test_each_run_starts_fresh_and_leaves_nothing():
    before = 'int runs; __device__ int hits; __global__ void hit() { printf("%d", ++hits); }'
    body = """void *d; cudaMalloc(&d, 1 << 20); malloc(1 << 20); tmpfile();
        printf("%d %d ", ++runs, rand()); hit<<<1, 1>>>(); cudaDeviceSynchronize();"""

    def memory_after(runs):
        for _ in range(runs):
            assert run(body, before=before)[1] == "1 1804289383 1"
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    memory_after(2)
    tracemalloc.start()
    try:
        first = memory_after(5)
        assert memory_after(20) - first < 20 * 1024
    finally:
        tracemalloc.stop()


def test_another_of_curands_generators_runs_with_a_warning():
    body = """curandGenerator_t generator;
        curandCreateGeneratorHost(&generator, CURAND_RNG_PSEUDO_MTGP32);
        float numbers[1000], sum = 0;
        curandGenerateUniform(generator, numbers, 1000);
        for (float number : numbers) sum += number;
        printf("%.1f", sum / 1000);"""
    result, printed = run(body, before="#include <curand.h>\n")
    assert (printed, found(result)) == ("0.5", [("approximation", "warning", 4)])


def test_registered_memory_has_cudas_codes_and_is_refused_to_kernels_by_name():
    body = """int *p = new int[8], *q, first = cudaHostRegister(p, 32, 0);
        printf("%d %d ", first, cudaHostRegister(p + 4, 4, 0));
        printf("%d ", cudaHostUnregister(p));
        printf("%d", cudaHostUnregister(p));
        cudaHostRegister(p, 32, cudaHostRegisterMapped), cudaHostGetDevicePointer(&q, p, 0);"""
    result, printed = run(body)
    assert (printed, result.stopped.code) == ("0 712 0 713", "unsupported-call")


def test_the_tightest_limit_of_the_enclosing_control_groups_counts(tmp_path):
    (tmp_path / "users/ada").mkdir(parents=True)
    (tmp_path / "users/memory.max").write_text("2000\n")
    (tmp_path / "users/ada/memory.max").write_text("max\n")
    (tmp_path / "memory").mkdir()
    (tmp_path / "memory/memory.limit_in_bytes").write_text("3000\n")
    assert min(container_limits(tmp_path, "0::/users/ada\n")) == 2000
    assert min(container_limits(tmp_path, "4:memory:/docker/abc\n")) == 3000


def test_variables_past_the_memory_limit_are_named():
    result, _ = run(
        "big[1] = small[1];", before="int small[9], big[1 << 20];", memory_limit=1 << 20
    )
    assert (result.status, found(result)) == (1, [("memory-limit", "error", 1)])
    assert "`big`" in result.stopped.hint


def test_buffered_output_keeps_its_place_among_everything_else_printed():
    before = '#include <iostream>\n__global__ void say() { printf("d"); }'
    body = """std::cout << 'a' << "b"; std::cerr << "!"; std::cout << 'c';
        say<<<1, 1>>>(), cudaDeviceSynchronize();
        for (int i = 0; i < 5000; i++) putchar('e');
        printf("f"), fwrite("g", 1, 1, stdout), std::cout << 1, abort();"""
    assert run(body, before=before)[1] == f"ab<!>cd{'e' * 5000}fg1"


def test_a_copy_back_with_the_wrong_kind_suggests_the_right_one():
    body = "int h, *d; cudaMalloc(&d, 4); cudaMemcpy(&h, d, 4, cudaMemcpyHostToDevice);"
    [finding] = run(body)[0].findings
    assert "`cudaMemcpyDeviceToHost`" in finding.hint


@pytest.mark.parametrize(
    ("prepare", "index", "hint"),
    [
        ("", 0, "does not clear memory"),
        ("cudaMemset(bins, 0, 16);", 4, "only the first 16 of its 64 bytes"),
        ("cudaMemset(bins, 0, 16);", 9, "only the first 16 of its 64 bytes"),
    ],
)
def test_an_atomic_does_not_count_as_having_set_its_own_bytes(prepare, index, hint):
    kernel = f"__global__ void k(int *bins) {{ atomicAdd(&bins[{index}], 1); }}"
    result, _ = run(
        f"int *bins; cudaMalloc(&bins, 64); {prepare} k<<<1, 1>>>(bins);", before=kernel
    )
    [finding] = result.findings
    assert hint in finding.hint


@pytest.mark.parametrize(("width", "height"), [(8, 2), (4, 8)])
def test_a_pitched_copy_sets_only_what_was_set_in_its_source(width, height):
    def codes(index):
        body = f"""int *a, *b; cudaMalloc(&a, 256); cudaMalloc(&b, 256);
            cudaMemset2D(a, 16, 1, {width}, {height - 1});
            cudaMemcpy2D(b + 1, 24, a, 16, {width}, {height}, cudaMemcpyDeviceToDevice);
            k<<<1, 1>>>(b + {index});"""
        result, _ = run(body, before="__global__ void k(int *x) { *x *= 3; }")
        return [finding.code for finding in result.findings]

    before, gap, last_row = 0, 1 + width // 4, 1 + 6 * (height - 1)
    assert codes(1) == codes(last_row - 6) == []
    assert codes(before) == codes(gap) == codes(last_row) == ["uninitialized"]


@pytest.mark.parametrize(
    "fetch",
    [
        "int *p = *table;",
        "int *p; memcpy(&p, table, sizeof p);",
        "struct { long n; int *p; } s; memcpy(&s.p, table, 8); int *p = s.p;",
        "union { size_t bits; int *p; } u; u.bits = *(size_t *)table; int *p = u.p;",
    ],
)
def test_a_launch_that_is_not_checked_sets_memory_through_a_pointer_that_it_finds(fetch):
    kernels = f"""__global__ void fill(int **table) {{
            {fetch} int sum = 0;
            for (int k = 0; k < 2000; k++) sum += k;
            p[blockIdx.x * blockDim.x + threadIdx.x] = sum;
        }}
        __global__ void use(int *a) {{ printf("%d", a[16383]); }}"""
    body = """int *a, **table; cudaMalloc(&a, 4 << 14); cudaMalloc(&table, 8);
        cudaMemcpy(table, &a, 8, cudaMemcpyHostToDevice);
        fill<<<128, 128>>>(table); use<<<1, 1>>>(a); cudaDeviceSynchronize();"""
    result, printed = run(body, before=kernels)
    assert (printed, found(result)) == ("1999000", [])


def test_a_reset_destroys_streams_and_events():
    body = """cudaStream_t s; cudaEvent_t e; cudaStreamCreate(&s); cudaEventCreate(&e);
        cudaDeviceReset();
        printf("%d %d %d", cudaStreamQuery(s), cudaEventRecord(e), cudaStreamQuery(0));"""
    assert run(body)[1] == "400 400 0"


def test_a_capture_ends_with_its_stream():
    body = """cudaStream_t s; cudaStreamCreate(&s);
        cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal); cudaStreamDestroy(s);
        printf("%d", cudaDeviceSynchronize());"""
    assert run(body)[1] == "0"


@pytest.mark.parametrize(("row", "code"), [("pitch", "out-of-bounds"), ("10", "uninitialized")])
def test_a_wrong_step_between_rows_is_told_of_the_pitch(row, code):
    kernel = f"__global__ void k(int *x, size_t pitch) {{ x[threadIdx.x * {row}] *= 2; }}"
    body = """int *x; size_t pitch; ::cudaMallocPitch(&x, &pitch, 40, 2);
        cudaMemset2D(x, pitch, 0, 40, 2); k<<<1, 2>>>(x, pitch);"""
    [finding] = run(body, before=kernel)[0].findings
    assert (finding.code, "y * pitch" in finding.hint) == (code, True)


def test_pitched_memory_that_was_never_set_is_told_to_be_set():
    body = "int *x; size_t pitch; cudaMallocPitch(&x, &pitch, 40, 2); k<<<1, 1>>>(x);"
    [finding] = run(body, before="__global__ void k(int *x) { x[0]++; }")[0].findings
    assert (finding.code, "set it with cudaMemset2D" in finding.hint) == ("uninitialized", True)


def test_a_stream_in_third_place_is_told_to_come_fourth():
    with pytest.raises(bgc.CompileError, match="a stream comes fourth"):
        run("cudaStream_t s = 0; k<<<1, 1, s>>>();", before="__global__ void k() {}")
