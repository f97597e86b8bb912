#include <cstdio>
#include <cstdlib>
struct Loud {
  int id;
  ~Loud() { printf("-%d ", id); }
} global{1};
void late() { static Loud object{3}; }
int main() {
  atexit([] { printf("a "); });
  static Loud inner{2};
  atexit([] { printf("b "), late(); });
  atexit([] { printf("c "); });
  static Loud last{4};
}
