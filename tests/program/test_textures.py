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
        ("surf2Dwrite(1.0f, cudaSurfaceObject_t(), 0, 0)", "bound to memory"),
        ("surf2Dwrite(1.0f, surface, 8, 0)", "x, which counts bytes"),
        ("surf2Dwrite(1.0f, surface, 4, 2)", "the surface's height"),
    ],
)
def test_a_bad_access_stops_the_kernel_with_its_cause(access, claim, backend):
    source = f"""__global__ void use(cudaSurfaceObject_t surface) {{ {access}; }}
    int main() {{
        cudaResourceDesc resource = {{}};
        cudaSurfaceObject_t surface;
        auto format = cudaCreateChannelDesc<float>();
        cudaMallocArray(&resource.res.array.array, &format, 2, 2);
        cudaCreateSurfaceObject(&surface, &resource);
        use<<<1, 1>>>(surface);
        return cudaDeviceSynchronize() != cudaSuccess;
    }}"""
    with pytest.raises(AssertionError, match=claim):
        run_cuda(source, backend, check=False)


def test_a_texture_that_was_never_made_gives_zeros_as_on_an_h200(backend):
    source = """__global__ void read(cudaTextureObject_t none) {
        printf("%g %g\\n", tex1Dfetch<float>(none, 0), tex2D<float>(none, 0, 0));
    }
    int main() { return read<<<1, 1>>>(0), cudaDeviceSynchronize(); }"""
    assert run_cuda(source, backend) == "0 0\n"
