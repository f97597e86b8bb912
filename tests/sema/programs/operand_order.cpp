#include <cstdio>
#include <string>
// C++ leaves most of these open, but a program that draws random numbers shows the order.
int next() { static int count; return ++count; }
struct Free { int n = next(); };
int operator-(Free a, const Free &b) { return a.n - b.n; }
int operator>>(Free a, Free b) { return a.n - b.n; }
int operator||(Free a, Free b) { return a.n - b.n; }
struct Own {
  int n = next();
  int operator*(Own other) { return n - other.n; }
  int operator==(Own other) { return n - other.n; }
  int operator-=(Own other) { return n - other.n; }
  int operator<<(Own other) { return n - other.n; }
  int operator[](Own other) { return n - other.n; }
};
int main() {
  printf("%d %d %d\n", Free() - Free(), Free() >> Free(), Free() || Free());
  printf("%d %d %d\n", Own() * Own(), Own() == Own(), Own() -= Own());
  printf("%d %d %d\n", Own() << Own(), Own()[Own()], Own().operator*(Own()));
  puts((std::to_string(next()) + "," + std::to_string(next())).c_str());
}
