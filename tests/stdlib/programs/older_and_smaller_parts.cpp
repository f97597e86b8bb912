#include <algorithm>
#include <chrono>
#include <cmath>
#include <complex>
#include <functional>
#include <iostream>
#include <iterator>
#include <numeric>
#include <vector>
using namespace std;

struct Counter : iterator<forward_iterator_tag, int> {
    int at;
    Counter(int at) : at(at) {}
    int operator*() const { return at; }
    Counter &operator++() { return ++at, *this; }
    bool operator!=(Counter other) const { return at != other.at; }
};
struct Twice : unary_function<int, long> {
    result_type operator()(argument_type x) const { return 2 * x; }
};
struct Larger : binary_function<int, int, bool> {
    bool operator()(first_argument_type a, second_argument_type b) const { return a > b; }
};

int main() {
    vector<int> items(Counter(1), Counter(5));
    sort(items.begin(), items.end(), Larger());
    for (vector<int>::iterator it = items.begin(); it != items.end(); ++it) cout << Twice()(*it) << ' ';
    cout << __gcd(12, 18) << ' ' << gcd(-12, 18L) << ' ' << (2.0 + 1.5i) * 2i << '\n';
    complex<float> one(1, 0);
    cout << 1.f - one << 2.f * conj(one) << 1.f + conj(one) << (one == 1.f) << (one != 1.f) << '\n';
    cout << sizeof hypot(1.f, 2.f, 2.f) << sizeof hypot(1.f, 2.f, 2) << hypot(1, 2, 2) << hypot(1.f, 2.f, 2.f) << '\n';

    typedef chrono::system_clock Clock;
    Clock::time_point start = Clock::from_time_t(60), end = start;
    end += 2s, end -= 5ms;
    cout << chrono::abs(start - end).count() << ' ' << Clock::to_time_t(end) << (end < Clock::time_point::max()) << '\n';
}
