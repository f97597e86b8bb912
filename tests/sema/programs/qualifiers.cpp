#include <cstdio>
char kind(int &) { return 'm'; }
char kind(const int &) { return 'c'; }
char pointer(int *const &) { return 'm'; }
char pointer(const int *const &) { return 'c'; }
int later(const int *const &seen, int *&changed, int *to) { return changed = to, *seen; }

struct Item {
  Item() {}
  Item(const Item &) { printf("copy "); }
  Item(Item &&) { printf("move "); }
  char kind() { return 'm'; }
  char kind() const { return 'c'; }
  char copied() const { return [*this]() mutable { return kind(); }(); }
};

void captures(int plain, const int fixed, const int &referred) {
  const int row[2] = {plain, plain};
  [=]() mutable { printf("%c%c%c%c ", kind(plain), kind(fixed), kind(referred), kind(row[0])); }();
  [fixed, fresh = fixed]() mutable { printf("%c%c ", kind(fixed), kind(fresh)); }();
  [plain]() { [plain]() mutable { printf("%c ", kind(plain)); }(); }();
  const Item item;
  auto first = [item]() mutable { return item.kind(); };
  auto second = static_cast<decltype(first) &&>(first);
  printf("%c%c\n", second(), item.copied());
}

void references() {
  int a = 1, b = 2, *p = &a, **pp = &p, *both[2] = {&a, &b};
  const int *const &r = p;
  const int *const *const &rr = pp;
  const int *const(&all)[2] = both;
  p = &b, both[0] = &b;
  printf("%d %d %d %c ", *r, (void *)&rr == &pp, *all[0], pointer(p));
  printf("%d\n", later(p, p, &a));
}

int main() { captures(1, 2, 3), references(); }
