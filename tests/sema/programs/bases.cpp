#include <cstdio>
#include <stdexcept>
struct Base { int a, b; };
struct Derived : Base {};
struct Shape { virtual Shape *self() { return this; } int sides = 0; };
struct Square : Shape { Square *self() override { sides = 4; return this; } };
template <class Caught, class Thrown> void test(Thrown thrown) {
  try { throw thrown; } catch (Caught) { printf("yes "); } catch (...) { printf("no "); }
}
int main(int one, char **) {
  Base base{1, 2};
  Derived derived{{3, 4}};
  const Base &either = one ? derived : base;
  (one ? derived : base).a = 5;
  auto [a, b] = derived;
  Square square;
  printf("%d %d %d %d\n", either.a, a, b, static_cast<Shape &>(square).self()->sides);

  char text[] = "text";
  test<Base *>(&derived), test<const Base *>(&derived), test<Derived *>(&base);
  test<Base *>(&either), test<void *>(&base), test<const char *>(text), test<char *>("text");
  test<int *>(nullptr), test<int *>(text), test<int *>(0);
  try { throw new std::runtime_error("new"); } catch (std::exception *e) { puts(e->what()); }
}
