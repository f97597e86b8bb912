constexpr __host__ __device__ unsigned long long operator""_KB(unsigned long long n) {
    return n * 1024;
}
constexpr __host__ __device__ float operator"" _deg(long double n) { return n / 180; }
__global__ void test() { printf("%llu\n", 4_KB); }
