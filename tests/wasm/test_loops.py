"""What is taken out of a host loop must not change what the loop does."""

import pytest

import bgc
from bgc import ir
from bgc.analysis.effects import callees
from bgc.wasm.host_bodies import host_body
from wasm.programs import only_finding, run

SPAN = """struct Span { int *items; int count; int &operator[](int i) { return items[i]; } };
struct Holder { Span *span; };
int data[8] = {1, 2, 3, 4, 5, 6, 7, 8};
"""


def program(parameters, body, arguments):
    return f"""{SPAN} int f({parameters}) {{ int sum = 0; {body} return sum; }}
    int main() {{ Span s{{data, 8}}; Holder h{{&s}}; printf("%d", f({arguments})); }}"""


LOOP = "for (int i = 0; i < s.count; i++)"
CASES = {
    "nothing changes": ("Span &s", f"{LOOP} sum += s[i];", "s", 36),
    "the size, through a pointer": ("Span &s, int *p", f"{LOOP} sum += s[i], --*p;", "s, &s.count", 10),
    "the size, through bytes": ("Span &s, char *p", f"{LOOP} sum += s[i], *p = 3;", "s, (char *)&s.count", 6),
    "the pointer": ("Span &s, int **p", f"{LOOP} sum += s[0], ++*p;", "s, &s.items", 36),
    "the whole object": ("Span &s, Span *p", f"{LOOP} sum += s[i], *p = {{data + 4, 3}};", "s, &s", 14),
    "an object in another": ("Holder *h", "for (int i = 0; i < 8; i++) sum += h->span->items[i];", "&h", 36),
    "a null that is not used": ("Span *s", "for (int i = 0; i < 8; i++) sum += s ? s->items[i] : 2;", "0", 16),
}  # fmt: skip


@pytest.mark.parametrize("name", CASES)
def test_a_loop_sees_the_current_members_of_an_object(name):
    *parts, expected = CASES[name]
    stdout, result = run(program(*parts))
    assert (stdout, result.findings) == (str(expected), [])


def test_a_pointer_made_in_a_loop_keeps_its_bounds():
    body = f"{LOOP} {{ int *next = s.items + i; sum += next[1]; }} // <--\n"
    source = program("Span &s", body, "s")
    stdout, result = run(source)
    assert "`data[8]`" in only_finding(source, result, "out-of-bounds").message
    assert stdout == "35"


@pytest.mark.parametrize("call", ["drop(p, i)", "outer(p, i)", "(*chosen)(p, i)"])
def test_a_loop_sees_what_its_calls_free(call):
    source = f"""void drop(int *p, int i) {{ for (int n = 0; n < 99; n++) {{
            if (i == 2 && n == 7) free(p);
            if (i > 99) p[n] = p[n + 1] * p[n + 2] + p[n + 3] * p[n + 4] + p[n + 5] * p[n + 6];
        }} }}
        void outer(int *p, int i) {{ drop(p, i); }}
        void (*chosen)(int *, int) = drop;
        int main() {{
            int *p = (int *)malloc(40);
            for (int i = 0; i < 5; i++) {{ p[i] = rand(); {call}; }} // <--
        }}"""
    only_finding(source, run(source)[1], "use-after-free")


def test_a_masked_index_is_checked_unless_the_mask_fits():
    source = """int a[8];
        int main(int argc, char **) { a[(argc + 7) & 7] = 1; return a[(argc + 7) & 15]; } // <--"""
    assert "`a[8]`" in only_finding(source, run(source)[1], "out-of-bounds").message


COMPLEX = """struct Z {
    int re, im;
    Z(int r, int i) : re(r), im(i) {}
    Z operator*(const Z &o) const { return Z(re * o.re - im * o.im, re * o.im + im * o.re); }
    Z &operator*=(const Z &o) {
        re = re * o.re - im * o.im;
        im = re * o.im + im * o.re + (o.re - o.im) * (re - im);
        return *this;
    }
    Z scaled(const int *by, int at) const { return Z(re * by[at], im * re + im * im); } // <--
};
"""
TWO_LOOPS = """int main() {
    int by[4] = {1, -1, 2, -2};
    Z z(0, 0);
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < %d; j++) { Z w(i, j); w = w * w; w *= w; z = w.scaled(by, j); }
    printf("%%d %%d", z.re, z.im);
}"""


def test_arithmetic_on_objects_in_loops_makes_no_calls_and_keeps_its_aliases(gxx):
    source = "#include <stdio.h>\n" + COMPLEX + TWO_LOOPS % 4
    assert run(source)[0] == gxx.run(source)
    (main,) = (each for each in bgc.compile(source).ir.functions if each.name == "main")
    loops = tuple(each for each in host_body(main, True) if isinstance(each, ir.Loop | ir.Block))
    assert loops
    assert not list(callees(loops))


def test_a_method_in_a_loop_keeps_its_bounds_and_its_line():
    source = COMPLEX + TWO_LOOPS % 5
    assert "`by[4]`" in only_finding(source, run(source)[1], "out-of-bounds").message
