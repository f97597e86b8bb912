#include <iomanip>
#include <iostream>
using namespace std;

struct Point { int x, y; };
ostream &operator<<(ostream &out, const Point &p) { return out << '(' << p.x << ", " << p.y << ')'; }
enum Colour { red, green };
int left(int node) { return 2 * node; }

int main() {
    ios_base::sync_with_stdio(true);
    cout << "text " << 'c' << ' ' << -12 << ' ' << 3u << ' ' << -9223372036854775807LL - 1 << ' ' << ~0UL << endl;
    printf("between\n");
    cout << 1.0f / 3 << ' ' << 1e6 << ' ' << 123456.0 << ' ' << 1e-5 << ' ' << -0.0 << ' ' << 100.f << '\n';
    cout << true << boolalpha << ' ' << false << ' ' << (unsigned char)65 << (short)-2 << green << Point{1, 2} << endl;
    cout << fixed << setprecision(2) << 2.675 << ' ' << 1e20 << scientific << ' ' << 12345.678 << defaultfloat << ' ' << 12345.678 << endl;
    cout << showpoint << 1.0 << noshowpoint << showpos << ' ' << 1 << ' ' << 0.5 << ' ' << 1u << noshowpos << endl;
    cout << hex << 255 << ' ' << -1 << ' ' << (short)-1 << showbase << uppercase << ' ' << 255 << ' ' << 0 << oct << ' ' << 8 << dec << endl;
    cout << nouppercase << noshowbase << hexfloat << 1.5 << defaultfloat << ' ' << (void *)0 << ' ' << (int *)16 << endl;
    cout << setw(6) << 42 << 7 << std::left << setw(6) << "ab" << '|' << setw(3) << 'x' << right << setfill('0') << setw(5) << -3 << endl;
    cout << internal << setw(6) << -3 << ' ' << setw(7) << -1.5 << ' ' << setw(2) << 12345 << setfill(' ') << setw(5) << string("s") << endl;
    ios::fmtflags saved = cout.flags();
    cout.setf(ios::fixed, ios::floatfield);
    cout.precision(1);
    cout << 0.25 << ' ' << cout.precision();
    cout.flags(saved);
    cout << ' ' << 0.25 << flush;
    cout.put('!').write("abc", 2) << ::left(2) << std::endl;
}
