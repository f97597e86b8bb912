#include <iostream>
#include <string>

struct Label {
    operator const char *() const { return "label "; }
};
struct Name {
    operator std::string() const { return "name "; }
};
struct Path : std::string {
    Path() : std::string(" path") {}
    operator const char *() const { return " pointer"; }
};

int main() {
    std::string text;
    Path path;
    text += path, text += Path();
    text.append(path).append(text);
    text += Label(), text += Name();
    text.append(Label()).append(Name()).append(std::string("made ")).append({"cut off", 3});
    std::string_view start(text.data(), 5);  // <string> declares it.
    std::cout << text << ' ' << start << '\n';
}
