// Which `operator delete` is called, when, and with what size.
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <initializer_list>
#include <memory>
#include <new>

#define SIZED(name) static void operator name(void *p, size_t n) { printf(#name "(%zu) ", n), free(p); }
#define MALLOC(name) static void *operator name(size_t n) { return printf(#name "(%zu) ", n), malloc(n); }

struct Sized { MALLOC(new) SIZED(delete) virtual ~Sized() {} };
struct Larger : Sized { long more[4]; };
struct Base { virtual int id() { return 1; } virtual ~Base() { printf("~Base "); } };
struct Own : Base {
    MALLOC(new)
    int id() override { return 2; }
    static void operator delete(void *p) { printf("own "), free(p); }
    static void operator delete(void *, size_t) { printf("never "); }
};
struct Mixin { MALLOC(new) SIZED(delete) int tag; };
template <int N> struct Mixed : Mixin, Base { char bytes[N]; };
struct Error : std::exception { MALLOC(new) SIZED(delete) long code; };

struct Destroyed { MALLOC(new[]) SIZED(delete[]) int value; ~Destroyed() { printf("~"); } };
struct Plain { MALLOC(new[]) SIZED(delete[]) short value; };

struct Loud { ~Loud() { printf("~Loud "); } };
struct Arena { int used = 0; alignas(8) char bytes[64]; };
int fail() { throw 1; }
struct Fails {
    MALLOC(new) SIZED(delete) MALLOC(new[]) SIZED(delete[])
    static void *operator new(size_t, Arena &arena, int tag = 7) { return arena.used += tag, arena.bytes; }
    static void operator delete(void *, Arena &arena, int tag) { arena.used -= tag, printf("arena "); }
    static void *operator new(size_t, void *at) { return at; }
    Loud part;
    Fails() { fail(); }
    Fails(int) {}
    Fails(const Loud &) { fail(); }
};
template <bool Quiet> struct Scarce {
    static void *operator new(size_t) noexcept(Quiet) { return nullptr; }
    Scarce() { printf("built "); }
};
struct Quiet : Fails {
    using Fails::Fails;
    static void *operator new(size_t n) noexcept { return malloc(n); }
};
struct Holder { Fails *first = new Fails(1), *second; Holder() : second(new Fails) {} };
#define CAUGHT(...) try { __VA_ARGS__; } catch (int) { puts("caught"); }

int main() {
    Sized *sized = new Larger;
    delete sized;
    for (Base *each : {new Base, (Base *)new Own, (Base *)new Mixed<40>, (Base *)nullptr}) {
        printf("%d ", each ? each->id() : 0);
        delete each;
    }
    Base *rooted = ::new Own;
    ::delete rooted;
    std::unique_ptr<Base>(new Own), std::unique_ptr<std::exception>(new Error), puts("");

    delete[] new Destroyed[5], delete[] new Plain[3], delete[] new Plain[2][3], delete[] new Plain[0];
    ::delete[] ::new Plain[3], puts("");

    Arena arena;
    CAUGHT(new Fails) CAUGHT(new Fails[2]) CAUGHT(new Fails(fail())) CAUGHT(new Fails(Loud()))
    CAUGHT(new (arena) Fails) CAUGHT(new (arena.bytes) Fails) CAUGHT(::new Fails)
    CAUGHT(std::make_unique<Fails>()) CAUGHT(delete new Fails(1), fail())
    for (int i = 0; i < 3; i++) CAUGHT(delete (i == 1 ? new Fails : new Fails(i)))
    CAUGHT(new Quiet(Loud())) CAUGHT(Holder()) CAUGHT(static Fails *kept = new Fails)
    printf("%d %d\n", arena.used, !new Scarce<true>);
}
