#include <algorithm>
#include <cstdio>
#include <numeric>
#include <vector>

int main() {
    std::vector<int> v{3, 1, 2};
    sort(v.begin(), v.end());
    printf("%d %d\n", v[0], accumulate(v.begin(), v.end(), 0));
}
