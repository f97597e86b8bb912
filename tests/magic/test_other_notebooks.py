"""Notebooks written for nvcc4jupyter, for its older versions, and for nvcc in the shell."""

import os
import re
import shutil

import pytest

from bgc_magic.shell_tools import offer_shell_tools
from support.samples import HELLO, HELLO_OUTPUT, PRINT_N

CALLER = '#include "twice.h"\nint main() { printf("%d\\n", twice(21)); }'
TWICE = "int twice(int n) { return 2 * n; }"


@pytest.mark.parametrize(
    "line", ['cuda -c "-DN=4"', 'cuda --compiler-args "-arch=sm_75 -O3 -D N=4 -lm"', "cu -c -DN=4"]
)
def test_compiler_args(notebook, line):
    assert notebook.ok(f"%%{line}\n{PRINT_N}") == "4\n"


def test_std(notebook):
    cell = f'%%cuda -c "--std c++14 -DN=(int)__cplusplus"\n{PRINT_N}'
    assert notebook.ok(cell) == "201402\n"


def test_set_defaults(notebook):
    notebook.ok("from nvcc4jupyter import Profiler, set_defaults")
    notebook.ok('set_defaults(compiler_args="-DN=8"); set_defaults(profiler=Profiler.NSYS)')
    assert notebook.ok(f"%%cuda\n{PRINT_N}") == "8\n"
    assert notebook.ok(f'%%cuda -c "-DN=9"\n{PRINT_N}') == "9\n"
    notebook.ok('set_defaults(compiler_args="")')


def test_timeit_prints_the_time_instead(notebook):
    assert re.fullmatch(r"\S+ \S+ ± .* per loop .*\n", notebook.ok(f"%%cuda -t\n{HELLO}"))


def test_profiler_options(notebook):
    printed = notebook.ok(f'%%cuda -p -l nsys -a "profile --stats=true"\n{HELLO}')
    assert printed.startswith(f"{HELLO_OUTPUT}hello: 1 launch")


def test_groups(notebook):
    notebook.ok('%%cuda_group_save -n "twice.h" -g "shared"\nint twice(int);')
    notebook.ok(f"%%cuda_group_save -n twice.cu -g shared\n{TWICE}")
    notebook.ok(f"%%cuda_group_save --name main.cu --group one\n{CALLER}")
    notebook.ok(f"%%cuda_group_save -n main.cu -g two\n{HELLO}")
    assert notebook.ok("%cuda_group_run -g one") == "42\n"
    assert notebook.ok("%cuda_group_run -g two") == HELLO_OUTPUT
    assert notebook.ok(f"%%cuda\n{CALLER}") == "42\n"
    notebook.ok("%cuda_group_delete -g shared\n%cuda_group_delete -g two")
    assert notebook.run("%cuda_group_run -g one").error == "CompileError"
    assert "no group 'two'" in notebook.run("%cuda_group_run -g two").stderr


def test_the_older_named_cells(notebook):
    notebook.ok("%%cuda --name twice.h\nint twice(int);")
    notebook.ok(f"%%cuda --name twice.cu\n{TWICE}")
    assert "src/main.cu" in notebook.ok(f"%%cuda --name main.cu --compile false\n{CALLER}")
    assert notebook.ok("%%cuda_run\n# nothing") == "42\n"
    assert notebook.ok("!nvcc src/main.cu src/twice.cu && ./a.out").split() == ["42"]
    assert notebook.ok(f"%%cuda -n main.cu -c true\n{HELLO}").endswith(HELLO_OUTPUT)


def test_a_named_cell_leaves_the_users_own_file_alone(notebook):
    notebook.ok("import os; os.makedirs('src', exist_ok=True)")
    notebook.ok("%%writefile src/mine.h\n// mine")
    assert "left as it is" in notebook.ok("%%cuda --name mine.h\n// theirs")
    assert notebook.ok("print(open('src/mine.h').read().strip())") == "// mine\n"


def test_writefile_then_nvcc(notebook):
    notebook.ok(f"%%writefile a.cu\n{HELLO}")
    assert notebook.ok("!nvcc a.cu -o a && ./a").splitlines() == HELLO_OUTPUT.splitlines()


@pytest.mark.parametrize("tool", ["nvcc", "nvprof"])
def test_a_real_tool_is_never_shadowed(tmp_path, monkeypatch, tool):
    (tmp_path / tool).touch(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    offer_shell_tools()
    assert shutil.which(tool) == str(tmp_path / tool)
    assert (os.environ["PATH"] == str(tmp_path)) == (tool == "nvcc")


def test_a_built_programs_output_is_cut_off_in_the_notebook_but_not_in_a_file(notebook):
    source = r'int main() { for (int i = 0; i < 2000; i++) printf("%999d\n", i); }'
    notebook.ok(f"%%writefile loud.cu\n{source}")
    assert "is dropped" in notebook.ok("!nvcc loud.cu -o loud && ./loud")
    assert notebook.ok("!./loud | wc -c").strip() == "2000000"
