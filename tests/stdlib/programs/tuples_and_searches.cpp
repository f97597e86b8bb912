#include <algorithm>
#include <array>
#include <deque>
#include <iomanip>
#include <iostream>
#include <iterator>
#include <list>
#include <memory>
#include <numeric>
#include <sstream>
#include <tuple>
#include <vector>
using namespace std;

template <class C> void show(const C &items) {
    for (auto item : items) cout << item << ' ';
    cout << '\n';
}

int main() {
    int place = 1;
    const tuple<string, float> named{"name", 2.5f};
    auto all = tuple_cat(tie(place), named, make_pair('c', make_unique<int>(4)), array<long, 2>{5, 6});
    get<0>(all) = 9, get<float>(all) += 1;
    cout << place << get<string>(named) << get<2>(all) << *get<4>(all) << get<6>(all) << tuple_size_v<decltype(all)>;
    cout << get<char>(make_pair(1, 'p'));
    unique_ptr<int> taken = get<4>(move(all));
    cout << !get<4>(all) << *get<unique_ptr<int>>(make_tuple(1, move(taken)));
    cout << apply([](unique_ptr<int> owned, int more) { return *owned + more; }, make_tuple(make_unique<int>(1), 2));
    cout << make_from_tuple<string>(make_pair(3, 'x')) << (forward_as_tuple(place, 1) < make_tuple(9, 2)) << '\n';

    string text = "say \"hi\" \\", first, second, third;
    stringstream stream;
    stream << quoted(text) << " bare " << quoted("a|b", '|', '|') << setw(8) << quoted(string("pad"));
    stream >> quoted(first) >> quoted(second);
    cout << stream.str() << first << second;
    istringstream open("  \"never closed");
    cout << !(open >> quoted(third)) << third << '\n';

    list<int> items{1, 2, 2, 1, 2, 2, 2, 3};
    int wanted[] = {1, 2};
    auto at = [&](list<int>::iterator found) { cout << distance(items.begin(), found) << ' '; };
    at(find_end(items.begin(), items.end(), wanted, wanted + 2)), at(find_end(items.begin(), items.end(), wanted, wanted));
    at(search(items.begin(), items.end(), wanted, wanted + 2, greater<>()));
    for (int count : {0, 2, 3, 4}) at(search_n(items.begin(), items.end(), count, 2));

    vector<int> numbers{3, 1, 2, 4}, sums(4);
    cout << is_heap_until(numbers.begin(), numbers.end()) - numbers.begin() << '\n';
    prev_permutation(numbers.begin(), numbers.end(), greater<>()), show(numbers);
    auto square = [](int x) { return x * x; };
    transform_inclusive_scan(numbers.begin(), numbers.end(), sums.begin(), plus<>(), square), show(sums);
    transform_exclusive_scan(numbers.begin(), numbers.end(), sums.begin(), 100, plus<>(), square), show(sums);
    deque<int> reversed;
    copy(numbers.begin(), numbers.end(), front_inserter(reversed)), show(reversed);

    list<unique_ptr<int>> owners;
    owners.push_back(make_unique<int>(8));
    vector<unique_ptr<int>> heirs(make_move_iterator(owners.begin()), make_move_iterator(owners.end())), last(1);
    last.insert(last.begin(), make_move_iterator(heirs.begin()), make_move_iterator(heirs.end()));
    cout << !owners.front() << !heirs[0] << *last[0] << '\n';
}
