import numpy as np
import pytest

import bgc


def printed(gpu, body, grid=1, block=1):
    kernel = gpu(f"__global__ void run(int *data) {{ int t = threadIdx.x; {body} }}")["run"]
    return kernel.launch(grid, block, (np.arange(4, dtype=np.int32),)).output


def test_values_of_every_type(gpu):
    body = r"""
        char local[] = {'a', char('a' + data[1]), 0};
        printf("%d %u %ld %.2f %.3f %c|%5s|%s|%*d|%%", -data[1], -data[1], -1L << 40,
               data[3] / 4.0f, 0.125, 'x', local, data[0] ? "yes" : "no thanks", 3, 7);"""
    assert printed(gpu, body) == "-1 4294967295 -1099511627776 0.75 0.125 x|   ab|no thanks|  7|%"


def test_format_chosen_at_run_time(gpu):
    assert printed(gpu, 'printf(t ? "[%d]" : "(%d)", t);', block=2) == "(0)[1]"


@pytest.mark.parametrize("backend", ["reference", "wgpu"])
def test_strings_under_a_choice_of_formats(backend, adapter):
    source = """__global__ void k(const unsigned char *u, const char *s, float *f, int c) {
        printf(c ? "[%s]" : "<%s>", u);
        printf(c ? "[%.4s]" : "<%.2s>", s);
        printf(c ? "[%s %s]" : "<%s %s>", "literal", c ? "yes" : "no");
        printf(c ? "" : nullptr, s);
        printf(c > 1 ? "%.4s" : c ? " %p %p" : " %p %p!", s, f);
        printf(" %p %p", s, f);
    }"""
    kernel = bgc.compile(source, backend=backend, check=False)["k"]
    u, s = np.frombuffer(b"xyz\0", np.uint8).copy(), np.frombuffer(b"abcd", np.int8).copy()
    for c, wanted in ((1, "[xyz][abcd][literal yes]"), (0, "<xyz><ab><literal no>")):
        launch = kernel.launch(1, 1, (u, s, np.ones(1, np.float32), c))
        text, pointers = launch.output.replace("!", "").split(" 0x", 1)
        first, second, *again = f"0x{pointers}".split()
        assert (text, [first, second], launch.findings) == (wanted, again, [])


# For the arguments 3, "abcd" with no terminator, 2, and "xyz".
FORMATS = {
    "%d %.4s %d %s": "3 abcd 2 xyz",
    "%.*s|%*s": "abc|xyz",
    "%-+ #05hhd%% %*% %y %.1ls %lld %s%": "+3   % % %y a 2 xyz%",
    "%4$s %1$d": "xyz 3",
    "%2$.*3$s %2$.4s %2$.1s %4$*1$.*3$s": "ab abcd a  xy",
    "%2$.*9$s|%0$s|%.s": "|(null)|",
    "%2$.000000000003s": "abc",
}


def test_a_format_takes_the_same_arguments_as_a_literal_and_from_memory(backend):
    calls = "".join(f'printf("{each}\\n", 3, s, 2, t);' for each in FORMATS)
    module = bgc.compile(
        f"""__global__ void literal(const char *s, const char *t) {{ {calls} }}
        __global__ void given(char *f, const char *s, const void *t) {{ printf(f, 3, s, 2, t); }}
        __global__ void both(const char *s) {{ printf("%1$p %1$.4s %1$p", s); }}""",
        backend=backend,
        check=False,
    )
    strings = bytearray(b"abcd"), bytearray(b"xyz\0")
    launch = module["literal"].launch(1, 1, strings)
    assert (launch.output.splitlines(), launch.findings) == (list(FORMATS.values()), [])
    for format_, wanted in FORMATS.items():
        launch = module["given"].launch(1, 1, (bytearray(format_.encode() + b"\0"), *strings))
        assert (launch.output, launch.findings) == (wanted, [])
    first, text, last = module["both"].launch(1, 1, strings[:1]).output.split()
    assert text == "abcd" and first == last != hex(int.from_bytes(b"abcd", "little"))


def test_order_is_by_block_barrier_warp_statement_and_lane(gpu):
    body = r"""
        for (int i = 0; i < data[2]; i++) {
          if (t % 32 == 1) printf("%d:odd%d ", blockIdx.x, t);
          if (t % 32 < 2) printf("%d:%d.%d ", blockIdx.x, i, t);
        }
        __syncthreads();
        if (t == 0) printf("%d:end ", blockIdx.x);"""
    one_block = [
        word
        for t in (0, 32)
        for i in (0, 1)
        for word in (f"odd{t + 1}", f"{i}.{t}", f"{i}.{t + 1}")
    ]
    expected = [f"{block}:{word}" for block in range(3) for word in [*one_block, "end"]]
    assert printed(gpu, body, 3, 64).split() == expected


@pytest.mark.parametrize("backend", ["reference", "wgpu"])
def test_a_string_with_a_precision_needs_no_terminator(backend, adapter):
    source = """__global__ void k(const char *g, int n) {
        char s[4] = {'a', 'b', 'c', 'd'};
        printf("%.4s|%*.*s|%.*s|%.3s|%.s|%.*s", s, 3, 2, s, n, g, g + 5, g + 8, -n, "all");
    }"""
    letters = np.frombuffer(b"ACGTACGT", np.int8).copy()
    launch = bgc.compile(source, backend=backend, check=False)["k"].launch(1, 1, (letters, 8))
    assert (launch.output, launch.findings) == ("abcd| ab|ACGTACGT|CGT||all", [])


def test_a_loop_that_prints_is_not_unrolled(gpu):
    kernel = gpu('__global__ void k() { for (int i = 0; i < 4; i++) printf("%d", i); }')["k"]
    launch = kernel.launch(1, 2, ())
    assert launch.output == "00112233" and "for (" in launch.inspect().wgsl.text
