"""Each behaviour of the inspector, and the highlighting of cells, in a real JupyterLab."""

import io
import re

import pytest

from support.samples import REVERSE, SAXPY

MARKUP = '<img src="x" onerror="window.hacked = true">'
SCRATCH, KERNELS = range(2)
# In the cell, whose first line is the magic.
STORE_LINE, BARRIER_LINE, LOAD_LINE, SAXPY_LINE = "4", "5", "6", "11"
SOURCE = f"""{REVERSE}// {MARKUP}
{SAXPY}
__global__ void columns(const float *in, float *out) {{
    __shared__ float tile[32][32];
    tile[threadIdx.x][0] = in[threadIdx.x * 32];
    out[threadIdx.x] = tile[threadIdx.x][0];
}}
#include <cooperative_groups.h>
__global__ void phases(int *a) {{
    cooperative_groups::this_grid().sync();
    a[blockIdx.x] = 1;
}}
__global__ void bump(int *a) {{ a[threadIdx.x] += 1; }}
__global__ void pairs(int2 *a) {{ a[0].y = 7; }}
"""
SETUP = """%load_ext bgc_magic
import ipywidgets, numpy as np
from bgc_widget import Inspector
ints = lambda: np.arange(100, 164, dtype="i4")
floats = lambda count=100: np.arange(count, dtype="f4")"""
WIDE = {"width": 1400, "height": 1100}
TABS = ("Code", "Passes", "Threads", "Memory", "Cost", "Compare")


@pytest.fixture(scope="module")
def notebook(open_in_lab):
    notebook = open_in_lab(SETUP, f"%%cuda\n{SOURCE}")
    notebook.run(SCRATCH)
    return notebook


@pytest.fixture
def run(notebook):
    def run(code):
        notebook.write(SCRATCH, code)
        notebook.run(SCRATCH)
        return notebook.cell(SCRATCH).locator(".jp-OutputArea")

    return run


@pytest.fixture
def inspector(notebook, expect):
    """A fresh one for each test."""
    notebook.page.set_viewport_size(WIDE)
    notebook.run(KERNELS)
    inspector = notebook.cell(KERNELS).locator(".bgc-inspector")
    expect(inspector.get_by_role("status")).to_contain_text("launch it to see what it does")
    yield inspector
    assert notebook.errors == []


def pane(inspector, name):
    return inspector.locator(f"[data-pane={name}]")


def selected(inspector, name):
    return pane(inspector, name).locator("[aria-selected=true]")


def open_tab(inspector, name):
    inspector.get_by_role("tab", name=name).click()


def lane_cell(inspector, row, lane):
    return inspector.locator(f"tr[data-row='{row}'] [data-lane='{lane}']")


def test_one_click_selects_in_every_pane(inspector, expect):
    pane(inspector, "source").get_by_text("__syncthreads").click()
    expect(selected(inspector, "ir")).to_contain_text(["barrier"])
    expect(selected(inspector, "wgsl")).to_contain_text(["workgroupBarrier"])
    expect(selected(inspector, "plan")).to_contain_text(["barrier"])
    expect(selected(inspector, "bindings")).to_have_count(0)
    expect(inspector).to_contain_text("workgroup size 256 · 256 B shared memory · 1 barrier")

    binding = pane(inspector, "bindings").get_by_text("a: array<i32>")
    for line in ("void reverse", "= a[threadIdx.x]"):
        binding.click()
        expect(selected(inspector, "source")).to_contain_text([line])

    pane(inspector, "wgsl").get_by_text("workgroupBarrier").click()
    expect(pane(inspector, "source").locator("mark")).to_have_text("__syncthreads()")


def test_kernel_block_and_baseline(inspector, expect, adapter):
    inspector.get_by_label("Kernel", exact=True).select_option("saxpy")
    expect(pane(inspector, "wgsl")).to_contain_text("fn saxpy")
    inspector.get_by_label("Block size").fill("32 x 16")
    inspector.get_by_label("Block size").press("Enter")
    expect(pane(inspector, "wgsl")).to_contain_text("@workgroup_size(32, 16")
    inspector.get_by_role("switch", name="Baseline device").check()
    expect(pane(inspector, "plan")).to_contain_text("large block")


def test_passes_are_diffs_and_a_plan_is_a_graph(inspector, run, expect):
    open_tab(inspector, "Passes")
    inspector.get_by_role("radio", name="Turn pointers into indices").click()
    inspector.locator(".bgc-removed", has_text="63").click()
    expect(selected(inspector, "source")).to_have_attribute("data-lines", LOAD_LINE)
    run("phases[2, 32](ints())")
    open_tab(inspector, "Code")
    expect(pane(inspector, "graph").locator(".bgc-loop")).to_have_count(1)
    expect(pane(inspector, "graph")).to_contain_text("2 workgroups")


def test_typing_recompiles_and_shows_a_race_as_two_accesses(notebook, inspector, run, expect):
    run("reverse[1, 64](ints())")
    keyboard, status = notebook.page.keyboard, inspector.get_by_role("status")
    pane(inspector, "source").get_by_text("__syncthreads").click()
    inspector.get_by_role("button", name="Edit").click()
    expect(inspector.locator(".cm-activeLine")).to_contain_text("__syncthreads")
    inspector.locator(".cm-activeLine").click()
    keyboard.press("End")
    keyboard.type(" oops;")
    expect(inspector.locator(".cm-lintRange-error")).to_have_text("oops")
    keyboard.press("Shift+Home")
    keyboard.press("Delete")
    expect(status).to_contain_text("Tried your edit")
    expect(pane(inspector, "wgsl")).not_to_contain_text("workgroupBarrier")

    inspector.get_by_role("button", name="Done").click()
    inspector.get_by_role("button", name=re.compile("^race")).click()
    for verb, line in (("writes", STORE_LINE), ("reads", LOAD_LINE)):
        inspector.locator(".bgc-quote", has_text=f"{verb} tile").click()
        expect(selected(inspector, "source")).to_have_attribute("data-lines", line)
    inspector.get_by_role("button", name="Revert").click()
    expect(status).to_contain_text("found nothing wrong")


def test_it_opens_on_the_faulty_line_and_thread(inspector, run, expect):
    run("saxpy[2, 64](floats(), floats(), 2.0, 101)")
    expect(inspector.get_by_role("status")).to_have_text(
        "Ran 2 blocks of 64 threads on the CPU reference and found an access out of bounds "
        f"on line {SAXPY_LINE}, in thread 36 of block 1."
    )
    expect(selected(inspector, "source")).to_have_attribute("data-lines", SAXPY_LINE)
    open_tab(inspector, "Threads")
    expect(inspector.get_by_role("radio")).to_have_text(["Grid", "Block 1", "Warp 1", "Thread 36"])
    expect(lane_cell(inspector, "i", 4)).to_have_text("100")
    expect(lane_cell(inspector, "i", 4)).to_have_attribute("aria-current", "true")


def test_zooming_in_to_an_idle_lane(inspector, run, expect):
    run("saxpy[2, 64](floats(), floats(), 2.0, 100)")
    open_tab(inspector, "Threads")
    inspector.get_by_title("Block 1", exact=True).click()
    inspector.get_by_title("Thread 40, warp 1").click()
    inspector.get_by_role("button", name="Next statement").click()
    expect(pane(inspector, "threads")).to_contain_text("true for 4 lanes, false for 28")
    inspector.get_by_role("button", name="Next statement").click()
    why = f"took the other side of the test on line {SAXPY_LINE}"
    expect(pane(inspector, "threads")).to_contain_text(f"31 are idle: they {why}")
    expect(inspector.locator("th[data-lane]")).to_have_count(32)
    expect(inspector.locator("th[data-idle]")).to_have_count(28)
    inspector.get_by_role("radio", name="Thread 40").click()
    expect(pane(inspector, "threads")).to_contain_text(f"It is idle: it {why}")
    expect(inspector.get_by_role("row", name="i 104")).to_be_visible()


def test_stepping_both_ways_by_keyboard_alone(notebook, inspector, run, expect):
    run("reverse[1, 64](ints())")
    keyboard, source = notebook.page.keyboard, selected(inspector, "source")
    inspector.get_by_role("tab", name="Code").click()
    for key in ("ArrowRight", "ArrowRight"):
        keyboard.press(key)
    for cells in ("Blocks", "Threads"):
        inspector.get_by_role("listbox", name=cells).press("Enter")
    expect(source).to_have_attribute("data-lines", STORE_LINE)
    expect(inspector.get_by_text("Step 1 of 3")).to_be_visible()
    expect(inspector.get_by_role("radio", name="Warp 0")).to_be_focused()
    keyboard.press("Tab")
    expect(inspector.get_by_role("button", name="Previous barrier")).to_be_focused()
    for key, line in (
        ("Shift+ArrowRight", BARRIER_LINE),
        ("ArrowRight", LOAD_LINE),
        ("Shift+ArrowLeft", BARRIER_LINE),
        ("ArrowLeft", STORE_LINE),
    ):
        keyboard.press(key)
        expect(source, key).to_have_attribute("data-lines", line)

    open_tab(inspector, "Code")
    inspector.get_by_role("listbox", name="Source").press("ArrowDown")
    expect(source).to_have_attribute("data-lines", BARRIER_LINE)
    keyboard.press("Tab")
    expect(inspector.get_by_role("listbox", name="IR")).to_be_focused()
    keyboard.press("Escape")
    expect(source).to_have_count(0)


def test_an_element_has_a_writer_and_inputs(inspector, run, expect):
    run("reverse[1, 64](ints())")
    open_tab(inspector, "Memory")
    element = inspector.get_by_role("group", name="Element")
    heat_map = inspector.get_by_label("Elements of a")
    heat_map.click(position={"x": 2, "y": 2})
    expect(element).to_contain_text("Thread 0 of block 0 wrote 163")
    heat_map.press("ArrowRight")
    expect(element).to_contain_text("a[62] = 162")
    first_pixel = "canvas => [...canvas.getContext('2d').getImageData(0, 0, 1, 1).data]"
    assert heat_map.locator("canvas").evaluate(first_pixel) == [0xFD, 0xE7, 0x25, 0xFF]

    element.get_by_role("button", name="Step here").click()
    expect(selected(inspector, "source")).to_have_attribute("data-lines", LOAD_LINE)
    inspector.get_by_label("Elements of tile").click(position={"x": 2, "y": 30})
    expect(element).to_contain_text("Thread 32 of block 0 wrote 132")


def test_a_wrong_element_shows_what_was_expected(inspector, run, expect):
    output = run(
        "launch = saxpy.launch(2, 64, (floats(), floats(), 2.0, 100))\n"
        "Inspector(launch, expected={'y': np.minimum(3 * floats(), 290)})"
    )
    expect(output.get_by_role("status")).to_contain_text("3 of the 100 elements of y are wrong")
    element = output.get_by_role("group", name="Element")
    expect(element).to_contain_text(re.compile(r"y\[97\]is 291expected 290.*Thread 33 of block 1"))


def test_the_gutter_opens_into_sectors_and_banks(inspector, run, expect):
    run("columns[1, 32](floats(1024), floats())")
    pane(inspector, "source").get_by_role("button", name="32/1").first.click()
    banks = inspector.get_by_role("img", name="Lanes and their banks")
    expect(banks.locator(".bgc-conflict")).to_have_count(31)
    inspector.get_by_role("option", name="global load").click()
    sectors = inspector.get_by_role("img", name="Lanes and their sectors")
    expect(sectors.locator(".bgc-sector")).to_have_count(32)
    expect(pane(inspector, "cost")).to_contain_text("896 bytes moved for nothing")


def test_a_load_and_a_store_in_one_place_are_chosen_apart(inspector, run, expect):
    run("bump[1, 32](ints())")
    open_tab(inspector, "Cost")
    for kind in ("global store", "global load"):
        inspector.get_by_role("option", name=kind).click()
        expect(inspector.locator(".bgc-pictured")).to_contain_text(kind)


def test_threads_opens_on_the_line_chosen_after_a_finding(inspector, run, expect):
    run("saxpy[2, 64](floats(), floats(), 2.0, 101)")
    inspector.locator(".bgc-finding").first.click()
    pane(inspector, "source").get_by_text("int i = blockIdx").click()
    open_tab(inspector, "Threads")
    expect(inspector.locator(".bgc-narration")).to_contain_text(f"ran line {int(SAXPY_LINE) - 1}")


def test_a_position_beyond_the_end_shows_as_the_last(inspector, run, expect):
    output = run(
        "launch = reverse.launch(1, 64, (ints(),))\n"
        "Inspector(launch, tab='threads', zoom='warp', step=500)"
    )
    expect(output.get_by_text("Step 3 of 3")).to_be_visible()
    output.get_by_role("radio", name="Grid").click()
    output.get_by_label("blockIdx").fill("99")
    output.get_by_label("blockIdx").press("Enter")
    expect(output.get_by_label("blockIdx")).to_have_value("0")


def test_choices_for_one_array_do_not_pass_to_another(inspector, run, expect):
    run("reverse[1, 64](ints())")
    open_tab(inspector, "Memory")
    row_length = inspector.get_by_label("Row length")
    row_length.fill("5")
    row_length.press("Enter")
    inspector.get_by_label("Elements of a").click(position={"x": 2, "y": 2})
    expect(inspector.locator(".bgc-close-up tr").first).to_have_text("01234")
    run("pairs[1, 1](ints().reshape(4, 8, 2))")
    expect(inspector.get_by_label("Field")).to_be_visible()
    expect(row_length).to_have_value("8")
    run("saxpy[2, 64](floats(), floats(), 2.0, 100)")
    expect(inspector.get_by_label("Elements of y")).to_be_visible()
    expect(inspector.get_by_role("group", name="Element")).to_have_count(0)


def test_an_editor_that_does_not_come_is_explained_and_asked_for_again(inspector, run, expect):
    run("from bgc_widget import views\nkept = views._TOPICS.pop('editor')")
    try:
        inspector.get_by_role("button", name="Edit").click()
        expect(pane(inspector, "source")).to_contain_text("The inspector failed with KeyError")
    finally:
        run("views._TOPICS['editor'] = kept")
    for name in ("Done", "Edit"):
        inspector.get_by_role("button", name=name).click()
    expect(inspector.get_by_role("textbox", name="Source editor")).to_be_visible()


def test_a_slider_drives_the_block_size_and_runs_are_compared(inspector, run, expect):
    output = run(
        "shown = Inspector(saxpy.launch(4, 32, (floats(), floats(), 2.0, 100)), tab='compare')\n"
        "slider = ipywidgets.IntSlider(32, 8, 64, 24)\n"
        "ipywidgets.link((slider, 'value'), (shown, 'block'))\n"
        "ipywidgets.VBox([slider, shown])"
    )
    output.get_by_role("slider").press("ArrowLeft")
    expect(output.get_by_role("status")).to_contain_text("Tried 16 blocks of 8 threads")
    expect(output.get_by_role("row", name="Active lanes")).to_contain_text("less")
    expect(output.get_by_role("row", name="Result in y")).to_contain_text("same")
    output.get_by_role("option", name="if (i < n)").click()
    expect(run("print(shown.line)")).to_have_text(SAXPY_LINE)


def test_it_waits_while_a_cell_runs(lab, notebook, inspector, expect):
    notebook.write(
        SCRATCH,
        "import os, time\n"
        "launches = [reverse.launch(1, 64, (ints(),)) for _ in range(8)]\n"
        "print('running')\n"
        "while not os.path.exists('go on'): time.sleep(0.05)\n"
        "print('copied:', reverse.launch(1, 64, (ints(),)).replay is not None)",
    )
    notebook.run(SCRATCH, wait=False)
    output = notebook.cell(SCRATCH).locator(".jp-OutputArea")
    expect(output).to_have_text("running")
    open_tab(inspector, "Passes")
    expect(pane(inspector, "passes")).to_contain_text("Waiting for Python")
    notebook.page.wait_for_timeout(500)  # Time for the question to arrive.
    (lab.home / "go on").touch()
    expect(output).to_contain_text("copied: False")
    expect(inspector.get_by_role("radio", name="Front end")).to_be_visible()


def test_a_failing_view_changes_no_result(inspector, run, expect):
    run("from bgc_widget import views\nkept = views._TOPICS.pop('costs')")
    try:
        expect(run("a = ints(); reverse[1, 64](a); print(a[0])")).to_have_text("163")
        open_tab(inspector, "Cost")
        expect(pane(inspector, "cost")).to_contain_text("The inspector failed with KeyError")
        open_tab(inspector, "Threads")
        expect(inspector.get_by_role("listbox", name="Blocks")).to_be_visible()
    finally:
        run("views._TOPICS['costs'] = kept")


def test_source_stays_text_and_nothing_comes_from_the_network(notebook, inspector, run, expect):
    expect(inspector.locator(".bgc-comment").first).to_contain_text(MARKUP)
    inspector.get_by_role("button", name="Edit").click()
    expect(inspector.locator(".cm-content .bgc-comment").first).to_contain_text(MARKUP)
    inspector.get_by_role("textbox", name="Source editor").fill(f"#error {MARKUP}")
    expect(inspector.get_by_role("list", name="Findings")).to_contain_text(MARKUP)
    expect(inspector.locator("img[onerror]")).to_have_count(0)
    local = re.compile(r"(blob:)?http://127\.0\.0\.1:|data:")
    assert [url for url in notebook.requests if not local.match(url)] == []


def test_it_follows_the_theme(notebook, inspector, expect):
    for scheme, ink in (("dark", "rgb(226, 230, 235)"), ("light", "rgb(31, 35, 40)")):
        notebook.page.emulate_media(color_scheme=scheme)
        expect(inspector).to_have_css("color", ink)


def test_panes_stand_side_by_side_or_stack_to_fit(notebook, inspector, run, expect):
    def boxes():
        return [pane(inspector, name).bounding_box() for name in ("source", "wgsl")]

    run("reverse[1, 64](ints()); reverse[1, 64](ints())")
    source, wgsl = boxes()
    assert source["y"] == wgsl["y"]
    notebook.page.set_viewport_size({"width": 420, "height": 900})
    expect(inspector.locator(".bgc-stage")).to_have_css("display", "block")
    source, wgsl = boxes()
    assert source["x"] == wgsl["x"]
    for name in TABS:
        open_tab(inspector, name)
        expect(inspector.get_by_role("tabpanel", name=name)).to_be_visible()
        expect(inspector.locator("[aria-busy=true]")).to_have_count(0)
        assert inspector.evaluate("box => box.scrollWidth <= box.clientWidth"), name


def test_a_saved_notebook_is_small_and_exports_a_static_view(notebook, inspector, run):
    nbconvert = pytest.importorskip("nbconvert")
    run("")
    saved = notebook.page.evaluate("jupyterapp.shell.currentWidget.model.toString()")
    assert len(saved) < 20_000
    html, _ = nbconvert.HTMLExporter(template_name="basic").from_file(io.StringIO(saved))
    assert "workgroupBarrier" in html and "widget-view" not in html


def test_cuda_cells_are_highlighted_as_cpp(notebook, expect):
    # Python would read this as a floor division, in several tokens.
    editor = notebook.cell(KERNELS).locator(".jp-InputArea .cm-content")
    editor.scroll_into_view_if_needed()
    expect(editor.locator("span", has_text=f"// {MARKUP}")).to_have_count(1)
    expect(editor).to_have_attribute("data-language", "cpp")
    other = notebook.cell(SCRATCH).locator(".jp-InputArea .cm-content")
    expect(other).to_have_attribute("data-language", "python")


def test_run_all_in_notebook_7(open_in_lab, expect):
    pytest.importorskip("notebook")
    cells = SETUP, f"%%cuda --backend reference\n{REVERSE}", "reverse[1, 64](ints())"
    notebook = open_in_lab(*cells, app="notebook")
    notebook.page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
    expect(notebook.cell(1).get_by_role("button", name="4/4")).to_have_count(2)
    editor = notebook.cell(1).locator(".jp-InputArea .cm-content")
    expect(editor).to_have_attribute("data-language", "cpp")
