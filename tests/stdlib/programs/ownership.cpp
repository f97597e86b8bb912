#include <cstdio>
#include <deque>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <tuple>
#include <vector>
using namespace std;

// As learners write one: a copy would free the buffer twice.
struct Buffer {
  int id;
  Buffer(int id = 0) : id(id) { printf("+%d", id); }
  Buffer &operator=(const Buffer &) { return printf("="), *this; }
  ~Buffer() { printf("-%d", id); }
};
struct Derived : Buffer {
  Derived() : Buffer(7) {}
};
struct Swapped {
  int id;
  friend void swap(Swapped &a, Swapped &b) { printf("swap "), std::swap(a.id, b.id); }
};
struct Node {
  shared_ptr<Node> child;
  weak_ptr<Node> parent;
  Buffer buffer{5};
};
tuple<unique_ptr<int>, int> both() { return {make_unique<int>(3), 4}; }

void elements() {
  { map<int, Buffer> made; made[1]; }
  { map<int, Buffer> made; made.try_emplace(1, 2); }
  { deque<Buffer> made(2); }
  { list<Buffer> made(2); }
  vector<Buffer> two(2), three(3);
  three = two;
  Swapped row[] = {{1}, {2}};
  reverse(row, row + 2), iter_swap(row, row + 1);
}

void pointers() {
  weak_ptr<Node> watcher;
  {
    auto root = make_shared<Node>();
    root->child = make_shared<Node>(), root->child->parent = watcher = root;
    long owners = watcher.lock().use_count();
    printf(" %ld %d ", owners, root->child->parent.lock() == root);
  }
  printf(" %d %d ", watcher.expired(), nullptr == watcher.lock());
  shared_ptr<Derived> derived = make_unique<Derived>();
  shared_ptr<Buffer> base = move(derived);
  printf(" %d %d", !derived, static_pointer_cast<Derived>(base)->id);
  base.reset(new Buffer(8), [](Buffer *owned) { printf("deleter"), delete owned; });

  auto [owner, number] = both();
  tie(owner, number) = make_tuple(move(owner), 6);
  pair<long, unique_ptr<int>> widened = make_pair(1, move(owner));
  owner = move(widened.second);
  function<int()> first = [] { return 1; }, second = move(first);
  printf(" %d %d %d %d ", *owner, number, !first, is_copy_constructible_v<Node>);
  printf("%d %d ", is_copy_constructible_v<unique_ptr<int>>, is_trivial_v<Swapped> + is_trivial_v<Node>);
}

int main() { elements(), puts(""), pointers(); }
