// Pairs of a low and a high word, as 64-bit integers.

fn extend64(a: i32) -> vec2<u32> {
  return vec2(u32(a), u32(a >> 31u));
}

fn add64(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
  let low = a.x + b.x;
  return vec2(low, a.y + b.y + u32(low < a.x));
}

fn subtract64(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
  return vec2(a.x - b.x, a.y - b.y - u32(a.x < b.x));
}

fn negate64(a: vec2<u32>) -> vec2<u32> {
  return subtract64(vec2(0u), a);
}

fn whole_product(a: u32, b: u32) -> vec2<u32> {
  let p = vec2(a & 0xffffu, a >> 16u);
  let q = vec2(b & 0xffffu, b >> 16u);
  let first = p.y * q.x + ((p.x * q.x) >> 16u);
  let second = p.x * q.y + (first & 0xffffu);
  return vec2(a * b, p.y * q.y + (first >> 16u) + (second >> 16u));
}

fn multiply64(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
  return whole_product(a.x, b.x) + vec2(0u, a.x * b.y + a.y * b.x);
}

fn equal64(a: vec2<u32>, b: vec2<u32>) -> bool {
  return all(a == b);
}

fn less_u64(a: vec2<u32>, b: vec2<u32>) -> bool {
  return select((a.y < b.y), (a.x < b.x), a.y == b.y);
}

fn shift_left64(a: vec2<u32>, count: u32) -> vec2<u32> {
  let n = count & 31u;
  let near = vec2(a.x << n, (a.y << n) | ((a.x >> 1u) >> (31u - n)));
  return select(select(near, vec2(0u, near.x), count >= 32u), vec2(0u), count >= 64u);
}

fn shift_right64(a: vec2<u32>, count: u32) -> vec2<u32> {
  let n = count & 31u;
  let near = vec2((a.x >> n) | ((a.y << 1u) << (31u - n)), a.y >> n);
  return select(select(near, vec2(near.y, 0u), count >= 32u), vec2(0u), count >= 64u);
}

fn is_negative64(a: vec2<u32>) -> bool {
  return i32(a.y) < 0;
}

fn negate_if64(a: vec2<u32>, negative: bool) -> vec2<u32> {
  return select(a, negate64(a), negative);
}

fn magnitude64(a: vec2<u32>) -> vec2<u32> {
  return negate_if64(a, is_negative64(a));
}

fn popcount_pair(a: vec2<u32>) -> u32 {
  return countOneBits(a.x) + countOneBits(a.y);
}

fn clz_pair(a: vec2<u32>) -> u32 {
  return select(countLeadingZeros(a.y), 32u + countLeadingZeros(a.x), a.y == 0u);
}

fn ctz_pair(a: vec2<u32>) -> u32 {
  return select(countTrailingZeros(a.x), 32u + countTrailingZeros(a.y), a.x == 0u);
}
