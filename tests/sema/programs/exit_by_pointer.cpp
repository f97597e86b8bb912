#include <cstdio>
#include <cstdlib>
struct Loud {
  ~Loud() { printf("destroyed"); }
} global;
int main() {
  void (*leave)(int) = exit;
  leave(0);
}
