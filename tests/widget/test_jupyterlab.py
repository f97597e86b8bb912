"""The inspector and the highlighting of cells, in a real JupyterLab."""

import re

import pytest

from support.samples import REVERSE, SAXPY

MARKUP = '<img src="x" onerror="window.hacked = true">'
SETUP, KERNELS, LAUNCH = range(3)
CELLS = [
    "%load_ext bgc_magic\nimport numpy as np",
    f"%%cuda --backend reference\n{REVERSE}// {MARKUP}\n{SAXPY}",
    "saxpy[1, 8](np.ones(4, 'f4'), np.ones(4, 'f4'), 2.0, 5)",
]
BARRIER_LINE = 5


@pytest.fixture(scope="module")
def notebook(open_in_lab):
    notebook = open_in_lab(*CELLS)
    notebook.run(SETUP)
    return notebook


@pytest.fixture
def inspector(notebook, expect):
    """A fresh one for each test."""
    notebook.page.set_viewport_size({"width": 1400, "height": 1100})
    notebook.run(KERNELS)
    inspector = notebook.page.locator(".bgc-inspector")
    expect(inspector).to_have_count(1)
    yield inspector
    assert notebook.errors == []


def selected(inspector, pane):
    return inspector.locator(f"[data-pane={pane}] [aria-selected=true]")


def test_one_click_selects_in_every_pane(inspector, expect):
    inspector.locator("[data-pane=source]").get_by_text("__syncthreads").click()
    expect(selected(inspector, "ir")).to_contain_text(["barrier"])
    expect(selected(inspector, "wgsl")).to_contain_text(["workgroupBarrier"])
    expect(selected(inspector, "plan")).to_contain_text(["barrier"])
    expect(selected(inspector, "bindings")).to_have_count(0)

    binding = inspector.locator("[data-pane=bindings]").get_by_text("a: array<i32>")
    for line in ("void reverse", "= a[threadIdx.x]"):
        binding.click()
        expect(selected(inspector, "source")).to_contain_text([line])


def test_keyboard(notebook, inspector, expect):
    inspector.get_by_role("listbox", name="Source").focus()
    for key in ("Home", "ArrowDown", "ArrowDown", "ArrowDown", "ArrowDown", "ArrowUp"):
        notebook.page.keyboard.press(key)
    expect(selected(inspector, "source")).to_have_attribute("data-lines", str(BARRIER_LINE))
    notebook.page.keyboard.press("Tab")
    expect(inspector.get_by_role("listbox", name="IR")).to_be_focused()
    notebook.page.keyboard.press("Escape")
    expect(inspector.locator("[aria-selected=true]")).to_have_count(0)


def test_toolbar(inspector, expect):
    wgsl = inspector.locator("[data-pane=wgsl]")
    inspector.get_by_label("Kernel", exact=True).select_option("saxpy")
    expect(wgsl).to_contain_text("fn saxpy")
    inspector.get_by_label("Block", exact=True).fill("8 x 4")
    inspector.get_by_label("Block", exact=True).press("Enter")
    expect(wgsl).to_contain_text("@workgroup_size(8, 4")
    inspector.get_by_label("Target", exact=True).select_option("compat")
    expect(inspector.locator("[data-pane=plan]")).to_contain_text("compatibility mode")
    inspector.get_by_role("button", name="WGSL").click()
    expect(wgsl).to_be_hidden()


def test_it_follows_a_launch_to_the_faulty_line(notebook, inspector, expect):
    notebook.run(LAUNCH)
    expect(inspector.get_by_role("status")).to_contain_text("Ran 1 block of 8 threads")
    expect(inspector.get_by_label("Kernel", exact=True)).to_have_value("saxpy")
    expect(inspector.get_by_role("listbox", name="Findings")).to_contain_text("out-of-bounds")
    expect(selected(inspector, "source")).to_contain_text(["y[i] = a * x[i]"])


def test_source_stays_text_and_nothing_comes_from_the_network(notebook, inspector, expect):
    expect(inspector.locator(".bgc-comment").first).to_contain_text(MARKUP)
    expect(inspector.locator("img")).to_have_count(0)
    local = re.compile(r"(blob:)?http://127\.0\.0\.1:|data:")
    assert [url for url in notebook.requests if not local.match(url)] == []


def test_it_follows_the_theme(notebook, inspector, expect):
    for scheme in ("dark", "light"):
        notebook.page.emulate_media(color_scheme=scheme)
        expect(inspector).to_have_css("color-scheme", scheme)


def test_panes_stand_side_by_side_or_stack_to_fit(notebook, inspector, expect):
    def boxes():
        return [inspector.locator(f"[data-pane={p}]").bounding_box() for p in ("source", "wgsl")]

    source, wgsl = boxes()
    assert source["y"] == wgsl["y"]
    notebook.page.set_viewport_size({"width": 420, "height": 900})
    expect(inspector.locator(".bgc-listings")).to_have_css("flex-direction", "column")
    source, wgsl = boxes()
    assert source["x"] == wgsl["x"]
    assert inspector.evaluate("box => box.scrollWidth <= box.clientWidth")


def test_cuda_cells_are_highlighted_as_cpp(notebook, expect):
    # Python would read this as a floor division, in several tokens.
    editor = notebook.cell(KERNELS).locator(".cm-content")
    expect(editor.locator("span", has_text=f"// {MARKUP}")).to_have_count(1)
    expect(editor).to_have_attribute("data-language", "cpp")
    other = notebook.cell(LAUNCH).locator(".cm-content")
    expect(other).to_have_attribute("data-language", "python")
