#include <cstdio>
#include <string>
#include <vector>
// Whether a returned local is moved is the compiler's choice, so only the living are counted.
int alive = 0;
struct Counted {
  int id;
  Counted(int id) : id(id) { alive++; }
  Counted(const Counted &other) : id(other.id) { alive++; }
  ~Counted() { alive--; }
};
auto deduced() { std::vector<int> all{1, 2}; all.push_back(3); return all; }
template <class T> auto appended(T last) { std::string text = "a"; text += last; return text; }
auto twice(bool early) { std::string text = "b"; if (early) return text; text += "c"; return text; }
auto local_class() { struct Named { std::string name; } named{"d"}; return named; }

Counted thrown_past() { Counted one(1); if (alive) throw 0; return one; }
Counted third() { for (int i = 0;; i++) { Counted each(i); if (i == 2) return each; } }

int main() {
  std::vector<int> squares = [] { std::vector<int> all(3, 4); return all; }();
  printf("%zu %s %d\n", deduced().size(), appended('z').c_str(), squares[2]);
  printf("%s %s %s\n", twice(true).c_str(), twice(false).c_str(), local_class().name.c_str());
  std::string word = [&] { std::string made(squares[0], 'e'); return made; }();
  auto again = [word]() mutable -> std::string { return word; };
  again();
  printf("%s %s\n", word.c_str(), again().c_str());
  try { thrown_past(); } catch (int) { printf("%d\n", alive); }
  { Counted kept = third(); printf("%d %d\n", kept.id, alive); }
  printf("%d\n", alive);
}
