import json

import pytest

from bgc.audit.documents import find_files
from bgc.audit.files import read_file
from bgc.audit.reading import Reading
from bgc.audit.settings import Settings
from bgc.cli.audit import cell_flags


def kernel(name):
    return f"__global__ void {name}(int *p) {{ *p = 1; }}"


def entries(path, **settings):
    documents, _ = read_file(path, cell_flags)
    return [e for each in documents for e in Reading(each, Settings(**settings)).entries]


def notebook(folder, *sources):
    path = folder / "a.ipynb"
    path.write_text(json.dumps({"cells": [{"cell_type": "code", "source": s} for s in sources]}))
    return path


def found(path, **settings):
    read = entries(path, **settings)
    return [(e.place.name, e.place.cell, e.place.line) for e in read if e.passed("source")]


@pytest.mark.parametrize(("start", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_markdown_keeps_its_line_numbers(tmp_path, start, newline):
    lines = [
        *["```cpp", kernel("plain"), "```"],
        *[f"In prose, `{kernel('prose')}` is not code."],
        *["1. In a list:", "   ~~~ CUDA title='é'", "   " + kernel("listed"), "   ~~~"],
        *["> ```", "> %%cuda", "> " + kernel("quoted"), "> ```"],
        *["````text", "```cpp", kernel("shown"), "```", "````"],
        *["- Item", "  ```cpp", "  " + kernel("unclosed"), "- It's the next item."],
        *["<details>", "```{.cpp}", kernel("folded"), "```", "</details>"],
        *["!!! note", "", "    ```cuda", "    " + kernel("indented"), "    ```"],
        *["```c++", kernel("last")],
    ]
    path = tmp_path / "notes.md"
    path.write_bytes((start + newline.join(lines)).encode())
    expected = [("plain", 2), ("listed", 7), ("quoted", 11), ("unclosed", 20)]
    expected += [("folded", 24), ("indented", 30), ("last", 33)]
    assert found(path) == [(name, None, line) for name, line in expected]


def test_each_way_to_put_cuda_in_a_notebook(tmp_path):
    cells = [
        ("code", f"%%cuda --name util.cuh\n#define N 1\n{kernel('named')}"),
        ("code", '%%cu\n#include "util.cuh"\n__global__ void user(int *p) { *p = N; }'),
        ("code", f"%%writefile a.cu\n{kernel('written')}"),
        ("code", f"!nvidia-smi\nsource = r'''\n{kernel('literal')}'''"),
        ("markdown", f"```cuda\n{kernel('fenced')}\n```"),
        ("code", "print('no kernel"),
    ]
    path = tmp_path / "a.ipynb"
    listed = [{"cell_type": kind, "source": text.splitlines(True)} for kind, text in cells]
    path.write_text(json.dumps({"cells": listed}))
    assert found(path) == [
        ("named", 1, 3),
        ("user", 2, 3),
        ("written", 3, 2),
        ("literal", 4, 3),
        ("fenced", 5, 2),
    ]


def test_hidden_folders_and_other_files_are_passed_over(tmp_path):
    for name in ["b.cu", "a/c.cuh", "a/d.txt", ".ipynb_checkpoints/e.ipynb"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    assert [path.name for path in find_files(tmp_path)] == ["b.cu", "c.cuh"]


NEEDS_THREE = "// W must be 3.\n__global__ void k(int *p) { static_assert(W == 3); }"


@pytest.mark.parametrize(
    "line",
    ['cuda -c "-DW=3"', "cu -c -DW=3", 'cuda -t --compiler-args="-O3 -arch=sm_75 -D W=3,V"'],
)
def test_a_cells_flags_hold_for_it_alone(tmp_path, line):
    path = notebook(tmp_path, f"%%{line}\n{NEEDS_THREE}", f"%%cuda -c true\n{NEEDS_THREE}")
    assert found(path) == [("k", 1, 3)]
    assert found(path, defines={"W": "4"}) == []
    assert read_file(path, cell_flags)[1] == []


def test_default_flags_and_folders_beside_the_notebook(tmp_path):
    (tmp_path / "inc").mkdir()
    (tmp_path / "inc" / "w.h").write_text("#define W 3")
    cell = f"\n#include <w.h>\n{NEEDS_THREE}"
    sources = ['set_defaults(compiler_args="-Iinc")', "%%cuda" + cell, "%%cuda -c -O3" + cell]
    assert found(notebook(tmp_path, *sources)) == [("k", 2, 4)]


def test_appended_cells_are_compiled_as_one_file(tmp_path):
    path = notebook(
        tmp_path,
        "%%writefile a.cu\n#define W 3\ntemplate <int N> __global__ void first() {}\nnamespace n {",
        f"%%writefile -a a.cu\n{NEEDS_THREE}\n}}",
        "%%writefile a.cu --append\nint main() { first<W><<<1, 1>>>(); }",
        '%%cuda\n#include "a.cu"\n__global__ void user(int *p) { *p = W; }',
        f"%%writefile a.cu\n{NEEDS_THREE}",
    )
    assert found(path) == [("first", 1, 3), ("k", 2, 3), ("user", 4, 3)]
    assert [each.place.cell for each in entries(path)] == [1, 2, 4, 5]


def test_what_cannot_be_read_in_a_notebook_is_noted(tmp_path):
    path = notebook(
        tmp_path,
        'W = 3\nsource = f"__global__ void k(int *p) {{ *p = {W}; }}"\nprint(f"{W}")',
        f"%%bash\ncat > a.cu <<END\n{kernel('shell')}\nEND",
        f"%%cuda -c --bogus\n{kernel('flagged')}",
    )
    notes = read_file(path, cell_flags)[1]
    assert [(each.cell, each.line) for each in notes] == [(1, 2), (2, 3), (3, 1)]
    assert "f-string" in notes[0].reason
    assert "--bogus" in notes[2].reason
    assert found(path) == [("flagged", 3, 2)]
