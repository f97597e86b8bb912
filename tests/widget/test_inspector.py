"""The inspector's Python side."""

import numpy as np
import pytest
from traitlets import TraitError

import bgc
from bgc_widget import Inspector
from bgc_widget.describe import MAX_ROWS
from bgc_widget.highlight import highlight
from support.samples import REVERSE, SAXPY

RACY = REVERSE.replace("__syncthreads();", "")


@pytest.fixture
def inspect():
    opened = []

    def inspect(source, backend="reference"):
        module = bgc.compile(source, backend=backend)
        opened.append(Inspector(*module.kernels.values()))
        return module, opened[-1]

    yield inspect
    for inspector in opened:
        inspector.close()


def pane(inspector, name):
    return next(pane for pane in inspector.view["panes"] if pane["id"] == name)


def text(rows):
    return "\n".join("".join(word for _, word in row["tokens"]) for row in rows)


def linked_to(line, rows):
    return [row for row in rows if line in row["lines"]]


def test_a_source_line_links_to_what_came_from_it(inspect):
    _, inspector = inspect(REVERSE)
    assert text(pane(inspector, "source")["code"]) == REVERSE.rstrip()
    assert "barrier" in text(linked_to(4, pane(inspector, "ir")["code"]))
    assert "workgroupBarrier" in text(linked_to(4, pane(inspector, "wgsl")["code"]))
    [feature] = linked_to(4, pane(inspector, "plan")["entries"])
    assert (feature["tag"], feature["title"]) == ("native", "threads / barrier")
    [binding] = linked_to(5, pane(inspector, "bindings")["entries"])
    assert (binding["tag"], binding["lines"]) == ("read_write", [1, 3, 5])


def test_it_shows_the_very_shader_that_ran(inspect, adapter):
    module, inspector = inspect(SAXPY, "wgpu")
    x = np.ones(40, np.float32)
    launch = module["saxpy"].launch(5, 8, (x, x, 2.0, 40))
    inspector.refresh()
    assert text(pane(inspector, "wgsl")["code"]) == launch.plan.pipelines[0].code.rstrip()
    assert inspector.view["verdict"].startswith("Ran 5 blocks of 8 threads on wgpu")


def test_it_turns_to_the_launch_with_a_finding(inspect):
    module, inspector = inspect(SAXPY + RACY)
    module["reverse"][1, 64](np.zeros(64, np.int32))
    module["saxpy"][1, 1](np.ones(1, np.float32), np.ones(1, np.float32), 1.0, 1)
    inspector.refresh()
    assert (inspector.kernel, inspector.block) == ("reverse", (64, 1, 1))
    assert inspector.view["tone"] == "error"
    race = next(finding for finding in inspector.view["findings"] if finding["tag"] == "race")
    assert sorted(race["lines"]) == [7, 9]
    assert inspector.line in race["lines"]
    inspector.kernel = "saxpy"
    assert (inspector.view["tone"], inspector.block, inspector.line) == ("good", (1, 1, 1), None)


def test_it_ignores_another_kernel_of_the_same_name(inspect):
    _, inspector = inspect(REVERSE)
    bgc.compile(RACY, backend="reference")["reverse"][1, 64](np.zeros(64, np.int32))
    inspector.refresh()
    assert inspector.view["findings"] == []


def test_block_and_limits_drive_a_preview(inspect):
    _, inspector = inspect(SAXPY)
    inspector.block = 32
    assert "workgroup 32" in inspector.view["facts"]
    inspector.limits = "compat"
    assert "compatibility mode" in pane(inspector, "plan")["note"]
    inspector.block = (64, 64)
    assert "4,096 threads" in inspector.view["verdict"]


@pytest.mark.parametrize(("trait", "value"), [("block", "big"), ("block", ()), ("kernel", "k")])
def test_a_bad_trait_is_refused(inspect, trait, value):
    with pytest.raises(TraitError, match=trait):
        setattr(inspect(SAXPY)[1], trait, value)


def test_its_failure_changes_no_result(inspect, monkeypatch):
    monkeypatch.setattr("bgc_widget.inspector.describe", lambda *_: 1 / 0)
    module, inspector = inspect(REVERSE)
    a = np.arange(64, dtype=np.int32)
    module["reverse"][1, 64](a)
    inspector.refresh()
    assert a.tolist() == list(range(63, -1, -1))
    assert "ZeroDivisionError" in inspector.view["verdict"]


def test_a_long_source_is_shown_from_the_kernel_on(inspect):
    _, inspector = inspect("// filler\n" * 2 * MAX_ROWS + SAXPY)
    source = pane(inspector, "source")
    assert text(source["code"]) == SAXPY.rstrip()
    assert source["note"] == "lines 4,001 to 4,004 of 4,004"


def test_the_static_view_keeps_source_as_text(inspect):
    _, inspector = inspect("// </pre><script>alert(1)</script>\n" + SAXPY)
    html = inspector._repr_mimebundle_()[0]["text/html"]
    assert "<script>" not in html
    assert "&lt;script&gt;" in html
    assert "@compute" in html


@pytest.mark.parametrize("language", ["cuda", "ir", "wgsl"])
def test_highlighting_changes_no_character(language):
    source = '\n/* a\n\tb */ "é\n#define X \\\n  1 $`\n'
    lines = highlight(source, language)
    assert ["".join(word for _, word in line) for line in lines] == source.split("\n")
