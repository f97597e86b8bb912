"""A program runs beside calls that bgc lacks, and is refused at one that it can reach."""

import pytest

import bgc
from support.programs import run_cuda

WRAPPERS = """#include <pthread.h>
#include <omp.h>
typedef pthread_t Worker;
pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
Worker start(void *(*job)(void *)) { Worker w; pthread_create(&w, NULL, job, NULL); return w; }
int share(int n) { return n / omp_get_num_threads(); }
"""


def refusals(source):
    with pytest.raises(bgc.CompileError) as refused:
        bgc.compile(source)
    return [each for each in refused.value.diagnostics if each.severity == "error"]


def test_wrappers_that_nothing_calls_block_nothing():
    assert run_cuda(WRAPPERS + 'int main() { printf("ran"); }') == "ran"


@pytest.mark.parametrize(
    ("call", "line", "words"),
    [
        ("start(nullptr)", 5, "'pthread_create' is not available: bgc does not have host threads"),
        ("share(8)", 6, "'omp_get_num_threads' is not available: bgc does not have OpenMP"),
        ("auto *join = pthread_join", 7, "'pthread_join' is not available"),
    ],
)
def test_a_call_that_main_reaches_is_refused_at_its_line(call, line, words):
    (error,) = refusals(f"{WRAPPERS}int main() {{ {call}; }}")
    assert (error.code, error.line) == ("unsupported-library", line)
    assert words in error.message


def test_a_name_that_the_header_leaves_out_is_not_blamed_on_the_user():
    (error,) = refusals("#include <pthread.h>\nint main() { pthread_rwlock_rdlock(0); }")
    assert error.message == "bgc does not have 'pthread_rwlock_rdlock'"


def test_openmp_has_a_clock_and_warns_of_its_threads():
    source = """#include <omp.h>
        #include <unistd.h>
        int main() {
            double start = omp_get_wtime();
            int sum = 0;
            #pragma omp parallel for reduction(+ : sum)
            for (int i = 1; i <= 10; i++) sum += i;
            usleep(2000);
            printf("%d %d", sum, omp_get_wtime() - start >= 0.002);
        }"""
    assert run_cuda(source) == "55 1"
    (warning,) = bgc.compile(source).ir.warnings
    assert (warning.code, warning.line) == ("unsupported-library", 1)


def test_a_mutex_that_is_locked_twice_stops_the_program():
    source = "#include <mutex>\nint main() { std::mutex m; m.lock(); m.lock(); }"
    with pytest.raises(AssertionError, match="locked already"):
        run_cuda(source)


def test_the_drivers_error_codes_can_be_named():
    source = """#include <cuda.h>
        int kind(cudaError_t) { return 1; }
        int kind(CUresult) { return 2; }
        int main() {
            printf("%d %d %d ", kind(cudaSuccess), kind(CUDA_SUCCESS), CUDA_ERROR_OUT_OF_MEMORY);
            printf("%d %d", CUDA_ERROR_LAUNCH_FAILED, CUDA_ERROR_UNKNOWN);
        }"""
    assert run_cuda(source) == "1 2 2 719 999"
