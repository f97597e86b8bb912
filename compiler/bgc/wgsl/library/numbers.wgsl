// CUDA's arithmetic where WGSL's differs or is left open. A driver may assume that no float is a
// NaN or infinite, so those are told by their bits.

fn divide_signed_T(a: T, b: T) -> T {
  if (b == T(0)) { return b - T(1); }
  if (b == T(-1)) { return -a; }
  return a / b;
}

fn remainder_signed_T(a: T, b: T) -> T {
  return select(a - divide_signed_T(a, b) * b, T(-1), b == T(0));
}

fn divide_unsigned_T(a: T, b: T) -> T {
  if (b == T(0)) { return ~b; }
  return a / b;
}

fn remainder_unsigned_T(a: T, b: T) -> T {
  if (b == T(0)) { return ~b; }
  return a % b;
}

fn shift_left_T(a: T, count: u32, bits: u32) -> T {
  return select(T(0), a << (count & (bits - 1u)), count < bits);
}

fn shift_right_T(a: T, count: u32, bits: u32) -> T {
  return (a >> min(count, bits - 1u)) >> u32(count >= bits);
}

fn is_nan_f32(x: f32) -> bool {
  return (bitcast<u32>(x) & 0x7fffffffu) > 0x7f800000u;
}

fn is_normal_f32(x: f32) -> bool {
  return (bitcast<u32>(x) & 0x7fffffffu) - 0x00800000u < 0x7f000000u;
}

fn is_negative_f32(x: f32) -> bool {
  return bitcast<i32>(x) < 0;
}

// Negative zero counts as less than zero.
fn fmin_T(a: T, b: T) -> T {
  let first = (a < b) | ((a == b) & is_negative_T(a));
  return select(b, a, (first & !is_nan_T(a)) | is_nan_T(b));
}

fn fmax_T(a: T, b: T) -> T {
  let first = (a > b) | ((a == b) & is_negative_T(b));
  return select(b, a, (first & !is_nan_T(a)) | is_nan_T(b));
}

fn copysign_f32(a: f32, b: f32) -> f32 {
  return bitcast<f32>((bitcast<u32>(a) & 0x7fffffffu) | (bitcast<u32>(b) & 0x80000000u));
}

// The same value, but the driver cannot know that, and so cannot cancel it against another.
fn opaque_f32(x: f32, zero: u32) -> f32 {
  return bitcast<f32>(bitcast<u32>(x) | zero);
}

// One Newton step on an exact remainder rounds the hardware's estimate correctly.
fn rounded_quotient(a: f32, b: f32, zero: u32) -> f32 {
  let estimate = opaque_f32(a / b, zero);
  let refined = fma(fma(-b, estimate, a), 1.0f / b, estimate);
  return select(estimate, refined, is_normal_f32(refined));
}

fn rounded_sqrt(x: f32) -> f32 {
  let estimate = sqrt(x);
  let refined = fma(fma(-estimate, estimate, x), 0.5f * inverseSqrt(x), estimate);
  return select(estimate, refined, is_normal_f32(refined));
}

// With no branch, unlike the driver's own, so that a loop's turns can overlap. The argument is
// scaled into a float's range, and the estimate is doubled in length twice and then corrected.
fn sqrt_from_estimate(x: f64) -> f64 {
  let half_exponent = min((u32(bitcast<u64>(x) >> 53u) & 0x3ffu), 1022u);
  let scaled = x * bitcast<f64>(u64(2045u - 2u * half_exponent) << 52u);
  let estimate = inverseSqrt(f32(scaled));
  var root = scaled * f64(estimate);
  var slope = f64(0.5f * estimate);
  let error = fma(-root, slope, 0.5lf);
  root = fma(root, error, root);
  slope = fma(slope, error, slope);
  let rest = fma(-root, slope, 0.5lf);
  root = fma(root, rest, root);
  root = fma(fma(-root, root, scaled), fma(slope, rest, slope), root);
  let is_own_root = (bitcast<u32>(estimate) << 1u) == 0u || (bitcast<u32>(estimate) << 1u) == 0xff000000u;
  return select(root * bitcast<f64>(u64(half_exponent + 512u) << 52u), x, is_own_root);
}

// SwiftShader's own conversion rounds twice above 2^31. Both parts here are exact.
fn f32_from_u32(x: u32) -> f32 {
  return f32(x >> 16u) * 65536.0f + f32(x & 0xffffu);
}

fn i32_from_T(x: T) -> i32 {
  let low = select(i32(x), i32(-2147483648), x <= T(-2147483648.0));
  return select(select(low, 2147483647, x >= T(2147483648.0)), 0, is_nan_T(x));
}

fn u32_from_T(x: T) -> u32 {
  return select(select(u32(x), 0xffffffffu, x >= T(4294967296.0)), 0u, is_nan_T(x) || x <= T(0));
}

// NaNs become the one that CUDA gives. Adding a half to a tiny float rounds it as a subnormal half.
fn to_half(x: f32) -> u32 {
  let word = bitcast<u32>(x) & 0x7fffffffu;
  let normal = min((word - 0x37fff001u + ((word >> 13u) & 1u)) >> 13u, 0x7c00u);
  let tiny = bitcast<u32>(bitcast<f32>(word) + 0.5f) - 0x3f000000u;
  let sign = (bitcast<u32>(x) >> 16u) & 0x8000u;
  return select(sign | select(normal, tiny, word < 0x38800000u), 0x7fffu, word > 0x7f800000u);
}

fn from_half(half: u32) -> f32 {
  let word = half & 0x7fffu;
  let normal = (word << 13u) + select(0x38000000u, 0x70000000u, word >= 0x7c00u);
  let tiny = bitcast<u32>(f32(word) * 0x1p-24f);
  return bitcast<f32>(((half & 0x8000u) << 16u) | select(normal, tiny, word < 0x400u));
}

// For an adapter whose own conversions were measured to be exact. Drivers would drop a round trip.
fn to_half_natively(x: f32, zero: u32) -> u32 {
  return select(pack2x16float(vec2(x, 0.0f)) | zero, 0x7fffu, is_nan_f32(x));
}

fn from_half_natively(half: u32) -> f32 {
  return unpack2x16float(half).x;
}

// Joins the 8- or 16-bit values that neighbouring lanes of a warp store in one word, so that the
// first of them can store it all. Gives that lane the bits and their mask, and the others no mask.
fn join_narrow(at: u32, value: u32, width: u32) -> vec2<u32> {
  let lane = thread % 32u;
  let shift = at * width % 32u;
  let next_is_here = ((subgroupBallot(true).x >> lane) & 2u) != 0u;
  let next_at = subgroupShuffleDown(at, 1u);
  let links = subgroupBallot(next_is_here && next_at == at + 1u && shift + width < 32u).x;
  var bits = value | (subgroupShuffleDown(value, 1u) << width);
  if (width == 8u) { bits = (bits & 0xffffu) | (subgroupShuffleDown(bits, 2u) << 16u); }
  if ((((links << 1u) >> lane) & 1u) != 0u) { return vec2(0u); }
  if ((~(links >> lane) & select(1u, 7u, width == 8u)) == 0u) { return vec2(bits, 0xffffffffu); }
  let mask = (1u << (width * (countTrailingZeros(~(links >> lane)) + 1u))) - 1u;
  return vec2(bits & mask, mask) << vec2(shift);
}
