"""The stand-ins for nvcc and its companions, through a shell as notebooks use them."""

import os
import subprocess
from pathlib import Path

import pytest

from bgc.cli.terminal import UsageError
from bgc.cli.toolkit import write_tools
from bgc.cli.toolkit.flags import parse_flags
from support.samples import HELLO, HELLO_OUTPUT, OVERRUN, PRINT_N


@pytest.fixture
def sh(tmp_path_factory):
    tools = tmp_path_factory.mktemp("tools")
    write_tools(tools)
    environment = {**os.environ, "PATH": f"{tools}:{os.defpath}"}
    return lambda line: subprocess.run(
        line, shell=True, env=environment, capture_output=True, text=True
    )


def test_a_program_outlives_its_source_and_can_move(sh):
    Path("it's a.cu").write_text(HELLO)
    done = sh("""nvcc -arch=sm_75 "it's a.cu" -o a && rm *.cu && mv a "b c" && "./b c" """)
    assert (done.returncode, done.stdout, done.stderr) == (0, HELLO_OUTPUT, "")


def test_it_says_that_it_is_bgc(sh):
    done = sh("nvcc --version && ncu --version && nvidia-smi")
    assert (done.stdout.count("this is bgc"), done.returncode) == (2, 1)
    assert "bgc doctor" in done.stdout


def test_a_compile_error_builds_nothing(sh):
    Path("a.cu").write_text(PRINT_N)
    done = sh("nvcc a.cu")
    assert (done.returncode, Path("a.out").exists()) == (2, False)
    assert "a.cu:1:" in done.stderr
    assert (sh("nvcc -c a.cu").returncode, Path("a.o").exists()) == (2, False)
    assert sh("nvcc -DN=3 -run a.cu").stdout == "3\n"


def test_objects_and_headers(sh):
    Path("twice.h").write_text("int twice(int);")
    Path("twice.cu").write_text("int twice(int n) { return 2 * n; }")
    Path("main.cu").write_text('#include "twice.h"\nint main(int c, char **) { return twice(c); }')
    assert sh("nvcc -c main.cu twice.cu && nvcc main.o twice.o && ./a.out x y").returncode == 6
    Path("twice.h").write_text("long twice(long);")
    assert "twice.h changed" in sh("./a.out").stderr


def test_the_sanitizer_and_the_profiler(sh):
    Path("a.cu").write_text(OVERRUN)
    checked = sh("nvcc a.cu && compute-sanitizer --tool memcheck ./a.out")
    assert (checked.returncode, checked.stdout) == (3, "done\n")
    assert "out-of-bounds" in checked.stderr
    assert "fill: 1 launch" in sh("nvprof --print-gpu-trace -o a.out ./a.out").stderr
    assert "needs a program that bgc's nvcc built" in sh("nvprof /bin/sh").stderr


def test_the_source_is_never_overwritten(sh):
    Path("a.cu").write_text(HELLO)
    assert sh("nvcc a.cu -o ./a.cu").returncode == 2
    assert Path("a.cu").read_text() == HELLO


def test_every_spelling_of_an_option():
    line = """-O3 -DA=1,B -D C=x=y --define-macro=E -UE -Ia,b --include-path c --std c++14 -lineinfo
        -gencode arch=compute_75,code=sm_75 -Xcompiler -Wall -lcublas -m64 -rdc=true
        -Wno-deprecated-gpu-targets --use_fast_math x.cu -o out"""
    flags = parse_flags(line.split())
    assert flags.defines == {"A": "1", "B": "1", "C": "x=y", "__cplusplus": "201402L"}
    assert flags.include_dirs == [Path("a"), Path("b"), Path("c")]
    assert (flags.inputs, flags.output) == ([Path("x.cu")], Path("out"))


@pytest.mark.parametrize("word", ["-ptx", "--frobnicate", "-o", "-std=c++26"])
def test_an_option_that_cannot_be_honoured_is_named(word):
    with pytest.raises(UsageError, match=word.partition("=")[0]):
        parse_flags([word])
