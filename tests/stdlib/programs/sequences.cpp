#include <array>
#include <deque>
#include <iostream>
#include <list>
#include <queue>
#include <stack>
#include <vector>
using namespace std;

template <class C> void show(const C &items) {
    for (const auto &item : items) cout << item << ' ';
    cout << "(" << items.size() << ")\n";
}

struct Counted {
    static int alive;
    int id;
    Counted(int id = 0) : id(id) { alive++; }
    Counted(const Counted &other) : id(other.id) { alive++; }
    ~Counted() { alive--; }
};
int Counted::alive = 0;

struct Tree { vector<Tree> children; };

int main() {
    vector<int> v(3, 7), zeros(2), listed{3, 7};
    for (int i = 0; i < 6; i++) v.push_back(v[0] + i), cout << v.capacity() << ' ';
    v.insert(v.begin() + 1, listed.begin(), listed.end());
    v.insert(v.begin(), v.back());
    v.insert(v.end() - 1, 2, -1);
    v.erase(v.begin() + 3, v.begin() + 5);
    show(v), show(zeros), show(vector<float>(v.rbegin(), v.rend()));
    zeros = v, v = {1, 2}, v.resize(4), v.swap(listed);
    cout << (v < listed) << (zeros == zeros) << (v != v) << '\n';
    try { v.at(9); } catch (const out_of_range &error) { cout << error.what() << '\n'; }

    vector<vector<string>> grid(2, vector<string>(2, "x"));
    grid[1].emplace_back(3, 'y'), grid.push_back({"a", "b"}), grid.erase(grid.begin());
    for (auto &row : grid) show(row);
    vector<bool> seen(3, false);
    seen[1] = true;
    show(seen);
    Tree tree;
    tree.children.resize(2), tree.children[1].children.push_back(tree);
    cout << tree.children[1].children[0].children.size() << '\n';
    {
        vector<Counted> counted(5);
        counted.emplace_back(1), counted.erase(counted.begin()), counted.resize(3);
        cout << Counted::alive;
    }
    cout << Counted::alive << '\n';

    array<int, 4> a = {4, 3}, b{};
    b.fill(2);
    auto [first, second, third, fourth] = a;
    show(a), show(b), cout << (a > b) << get<1>(a) << first << fourth << '\n';

    deque<int> d;
    for (int i = 0; i < 1000; i++) i % 3 ? d.push_back(i) : d.push_front(i), i % 7 ? void() : d.pop_front();
    long weighted = 0;
    for (size_t i = 0; i < d.size(); i++) weighted += i * d[i];
    cout << weighted << ' ' << d.front() << ' ' << d.back() << ' ' << d.end() - d.begin() << '\n';

    list<string> l = {"b", "c"};
    l.push_front("a"), l.insert(next(l.begin()), "c"), l.push_back("d"), l.remove("c"), l.reverse();
    show(l);

    queue<pair<int, int>> q;
    stack<int> s;
    priority_queue<int, vector<int>, greater<int>> least;
    for (int i : {5, 1, 4, 2}) q.push({i, i * i}), s.push(i), least.push(i);
    for (; !q.empty(); q.pop(), s.pop(), least.pop()) cout << q.front().second << s.top() << least.top() << ' ';
    cout << '\n';
}
