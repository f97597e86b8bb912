"""The trees that ambiguous source gets. `@` marks a type."""

import pytest

from bgc.frontend.syntax import parse_expression
from support.syntax import Names, show, top_level

EXPRESSIONS = {
    "i<n && j>-1": "((i < n) && (j > Unary(- 1)))",
    "x<0 || x>(w-1)": "((x < 0) || (x > (w - 1)))",
    "i<n>>1": "(i < (n >> 1))",
    "f(a<b, c>d)": "Call(f [(a < b) (c > d)])",
    "get<1, T>(d)": "Call(get<1 @T> [d])",
    "a.get<1>() < a.b<c>(d)": "(((Call(MemberAccess(a get<1>)) < MemberAccess(a b)) < c) > d)",
    "a.get < n": "(MemberAccess(a get) < n)",
    "Box<Box<int>>::v >> 1": "(Box<@Box<@int>>::v >> 1)",
    "get<(a > b)>()": "Call(get<(a > b)>)",
    "(a)-b*c": "(a - (b * c))",
    "(T)-x*c": "(Cast(@T Unary(- x)) * c)",
    "(T)*p++": "Cast(@T Unary(* Unary(++ p postfix)))",
    "(T)(x)[1]": "Cast(@T Subscript(x 1))",
    "(T(x))+1": "(Construct(@T [x]) + 1)",
    "(T())-1": "(Construct(@T) - 1)",
    "(float(*p))-1": "(Construct(@float [Unary(* p)]) - 1)",
    "(float (*)[4])p": "Cast(PointerTo(ArrayOf(@float 4)) p)",
    "(T){1, 2}.x": "MemberAccess(Construct(@T [1 2] braced) x)",
    "(missing *)p": "Cast(PointerTo(@missing) p)",
    "sizeof(T)*2": "(SizeOf(sizeof @T) * 2)",
    "sizeof(a)[0]*2": "(SizeOf(sizeof Subscript(a 0)) * 2)",
    "a ? b, c : d = e = 1": "Conditional(a (b , c) (d = (e = 1)))",
    "a ? b : c ? d : e": "Conditional(a b Conditional(c d e))",
    "a || b = c, d, e": "((((a || b) = c) , d) , e)",
    "not a and b bitor c": "(Unary(! a) && (b | c))",
    "k<<<{1,2}, b>>>(x)": "KernelLaunch(k [InitList([1 2]) b] [x])",
    "get<T><< <n >> 1, b >> >()": "KernelLaunch(get<@T> [(n >> 1) b])",
    "(a + ... + 0)": "Fold(+ a 0)",
    "(f(a), ...)": "Fold(, Call(f [a]))",
    "f(g(a)...)": "Call(f [PackExpansion(Call(g [a]))])",
    "new (p) T *[n]": "New([p] ArrayOf(PointerTo(@T) n))",
    "delete[] a.p": "Delete(MemberAccess(a p) array)",
    r'"a\x41\n" R"(\n)" "é"': r"StringLiteral(b'aA\n\\n\xc3\xa9')",
    "[=, &a] __device__ (T) mutable {}": (
        "Lambda(= [Capture(a by_reference)] __device__ mutable"
        " FunctionOf(@auto [Parameter(@T)]) Compound())"
    ),
}

STATEMENTS = {
    "T * p;": "Declaration([Declarator(p PointerTo(@T))])",
    "a * p;": "ExprStatement((a * p))",
    "dim3 g(n);": "Declaration([Declarator(g @dim3 Initializer(( [n]))])",
    "dim3 g(int(n / 2));": (
        "Declaration([Declarator(g @dim3 Initializer(( [Construct(@int [(n / 2)])]))])"
    ),
    "T g(U);": "Declaration([Declarator(g FunctionOf(@T [Parameter(@U)]))])",
    "T (*a)[16];": "Declaration([Declarator(a PointerTo(ArrayOf(@T 16)))])",
    "T(a).f();": "ExprStatement(Call(MemberAccess(Construct(@T [a]) f)))",
    "int *a[2][3];": "Declaration([Declarator(a ArrayOf(ArrayOf(PointerTo(@int) 3) 2))])",
    "long unsigned const int T;": "Declaration([Declarator(T Qualified(@unsigned long const))])",
    "extern T __shared__ __align__(16) a[];": (
        "Declaration(__shared__ extern [Attribute(aligned [16])] [Declarator(a ArrayOf(@T))])"
    ),
    "int a = get<1, 2>(), b;": (
        "Declaration([Declarator(a @int Initializer(= [Call(get<1 2>)])) Declarator(b @int)])"
    ),
    "missing<int> v;": "Declaration([Declarator(v @missing<@int>)])",
    "if (a) if (b) x; else y;": "If(a If(b ExprStatement(x) ExprStatement(y)))",
    "if (a)\n#pragma unroll 2\nwhile (b); else;": "If(a For(b Empty() Unroll(2)) Empty())",
    "if (T * p = q) l: ;": (
        "If(Declaration([Declarator(p PointerTo(@T) Initializer(= [q]))])"
        " Compound([Label(l) Empty()]))"
    ),
    "switch (a) { case b ? 1 : 2: default: break; }": (
        "Switch(a Compound([Case(Conditional(b 1 2)) Case() Jump(break)]))"
    ),
    "for (auto &[a, b] : m);": (
        "RangeFor(Declaration([Declarator(ReferenceTo(@auto) [a b])]) m Empty())"
    ),
}

DECLARES = {
    "int a = get<1>(2), *b[3], c{1};": ("a", "b", "c"),
    "static T stream(&a);": ("stream",),
    "typedef void (*handler)(int code);": ("handler",),
    "typedef struct __align__(8) tag { int x; } A, *B;": ("tag", "A", "B"),
    "enum class E : int { one = f(1, 2), two };": ("E", "one", "two"),
    "template <class V, int N = (1 > 2)> Box<V> make(V v) { return {v}; }": ("make",),
    "template <> struct Box<int> final : Base<void(int)> {};": ("Box",),
    "template <class V> Box<V>::Box(V v) : a{v}, b(v) {}": ("Box",),
    "T &operator>>(T &a, int b);": ("operator>>",),
    "__global__ void __launch_bounds__(256) kernel() {}": ("kernel",),
    "using alias = Box<int>;": ("alias",),
    "using namespace std;": None,
    'extern "C" { int f(); }': None,
}


@pytest.mark.parametrize("source", EXPRESSIONS)
def test_expression(source):
    assert show(parse_expression(source, Names())) == EXPRESSIONS[source]


@pytest.mark.parametrize("source", STATEMENTS)
def test_statement(source):
    (function,) = top_level(f"void f() {{\n{source}\n}}")
    body = function.parse(Names()).declarators[0].body.parse(Names())
    assert show(body.statements.statements) == f"[{STATEMENTS[source]}]"


@pytest.mark.parametrize("source", DECLARES)
def test_declared_names_are_told_without_parsing(source):
    found, last = top_level(source + " int last;")
    assert (found.declares, last.declares) == (DECLARES[source], ("last",))


def test_special_members():
    (class_,) = top_level("struct T { T(U) : a(1) {} ~T(); operator U *() const; T *p; int : 3; };")
    members = class_.parse(Names()).base.members
    assert [show(member.parse(Names()).declarators[0].type) for member in members] == [
        "FunctionOf([Parameter(@U)])",
        "FunctionOf()",
        "FunctionOf(PointerTo(@U) const)",
        "PointerTo(@T)",
        "@int",
    ]


def test_an_expression_spans_its_source():
    product = parse_expression("1 + (T)a[2] * -f(x)", Names()).right
    assert [product.left.span.text, product.right.span.text] == ["(T)a[2]", "-f(x)"]
