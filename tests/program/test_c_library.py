"""The C library against glibc."""

import random
from pathlib import Path

import pytest

from bgc.printf import MAX_FIELD, format_c
from support.programs import run_cuda

CASES = sorted(Path(__file__).with_name("c_library").glob("*.cpp"))
INPUT = "3\n1.5 2\n  4e1\nlast line\n"


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.stem)
def test_prints_what_glibc_prints(case, gxx, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    source = case.read_text()
    assert run_cuda(source, stdin=INPUT, check=True) == gxx.run(source, "-w", stdin=INPUT)


def random_call(rng):
    """A format with one conversion, and its arguments as C source."""
    letter = rng.choice("diouxXfFeEgGaAcs")
    flags = "".join(flag for flag in "-+ #0" if rng.random() < 0.25)
    width = rng.choice(["", "", "1", "9", "26", "*"])
    precision = rng.choice(["", "", ".", ".0", ".1", ".4", ".12", ".20", ".*"])
    arguments = [str(rng.randint(-9, 12)) for part in (width, precision) if "*" in part]
    length = ""
    if letter in "diouxX":
        length = rng.choice(["", "", "hh", "h", "l", "ll", "z"])
        bits = rng.choice([0, 3, 15, 31, 63])
        arguments.append(f"{rng.choice('+-')}{rng.getrandbits(bits)}L")
    elif letter in "cs":
        flags = flags.replace("0", "")
        arguments.append("'x'" if letter == "c" else rng.choice(['""', '"a"', '"some text"']))
    else:
        special = rng.choice(["0.0", "0.5", "2.5", "1e5", "5e-324", "INFINITY", "NAN"])
        plain = repr(rng.random() * 10.0 ** rng.randint(-9, 18))
        arguments.append(rng.choice("+-") + rng.choice([special, plain, plain]))
    return f'printf("[%{flags}{width}{precision}{length}{letter}]\\n", {", ".join(arguments)});'


def test_random_formats(gxx):
    rng = random.Random(1)
    calls = [random_call(rng) for _ in range(1500)]
    source = "#include <math.h>\n#include <stdio.h>\nint main() {\n" + "\n".join(calls) + "\n}"
    ours, theirs = run_cuda(source).splitlines(), gxx.run(source, "-w").splitlines()
    assert list(zip(calls, ours, strict=True)) == list(zip(calls, theirs, strict=True))


@pytest.mark.parametrize(
    ("format", "arguments", "printed"),
    [
        (b"%d %s %f", [], b"0 (null) 0.000000"),
        (b"%p %p 100%% %", [0, 255], b"(nil) 0xff 100% %"),
        (b"%y %d", [4], b"%y 4"),
        (b"%u %lld", [-1, 2**64 - 1], b"4294967295 -1"),
        (b"%lx", [1.0], b"3ff0000000000000"),
        (b"%5s|", [b"caf\xc3\xa9"], b"caf\xc3\xa9|"),
    ],
)
def test_odd_arguments(format, arguments, printed):
    assert format_c(format, arguments, read_string=None) == printed


def test_a_huge_field_is_cut():
    assert len(format_c(b"%99999999999999d", [1], read_string=None)) == MAX_FIELD


def test_random_file_operations(gxx, tmp_path, monkeypatch):
    """Sizes straddle the 4,096 bytes that a `FILE` holds inside the program."""
    monkeypatch.chdir(tmp_path)
    source = r"""#include <stdio.h>
    #include <stdlib.h>
    int main() {
        static char bytes[9000];
        FILE *file = fopen("scratch", "w+");
        for (int round = 0; round < 300; round++) {
            fseek(file, 0, SEEK_END);
            fseek(file, rand() % (ftell(file) + 1), SEEK_SET);
            long sum = 0, writing = rand() % 2;
            for (int step = rand() % 9; step; step--) {
                int size = rand() % 4, count = rand() % (rand() % 3 ? 9 : 3000), kind = rand() % 4;
                for (int i = 0; i < size * count; i++) bytes[i] = "ab 12\n"[rand() % 6];
                if (writing && kind == 0) sum += fputc('0' + size, file);
                else if (writing && kind == 1) sum += fprintf(file, "%d\n", count);
                else if (writing) sum += fwrite(bytes, size, count, file);
                else if (kind == 0) sum += size ? fgetc(file) : ungetc(fgetc(file), file);
                else if (kind == 1) sum += fgets(bytes, count + 2, file) ? bytes[0] : -1;
                else if (kind == 2) sum += fscanf(file, "%d", &count) == 1 ? count : -1;
                else sum += count = fread(bytes, size, count, file), sum += count ? *bytes : 0;
            }
            printf("%ld %ld %d\n", sum, ftell(file), feof(file));
        }
    }"""
    assert run_cuda(source) == gxx.run(source)


def test_rand_starts_as_if_seeded_with_one():
    source = """int main() {
        int unseeded[99], same = 0;
        for (int &each : unseeded) each = rand();
        srand(1);
        for (int each : unseeded) same += each == rand();
        printf("%d", same);
    }"""
    assert run_cuda(source) == "99"
