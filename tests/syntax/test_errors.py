"""Syntax errors. `§` marks where the caret belongs."""

import pytest

from support.syntax import syntax_errors

IN_A_BODY = {
    "x = 1§\n y = 2;": "expected ';' after expression",
    "int x = 1§\n int y = 2;": "expected ';' after declaration",
    "int x§\n if (a) b; else c;": "expected ';' after declaration",
    "return a§": "expected ';' after return statement",
    "do {} while (a)§\n b;": "expected ';' after 'do",
    "x = a + §;": "expected an expression before ';'",
    "f(a§ b);": "expected ',' or ')' after argument",
    "f(a, §);": "expected another argument",
    "f(a, g(b)§;\n c;": "expected ')'",
    "if (a < (b + 1)§ {\n }": "expected ')'",
    "x = a[i§;": "expected ']'",
    "x = a§);": "this ')' has no '('",
    "if§ a < b {}": "expected '(' after 'if'",
    "if (a); {} §else {}": "'else' without an 'if'",
    "for (int i = 0, i < n, i++§) {}": "needs two ';'",
    "k§<<1, 2>>(x);": "opens with '<<<'",
    "k§<<1, 2>>>(x);": "opens with '<<<'",
    "k<<<1, 2§>>(x);": "expected '>>>'",
    "k<<<1, 2>>>§;": "a launch needs its arguments",
    "int §new = 1;": "'new' is a reserved word",
    "int§[4] a;": "follows its name",
    "§long float a;": "'long float' is not a type",
    "f(§int a);": "'int' is a type",
    "void g() §{}": "cannot be defined inside another",
    "f(§\u201chi\u201d);": "left double quotation mark",
    "int§\u00a0a;": "no-break space",
    "a = b §\u2013 c;": "replace it with '-'",
    'f(§"hi);': 'missing closing " character',
    "c = §'';": "empty character literal",
    'f(§"\\x100");': "out of range",
    "a§.*p;": "pointers to members are not supported",
}

AT_THE_TOP = {
    "struct A { int a; }§\nint main() {}": "expected ';' after struct",
    "struct A { int a; }§\nT g() {}": "expected ';' after struct",
    "struct A { int a§ };": "expected ';' after declaration",
    "__global__ §kernel(int *a) {}": "'kernel' has no return type",
    '§printf("hi");': "statements go inside a function",
    "§for (;;) {}": "statements go inside a function",
    "void f(int a§ int b) {}": "expected ',' or ')' after parameter",
    "void f(int a); §{ a = 1; }": "remove the ';'",
    "using namespace std§\nint main() {}": "expected ';' after the using declaration",
    "void f() {\n  if (a) §{\n    b;\n  c;\n}\nvoid g() {\n}": "expected '}' to match this '{'",
    "void f() §{\n  if (a) {\n  }\n\nvoid g() {\n}": "expected '}' to match this '{'",
    "void f() {\n  if (a)\n    b;\n  §}\n  c;\n}": "this '}' has no '{'",
    "#define N 4;\nint a[§N];": "remove the ';'",
    "#define N 4;\nvoid f() { for (; i < §N; i++); }": "remove the ';'",
    "#define N 4\nvoid f(float *a, unsigned int§ N) {}": "'N' is a macro",
    "#define N (1 << 20)\nvoid f(int *a, size_t§ N) {}": "'N' is a macro",
    "#define N 4\nvoid f() { const int §N = 8; }": "'N' is a macro",
    "#define CHECK(call)\n§{ call; }": "end each line of a macro",
    "§include <stdio.h>\n__global__ void k() {}": "`#include`",
    "§define N 4\nint n;": "`#define`",
    "#define N = 4\nint a[§N];": "remove the '='",
}

CASES = {f"void f() {{\n {body}\n}}": words for body, words in IN_A_BODY.items()} | AT_THE_TOP


@pytest.mark.parametrize("marked", CASES)
def test_one_error_in_the_right_place(marked):
    (error,) = syntax_errors(marked.replace("§", ""))
    assert CASES[marked] in f"{error.message} {error.hint}"
    assert error.span.start == marked.index("§")


def test_each_bad_statement_is_reported():
    source = "void f() {\n a = ;\n b = 1;\n c d e;\n}\nvoid g() {\n return +;\n}"
    assert [error.line for error in syntax_errors(source)] == [2, 4, 7]
