"""Kernels compile beside code that does not, and never on top of it."""

import pytest

from bgc.audit.documents import Document
from bgc.audit.reading import Reading
from bgc.audit.settings import Settings

FILL = "template <class T, int N = 8> __global__ void fill(T *p) { p[threadIdx.x] = N; }\n"
TORCH = "#include <torch/extension.h>\n"


@pytest.fixture
def read(tmp_path):
    return lambda source: Reading(Document(tmp_path / "a.cu", source), Settings())


def outcomes(reading):
    """For each kernel: why it is excluded, else its first error, else its instances."""
    return {
        entry.place.name: entry.excluded
        or next((each.code for each in entry.all_failures), None)
        or [each.name for each in entry.instances]
        for entry in reading.entries
    }


@pytest.mark.parametrize(
    ("host", "instances"),
    [
        (
            "void f(torch::Tensor x) { fill<float, 4><<<1, 4>>>(x.data_ptr<float>()); }",
            ["float, 4"],
        ),
        (
            "void f(torch::Tensor x) { fill<<<1, x.size(0)>>>((short *)x.data_ptr()); }",
            ["short, 8"],
        ),
        ("void f(torch::Tensor x) { int *p = x.data_ptr<int>(); fill<<<1, 4>>>(p); }", ["int, 8"]),
        (
            """void f(at::Tensor x) { switch (x.size(1)) {
                case 2: { constexpr int n = 2 * 3; fill<int, n><<<1, n>>>(nullptr); break; }
                default: for (auto &t : x.rows()) fill<int, 1><<<1, 1>>>(t.data()); } }""",
            ["int, 6", "int, 1"],
        ),
        (
            """template <int N> void go(torch::Tensor x) {
                if constexpr (N > 2) fill<int, N><<<1, N>>>(x.get());
                else fill<char, N><<<1, N>>>(x.get()); }
            void f(torch::Tensor x) { go<2>(x); go<3>(x); }""",
            ["char, 2", "int, 3"],
        ),
        (
            """template <class T> void go(T *p, Stream *s) { fill<T><<<1, 1>>>(p); }
            template void go<double>(double *, Stream *);""",
            ["double, 8"],
        ),
        (
            """template <class T> struct Runner { void go(); };
            template <class T> void Runner<T>::go() { fill<T><<<1, 1>>>(lookup()); }
            template struct Runner<long>;""",
            ["long, 8"],
        ),
        (
            "void f() { auto go = [](auto x) { fill<decltype(x)><<<1, 1>>>(0); }; go(1.0f); }",
            ["float, 8"],
        ),
        (
            """void f(torch::Tensor x) { AT_DISPATCH_FLOATING_TYPES(x.type(), "fill", ([&] {
                fill<scalar_t, 2><<<x.numel(), 2>>>(x.data_ptr<scalar_t>()); })); }""",
            ["float, 2", "double, 2"],
        ),
        (
            """void f(at::Tensor x) {
                AT_DISPATCH_FLOATING_TYPES_AND2(at::kHalf, at::kBFloat16, x.scalar_type(), "",
                    [&] { fill<scalar_t, 1><<<1, 1>>>(x.data_ptr<scalar_t>()); }); }""",
            ["float, 1", "double, 1"],
        ),
        ("void f(torch::Tensor x) { fill<<<1, 4>>>(x.data_ptr<float>()); }", ["float, 8"]),
        ("void f(torch::Tensor x) { fill<<<1, 4>>>(x.data_ptr<int>() + x.size(0)); }", ["int, 8"]),
        (
            "void f(at::Tensor x) { auto *p = x[0].mutable_data_ptr<long>(); fill<<<1, 4>>>(p); }",
            ["long, 8"],
        ),
        (
            """void f(torch::Tensor x) { AT_DISPATCH_FLOATING_TYPES(x.type(), "fill", [&] {
                fill<<<1, 2>>>(x.data_ptr<scalar_t>()); }); }""",
            ["float, 8", "double, 8"],
        ),
        ("template __global__ void fill<int, 2>(int *);", ["int, 2"]),
    ],
)
def test_templates_are_instantiated_as_the_file_uses_them(read, host, instances):
    assert outcomes(read(TORCH + FILL + host)) == {"fill": [f"fill<{each}>" for each in instances]}


def test_an_unused_template_needs_all_its_defaults(read):
    source = FILL + "template <int N = 3> __global__ void k(int *p) { *p = N; }"
    assert outcomes(read(source)) == {"fill": "not-instantiated", "k": ["k<3>"]}


def test_an_instance_can_be_asked_for(tmp_path):
    source = FILL + "__global__ void fill_all() {}\n__global__ void other() {}"
    settings = Settings(kernels=("fill<short, 2>", "fill_*"))
    reading = Reading(Document(tmp_path / "a.cu", source), settings)
    assert outcomes(reading) == {"fill": ["fill<short, 2>"], "fill_all": ["fill_all"]}


@pytest.mark.parametrize(
    ("broken", "use", "code"),
    [
        ("__device__ int f() { return missing; }", "*p = f();", "undeclared-name"),
        ("typedef Missing number;", "*p = number(1);", "unknown-type"),
        ("struct S { Missing m; int n; };", "*p = sizeof(S);", "unknown-type"),
        ("struct S { Missing m; int n; };", "*p = ((S *)p)->n;", "unknown-type"),
        ("struct S : Missing { int n; };", "*p = ((S *)p)->n;", "unknown-type"),
        ("template <class T> struct S { Missing m; T n; };", "*p = S<int>().n;", "unknown-type"),
        ("__constant__ int table[2] = {1, missing};", "*p = table[0];", "undeclared-name"),
        ("__device__ int f();", "*p = f();", "undefined-reference"),
        ("int f() { return 1; }", "*p = f();", "host-function-in-device"),
        ("__host__ __device__ int f() { return rand(); }", "*p = f();", "host-function-in-device"),
    ],
)
def test_an_error_stops_each_kernel_that_depends_on_it_and_no_other(read, broken, use, code):
    source = f"""{broken}
        __global__ void first(int *p) {{ {use} }}
        __global__ void apart(int *p) {{ *p = 1; }}
        __global__ void second(int *p) {{ {use} }}"""
    assert outcomes(read(source)) == {"first": code, "apart": ["apart"], "second": code}


def test_any_number_of_host_errors_is_survived(read):
    host = "".join(f"Missing{n} global{n};\n" for n in range(50))
    assert outcomes(read(host + "__global__ void k() {}")) == {"k": ["k"]}


def test_only_what_a_kernel_itself_uses_excludes_it(read):
    source = """
        #include <cub/cub.cuh>
        #include <cufft.h>
        __device__ void fence() { asm volatile("membar.gl;"); }
        __global__ void ptx() { fence(); }
        __global__ void reduce(int *p) { *p = cub::Sum()(1, 2); }
        __global__ void scale(cufftComplex *p) {}
        __global__ void typo(int *p) { *p = treadIdx.x; }
        #if 0
        __global__ void off() {}
        #endif"""
    assert outcomes(read(source)) == {
        "ptx": "inline-ptx",
        "reduce": "missing-library",
        "scale": "missing-library",
        "typo": "undeclared-name",
        "off": "disabled",
    }


def test_torchs_types_exclude_a_kernel_in_any_of_its_namespaces(read):
    source = """
        template <class T> __global__ void packed(torch::PackedTensorAccessor32<T, 2> a) {}
        __global__ void half_floats(at::Half *p) {}
        __global__ void brain_floats(float *p) { *p = c10::BFloat16(1); }
        __global__ void typo(int *p) { p[at] = 1; }
        template <class T> __global__ void misspelt(T *p, flaot x) {}
        template <class T> __global__ void dependent(typename T::type *p, decltype(T::n) n) {}"""
    assert outcomes(read(TORCH + source)) == {
        **dict.fromkeys(["packed", "half_floats", "brain_floats"], "missing-library"),
        **{"typo": "undeclared-name", "misspelt": "unknown-type", "dependent": "not-instantiated"},
    }


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("fill<int, 2, 3>", "this template takes 2 arguments, not 3"),
        ("fill<>", "no argument is given for the template parameter 'T'"),
        ("fill<2>", "the template parameter 'T' needs a type"),
        ("fill<flaot>", "'flaot'"),
        ("plain<int>", "'plain' is not a template"),
        ("packed<float>", "undeclared identifier 'torch'"),
        ("twice<int>", "fits more than one function"),
    ],
)
def test_an_instance_that_cannot_be_made_says_why(tmp_path, name, message):
    source = f"""{TORCH}{FILL}
        __global__ void plain() {{}}
        template <class T> __global__ void packed(torch::PackedTensorAccessor32<T, 2> a) {{}}
        template <class T> __global__ void twice(T *p) {{}}
        template <class T> __global__ void twice(T *p, int n) {{}}"""
    entry = Reading(Document(tmp_path / "a.cu", source), Settings(kernels=(name,))).entries[0]
    (failure,) = entry.failures
    assert message in failure.message
    assert (failure.file, failure.line) == (entry.place.file, entry.place.line)
    assert (entry.excluded == "missing-library") == name.startswith("packed")


def test_definitions_are_found_in_every_spelling(read):
    source = """
        __global__ void declared(int *);
        // __global__ void commented() {}
        #define MAKE(NAME) __global__ void NAME##_up() {} __global__ void NAME##_down() {}
        MAKE(count)
        namespace n { extern "C" void __global__ __launch_bounds__(64) bounded() {} }
        template <class T> __global__ void special(T *);
        template <> __global__ void special<int>(int *) {}"""
    assert outcomes(read(source)) == {
        "count_up": ["count_up"],
        "count_down": ["count_down"],
        "bounded": ["n::bounded"],
        "special": ["special<int>"],
    }


@pytest.mark.parametrize(
    ("rest", "code"),
    [("void f() {", "unbalanced-bracket"), ("/* open", "unterminated"), ("#if 1", "bad-directive")],
)
def test_kernels_are_counted_in_a_file_that_cannot_be_split(read, rest, code):
    assert outcomes(read("__global__ void k() {}\n" + rest)) == {"k": code}


def test_blocks_come_from_the_launches(read):
    reading = read("""
        __global__ void k(float *) {}
        void f(torch::Tensor x, int n) {
            int side = 8;
            dim3 block(side, side / 2);
            k<<<n, block, side * sizeof(float)>>>(x.data_ptr<float>());
            k<<<1, dim3(2, 3, 4)>>>(0);
            k<<<1, n, n>>>(0);
        }""")
    (kernel,) = reading.kernels.values()
    assert kernel.launches == [((8, 4), 32), ((2, 3, 4), 0), (None, None)]
