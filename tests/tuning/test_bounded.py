"""Loops whose ends come from data."""

import random

import numpy as np
import pytest

import bgc

COUNT, THREADS = 300, 32
FORMS = [
    "for (T i = first; i < last; i++) { BODY }",
    "for (T i = first; i <= last - 1 && sum % 5 != 1; i += 3) { BODY }",
    "for (T i = last; i > first;) { i--; BODY }",
    "for (T i = first; i != last; i++) { BODY }",
    "T left = last - first, i = first - 1; while (left--) { i++; BODY } sum += left;",
    "T left = last, i = -1; while (left-- > 0) { i++; BODY } sum += left;",
    "T i = first; while (i++ < last) { sum += in[i - 1]; if (sum % 9 == 0) break; } sum += i;",
]
BODIES = [
    "sum = sum * 3 + in[i];",
    "sum += in[i] * in[299 - i];",
    "if (in[i] & 1) continue; sum += in[i / 2];",
    "sum += ((const Pair *)in)[i / 2].second; if (sum % 7 == 0) break;",
    "if (i < 40) sum ^= in[threadIdx.x * 8 + i];",
]


def source(loop, index="int", element="int"):
    return f"""struct Pair {{ {element} first, second; }};
    __global__ void k(const {element} *in, const int *ends, unsigned *out) {{
        using T = {index};
        T first = ends[2 * threadIdx.x], last = ends[2 * threadIdx.x + 1];
        unsigned sum = 2;
        {loop}
        out[threadIdx.x] = sum;
    }}"""


def arguments(seed=0, dtype=np.int32):
    generator = np.random.default_rng(seed)
    ends = np.sort(generator.integers(1, COUNT + 1, (THREADS, 2), np.int32))
    ends[:3] = (0, COUNT), (COUNT, COUNT), (7, 7)
    return generator.integers(0, 100, COUNT).astype(dtype), ends, np.zeros(THREADS, np.uint32)


@pytest.mark.parametrize("seed", range(28))
def test_a_random_one_gives_what_the_reference_does(agrees, seed):
    choose = random.Random(seed).choice
    element, dtype = choose([("int", np.int32), ("char", np.int8), ("short", np.int16)])
    loop = FORMS[seed % len(FORMS)].replace("BODY", choose(BODIES))
    text = source(loop, choose(["int", "unsigned", "long", "size_t"]), element)
    agrees(text, 1, THREADS, *arguments(seed, dtype))


def test_one_test_stands_for_the_guards_of_a_row(agrees):
    wgsl = agrees(source(FORMS[0].replace("BODY", BODIES[0])), 1, THREADS, *arguments())
    assert f"last <= {COUNT}" in wgsl and "in[i]" in wgsl


def test_a_countdown_has_a_budget_only_if_it_starts_out_of_range(agrees):
    loop = "const int *p = in; while (last--) sum = sum * 3 + *p++;"
    wgsl = agrees(source(loop), 1, THREADS, *arguments())
    inside, outside = wgsl.split(f"last <= {COUNT}")[1].split("} else {", 1)
    assert "turns" not in inside and "turns" in outside


@pytest.mark.parametrize("form", FORMS[0:1] + FORMS[2:5])
@pytest.mark.parametrize("row", [(-1, 4), (COUNT - 2, COUNT + 1)])
def test_ends_that_are_out_of_range_are_reported(launch_as, gpu_with, form, row):
    gpu_with(hardware=True)
    data, ends, out = arguments()
    ends[9] = row
    text = source(form.replace("BODY", "sum += in[i];").removesuffix("sum += left;"))
    kernel = bgc.compile(text, backend="wgpu", check=False)["k"]
    done = kernel.launch(1, THREADS, (data, ends, out))
    assert [each.code for each in done.findings] == ["out-of-bounds"]
    assert out[9] == 2 + data[max(row[0], 0) : row[1]].sum()


@pytest.mark.parametrize(
    "loop",
    [
        "while (sum != 1) sum = sum * 2 + in[sum % 300] * 2;",
        "size_t left = first - last; while (left--) sum = sum * 3 + 1;",
    ],
)
def test_a_short_loop_that_never_ends_is_stopped(launch_as, gpu_with, loop):
    gpu_with(hardware=True, loop_budget=1000)
    text = source(loop)
    with pytest.raises(bgc.KernelError, match="step-limit"):
        bgc.compile(text, backend="wgpu", check=False)["k"][1, THREADS](*arguments())


def test_a_short_loop_pays_its_budget_once_for_several_turns(agrees):
    loop = "for (; last > 1; sum++) last = last & 1 ? 3 * last + 1 : last / 2;"
    wgsl = agrees(source(loop), 1, THREADS, *arguments())
    assert (wgsl.count("sum++"), wgsl.count("turns++")) == (4, 1)
