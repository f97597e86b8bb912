"""Programs that are expected to go wrong, at the line marked `// <--`."""

import io

import bgc
from bgc.program import Streams, run_program


def run(source, **options):
    """The program's stdout, and its result."""
    module = bgc.compile(source, backend="reference", **options)
    stdout = bytearray()
    streams = Streams(stdout.extend, bytearray().extend, io.BytesIO().readline)
    result = run_program(module.ir, module.options, argv=["a.out"], streams=streams)
    return stdout.decode(), result


def only_finding(source, result, code, severity="error"):
    __tracebackhide__ = True
    marked = [number for number, line in enumerate(source.splitlines(), 1) if "// <--" in line]
    shown = "\n".join(map(str, result.findings))
    assert [(each.code, each.severity) for each in result.findings] == [(code, severity)], shown
    assert result.findings[0].line in marked, shown
    return result.findings[0]
