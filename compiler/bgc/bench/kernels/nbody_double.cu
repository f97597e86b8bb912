struct Vector {
  double x, y, z;
};

extern "C" __global__ void nbody_double(const Vector *positions, Vector *forces, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  Vector me = positions[i], force = {0, 0, 0};
  for (int j = 0; j < n; ++j) {
    double dx = positions[j].x - me.x, dy = positions[j].y - me.y, dz = positions[j].z - me.z;
    double inverse = 1.0 / sqrt(dx * dx + dy * dy + dz * dz + 0.01);
    double cubed = inverse * inverse * inverse;
    force.x += dx * cubed;
    force.y += dy * cubed;
    force.z += dz * cubed;
  }
  forces[i] = force;
}
