#include <bits/stdc++.h>
#include <sys/resource.h>
#include <sys/time.h>
using namespace std;

template <class T> struct Loud {
    typedef T value_type;
    T *allocate(size_t count) { return cout << '+' << count, (T *)malloc(count * sizeof(T)); }
    void deallocate(T *items, size_t count) { cout << '-' << count, free(items); }
};
int minus_into(int a, int b, int &out) { return out = a - b; }

int main() {
    {
        vector<int, Loud<int>> items(2);
        items.push_back(3);
    }
    long double x = 2.25L;
    istringstream("6.25") >> x;
    cout << '\n' << x << ' ' << sqrtl(x) << ' ' << powl(x, 2) << ' ' << sqrt(x) << ' ' << fabs(-x) << ' ' << to_string(x) << nullptr << '\n';

    auto span = 1500ms + 1s;
    cout << span.count() << chrono::round<chrono::seconds>(span).count() << chrono::floor<chrono::seconds>(-span).count()
         << chrono::ceil<chrono::seconds>(2 * span).count() << (0.5s).count() << '\n';

    string text = "abcdef"s;
    text.append(text, 1, 2).append(text.begin(), text.begin() + 1).replace(0, 1, 2, 'x');
    text.insert(text.begin() + 1, 2, '-'), text.replace(text.begin(), text.begin() + 1, "yz");
    char piece[4] = {};
    cout << text << text.copy(piece, 3, 2) << piece << text.find("cdx", 0, 2) << '\n';

    map<string, int> ages;
    cout << ages.try_emplace("a", 1).second << ages.try_emplace("a", 2).second << ages.insert_or_assign("a", 3).second << ages["a"];
    list<int> numbers = {3, 1, 3, 2, 8};
    auto first = numbers.begin();
    numbers.sort(), numbers.unique(), numbers.remove_if([](int n) { return n == 2; }), numbers.resize(4);
    for (int number : numbers) cout << ' ' << number;
    cout << ' ' << *++first << '\n';

    int out;
    auto die = bind(uniform_int_distribution<int>(1, 6), mt19937(7));
    function<int(int)> less_two = bind(minus_into, placeholders::_1, 2, ref(out));
    cout << die() << die() << die() << invoke(less_two, 9) << out << (less_two == nullptr) << '\n';
    vector<float> a = {0.1f, 0.2f, 0.3f, 0.4f, 0.5f};
    cout << setprecision(9) << transform_reduce(a.begin(), a.end(), a.rbegin(), 0.0f) << ' ' << UINT32_MAX << '\n';

    rusage usage;
    timeval half = {0, 600000}, sum;
    timeradd(&half, &half, &sum);
    cout << getrusage(RUSAGE_SELF, &usage) << sum.tv_sec << ' ' << sum.tv_usec << timercmp(&half, &sum, <) << '\n';
}
