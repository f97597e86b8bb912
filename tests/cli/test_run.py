import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from support.command import bgc_command
from support.samples import HELLO, HELLO_OUTPUT, OVERRUN, PRINT_N, SAXPY

BGC_RUN = [sys.executable, "-m", "bgc", "run"]


@pytest.fixture
def run(on_source):
    def run(source, *words, **options):
        usual = ["--backend", "reference", "--report", "report.json"]
        return on_source("run", source, *usual, *words, **options)

    return run


def report():
    return json.loads(Path("report.json").read_text())


def test_stdout_is_the_programs_alone(run, backend):
    done = run(HELLO, "--backend", backend)
    assert (done.returncode, done.stdout, done.stderr) == (0, HELLO_OUTPUT, "")
    launch = {"kernel": "hello", "backend": backend, "plan": "single-dispatch"}
    assert report() == {
        "version": 1,
        "outcome": "ok",
        "findings": [],
        "launches": [{**launch, "checked": True, "counters": {}}],
    }


def test_arguments_stdin_stderr_and_status(run):
    source = """int main(int argc, char **argv) {
        int n;
        scanf("%d", &n);
        fprintf(stderr, "%d %s %s", argc, argv[1], argv[2]);
        return n;
    }"""
    done = run(source, "--", "--check", "--", stdin="7\n")
    assert (done.returncode, done.stdout, done.stderr) == (7, "", "3 --check --")


@pytest.mark.parametrize(("words", "printed"), [(["-D", "N=2+3"], "5\n"), (["-DN"], "1\n")])
def test_defines(run, words, printed):
    assert run(PRINT_N, *words).stdout == printed


def test_several_files_and_an_include_folder():
    Path("inc").mkdir()
    Path("inc/twice.h").write_text("int twice(int);")
    Path("twice.cu").write_text("int twice(int n) { return 2 * n; }")
    Path("main.cu").write_text("#include <twice.h>\nint main() { return twice(21); }")
    assert bgc_command("run", "main.cu", "twice.cu", "-I", "inc").returncode == 42


def test_compile_error(run):
    done = run("int main() {\n    return nothing;\n}")
    assert (done.returncode, done.stdout) == (2, "")
    assert "a.cu:2:12: error" in done.stderr
    assert report()["outcome"] == "compile-error"
    assert [(f["line"], f["column"]) for f in report()["findings"]] == [(2, 12)]


def test_compile_warning_is_shown_and_reported(run):
    done = run("#warning old\nint main() {}")
    assert (done.returncode, done.stderr.count("warning[warning-directive]")) == (0, 1)
    assert [f["code"] for f in report()["findings"]] == ["warning-directive"]


@pytest.mark.parametrize(("words", "status"), [([], 0), (["--check"], 3)], ids=["default", "check"])
def test_finding(run, words, status):
    done = run(OVERRUN, *words)
    assert (done.returncode, done.stdout) == (status, "done\n")
    assert "a.cu:2:" in done.stderr
    assert [(f["code"], f["line"]) for f in report()["findings"]] == [("out-of-bounds", 2)]


def test_profile_goes_to_stderr(run):
    done = run(OVERRUN.replace("1, 5", "1, 4"), "--profile")
    assert done.stdout == "done\n"
    assert done.stderr.startswith("fill: 1 launch on reference, 4 threads\n")
    assert "sectors" in done.stderr


def test_no_main(run):
    done = run(SAXPY)
    assert done.returncode == 2
    assert "main" in done.stderr


@pytest.mark.parametrize("path", ["absent.cu", "."])
def test_unreadable_source(path):
    done = bgc_command("run", path, "--report", "report.json")
    assert (done.returncode, report()["outcome"]) == (2, "compile-error")
    assert f"cannot read '{path}'" in done.stderr


@pytest.mark.parametrize("path", ["absent/report.json", "a.cu"])
def test_a_bad_report_path_is_refused_before_anything_runs(run, path):
    done = run(HELLO, "--report", path)
    assert (done.returncode, done.stdout) == (2, "")
    assert path in done.stderr
    assert Path("a.cu").read_text() == HELLO


def test_a_bug_in_bgc_is_a_diagnostic(run, monkeypatch):
    monkeypatch.delenv("BGC_TRACEBACK")
    monkeypatch.setattr("bgc.cli.run.run_program", lambda *_, **__: 1 / 0)
    done = run(HELLO)
    assert (done.returncode, report()["outcome"]) == (70, "failed")
    assert "internal-error" in done.stderr
    assert "Traceback" not in done.stderr


def test_interrupt():
    Path("a.cu").write_text('int main() { puts("on"); fflush(stdout); for (;;) {} }')
    command = [*BGC_RUN, "a.cu", "--backend", "reference", "--report", "report.json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"on\n"
        process.send_signal(signal.SIGINT)
        assert (process.wait(60), process.stderr.read()) == (130, b"")
    assert report()["outcome"] == "failed"


def test_a_closed_pipe_ends_the_program_quietly():
    Path("a.cu").write_text('int main() { for (;;) puts("y"); }')
    command = [*BGC_RUN, "a.cu", "--backend", "reference"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"y\n"
        process.stdout.close()
        assert (process.wait(60), process.stderr.read()) == (141, b"")


def test_the_example():
    example = Path(__file__).parents[2] / "examples/saxpy.cu"
    done = subprocess.run([*BGC_RUN, example], capture_output=True, text=True)
    assert done.stdout == "y[999999] = 1999999; 0 of 1000000 elements are wrong\n"
    assert (done.returncode, done.stderr) == (0, "")


def test_a_run_on_the_reference_loads_nothing_that_only_python_or_a_gpu_needs():
    Path("a.cu").write_text(HELLO)
    command = [sys.executable, "-X", "importtime", *BGC_RUN[1:], "a.cu", "--backend", "reference"]
    done = subprocess.run(command, capture_output=True, text=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.stdout == HELLO_OUTPUT and "bgc.runtime.launcher" in loaded
    assert not loaded & {"numpy", "bgc.browser", "bgc.gpu", "bgc.lowering", "bgc.plan.steps"}


def test_a_bad_cache_setting_is_named_without_a_traceback(monkeypatch):
    monkeypatch.setenv("BGC_CACHE", "lots")
    done = subprocess.run([*BGC_RUN, "any.cu"], capture_output=True, text=True)
    assert done.returncode == 2
    assert done.stderr.startswith("bgc: error: BGC_CACHE") and done.stderr.count("\n") == 1


def test_a_run_on_the_reference_loads_neither_numpy_nor_lowering(tmp_path):
    (tmp_path / "hello.cu").write_text(HELLO)
    command = [sys.executable, "-X", "importtime", *BGC_RUN[1:], "--backend", "reference"]
    done = subprocess.run([*command, tmp_path / "hello.cu"], capture_output=True, text=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.stdout == HELLO_OUTPUT
    assert loaded & {"bgc.reference", "numpy", "bgc.lowering"} == {"bgc.reference"}
