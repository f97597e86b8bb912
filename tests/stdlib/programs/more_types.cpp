#include <bitset>
#include <complex>
#include <functional>
#include <iomanip>
#include <iostream>
#include <iterator>
#include <optional>
#include <string_view>
#include <thread>
using namespace std;

optional<int> half_of(int n) {
    if (n % 2) return nullopt;
    return n / 2;
}

void show(const vector<int> &items) {
    for (int item : items) cout << item << ' ';
    cout << '\n';
}

int main() {
    bitset<12> bits(0x5a3), other(string("1001"));
    cout << bits << ' ' << (bits << 3) << ' ' << (bits >> 5 | other) << ' ' << (~bits).to_ulong() << ' ' << bits.count() << '\n';
    bits.flip(0).set(11), bits[2] = true, bits ^= other;
    cout << bits.to_string('.', '#') << bits.any() << bits.all() << (bits == other) << setw(6) << bitset<3>(13) << '\n';

    complex<double> a(3, -4), b(0.5, 2);
    cout << a + b << a * b << a / b << b / a << 2.0 * a - 1.0 << conj(a) << abs(a) << norm(a) << ' ' << arg(b) << '\n';
    cout << exp(b) << log(a) << sqrt(a) << sqrt(-a) << pow(a, 3) << pow(a, -2) << pow(b, 0.5) << sin(b) << cos(b) << '\n';
    cout << fixed << setprecision(2) << setw(16) << polar(2.0f, 1.0f) << std::sqrt(2.0) << std::abs(-3) << std::pow(2, 3) << '\n';

    optional<string> name;
    cout << half_of(8).value() << half_of(7).has_value() << half_of(7).value_or(-1) << !name;
    name = "set";
    cout << name->size() << *name << '\n';
    try {
        half_of(1).value();
    } catch (const exception &error) {
        cout << error.what() << '\n';
    }

    constexpr string_view words = "one two three";
    cout << words.substr(4, 3) << words.find("th") << words.size() << words[1] << (words == "one") << string(words) << '\n';

    // <functional> brings <algorithm> and <vector>, and <iomanip> brings <sstream>.
    vector<int> odd = {1, 3, 3, 5, 7}, low = {1, 2, 3, 4}, out;
    auto then = [&](auto) { show(out), out.clear(); };
    then(set_union(odd.begin(), odd.end(), low.begin(), low.end(), back_inserter(out)));
    then(set_intersection(odd.begin(), odd.end(), low.begin(), low.end(), back_inserter(out)));
    then(set_difference(odd.begin(), odd.end(), low.begin(), low.end(), back_inserter(out)));
    then(set_symmetric_difference(odd.begin(), odd.end(), low.begin(), low.end(), back_inserter(out)));
    then(unique_copy(odd.begin(), odd.end(), back_inserter(out)));
    then(remove_copy(odd.begin(), odd.end(), back_inserter(out), 3));
    then(replace_copy(cbegin(odd), cend(odd), back_inserter(out), 3, 0));
    then(rotate_copy(odd.begin(), odd.begin() + 2, odd.end(), back_inserter(out)));
    ostringstream text;
    text << includes(odd.begin(), odd.end(), low.begin(), low.begin() + 1) << includes(odd.begin(), odd.end(), low.begin(), low.end())
         << is_permutation(low.begin(), low.end(), low.rbegin()) << *find_first_of(odd.begin(), odd.end(), low.begin() + 1, low.end())
         << is_partitioned(low.begin(), low.end(), [](int n) { return n < 3; });
    time_t moment = 86400 * 400;
    cout << text.str() << put_time(gmtime(&moment), " %Y-%m-%d") << '\n';

    auto start = chrono::steady_clock::now();
    this_thread::sleep_for(chrono::milliseconds(2));
    cout << (chrono::steady_clock::now() - start >= chrono::milliseconds(2)) << '\n';
}
