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


def test_kernels_of_one_name_stay_apart_when_cuda_arch_is_tested():
    source = """
        #ifdef __CUDA_ARCH__
        #endif
        template <class F> __global__ void run(F f) { f(); }
        template <auto Value> __global__ void size() { printf("%d", (int)sizeof Value); }
        #define SAY(text) run<<<1, 1>>>([] __device__ { printf(text); })
        int main() {
            SAY("a"), SAY("b");
            size<1><<<1, 1>>>(), size<1L><<<1, 1>>>();
            cudaDeviceSynchronize();
        }
    """
    assert run_cuda(source) == "ab48"
