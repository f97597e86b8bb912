"""What CUDA 13 no longer has, and what bgc can only come close to."""

import bgc
from support.programs import run_cuda


def test_texture_references_clamp_unless_told_otherwise(backend):
    source = r"""
    texture<float, 2> plain;
    texture<float, 2> wrapped(1, cudaFilterModePoint, cudaAddressModeWrap);
    texture<unsigned char, 1, cudaReadModeNormalizedFloat> bytes;
    __global__ void look() {
        float clamped = tex2D(plain, 1.1f, 0.9f);
        printf("%g %g %g", clamped, tex2D(wrapped, 1.1f, 0.9f), tex1Dfetch(bytes, 1));
    }
    int main() {
        float texels[4] = {1, 2, 3, 4};
        cudaArray *array;
        cudaMallocArray(&array, &plain.channelDesc, 2, 2);
        cudaMemcpyToArray(array, 0, 0, texels, sizeof texels, cudaMemcpyHostToDevice);
        plain.normalized = true;
        cudaBindTextureToArray(plain, array);
        cudaBindTextureToArray(&wrapped, array, &plain.channelDesc);
        void *memory;
        cudaMalloc(&memory, 4), cudaMemset(memory, 51, 4);
        cudaBindTexture(0, &bytes, memory, &bytes.channelDesc, 4);
        look<<<1, 1>>>();
        cudaDeviceSynchronize();
    }"""
    assert run_cuda(source, backend) == "4 3 0.2"


def test_a_kernels_clock_moves_on_and_warns_that_it_is_no_cycle_count(backend):
    source = """__global__ void wait(long long *waited) {
        long long start = clock64();
        while ((*waited = clock64() - start) < 100000) {}
    }
    int main() {
        long long *waited;
        cudaMallocManaged(&waited, 8);
        wait<<<1, 1>>>(waited);
        cudaDeviceSynchronize();
        printf("%d", *waited >= 100000);
    }"""
    assert run_cuda(source, backend) == "1"
    assert [(each.code, each.line) for each in bgc.compile(source).warnings] == [
        ("approximation", 2)
    ]
