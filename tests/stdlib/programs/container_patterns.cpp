// Templates that name all of a container's parameters, or only some.
#include <cstdio>
#include <deque>
#include <list>
#include <map>
#include <set>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
using namespace std;

template <class T> constexpr int kind = 0;
template <class T, class A> constexpr int kind<list<T, A>> = 1;
template <class T, class A> constexpr int kind<deque<T, A>> = 2;
template <class... A> constexpr int kind<set<A...>> = 3;
template <class K, class V, class C, class A> constexpr int kind<map<K, V, C, A>> = 4;
template <class K, class V> constexpr int kind<multimap<K, V>> = 5;
template <class K, class V, class H, class E, class A> constexpr int kind<unordered_map<K, V, H, E, A>> = 6;
template <class K, class H, class E, class A> constexpr int kind<unordered_set<K, H, E, A>> = 7;

template <class T, class = void> constexpr bool is_two = false;
template <class... T> constexpr bool is_two<tuple<T...>, enable_if_t<sizeof...(T) == 2>> = true;

template <template <class> class C> int made() { return C<int>{1, 2}.size(); }
template <template <class, class> class C, class T, class A> int counted(const C<T, A> &items) { return items.size(); }

template <class T> struct Number {
    static_assert(is_arithmetic_v<T>, "a number");
    T value;
    Number(T given) : value(given) {}
};
template <size_t N> struct Word {
    static_assert(N < 9, "short");
    Word(const char (&)[N]) {}
};

int main() {
    printf("%d %d %d %d ", kind<int>, kind<list<int>>, kind<deque<int>>, kind<set<int>>);
    printf("%d %d ", kind<map<int, int>>, kind<multimap<int, int>>);
    printf("%d %d\n", kind<unordered_map<int, int>>, kind<unordered_set<int>>);
    printf("%d %d\n", is_two<tuple<int, int>>, is_two<tuple<int>>);
    list deduced{1, 2, 3};
    Number half(0.5);
    Word word("word");
    printf("%d %d %g %zu\n", made<deque>(), counted(deduced), half.value, sizeof word);
}
