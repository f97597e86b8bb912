#include <iostream>
#include <map>
#include <set>
#include <unordered_map>
#include <unordered_set>
using namespace std;

template <class Map> void churn() {
    Map counts;
    for (int i = 0; i < 3000; i++) {
        int key = rand() % 200 * 7 - 300;
        if (rand() % 3) counts[key] += i;
        else counts.erase(key);
    }
    Map copy = counts;
    for (auto it = copy.begin(); it != copy.end();) it = it->second % 4 ? copy.erase(it) : next(it);
    for (const auto &[key, count] : copy) cout << key << ':' << count << ' ';
    cout << counts.size() << (copy == counts) << (copy == copy) << '\n';
}

int main() {
    churn<map<int, int>>();
    churn<map<int, int, greater<int>>>();
    churn<unordered_map<int, int>>();

    map<string, int> ages = {{"kim", 3}, {"al", 5}};
    cout << ages.insert({"al", 9}).second << ages.emplace("bo", 1).second << ages.count("kim") << ages.at("al");
    cout << ages.begin()->first << ages.rbegin()->first << (ages.find("x") == ages.end()) << '\n';
    try { ages.at("x"); } catch (const out_of_range &error) { cout << error.what() << '\n'; }

    unordered_set<string> words;
    for (const char *word : {"the", "quick", "brown", "fox", "jumps", "the", "extraordinarily", "lazy dog"}) words.insert(word);
    for (const string &word : words) cout << word << ' ';

    set<pair<int, int>> edges = {{2, 1}, {1, 5}, {1, 2}};
    multiset<int> bag = {3, 1, 3, 2, 3};
    cout << edges.lower_bound({1, 3})->second << *bag.upper_bound(1) << bag.count(3) << bag.erase(3) << *--bag.end() << '\n';
    multimap<int, char> ties = {{1, 'b'}, {0, 'z'}, {1, 'a'}};
    for (auto range = ties.equal_range(1); range.first != range.second; ++range.first) cout << range.first->second;
    ties.clear();
    cout << ties.empty() << '\n';
}
