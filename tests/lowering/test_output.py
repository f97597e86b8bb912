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
