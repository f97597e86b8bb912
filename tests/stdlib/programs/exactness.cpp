// Results that keep their precision, or stay references.
#include <chrono>
#include <climits>
#include <functional>
#include <iomanip>
#include <iostream>
#include <numeric>
#include <optional>
#include <sstream>
#include <string>
#include <tuple>
using namespace std;
using namespace chrono;

void time_points_take_the_finer_unit() {
    time_point<steady_clock, seconds> coarse(2s);
    steady_clock::time_point fine(500ms);
    cout << (coarse - fine).count() << ' ' << (fine - coarse).count() << ' ';
    cout << (coarse + 500ms).time_since_epoch().count() << ' ' << (coarse - 1ms).time_since_epoch().count() << ' ';
    cout << (coarse + 0.25s - coarse).count() << ' ';
    steady_clock::time_point deadline = fine + 1s;
    cout << (deadline > fine) << '\n';
}

int &same(int &item) { return item; }

void calls_pass_on_references() {
    int x = 1;
    auto pass = [](int &item) -> int & { return item; };
    auto &&applied = apply(same, tie(x));
    auto &&wrapped = ref(pass)(x);
    auto &&bound = bind(same, placeholders::_1)(x);
    applied += 10, wrapped += 100, bound += 1000;
    cout << x << '\n';
}

void an_optional_keeps_its_place() {
    optional<string> text = string("one");
    string &held = *text;
    text = string("two");
    text = text;
    optional<const int> fixed = 4;
    cout << held << *fixed;
    text = nullopt;
    cout << text.has_value() << '\n';
}

void prefixes_choose_the_base() {
    istringstream in("0x1f 017 -0X10 0 19 0x1f");
    in >> setbase(0);
    for (int number; in >> number;) cout << number << ' ';
    cout << setbase(0) << 19 << '\n';
}

int main() {
    time_points_take_the_finer_unit();
    calls_pass_on_references();
    an_optional_keeps_its_place();
    prefixes_choose_the_base();
    cout << gcd(INT_MIN, 6L) << ' ' << lcm(INT_MIN, 3L) << ' ' << gcd(-4, 6u) << ' ' << lcm(6u, -4) << '\n';
}
