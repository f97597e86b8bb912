#include <cstdio>
#include <stdexcept>
#include <string>
#include <vector>
struct Guard { int id; ~Guard() { printf("~%d ", id); } };
struct Mine : std::runtime_error { int code; Mine(int c) : std::runtime_error("mine"), code(c) {} };
struct Custom : std::exception { const char *what() const noexcept override { return "custom"; } };
int deep(int n) { Guard g{n}; if (n == 0) throw Mine(7); return deep(n - 1) + 1; }
int main() {
  try { deep(2); puts("not reached"); } catch (const std::logic_error &) { puts("wrong"); } catch (const Mine &e) { printf("%s %d\n", e.what(), e.code); }
  try { try { throw 3; } catch (int n) { printf("%d ", n); throw; } } catch (...) { puts("again"); }
  try { std::vector<int> v(2); v.at(5) = 1; } catch (std::out_of_range &) { puts("range"); }
  try { throw Custom(); } catch (const std::exception &e) { puts(e.what()); }
  try { throw "text"; } catch (const char *s) { puts(s); }
  for (int i = 0; i < 3; i++) try { int v = i == 1 ? throw std::string("s") : i; printf("%d ", v); } catch (std::string s) { printf("%s ", s.c_str()); continue; }
  puts("");
}
