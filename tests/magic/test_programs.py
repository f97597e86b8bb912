"""Cells with a main()."""

import pytest

from support.samples import HELLO, HELLO_OUTPUT, OVERRUN


def test_prints_what_the_program_prints_and_nothing_else(notebook, backend):
    output = notebook.run(f"%%cuda --backend {backend}\n{HELLO}")
    assert (output.stdout, output.stderr, output.displays) == (HELLO_OUTPUT, "", [])


def test_stderr_joins_stdout_and_split_characters_survive(notebook):
    source = r"""int main() {
        fputs("a\n", stderr);
        putchar(0xc3); fflush(stdout); putchar(0xa9);
    }"""
    assert notebook.ok(f"%%cuda\n{source}") == "a\né\n"


def test_a_compile_error_raises_with_the_editors_line_and_no_traceback(notebook):
    output = notebook.run("%%cuda\nint main() {\n    return nothing;\n}")
    assert (output.error, output.stderr) == ("CompileError", "")
    assert output.traceback.startswith("<cell>:3:12: error")
    assert ".py" not in output.traceback


def test_a_status_other_than_zero_raises_after_the_output(notebook):
    output = notebook.run('%%cuda\nint main() { puts("so far"); return 4; }')
    assert (output.stdout, output.error) == ("so far\n", "ProgramError")
    assert output.traceback == "error[exit-status]: the program exited with status 4"


def test_a_crash_keeps_the_output_and_the_notebook(notebook):
    output = notebook.run('%%cuda\nint main() {\nputs("so far");\nint *p = 0; return *p;\n}')
    assert (output.stdout, output.error) == ("so far\n", "ProgramError")
    assert output.traceback.startswith("<cell>:4:")
    assert notebook.ok(f"%%cuda\n{HELLO}") == HELLO_OUTPUT


def test_findings_are_shown_unasked_and_raise_under_check(notebook):
    assert "<cell>:3:" in notebook.ok(f"%%cuda\n{OVERRUN}")
    output = notebook.run(f"%%cuda --check\n{OVERRUN}")
    assert (output.stdout, output.error) == ("done\n", "ProgramError")
    assert "out-of-bounds" in output.traceback


def test_a_warning_goes_to_stdout_once(notebook):
    assert notebook.ok("%%cuda\n#warning old\nint main() {}").count("warning[") == 1


def test_input_comes_from_the_front_end_if_there_is_one(notebook):
    cell = '%%cuda\nint main() { int n = -1; scanf("%d", &n); printf("%d\\n", n); }'
    assert notebook.ok(cell, typed=["12"]) == "12\n"
    assert notebook.ok(cell, live=False) == "-1\n"


@pytest.mark.parametrize("forever", ["for (;;) {}", "spin<<<1, 1>>>(); cudaDeviceSynchronize();"])
def test_output_streams_and_an_interrupt_stops_a_runaway(notebook, forever):
    cell = f"""%%cuda --backend reference
        #include <iostream>
        __device__ volatile long turns;
        __global__ void spin() {{ for (;;) turns++; }}
        int main() {{ std::cout << "run" << "ning"; {forever} }}"""
    output = notebook.run(cell, interrupt_on="running")
    assert output.error == "KeyboardInterrupt"
    assert ".py" not in output.traceback
    assert notebook.ok(f"%%cuda\n{HELLO}") == HELLO_OUTPUT


def test_endless_output_is_cut_off_with_a_notice(notebook):
    notebook.ok("%config CudaMagics.output_limit = 100")
    output = notebook.run('%%cuda\nint main() { for (;;) puts("y"); }', interrupt_on="dropped")
    notebook.ok("%config CudaMagics.output_limit = 1_000_000")
    assert output.stdout.startswith("y\n" * 50)
    assert output.stdout.count("y\n") == 50


def test_profile(notebook):
    assert notebook.ok(f"%%cuda --profile\n{HELLO}").count("hello: 1 launch on") == 1


def test_inspect_shows_the_launch_that_main_made(notebook):
    [shown] = notebook.run(f"%%cuda --inspect\n{HELLO}").displays
    assert "Ran 1 block of 2 threads" in shown["text/plain"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("--backend cuda", "'cuda'"),
        ("--fast", "--fast"),
        ("--inspect --quiet", "--quiet"),
        ("--name ../up.cu", "../up.cu"),
        ('-c "-O3', "quotation"),
        ('-c "--frobnicate"', "--frobnicate"),
    ],
)
def test_a_bad_first_line_runs_nothing(notebook, line, cause):
    output = notebook.run(f"%%cuda {line}\n{HELLO}")
    assert (output.error, output.stdout) == ("UsageError", "")
    assert cause in output.stderr


def test_help_lists_the_options(notebook):
    assert "--no-check" in notebook.ok("print(get_ipython().find_cell_magic('cuda').__doc__)")


def test_an_unchanged_cell_compiles_nothing(notebook, backend):
    cell = f"%%cuda --backend {backend}\n// Seen only here.\n{HELLO}"
    misses = "import bgc.cache; print(sum(c.misses for c in bgc.cache.caches.values()))"
    counts = [(notebook.ok(misses), notebook.ok(cell))[0] for _ in range(3)]
    assert int(counts[0]) < int(counts[1]) == int(counts[2])


def test_source_pasted_from_windows_runs_as_clean_source_does(notebook):
    pasted = "\ufeff#include <stdio.h>\r\n// café\r\n" + HELLO.replace("\n", "\r\n").rstrip()
    assert notebook.ok(f"%%cuda\r\n{pasted}") == HELLO_OUTPUT
