"""The C++ library against g++'s, and Thrust against recorded output of the real one."""

from pathlib import Path

import pytest

import bgc
from bgc.frontend.preprocess.library import header_names
from support.programs import run_cuda

HERE = Path(__file__).parent
PROGRAMS = sorted(HERE.glob("programs/*.cpp"))
STDIN = "3 word rest\none\n\nlast"


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: path.stem)
def test_prints_what_gxx_prints(program, gxx, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    source = program.read_text()
    assert run_cuda(source, stdin=STDIN) == gxx.run(source, stdin=STDIN)


@pytest.mark.parametrize("name", ["thrust", "thrust_more"])
def test_thrust(name, backend):
    source = (HERE / f"{name}.cu").read_text()
    assert run_cuda(source, backend) == (HERE / f"{name}.out").read_text()


def test_every_header_can_be_included_with_short_macros_defined():
    macros = "".join(
        f"#define {name} 1\n" for name in ("N", "T", "A", "size", "first", "min(a, b)")
    )
    public = sorted(name for name in header_names() if not name.startswith("bgc/"))
    includes = "".join(f"#include <{name}>\n" for name in public)
    main = "int main() { std::vector<int> v(3, N); std::cout << v.back() + v[0]; }"
    assert run_cuda(macros + includes + main) == "2"


def test_what_nvcc_gives_without_an_include():
    source = """int main() {
        int a = 1, b = 2;
        std::swap(a, b);
        printf("%d %d", std::max(a, b), std::numeric_limits<short>::max());
    }"""
    assert run_cuda(source) == "2 32767"


# nvcc 13.0 with libstdc++ 12 accepts each.
@pytest.mark.parametrize(
    ("header", "seven"),
    [
        ("cstdio", "*std::lower_bound(a, a + 3, 6)"),
        ("cstdio", "std::swap_ranges(a, a + 1, a + 1), a[0]"),
        ("cstdio", "std::make_move_iterator(a)[1]"),
        ("vector", "std::ref(a[1]).get()"),
        ("iostream", "std::hash<int>()(7)"),
        ("unordered_set", "std::get<1>(std::make_tuple(1, 7))"),
        ("thread", "*std::make_unique<int>(7)"),
        ("chrono", "UINT32_MAX % 8"),
        ("memory", "SIZE_MAX % 8"),
        ("cooperative_groups.h", "std::min(FLT_MAX, 7.0f)"),
        ("cuda/atomic", 'std::string("seventh").size()'),
        ("thrust/device_vector.h", "std::chrono::seconds(7).count()"),
        ("thrust/host_vector.h", "std::array<int, 7>().size()"),
        ("thrust/sort.h", "std::cout.precision() + 1"),
    ],
)
def test_what_one_header_brings_of_another(header, seven):
    main = f'int main() {{ int a[] = {{5, 7, 9}}; printf("%d", (int)({seven})); }}'
    assert run_cuda(f"#include <{header}>\n{main}") == "7"


def test_a_brought_name_does_not_bring_the_rest_of_its_header():
    main = "int main() { int a[2], ref = *std::lower_bound(a, a, 0); std::sort(a, a + 2); }"
    with pytest.raises(bgc.CompileError, match="no member named 'sort'"):
        bgc.compile(f"#include <vector>\n{main}")


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("__global__ void k() {\n std::cout << 1; }", "host"),
        ("__global__ void k(std::vector<int> *v) {\n (*v)[0] = 1; }", "host"),
        ("int main() {\n std::cin << 1; }", "read from it with '>>'"),
        ("void show(std::ostream) {}\nint main() { show(std::cout); }", "deleted"),
        ("struct Log { std::ostream out{nullptr}; } a;\nLog b = a;", "deleted"),
        ("namespace std {\ntemplate <> struct less<Missing> {}; }", "Missing"),
        ("template <class> int n;\ntemplate <class T> int n<std::vector<T, Typo>>;", "Typo"),
        ("template <class> int n;\ntemplate <class T> int n<std::less<T, T>>;", "not 2"),
        ("std::vector<bool> bits;\nint main() { bits.data(); }", "vector<char>"),
        ('std::vector<bool> bits;\nint main() { printf("%d", bits[0]); }', "vector<bool>"),
        ("template <class> int n;\ntemplate <class C> int n<std::basic_string<C>>;", "basic_"),
        ("#include <list>\nstruct Own {}; std::list<int, Own> items;", "allocator"),
        ("struct P {};\nint main() { std::cout << P(); }", "<<"),
    ],
)
def test_misuse_is_reported_at_the_users_line(source, words):
    with pytest.raises(bgc.CompileError) as caught:
        bgc.compile(f"#include <iostream>\n#include <vector>\n{source}")
    (error,) = caught.value.diagnostics
    assert (error.line, error.span.file.library) == (4, False)
    assert words in error.message


def test_thrust_in_a_kernel_runs_on_the_calling_thread(backend):
    source = r"""#include <thrust/device_vector.h>
    __global__ void rows(int *all) {
        int *row = all + 3 * threadIdx.x;
        thrust::sort(thrust::seq, row, row + 3);
        row[0] = thrust::reduce(thrust::device, row, row + 3);
    }
    int main() {
        thrust::device_vector<int> all = {3, 1, 2, 60, 50, 40};
        thrust::swap(all[0], *(5 + all.data()));
        rows<<<1, 2>>>(all.data().get());
        for (int item : all) printf("%d ", item);
    }"""
    assert run_cuda(source, backend) == "43 2 40 113 50 60 "


def test_a_kernels_malloc_finds_a_gap_wherever_it_starts(backend):
    source = """__global__ void k() {
        void *small = malloc(100);
        for (int i = 0; i < 3; i++) {
            void *large = malloc(5 << 20);
            printf("%d%d ", large != NULL, malloc(4 << 20) != NULL);
            free(large);
        }
        free(small);
    }
    int main() { k<<<1, 1>>>(); cudaDeviceSynchronize(); }"""
    assert run_cuda(source, backend) == "10 10 10 "


def test_thrusts_vectors_of_bool_are_plain():
    source = """#include <thrust/device_vector.h>
    int main() {
        std::vector<bool> bits{true, false, true};
        thrust::device_vector<bool> flags = bits;
        thrust::host_vector<bool> plain = flags;
        bool *first = plain.data();
        printf("%d%d%d ", plain[0], first[1], flags == bits);
        first[1] = true, flags = plain;
        thrust::copy(flags.begin(), flags.end(), bits.begin());
        printf("%d%d ", (bool)bits[1], plain == flags);
        thrust::copy(bits.begin(), bits.end(), flags.begin());
        printf("%d", (int)thrust::count(flags.begin(), flags.end(), true));
    }"""
    assert run_cuda(source) == "101 11 3"


def test_thrusts_extremes_convert_to_their_type():
    source = """#include <thrust/functional.h>
    int main() {
        printf("%d %g", thrust::maximum<int>()(1.5f, 2.5f), thrust::minimum<>()(2, 1.5));
    }"""
    assert run_cuda(source) == "2 1.5"


def test_libcudacxx_has_the_standard_names_of_its_atomics(backend):
    source = """#include <cuda/std/atomic>
    __device__ cuda::std::atomic<int> total;
    __global__ void add(int *p) { cuda::std::atomic_ref<int>(*p) += 2, total += 1; }
    __global__ void show(int *p) { printf("%d %d", *p, total.load()); }
    int main() {
        int *p;
        cudaMalloc(&p, 4), cudaMemset(p, 0, 4);
        add<<<2, 8>>>(p), show<<<1, 1>>>(p);
        cudaDeviceSynchronize();
    }"""
    assert run_cuda(source, backend) == "32 16"


def test_thrusts_sort_is_stable_at_every_size(backend):
    sizes = [0, 1, 2, 7, 8, 9, 15, 16, 17, 31, 32, 33, 100, 1000]
    source = f"""#include <thrust/device_vector.h>
    int main() {{
        for (int n : {{{str(sizes)[1:-1]}}}) {{
            thrust::host_vector<int> keys(n), order(n);
            for (int i = 0; i < n; i++) keys[i] = (i * i * 7 + n) % 11, order[i] = i;
            thrust::device_vector<int> d_keys = keys, d_order = order;
            thrust::stable_sort_by_key(d_keys.begin(), d_keys.end(), d_order.begin());
            order = d_order;
            for (int i : order) printf("%d ", i);
        }}
    }}"""
    expected = [i for n in sizes for i in sorted(range(n), key=lambda i: (i * i * 7 + n) % 11)]
    assert run_cuda(source, backend).split() == list(map(str, expected))


def test_a_half_is_printed_with_no_cast():
    source = """#include <cuda_fp16.h>
    #include <iostream>
    int main() { std::cout << half(2.5f) << "!"; }"""
    assert run_cuda(source) == "2.5!"


def test_thrusts_algorithms_bring_the_streams():
    source = """#include <thrust/scan.h>
        int main() { int a[] = {2, 4}; thrust::inclusive_scan(a, a + 2, a); std::cout << a[1]; }"""
    assert run_cuda(source) == "6"
