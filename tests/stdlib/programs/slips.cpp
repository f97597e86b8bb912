// Valid code that does not do what its writer may think.
#include <cctype>
#include <iomanip>
#include <iostream>
#include <numeric>
#include <sstream>
#include <vector>
using namespace std;

int main() {
    cout << setiosflags(ios::left) << setw(4) << 1 << setiosflags(ios::right) << setw(4) << 2;
    cout << setiosflags(ios::hex) << ' ' << 255 << ' ' << -9;
    cout.unsetf(ios::dec);
    cout << ' ' << 255 << dec << '\n';
    istringstream in("17");
    int read;
    in.setf(ios::hex), in >> read;
    cout << read << '\n';

    vector<float> v;
    for (int i = 0; i < 99; i++) v.push_back(i * 0.37f + 0.6f);
    cout << setprecision(17) << reduce(v.begin(), v.end(), 0) << ' ' << reduce(v.begin(), v.end(), 0.0);
    cout << ' ' << transform_reduce(v.begin(), v.end(), v.begin(), 0.0) << '\n';

    for (char c : {'a', 'Z', '7', ' ', '!', '\n'}) {
        for (int found : {isalnum(c), isalpha(c), isblank(c), iscntrl(c), isdigit(c), isgraph(c)}) cout << found << ' ';
        for (int found : {islower(c), isprint(c), ispunct(c), isspace(c), isupper(c), isxdigit(c)}) cout << found << ' ';
    }
}
