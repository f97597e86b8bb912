#include <cstdio>
#include <vector>

// Each overrides only for some arguments, and the classes that hold them have theirs deduced.
template <class T> struct Sink { virtual int take(T) { return 0; } };
template <class T> struct OfVectors : Sink<T> {
    int take(std::vector<int> all) override { return all.size(); }
};
template <int N> struct Row { virtual int width(int (&)[N]) = 0; };
template <int N> struct Three : Row<N> { int width(int (&)[3]) override { return 3; } };

template <class T> struct Holder {
    OfVectors<std::vector<T>> member;
    struct Nested : Sink<T> {
        static_assert(sizeof(T) == 4);
        int take(int x) override { return x; }
    } nested;
    Holder(T) {}
};
template <int N> struct Padded {
    Three<N + 1> row;
    Padded(int (&)[N]) {}
};

// The implicit assignment overrides this one.
struct Copy;
struct Assignable { virtual Copy &operator=(const Copy &) = 0; };
struct Copy : Assignable { int value = 4; };

int main() {
    int two[2], three[3];
    Holder holder(1);
    Padded padded(two);
    Copy copy;
    printf("%d %d ", holder.member.take({1, 2}), holder.nested.take(5));
    printf("%d %d\n", padded.row.width(three), copy.value);
}
