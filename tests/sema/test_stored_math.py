"""The math library's IR on disk must give the module that its source gives."""

import subprocess
import sys

import pytest

from bgc import disk, ir
from bgc.diagnostics import NOWHERE, SourceFile, Span
from bgc.frontend.sema import stored_math

# Prints how many math functions were analysed, and then all that the module says.
COMPILING = """
import sys
from bgc.frontend import compile_source
from bgc.frontend.sema import bodies
from bgc.ir import text, walk
names, compile_body = [], bodies._compile
bodies._compile = lambda unit, f, *rest: names.append(f.name) or compile_body(unit, f, *rest)
module = compile_source(sys.argv[1])
print(sum(name.startswith("__bgc_math::") for name in names))
print(text.format_module(module))
spans = [node.span for each in module.functions for node in walk.descendants(*each.body or ())]
print(spans, len({span.file for span in spans}))
"""
UNARY = "exp log log1p sin cos tan asin atan sinh tanh cbrt erf erfc lgamma tgamma round"


def program(names):
    calls = " + ".join(f"{name}(x[0]) + {name}f(x[1])" for name in names.split())
    return f"""__global__ void secret(double *x) {{ x[0] = {calls} + powf(x[0], x[1]); }}
        int main(int n, char **) {{ double x[] = {{n * .5, n * .25}}; printf("%a", {calls}); }}"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    return tmp_path / "bgc"


def in_new_process(source):
    done = subprocess.run([sys.executable, "-c", COMPILING, source], capture_output=True, text=True)
    assert not done.returncode, done.stderr
    analysed, module = done.stdout.split("\n", 1)
    return int(analysed), module


def test_a_second_process_analyses_none_and_gets_the_same_module(folder):
    analysed, module = in_new_process(program(UNARY))
    assert analysed > 100
    assert in_new_process(program(UNARY)) == (0, module)
    assert b"secret" not in next(folder.iterdir()).read_bytes()


def test_new_functions_share_their_helpers_with_stored_ones(folder, monkeypatch):
    source = program("tanh cos log")
    with monkeypatch.context() as patch:
        patch.setenv("BGC_CACHE", "wasm=0")
        everything, module = in_new_process(source)
    assert not folder.exists()
    in_new_process(program("exp sin"))
    analysed, mixed = in_new_process(source)
    assert 0 < analysed < everything
    assert mixed == module
    assert in_new_process(source) == (0, module)


def test_a_damaged_file_is_replaced(folder):
    first = in_new_process(program("exp"))
    (file,) = folder.iterdir()
    file.write_bytes(file.read_bytes()[:-9] + b"x" * 9)
    assert in_new_process(program("exp")) == first
    assert in_new_process(program("exp"))[0] == 0


def test_what_reaches_outside_the_math_is_not_stored(monkeypatch):
    def function(*body, span=NOWHERE):
        return ir.Function("f", ir.Side.HOST, (), ir.I32, span, body)

    def calling(callee):
        return function(ir.Call(NOWHERE, None, callee, ()))

    place = ir.Var(ir.I32, NOWHERE, ir.Variable("errno", ir.I32, space=ir.Space.HOST))
    plain, stateful = function(), function(ir.Return(NOWHERE, ir.Load(ir.I32, NOWHERE, place)))
    recursive = function()
    recursive.body = calling(recursive).body
    functions = {
        "plain": plain,
        "calls plain": calling(plain),
        "recursive": recursive,
        "stateful": stateful,
        "calls stateful": calling(stateful),
        "calls a stranger": calling(function()),
        "a user's": function(span=Span(SourceFile("a.cu", ""), 0, 0)),
    }
    stored = {}
    monkeypatch.setattr(stored_math, "_pickles", lambda: stored)
    monkeypatch.setattr(disk, "write", lambda *_: None)
    stored_math.save({key: (each,) for key, each in functions.items()})
    assert stored.keys() == {"plain", "calls plain", "recursive"}
    (loaded,) = stored_math.load("recursive", None)
    assert loaded.body[0].function is loaded
