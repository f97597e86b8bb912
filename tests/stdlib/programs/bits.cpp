#include <algorithm>
#include <bitset>
#include <iostream>
#include <numeric>
#include <vector>
using namespace std;

void show(const vector<bool> &bits) {
  for (bool bit : bits) cout << bit;
  cout << ' ';
}
int main() {
  vector<bool> v(5), w{true, false, true};
  auto first = v[0];
  bool copy = v[0];
  v[0] = true;
  cout << first << copy << ' ';
  first = false, v[1] = v[2] = 7, v.back().flip(), show(v);
  for (auto bit : v) bit = !bit;
  show(v);
  swap(v[0], v[1]), show(v);
  reverse(v.begin(), v.end()), show(v);
  sort(v.begin(), v.end()), show(v);
  v.insert(v.begin() + 1, w.begin(), w.end()), v.erase(v.begin()), v.push_back(v[0]), show(v);
  v.flip(), v.resize(10, true), show(v);
  cout << count(v.begin(), v.end(), true) << accumulate(v.cbegin(), v.cend(), 0) << *v.rbegin();
  cout << (v[0] == v[1]) << v[1] + v[2] << (v[0] ? 'y' : 'n') << (v[1] && !v[0]) << (v < w);
  cout << (v[0] ? v[1] : false) << (v[1] ^ v[2]) << boolalpha << v[1] << noboolalpha << v.capacity();
  cout << all_of(v.begin(), v.end(), [](bool bit) { return bit; }) << ' ';
  int numbers[] = {0, 256, 2};
  v.assign(numbers, numbers + 3), show(v);
  vector<vector<bool>> grid(2, vector<bool>(3, true));
  fill(grid[1].begin(), grid[1].end(), false), grid[1][2] = grid[0][0], show(grid[1]);
  w = {false, true}, show(w);
  try {
    v.at(9) = true;
  } catch (const out_of_range &error) {
    cout << error.what() << '\n';
  }

  bitset<4> set(5);
  auto lowest = set[0];
  set.flip(), set[3] = set[2], set[2].flip();
  cout << lowest << ~set[1] << ' ' << set << '\n';
}
