#include <cstdio>
#include <string>
#include <vector>
struct Loud {
  int id;
  Loud(int id) : id(id) { printf("+%d ", id); }
  Loud(const Loud &o) : id(o.id + 100) { printf("copy%d ", id); }
  ~Loud() { printf("-%d ", id); }
};
struct Defaulted { int id = Loud(9).id; };
struct Range {
  struct Iterator {
    int at;
    Loud operator*() const { return at; }
    bool operator!=(const Iterator &o) const { return at != o.at; }
    void operator++() { at++; }
  };
  Loud own;
  Iterator begin() const { return {1}; }
  Iterator end() const { return {3}; }
};
int fail(int id = 0) { if (id < 50) throw id; return id; }
std::string text(int n) { return std::string(fail(n), 'a'); }
int two(const Loud &a, const Loud &b) { return a.id + b.id; }
int returned(int id) { return two(Loud(1), Loud(fail(id))); }
#define TRY(...) try { __VA_ARGS__; } catch (int) { printf("caught "); } puts("");
int main(int yes, char **) {
  // The right argument is built first, and so destroyed last.
  TRY(two(Loud(1), Loud(2)));
  TRY(two(Loud(1), fail()));
  TRY(two(fail(), Loud(2)));
  TRY(two(fail(), Defaulted{}.id));
  TRY(two(two(1, fail()), two(3, Loud(4))));
  TRY(returned(60), returned(0));
  TRY(Loud named(5); const Loud &kept = Loud(6); Loud later(7); two(fail(), 8));
  TRY(int a[3]; a[Loud(1).id] = fail());
  TRY(int a[3]; a[fail()] = Loud(1).id);
  TRY(throw Loud(3).id);
  TRY(printf("%zu ", (text(50) + text(60)).size()); text(50) + text(1); text(1) + text(50));
  TRY(std::vector<std::string> all{text(50), text(1), text(60)});
  TRY(for (const Loud &each : Range{7}) { TRY(fail()) fail(each.id == 2 ? 0 : 50); });

  // An operand that may be skipped keeps its temporaries to the end of the full expression.
  TRY(puts(yes ? text(50).c_str() : "no"));
  TRY(printf("[%d] ", yes ? Loud(1).id : Loud(2).id));
  TRY(printf("[%d] ", !yes ? Loud(1).id : yes && Loud(3).id));
  TRY(printf("[%d] ", true ? Loud(1).id : Loud(2).id));
  TRY(printf("[%d] ", yes || Loud(1).id));
  TRY(two(fail(), yes ? Loud(1).id : 0));
  TRY(yes && two(fail(), 2));
  TRY(int a[3] = {}; (yes ? a[Loud(1).id] : a[2]) = 5; printf("%d ", a[1]));
  TRY(Loud made = yes ? Loud(Loud(1).id + 1) : Loud(3); printf("made "));
  TRY(for (int i = 0; i < 2; i++) printf("[%d] ", i ? 0 : Loud(4).id));

  TRY(switch (Loud(1).id) { case 1: printf("body "); });
  TRY(printf("[%d] ", ({ Loud inner(1); inner.id; })));
  TRY(two(({ Loud inner(1); Loud(2); }), 3));
}
