#include <cstdio>
#include <cstdlib>
struct Loud {
  int id;
  ~Loud() { printf("-%d ", id); }
} global{1};
int status() { static Loud late{2}; return 0; }
void finish() { Loud abandoned{3}; std::exit(status()); }
int main() { static Loud inner{4}; finish(); }
