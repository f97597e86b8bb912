#include <cstdio>
#include <functional>
#include <limits>
#include <set>
#include <unordered_map>

struct Key {
  int id;
  bool operator==(const Key &other) const { return id == other.id; }
  bool operator<(const Key &other) const { return id < other.id; }
};
int scrambled(int id) { return 7 * id; }

namespace std {
template <> struct hash<Key> {
  size_t operator()(const Key &key) const noexcept { return hash<int>()(scrambled(key.id)); }
};
template <> struct less<Key> {
  bool operator()(Key a, Key b) const { return b < a; }
};
}
namespace std {
template <> struct numeric_limits<Key> {
  static Key max() { return {99}; }
};
}
#include <vector>

int main() {
  std::unordered_map<Key, int> counts;
  for (int id : std::vector<int>{1, 3, 1}) counts[{id}]++;
  for (auto [key, count] : counts) printf("%d:%d ", key.id, count);
  printf("%d %d", std::set<Key>{{1}, {2}}.begin()->id, std::numeric_limits<Key>::max().id);
}
