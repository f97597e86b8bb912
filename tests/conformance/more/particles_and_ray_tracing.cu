// Structs with methods are returned, chosen by a conditional, sorted in local arrays and updated by reference.
#include "show.h"

struct Vec {
  float x, y, z;
  __device__ float &operator[](int i) { return (&x)[i]; }
  __device__ Vec operator-(Vec b) const { return {x - b.x, y - b.y, z - b.z}; }
  __device__ float dot(const Vec &b) const { return x * b.x + y * b.y + z * b.z; }
};
struct Sphere { Vec centre; float radius; unsigned char colour[3]; bool mirror; };
struct Hit { float distance; const Sphere *sphere; };
__constant__ Sphere spheres[3] = {{{0, 0, 5}, 2, {255, 0, 9}}, {{1, 1, 4}, 1, {0, 200, 0}, true}, {{-2, 0, 9}, 4, {1, 2, 3}}};

__device__ Hit intersect(const Sphere &sphere, Vec ray) {
  float along = sphere.centre.dot(ray), gap = along * along - ray.dot(ray) * (sphere.centre.dot(sphere.centre) - sphere.radius * sphere.radius);
  return gap > 0 ? Hit{along - sqrtf(gap), &sphere} : Hit{INFINITY, nullptr};
}

__global__ void run(Vec *rays, int *out) {
  int t = threadIdx.x;
  Vec &ray = rays[t];
  ray = {t * 0.125f - 0.75f, 0.125f, 1};
  ray[t % 2] += 0.0625f;
  Hit hits[3];
  for (int i = 0; i < 3; i++) {
    Hit hit = intersect(spheres[i], ray);
    int at = i;
    for (; at > 0 && hits[at - 1].distance > hit.distance; at--) hits[at] = hits[at - 1];
    hits[at] = hit;
  }
  for (const Hit &hit : hits)
    if (hit.sphere) out[t] = out[t] * 1000 + (hit.sphere - spheres) + hit.sphere->colour[t % 3] + hit.sphere->mirror;
}

int main() {
  int *out = zeros<int>(12);
  run<<<1, 12>>>(zeros<Vec>(12), out);
  show(out, 2, 6);
}
