"""Cube maps, levels of detail, and accesses that do not fit their texture or surface."""

from pathlib import Path

import pytest

import bgc
from support.programs import run_cuda

EXPECTED = {
    "cubes": "1 1 13,613 113,713 213,813 313,913 413,1013 513,1113 416.5",
    "levels": "2 3",
}


@pytest.mark.parametrize("name", EXPECTED)
def test_fetches(name, backend):
    source = (Path(__file__).with_name("textures") / f"{name}.cu").read_text()
    assert run_cuda(source, backend) == EXPECTED[name]


def test_borders_are_as_on_an_h100():
    """The host makes them, so one backend is enough."""
    source = Path(__file__).with_name("textures") / "borders.cu"
    assert run_cuda(source.read_text()) == source.with_suffix(".out").read_text()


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


def fetching(fetch, texel, *, memory="flat", mode="ElementType"):
    make = {
        "flat": "cudaMalloc3DArray(&resource.res.array.array, &format, {2, 2, 0})",
        "deep": "cudaMalloc3DArray(&resource.res.array.array, &format, {2, 2, 2})",
        "linear": "resource.resType = cudaResourceTypeLinear, resource.res.linear = {0, format, 8},"
        "cudaMalloc(&resource.res.linear.devPtr, 8)",
    }[memory]
    return f"""__global__ void use(cudaTextureObject_t t) {{ {fetch}; }}
    int main() {{
        cudaResourceDesc resource = {{}};
        cudaTextureDesc settings = {{}};
        cudaTextureObject_t t;
        auto format = cudaCreateChannelDesc<{texel}>();
        {make};
        settings.readMode = cudaReadMode{mode};
        cudaCreateTextureObject(&t, &resource, &settings, nullptr);
        use<<<1, 1>>>(t);
        return cudaDeviceSynchronize() != cudaSuccess;
    }}"""


def test_bytes_fetched_as_floats_stop_the_kernel(backend):
    with pytest.raises(AssertionError, match="cudaReadModeNormalizedFloat"):
        run_cuda(fetching("tex2D<float>(t, 0, 0)", "unsigned char"), backend, check=False)


MISFITS = {
    "fetched as floats": fetching("tex1Dfetch<float2>(t, 0)", "int2", memory="linear"),
    "fetched as integers": fetching("tex2D<uchar4>(t, 0, 0)", "uchar4", mode="NormalizedFloat"),
    "as wide": fetching("tex2D<uchar4>(t, 0, 0)", "unsigned"),
    "only tex1Dfetch": fetching("tex1D<float>(t, 0)", "float", memory="linear"),
    "not an array": fetching("tex1Dfetch<float>(t, 0)", "float"),
    "has a depth": fetching("tex3D<float>(t, 0, 0, 0)", "float"),
    "no depth": fetching("tex2D<float>(t, 0, 0)", "float", memory="deep"),
}


@pytest.mark.parametrize("claim", MISFITS)
def test_a_fetch_that_does_not_fit_its_texture_stops_the_kernel(claim):
    with pytest.raises(AssertionError, match="the fetch's shape"):
        run_cuda(MISFITS[claim], check=False)


def test_the_bits_of_floats_can_be_fetched():
    run_cuda(fetching("tex1Dfetch<int2>(t, 0)", "float2", memory="linear"), check=False)


@pytest.mark.parametrize("fetched", ["double", "float3"])
def test_a_type_that_no_fetch_gives_is_refused(fetched):
    with pytest.raises(bgc.CompileError, match="1, 2 or 4 channels"):
        bgc.compile(fetching(f"tex2D<{fetched}>(t, 0, 0)", "float"))
