"""C++ that needs no GPU prints what it prints under g++."""

from pathlib import Path

import pytest

from support.programs import run_cuda

PROGRAMS = sorted(Path(__file__).with_name("programs").glob("*.cpp"))


@pytest.mark.parametrize("path", PROGRAMS, ids=lambda path: path.stem)
def test_prints_what_gxx_prints(path, gxx):
    source = path.read_text()
    assert run_cuda(source) == gxx.run(source, "-w")
