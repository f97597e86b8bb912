"""Cube maps and levels of detail, with texels whose values say where they are."""

from pathlib import Path

import pytest

from support.programs import run_cuda

EXPECTED = {
    "cubes": "1 1 13,613 113,713 213,813 313,913 413,1013 513,1113 416.5",
    "levels": "2 3",
}


@pytest.mark.parametrize("name", EXPECTED)
def test_fetches(name, backend):
    source = (Path(__file__).with_name("textures") / f"{name}.cu").read_text()
    assert run_cuda(source, backend) == EXPECTED[name]


@pytest.mark.parametrize(
    ("access", "claim"),
    [
        ("*out = tex1Dfetch(unbound, 0)", "bound to memory"),
        ("*out = tex1D(unbound, 0)", "bound to memory"),
        ("surf2Dwrite(1.0f, surface, 8, 0)", "x, which counts bytes"),
        ("surf2Dwrite(1.0f, surface, 4, 2)", "the surface's height"),
    ],
)
def test_a_bad_access_stops_the_kernel_with_its_cause(access, claim, backend):
    source = f"""texture<float> unbound;
    __global__ void use(cudaSurfaceObject_t surface, float *out) {{ {access}; }}
    int main() {{
        cudaResourceDesc resource = {{}};
        cudaSurfaceObject_t surface;
        float *out;
        cudaMallocArray(&resource.res.array.array, &unbound.channelDesc, 2, 2);
        cudaCreateSurfaceObject(&surface, &resource), cudaMalloc(&out, 4);
        use<<<1, 1>>>(surface, out);
        return cudaDeviceSynchronize() != cudaSuccess;
    }}"""
    with pytest.raises(AssertionError, match=claim):
        run_cuda(source, backend, check=False)
