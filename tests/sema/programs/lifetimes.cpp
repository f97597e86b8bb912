#include <cstdio>
#include <utility>
struct Loud {
  int id;
  Loud(int id = 0) : id(id) { printf("+%d ", id); }
  Loud(const Loud &o) : id(o.id + 100) { printf("copy%d ", id); }
  Loud(Loud &&o) : id(o.id + 1000) { printf("move%d ", id); }
  Loud &operator=(const Loud &o) { printf("%d=%d ", id, o.id); return *this; }
  ~Loud() { printf("-%d ", id); }
  explicit operator bool() const { return id & 1; }
};
struct Holder : Loud { Loud a{7}, b[2]; Holder() : Loud(6) {} };
Loud global(90);
Loud named(int n) { Loud r(n); if (n > 50) return r; r.id++; return r; }
Loud either(bool c) { Loud a(1), b(2); if (c) return a; return b; }
Loud fresh() { return Loud(3); }
int take(Loud l) { return l.id; }
int once() { static Loud s(80); return s.id++; }
int main() {
  { Loud a = fresh(), b = named(4), c = either(true); } puts("");
  printf("%d\n", take(Loud(5)));
  { const Loud &r = Loud(8); printf("%d ", r.id); } puts("");
  { Holder h; Holder g = h; g = h; } puts("");
  for (int i = 0; i < 4; i++) { Loud l(10 + i); if (i == 1) continue; if (i == 2) break; } puts("");
  { Loud a(20); { Loud b(21); goto out; } out: printf("out "); } puts("");
  if (Loud l{23}) printf("odd "); puts("");
  { Loud x = once() > 0 ? Loud(30) : Loud(31); once(); } puts("");
  Loud *many = new Loud[3]{1, 2}; delete[] many; delete new Loud(40); puts("");
  switch (once()) { case 82: { Loud l(50); break; } default: printf("no"); } puts("");
  { Loud a(60), b = std::move(a); auto f = [b] { return b.id; }; printf("%d ", f()); } puts("");
  int n = 0; while (Loud(n).id < 2) n++; puts("");
}
