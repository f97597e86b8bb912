// What generic kernel libraries lean on.
#include <cstdio>

struct Pair { float x, y; };
struct Packed {
    int bits;
    explicit operator Pair() const { return {float(bits & 255), float(bits >> 8)}; }
};

struct Tile {
    const char *kind() & { return "lvalue"; }
    const char *kind() const & { return "const"; }
    const char *kind() && { return "rvalue"; }
    auto twice() const & -> int { return 2; }
};

template <class T> struct Holder { T value; };
template <class T> Holder(T) -> Holder<T>;
template <class T> Holder(T *) -> Holder<const void *>;
Holder(char) -> Holder<long>;

struct Outer { template <class T> struct Inner; };
template <class T> struct Outer::Inner { T values[3]; };

namespace library {
inline namespace v2 {
int version() { return 2; }
}
}

int main() {
    Pair cast = (Pair)Packed{0x302}, direct(Packed{0x504});
    printf("%g %g %g\n", cast.x, cast.y, direct.y);

    Tile tile;
    const Tile fixed{};
    printf("%s %s %s %d\n", tile.kind(), fixed.kind(), Tile().kind(), Tile().twice());

    Holder small{short(1)};
    Holder pointer{&tile};
    Holder widened{'a'};
    printf("%zu %zu %zu\n", sizeof small, sizeof pointer, sizeof widened);
    printf("%zu %d %d\n", sizeof(Outer::Inner<double>), library::version(), library::v2::version());

    int count = 0;
    int first = count++ ?: 7;
    double second = count++ ?: 7.5;
    printf("%d %g %d\n", first, second, count);
    printf("%x %lx\n", __builtin_bswap32(0x11223344), __builtin_bswap64(0x1122334455667788));
}
