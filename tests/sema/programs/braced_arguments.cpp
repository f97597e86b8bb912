#include <cstdio>
#include <string>
#include <vector>

void bound(const std::string &) { printf("lvalue "); }
void bound(std::string &&) { printf("rvalue "); }
void raise_by_one(int &count) { count++; }
void row(const int (&)[2]) { printf("two "); }
void row(const int (&)[3]) { printf("three "); }
void row(const double (&)[2]) { printf("doubles "); }

struct Listed {
    Listed(std::initializer_list<int> items) { printf("%zu ", items.size()); }
};
Listed none() { return {}; }

struct Name {
    operator std::string() const { return "name"; }
};

struct Anything {
    Anything(...) { printf("any "); }
};
struct AnyTemplate {
    template <class = int> AnyTemplate(...) { printf("template "); }
};
template <class... T> struct Packed {
    Packed(T &...) { printf("none "); }
    Packed(int, int) { printf("two "); }
};

int main() {
    Anything two{1, 2}, one = {1}, converted = 1;
    AnyTemplate also{1, 2};
    Packed<> nothing, both{1, 2};
    std::string text = "hello", s;
    int count = 0;
    bound({text}), bound({"a"}), bound({}), bound({text, 1});
    raise_by_one({count});
    row({1, 2}), row({1, 2, 3}), row({1.0, 2.0});
    Listed empty{};
    none(), empty = {};

    std::vector<std::string> all(2);
    all[0] = {"abc", 2}, all[1] = {text.data(), text.size() - 1};
    s = {text, 1, 2}, s += {text.begin(), text.begin() + 2}, s += {"xyz", 1}, s += Name();
    s.insert(0, {'a', 'b'}), s.insert(s.begin(), {'c'});
    printf("%d %s %s %s\n", count, all[0].c_str(), all[1].c_str(), s.c_str());
}
