import itertools
import random

import numpy as np
import pytest

from bgc import ir
from bgc.analysis.ranges import Assumptions, analyze_ranges
from bgc.passes import narrow_integers, simplify
from bgc.passes.building import with_body
from passes.helpers import body_text, kernel, nodes

BLOCK, GRID = (16, 16, 1), (7, 7, 1)
INT = (ir.I32.min, ir.I32.max)


def launched(statements, **values):
    function = kernel(f"""
        __global__ void k(int *p, const int *q, int n, size_t m) {{
          int tx = threadIdx.x, ty = threadIdx.y;
          int row = blockIdx.y * 16 + ty, col = blockIdx.x * 16 + tx;
          {statements}
        }}""")
    known = {each: values[each.name] for each in function.parameters if each.name in values}
    return function, Assumptions(BLOCK, GRID, known)


@pytest.mark.parametrize(
    ("statements", "expected"),
    [
        ("p[ty * 16 + tx] = 0;", (0, 255)),
        ("p[row * n + col] = 0;", (0, 111 * 101)),
        ("if (row < n && col < n) p[row * n + col] = 0;", (0, 9999)),
        ("if (row >= n || col >= n) return; p[row * n + col] = 0;", (0, 9999)),
        ("bool inside = col < n; if (inside) p[col] = 0;", (0, 99)),
        ("bool live = true; if (col >= n) live = false; if (live) p[col] = 0;", (0, 99)),
        ("int x = blockIdx.x * 16 + threadIdx.x - 1; if (x >= 0) p[x] = 0;", (0, 110)),
        ("unsigned x = col - 1; if (x < n) p[x] = 0;", (0, 99)),
        ("int x = q[0]; if (x < 0) x = 0; if (x >= n) x = n - 1; p[x] = 0;", (0, 99)),
        ("p[min(max(q[0], 2), n)] = 0;", (2, 100)),
        ("if (tx % 8 == 0) p[tx + 4] = 0;", (4, 12)),
        ("if ((tx & 3) != 1) return; p[tx] = 0;", (1, 13)),
        ("if ((tx - 9) % 4 == 0) p[tx] = 0;", (1, 13)),
        ("if ((tx & 5) == 0) p[tx] = 0;", (0, 15)),
        ("if (tx % 8 != 0) p[tx] = 0;", (0, 15)),
        ("if ((char)(col * 8 % 512) == 0) p[col] = 0;", (0, 111)),
        ("p[(unsigned)q[0] % n / 10 + (q[1] & 3)] = 0;", (0, 12)),
        (
            "for (int t = 0; t < 7; ++t) if (t * 16 + tx < n) p[ty * n + t * 16 + tx] = 0;",
            (0, 1599),
        ),
        ("for (int k = 0, at = tx; k < n; k += 10, at += 16) p[at] = 0;", (0, 159)),
        ("for (int s = 8; s > 0; s /= 2) if (tx < s) p[tx + s] = 0;", (1, 15)),
        ("for (int i = n - 1; i >= 0; --i) p[i] = 0;", (0, 99)),
        ("for (int t = 0; t < ceil(n / 16.0); ++t) p[t] = 0;", (0, 6)),
        ("int i = 0; for (; i < n; ++i) {} p[i] = 0;", (100, 100)),
        ("for (int i = 0; i + 4 <= n; i += 4) p[i + 3] = 0;", (3, 99)),
        ("for (int i = tx, end = tx + n; i != end; i += 4) p[i] = 0;", (0, 111)),
        ("for (int i = n; i != 0; i -= 2) p[i] = 0;", (2, 100)),
        ("for (int i = 0; i != n; i += 3) p[i] = 0;", INT),
        ("for (int i = col; i != n; i++) p[i] = 0;", INT),
        ("int i = 0; do p[i] = 0; while (++i < n);", (0, 99)),
        ("int i = 0; long left = n; do p[i] = 0, i++; while (--left != 0);", (0, 99)),
        ("int i = 0, left = col; do p[i] = 0, i++; while (--left);", INT),
        ("int i = 0, left = n; do p[i] = 0, i++; while (left -= 3);", INT),
        ("int i = col; do p[i] = 0; while (++i < n);", INT),
        ("for (int i = 0;;) { p[i] = 0; i++; if (q[0]) continue; if (i >= n) break; }", INT),
        ("for (int i = 0, at = 0; i < n; ++i, at ^= 1) p[at] = 0;", (0, 1)),
        ("for (int i = 0, at = 0; i < n; ++i) { p[at] = 0; if (q[i]) at = 256 - at; }", (0, 256)),
        ("for (int i = 0, at = 0; i < n; ++i) { p[at] = 0; at = (at + 1) % 4; }", (0, 3)),
        ("for (int a = 2, b = 7; q[0];) { p[a] = 0; int t = a; a = b; b = t; }", (2, 7)),
        ("for (int a = 0, b = 1; q[0];) { p[a] = 0; int t = a + b; a = b; b = t; }", INT),
        ("for (int a = 0; q[0];) { p[a] = 0; int t = 1; if (q[1]) t = q[2]; a = t; }", INT),
        ("for (int a = 0; q[0];) { p[a] = 0; int t = 1, *u = &t; *u = q[2]; a = t; }", INT),
        (
            "for (int a = 2, b = 7; *q;) { int t = a; a = b; b = t; if (q[1]) break; p[a] = 0; }",
            (2, 7),
        ),
        (
            "for (int a = row << 20, end = a + n, b = 0; a < end; a++, b += 999) p[b] = 0;",
            (0, 98901),
        ),
        ("for (int i = tx, at = 0; i < n; i += 25, at++) p[at] = 0;", (0, 3)),
        ("p[2 * tx - (tx & 3) + 4] = 0;", (4, 31)),
        ("p[2 * tx - tx % 6] = 0;", (0, 27)),
        ("for (int s = 8; s > 0; s /= 2) p[2 * tx - (tx & (s - 1)) + s] = 0;", (1, 31)),
        ("for (int at = 0; at < n; at += 16) if (tx < min(16, n - at)) p[at + tx] = 0;", (0, 99)),
        # What must not be concluded.
        ("if (row < n || col < n) p[col] = 0;", (0, 111)),
        ("p[col * 100000000] = 0;", INT),
        ("int x = col; if (x < n) { x = q[0]; p[x] = 0; }", INT),
        ("int x = 0, *y = &x; *y = q[0]; p[x] = 0;", INT),
        ("int x = 0; for (int i = 0; i < n; ++i) { p[x] = 0; x = q[i]; }", INT),
        ("int x = 0; for (int i = 0; i < n; ++i) { x = q[i]; if (x) break; } p[x] = 0;", INT),
    ],
)
def test_the_range_of_an_index(statements, expected):
    function, assumptions = launched(statements, n=100)
    (store,) = (
        each.place.pointer
        for each in nodes(function, ir.Store)
        if isinstance(getattr(each.place, "pointer", None), ir.Offset)
    )
    assert analyze_ranges(function, assumptions).range(store.index) == expected


@pytest.mark.parametrize(
    ("loop", "ends"),
    [
        ("for (int i = 0; i < n; ++i) {}", True),
        ("for (int i = q[0]; i < q[1]; ++i) { if (p[i]) continue; }", True),
        ("for (unsigned s = n; s; s >>= 1) {}", True),
        ("for (int s = 1; s < blockDim.x; s *= 2) {}", True),
        ("int left = 8; do p[0]++; while (--left);", True),
        ("int left = n; do p[0]++; while (--left);", False),
        ("for (int i = 0; i <= n; ++i) {}", False),
        ("for (int i = 0; i < n; i += 2) {}", False),
        ("for (int s = 0; s < 8; s *= 2) {}", False),
        ("for (int s = -8; s < 0; s >>= 1) {}", False),
        ("for (unsigned i = 9; i >= 0; --i) {}", False),
        ("for (unsigned char i = 0; i < 300; ++i) {}", False),
        ("for (int i = 0; i < 9; i += q[0]) {}", False),
        ("for (int i = 0; i < 9; ++i) { if (*p) i = 0; }", False),
        ("int i = 0; while (i < 9) { if (*p) continue; ++i; }", False),
        ("int d = 1; for (int i = 0; i < 9 && d > 0 && d < 2; i += d - 1) {}", False),
    ],
)
def test_which_loops_are_proved_to_end(loop, ends):
    function, assumptions = launched(loop)
    assert analyze_ranges(function, assumptions).ends(nodes(function, ir.Loop)[0]) is ends


def test_a_loop_that_stands_twice_must_end_in_both_places():
    function, known = launched("int i = q[0]; while (i != 9) i += 2; i = 1;")
    *before, loop, reset = function.body
    twice = with_body(function, (*before, loop, reset, loop))
    assert not analyze_ranges(twice, known).ends(loop)


def search(test, middle, raised, lowered, first, last):
    """The source of a search, and each index that it can reach. None if it may never end."""
    source = f"""for (int a = {first}, b = {last}; {test};) {{
        int m = {middle}; p[m] = 0; if (*q) a = {raised}; else b = {lowered};
    }}"""
    middle, reached = middle.replace("/", "//"), set()

    def ends(a, b, depth):
        if not eval(test):
            return True
        reached.add(m := eval(middle))
        values = {"m": m}
        steps = (eval(raised, values), b), (a, eval(lowered, values))
        return depth > 0 and all(ends(*step, depth - 1) for step in steps)

    return source, reached if ends(first, last, 30) else None


def test_searches_against_every_path_through_them():
    tests = ["a < b", "a <= b", "b - a > 1", "a + 1 < b", "a != b", "a < b + 2"]
    middles = ["(a + b) / 2", "a + (b - a) / 2", "(a + b + 1) >> 1", "a + ((b - a) >> 1)", "b"]
    proved = 0
    for parts in itertools.product(tests, middles, ["m", "m + 1", "m + 2"], ["m", "m - 1"]):
        source, reached = search(*parts, 3, 3 + len("".join(parts)) % 9)
        function, known = launched(source)
        facts = analyze_ranges(function, known)
        if facts.ends(nodes(function, ir.Loop)[0]):
            proved += 1
            assert reached is not None, source
            possible = facts.range(nodes(function, ir.Offset)[0].index)
            assert all(each in possible for each in reached), source
    assert proved > 30


@pytest.mark.parametrize(
    "parts",
    [
        ("a < b", "a + (b - a) / 2", "m + 1", "m", 0, 100),
        ("a <= b", "(a + b) >> 1", "m + 1", "m - 1", 0, 99),
        ("b - a > 1", "(a + b) / 2", "m", "m", 0, 100),
    ],
)
def test_a_binary_search_ends_and_stays_in_its_table(parts):
    function, known = launched(search(*parts)[0])
    facts = analyze_ranges(function, known)
    assert facts.ends(nodes(function, ir.Loop)[0])
    assert facts.range(nodes(function, ir.Offset)[0].index).within(0, 99)


GRID_STRIDE = "for (size_t i = col; i < m; i += (size_t)gridDim.x * 16) p[i * 2 + m] = i / 3;"


def wide_operations(statements, **values):
    function = simplify(narrow_integers(*launched(statements, **values)))
    return [each for each in nodes(function, ir.Binary) if each.left.type in (ir.I64, ir.U64)]


def test_indices_that_fit_are_computed_in_32_bits():
    assert not wide_operations(GRID_STRIDE, m=10**9)


def test_indices_that_may_not_fit_stay_wide():
    assert {each.op for each in wide_operations(GRID_STRIDE, m=2**31)} == {"+"}
    assert {each.op for each in wide_operations(GRID_STRIDE)} >= {"<", "+", "*", "/"}


def test_a_low_word_needs_no_ranges():
    function = simplify(narrow_integers(*launched("*p = m * m + 1;")))
    assert body_text(function) == ["*p = i32(m) * i32(m) + 1"]


@pytest.mark.parametrize("op", ["/", "%"])
def test_quotients_and_remainders_of_neighbours_against_every_thread(op):
    choose, related = random.Random(op).choice, 0
    ty, tx = np.indices((16, 16))
    for _ in range(40):
        a, b, divisor = choose([0, 2, 4, 8, 12]), choose([-4, 4, 6, 64]), choose([1, 4, 6, 20, 64])
        starts = [60 + choose(range(4)) for _ in range(2)]
        stores = (f"p[({a} * tx + {b} * ty + {start}) {op} {divisor}] = 0;" for start in starts)
        function, known = launched("".join(stores))
        facts = analyze_ranges(function, known)
        indices = [each.index for each in nodes(function, ir.Offset)]
        values = [np.divmod(a * tx + b * ty + start, divisor)[op == "%"] for start in starts]
        for index, value in zip(indices, values, strict=True):
            assert facts.range(index).low <= value.min() <= value.max() <= facts.range(index).high
        gap = facts.form(indices[0]).minus(facts.form(indices[1]))
        if not gap.terms:
            related += starts[0] != starts[1]
            assert (values[0] - values[1] == gap.constant).all()
    assert related > 10


def test_masks_remainders_and_minima_against_every_thread():
    choose = random.Random(0).choice
    ty, tx = np.indices((16, 16))
    names = {"tx": tx, "ty": ty, "min": np.minimum}
    for _ in range(300):
        whole = choose(["tx", "tx + 5", "16 * ty + tx", "3 * tx + 40", "tx - 3"])
        other = choose(["3", "6", "7", "32", "ty", "ty + 1", "2 * ty + 1"])
        may_divide = other != "ty" and "-" not in whole
        part = f"(({whole}) {choose('&%' if may_divide else '&')} ({other}))"
        index = (
            f"{choose([1, 2, -1])} * ({whole}) - {choose([1, 2])} * {part} + {choose([other, 0])}"
        )
        least = f"min({choose([other, 9])}, {choose([40, 17])} - ({other})) + {choose([0, 1, -2])}"
        test = f"{choose([whole, part])} {choose(['<', '<=', '>', '>='])} {least}"
        for stored in (index, f"{whole} + {other}"):
            function, known = launched(f"if ({test}) p[{stored}] = 0;")
            possible = analyze_ranges(function, known).range(nodes(function, ir.Offset)[0].index)
            reached = eval(stored, names)[eval(test, names)]
            assert all(int(each) in possible for each in reached), (test, stored)
