#include <cstddef>
#include <cstdio>
struct Bits { unsigned a : 3; int b : 5; bool c : 1; unsigned : 0; unsigned long long d : 40; char e; };
struct Mixed { char c; union { int i; float f; struct { short lo, hi; }; }; double d; };
struct alignas(32) Aligned { char c; };
struct Base { int a; char b; Base() : a(1), b(2) {} };
struct Derived : Base { char c = 3; };
struct Empty {};
struct OnEmpty : Empty { int v; };
struct Shape { virtual ~Shape() { printf("~Shape "); } virtual double area() const = 0; virtual const char *name() const { return "shape"; } };
struct Square : Shape { double side; Square(double s) : side(s) {} ~Square() { printf("~Square "); } double area() const override { return side * side; } };
struct Named : Square { using Square::Square; int extra = 4; const char *name() const final { return Shape::name()[0] == 's' ? "named" : "?"; } };
class Counter { int n; public: static int total; static const int step = 2; Counter() : Counter(5) {} explicit Counter(int n); Counter &bump(); int get() const; struct Inner { int v; }; Inner inner() const; };
int Counter::total = 0;
Counter::Counter(int n) : n(n) { total++; }
Counter &Counter::bump() { n += step; return *this; }
int Counter::get() const { return n; }
Counter::Inner Counter::inner() const { return {n}; }
typedef struct Node { int v; struct Node *next; } Node;
typedef struct { float x, y; } Point;
enum Color { RED, GREEN = 5, BLUE }; enum class Big : long long { A = 1ll << 40 };
struct Ref { int &r; const int k; };
struct Meters { double v; operator double() const { return v; } };
struct Ptr { Point p; Point *operator->() { return &p; } };
int main() {
  Bits b{}; b.a = 9; b.b = -3; b.c = true; b.d = 1ull << 39; b.a++; b.b *= 7; b.e = 'e';
  printf("%u %d %d %llu %c %zu\n", b.a, b.b, b.c, (unsigned long long)b.d, b.e, sizeof b);
  Mixed m = {'x', {0x10002}, 2.5}; printf("%d %d %zu %zu %zu\n", m.lo, m.hi, offsetof(Mixed, d), sizeof m, sizeof(Aligned));
  Derived d; (Base &)d = Base(); printf("%zu %d %zu %zu\n", sizeof d, d.c, sizeof(OnEmpty), sizeof(Empty));
  Shape *shapes[] = {new Square(2), new Named(3)};
  for (Shape *s : shapes) { printf("%s %g ", s->name(), s->area()); delete s; } printf("%zu\n", sizeof(Named));
  Counter c, e(1); printf("%d %d %d\n", c.bump().bump().get(), e.inner().v, Counter::total);
  Node last = {2, NULL}, first = {1, &last}; Point p = {.x = 1, .y = 2}, grid[2][2] = {1, 2, 3, 4, 5};
  printf("%d %g %g %g\n", first.next->v, p.y, grid[1][0].x, grid[1][1].y);
  printf("%d %zu %lld %d\n", BLUE, sizeof(Big), (long long)Big::A, RED - 1 < 0);
  int v = 1; Ref r{v, 3}; r.r += r.k; Meters len{2}; Ptr q{{7, 8}}; printf("%d %g %g\n", v, len * 2 + 1, q->y);
}
