// For an adapter without 64-bit integers, which holds them as pairs.

fn less_i64(a: vec2<u32>, b: vec2<u32>) -> bool {
  return select((i32(a.y) < i32(b.y)), (a.x < b.x), a.y == b.y);
}

fn min_T(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
  return select(b, a, less_T(a, b));
}

fn max_T(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
  return select(a, b, less_T(a, b));
}

fn shift_right_i64(a: vec2<u32>, count: u32) -> vec2<u32> {
  let sign = vec2(u32(i32(a.y) >> 31u));
  return shift_right64(a ^ sign, count) ^ sign;
}

// The quotient, then the remainder.
fn long_division64(a: vec2<u32>, b: vec2<u32>) -> vec4<u32> {
  if (all(b == vec2(0u))) { return vec4(0xffffffffu); }
  if ((a.y | b.y) == 0u) { return vec4(a.x / b.x, 0u, a.x % b.x, 0u); }
  var quotient = vec2(0u);
  var rest = a;
  for (var bit = i32(clz_pair(b)) - i32(clz_pair(a)); bit >= 0; bit--) {
    let part = shift_left64(b, u32(bit));
    let fits = !less_u64(rest, part);
    rest = select(rest, subtract64(rest, part), fits);
    quotient = shift_left64(quotient, 1u) | vec2(u32(fits), 0u);
  }
  return vec4(quotient, rest);
}

fn divide_u64(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
  return long_division64(a, b).xy;
}

fn remainder_u64(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
  return long_division64(a, b).zw;
}

fn divide_i64(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
  let negative = is_negative64(a ^ b) && any(b != vec2(0u));
  return negate_if64(divide_u64(magnitude64(a), magnitude64(b)), negative);
}

fn remainder_i64(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
  let negative = is_negative64(a) && any(b != vec2(0u));
  return negate_if64(remainder_u64(magnitude64(a), magnitude64(b)), negative);
}

fn f32_from_u64(a: vec2<u32>) -> f32 {
  if (a.y == 0u) { return f32_from_u32(a.x); }
  let zeros = countLeadingZeros(a.y);
  let top = shift_left64(a, zeros);
  // The lowest bit stands for all that is dropped, so that there is one rounding.
  return f32_from_u32(top.y | u32(top.x != 0u)) * bitcast<f32>((159u - zeros) << 23u);
}

fn f32_from_i64(a: vec2<u32>) -> f32 {
  let magnitude = f32_from_u64(magnitude64(a));
  return select(magnitude, -magnitude, is_negative64(a));
}

// The integer part of |x|, or all ones if that does not fit.
fn whole_part64(x: f32) -> vec2<u32> {
  let exponent = (bitcast<u32>(x) >> 23u) & 0xffu;
  let mantissa = vec2((bitcast<u32>(x) & 0x7fffffu) | 0x800000u, 0u);
  if (exponent > 190u) { return vec2(0xffffffffu); }
  if (exponent > 150u) { return shift_left64(mantissa, exponent - 150u); }
  return shift_right64(mantissa, 150u - exponent);
}

fn u64_from_f32(x: f32) -> vec2<u32> {
  if (is_nan_f32(x)) { return vec2(0u, 0x80000000u); }
  return select(whole_part64(x), vec2(0u), bitcast<i32>(x) < 0);
}

fn i64_from_f32(x: f32) -> vec2<u32> {
  let negative = bitcast<i32>(x) < 0 || is_nan_f32(x);
  let limit = select(vec2(0xffffffffu, 0x7fffffffu), vec2(0u, 0x80000000u), negative);
  return negate_if64(min_u64(whole_part64(x), limit), negative);
}
