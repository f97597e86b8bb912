#include <array>
#include <cstdio>
#include <memory>
#include <optional>
#include <ostream>
#include <string>
#include <tuple>
#include <type_traits>
using namespace std;

#define SHOW(...) printf("%s %d\n", #__VA_ARGS__, (int)__VA_ARGS__::value)

union Either { int i; float f; };
struct Empty {};
struct Emptier : Empty {};
struct Plain { int i; char c; };
struct Padded : Plain {};
struct Assigns { Assigns &operator=(const Assigns &) { return *this; } };
struct HoldsPair { pair<int, int> both[2]; };
struct Explicit {
    explicit Explicit(int) {}
    explicit operator bool() const { return true; }
};
struct Abstract { virtual void f() = 0; };
struct Concrete : Abstract { void f() override {} };
struct Deleted { Deleted() = delete; };
class Private { Private() {} };
enum class Scoped { one };

int which(pair<int, int>) { return 1; }
int which(pair<string, string>) { return 2; }
int which(shared_ptr<Abstract>) { return 3; }
int which(shared_ptr<Empty>) { return 4; }
int which(unique_ptr<Plain>, int) { return 5; }
int which(unique_ptr<Abstract>, int) { return 6; }

int main() {
    SHOW(is_class<Either>), SHOW(is_union<Either>), SHOW(is_union<Plain>);
    SHOW(is_empty<Emptier>), SHOW(is_empty<Either>), SHOW(is_empty<Concrete>), SHOW(is_empty<Padded>);
    SHOW(is_polymorphic<Concrete>), SHOW(is_abstract<Abstract>), SHOW(is_abstract<Concrete>);
    SHOW(is_function<int(int, ...)>), SHOW(is_function<int (*)(int)>), SHOW(is_object<int &>);
    SHOW(is_null_pointer<nullptr_t>), SHOW(is_fundamental<nullptr_t>), SHOW(negation<true_type>);

    SHOW(is_trivially_copyable<Assigns>), SHOW(is_trivially_copyable<HoldsPair>), SHOW(is_trivially_copyable<int &>);
    SHOW(is_trivially_copyable<optional<int>>), SHOW(is_trivially_copyable<optional<string>>);
    SHOW(is_trivially_copyable<array<int, 2>>), SHOW(is_trivial<Padded>);
    SHOW(is_trivially_destructible<pair<int, int>>), SHOW(is_trivially_destructible<string>);

    SHOW(is_convertible<void, void>), SHOW(is_convertible<int, void>), SHOW(is_convertible<void, int>);
    SHOW(is_convertible<int *, int[2]>), SHOW(is_convertible<pair<int, int>, pair<string, int>>);
    SHOW(is_convertible<pair<int, int>, pair<long, float>>), SHOW(is_convertible<pair<int, int>, pair<Explicit, int>>);
    SHOW(is_convertible<tuple<int, int>, tuple<int, string>>), SHOW(is_convertible<tuple<int &, int>, tuple<long, float>>);
    SHOW(is_convertible<tuple<int, int>, tuple<int>>), SHOW(is_convertible<tuple<int>, tuple<Explicit>>);
    SHOW(is_constructible<tuple<int, Explicit>, tuple<int, int>>);

    SHOW(is_constructible<Explicit, int>), SHOW(is_constructible<bool, Explicit>), SHOW(is_constructible<int *, long>);
    SHOW(is_constructible<Scoped, int>), SHOW(is_constructible<int, Scoped>), SHOW(is_constructible<int &, int>);
    SHOW(is_constructible<string, const char *, int>), SHOW(is_constructible<Plain, int, char>);
    SHOW(is_constructible<Concrete, Abstract &>), SHOW(is_constructible<int, int, int>);
    SHOW(is_constructible<pair<Explicit, int>, pair<int, int>>);
    SHOW(is_default_constructible<Abstract>), SHOW(is_default_constructible<Deleted>);
    SHOW(is_default_constructible<Private>), SHOW(is_default_constructible<int[2]>), SHOW(is_default_constructible<int &>);
    SHOW(is_move_constructible<unique_ptr<int>>), SHOW(is_move_constructible<ostream>);
    SHOW(is_assignable<int &, float>), SHOW(is_assignable<int, int>), SHOW(is_assignable<const int &, int>);

    auto takes_int = [](int) {};
    SHOW(is_invocable<decltype(takes_int), float>), SHOW(is_invocable<decltype(takes_int)>), SHOW(is_invocable<int>);
    SHOW(rank<int[2][3]>), SHOW(extent<int[2][3], 1>), SHOW(extent<int[][3]>), SHOW(extent<int>), SHOW(alignment_of<double>);
    SHOW(is_same<remove_all_extents_t<int[2][3]>, int>), SHOW(is_same<add_lvalue_reference_t<int &&>, int &>);
    SHOW(alignment_of<aligned_storage_t<12, 4>>), SHOW(alignment_of<aligned_storage<3>::type>);
    printf("%zu %zu ", sizeof(aligned_storage_t<12, 8>), sizeof(aligned_storage_t<1>));

    printf("%d %d ", which(make_pair(1.0, 2)), which(make_pair("a", "b")));
    printf("%d %d %zu\n", which(make_shared<Emptier>()), which(make_unique<Padded>(), 0), sizeof(optional<int>));
}
