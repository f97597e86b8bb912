#include <cmath>
#include <complex>
#include <iostream>
#include <sstream>
using namespace std;

int main() {
    for (complex<double> z : {complex<double>(0.5, -1.25), {-3, 2}, {2, 1e-9}, {-20, 0.5}})
        cout << sinh(z) << cosh(z) << tanh(z) << tan(z) << log10(z) << pow(2., z) << pow(-2., z) << '\n';
    cout << tanh(complex<float>(200, 1)) << tan(complex<float>(1, -200)) << sinh(1) << std::tan(1.f) << std::log10(100) << '\n';
    cout << complex<float>(1, -2) / complex<float>(0, 0) << '\n';

    for (const char *text : {"1.5", " (2)", "( 3 , -4 )", "(5;6)", "(7,8", "x", ""}) {
        istringstream stream(text);
        complex<float> z(9, 9);
        cout << bool(stream >> z) << z << '\n';
    }
}
