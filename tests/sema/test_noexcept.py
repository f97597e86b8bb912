"""An exception that must not leave a function ends the program where g++ ends it."""

import pytest

import bgc
from bgc.program import Streams, run_program

PROGRAM = """
#include <cstdio>
#include <cstdlib>
struct Loud { int id; ~Loud() { printf("-%%d ", id); } };
void fail() { Loud inner{1}; throw 7; }
%s
int main() {
    try { Loud outer{2}; f(); } catch (int) { printf("caught"); }
}
"""
# A handler for `abort` lets g++'s program flush its output and say how it ended.
ON_ABORT = """
#include <csignal>
auto installed = signal(SIGABRT, [](int) { printf("abort"), fflush(stdout), _Exit(0); });
"""
TEMPLATE = "template <int N> void g() noexcept(N > 1) { fail(); }"


def run(definition):
    module, printed = bgc.compile(PROGRAM % definition), bytearray()
    result = run_program(
        module.ir, module.options, argv=["a"], streams=Streams(printed.extend, len)
    )
    return printed.decode(), result.stopped


@pytest.mark.parametrize(
    "definition",
    [
        "void f() noexcept { Loud own{3}; fail(); }",
        "int f() throw() { return fail(), 1; }",
        "void f() noexcept(false) { Loud own{3}; fail(); }",
        "void f() noexcept { try { Loud own{3}; fail(); } catch (int) {} }",
        "auto f = []() noexcept { fail(); };",
        "struct f { f() noexcept : n((fail(), 1)) {} int n; };",
        "struct f { ~f() { fail(); } };",
        TEMPLATE + "void f() { g<1>(); }",
        TEMPLATE + "void f() { g<2>(); }",
    ],
)
def test_ends_as_under_gxx(definition, gxx):
    printed, stopped = run(definition)
    assert printed + (stopped.code if stopped else "") == gxx.run(PROGRAM % definition + ON_ABORT)


@pytest.mark.parametrize(
    "definition",
    [
        "struct f { ~f() noexcept(false) { fail(); } };",
        "void f() noexcept(noexcept(fail())) { fail(); }",
    ],
)
def test_what_bgc_cannot_follow_stops_the_program(definition):
    _, stopped = run(definition)
    assert "does not support an exception" in stopped.message


def test_an_exception_that_no_handler_takes_aborts():
    _, stopped = run("void f() { throw 1.5; }")
    assert stopped.code == "abort"
