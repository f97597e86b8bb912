"""With the driver's checks off, bad accesses are ours to skip and to report."""

import numpy as np
import pytest

import bgc


def kernel_of(gpu, body):
    return gpu(f"__global__ void run(int *data, long n) {{\n{body}\n}}")["run"]


@pytest.mark.parametrize("index", [-1, 4, 1000])
@pytest.mark.parametrize(
    "body",
    [
        "data[n] = 9;",
        "atomicAdd(data + n, 9);",
        "data[0] += data[n];",
        "((char *)data)[4 * n] = 9;",
        "__shared__ int tile[4]; tile[3] = tile[0] = 1; tile[n] = 9; data[0] = tile[0] * tile[3];",
        "int local[4] = {1, 1, 1, 1}; local[n] = 9; data[0] = local[0] * local[3];",
        "int local[4] = {}; (n % 2 ? data : local)[n] = 9; data[0] += local[0] + local[3];",
    ],
)
def test_access_just_outside_is_skipped(gpu, body, index):
    data = np.ones(4, np.int32)
    launch = kernel_of(gpu, body).launch(1, 1, (data, index))
    assert data.tolist() == [1] * 4
    assert [(each.code, each.line) for each in launch.findings] == [("out-of-bounds", 2)]


def test_report_names_the_thread_and_the_element(gpu):
    kernel = kernel_of(gpu, "if (blockIdx.x == 2 && threadIdx.y == 3) data[n] = 1;")
    (finding,) = kernel.launch(3, (1, 4), (np.ones(4, np.int32), 6)).findings
    assert finding.message == (
        "thread (0, 3, 0) of block (2, 0, 0) reached element 6 of `data`, which has 4 elements"
    )


@pytest.mark.parametrize("member", ["m.elements", "m.rows[1]"])
def test_report_names_a_structs_member_as_the_source_does(gpu, member):
    source = f"""struct Matrix {{ int *elements, *rows[2]; }};
    __global__ void run(Matrix m, int n) {{ {member}[n] = 1; }}"""
    elements, *rows = (np.ones(4, np.int32) for _ in range(3))
    (finding,) = gpu(source)["run"].launch(1, 1, ((elements, rows), 6)).findings
    assert f"element 6 of `{member}`," in finding.message


@pytest.mark.parametrize(
    ("body", "code"),
    [
        ("data[n << 32] = 9;", "out-of-bounds"),
        ("data[n << 28] = 9;", "out-of-bounds"),
        ("((int3 *)data)[int(n) * 0x55555556].x = 9;", "out-of-bounds"),
        ("int (&row)[4] = ((int (*)[4])data)[int(n) << 30]; row[n] = 9;", "out-of-bounds"),
        ("*(int *)((char *)data + n) = 9;", "misaligned"),
        ("((int2 *)(data + n))[0] = make_int2(9, 9);", "misaligned"),
        ("*(n ? nullptr : data) = 9;", "null-pointer"),
        ("*(int *)(n << 60) = 9;", "wild-pointer"),
        ("assert(n == 0); data[0] = 9;", "assert"),
        ("if (n) __trap(); data[0] = 9;", "trap"),
    ],
)
def test_what_stops_cuda_stops_the_launch(gpu, body, code):
    data = bgc.to_device(np.ones(4, np.int32), backend="wgpu")
    with pytest.raises(bgc.KernelError) as stop:
        kernel_of(gpu, body)[1, 1](data, 1)
        data.numpy()
    assert (stop.value.diagnostics[0].code, stop.value.diagnostics[0].line) == (code, 2)
