// Containers, lists and temporary streams as arguments.
#include <algorithm>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <queue>
#include <sstream>
#include <stack>
using namespace std;

struct Point {
  int x;
};
ostream &operator<<(ostream &out, const Point &p) { return out << '(' << p.x << ')'; }
istream &operator>>(istream &in, Point &p) { return in >> p.x; }

int main() {
  deque<int> items{1, 2, 3};
  queue<int> line(items), listed({4, 5});
  stack<int> pile(items);
  stack<int, vector<int>> flat(vector<int>{7, 8});
  priority_queue<int> heap(less<int>(), vector<int>{3, 9, 4});
  cout << line.front() << listed.back() << pile.top() << flat.top() << heap.top() << (line == listed);

  string text = "a";
  text += {'b', 'c'}, text.append({'d'}), text += {'e'};
  cout << text << (text = {'x', 'y'}).size();
  cout << (text = {}).size() << '\n';

  cout << (ostringstream() << 1.5 << setw(4) << Point{2} << string("s") << hex << 255).str();
  Point point;
  istringstream("6 word") >> point >> text;
  cout << point << text;
  ofstream("temporary.txt") << text << point << endl;
  getline(ifstream("temporary.txt"), text);
  cout << text << '\n';

  int a = 5, b = 3;
  auto [low, high] = minmax(a, b);
  pair<int, int> copies = minmax(a, b);
  a = 50, b = 30;
  cout << low << high << copies.first << copies.second << (&low == &b) << '\n';
}
