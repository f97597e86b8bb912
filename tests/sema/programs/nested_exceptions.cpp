#include <cstdio>
#include <stdexcept>
#include <string>
#include <vector>
void swallow() { try { std::stoi("k"); } catch (...) { printf("swallowed "); } }
struct Noisy { ~Noisy() { swallow(); } };
struct Shy : std::exception { private: const char *what() const noexcept override { return "shy"; } };
void describe() {
  try { throw; } catch (int n) { printf("int %d\n", n); } catch (std::exception &e) { puts(e.what()); }
}
int leave(int how) {
  for (;;) try { throw how; } catch (int) { if (how == 1) return 1; if (how == 2) break; throw 2.5; }
  return 2;
}
int main() {
  try { try { throw std::range_error("first"); } catch (...) { swallow(); throw; } } catch (...) { describe(); }
  try { Noisy n; throw 4; } catch (...) { describe(); describe(); }
  try { try { throw 5; } catch (...) { Noisy n; throw; } } catch (...) { describe(); }
  try { try { throw 6; } catch (...) { Noisy n; throw 7; } } catch (...) { describe(); }
  try { throw 8; } catch (...) {
    leave(1), leave(2);
    try { leave(3); } catch (double) {}
    describe();
  }
  try { throw Shy(); } catch (...) { describe(); }
}
