#include <iostream>
#include <memory>
#include <optional>
#include <string>
using namespace std;

template <class A, class B> void compare(const A &a, const B &b) {
  cout << (a == b) << (a != b) << (a < b) << (a > b) << (a <= b) << (a >= b) << ' ';
}
char kind(int &) { return 'm'; }
char kind(const int &) { return 'c'; }

int main() {
  optional<int> all[] = {nullopt, 0, 2};
  for (const auto &a : all) {
    for (const auto &b : all) compare(a, b);
    compare(a, 0), compare(1.5, a), compare(a, nullopt), compare(nullopt, a);
    compare(a, optional<double>(2)), cout << '\n';
  }
  optional<string> word = "b";
  compare(word, "a"), compare(string("b"), word);
  const optional<int> fixed = 1;
  cout << kind(*fixed) << kind(all[1].value()) << word.value_or("none");
  all[1] = {}, all[0] = 4, word = nullopt;
  optional<bool> no = false, copy = no;
  cout << all[1].has_value() << *all[0] << word.value_or("none") << *copy;
  optional<unique_ptr<int>> owner = make_unique<int>(3), taker = move(owner);
  cout << owner.has_value() << !*owner << **taker << '\n';
}
