// Vectors of one to four chars, shorts, floats, longs and doubles are copied, shared and passed by value.
#include "show.h"

__global__ void run(uchar3 *rgb, char4 *c4, short3 *s3, ushort4 *u4, float3 *f3, double2 *d2, longlong2 *l2, uchar2 *u2,
                    char3 bias, short2 step, double3 scale, ulonglong2 wide) {
  __shared__ uchar3 tile[37];
  __shared__ double2 points[37];
  int t = threadIdx.x;
  tile[t] = make_uchar3(t * 9, t + bias.y, bias.z - t);
  points[t] = make_double2(t * scale.x, scale.z);
  __syncthreads();
  uchar3 pixel = rgb[t] = tile[36 - t];
  c4[t] = make_char4(pixel.x, pixel.y, pixel.z, bias.x);
  c4[t].y -= 100;
  s3[t] = {short(c4[t].x * step.x), short(c4[t].y * step.y), short(-t)};
  u4[t] = make_ushort4(s3[t].x, s3[t].y, s3[t].z, 65535);
  u4[t].w += t;
  f3[t] = make_float3(u4[t].x, s3[t].y, points[36 - t].x);
  d2[t] = points[(t + 1) % 37];
  d2[t].y *= f3[t].y;
  l2[t] = make_longlong2(d2[t].y * 1e9, wide.y >> t);
  u2[t] = *(uchar2 *)&l2[t];
}

int main() {
  char *all = zeros<char>(8 * 1024);
  run<<<1, 37>>>((uchar3 *)(all + 1), (char4 *)(all + 1028), (short3 *)(all + 2050), (ushort4 *)(all + 3080), (float3 *)(all + 4100),
                 (double2 *)(all + 5136), (longlong2 *)(all + 6144), (uchar2 *)(all + 7170), {-3, 4, -5}, {300, -7}, {0.25, 0, -1.5}, {1, ~0ull});
  for (int i = 0; i < 8; i++) show_hash(all + 1024 * i, 1024);
}
