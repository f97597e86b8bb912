#include <algorithm>
#include <iostream>
#include <stdexcept>
#include <string>
using std::cout;
using std::string;

struct Mine : std::exception {
    const char *what() const noexcept override { return "mine"; }
};

template <class F> void attempt(F f) {
    try {
        cout << f() << '\n';
    } catch (const std::out_of_range &error) {
        cout << "range: " << error.what() << '\n';
    } catch (const std::exception &error) {
        cout << "other: " << error.what() << '\n';
    }
}

int main() {
    string s = "hello", empty, dashes(3, '-');
    s += ' ', s += "world", s.append(s), s.insert(0, dashes), s.insert(0, 1, '>');
    cout << s << s.size() << empty.empty() << '[' << empty.c_str() << "]\n";
    cout << "a" + dashes + 'b' + ('c' + dashes) + std::to_string(-4) + std::to_string(0.5f) << '\n';
    cout << s.find("world") << ' ' << s.rfind('h') << ' ' << (s.find("xyz") == string::npos) << ' ' << s.find("") << '\n';
    cout << s.find_first_of("ow") << ' ' << s.find_last_not_of("dl") << ' ' << s.substr(4, 5) << s.substr(24) << '\n';
    s.erase(0, 4).replace(0, 5, "bye").pop_back();
    s.erase(std::remove(s.begin(), s.end(), 'l'), s.end());
    std::transform(s.begin(), s.end(), s.begin(), ::toupper);
    cout << s << ' ' << string(s.rbegin(), s.rend()) << s.front() << s.back() << '\n';
    cout << (s == "x") << ("a" < dashes) << (dashes != dashes) << (dashes + "-" > dashes) << (s.compare(0, 3, "BYE") == 0) << '\n';
    string moved = std::move(s);
    s = "again", s = s, s.resize(7, '!');
    for (char c : s) cout << c << '.';
    cout << moved << '\n';

    size_t used;
    cout << std::stoi(" 42abc", &used) << used << std::stol("ff", nullptr, 16) << std::stod("1e-3") << '\n';
    attempt([] { return std::stoi("abc"); });
    attempt([] { return std::stoi("99999999999"); });
    attempt([&] { return s.at(99); });
    attempt([&] { return s.substr(99); });
    attempt([&]() -> int { throw std::runtime_error("no " + s); });
    attempt([]() -> int { throw Mine(); });
}
