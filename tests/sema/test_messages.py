"""What learners are told of their slips. `§` marks where the caret belongs."""

import pytest

import bgc

IN_A_KERNEL = {
    "int i = §threadidx.x;": ("undeclared-name", "did you mean `threadIdx`?"),
    "int i = threadIdx.§X;": ("no-member", "did you mean `x`?"),
    "int i = §threadIdx;": ("type-mismatch", "`.x`"),
    "a[0] = §power(a[1], 2);": ("undeclared-name", "did you mean `pow`?"),
    "§AtomicAdd(a, 1);": ("undeclared-name", "did you mean `atomicAdd`?"),
    "§syncthreads();": ("undeclared-name", "`__syncthreads`"),
    "a[0] = §rand();": ("host-function-in-device", "the kernel 'k' cannot call"),
    "__shared__ float s[§n];": ("not-constant", "extern __shared__"),
    "§a[1][2] = 0;": ("invalid-operands", "a[row * width + column]"),
    "§atomicAdd(a[0], 1);": ("no-matching-function", "take its address"),
    "a[0] = §a[1] ^ 2;": ("invalid-operands", "powf"),
    "for (int i = 0; i < n; i++) {} a[§i] = 1;": ("undeclared-name", "encloses"),
    "a = §blockIdx.x;": ("type-mismatch", "`a[i] = ...`"),
    "return §1;": ("invalid-jump", "through pointers"),
    "thread_local int §count;": ("host-only", "own locals"),
    "§__syncthreads;": ("suspicious-code", "`__syncthreads()`"),
    "a[0] = ceil(§n / 256) + ceil(n / 256.0) + ceil((n + 255) / 256);": ("suspicious-code", "down"),
    "if (§n = 0) a[0] = 1;": ("suspicious-code", "`==`"),
    "if (n < 3)§; a[n] = 1;": ("suspicious-code", "always runs"),
    "a[§n, 1] = 0;": ("suspicious-code", "m[row][column]"),
    'printf("%d", §a[0]);': ("bad-format", "use `%f`"),
    '§printf("%*d", n);': ("bad-format", "has no argument"),
    '§printf("%zu %d", sizeof n, n);': ("bad-format", "`%llu` for a `size_t`"),
    '§printf("%hhd", n);': ("bad-format", "does not know `%hhd`"),
    '§printf("%1$d", n);': ("bad-format", "does not know `%1$d`"),
}
IN_MAIN = {
    'printf("%2$d %1$zu", sizeof 1, §1.5);': ("bad-format", "use `%f`"),
    '§printf("%2$d", 1);': ("bad-format", "has no argument"),
    "float *d; §cudaMalloc(d, 4);": ("no-matching-function", "take its address"),
    "float *h = §malloc(4);": ("type-mismatch", "(float *)"),
    "dim3 block = (§16, 16);": ("suspicious-code", "dim3 size(a, b)"),
    "§cout << 1;": ("undeclared-name", "#include <iostream>"),
    "§later();": ("undeclared-name", "further down"),
    "§cublasCgemm(0);": ("unsupported-feature", "bgc does not have 'cublasCgemm'"),
    "int cublasHandle; §cublasHandel = 0;": ("undeclared-name", "did you mean `cublasHandle`"),
    "void scale(const float *); scale(§1.f);": ("no-matching-function", "in a variable"),
    "§cuInit(0);": ("unsupported-feature", "driver API"),
    "§cudaDeviceSyncronize();": ("undeclared-name", "`cudaDeviceSynchronize`"),
}
CASES = {
    **{f"__global__ void k(float *a, int n) {{ {k} }}": v for k, v in IN_A_KERNEL.items()},
    **{f"int main() {{ {k} }}\nvoid later() {{}}": v for k, v in IN_MAIN.items()},
    "#include <vector>\nvoid f(std::vector<int> v) { cudaMemset(§v, 0, 4); }": (
        "no-matching-function",
        "`.data()`",
    ),
    "struct A { int size(); };\ntemplate <class T, class = void> struct Has { enum { it }; };\n"
    "template <class T> struct Has<T, decltype((void)§&T::size)> { enum { it = 1 }; };\n"
    "int has = Has<A>::it;": ("unsupported-feature", "pointers to members"),
    "struct A { int size(); };\nint has(...);\n"
    "template <class T> auto has(T) -> decltype(§&T::size);\n"
    "int size = sizeof(has(A()));": ("unsupported-feature", "pointers to members"),
    "int *next();\nint main() { --§next(); }": ("not-assignable", "copy it to a variable"),
    "#include <vector>\nint main() { std::vector<int> v(2); ++§v.data(); }": (
        "not-assignable",
        "copy it to a variable",
    ),
    "void §main() {}": ("suspicious-code", "`int main()`"),
    "typedef void F(int); F §f;": ("unsupported-feature", "parameters out"),
    "#include <iostream>\nstruct Log : §std::streambuf {} log_;": (
        "unsupported-feature",
        "stringstream",
    ),
    "struct A { long a; }; struct B { int b; }; struct C : A, B {};\n"
    "struct F { virtual B *f(); }; struct G : F { C *§f(); };": ("unsupported-feature", "'B *'"),
    "struct A { long a; }; struct B { int b; }; struct C : A, B {};\n"
    "int main() { try { throw new C; } §catch (B *) {} }": ("unsupported-feature", "first base"),
    "struct B { int b; }; struct F { virtual B *f(); };\nstruct G : F, B { G *§f(); };": (
        "unsupported-feature",
        "'B *'",
    ),
    '#include <string>\nstd::string label = §std::string("n = ") + 65;': (
        "invalid-operands",
        "std::to_string",
    ),
    "struct B { virtual int f() const; }; struct D : B { int §f() override; };": (
        "invalid-declaration",
        "overrides nothing",
    ),
    "struct B { virtual int f() const = 0; }; struct D : B { int f(); };\nB *b = §new D;": (
        "invalid-declaration",
        "abstract",
    ),
    "struct B { virtual int f() = 0; };\nint main() { B §b; }": ("invalid-declaration", "abstract"),
    "#include <typeinfo>\nstruct B { virtual ~B(); };\nvoid f(B &b) { §typeid(b).name(); }": (
        "unsupported-feature",
        "virtual functions",
    ),
    "#include <typeinfo>\nauto *name = §typeid(FILE).name();": ("unsupported-feature", "typeid"),
    "auto *name = §typeid(int).name();": ("undeclared-name", "<typeinfo>"),
    "#include <map>\nvoid f(std::map<int, int> &m) { m.§push_back(1); }": (
        "no-member",
        "in 'std::map<int, int, ",
    ),
    "#include <fstream>\nvoid f(std::ofstream &file, int n) { §file >> n; }": (
        "invalid-operands",
        "'std::ofstream' and 'int' write with",
    ),
    "#include <vector>\nvoid f(std::vector<int> v) { v.§length(); }": (
        "no-member",
        "may also lack",
    ),
    "struct A { int count; }; struct B : A {} b; int n = b.§coutn;": ("no-member", "`count`"),
    "#include <chrono>\ndouble f(std::chrono::seconds s) { return §s; }": (
        "type-mismatch",
        "`.count()`",
    ),
    "struct A { void f(); }; auto p = §&A::f;": ("unsupported-feature", "pointers to members"),
    "#include §<system_error>": ("unsupported-library", "does not have"),
    "§wchar_t letter;": ("unsupported-feature", "UTF-8"),
    "int main(int n, char **) { int a[n][n]; [§&a] { a[1][1] = 0; }(); }": (
        "unsupported-feature",
        "variable-length",
    ),
    "int *f() { return new int; }\nvoid *§operator new(size_t n) { return malloc(n); }": (
        "unsupported-feature",
        "code above",
    ),
    "void §operator delete[](void *, size_t) noexcept {}": ("unsupported-feature", "containers"),
    "__global__ void k() {} void f(int *k) { §k<<<1, 1>>>(); }": ("invalid-operands", "hides"),
    "§oops;\n__global__ void k() {}": ("unknown-type", "oops"),
    "struct S { char a[900000000]; int z; }; __device__ S §s = {{}, 1};": ("analysis-limit", "MiB"),
    "§_global_ void k() {}": ("syntax-error", "two underscores"),
    "int n; __global__ void k(int *a) { *a = §n; }": ("host-variable-in-device", "argument"),
    "__device__ int *f() { int a[2]; §return a; }": ("suspicious-code", "'a' is gone"),
    "struct __attribute__((packed)) P { char c; int i; };\n"
    "__global__ void k(P *p) { §p->i = 1; }": ("unsupported-feature", "packed structs"),
}


def diagnostics_of(source):
    try:
        return bgc.compile(source).ir.warnings
    except bgc.CompileError as error:
        return error.diagnostics


@pytest.mark.parametrize("marked", CASES)
def test_one_message_in_the_right_place(marked):
    code, words = CASES[marked]
    (found,) = diagnostics_of(marked.replace("§", ""))
    assert (found.code, found.span.start) == (code, marked.index("§"))
    assert found.hint
    assert words in f"{found.message} {found.hint}"


@pytest.mark.parametrize(
    "lacking", ["int T::*", "int (T::*)()", "char[noexcept(T())]", "decltype(&T::size)"]
)
@pytest.mark.parametrize(
    "use",
    [
        "int n = f(S());",
        "int (*p)(S) = f;",
        "int take(int (*)(S)), take(int (*)(...)), n = take(f);",
        "int take(S), take(...), n = take(Any());",
        "struct Box { S s; }; int take(Box), take(...), n = take({Any()});",
    ],
)
def test_a_template_that_needs_what_bgc_lacks_is_not_passed_over(lacking, use):
    source = f"""
        struct S {{ int size(); }};
        template <class T, class = {lacking}> int f(T);
        int f(...);
        struct Any {{ template <class T, class = {lacking}> operator T(); }};
    """
    (found,) = diagnostics_of(source + use)
    assert found.code in ("unsupported-syntax", "unsupported-feature")


def test_a_hint_does_not_quote_the_librarys_macros():
    (found,) = diagnostics_of("float f(float3 v) { return tanh(v); }")
    assert found.hint == "it is declared as `tanh(float)`, `tanh(double)`"


def test_several_errors_in_one_compile():
    source = "__global__ void k(int *a) {\n a[i] = 1;\n a[0] = 2\n}\nint main() {\n k(0);\n}"
    assert [(each.line, each.code) for each in diagnostics_of(source)] == [
        (2, "undeclared-name"),
        (3, "missing-semicolon"),
        (6, "kernel-call"),
    ]


@pytest.mark.parametrize(
    ("header", "use"), [("regex", "std::regex r;"), ("future", "std::future<int> f;")]
)
def test_a_missing_header_is_an_error_only_if_it_is_used(header, use):
    for body, severity in ("", "warning"), (use, "error"):
        first, *_ = diagnostics_of(f"#include <{header}>\nint main() {{ {body} }}")
        assert (first.code, first.line, first.severity) == ("unsupported-library", 1, severity)


def test_a_launch_may_be_the_first_use_of_dim3s_members():
    source = "__global__ void k() {} void go(dim3 &grid, dim3 *block) { k<<<grid, *block>>>(); }"
    assert not diagnostics_of(source)


def test_a_placement_operator_replaces_nothing():
    assert not diagnostics_of(
        "void *operator new(size_t, char *at, int skip) { return at + skip; }"
    )


def test_no_return_is_missed_after_a_call_that_never_returns():
    source = """
        [[noreturn]] void die() { abort(); }
        int one(int x) { if (x) return 1; die(); }
        int two(int x) { switch (x) { case 0: return 2; default: exit(1); } }
        int three() { return 3; puts("never"); }
    """
    assert bgc.compile(source).warnings == []


@pytest.mark.parametrize(
    ("name", "code"), [("cublasSGemm", "undeclared-name"), ("cublasCgemm", "unsupported-feature")]
)
def test_a_librarys_name_in_the_wrong_case_is_a_typo(name, code):
    (found,) = diagnostics_of(f"#include <cublas_v2.h>\nint main() {{ {name}(0); }}")
    assert found.code == code
