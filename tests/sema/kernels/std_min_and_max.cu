// Unlike CUDA's `min` and `max`, they give a reference, and the first of two with no order.
#include <algorithm>
#include <cmath>

__device__ const int &larger(const int &a, const int &b) { return std::max(a, b); }
__device__ int next(int &counter) { return ++counter; }

template <class A, class B> constexpr bool same_target = false;
template <class T> constexpr bool same_target<T *, T *> = true;
template <class T> constexpr bool same_target<const T *, T *> = same_target<T *, T *>;

__global__ void test() {
    volatile float hidden = NAN;
    float nan = hidden;
    printf("%d %d ", int(std::isnan(std::max(nan, 2.f))), int(std::isnan(std::min(nan, 2.f))));
    printf("%g %g %g\n", std::max(2.f, nan), std::min(2.f, nan), std::max(-0.f, 0.f));
    int v[4] = {3, 8, 8, 1}, i = 0, counter = 0;
    const int &most = std::max(v[i], v[i + 1]);
    i = 2, v[1] = 9;
    printf("%d %d %d ", most, larger(v[3], v[0]), int(&std::min(v[2], v[2 + counter]) - v));
    printf("%d %d ", std::min(next(counter), 5), std::max<int>(2.5, 'a'));
    const int limit = 5;
    constexpr int size = std::max(2, std::min(7, limit));
    char chars[size] = {-3, 4};
    printf("%d %d %d ", int(sizeof chars), std::min(chars[0], chars[1]), std::max(true, false));
    int low = 1, high = 4;
    printf("%d ", std::max(0, std::min(low + 8, high)) + std::min(std::max(low - 8, 0), high));
    printf("%d ", std::max(next(low) - 9, std::min(low, high)));
    printf("%d ", &std::min(std::max(low, high), v[1]) == &high);
    printf("%u %d\n", std::max(1u, ~0u), same_target<const int *, int *>);
}
