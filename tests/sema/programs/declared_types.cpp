#include <cstdio>
#include <tuple>
#include <type_traits>
#include <utility>
#define IS(expression, ...) printf("%d", std::is_same_v<decltype(expression), __VA_ARGS__>)

struct Loud {
  int id;
  Loud(int id) : id(id) {}
  Loud(Loud &&other) : id(other.id) { printf("moved"); }
};
struct Parts {
  int plain;
  mutable int loose;
  int &referred;
};
struct Empty {};
struct Inherited : Empty, Parts {};
enum class Small : short {};
enum Plain { only };

int main() {
  int x = 1, &r = x;
  [=] { IS(x, int), IS((x), const int &), IS(r, int &); }();
  [&] { IS(x, int), IS((x), int &); }();
  const Parts parts{1, 2, x}, *pointer = &parts;
  IS(parts.plain, int), IS((parts.plain), const int &), IS(pointer->referred, int &);
  auto &[plain, loose, referred] = parts;
  IS(plain, const int), IS(loose, int), IS(referred, int &);
  auto [first, second, third] = Inherited{{}, {1, 2, x}};
  IS(first, int), IS(third, int &);
  auto [value, tied] = std::tuple<int, int &>(1, x);
  IS(value, int), IS(tied, int &);
  IS(std::underlying_type_t<Small>(), short), IS(std::underlying_type_t<Plain>(), unsigned);
  decltype(auto) copied = x;
  decltype(auto) member = pointer->plain;
  decltype(auto) alias = (x);
  decltype(auto) braced{x};
  IS(braced, int), IS(copied, int), IS(member, int), IS(alias, int &);

  Loud a(1), b(2);
  Loud &&either = x ? std::move(a) : std::move(b);
  auto twice = +[](int n) { return 2 * n; };
  IS(twice, int (*)(int)), IS(x ? std::move(x) : std::move(r), int &&);
  printf(" %d %d %d\n", &either == &a, twice(4), !x ? Loud(3).id : Loud(4).id);
}
