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


def test_instances_that_differ_in_an_arguments_type_stay_apart_in_any_order():
    source = """
        template <auto N> __global__ void size() { printf("%d", (int)sizeof N); }
        template <auto... N> struct Sizes { static const int total = (sizeof N + ...); };
        template <class S> __global__ void total() { printf("%d", S::total); }
        int main() {
        #ifndef __CUDA_ARCH__
            size<1L><<<1, 1>>>(), total<Sizes<1, (char)1>><<<1, 1>>>();
        #endif
            size<1><<<1, 1>>>(), total<Sizes<1, (short)1>><<<1, 1>>>();
            size<1L><<<1, 1>>>(), total<Sizes<1, (char)1>><<<1, 1>>>();
            cudaDeviceSynchronize();
        }
    """
    assert run_cuda(source) == "854685"


def test_a_launch_from_the_host_starts_from_its_last_argument_as_gxx_does():
    source = """
        __global__ void show(int a, int b) { printf("%d %d", a, b); }
        int main() {
            int n = 0;
            auto next = [&] { return ++n; };
            show<<<next(), 1>>>(next(), next());
            cudaDeviceSynchronize();
        }
    """
    assert run_cuda(source) == "3 2"


def test_a_negative_float_wraps_as_a_byte_on_the_host_only(backend):
    source = """
        __host__ __device__ void show(float x) {
            unsigned char pixel = x;
            printf("%d %d ", pixel, (unsigned short)x);
        }
        __global__ void k(float x) { show(x); }
        int main() { show(-3.5f); k<<<1, 1>>>(-3.5f); cudaDeviceSynchronize(); }
    """
    assert run_cuda(source, backend) == "253 65533 0 0 "


def test_a_negative_float_wraps_in_the_hosts_library_too(gxx):
    source = """
        #include <algorithm>
        #include <cstdio>
        #include <vector>
        int main() {
            std::vector<float> from{-3.f};
            std::vector<unsigned char> copied(1);
            std::copy(from.begin(), from.end(), copied.begin());
            std::vector<unsigned short> built(from.begin(), from.end());
            printf("%d %d", copied[0], built[0]);
        }
    """
    assert run_cuda(source) == gxx.run(source)


def test_both_sides_can_call_a_function_that_returns_its_own_type(backend):
    source = """
        template <class T> __host__ __device__ auto times(T k) {
            return [=](T x) { return x * k; };
        }
        __host__ __device__ auto ends() { struct Ends { int low, high; }; return Ends{1, 2}; }
        __global__ void k() { printf("%d %d", times(2)(3), ends().high); }
        int main() {
            printf("%d %d ", times(2)(4), ends().low);
            k<<<1, 1>>>();
            cudaDeviceSynchronize();
        }
    """
    assert run_cuda(source, backend) == "8 1 6 2"


def test_std_min_of_two_types_is_cudas(backend):
    source = """
        __global__ void k(int n) {
            using std::max;
            printf("%u %g %d", std::min(blockDim.x, n), max(1.5f, 2.5), std::max<int>(1.5, n));
        }
        int main() { k<<<1, 1>>>(-2); cudaDeviceSynchronize(); }
    """
    assert run_cuda(source, backend) == "1 2.5 1"
