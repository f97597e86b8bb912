// A user's template gives way to the library's plain or more specialised function.
#include <iostream>
#include <sstream>
#include <string>
#include <vector>
using namespace std;

template <class T> string to_string(const T &value) {
    ostringstream text;
    text << "own " << value;
    return text.str();
}
template <class A, class B> A max(A a, B) { return a; }
int abs(const string &text) { return text.size(); }
template <class T> void swap(T &, T &) { cout << "own swap\n"; }
template <class T> bool operator<(const vector<T> &a, const vector<T> &b) { return a.size() < b.size(); }

int main() {
    string a = "a", b = "b";
    vector<int> few{9}, many{1, 2};
    cout << to_string(1.5) << ' ' << to_string(2) << ' ' << to_string('c') << ' ' << to_string(a) << '\n';
    string (*pointer)(double) = to_string;
    cout << pointer(2.5) << ' ' << max(a, b) << ' ' << max(1, 2.5) << ' ' << (few < many) << '\n';
    swap(a, b), swap(few, many);
    cout << a << ' ' << few[0] << '\n';

    // `::` leaves out what `using namespace` brings, but not the C library.
    ::swap(a, b);
    cout << ::to_string(1.5) << ' ' << ::max(b, a) << ' ' << ::abs(-2) << ' ' << ::abs(a) << '\n';
}
