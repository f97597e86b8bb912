"""Whatever the source, a compile gives a module or diagnostics.

BGC_MUTANTS=5000 runs more mutants.
"""

import os
import random
import re
from pathlib import Path

import numpy as np
import pytest

import bgc
from bgc.diagnostics import CompileError
from bgc.frontend import compile_source

SAMPLES = sorted((Path(__file__).parents[1] / "conformance").rglob("*.cu"))
MUTANTS = int(os.environ.get("BGC_MUTANTS", "60"))
WORDS = """template typename operator struct enum union typedef using auto void const static extern
    constexpr sizeof new delete this return case goto __global__ __shared__ __device__ nullptr 0 1.5
    < > :: ... * & && = ? : , ; . -> ~ () [] {} "s" """
BRACKETS = set("()[]{}\"'#")


def mutant(seed):
    """A conformance case with a few tokens dropped, changed or added, or else cut short."""
    rng = random.Random(seed)
    text = re.sub(r"//.*", "", rng.choice(SAMPLES).read_text())
    if seed % 10 == 0:
        return text[: rng.randrange(len(text))]
    tokens = re.findall(r"#include.*|\w+|\s+|.", text)
    # Unbalanced brackets stop a compile early, so most mutants keep theirs.
    places = [
        i for i, t in enumerate(tokens) if t.strip() and (seed % 10 == 1 or t[0] not in BRACKETS)
    ]
    names = [token for token in tokens if token.isidentifier()]
    for place in rng.sample(places, rng.randint(1, 6)):
        word = rng.choice(rng.choice([WORDS.split(), names]))
        tokens[place] = rng.choice([" ", f" {word} ", f" {word} ", f"{tokens[place]} {word} "])
    return "".join(tokens)


def test_mutants():
    for seed in range(MUTANTS):
        try:
            compile_source(mutant(seed))
        except CompileError as error:
            assert all(diagnostic.line for diagnostic in error.diagnostics), (seed, str(error))
            assert "error[" in str(error)
        except Exception as error:
            error.add_note(f"for mutant({seed})")
            raise


def in_kernel(body):
    return f"template <class T> struct B {{}};\n__global__ void k(int *p, int x) {{ {body} }}"


DEEP = {
    "parentheses": lambda n: in_kernel(f"*p = {'(' * n}x{')' * n};"),
    "blocks": lambda n: in_kernel("{" * n + "}" * n),
    "ifs": lambda n: in_kernel("if (x) " * n + "*p = 1;"),
    "assignments": lambda n: in_kernel("x = " * n + "1;"),
    "conditionals": lambda n: in_kernel(f"*p = {'x ? ' * n}1{' : 0' * n};"),
    "pointers": lambda n: in_kernel(f"int {'*' * n}q;"),
    "templates": lambda n: in_kernel(f"{'B<' * n}int{'>' * n} *q;"),
    "macros": lambda n: "#define F(a) a\n" + in_kernel(f"*p = {'F(' * n}x{')' * n};"),
    "namespaces": lambda n: "namespace a {" * n + "}" * n,
    "sums": lambda n: in_kernel(f"*p = x{' + x' * 10 * n};"),
    "negations": lambda n: in_kernel(f"*p = {'!' * n}x;"),
}


@pytest.mark.parametrize("shape", DEEP)
def test_nesting_works_below_the_limit_and_is_refused_above(shape):
    compile_source(DEEP[shape](200))
    with pytest.raises(CompileError) as caught:
        compile_source(DEEP[shape](3000))
    assert caught.value.diagnostics[0].code == "source-limit"


def test_a_long_switch_that_falls_through_runs_on_every_backend(backend):
    cases = "".join(f"case {i}: x += {i}; {'break;' * (i % 150 == 0)}" for i in range(301))
    out = np.zeros(1, np.int32)
    bgc.compile(in_kernel(f"switch (x) {{ {cases} }} *p = x;"), backend=backend)["k"][1, 1](out, 7)
    assert out[0] == 7 + sum(range(7, 151))


def test_a_long_chain_of_else_if():
    chain = " else ".join(f"if (x == {i}) *p = {i};" for i in range(1000))
    assert compile_source(in_kernel(chain)).kernels
