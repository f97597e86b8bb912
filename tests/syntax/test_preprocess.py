"""Directives and macros. What is valid is compared with `g++ -E`."""

import random

import pytest

from bgc.diagnostics import CompileError, SourceFile
from bgc.frontend.preprocess.tokens import lex
from support.syntax import preprocessed

STR = "#define S(...) #__VA_ARGS__\n#define X(...) S(__VA_ARGS__)\n"
CAT = "#define CAT(a, b) a ## b\n#define XCAT(a, b) CAT(a, b)\n"

HARD_CASES = {
    "self reference": "#define a a + b\n#define b a * b\na b",
    "painted for good": "#define f(x) x f\n#define id(x) x\nid(f(1))(2) id(id)(3) f(f)(4)",
    "arguments after the body": "#define f(a) a * g\n#define g(a) f(a)\nf(2)(9)",
    "name without arguments": "#define f(x) [x]\nf + f\n(1) f",
    "unbalanced body": "#define open f(1,\n#define f(a, b) a - b\nopen 2)",
    "parenthesis from a macro": "#define L (\n#define f(x) <x>\n#define id(x) x\nf L 1) id(f L 2))",
    "deferred": "#define E()\n#define D(m) m E()\n#define A() 1\n#define V(x) x\nD(A)() V(D(A)())",
    "space before parameters": "#define f (x) x\nf(1)",
    "empty": "#define f(a, b) [a|b]\n#define g() 1\n#define h(a) [a]\nf(,) f((,),) g() h()",
    "stringize": STR + r"""S(  a  +b "q\n" '\'' '"' /* c */ d) S() S(a,b , c) S(\n)""",
    "stringize expanded": STR + "#define N 4\n#define P(a) a+ a\nS(N) X(N) X(P( N )) X(-N-)",
    "stringize over lines": STR + "S(a\nb\n\n  c)",
    "paste": CAT + "CAT(1, e3) CAT(+, =) CAT(, x) CAT(x, ) CAT(,) CAT(a b, c d) CAT(1., 5f)",
    "paste then expand": CAT + "#define ab 7\n#define a 1\n#define b 2\nCAT(a, b) XCAT(a, b)",
    "paste chain": "#define t(x, y, z) x ## y ## z\nt(1,2,3) t(,4,5) t(6,,7) t(8,9,) t(,,1) t(,,)",
    "pasted hashes": STR + "#define hh # ## #\n#define j(a, b) X(a hh b)\nj(x, y)",
    "pasted prefix": "#define W(s) u8 ## #s\nW(a) ",
    "variadic": "#define f(a, ...) a(__VA_ARGS__)\nf(g) f(g,) f(g, 1, (2, 3), 4)",
    "named variadic": "#define f(a, rest...) a(rest)\nf(g, 1, 2)",
    "no comma": "#define p(f, ...) g(f, ##__VA_ARGS__)\n#define N 3\np(1) p(1, N, 2) p(1, p(2))",
    "va_opt": "#define E\n#define f(a, ...) g(a __VA_OPT__(, [__VA_ARGS__]))\nf(1) f(1,E) f(1,2)",
    "va_opt operators": "#define f(a, ...) a ## __VA_OPT__(b c) #__VA_OPT__(a a)\nf(x) f(x, 1)",
    "counting": "#define N(...) M(__VA_ARGS__, 3, 2, 1)\n#define M(a, b, c, n, ...) n\nN(x,y)",
    "counter": CAT + "#define twice(x) x x\n__COUNTER__ twice(__COUNTER__) XCAT(v, __COUNTER__)",
    "line": '#define L __LINE__\n__LINE__\n\nL\n#line 50 "x.cu"\nL __FILE__\n\n__LINE__',
    "directive in arguments": "#define f(a) [a]\nf(\n#ifdef NO\n1\n#else\n2\n#endif\n)",
    "splices": '#def\\\nine A 1 \\\n + 2\nA fo\\\no "a\\\nb" // c \\\n hidden\n__LINE__',
    "comments": '#define A 1 /* x\n y */ + 2\nA a/**/b "/* s */" // /*\n/* // */ c /***/ d',
    "raw strings": '#define A 1\nR"(A "q" \\n)" R"x()" /* \n#define B\n)x" R"(a\\\nb)" B',
    "numbers": "#define e 1\n#define f 2\n1e+e 1.f 0x1p-3f 1'000'000 .5e-f 1+e",
    "operators": "#define P +\na+++b a<<=b a->*b a...b P+ x<<<y>>>z a::b",
    "skipped": "#if 0\ndon't\n#bogus\n#if 1/0\n#else\nno\n#endif\n#elif 1\nyes\n#elif 1/0\n#endif",
    "defined": "#define A\n#define D defined(A)\n#if defined A && !defined(B) && D\nyes\n#endif",
    "short circuit": "#if (0 && 1/0) || (1 ? 2 : 1/0) == 2 || 1%0\nyes\n#endif",
    "words": "#if not 0 and (true or false) and nothing == 0\nyes\n#endif",
    "characters": "#if 'a' == 97 && '\\n' == 10 && '\\377' < 0 && '\\x41' == 65\nyes\n#endif",
    "has_include": '#if __has_include(<stdio.h>) && !__has_include("no.h")\nyes\n#endif',
    "undef": "#define A 1\nA\n#undef A\nA\n#define A 2\nA\n#\n  #  undef A\nA",
    "push_macro": '#define A 1\n#pragma push_macro("A")\n#undef A\nA\n#pragma pop_macro("A")\nA',
    "keyword as a macro": "#define int long\n#define $x 1\nint $x",
}


def texts(source, **options):
    return [token.text for token in preprocessed(source, **options).tokens]


def gxx_texts(gxx, source):
    return [
        token.text
        for line in lex(SourceFile("g++", gxx.preprocess(source, "-std=gnu++17")))
        for token in line
    ]


@pytest.mark.parametrize("source", HARD_CASES.values(), ids=HARD_CASES)
def test_agrees_with_gxx(gxx, source):
    assert texts(source) == gxx_texts(gxx, source)


def test_random_conditions_agree_with_gxx(gxx):
    rng = random.Random(1)
    atoms = ["0", "1", "2", "7u", "63", "010", "0xFFFFFFFFFFFFFFFF", "9223372036854775807", "5ll"]
    operators = ["+", "-", "*", "&", "|", "^", "<", ">", "<=", ">=", "==", "!=", "&&", "||"]

    def condition(depth):
        if depth == 0:
            return rng.choice(["", "", "-", "~", "!"]) + rng.choice(atoms)
        a, b, c = (condition(rng.randrange(depth)) for _ in range(3))
        plain = f"{a} {rng.choice(operators)} {b}"
        others = [f"({a} ? {b} : {c})", f"{a} / -3", f"{a} % 5", f"({a} >> 3)", f"({a} << 62)"]
        return rng.choice([plain, plain, f"({plain})", *others])

    source = "".join(f"#if {condition(4)}\nyes{i}\n#endif\n" for i in range(500))
    assert texts(source) == gxx_texts(gxx, source)


def test_random_macros_agree_with_gxx(gxx):
    rng = random.Random(2)

    def text(words, depth=2):
        calls = [f"{f}({text(words, depth - 1)})" for f in "FGS"] if depth else []
        return " ".join(
            rng.choices([*words, "A", "B", "F", "G", "(1)", *calls], k=rng.randrange(4))
        )

    source = "#define S(x) [x]\n"
    for _ in range(200):
        source += f"#define A {text([], 1)}\n#define B {text([], 1)}\n"
        source += f"#define F(x) {text(['x', 'x'], 1)}\n#define G(x) {text(['x', 'q ## r'], 1)}\n"
        source += f"{text([])} ;\n#undef A\n#undef B\n#undef F\n#undef G\n"
    assert texts(source) == gxx_texts(gxx, source)


def test_body_tokens_span_the_use_and_arguments_keep_their_own():
    source = "#define INNER(a) a * \\\n 2\n#define OUTER(b) INNER(b)\n  OUTER( value )"
    value, _, two = (token.span for token in preprocessed(source).tokens)
    assert (value.text, value.spelling) == ("value", None)
    assert (two.text, two.line, two.column) == ("OUTER( value )", 4, 3)
    assert (two.spelling.text, two.spelling.line, two.spelling.column) == ("2", 2, 2)


def test_files_as_windows_saves_them():
    assert texts("\ufeff#define A 1 \\\r\n\t+ 2 // déjà vu\r\nA") == ["1", "+", "2"]


def test_unroll_pragmas_reach_the_parser_and_others_do_not():
    source = '#define N 4\n#pragma omp for\n#pragma unroll N\n#define U _Pragma("unroll N")\nU'
    assert texts(source) == ["#pragma unroll", "(", "4", ")"] * 2


@pytest.mark.parametrize(
    ("source", "depends"),
    [
        ("int a;", False),
        ("#if 0\n#ifdef __CUDA_ARCH__\n#endif\n#endif", False),
        ("#ifndef __CUDA_ARCH__\n#endif", True),
        ("#if __CUDA_ARCH__ >= 600\n#endif", True),
        ("int a = __CUDA_ARCH__;", True),
    ],
)
def test_tells_when_host_and_device_may_differ(source, depends):
    assert preprocessed(source).tests_cuda_arch == depends


def test_cuda_arch_is_defined_for_the_device_only():
    assert texts("__CUDA_ARCH__ __CUDACC_VER_MAJOR__") == ["900", "13"]
    assert texts("__CUDA_ARCH__", device=False) == ["__CUDA_ARCH__"]


def test_command_line_definitions():
    assert texts("N F(2)", defines={"N": "1 + 1", "F(x)": "-x"}) == ["1", "+", "1", "-", "2"]


def test_includes_cells_neighbours_and_search_directories(tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/a.h").write_text('#pragma once\n#include "b.h"\na')
    (tmp_path / "lib/b.h").write_bytes(b"b // caf\xe9")
    source = '#include "lib/a.h"\n#define H <a.h>\n#include H\n#include "c.h"\n#include "./c.h"'
    options = {"include_dirs": [tmp_path / "lib"], "headers": {"c.h": "c"}}
    unit = preprocessed(source, name=str(tmp_path / "main.cu"), **options)
    assert [token.text for token in unit.tokens] == ["b", "a", "c", "c"]
    assert sorted(path.name for path in unit.included) == ["a.h", "b.h"]


def test_library_headers_are_shared_and_blind_to_users_macros():
    plain = preprocessed("#include <sys/time.h>")
    hostile = preprocessed("#define tv_sec 5\n#include <sys/time.h>\n#include <sys/time.h>")
    assert hostile.library == plain.library != preprocessed("").library


def test_assert_follows_ndebug_at_each_include():
    off = ["(", "(", "void", ")", "0", ")"]
    assert texts("assert(x)", defines={"NDEBUG": "1"}) == off
    assert texts("#define NDEBUG\n#include <cassert>\nassert(x)") == off
    assert "x" in texts("#undef NDEBUG\n#include <assert.h>\nassert(x)", defines={"NDEBUG": "1"})


def test_warnings():
    source = "#define A 1\n#define A 1\n#define A 2\n#define NULL 0\n#warning look out"
    found = [(warning.code, warning.line) for warning in preprocessed(source).warnings]
    assert found == [("macro-redefined", 3), ("warning-directive", 5)]


DOUBLING = "".join(f"#define M{i + 1} M{i} M{i}\n" for i in range(40))


@pytest.mark.parametrize(
    ("source", "code", "words"),
    [
        ("#inclde <stdio.h>", "bad-directive", "did you mean 'include'?"),
        ("# YOUR CODE HERE", "bad-directive", "starts with '//'"),
        ("#include stdio.h", "bad-directive", 'expected "file" or <file>'),
        ("#include <stido.h>", "include-not-found", "did you mean 'stdio.h'?"),
        ('#include "mine.cuh"', "include-not-found", "--name mine.cuh"),
        ("#include <immintrin.h>", "unsupported-library", "x86"),
        (
            "#if __x86_64__\n#include <cpuid.h>\n#else\n#error no\n#endif",
            "unsupported-library",
            "x86",
        ),
        ("#include <cudnn.h>", "unsupported-library", "cuDNN"),
        ("#include <torch/extension.h>", "unsupported-library", "PyTorch"),
        ("#if 1", "bad-directive", "no '#endif'"),
        ("#endif", "bad-directive", "without '#if'"),
        ("#if 1\n#else\n#else\n#endif", "bad-directive", "after '#else'"),
        ("#if 1 +\n#endif", "bad-directive", "expected a value after '+'"),
        ("#if 1.5\n#endif", "bad-directive", "expected an integer"),
        ("#if 1/0\n#endif", "bad-directive", "division by zero"),
        ("#define 3", "bad-directive", "expected a macro name"),
        ("#define F(a, a)", "bad-directive", "new parameter name"),
        ("#define F(a) #b", "bad-directive", "not followed by a macro parameter"),
        ("#define F(a) a ##", "bad-directive", "either end"),
        ("#define F(a) a\nF(1, 2)", "bad-macro-use", "takes 1 argument, but is given 2"),
        ("#define F(a) a\nF(1", "unbalanced-bracket", "arguments of macro 'F'"),
        (CAT + "CAT(+, /)", "bad-macro-use", "pasting '+' and '/'"),
        ("#error too  old", "error-directive", "too old"),
        ("a /* b", "unterminated", "comment"),
        ('#include "self.h"', "source-limit", "includes nest too deeply"),
        pytest.param(DOUBLING + "M40", "source-limit", "too many tokens", id="doubling"),
        pytest.param(STR + "X(" * 40 + '""' + ")" * 40, "source-limit", "characters", id="quotes"),
        pytest.param(" " * 4_000_001, "source-limit", "4,000,000", id="size"),
    ],
)
def test_errors(source, code, words):
    with pytest.raises(CompileError) as caught:
        preprocessed(source, headers={"self.h": '#include "self.h"'})
    (error,) = caught.value.diagnostics
    assert error.code == code
    assert words in f"{error.message} {error.hint}"


def test_reports_several_errors():
    with pytest.raises(CompileError) as caught:
        preprocessed("#include <a.h>\n#bogus\n#error no")
    assert [error.line for error in caught.value.diagnostics] == [1, 2, 3]
