// For an adapter with 64-bit integers, and perhaps doubles. A pair is the low and the high word.

fn pair_from_u64(a: u64) -> vec2<u32> {
  return vec2(u32(a), u32(a >> 32u));
}

fn u64_from_pair(a: vec2<u32>) -> u64 {
  return u64(a.x) | (u64(a.y) << 32u);
}

fn words_from_u64s(a: vec2<u64>) -> vec4<u32> {
  return vec4(pair_from_u64(a.x), pair_from_u64(a.y));
}

fn u64s_from_words(a: vec4<u32>) -> vec2<u64> {
  return vec2(u64_from_pair(a.xy), u64_from_pair(a.zw));
}

fn rotate_pair(a: vec2<u32>, count: u32) -> vec2<u32> {
  return vec2(u32(u64_from_pair(a.yx) >> (32u - count)), u32(u64_from_pair(a) >> (32u - count)));
}

// Each estimate here is just too small, and leaves about 2^-19 of the quotient to the next.
fn divide_u64(a: u64, b: u64) -> u64 {
  if (b == 0lu) { return ~b; }
  if (((a | b) >> 32u) == 0lu) { return u64(u32(a) / u32(b)); }
  let reciprocal = 0x0.fffffp0f / f32(b);
  var quotient = 0lu;
  for (var turn = 0; turn < 4; turn++) {
    quotient += u64(f32(a - quotient * b) * reciprocal);
  }
  return quotient + u64(u32(a - quotient * b >= b));
}

// `inverse` is (2^64 - 1) / b. The high half of its product with `a` is at most one too small.
fn divide_by_constant_u64(a: u64, b: u64, inverse: u64) -> u64 {
  let low = 0xfffffffflu;
  let first = (a >> 32u) * (inverse & low) + (((a & low) * (inverse & low)) >> 32u);
  let second = (a & low) * (inverse >> 32u) + (first & low);
  let quotient = (a >> 32u) * (inverse >> 32u) + (first >> 32u) + (second >> 32u);
  return quotient + u64(u32(a - quotient * b >= b));
}

fn negate_if_i64(a: i64, negative: bool) -> i64 {
  return select(a, -a, negative);
}

fn divide_i64(a: i64, b: i64) -> i64 {
  let quotient = divide_u64(u64(negate_if_i64(a, a < 0li)), u64(negate_if_i64(b, b < 0li)));
  return negate_if_i64(i64(quotient), ((a ^ b) < 0li) & (b != 0li));
}

// Without the carries the quotient is up to three too small, so `b` must be below 2^30.
fn remainder_by_small_u64(a: u64, b: u32, inverse: u64) -> u64 {
  let low = 0xfffffffflu;
  let middle = (((a >> 32u) * (inverse & low)) >> 32u) + (((a & low) * (inverse >> 32u)) >> 32u);
  let rest = u32(a) - (u32(a >> 32u) * u32(inverse >> 32u) + u32(middle)) * b;
  let less = min(rest, rest - 2u * b);
  return u64(min(less, less - b));
}

fn remainder_by_small_i64(a: i64, b: u32, inverse: u64) -> i64 {
  let rest = i32(remainder_by_small_u64(u64(negate_if_i64(a, a < 0li)), b, inverse));
  return i64(select(rest, -rest, a < 0li));
}

fn divide_by_constant_i64(a: i64, b: i64, inverse: u64) -> i64 {
  let quotient = divide_by_constant_u64(u64(negate_if_i64(a, a < 0li)), u64(b), inverse);
  return negate_if_i64(i64(quotient), a < 0li);
}

fn remainder_T(a: T, b: T) -> T {
  return select(a - divide_T(a, b) * b, ~b, b == T(0));
}

fn is_nan_f64(x: f64) -> bool {
  return (bitcast<u64>(x) & 0x7ffffffffffffffflu) > 0x7ff0000000000000lu;
}

fn copysign_f64(a: f64, b: f64) -> f64 {
  let sign = 0x8000000000000000lu;
  return bitcast<f64>((bitcast<u64>(a) & ~sign) | (bitcast<u64>(b) & sign));
}

fn is_negative_f64(x: f64) -> bool {
  return bitcast<i64>(x) < 0li;
}

fn opaque_f64(x: f64, zero: u32) -> f64 {
  return bitcast<f64>(bitcast<u64>(x) | u64(zero));
}

fn i64_from_T(x: T) -> i64 {
  if (is_nan_T(x) || x <= T(-9223372036854775808.0)) { return -9223372036854775807li - 1li; }
  return select(i64(x), 9223372036854775807li, x >= T(9223372036854775808.0));
}

fn u64_from_T(x: T) -> u64 {
  if (is_nan_T(x)) { return 0x8000000000000000lu; }
  return select(select(u64(x), 0xfffffffffffffffflu, x >= T(18446744073709551616.0)), 0lu, x <= T(0));
}

// The product is exact in double, and the sum is rounded to odd, so that rounding again is harmless.
fn float_fma_by_double(a: f32, b: f32, c: f32, zero: u32) -> f32 {
  let product = opaque_f64(f64(a), zero) * f64(b);
  let sum = opaque_f64(product + f64(c), zero);
  let part = opaque_f64(sum - product, zero);
  let error = opaque_f64(product - opaque_f64(sum - part, zero), zero) + opaque_f64(f64(c) - part, zero);
  let bits = bitcast<u64>(sum);
  let inexact = (bitcast<u64>(error) << 1u) - 1lu < 0xffdffffffffffffflu;
  let odd = (bits - ((bits ^ bitcast<u64>(error)) >> 63u)) | 1lu;
  return f32(bitcast<f64>(select(bits, odd, inexact)));
}
