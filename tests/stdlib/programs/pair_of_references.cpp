#include <cstdio>
#include <functional>
#include <memory>
#include <string>
#include <tuple>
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

    left = std::make_pair(11, 12.5);
    const std::pair<long, short> wide(13, 14);
    right = wide;
    std::swap(left, right);
    printf("%d %d %d %d\n", a, b, c, d);
    auto front = std::tie(a, b), back = std::tie(c, d);
    std::swap(front, back);
    printf("%d %d %d %d\n", a, b, c, d);

    std::unique_ptr<int> owner;
    std::pair<std::unique_ptr<int> &, int &> owning(owner, a);
    owning = std::make_pair(std::make_unique<int>(3), 4);
    std::tie(owner, b) = std::make_pair(std::make_unique<int>(*owner + 2), 6);
    std::tuple<std::unique_ptr<int>, int> taken = std::make_pair(std::move(owner), 7);
    printf("%d %d %d\n", a, b, *std::get<0>(taken));

    std::tuple<std::pair<int, int>> whole(std::make_pair(1, 2)), copied(std::as_const(std::get<0>(whole)));
    whole = std::make_pair(3, 4);
    auto [number, inner] = std::make_tuple(5, std::make_pair(6, 7));
    printf("%d %d %d\n", std::get<0>(whole).second, std::get<0>(copied).second, number + inner.second);

    auto linked = std::make_pair(std::ref(a), std::cref(b));
    linked.first = 8, b = 9;
    std::make_tuple(std::ref(c), d) = std::make_tuple(10, 11);
    std::pair<std::reference_wrapper<int>, int> wrapped = std::make_pair(std::ref(d), 1);
    wrapped.first.get() += 100;
    printf("%d %d %d %d\n", a, linked.second, c, d);
}
