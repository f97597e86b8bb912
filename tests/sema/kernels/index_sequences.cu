#include <utility>
template <size_t... I> __device__ int s(const int *a, std::index_sequence<I...>) {
    return (0 + ... + (a[I] * (int)I));
}
template <int N, class F> __device__ void sfor(F f) {
    if constexpr (N > 0) {
        sfor<N - 1>(f);
        f(std::integral_constant<int, N - 1>{});
    }
}
template <auto V> __device__ auto v() { return V; }
__global__ void test() {
    int a[4] = {1, 2, 3, 4};
    int t = 0;
    sfor<4>([&](auto i) {
        constexpr int j = decltype(i)::value;
        t += a[j] * i;
    });
    printf("%d %d %d\n", s(a, std::make_index_sequence<4>{}), t, (int)v<'a'>());
}
