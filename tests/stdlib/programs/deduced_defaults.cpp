#include <algorithm>
#include <chrono>
#include <cstdio>
#include <functional>
#include <new>
#include <numeric>
#include <vector>
using namespace std::chrono_literals;

int main() {
    std::vector<int> v{1, 2, 3};
    std::sort(v.begin(), v.end(), std::greater());
    std::less less;
    int product = std::accumulate(v.begin(), v.end(), 1, std::multiplies{});
    printf("%d %d %d %d %d\n", v[0], product, less(1, 2), std::negate()(2), std::logical_not<>()(2));

    float *some = new (std::nothrow) float[3]{1};
    printf("%g %g %ld\n", some[0], some[2], (1500ms % 1000).count());
    delete[] some;
}
