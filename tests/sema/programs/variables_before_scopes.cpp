// A variable or a function never hides the namespace or class before `::`.
#include <cmath>
#include <cstdio>
#include <vector>

struct Layer { static constexpr int width = 3; };
namespace stats { int mean(int x) { return x / 2; } }

float scaled(float mean, float std) {
    std::vector<float> all(2, mean);
    return std::sqrt(all[1]) * std;
}

struct Normal {
    float std = -2;
    int stats() { return stats::mean(10); }
    float size() { return std::fabs(std); }
};

int main() {
    int Layer = 4;
    const int std = 7;
    auto both = [=] { return std::max(std, Layer::width) + Layer; };
    std::printf("%g %g %d %d\n", scaled(4, 3), Normal().size(), Normal().stats(), both());
}
