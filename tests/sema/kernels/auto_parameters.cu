enum Left { L };
enum Right { R };
__device__ int kind(Left) { return 1; }
__device__ int kind(Right) { return 2; }
template <auto V> __device__ int size() { return sizeof V; }
template <auto V> __device__ int kind_of() { return kind(V); }
template <auto... Vs> __device__ int total() { return (sizeof Vs + ...); }
template <auto V> struct Box { static const int bytes = sizeof V; };
template <> struct Box<2> { static const int bytes = -1; };
template <int N> struct Sized { int items[N]; };
template <long N> __device__ long count(Box<N>) { return N; }
__global__ void test() {
  printf("%d %d %d\n", size<1>(), size<1L>(), size<true>());
  printf("%d %d\n", kind_of<L>(), kind_of<R>());
  printf("%d %d\n", total<1, 2>(), total<1, 2L>());
  printf("%d %d %d %d\n", Box<'\1'>::bytes, Box<1>::bytes, Box<2>::bytes, Box<2L>::bytes);
  Sized<3> three = Sized<3L>{{1, 2, 3}};
  printf("%d %ld\n", three.items[2], count(Box<7L>{}));
}
