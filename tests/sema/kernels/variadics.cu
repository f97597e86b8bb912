template <int N> struct U {
    template <class F> static __device__ void go(F &f) {
        U<N - 1>::go(f);
        f(N - 1);
    }
};
template <> struct U<0> {
    template <class F> static __device__ void go(F &) {}
};
template <class T, T V> struct Cn {
    static constexpr T value = V;
    constexpr __host__ __device__ operator T() const { return V; }
};
template <int... I> struct Seq {
    static constexpr int n = sizeof...(I);
    static __device__ int at(int i) {
        int a[] = {I...};
        return a[i];
    }
};
template <class... T> __device__ int cnt(T... t) {
    int r = 0;
    int d[] = {0, (r += sizeof(t), 0)...};
    (void)d;
    ((r *= 2, (void)t), ...);
    return r;
}
template <class A, class B = A *, int N = sizeof(B)> struct Df {
    static const int v = N;
};
template <class T> __device__ T zero() { return T(); }
template <class R, class T> __device__ R to(T t) { return (R)t; }
template <unsigned B> __device__ void red(int *s) {
    if (B >= 4) s[0] += 4;
    if (B >= 2 && B < 8) s[0] += 2;
}
__global__ void test() {
    int s = 0;
    auto f = [&](int i) { s = s * 3 + i; };
    U<4>::go(f);
    constexpr Cn<int, 3> c;
    int a[c];
    red<4>(&s);
    printf("%d %zu %d %d %d %g %d\n", s, sizeof a, Seq<5, 6, 7>::at(s % 3), cnt('a', 1.0),
           Df<char>::v, zero<float>(), to<int>(2.9));
}
