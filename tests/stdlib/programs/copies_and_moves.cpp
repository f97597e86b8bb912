// Which constructors the containers call, as a lesson on the rule of five prints them.
#include <cstdio>
#include <deque>
#include <list>
#include <optional>
#include <queue>
#include <stack>
#include <vector>
using namespace std;

template <bool Safe> struct Loud {
  Loud() { printf("+"); }
  Loud(const Loud &) { printf("c"); }
  Loud(Loud &&) noexcept(Safe) { printf("m"); }
  Loud &operator=(const Loud &) { return printf("="), *this; }
  Loud &operator=(Loud &&) { return printf("<"), *this; }
  ~Loud() { printf("-"); }
};
struct Holder {
  Loud<false> part;
};

template <class T> void grow() {
  vector<T> items;
  for (int i = 0; i < 3; i++) items.emplace_back(), printf(" ");
}
template <class Container> void push_back() {
  Container items;
  Loud<true> item;
  items.push_back(item), items.push_back(move(item)), printf(" ");
}
template <class Container> void push() {
  Container items;
  Loud<true> item;
  items.push(item), items.push(move(item)), printf(" ");
}

int main() {
  grow<Loud<true>>(), grow<Loud<false>>(), grow<Holder>(), puts("");
  push_back<deque<Loud<true>>>(), push_back<list<Loud<true>>>(), puts("");
  push<queue<Loud<true>>>(), push<stack<Loud<true>>>(), puts("");
  Loud<true> item;
  vector<Loud<true>> filled(2, item);
  optional<Loud<true>> maybe = item, other = move(maybe);
  maybe = item, other = move(maybe), puts("");
}
