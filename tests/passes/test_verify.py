"""Each test breaks the IR of a sound kernel in one way."""

import dataclasses

import pytest

from bgc import ir
from bgc.frontend import compile_source
from bgc.ir.verify import InvalidIR, verified, verify, verify_function
from bgc.ir.walk import replace, rewrite
from passes.helpers import kernel, nodes

SOURCE = """
__device__ int total;
__device__ int twice(int x) { return 2 * x; }
__global__ void k(int *out, int n) {
  int sum = 0;
  for (int i = 0; i < n; ++i) { if (i == 5) break; sum += out[i]; }
  total = twice(sum);
}
"""


def changed(kind, change):
    def apply(function):
        return tuple(
            rewrite(each, lambda node: change(node) if isinstance(node, kind) else node)
            for each in function.body
        )

    return apply


def first(function, kind):
    return nodes(function, kind)[0]


BREAKAGES = {
    "not in scope": lambda f: f.body[1:],
    "declared twice": lambda f: (f.body[0], *f.body),
    "inside what it leaves": lambda f: (*f.body, first(f, ir.Break)),
    "the arguments must be": lambda f: (replace(first(f, ir.Call), arguments=()),),
    "the result must be": lambda f: (ir.Return(f.span, first(f, ir.Const)),),
    "a condition must be": lambda f: (ir.If(f.span, first(f, ir.Const), ()),),
    "Const cannot": changed(ir.Const, lambda node: replace(node, value=2**40)),
    "Binary cannot": changed(ir.Binary, lambda node: replace(node, op="&&")),
    "Deref cannot": changed(ir.Deref, lambda node: replace(node, type=ir.F32)),
    "a place and a value": changed(ir.Offset, lambda node: replace(node, index=node.index.place)),
}


@pytest.mark.parametrize("rule", BREAKAGES)
def test_a_broken_rule_is_named(rule):
    function = kernel(SOURCE)
    verify_function(function)
    with pytest.raises(InvalidIR, match=rule):
        verify_function(dataclasses.replace(function, body=BREAKAGES[rule](function)))


def test_a_function_may_not_run_off_its_end():
    twice = first(kernel(SOURCE), ir.Call).function
    with pytest.raises(InvalidIR, match="runs off its end"):
        verify_function(dataclasses.replace(twice, body=()))


def test_a_module_must_list_what_it_uses():
    module = compile_source(SOURCE)
    verify(module)
    with pytest.raises(InvalidIR, match="lacks 'total'"):
        verify(dataclasses.replace(module, globals=[]))
    with pytest.raises(InvalidIR, match="lacks twice"):
        verify(dataclasses.replace(module, functions=module.kernels))


def test_passes_are_verified_in_the_tests():
    @verified
    def drop_first(function):
        return dataclasses.replace(function, body=function.body[1:])

    with pytest.raises(InvalidIR, match="after drop_first: sum is not in scope"):
        drop_first(kernel(SOURCE))
