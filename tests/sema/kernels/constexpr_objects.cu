struct Tab {
    int v[8];
    constexpr __host__ __device__ Tab() : v{} {
        for (int i = 0; i < 8; i++) v[i] = i * i;
    }
};
constexpr __host__ __device__ int lg(int n) { return n < 2 ? 0 : 1 + lg(n / 2); }
template <int N> struct F {
    enum { v = N * F<N - 1>::v };
};
template <> struct F<0> {
    enum { v = 1 };
};
__global__ void test() {
    constexpr Tab t;
    static_assert(t.v[3] == 9);
    int a[lg(16)];
    int i = F<3>::v;
    printf("%d %zu\n", t.v[i], sizeof a);
    constexpr const char *s = "abc";
    constexpr char c = s[1];
    printf("%c %s\n", c, s + 1);
}
