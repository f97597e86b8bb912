"""C++ that uses nothing of a GPU prints what it prints under g++."""

from functools import cache
from pathlib import Path

import pytest

from support.programs import run_cuda

HERE = Path(__file__).parent
AS_PLAIN_CPP = ("-D__global__=", "-D__device__=", "-D__host__=", "-include", "stdio.h")


def each_in(pattern):
    return pytest.mark.parametrize("path", sorted(HERE.glob(pattern)), ids=lambda path: path.stem)


@each_in("programs/*.cpp")
def test_program(path, gxx):
    source = path.read_text()
    assert run_cuda(source) == gxx.run(source)


@cache
def printed_on_the_host(path, gxx):
    return gxx.run(path.read_text() + "int main() { test(); }", *AS_PLAIN_CPP)


@each_in("kernels/*.cu")
def test_kernel(path, gxx, backend):
    source = path.read_text() + "int main() { test<<<1, 1>>>(); cudaDeviceSynchronize(); }"
    assert run_cuda(source, backend) == printed_on_the_host(path, gxx)
