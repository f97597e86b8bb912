"""Loops that a block takes together, or whose total stays in a register, give the same results.

Set BGC_RANDOM_KERNELS for a longer run.
"""

import os
import random

import numpy as np
import pytest

import bgc
from bgc.reference import blockwise, compiling
from bgc.runtime import race_proofs

COUNT = int(os.environ.get("BGC_RANDOM_KERNELS", 24))
SIZE = 1500


@pytest.fixture
def run(monkeypatch):
    """Gives the arrays, the findings, and the names of the changes that applied."""
    applied = set()

    def watch(name):
        change = getattr(blockwise, name)

        def watched(kernel, *given):
            result = change(kernel, *given)
            if bgc.ir.text.format_function(result) != bgc.ir.text.format_function(kernel):
                applied.add(name.split("_")[1])
            return result

        monkeypatch.setattr(blockwise, name, watched)

    watch("with_turns_together")
    watch("with_totals_in_registers")
    monkeypatch.setattr(race_proofs, "_WORTH_PROVING", 0)

    def run(body, by_block=True, n=1000, shape=(3, 64), aliased=False):
        applied.clear()
        monkeypatch.setattr(compiling, "BLOCKWISE_THREADS", 0 if by_block else 1 << 62)
        # A new name, so that nothing is kept from another test.
        name = f"k{os.urandom(6).hex()}"
        source = f"""__global__ void {name}(unsigned *a, unsigned *b, unsigned *c, int n) {{
            int t = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * blockIdx.x);
            int all = blockDim.x * blockDim.y * gridDim.x;
            {body}
        }}"""
        a, b, c = (np.arange(SIZE, dtype=np.uint32) * k for k in (3, 5, 7))
        arguments = a, a if aliased else b, c, n
        launch = bgc.compile(source)[name].launch(
            *shape, arguments, backend="reference", check=False
        )
        findings = {(each.code, each.line) for each in launch.findings}
        return ([a.tolist(), b.tolist(), c.tolist()], findings, launch.output), set(applied)

    return run


def agree(run, body, **options):
    """Gives the changes that applied."""
    result, applied = run(body, **options)
    assert result == run(body, by_block=False, **options)[0], (body, options)
    return applied


def test_a_grid_stride_loop_gives_numpys_result(run):
    ((a, _, _), findings, _), applied = run("for (int i = t; i < n; i += all) a[i] += 2 * b[i];")
    index = np.arange(SIZE)
    assert a == np.where(index < 1000, 13 * index, 3 * index).tolist()
    assert (applied, findings) == ({"turns"}, set())


def test_a_total_in_memory_gives_numpys_result(run):
    ((a, _, _), _, _), applied = run("for (int k = 0; k < n; k++) a[t] += b[k] * c[t];")
    index = np.arange(SIZE)
    added = 5 * index[:1000].sum() * 7 * index
    assert a == (np.where(index < 192, 3 * index + added, 3 * index) % 2**32).tolist()
    assert applied == {"totals"}


STARTS = ["t", "t", "t + 7", "all - 1 - t", "t - 20", "t ^ 5", "t + 2000"]
STRIDES = ["all", "all", "blockDim.x * blockDim.y * gridDim.x", "(size_t)all", "200", "2 * all"]
BEFORE = ["", "", "if (t % 7 == 3) return;", "c[t] += 1;", "atomicAdd(c, t);", "__syncthreads();"]
TURNS = [
    "a[i + 20] += b[i + 20];",
    "a[i + 20] = v++;",
    "v = v * 3 + b[i + 20];",
    "if (b[i + 20] % 3) a[i + 20] ^= i;",
    "for (int k = 0; k < i % 3; k++) a[i + 20] += k + v;",
    "a[i + 20] = a[i + 21];",
    "a[i % 9 + 20] = a[i % 9 + 20] * 3 + t;",
    "if (i % 11 == 0) continue;",
    "if (i % 97 == 0) break;",
]
AFTER = ["", "c[t] += v;", "c[t + 1] = atomicAdd(c, v);", 'if (t % 50 == 0) printf("%u ", v);']


def test_random_strided_loops_agree_with_the_scheduler(run):
    together = 0
    for seed in range(COUNT):
        pick = (chance := random.Random(seed)).choice
        turn = " ".join(chance.choices(TURNS, [4] * 5 + [1] * 4, k=chance.randint(1, 3)))
        counter = f"{pick(['int', 'int', 'unsigned', 'size_t', 'long'])} i = {pick(STARTS)}"
        loop = f"for ({counter}; i < {pick(['n', '(size_t)n'])}; i += {pick(STRIDES)}) {{ {turn} }}"
        body = f"unsigned v = t; {pick(BEFORE)}\n{loop}\n{pick(AFTER)}"
        options = {"n": pick([0, 100, 1000, 1001]), "shape": pick([(3, 64), (2, (16, 4)), (5, 37)])}
        together += "turns" in agree(run, body, **options)
    assert together > COUNT / 4


@pytest.mark.parametrize(
    "body",
    [
        "for (int i = t; i < n; i += all) a[i] = a[i + 1];",
        "for (int i = t; i < n; i += all) a[i] = atomicAdd(c, 1);",
        "a[t] = atomicAdd(c, 1); for (int i = t; i < n; i += all) b[i]++; c[t + 1] = atomicAdd(c, 1);",
        "int i = t; while (i < n) { a[i]++; i += all; } c[t] = i;",
    ],
)
def test_a_loop_whose_order_or_counter_shows_is_left_alone(run, body):
    assert "turns" not in agree(run, body)


def test_a_loop_that_only_reads_is_left_alone(run):
    assert not agree(run, "unsigned v = 0; for (int i = t; i < n; i += all) v += a[i]; c[t] = v;")


def test_a_counter_that_wraps_goes_round(run):
    body = """for (unsigned i = t; i < 0xf0000000u + n; i += 0x70000000u) {
        a[t] = a[t] * 3 + (i >> 28);
        b[t]++;
    }"""
    agree(run, body, n=-1)
    assert run(body, n=-1)[0][0][1][0] == 9


def test_a_strided_loop_past_its_array_is_reported(run):
    result, applied = run("for (int i = t; i < n; i += all) a[i] = 1;", n=2000)
    assert result[0][0] == [1] * SIZE
    assert (applied, result[1]) == ({"turns"}, {("out-of-bounds", 4)})


@pytest.mark.parametrize(
    ("body", "is_kept"),
    [
        ("a[t] = 9; for (int k = 0; k < n; k++) a[t] += b[k];", True),
        ("a[t] = 9; for (int k = 0; k < n; k++) if (b[k] % 3) a[t] ^= k;", True),
        ("a[t] = 0; for (int j = 0; j < n; j++) for (int k = 0; k < j; k++) a[t] += b[k];", True),
        ("for (int k = 0; k < n; k++) a[t / 2] = a[t / 2] * 3 + b[k];", True),
        ("for (int k = 0; k < t % 2; k++) a[t % 2 ? t : 5000] += b[k];", True),
        ("__shared__ unsigned s[64]; s[t % 64] = 1;"
         "for (int k = 0; k < n; k++) s[t % 64] += b[k]; a[t] = s[t % 64];", True),
        ("for (int k = 0; k < n; k++) a[t] += a[k];", False),
        ("for (int k = 0; k < n; k++) if (t < 9) a[t * 99] += b[k];", False),
        ("for (int k = 0; k < n; k++) { a[t] += b[k]; if (a[t] > 900) c[t]++; }", False),
        ("for (int k = 0; k < n; k++) { a[t] += b[k]; if (k == t) return; }", False),
        ("for (int k = 0, j = t; k < n; k++, j++) a[j] += b[k];", False),
        ("for (int k = 0; k < n; k++) { a[t] += b[k]; __syncthreads(); }", False),
        ("unsigned own[2] = {1, 2}, *p = t % 2 ? own : a + t, *q = own + n % 2;"
         "for (int k = 0; k < n; k++) *p += *q; c[t] = own[0];", False),
    ],
)  # fmt: skip
def test_a_total_is_kept_only_where_nothing_can_tell(run, body, is_kept):
    assert ("totals" in agree(run, body, n=40)) == is_kept


def test_a_total_stays_in_memory_if_the_arguments_share_an_array(run):
    assert not agree(run, "for (int k = 0; k < n; k++) a[t] += b[k];", aliased=True)


def test_a_total_outside_its_array_is_reported(run):
    result, applied = run("for (int k = 0; k < n; k++) a[t + 1400] += b[k];")
    assert (applied, result[1]) == ({"totals"}, {("out-of-bounds", 4)})
