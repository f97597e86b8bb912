from support.programs import run_cuda


def test_cuda_arch_is_defined_in_device_code_only(backend):
    source = """
        __host__ __device__ int arch() {
        #ifdef __CUDA_ARCH__
            return __CUDA_ARCH__;
        #else
            return 0;
        #endif
        }
        __global__ void k() { printf("%d ", arch()); }
        int main() { k<<<1, 1>>>(); cudaDeviceSynchronize(); printf("%d", arch()); }
    """
    assert run_cuda(source, backend) == "900 0"
