// Items and arguments that only fit one of a container's ways of taking them.
#include <algorithm>
#include <cstdio>
#include <deque>
#include <numeric>
#include <optional>
#include <queue>
#include <stack>
#include <string>
#include <tuple>
#include <vector>
using namespace std;

struct Item { int key, label; };
void swap(Item &a, Item &b) { std::swap(a.key, b.key); }

struct CopiesMutable {
    int value = 1;
    CopiesMutable() {}
    CopiesMutable(CopiesMutable &) : value(2) {}
    CopiesMutable(CopiesMutable &&) : value(3) {}
};

template <class C> void show(const C &items) {
    for (const Item &item : items) printf("%d:%d ", item.key, item.label);
    puts("");
}

template <class C> void mix_iterators(C items) {
    typename C::const_iterator fixed = items.begin();
    printf("%d %d %d ", items.begin() == fixed, items.end() > fixed, (int)(items.end() - fixed));
    printf("%d %d\n", (int)*(1 + items.begin()), items.rbegin() != items.crend());
}

int main() {
    vector<Item> items{{1, 1}, {2, 2}, {3, 3}};
    items.insert(items.begin() + 1, 2, Item{4, 4});
    deque<Item> line(items.begin(), items.end());
    line.insert(line.begin() + 1, Item{5, 5});
    stable_partition(items.begin(), items.end(), [](Item item) { return item.key % 2; });
    pair<Item, int> left{{6, 6}, 0}, right{{7, 7}, 0};
    left.swap(right), items.push_back(left.first);
    show(items), show(line);

    for (int place = 0; place <= 5; place++) {
        for (int count = 0; count < 7; count++) {
            vector<int> numbers{1, 2, 3, 4, 5}, added(count);
            iota(added.begin(), added.end(), 10);
            numbers.insert(numbers.begin() + place, added.begin(), added.end());
            for (int number : numbers) printf("%x", number);
            putchar(count < 6 ? ' ' : '\n');
        }
    }

    vector<CopiesMutable> grown(1);
    grown.resize(4);
    tuple<int, int *> with_null{1, NULL}, with_zero{2, 0};
    printf("%d %d %d\n", grown[0].value, !get<1>(with_null), !get<1>(with_zero));

    vector<bool> bits{true, false};
    bool plain = false;
    swap(bits[0], plain), swap(plain, bits[1]);
    bits.emplace(bits.begin(), true);
    priority_queue<bool> greatest(bits.begin(), bits.end());
    stack<bool, vector<bool>> latest(bits);
    latest.top() = true;
    printf("%d %d ", greatest.top(), (bool)latest.top());
    mix_iterators(bits), mix_iterators(deque<int>{1, 2, 3});

    optional<pair<int, int>> both;
    optional<int> number;
    optional<string> text;
    both = {1, 2}, number = {4}, text = {"text"};
    printf("%d %d %s ", both->second, *number, text->c_str());
    both = {}, number = {}, text = {};
    printf("%d %d %d\n", !both, !number, !text);
}
