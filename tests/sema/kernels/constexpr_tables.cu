constexpr __host__ __device__ unsigned h(const char *s, unsigned v = 5381) {
    return *s ? h(s + 1, v * 33 + *s) : v;
}
template <int N> struct A {
    int d[N];
    constexpr __host__ __device__ int operator[](int i) const { return d[i]; }
};
template <int N> constexpr __host__ __device__ A<N> fib() {
    A<N> a{};
    a.d[1] = 1;
    for (int i = 2; i < N; i++) a.d[i] = a.d[i - 1] + a.d[i - 2];
    return a;
}
__global__ void test() {
    constexpr int dx[] = {-1, 0, 2};
    int z[dx[2]];
    constexpr auto F = fib<10>();
    int y[F[5]];
    constexpr float e = 1e-3f * 2;
    int i = h("a") % 3;
    switch (h("ab")) {
    case h("ab"): printf("y");
    }
    printf("%zu %zu %d %d %g\n", sizeof z, sizeof y, dx[i], F[i + 6], e);
}
