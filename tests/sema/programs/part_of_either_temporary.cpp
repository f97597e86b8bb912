#include <cstdio>
#include <string>

struct Named { std::string name; };
Named make(const char *name) { return {name}; }

int main(int count, char **) {
    const std::string &kept = count ? make("first").name : make("second").name;
    std::string &&taken = !count ? make("third").name : make("fourth").name;
    printf("%s %s\n", kept.c_str(), taken.c_str());
}
