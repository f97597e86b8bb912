typedef float Wide __attribute__((aligned(16)));
typedef Wide Again;
typedef struct { float x, y, z; } Point __attribute__((aligned(16)));
struct Both { alignas(16) int a, b; };
struct One { char c; int a __attribute__((aligned(16))), b; };
struct Aliased { char c; const Again f; Wide *p; };
struct Holder { char c; Point p; char after; };
template <class T> struct Box { char c; T value; };
__global__ void test() {
  printf("%d %d %d\n", (int)sizeof(Both), (int)sizeof(One), (int)sizeof(Aliased));
  printf("%d %d %d\n", (int)sizeof(Point), (int)alignof(Point), (int)sizeof(Holder));
  printf("%d %d\n", (int)sizeof(Box<Wide>), (int)alignof(Wide *));
}
