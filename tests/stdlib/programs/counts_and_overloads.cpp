#include <bitset>
#include <cerrno>
#include <chrono>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <memory>
#include <string>
#include <thread>
#include <vector>
using namespace std;

#define TRY(...) \
    try { __VA_ARGS__, puts("done"); } catch (const exception &error) { puts(error.what()); }

struct Base {};
struct Derived : Base {
    ~Derived() { puts("derived"); }
};
enum { COUNT = 2, VALUE = 7 };

const char *unit(chrono::seconds) { return "s"; }
const char *unit(chrono::nanoseconds) { return "ns"; }

int main() {
    int negative = -1;
    vector<int> v(COUNT, VALUE);
    TRY(vector<int>(negative + 0)) TRY(v.reserve(negative)) TRY(v.resize(negative)) TRY(v.resize(negative, 1))
    TRY(v.insert(v.begin(), negative, 1)) TRY(v.assign(negative, 1))
    string s = "hello";
    TRY(string(negative, ' ')) TRY(s.append(negative, ' ')) TRY(s.resize(negative)) TRY(s.insert(0, negative, ' '))
    TRY(s.erase(9)) TRY(s.append(s, 9, 1)) TRY(s.assign(s, 9)) TRY(string_view(s).substr(9))
    TRY(bitset<4>().set(4)) TRY(bitset<4>().reset(4)) TRY(bitset<4>().flip(4))

    string_view view = s;
    printf("%s %d %zu %zu %zu\n", s.c_str(), s.compare(0, 2, "hex", 2), view.rfind("l"), view.find_last_not_of("lo"), view.rfind('x'));
    printf("%d\n", hash<string_view>()(view) == hash<string>()(s));
    errno = ENOENT;
    printf("%d %g ", stoi("1"), stof("2.5"));
    printf("%d %ld %d\n", errno, div(10000000000L, 3L).quot, to_integer<int>(byte{200}));

    shared_ptr<Base>(new Derived, [](auto *owned) { delete owned; });
    shared_ptr<void>(new int(3), [](int *owned) { printf("%d\n", *owned), delete owned; });
    shared_ptr<int>(nullptr, [](int *) { puts("null"); });
    printf("%d\n", !function<long()>(function<int()>()));

    printf("%s %d %d ", unit(5ms), is_convertible_v<chrono::duration<float>, chrono::nanoseconds>, ratio<1, -2>::num < 0);
    printf("%ld %g\n", common_type_t<chrono::seconds, chrono::milliseconds>(2s).count(), chrono::duration<double, pico>(1ns).count());
    auto moment = chrono::steady_clock::now() + 2ms;
    this_thread::sleep_until(moment);
    printf("%d\n", chrono::steady_clock::now() >= moment);
}
