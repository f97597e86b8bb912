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
    "read of one thread's atomic": ("if (!t) atomicAdd(a, 1); a[1 + t] = a[0];", 1, "race"),
    "read of another block's atomic": ("if (!t && !blockIdx.x) atomicAdd(a, 1); __syncthreads(); a[1 + t + 64 * blockIdx.x] = a[0];", 2, "race"),
    "atomic of one warp, write of another": ("if (!t) a[1] = a[0]; __syncthreads(); if (t == 1) a[0] = 1; if (t == 1 || t == 40) atomicAdd(a, 1);", 1, "race"),
    "one thread reads before all add": ("if (!t) a[1] = a[0]; atomicAdd(a, 1);", 1, "race"),
    "ticket with no fence": (TICKET.format(""), 2, "race"),
    "ticket lock with no fence": ("__shared__ volatile int turn; if (!t) turn = 0; __syncthreads(); while (turn != t) {} a[1] += t; turn = t + 1;", 1, "race"),
    "volatile stores that nothing waits for": ("__shared__ volatile int last; last = t / 32; if (t == 63) a[0] = last;", 1, "race"),
    "syncwarp of the wrong lanes": ("a[t] = t; __syncwarp(t % 32 < 16 ? 0xffff : 0xffff0000); a[64 + t] = a[t ^ 16];", 1, "race"),
    "overlapping memset": ("memset(a + t, t, 8);", 1, "race"),
    "unset shared": (f"{SHARED} if (!blockIdx.x) s[t] = 1; a[t + 64 * blockIdx.x] = s[t];", 2, "uninitialized"),
    "unset scalar": ("int sum; for (int i = 0; i < 3; i++) sum += i; a[t] = 1;", 1, "uninitialized"),
    "unset local array": ("int x[4]; x[0] = 1; a[t] = x[t % 4];", 1, "uninitialized"),
    "unset member, through copies": ("int3 p, q; p.x = p.y = q.z = 1; int3 r = p; q = r; a[t] = q.z;", 1, "uninitialized"),
    "unset half of a local word": ("int x[2]; *(short *)x = 1; a[t] = x[0];", 1, "uninitialized"),
    "unset again on each turn": ("for (int i = 0; i < 2; i++) { int2 p; if (!i) p.y = 1; a[t] = p.y; }", 1, "uninitialized"),
    "unset member of a shared struct": ("__shared__ int4 s[64]; s[t].x = s[t].y = s[t].z = 1; __syncthreads(); int4 v = s[63 - t]; a[t] = v.w;", 1, "uninitialized"),
    "misaligned local": ("int x[4]; *(int *)((char *)x + 2) = 1;", 1, "misaligned"),
    "local array overflow": ("int x[4] = {}; x[t] = 1; a[t] = x[0];", 1, "out-of-bounds"),
    "negative index": ("a[t + 64] = a[t - 1];", 1, "out-of-bounds"),
    "misaligned shared": (f"{SHARED} if (!t) *(double *)(s + 1) = 1;", 1, "misaligned"),
    "mask names waiting lanes": ("if (t < 16) a[t] = __shfl_sync(~0u, t, 0); __syncthreads();", 1, "barrier-divergence"),
    "mask leaves out the caller": ("if (t == 1) __syncwarp(1);", 1, "barrier-divergence"),
}  # fmt: skip

CORRECT = {
    "neighbouring bytes": ("((char *)a)[t] = t;", 1),
    "set members of a copy": ("int3 p, q; p.x = p.z = t; int3 r = p; q = r; a[t] = q.x + q.z;", 1),
    "reads and atomics between barriers": ("for (int i = 0; i < 2; i++) { a[1 + t] = a[0]; __syncthreads(); atomicAdd(a, 1); __syncthreads(); }", 1),
    "one thread's reads and atomics": ("for (int i = 0; i < 2; i++) { a[64 + t] = a[t]; atomicAdd(a + t, 1); }", 1),
    "ticket": (TICKET.format("__threadfence();"), 2),
    "ticket for a whole block": (
        """a[64 * blockIdx.x + t] = 1; __syncthreads(); bool last = false;
        if (!t) { __threadfence(); last = atomicAdd(&a[999], 1) == 1; }
        if (__syncthreads_or(last)) a[500 + t] = a[t];""",
        2,
    ),
    "ticket lock": (
        """__shared__ volatile int serving; if (!t) serving = 0; __syncthreads();
        int mine = atomicAdd(a, 1); while (serving != mine) {}
        __threadfence_block(); a[1] += t; __threadfence_block(); serving = mine + 1;""",
        1,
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


ACTIONS = {
    "read": "sum += {}",
    "write": "{} = t + 1 + 64 * blockIdx.x",
    "atomic": "atomicAdd(&{}, 1)",
}


def _bytes_of_any_width(rng):
    size = rng.choice([1, 2, 4, 8])
    return "write" if rng.random() < 0.4 else "read", rng.randrange(0, 16, size), size


def _one_word_with_atomics(rng):
    return rng.choice(["read", "read", "atomic", "atomic", "write"]), 0, 4


def _random_accesses(rng, access):
    """Steps of (block, thread, action, first byte, size), with None for a barrier."""
    steps = []
    for _ in range(rng.randint(2, 6)):
        steps.append((int(rng.random() < 0.2), rng.choice([0, 1, 40]), *access(rng)))
        steps += [None] * (rng.random() < 0.3)
    return steps


def _has_race(steps):
    return any(
        one[:2] != other[:2]
        and (one[2] != other[2] or one[2] == "write")
        and max(one[3], other[3]) < min(one[3] + one[4], other[3] + other[4])
        and (one[0] != other[0] or None not in steps[i:j])
        for j, other in enumerate(steps)
        for i, one in enumerate(steps[:j])
        if one and other
    )


@pytest.mark.parametrize("access", [_bytes_of_any_width, _one_word_with_atomics])
def test_races_are_those_that_comparing_every_pair_of_accesses_finds(access):
    rng = random.Random(3)
    cases = [_random_accesses(rng, access) for _ in range(120)]
    types = {1: "char", 2: "short", 4: "int", 8: "long"}
    lines = []
    for number, steps in enumerate(cases):
        line = ""
        for step in steps:
            if step is None:
                line += "__syncthreads(); "
                continue
            block, thread, action, start, size = step
            place = f"*({types[size]} *)((char *)a + {16 * number + start})"
            line += f"if (blockIdx.x == {block} && t == {thread}) {ACTIONS[action].format(place)}; "
        lines.append(line)
    source = program("long sum = 0;\n" + "\n".join(lines), grid=2)
    first = source[: source.index(lines[0])].count("\n") + 1
    found = {finding.line - first for finding in run(source, check=True)[1].findings}
    assert found == {number for number, steps in enumerate(cases) if _has_race(steps)}


def _random_phases(rng, depth=0):
    """Statements on two shared arrays, with barriers that all threads reach."""
    array, index = rng.choice("su"), rng.choice(["t", "t", "63 - t"])
    simple = [f"{array}[{index}] = ++x;", f"x += {array}[{index}];", *["__syncthreads();"] * 2]
    simple += [f"put({array}, t, ++x);", f"{{ int *p = x ? {array} : s; p[t] = ++x; }}"]
    if depth == 2 or rng.random() < 0.7:
        return rng.choice(simple)
    inner = " ".join(_random_phases(rng, depth + 1) for _ in range(3))
    leave = rng.choice(["", "if (i) break;", "if (!i) continue;"])
    loop = f"for (int i = 0; i < 2; i++) {{ {inner} {leave} {rng.choice(simple)} }}"
    return rng.choice([loop, f"if (a[{rng.randrange(2)}] == 0) {{ {inner} }}"])


def test_skipping_reads_that_cannot_race_loses_no_race():
    """A profile checks every read."""
    rng, start = random.Random(5), "__shared__ int s[64], u[64]; int t = threadIdx.x, x = t;"
    kernels = [
        f"__global__ void k{number}(int *a) {{ {start} s[t] = u[t] = 0; __syncthreads(); "
        f"{' '.join(_random_phases(rng) for _ in range(3))} }}"
        for number in range(30)
    ]
    launches = "".join(f"k{number}<<<1, 64>>>(a);" for number in range(len(kernels)))
    source = "\n".join([
        "__device__ void put(int *p, int i, int x) { p[i] = x; }",
        *kernels,
        f"int main() {{ int *a; cudaMallocManaged(&a, 8); a[1] = 1; {launches} }}",
    ])  # fmt: skip
    quick, thorough = (
        [any(f.severity == "error" for f in each.findings) for each in result.launches]
        for _, result in (run(source, check=True), run(source, check=True, profile=True))
    )
    assert quick == thorough
    assert 3 < sum(quick) < 27


@pytest.mark.parametrize(
    "store",
    [
        "out[t] = v;",
        "put(out + t, v);",
        "Pair p{out, 0}; p.first[t] = v;",
        "int *rows[1] = {out}; rows[0][t] = v;",
        "*(int *)((size_t)out + 4 * t) = v;",
        "atomicAdd(&out[t], v);",
    ],
)
def test_an_input_that_is_also_the_output_is_checked(store):
    source = f"""struct Pair {{ int *first, *second; }};
    __device__ void put(int *p, int x) {{ *p = x; }}
    __global__ void k(const int *in, int *out) {{ int t = threadIdx.x, v = in[t + 1]; {store} }}
    int main() {{ int *a; cudaMallocManaged(&a, 512); k<<<1, 64>>>(a, a + 0); }}"""
    assert [finding.code for finding in run(source, check=True)[1].findings] == ["race"]


def test_findings_carry_their_threads_as_data():
    (race,) = checked("if (t == 5) a[3] = blockIdx.x + 1;", 3)[1].findings
    sides = [(each.block, each.thread, each.action, each.element) for each in race.witnesses]
    assert sides == [((block, 0, 0), (5, 0, 0), "writes", "a[3]") for block in (1, 0)]
    assert (race.count, race.harmless) == (2, False)


def test_an_error_outweighs_only_the_warnings_at_its_own_place():
    findings = checked("a[0] = t / 2;\na[1] = 1;", 1)[1].findings
    found = sorted((each.severity, each.span.text) for each in findings)
    assert found == [("error", "a[0]"), ("warning", "a[1]")]


def test_bounds_name_the_thread_between_barriers_too():
    source = program("__syncthreads();\na[1000 + t] = 1; // <--\n__syncthreads();")
    finding = only_finding(source, run(source, check=False)[1], "out-of-bounds")
    assert (finding.witnesses[0].thread, finding.count) == ((24, 0, 0), 40)


def test_a_flag_that_is_set_with_no_fence_asks_for_one():
    body = """__shared__ volatile int flag; if (!t) flag = 0; __syncthreads();
        if (t == 40) { a[0] = 1; flag = 1; } if (!t) { while (!flag) {} a[1] = a[0]; }"""
    assert "__threadfence_block()" in only_finding(*checked(body), "race").hint


@pytest.mark.parametrize("check", [True, False])
def test_a_stray_atomic_reads_zero(check):
    body = "a[1024] = 7; a[0] = 1 + atomicAdd(&a[1025], 5); a[1] = 1 + atomicAdd(&a[1025], 5);"
    assert run(program(body, block=1, shown=2), check=check)[0] == "1 1 "
