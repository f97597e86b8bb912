#include <iostream>
#include <string>

struct Label {
    operator const char *() const { return "label "; }
};
struct Name {
    operator std::string() const { return "name "; }
};

int main() {
    std::string text;
    text += Label(), text += Name();
    text.append(Label()).append(Name()).append(std::string("made ")).append({"cut off", 3});
    std::string_view start(text.data(), 5);  // <string> declares it.
    std::cout << text << ' ' << start << '\n';
}
