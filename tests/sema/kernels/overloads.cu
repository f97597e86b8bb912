__device__ int f(int) { return 1; }
__device__ int f(long) { return 2; }
__device__ int f(unsigned) { return 3; }
__device__ int f(double) { return 4; }
__device__ int f(const char *) { return 5; }
__device__ int f(bool) { return 6; }
__device__ int f(void *) { return 7; }
__device__ int g(int &) { return 1; }
__device__ int g(const int &) { return 2; }
__device__ int g(int &&) { return 3; }
template <class T> __device__ int fw(T &&t) { return g(static_cast<T &&>(t)); }
namespace n {
struct S {};
__device__ int h(S) { return 9; }
} // namespace n
enum E { X };
__device__ int df(int a, int b = f(1.f), int c = 2) { return a + b * c; }
__global__ void test() {
    int i = 0;
    const int c = 0;
    short s = 0;
    printf("%d%d%d%d%d%d%d%d %d%d%d%d%d %d %d\n", f(s), f('a'), f(1.f), f("x"), f(&i), f(X),
           f(1 < 2), f(1L), g(i), g(c), g(1), fw(i), fw(i + 1), h(n::S{}), df(1));
}
