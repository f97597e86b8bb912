#include <chrono>
#include <functional>
#include <iostream>
#include <limits>
#include <memory>
#include <tuple>
#include <type_traits>
#include <vector>
using namespace std;

struct Noisy {
    int id;
    Noisy(int id) : id(id) {}
    virtual ~Noisy() { cout << '~' << id << ' '; }
};
struct Noisier : Noisy {
    Noisier() : Noisy(8) {}
    ~Noisier() override { cout << '!'; }
};

template <class T> void limits() {
    typedef numeric_limits<T> L;
    cout << +L::min() << ' ' << +L::max() << ' ' << +L::lowest() << ' ' << +L::epsilon() << ' ' << L::digits << ' ' << L::digits10;
    cout << ' ' << is_integral<T>::value << is_signed_v<T> << is_floating_point_v<const T> << '\n';
}

template <class T> enable_if_t<is_integral_v<T>, const char *> kind(T) { return "integer"; }
template <class T> typename enable_if<!is_integral<T>::value, const char *>::type kind(T) { return "other"; }
static_assert(is_same_v<decay_t<const int (&)[3]>, const int *> && is_same<common_type_t<int, float>, float>::value, "");
static_assert(is_same_v<make_unsigned_t<long>, unsigned long> && is_convertible_v<Noisier *, Noisy *> && !is_convertible_v<int *, int>, "");

tuple<int, string, double> several() { return {1, "two", 3.5}; }
int twice(int value) { return 2 * value; }

int main() {
    limits<char>(), limits<unsigned short>(), limits<int>(), limits<unsigned long>(), limits<float>(), limits<double>();
    cout << kind(1) << kind(1.0) << numeric_limits<float>::infinity() << '\n';

    auto [number, text, real] = several();
    tie(number, ignore, real) = make_tuple(4, "x", 0.5);
    pair<string, int> entry = make_pair("k", 2);
    tie(text, number) = entry;
    cout << number << text << real << get<1>(several()) << (make_tuple(1, 2) < make_tuple(1, 3)) << (entry >= entry) << '\n';

    {
        unique_ptr<Noisy> one = make_unique<Noisy>(1), none;
        none = std::move(one);
        cout << !one << none->id;
        none.reset(new Noisy(2));
        vector<unique_ptr<Noisy>> many;
        many.push_back(make_unique<Noisy>(3)), many.push_back(make_unique<Noisier>());
        auto floats = make_unique<float[]>(4);
        unique_ptr<char, void (*)(void *)> bytes((char *)malloc(4), free);
        shared_ptr<Noisy> shared = make_shared<Noisier>(), again = shared;
        shared.reset();
        cout << floats[3] << again.use_count() << (shared == nullptr);
    }

    function<int(int)> f = twice, factorial = [&](int n) { return n ? n * factorial(n - 1) : 1; }, copy;
    cout << !copy << f(4) << factorial(5);
    copy = [text = text](int n) { return (int)text.size() + n; };
    f = copy;
    cout << f(1) << '\n';

    using namespace std::chrono;
    auto start = high_resolution_clock::now();
    duration<double, milli> elapsed = high_resolution_clock::now() - start;
    duration<float> mixed = seconds(2) + milliseconds(500);
    cout << (elapsed.count() >= 0) << mixed.count() << ' ' << duration_cast<microseconds>(mixed).count() << ' ';
    cout << duration_cast<seconds>(milliseconds(1999)).count() << (minutes(1) > seconds(59)) << (mixed / 2).count() << '\n';
}
