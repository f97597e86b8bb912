"""Whole CUDA programs, in this process."""

import io

import bgc
from bgc.program import Streams, run_program


def run_cuda(source, backend="reference", **settings):
    """The program's stdout. It must exit with 0."""
    __tracebackhide__ = True
    return _run(source, backend, **settings)[0]


def run_with_shaders(source, **options):
    """The number that a program prints on wgpu, and the bound shader of each launch."""
    printed, result = _run(source, "wgpu", **options)
    return int(printed), [each.bound for each in result.launches]


def _run(source, backend, *, stdin="", args=(), **options):
    __tracebackhide__ = True
    module = bgc.compile(source, backend=backend, **options)
    stdout, stderr = bytearray(), bytearray()
    streams = Streams(stdout.extend, stderr.extend, io.BytesIO(stdin.encode()).readline)
    result = run_program(module.ir, module.options, argv=["a.out", *args], streams=streams)
    complaints = "\n".join([stderr.decode(errors="replace"), *map(str, result.findings)])
    assert result.status == 0, f"exit status {result.status}\n{complaints}"
    return stdout.decode(), result
