#include <cstdio>
#include <type_traits>
#include <utility>
#include <vector>
template <class T> const char *which(T) { return "any"; }
template <class T> const char *which(T *) { return "pointer"; }
template <class T> const char *which(const T *) { return "const pointer"; }
template <class T, int N> const char *extent(T (&)[N]) { return N > 2 ? "long" : "short"; }
const char *which(int) { return "int"; }
template <> const char *which<char>(char) { return "char"; }
template <class T> std::enable_if_t<std::is_integral_v<T>, int> kind(T) { return 1; }
template <class T> typename std::enable_if<std::is_floating_point<T>::value, int>::type kind(T) { return 2; }
template <class T, class = void> struct has_size : std::false_type {};
template <class T> struct has_size<T, std::void_t<decltype(std::declval<T>().size())>> : std::true_type {};
template <int N> struct Fib { enum { value = Fib<N - 1>::value + Fib<N - 2>::value }; };
template <> struct Fib<1> { enum { value = 1 }; };
template <> struct Fib<0> { enum { value = 0 }; };
template <class T> constexpr T half = T(1) / 2;
template <class T, int N = 2> class Box {
  T items[N];
  static int count;
 public:
  Box(T v);
  template <class U> U sum(U start) const;
  T &operator[](int i);
  static int made() { return count; }
  friend bool operator==(const Box &a, const Box &b) { return a.items[0] == b.items[0]; }
};
template <class T, int N> int Box<T, N>::count = 10;
template <class T, int N> Box<T, N>::Box(T v) { for (T &each : items) each = v; count++; }
template <class T, int N> template <class U> U Box<T, N>::sum(U start) const { for (T v : items) start += v; return start; }
template <class V, int M> V &Box<V, M>::operator[](int i) { return items[i]; }
template <template <class, int> class C> int make() { return C<int, 3>(4).sum(0); }
void print() { puts(""); }
template <class T, class... R> void print(T first, R &&...rest) { printf("%g ", double(first)); print(std::forward<R>(rest)...); }
template <class... T> auto minus(T... v) { return (v - ...); }
template <size_t... I> int total(std::index_sequence<I...>) { return (0 + ... + I); }
template <class A, class B> auto add(A a, B b) -> decltype(a + b) { return a + b; }
template <int (*F)(int)> int twice(int v) { return F(F(v)); }
int next(int v) { return v + 1; }
template <class T> T later(T);
template <class T> struct Wrap { T v; Wrap(T v) : v(v) {} };
template <class T> int category(T &&) { return std::is_lvalue_reference<T>::value; }
int main() {
  int i = 0, a[3]; const int c = 0;
  printf("%s %s %s %s %s %s\n", which(1), which(1.0), which(&i), which(&c), which('c'), extent(a));
  printf("%d %d %d %d\n", kind(1), kind(1.f), has_size<int>::value, has_size<std::vector<int>>::value);
  printf("%d %g %d\n", Fib<20>::value, half<double>, half<int>);
  Box<float> b(1.5f), d(2); b[1] = 3; printf("%g %d %d %d\n", b.sum(0.25), b.sum<int>(1), Box<float>::made(), b == d);
  print(make<Box>(), minus(10, 4, 1), total(std::make_index_sequence<5>()), add(1, 2.5), twice<next>(1), later(2));
  Wrap w(2.5); print(w.v, category(i), category(1), sizeof(Box<char, 5>));
}
template <class U> U later(U v) { return v * 2; }
