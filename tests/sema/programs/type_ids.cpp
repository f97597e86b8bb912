#include <stdio.h>
#include <typeinfo>

struct Pixel { int r; };
typedef struct { float x; } Point;
enum class Mode { Fast };
struct Shape { virtual ~Shape() {} };

template <class T> const std::type_info &type() { return typeid(T); }
template <class... T> void show() { (printf("%s ", typeid(T).name()), ...), puts(""); }

int main() {
    show<bool, char, signed char, unsigned char, short, unsigned short, int, unsigned, long, size_t>();
    show<long long, unsigned long long, float, double, void, const int &, const char *, volatile float *const *>();
    show<Pixel, Point *, Mode, Shape, int[2][3], const int (*)[3]>();
    int count = 0;
    Shape *shape = nullptr;
    printf("%s %s %s %s\n", typeid(count++ * 1.0f).name(), typeid("ab").name(), typeid(shape).name(), typeid(Shape{}).name());
    printf("%d %d %d\n", count, type<const float>() == typeid(float), type<long>() != typeid(long long));
}
