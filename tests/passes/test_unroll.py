import pytest

from bgc import ir
from bgc.passes.building import size
from bgc.passes.unroll import MAX_GROWTH
from passes.helpers import body_text, local_aggregates, nodes, optimized


def unrolled(statements):
    return optimized(f"__global__ void k(int *p, int n) {{\n{statements}\n}}")


@pytest.mark.parametrize(
    ("head", "indices"),
    [
        ("int i = 1; i <= 3; ++i", [1, 2, 3]),
        ("unsigned i = blockDim.x / 8; i > 0; i >>= 1", [8, 4, 2, 1]),
        ("int i = 9, j = 3; i > j; i -= 2, ++j", [9, 7]),
        ("int i = 5; i < 5; ++i", []),
    ],
)
def test_counted_loops_disappear(head, indices):
    offsets = nodes(unrolled(f"for ({head}) p[i] = n;"), ir.Offset)
    assert [offset.index.value for offset in offsets] == indices


@pytest.mark.parametrize(
    ("loop", "indices"),
    [
        (
            "int i = 11; while (i > 1) { int half = (i + 1) / 2; p[i] = n; i = half; }",
            [11, 6, 3, 2],
        ),
        ("for (int i = 1, j = 2; i < 6;) { p[i] = n; int t = i + j; i = j; j = t; }", [1, 2, 3, 5]),
        ("int i = 7; do p[i] = n; while (++i < 9);", [7, 8]),
        ("int i = 7; do p[i] = n; while (++i < 3);", [7]),
        ("int i = 1; do { if (i == 2) continue; p[i] = n; } while (++i < 4);", [1, 3]),
    ],
)
def test_loops_are_counted_through_temporaries_and_tests_at_the_end(loop, indices):
    assert [offset.index.value for offset in nodes(unrolled(loop), ir.Offset)] == indices


@pytest.mark.parametrize(
    "body", ["int t = i + 1; if (*p) t = i; i = t;", "int t = i + 1; if (*p) continue; i = t;"]
)
def test_a_count_that_depends_on_data_stays_a_loop(body):
    assert nodes(unrolled(f"int i = 0; while (i < 3) {{ p[1]++; {body} }}"), ir.Loop)


def test_continue_and_break_are_kept_in_meaning():
    function = unrolled(
        "for (int i = 1; i < 9; ++i) { if (i == 2) continue; if (i == 4) break; p[i] = n; }"
    )
    assert body_text(function) == ["p[1] = n", "p[3] = n"]


def test_an_inner_bound_may_depend_on_an_outer_counter():
    function = unrolled("for (int i = 0; i < 4; ++i) for (int j = 0; j < i; ++j) p[4 * i + j] = n;")
    assert len(nodes(function, ir.Store)) == 6
    assert not nodes(function, ir.Loop)


@pytest.mark.parametrize(
    ("pragma", "count", "loops"),
    [
        ("", 100, 1),
        ("#pragma unroll", 100, 0),
        ("#pragma unroll 1", 2, 1),
        ("#pragma unroll", 10**6, 1),
    ],
)
def test_a_pragma_is_honoured_up_to_the_limit(pragma, count, loops):
    function = unrolled(f"{pragma}\nfor (int i = 0; i < {count}; ++i) p[i] = n;")
    assert len(nodes(function, ir.Loop)) == loops


def test_a_count_gives_a_main_loop_and_one_for_the_rest():
    function = unrolled("#pragma unroll 4\nfor (int i = 0; i < n; ++i) p[i] = n;")
    assert [len(nodes(loop, ir.Deref)) for loop in nodes(function, ir.Loop)] == [4, 1]


def test_loops_over_a_local_array_put_it_in_registers():
    function = unrolled("""
        int sums[8][8] = {};
        for (int k = 0; k < n; ++k)
          for (int i = 0; i < 8; ++i) for (int j = 0; j < 8; ++j) sums[i][j] += p[k + i] * p[k + j];
        for (int i = 0; i < 64; ++i) p[i] = sums[i / 8][i % 8];""")
    assert not local_aggregates(function)
    assert len(nodes(function, ir.Loop)) == 1


def test_growth_is_bounded_however_loops_nest():
    nest = "".join(f"#pragma unroll\nfor (int {i} = 0; {i} < 16; ++{i})\n" for i in "abcdef")
    assert size(unrolled(f"{nest} p[a + b + c + d + e + f] += n;").body) < MAX_GROWTH
