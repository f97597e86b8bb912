// CUDA's arithmetic where WGSL's differs or is left open. A driver may assume that no float is a
// NaN or infinite, so those are told by their bits.

// Of the magnitudes, since NVIDIA's driver makes a product only of an unsigned division.
fn divide_signed_i32(a: i32, b: i32) -> i32 {
  let size = i32(u32(abs(a)) / max(u32(abs(b)), 1u));
  return select(select(size, -size, (a ^ b) < 0), -1, b == 0);
}

// Vulkan leaves the remainder of a negative number undefined.
fn remainder_signed_i32(a: i32, b: i32) -> i32 {
  let size = i32(u32(abs(a)) % max(u32(abs(b)), 1u));
  return select(select(size, -size, a < 0), -1, b == 0);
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

fn shift_down_T(a: T, count: u32, bits: u32) -> T {
  return select(T(0), a >> (count & (bits - 1u)), count < bits);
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
fn refined_quotient(a: f32, b: f32, zero: u32) -> f32 {
  let estimate = opaque_f32(a / b, zero);
  return fma(fma(-b, estimate, a), 1.0f / b, estimate);
}

// The reciprocal of a huge divisor, and the remainder of a tiny dividend, are flushed to zero.
fn rounded_quotient(a: f32, b: f32, zero: u32) -> f32 {
  let refined = refined_quotient(a, b, zero);
  if (is_normal_f32(refined) & (abs(a) > 0x1p-96f)) { return refined; }
  let scale = select(select(0x1p32f, 1.0f, max(abs(a), abs(b)) > 0x1p90f), 0.25f, abs(b) > 0x1p126f);
  let dividend = opaque_f32(a * scale, zero);
  let divisor = opaque_f32(b * scale, zero);
  let rescaled = refined_quotient(dividend, divisor, zero);
  if (is_normal_f32(rescaled)) { return rescaled; }
  return dividend / divisor;
}

fn rounded_sqrt(x: f32) -> f32 {
  let estimate = sqrt(x);
  let refined = fma(fma(-estimate, estimate, x), 0.5f * inverseSqrt(x), estimate);
  return select(estimate, refined, is_normal_f32(refined));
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

// For a GPU that was measured to compare a NaN as IEEE 754 does. naga has clamped the conversion.
fn i32_by_unit(x: f32) -> i32 {
  return select(select(0, i32(x), x < 0x1p31f), 2147483647, x >= 0x1p31f);
}

fn u32_by_unit(x: f32) -> u32 {
  return select(u32(x), 0xffffffffu, x >= 0x1p32f);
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
fn packed_half(x: f32, zero: u32) -> u32 {
  return pack2x16float(vec2(x, 0.0f)) | zero;
}

fn to_half_natively(x: f32, zero: u32) -> u32 {
  return select(packed_half(x, zero), 0x7fffu, is_nan_f32(x));
}

fn half_fma(a: f32, b: f32, c: f32) -> f32 {
  return f32(fma(f16(a), f16(b), f16(c)));
}

// A driver would regroup sums and products, but not these, whose constants it cannot see.
fn half_sum(a: f32, b: f32, zero: u32) -> f32 {
  return half_fma(a, from_half_natively(zero | 0x3c00u), b);
}

fn half_difference(a: f32, b: f32, zero: u32) -> f32 {
  return half_fma(b, from_half_natively(zero | 0xbc00u), a);
}

fn half_product(a: f32, b: f32, zero: u32) -> f32 {
  return half_fma(a, b, from_half_natively(zero | 0x8000u));
}

// Of a float that is a half already, so that there is no rounding to drop.
fn bits_of_half(x: f32) -> u32 {
  return pack2x16float(vec2(x, 0.0f));
}

fn from_half_natively(half: u32) -> f32 {
  return unpack2x16float(half).x;
}

// Joins the 8- or 16-bit values that neighbouring lanes of a warp store in one word, so that it
// can be stored whole. Gives the bits to store and their mask. Each of those lanes stores the
// word: one that left it to another could run ahead, and read its element before it is there.
fn join_narrow(at: u32, value: u32, width: u32) -> vec2<u32> {
  let present = subgroupBallot(true).x;
  let own = vec2(value, (1u << width) - 1u) << vec2(at * width % 32u);
  // The element beside this one is looked for in the lane on that side, and then the other pair.
  var partner = (thread + (at ^ 1u) - at) % 32u;
  var is_whole = (subgroupShuffle(at, partner) == (at ^ 1u)) & (((present >> partner) & 1u) != 0u);
  var word = own.x | subgroupShuffle(own.x, partner);
  if (width == 8u) {
    partner = (thread + (at ^ 2u) - at) % 32u;
    let found = subgroupShuffle(select(0xffffffffu, at, is_whole), partner);
    is_whole = is_whole & (found == (at ^ 2u)) & (((present >> partner) & 1u) != 0u);
    word |= subgroupShuffle(word, partner);
  }
  return select(own, vec2(word, 0xffffffffu), is_whole);
}
