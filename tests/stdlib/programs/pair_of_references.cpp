#include <cstdio>
#include <string>
#include <utility>

int main() {
    int a = 1, b = 2, c = 3, d = 4;
    std::pair<int &, int &> left(a, b), right(c, d);
    left = right;
    c = 9;
    std::pair<int &, int> mixed(d, 5), other(c, 6);
    mixed = other;
    std::pair<int, std::string> plain(1, "x");
    plain = {7, "seven"};
    printf("%d %d %d %d %d %d\n", a, b, d, left.first, mixed.second, &left.first == &a);
    printf("%d %s\n", plain.first, plain.second.c_str());
    plain = {};
    printf("%d %zu\n", plain.first, plain.second.size());
}
