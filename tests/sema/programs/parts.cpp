#include <cstdio>
int fuse = -1;
struct Loud {
  int id;
  Loud(int id = 0) : id(id) { printf("+%d ", id); }
  Loud(const Loud &o) : id(o.id + 100) { if (!fuse--) throw 0; printf("copy%d ", id); }
  ~Loud() { printf("-%d ", id); }
};
int fail(int id) { if (id < 0) throw id; return id; }
struct Whole : Loud {
  Loud given, defaulted{3}, row[2], last;
  Whole(int a, int b) : Loud(1), given(2), last(fail(a)) { if (b == 9) return; fail(b); }
  Whole(int b) : Whole(4, 4) { fail(b); }
  ~Whole() { printf("whole "); }
};
union Number { float real; int whole = 1; Number() {} Number(float x) : real(x) {} };
union Plain { float real; int whole = 2; };
struct Anonymous { struct { int x = 1, y = 2; }; Anonymous() : x(5) {} };
#define TRY(...) try { __VA_ARGS__; } catch (int) { printf("caught "); } puts("");
int main(int one, char **) {
  TRY(Whole w(4, 9));
  TRY(Whole w(-1, 0));
  TRY(Whole w(4, -1));
  TRY(Whole w(-1));
  TRY(Whole w(4); fuse = 2; Whole copy = w);
  TRY(Loud row[one + 1]; row[1].id = 7);
  TRY(Loud grid[one + 1][one][2]; grid[1][0][0].id = 7; fail(-1));
  Plain chosen = {.real = 3}, first = {4}, empty{};
  printf("%g %d %g %g %d\n", Number(2).real, Number().whole, chosen.real, first.real, empty.whole);
  printf("%d %d\n", Anonymous().x, Anonymous().y);
}
