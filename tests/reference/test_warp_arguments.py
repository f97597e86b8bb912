"""Warnings for what a shuffle or a WMMA call is given."""

import pytest

from reference.kernels import program
from wasm.programs import run

HEADERS = """#include <cooperative_groups.h>
#include <mma.h>
namespace cg = cooperative_groups;
using namespace nvcuda::wmma;"""


def warnings(body, **shape):
    result = run(program(body, helpers=HEADERS, **shape), check=True)[1]
    assert result.status == 0, "\n".join(map(str, result.findings))
    return result.findings


def reduction(start, step, type_="int"):
    return f"{type_} v = t; for (int d = {start}; d > 0; d /= 2) {{ {step} }} a[t] = v;"


TOO_FAR = {
    "a constant": "a[t] = __shfl_up_sync(~0u, t, 32);",
    "a constant expression": "a[t] = __shfl_xor_sync(~0u, t, 1 << 5);",
    "an old form": "a[t] = __shfl_down(t, 32);",
    "a loop from 32": reduction(32, "v += __shfl_down_sync(~0u, v, d);", "float"),
    "a loop from half the block": reduction("blockDim.x / 2", "v = __shfl_xor_sync(~0u, v, d) + v;"),
    "through a local": reduction("warpSize", "double other = __shfl_down_sync(~0u, v, d); v += other;", "double"),
    "an element": "int v[2] = {t, t}; for (int d = 32; d; d >>= 1) v[1] += __shfl_xor_sync(~0u, v[1], d); a[t] = v[1];",
    "a tile": reduction(32, "v += cg::tiled_partition<32>(cg::this_thread_block()).shfl_down(v, d);"),
}  # fmt: skip

HARMLESS = {
    "a loop from 16": reduction(16, "v += __shfl_down_sync(~0u, v, d);"),
    "a maximum": reduction(32, "v = max(v, __shfl_xor_sync(~0u, v, d));"),
    "a guard on the distance": reduction(32, "if (d < 32) v += __shfl_down_sync(~0u, v, d);"),
    "a scan that tests the lane": reduction(32, "int n = __shfl_up_sync(~0u, v, d); if (t % 32 >= d) v += n;"),
    "a scan that chooses": reduction(32, "int n = __shfl_up_sync(~0u, v, d); v += t % 32 >= d ? n : 0;"),
    "a scan that clears": reduction(32, "int n = __shfl_up_sync(~0u, v, d); n *= t % 32 >= d; v += n;"),
    "code for wider warps": "int v = t; if (warpSize > 32) v += __shfl_down_sync(~0u, v, 32); a[t] = v;",
    "a source lane, which wraps": "a[t] = __shfl_sync(~0u, t, 33);",
    "a mask of all ones": "a[t] = __shfl_xor_sync(~0u, t, -1);",
}  # fmt: skip


@pytest.mark.parametrize("body", TOO_FAR.values(), ids=TOO_FAR)
def test_a_shuffle_past_the_warp(body):
    (warning,) = warnings(body)
    assert (warning.code, warning.severity) == ("shuffle-distance", "warning")
    assert "shfl" in warning.span.text
    assert "32 lanes away" in warning.message and "its own value" in warning.message


@pytest.mark.parametrize("body", HARMLESS.values(), ids=HARMLESS)
def test_a_shuffle_that_does_no_harm(body):
    assert warnings(body) == []


def test_a_shuffle_past_the_warp_keeps_the_hardwares_answer():
    stdout, result = run(program("a[t] = __shfl_down_sync(~0u, t, 34);", shown=2))
    assert stdout == "2 3 "
    assert "it acts as 2" in result.findings[0].message


LOAD = "fragment<matrix_a, 16, 16, 16, {0}, row_major> f; load_matrix_sync(f, ({0} *)a + {1}, 32);"
STORE = """fragment<accumulator, 16, 16, 16, int> f; fill_fragment(f, 1);
    store_matrix_sync(a + {}, f, 16, mem_row_major);"""


@pytest.mark.parametrize(
    ("body", "byte"),
    [(LOAD.format("half", 1), 2), (LOAD.format("half", 4), 8), (STORE.format(9), 36)],
)
def test_a_misaligned_matrix(body, byte):
    (warning,) = warnings(body, block=32)
    assert (warning.code, warning.severity) == ("misaligned", "warning")
    assert f"starts at byte {byte} of `a`" in warning.message
    assert "_matrix_sync(" in warning.span.text


@pytest.mark.parametrize(
    "body", [LOAD.format("half", 16), LOAD.format("signed char", 16), STORE.format(8)]
)
def test_an_aligned_matrix(body):
    assert warnings(body, block=32) == []
