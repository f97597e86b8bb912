#include <algorithm>
#include <deque>
#include <iostream>
#include <iterator>
#include <memory>
#include <set>
#include <sstream>
#include <vector>
using namespace std;

template <class Items> void show(const Items &items) {
    for (const auto &item : items) cout << item << ',';
    cout << '\n';
}

int main() {
    vector<int> v{1, 2, 3, 4, 5, 6};
    copy(v.cbegin(), v.cend() - 1, v.begin() + 1), show(v);
    copy_backward(v.begin() + 2, v.end(), v.end() - 2), show(v);
    move(v.begin(), v.begin() + 3, v.begin() + 2), show(v);
    cout << move_backward(v.begin() + 1, v.end(), v.end() - 1) - v.begin() << ' ', show(v);
    volatile int watched[3] = {1, 2, 3};
    copy(watched + 1, watched + 3, watched), show(watched);

    typedef istream_iterator<int> Numbers;
    istringstream mixed("1 2 3 4"), a("1 2 3"), b("1 2 4"), repeats("aabccca");
    vector<int> odd, even;
    partition_copy(Numbers(mixed), Numbers(), back_inserter(odd), back_inserter(even), [](int n) { return n % 2; });
    show(odd), show(even);
    cout << equal(Numbers(a), Numbers(), Numbers(b), Numbers()) << equal(v.begin(), v.end(), v.begin(), v.end() - 1);
    unique_copy(istreambuf_iterator<char>(repeats), {}, ostream_iterator<char>(cout));

    vector<unique_ptr<int>> owners(2);
    deque<unique_ptr<int>> heirs;
    move(owners.begin(), owners.begin() + 1, back_inserter(heirs));
    move(owners.begin() + 1, owners.end(), front_inserter(heirs));
    vector<string> words{"moved"};
    set<string> kept;
    move(words.begin(), words.end(), inserter(kept, kept.end()));
    cout << heirs.size() << words[0].size() << clamp(5, 9, 1) << '\n';

    string text = "0123456789";
    for (int i = 0; i < 3; i++) text += text.c_str() + 7, text.append(text), text = text.c_str() + 9;
    cout << text << '\n';
}
