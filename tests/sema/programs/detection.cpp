#include <cstdio>
#include <map>
#include <set>
#include <type_traits>
using namespace std;

template <class T> auto ordered(int) -> decltype(declval<T>() < declval<T>(), true_type{});
template <class> false_type ordered(...);
template <class T, class = void> struct is_map : false_type {};
template <class T> struct is_map<T, void_t<typename T::mapped_type>> : true_type {};
template <int, class T> int second(T value) { return value; }
struct Plain {};
template <class T> union Unused { T item; };
union Declared;
union Mentioned *mentioned;

template <class T> int is_byte(T, char (*)[sizeof(T) == 1] = 0) { return 1; }
int is_byte(...) { return 0; }

int main() {
  printf("%d%d ", is_byte(1), is_byte('a'));
  printf("%d%d ", decltype(ordered<int>(0))::value, decltype(ordered<Plain>(0))::value);
  printf("%d%d %d ", is_map<map<int, int>>::value, is_map<set<int>>::value, second<1>(5));
  printf("%d%d", is_pointer_v<int *volatile>, is_scalar_v<nullptr_t>);
  printf("%d%d", is_same_v<decay_t<int[]>, int *>, is_same_v<make_unsigned_t<const int>, const unsigned>);
  printf(" %d%d%d%d", is_union_v<Unused<int>>, is_class_v<Unused<char>>, is_union_v<Declared>, is_class_v<Mentioned>);
}
