// Objects made on the device call virtual functions, and constant tables hold pointers to other tables.
#include "show.h"

struct Shape { __device__ virtual float area() const = 0; __device__ virtual ~Shape() {} };
struct Square : Shape { float side; __device__ Square(float side) : side(side) {} __device__ float area() const override { return side * side; } };
struct Point : Shape { __device__ float area() const override { return 0.5f; } };
__device__ const int evens[] = {0, 2, 4}, odds[] = {1, 3, 5};

__global__ void make(Shape **shapes) { shapes[threadIdx.x] = threadIdx.x % 3 ? (Shape *)new Square(threadIdx.x) : new Point; }
__global__ void measure(Shape **shapes, float *out) {
  static const int *const tables[] = {evens, odds + 1};
  out[threadIdx.x] = shapes[threadIdx.x]->area() + tables[threadIdx.x % 2][1];
  delete shapes[threadIdx.x];
}

int main() {
  Shape **shapes = zeros<Shape *>(5);
  float *out = zeros<float>(5);
  make<<<1, 5>>>(shapes);
  measure<<<1, 5>>>(shapes, out);
  show(out, 1, 5);
}
