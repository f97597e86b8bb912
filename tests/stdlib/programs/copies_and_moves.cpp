// Which constructors the containers call, as a lesson on the rule of five prints them.
#include <cstdio>
#include <deque>
#include <list>
#include <memory>
#include <optional>
#include <queue>
#include <stack>
#include <string>
#include <tuple>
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
template <class T, class... A> void regrow(A &&...arguments) {
  vector<T> items;
  items.emplace_back(forward<A>(arguments)...);
  printf("["), items.reserve(9), printf("] ");
}
template <bool Safe> void regrow_wrapped() {
  typedef Loud<Safe> L;
  regrow<tuple<L>>(), regrow<tuple<int, L, string>>(), regrow<tuple<unique_ptr<int>, L>>();
  regrow<optional<L>>(L()), regrow<pair<optional<unique_ptr<int>>, L>>(), regrow<tuple<tuple<L>, int>>();
  regrow<pair<const string, L>>(), regrow<pair<const shared_ptr<int>, L>>(), regrow<pair<const int, L>>();
  regrow<deque<L>>(1), regrow<list<L>>(1), regrow<pair<queue<int>, L>>(), puts("");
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
  regrow_wrapped<true>(), regrow_wrapped<false>();
  push_back<deque<Loud<true>>>(), push_back<list<Loud<true>>>(), puts("");
  push<queue<Loud<true>>>(), push<stack<Loud<true>>>(), puts("");
  Loud<true> item;
  vector<Loud<true>> filled(2, item);
  optional<Loud<true>> maybe = item, other = move(maybe);
  maybe = item, other = move(maybe), puts("");
}
