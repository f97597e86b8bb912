import random

import pytest

from reference.kernels import program
from wasm.programs import only_finding, run

SHARED = "__shared__ int s[64];"
TICKET = "if (t) return; a[blockIdx.x] = 1; {} if (atomicAdd(&a[9], 1) == 1) a[5] = a[0] + a[1];"

# The kernel's body, its number of blocks, and the finding.
BUGS = {
    "write after a read by another warp": (f"{SHARED} s[t] = 1; __syncthreads(); a[t] = s[0]; __syncwarp(); if (t == 63) s[0] = 2;", 1, "race"),
    "read in another block": ("if (!t) a[blockIdx.x] = a[1 - blockIdx.x];", 2, "race"),
    "a barrier does not order blocks": ("a[64 + t + 64 * blockIdx.x] = a[0]; __syncthreads(); if (blockIdx.x && !t) a[0] = 1;", 2, "race"),
    "one byte of a word": ("if (t == 0) a[0] = 1; if (t == 40) ((char *)a)[3] = 1;", 1, "race"),
    "atomic before the clearing is seen": (f"{SHARED} if (!t) s[0] = 0; atomicAdd(s, 1);", 1, "race"),
    "read of an unfinished sum": ("atomicAdd(a, 1); if (!t) a[1] = a[0];", 1, "race"),
    "ticket with no fence": (TICKET.format(""), 2, "race"),
    "syncwarp of the wrong lanes": ("a[t] = t; __syncwarp(t % 32 < 16 ? 0xffff : 0xffff0000); a[64 + t] = a[t ^ 16];", 1, "race"),
    "overlapping memset": ("memset(a + t, t, 8);", 1, "race"),
    "unset shared": (f"{SHARED} if (!blockIdx.x) s[t] = 1; a[t + 64 * blockIdx.x] = s[t];", 2, "uninitialized"),
    "unset scalar": ("int sum; for (int i = 0; i < 3; i++) sum += i; a[t] = 1;", 1, "uninitialized"),
    "unset local array": ("int x[4]; x[0] = 1; a[t] = x[t % 4];", 1, "uninitialized"),
    "local array overflow": ("int x[4] = {}; x[t] = 1; a[t] = x[0];", 1, "out-of-bounds"),
    "negative index": ("a[t + 64] = a[t - 1];", 1, "out-of-bounds"),
    "misaligned shared": (f"{SHARED} if (!t) *(double *)(s + 1) = 1;", 1, "misaligned"),
    "mask names waiting lanes": ("if (t < 16) a[t] = __shfl_sync(~0u, t, 0); __syncthreads();", 1, "barrier-divergence"),
    "mask leaves out the caller": ("if (t == 1) __syncwarp(1);", 1, "barrier-divergence"),
}  # fmt: skip

CORRECT = {
    "neighbouring bytes": ("((char *)a)[t] = t;", 1),
    "ticket": (TICKET.format("__threadfence();"), 2),
    "ticket for a whole block": (
        """a[64 * blockIdx.x + t] = 1; __syncthreads(); bool last = false;
        if (!t) { __threadfence(); last = atomicAdd(&a[999], 1) == 1; }
        if (__syncthreads_or(last)) a[500 + t] = a[t];""",
        2,
    ),
    "syncwarp": ("a[t] = t; __syncwarp(); a[64 + t] = a[t ^ 16];", 1),
    "chained syncwarps": (
        """if (t == 0) a[0] = 1;
        if (t < 2) __syncwarp(3);
        if (t == 1 || t == 2) __syncwarp(6);
        if (t == 2) a[1] = a[0];""",
        1,
    ),
    "compare-and-swap loop": (
        "int old = *a, seen; do { seen = old; old = atomicCAS(a, seen, seen + t); } while (old != seen);",
        2,
    ),
    "test before an atomic": ("if (t > *a) atomicMax(a, t);", 2),
    "broadcast of a value that one lane set": ("int x; if (t % 32 == 0) x = t; a[t] = __shfl_sync(~0u, x, 0);", 1),
    "copied padding": (
        """struct P { char c; int i; }; __shared__ P s[64];
        s[t].c = 1; s[t].i = 2; P p = s[t]; a[t] = p.i;""",
        1,
    ),
    "bit-fields": ("struct { int x : 3, y : 5; } b; b.x = 1; b.y = 2; a[t] = b.x + b.y;", 1),
}  # fmt: skip


def checked(body, grid=1):
    source = program(f"{body} // <--", grid=grid)
    return source, run(source, check=True)[1]


@pytest.mark.parametrize("name", BUGS)
def test_a_bug_is_found(name):
    body, grid, code = BUGS[name]
    only_finding(*checked(body, grid), code)


@pytest.mark.parametrize("name", CORRECT)
def test_correct_code_gets_no_finding(name):
    assert list(map(str, checked(*CORRECT[name])[1].findings)) == []


def test_storing_one_value_from_many_threads_is_only_a_warning():
    only_finding(*checked("a[0] = 1;", 2), "race", "warning")


def test_a_race_names_the_element_both_threads_and_the_fix():
    source = program(
        """__shared__ int tile[4][16];
        tile[t / 16][t % 16] = t;
        if (t == 63) a[0] = tile[2][5]; // <--"""
    )
    race = only_finding(source, run(source, check=True)[1], "race")
    assert "thread 63 reads `tile[2][5]`, which block 0, thread 37 writes" in race.message
    assert "__syncthreads()" in race.hint
    assert [label.span.line for label in race.labels] == [race.line - 1]


def test_bounds_are_kept_without_checking():
    source = program("a[1000 + t] = 1; // <--", shown=1)
    stdout, result = run(source, check=False)
    message = only_finding(source, result, "out-of-bounds").message
    assert stdout == "0 "
    for part in ("`a[1000 + t]`", "`a[1024]`", "block 0, thread 24", "40 times"):
        assert part in message


def _random_accesses(rng):
    """Steps of (block, thread, writes, first byte, size), with None for a barrier."""
    steps = []
    for _ in range(rng.randint(2, 6)):
        size = rng.choice([1, 2, 4, 8])
        who = int(rng.random() < 0.2), rng.choice([0, 1, 40])
        steps.append((*who, rng.random() < 0.4, rng.randrange(0, 16, size), size))
        steps += [None] * (rng.random() < 0.3)
    return steps


def _has_race(steps):
    return any(
        one[:2] != other[:2]
        and (one[2] or other[2])
        and max(one[3], other[3]) < min(one[3] + one[4], other[3] + other[4])
        and (one[0] != other[0] or None not in steps[i:j])
        for j, other in enumerate(steps)
        for i, one in enumerate(steps[:j])
        if one and other
    )


def test_races_are_those_that_comparing_every_pair_of_accesses_finds():
    rng = random.Random(3)
    cases = [_random_accesses(rng) for _ in range(120)]
    types = {1: "char", 2: "short", 4: "int", 8: "long"}
    lines = []
    for number, steps in enumerate(cases):
        line = ""
        for step in steps:
            if step is None:
                line += "__syncthreads(); "
                continue
            block, thread, writes, start, size = step
            place = f"*({types[size]} *)((char *)a + {16 * number + start})"
            action = f"{place} = t + 1" if writes else f"sum += {place}"
            line += f"if (blockIdx.x == {block} && t == {thread}) {action}; "
        lines.append(line)
    source = program("long sum = 0;\n" + "\n".join(lines), grid=2)
    first = source[: source.index(lines[0])].count("\n") + 1
    found = {finding.line - first for finding in run(source, check=True)[1].findings}
    assert found == {number for number, steps in enumerate(cases) if _has_race(steps)}
