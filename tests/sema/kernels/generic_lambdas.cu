template <class F> __device__ int ap(F &&f, int n) { return n ? f(f, n) : 0; }
struct S {
    int v = 3;
    __device__ int g() {
        auto l = [*this]() mutable { return ++v; };
        l();
        auto m = [this, k = v * 2] { return v + k; };
        return l() + m();
    }
};
__global__ void test() {
    auto fact = [](auto &&s, int n) -> int { return n < 2 ? 1 : n * s(s, n - 1); };
    S s;
    auto mk = [](int a) { return [=](auto... b) { return (a + ... + b); }; };
    constexpr auto sq = [](int x) { return x * x; };
    int z[sq(2)];
    printf("%d %d %d %zu\n", ap(fact, 5), s.g(), mk(1)(2, 3), sizeof z);
}
