"""What the inspector tells of a run: its threads, its memory and its cost."""

import numpy as np
import pytest

from bgc_widget.views.pixels import MOST_PIXELS
from support.samples import REVERSE, SAXPY

FIRST = {"block": [0, 0, 0], "thread": [0, 0, 0]}

IDLING = """\
__global__ void idling(int *a) {
    int t = threadIdx.x;
    if (t >= 20) return;
    for (int k = 0; k < t; k++)
        if (t % 2 == 0)
            a[t] += k;
}
"""

MATMUL = """\
__global__ void matmul(const float *A, const float *B, float *C, int n) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= n || y >= n) return;
    float sum = 0;
    for (int k = 0; k < n; k++) sum += A[y * n + k] * B[k * n + x];
    C[y * n + x] = sum;
}
"""

TRANSPOSE = """\
__global__ void transpose(const float *in, float *out) {
    __shared__ float tile[32][32];
    tile[threadIdx.y][threadIdx.x] = in[threadIdx.x * 32 + threadIdx.y];
    __syncthreads();
    out[threadIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}
"""


def query(name, layer="after", **changes):
    plain = {"field": None, "columns": None, "step": None, **FIRST}
    return {"name": name, "layer": layer, **plain, **changes}


def picture(probe, name, layer="after", gray=False, **changes):
    content, [data] = probe.reply("picture", query=query(name, layer, **changes), gray=gray)
    facts = content["value"]
    return facts, np.frombuffer(data, "u1").reshape(facts["height"], facts["width"], 4)


def reach(probe, line, thread=0):
    goal = {"line": line, "offset": None, "last": False}
    return probe.ask("step", block=[0, 0, 0], thread=[thread, 0, 0], index=None, goal=goal)


def test_each_idle_lane_has_its_reason(inspect):
    probe = inspect(IDLING)
    probe.launch("idling", 1, 24, np.zeros(24, "i4"))
    step = reach(probe, 6, thread=2)
    assert [lane for lane in range(32) if step["active"][lane]] == list(range(2, 20, 2))
    assert {each["who"]: each["why"] for each in step["idle"]} == {
        "Lane 0": "already left the loop on line 4.",
        "Lanes 1, 3, 5 … 19": "took the other side of the test on line 5.",
        "Lanes 20\N{EN DASH}23": "returned on line 3.",
        "Lanes 24\N{EN DASH}31": "got no thread, since the block's size is not a multiple of 32.",
    }
    values = {each["name"]: each["values"] for each in step["variables"]}
    assert values["t"][:24] == [str(lane) for lane in range(24)]
    assert step["accesses"][-1]["elements"][1:3] == [None, "a[2]"]
    assert reach(probe, 3)["says"] == "The warp splits on line 3: true for 4 lanes, false for 20."


def test_a_small_struct_has_a_row_for_each_member(inspect):
    probe = inspect("__global__ void k(float2 *a) {\n float2 p = a[threadIdx.x];\n a[0].x += 0; }")
    probe.launch("k", 1, 2, np.array([[0.1, 2], [3, 4]], "f4"), check=False)
    values = {each["name"]: each["values"][:3] for each in reach(probe, 3)["variables"]}
    assert (values["p.x"], values["p.y"]) == (["0.1", "3", None], ["2", "4", None])


def test_a_witness_leads_to_its_very_access(inspect):
    probe = inspect("__global__ void k(int *a) {\n for (int i = 0; i < 9; i++)\n a[i] = i; }")
    probe.launch("k", 1, 1, np.zeros(6, "i4"))
    [witness] = probe.view["findings"][0]["witnesses"]
    step = probe.ask("step", **FIRST, index=None, goal=witness["goal"])
    assert {each["name"]: each["values"][0] for each in step["variables"]}["i"] == "6"


def test_shared_memory_fills_step_by_step(inspect):
    probe = inspect(REVERSE)
    probe.launch("reverse", 1, 64, np.arange(100, 164, dtype="i4"))
    [barrier] = probe.ask("timeline", **FIRST)["barriers"]
    assert picture(probe, "tile", step=barrier - 1)[0]["keys"][0]["says"] == "32 not set"
    assert picture(probe, "tile", step=barrier + 1)[0]["keys"] == []
    origin = probe.ask("origin", query=query("tile", step=barrier + 1), index=40)
    assert origin["writer"]["says"] == "Thread 40 of block 0 wrote `140`"
    assert origin["inputs"][0]["listed"] == [{"index": 40, "name": "a[40]", "value": "140"}]


@pytest.mark.parametrize("seed", range(3))
def test_an_element_of_a_product_comes_from_a_row_and_a_column(inspect, seed):
    random = np.random.default_rng(seed)
    n = int(random.integers(9, 24))
    y, x = map(int, random.integers(0, n, 2))
    a, b = random.integers(0, 9, (2, n * n)).astype("f4")
    probe = inspect(MATMUL)
    probe.launch("matmul", (-(-n // 8),) * 2, (8, 8), a, b, np.zeros(n * n, "f4"), n)
    assert picture(probe, "C")[0]["columns"] == n
    origin = probe.ask("origin", query=query("C"), index=y * n + x)
    writer, (row, column) = origin["writer"], origin["inputs"]
    assert (writer["block"], writer["thread"]) == ([x // 8, y // 8, 0], [x % 8, y % 8, 0])
    assert writer["says"].endswith(f"`{(a.reshape(n, n) @ b.reshape(n, n))[y, x]:g}`")
    assert row["indices"] == [y * n + k for k in range(n)]
    assert column["indices"] == [k * n + x for k in range(n)]


def test_it_opens_on_the_first_wrong_element(inspect):
    x, y = np.arange(70, dtype="f4"), np.ones(70, "f4")
    probe = inspect(SAXPY, expected={"y": 2 * x + 1})
    probe.launch("saxpy", 2, 32, x, y, 2.0, 70)
    inspector = probe.inspector
    assert inspector.verdict.endswith("and 6 of the 70 elements of `y` are wrong.")
    assert (inspector.tab, inspector.array, inspector.element) == ("memory", "y", 64)
    facts = probe.ask("close_up", query=query("y", "wrong"), index=64)["facts"]
    assert facts[:2] == [["is", "1", "error"], ["expected", "129", "plain"]]
    assert probe.ask("origin", query=query("y"), index=64)["note"] == "No thread wrote it."
    inspector.block = 35
    assert "the result is as expected" in inspector.verdict
    inspector.block = 0
    assert inspector.verdict.startswith("blockDim.x is 0")


def test_what_a_child_launch_writes_is_not_called_unwritten(inspect):
    child = "__global__ void child(int *a) { *a = 1; }"
    probe = inspect(child + "__global__ void parent(int *a) { child<<<1, 1>>>(a); }")
    probe.launch("parent", 1, 1, np.zeros(1, "i4"))
    assert [each["name"] for each in probe.ask("arrays")] == ["a"]
    assert "Child launches" in probe.ask("origin", query=query("a"), index=0)["note"]


def test_a_failed_test_is_never_shown_as_right(inspect):
    x, y = np.ones(4, "f4"), np.ones(4, "f4")
    probe = inspect(SAXPY)
    launch = probe.module["saxpy"].launch(1, 4, (x, y, 2.0, 4))
    launch.expected = {"y": np.array([3, 3, 3.000001, 3], "f4")}
    probe.inspector.refresh()
    assert (probe.view["tone"], probe.inspector.element) == ("error", 2)


def test_a_large_array_is_a_small_picture_that_loses_no_wrong_element(inspect):
    count = 1 << 20
    x, y = np.ones(count, "f4"), np.ones(count, "f4")
    x[777_777] = np.nan
    probe = inspect(SAXPY, expected={"y": np.full(count, 3)})
    probe.launch("saxpy", count // 256, 256, x, y, 2.0, count, check=False)
    for layer, says in (("wrong", "1 wrong"), ("after", "1 NaN or infinite")):
        facts, pixels = picture(probe, "y", layer)
        assert pixels.shape == (MOST_PIXELS, MOST_PIXELS, 4)
        assert (facts["keys"][0]["says"], (pixels[..., 0] > 200).sum()) == (says, 1)


@pytest.mark.parametrize(("type_", "channels"), [("unsigned char", 3), ("uchar4", 4)])
def test_bytes_in_the_shape_of_an_image_are_drawn_as_one(inspect, type_, channels):
    image = np.random.default_rng(0).integers(0, 256, (5, 7, channels), dtype="u1")
    probe = inspect(f"__global__ void k({type_} *image) {{}}")
    probe.launch("k", 1, 1, image)
    np.testing.assert_array_equal(picture(probe, "image")[1][..., :3], image[..., :3])


def test_a_heat_map_runs_from_the_least_value_to_the_greatest(inspect):
    probe = inspect("struct P { float x; int n; }; __global__ void k(P *p) { p[1].n = 40; }")
    points = np.array([(-1e38, 10), (3e38, 0), (0, 20)], [("x", "f4"), ("n", "i4")])
    probe.launch("k", 1, 1, points)
    assert probe.ask("arrays")[0]["fields"] == [".x", ".n"]
    assert picture(probe, "p", gray=True)[1][0, :, 0].tolist() == [0, 255, 63]
    assert picture(probe, "p", gray=True, field=".n")[1][0, :, 0].tolist() == [0, 255, 85]
    assert picture(probe, "p", "changed")[0]["keys"][0]["says"] == "1 changed"


def test_cost_is_actual_against_ideal(inspect):
    probe = inspect(TRANSPOSE)
    probe.launch("transpose", 1, (32, 32), np.ones(1024, "f4"), np.ones(1024, "f4"))
    accesses = probe.ask("costs")["accesses"]
    assert [(each["kind"], each["actual"], each["ideal"], each["tone"]) for each in accesses] == [
        ("global load", 32, 4, "error"),
        ("shared store", 1, 1, "good"),
        ("shared load", 32, 1, "error"),
        ("global store", 4, 4, "good"),
    ]
    assert len(set(accesses[0]["sample"]["units"])) == 32
    assert len(set(accesses[2]["sample"]["units"])) == 1


def test_a_run_is_compared_with_that_of_the_source_before(inspect):
    arguments = np.arange(1024, dtype="f4"), np.zeros(1024, "f4")
    first = inspect(TRANSPOSE)
    first.launch("transpose", 1, (32, 32), *map(np.copy, arguments))
    assert first.ask("comparison", against=None)["against"] is None
    second = inspect(TRANSPOSE.replace("[32][32]", "[32][33]"))
    second.launch("transpose", 1, (32, 32), *arguments)
    comparison = second.ask("comparison", against=None)
    rows = {row["name"]: [*row.values()][1:] for row in comparison["rows"]}
    assert rows["Shared bank conflicts"] == ["992", "0", "gone", "good"]
    assert rows["Global sectors moved"] == ["1,152", "1,152", "same", "plain"]
    assert rows["Result in `out`"][2] == "same"
    [added] = (row for row in comparison["diff"] if row["change"] == "added")
    assert "[32][33]" in added["text"]


def test_a_changed_modulus_is_a_change_to_the_source(inspect):
    source = "__global__ void k(int *a) { a[threadIdx.x] = threadIdx.x%2; }"
    probe = inspect(source)
    probe.launch("k", 1, 8, np.zeros(8, "i4"))
    probe.inspector.source = source.replace("%2", "%4")
    diff = probe.ask("comparison", against=None)["diff"]
    assert [row["change"] for row in diff] == ["removed", "added"]


def test_the_first_launch_is_compared_with_a_later_one(inspect):
    probe = inspect(REVERSE)
    for _ in range(2):
        probe.launch("reverse", 1, 64, np.zeros(64, "i4"))
    first, second = (run["id"] for run in probe.view["runs"])
    probe.inspector._run = first
    assert probe.ask("comparison", against=None)["against"] == second
