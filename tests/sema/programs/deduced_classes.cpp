#include <cstdio>
#include <deque>
#include <list>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <vector>
using namespace std;

#define IS(object, ...) printf("%d", is_same_v<decltype(object), __VA_ARGS__>)

template <class T> struct View {
    View(T) {}
    View(T *) {}
    View(const vector<T> &) {}
};
template <class T> struct Owner {
    Owner(T &&) {}
    Owner(const T &) {}
};
template <class T> struct Counted {
    Counted(int, T) {}
    Counted(T, const char *) {}
};
template <class T> struct Aliased {
    typedef T value_type;
    Aliased(T *, value_type) {}
    Aliased(T, long) {}
};
template <class T = int> struct Defaulted { Defaulted(T) {} };
template <class... T> struct Many { Many(T...) {} };
template <class T> struct Wraps { template <class U> Wraps(U) {} };
template <class T> Wraps(T) -> Wraps<T>;
template <class T> Wraps(Wraps<T>) -> Wraps<Wraps<T>>;
template <class C> struct Front {
    typename C::value_type item;
    Front(const C &all) : item(all[0]) {}
};
template <int N> struct Chain {
    Chain<N - 1> rest;
    template <class... T> Chain(T...) {}
};
template <> struct Chain<0> {};
template <class... T> Chain(T...) -> Chain<sizeof...(T)>;

// A guide is ranked with the constructors, and wins a tie.
template <class T> struct Widened { Widened(T) {} operator int() const { return 0; } };
Widened(int) -> Widened<long>;
template <class T> struct Pointed { Pointed(T *) {} Pointed(T) {} };
template <class T> Pointed(T) -> Pointed<const T>;
template <class T> struct Decayed { template <class U> Decayed(U) {} Decayed(const T &, int = 0) {} };
template <class T> Decayed(T) -> Decayed<T *>;
template <class T> struct Lone { Lone(const T &) {} Lone(T, T) {} };
template <class... T> Lone(T...) -> Lone<long>;
template <class T> struct Typed { typedef T item; Typed(T *, item) {} template <class U> Typed(U, int) {} };
template <class T> Typed(T *, int) -> Typed<char>;
template <class T> struct Strict { explicit Strict(T) {} Strict(int) {} };
Strict(int) -> Strict<long>;
template <class T> struct Listed { Listed(initializer_list<T>) {} };
Listed(initializer_list<long>) -> Listed<double>;
template <int N> struct Nested : Nested<N - 1> { Nested(int = 0) {} Nested(const char (&)[N]) {} };
template <> struct Nested<0> {};
Nested(int) -> Nested<1>;
template <int N> constexpr int sum_to = N + sum_to<N - 1>;
template <> constexpr int sum_to<0> = 0;
template <size_t N> struct Text {
    typedef make_index_sequence<N> Indices;
    char letters[sum_to<N>];
    Text(const char (&)[N + 1]) {}
};
template <size_t N> Text(const char (&)[N]) -> Text<N - 1>;

int main() {
    vector<int> numbers{3, 1, 3};
    int n = 0;
    IS(View(&n), View<int>), IS(View(numbers), View<int>), IS(View(1.5), View<double>);
    IS(Owner(n), Owner<int>), IS(Counted(1.5, "a"), Counted<double>), IS(Aliased(&n, 1), Aliased<int>);
    IS(Defaulted{1.5}, Defaulted<double>), IS(Many(1, 'a'), Many<int, char>);
    IS(Wraps(Wraps(1)), Wraps<Wraps<int>>), IS(Front(numbers), Front<vector<int>>);
    Chain chain{1, 2};
    IS(chain, Chain<2>);

    IS(Widened(2.5), Widened<double>), IS(Widened(2), Widened<long>), IS(Widened(Widened(2.5)), Widened<double>);
    IS(Pointed(&n), Pointed<int>), IS(Pointed(1), Pointed<const int>), IS(Decayed(n), Decayed<int *>), IS(Lone(1), Lone<int>);
    IS(Typed((double *)0, 1.5), Typed<double>), IS(Typed((double *)0, 1), Typed<char>);
    Strict direct(2.5);
    Strict assigned = 2.5;
    IS(direct, Strict<double>), IS(assigned, Strict<long>), IS(Nested(3), Nested<1>), IS(Nested("ab"), Nested<3>);
    Listed ints{1, 2};
    IS(ints, Listed<int>), IS(Text("ab"), Text<2>);

    vector range(numbers.begin(), numbers.end()), copy{range}, filled(2, 7);
    vector ends{numbers.begin(), numbers.end()};
    IS(range, vector<int>), IS(copy, vector<int>), IS(filled, vector<int>), IS(ends, vector<vector<int>::iterator>);
    list linked(numbers.rbegin(), numbers.rend());
    deque both(linked.begin(), linked.end());
    IS(linked, list<int>), IS(both, deque<int>), IS(vector({1.5, 2.5}), vector<double>);

    set listed{3, 1, 3}, unique(numbers.begin(), numbers.end()), same = listed;
    multiset repeated = {2, 2};
    unordered_set hashed({'a', 'b'});
    IS(listed, set<int>), IS(same, set<int>), IS(repeated, multiset<int>), IS(hashed, unordered_set<char>);
    map named{pair{1, "one"}, pair{2, "two"}};
    unordered_map by_hash(named.begin(), named.end());
    IS(named, map<int, const char *>), IS(by_hash, unordered_map<int, const char *>);

    tuple parts(1, 2.5), again(parts), split(pair(1, 2.5));
    optional maybe(1), also = maybe;
    IS(again, tuple<int, double>), IS(split, tuple<int, double>), IS(also, optional<int>);
    printf(" %zu %zu %zu %s\n", range.size(), unique.size(), set{1, 1}.size(), by_hash[2]);
}
