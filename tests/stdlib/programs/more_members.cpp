#include <algorithm>
#include <deque>
#include <iostream>
#include <list>
#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <utility>
#include <vector>
using namespace std;

template <class Container> void show(const Container &items) {
  for (const auto &item : items) cout << item;
  cout << ' ';
}
int main() {
  vector<int> v{3, 1, 2}, w{3, 2};
  cout << *--(v.end()) << *--(v.begin() + 1) << *--end(v) << *--v.end() << *++v.begin() << *rbegin(v) << empty(v) << (v.rbegin() <= rend(v));
  cout << is_heap(v.begin(), v.end()) << is_heap(v.rbegin(), v.rend()) << clamp(5, 3, 1, greater<>());
  cout << *mismatch(v.begin(), v.end(), w.begin(), w.end()).first;
  cout << is_permutation(v.begin(), v.end(), w.begin(), w.end());
  cout << equal(v.begin(), v.end(), v.begin(), v.end(), less_equal<>()) << '\n';

  deque<int> d{1, 2, 3, 4, 5, 6};
  d.erase(d.begin(), d.begin() + 2), d.erase(d.begin() + 1, d.begin() + 3), show(d);
  d.insert(d.begin() + 1, v.begin(), v.end()), show(d), cout << as_const(d).at(1);
  d.assign(2, 7), show(d);
  list<int> l{1, 2, 3}, other{4, 5};
  l.splice(l.begin(), l, --l.end()), l.splice(l.end(), other), l.emplace_front(9), show(l);
  l.erase(++l.begin(), --l.end()), show(l), cout << l.size() << other.size() << '\n';

  map<string, int> m;
  m.insert({{"a", 1}, {"b", 2}}), m.insert({"c", 3}), m.insert_or_assign("a", 5);
  auto descending = [](int a, int b) { return a > b; };
  set<int, decltype(descending)> s({1, 3, 2}, descending);
  s.insert({7, 8}), s.insert({9}), show(s), cout << m.size() << m["a"] << '\n';

  string text = "abc";
  text.insert(1, "xyz", 2).replace(0, 1, "pqr", 2).append(text, 4), show(text);
  string_view view = "hello world"sv;
  cout << view.rfind('o') << view.find_first_of("ow") << view.find_last_not_of('d');
  text = view;
  cout << (view.compare("a") > 0) << text.compare(4, 1, text, 7, 1) << '\n';

  tuple three{1, 'a', 2.5};
  optional one{3};
  pair<int, int> a{1, 2}, b{3, 4};
  a.swap(b), cout << get<2>(three) << *one << a.first << '\n';
}
