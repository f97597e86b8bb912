"""The listings, the passes and the graph of a plan."""

import numpy as np

import bgc
from bgc_widget.views.code import MOST_ROWS
from support.samples import REVERSE, SAXPY

SUM = """\
__device__ int twice(int n) { return 2 * n; }
__global__ void sum(int *a) {
    int total = 0;
    for (int k = 0; k < 3; k++) total += twice(a[k]);
    a[3] = total;
}
"""

GRID_SYNC = """\
#include <cooperative_groups.h>
__global__ void shift(int *a, int *b) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    a[i] = i;
    cooperative_groups::this_grid().sync();
    b[i] = a[63 - i];
}
"""


def linked_to(line, listing):
    pairs = zip(listing["text"].split("\n"), listing["places"], strict=False)
    return "\n".join(text for text, place in pairs if place and place[0] == line)


def test_a_source_line_links_to_what_came_from_it(inspect):
    code = inspect(REVERSE).view["code"]
    assert "barrier" in linked_to(4, code["ir"])
    assert "workgroupBarrier" in linked_to(4, code["wgsl"])
    assert [4, 4, 19] in code["wgsl"]["places"]
    [feature] = (each for each in code["features"] if 4 in each["lines"])
    assert (feature["tag"], feature["title"]) == ("native", "threads / barrier")
    [binding] = (each for each in code["bindings"] if 5 in each["lines"])
    assert (binding["tag"], binding["lines"]) == ("read_write", [1, 3, 5])
    assert code["facts"] == ["workgroup size 256", "256 B shared memory", "1 barrier"]


def test_it_shows_the_very_shader_that_ran(inspect, adapter):
    probe = inspect(SAXPY, "wgpu")
    x = np.ones(1024, "f4")
    launch = probe.launch("saxpy", 1, 1024, x, x, 2.0, 1024)
    assert probe.view["code"]["wgsl"]["text"] == launch.plan.pipelines[0].code.rstrip()
    assert probe.inspector.verdict.startswith("Ran 1 block of 1,024 threads on wgpu")
    probe.inspector.limits = "baseline"
    assert "workgroup size 256" in probe.view["code"]["facts"]


def test_a_long_listing_is_cut_and_says_so(inspect):
    body = "".join(f"a[{n}] = {n};\n" for n in range(MOST_ROWS))
    listing = inspect(f"__global__ void k(int *a) {{\n{body}}}").view["code"]["ir"]
    assert listing["text"].count("\n") + 1 == len(listing["places"]) == MOST_ROWS
    assert listing["note"] == "the first 2,000 of 2,002 lines"


def test_each_pass_is_a_diff_from_the_one_before(inspect):
    probe = inspect(SUM)
    titles = [each["title"] for each in probe.ask("passes")]
    assert titles[:2] == ["Front end", "Inline calls"]

    def changed(title, change):
        rows = probe.ask("diff", index=titles.index(title))
        return [row for row in rows if row["change"] == change]

    assert any("twice(" in row["text"] for row in changed("Inline calls", "removed"))
    [loop] = (row for row in changed("Unroll loops", "removed") if "while" in row["text"])
    assert loop["place"][0] == 4
    assert any("a[2]" in row["text"] for row in changed("Unroll loops", "added"))


def test_only_a_plan_of_several_passes_is_drawn(inspect):
    probe = inspect(GRID_SYNC + SAXPY)
    probe.launch("saxpy", 1, 1, np.ones(1, "f4"), np.ones(1, "f4"), 2.0, 1)
    assert probe.view["code"]["graph"] is None
    probe.launch("shift", 2, 32, np.zeros(64, "i4"), np.zeros(64, "i4"))
    graph = probe.view["code"]["graph"]
    [loop] = graph["frames"]
    dispatch = graph["nodes"][loop["last"]]
    assert loop["loops"] and (dispatch["title"], dispatch["detail"]) == ("shift", "2 workgroups")
    assert {"a", "b"} <= {graph["buffers"][index]["name"] for index in dispatch["writes"]}


def test_a_graph_shows_its_whole_plan(inspect, adapter):
    def record(module):
        x, y = (bgc.to_device(np.ones(64, "f4"), backend="wgpu") for _ in range(2))
        graph = bgc.Graph("steps", backend="wgpu")
        with graph.repeat(10):
            graph.launch(module["saxpy"], 2, 32, (x, y, 2.0, 64))
            graph.copy(x, y)
        return graph

    probe = inspect(SAXPY, "wgpu", choose=record)
    graph = probe.view["code"]["graph"]
    assert [node["title"] for node in graph["nodes"]] == ["saxpy", "copy"]
    assert [frame["title"] for frame in graph["frames"]] == ["10 times"]
    assert probe.inspector.block == 32
