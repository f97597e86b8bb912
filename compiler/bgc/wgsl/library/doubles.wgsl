// IEEE 754 doubles as pairs of words, rounded to nearest even. Drivers inline every call, and take
// far longer over branches than over arithmetic, so each function works out all its cases and
// then selects one.

const SIGN = 0x80000000u;

const DOUBLE_INFINITY = vec2(0u, 0x7ff00000u);

const DOUBLE_NAN = vec2(0u, 0x7ff80000u);

// A magnitude: `digits` times two to the power of `scale`.
struct Scaled { digits: vec2<u32>, scale: i32 }

fn double_negate(a: vec2<u32>) -> vec2<u32> {
  return vec2(a.x, a.y ^ SIGN);
}

fn double_fabs(a: vec2<u32>) -> vec2<u32> {
  return vec2(a.x, a.y & ~SIGN);
}

fn double_copysign(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
  return vec2(a.x, (a.y & ~SIGN) | (b.y & SIGN));
}

// One word that is zero, infinite or a NaN exactly when the double is.
fn double_class(a: vec2<u32>) -> u32 {
  return (a.y & ~SIGN) | min(a.x, 1u);
}

fn double_is_nan(a: vec2<u32>) -> bool {
  return double_class(a) > DOUBLE_INFINITY.y;
}

fn double_parts(a: vec2<u32>) -> Scaled {
  let exponent = max((a.y >> 20u) & 0x7ffu, 1u);
  return Scaled(vec2(a.x, (a.y & ~SIGN) - ((exponent - 1u) << 20u)), i32(exponent) - 1075);
}

fn float_parts(x: f32) -> Scaled {
  let word = bitcast<u32>(x) & ~SIGN;
  let exponent = max(word >> 23u, 1u);
  return Scaled(vec2(word - ((exponent - 1u) << 23u), 0u), i32(exponent) - 150);
}

// The same number with this many zeros above its digits, which must be no more than there are.
fn scaled_up(a: Scaled, zeros: u32) -> Scaled {
  let shift = clz_pair(a.digits) - zeros;
  return Scaled(shift_left64(a.digits, shift), a.scale - i32(shift));
}

// Shifts right, and sets the last bit if any that was set is lost.
fn shift_sticky(a: vec2<u32>, count: u32) -> vec2<u32> {
  let far = count >= 32u;
  let low = select(a.x, a.y | min(a.x, 1u), far);
  let high = select(a.y, 0u, far);
  let n = min(count, 63u) & 31u;
  let lost = min((low << 1u) << (31u - n), 1u);
  return vec2((low >> n) | ((high << 1u) << (31u - n)) | lost, high >> n);
}

fn double_rounded(sign: u32, a: Scaled) -> vec2<u32> {
  let top = scaled_up(a, 0u);
  let exponent = top.scale + 1086;
  let guarded = shift_sticky(top.digits, u32(9 + max(1 - exponent, 0)));
  let kept = shift_right64(add64(guarded, vec2(1u + ((guarded.x >> 2u) & 1u), 0u)), 2u);
  let finite = vec2(kept.x, kept.y + (u32(max(exponent - 1, 0)) << 20u));
  let magnitude = select(finite, DOUBLE_INFINITY, exponent >= 2047);
  return select(magnitude, vec2(0u), (a.digits.x | a.digits.y) == 0u) | vec2(0u, sign & SIGN);
}

fn float_rounded(sign: u32, a: Scaled) -> f32 {
  let top = scaled_up(a, 0u);
  let exponent = top.scale + 190;
  let guarded = shift_sticky(top.digits, u32(38 + max(1 - exponent, 0))).x;
  let finite = ((guarded + 1u + ((guarded >> 2u) & 1u)) >> 2u) + (u32(max(exponent - 1, 0)) << 23u);
  let magnitude = select(finite, 0x7f800000u, exponent >= 255);
  return bitcast<f32>(select(magnitude, 0u, (a.digits.x | a.digits.y) == 0u) | (sign & SIGN));
}

// The sum or difference, of which the last bit stands for all that is lost.
fn scaled_sum(large: Scaled, small: Scaled, subtract: bool) -> Scaled {
  let aligned = shift_sticky(small.digits, u32(large.scale - small.scale));
  return Scaled(add64(large.digits, negate_if64(aligned, subtract)), large.scale);
}

fn with_spare_bits(a: Scaled) -> Scaled {
  return Scaled(shift_left64(a.digits, 9u), a.scale - 9);
}

fn double_add(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
  let swap = less_u64(double_fabs(a), double_fabs(b));
  let large = select(a, b, swap);
  let small = select(b, a, swap);
  let cancels = equal64(a, double_negate(b));
  let sum = scaled_sum(
    with_spare_bits(double_parts(large)), with_spare_bits(double_parts(small)), (a.y ^ b.y) >= SIGN,
  );
  let finite = double_rounded(select(large.y, 0u, cancels), sum);
  return select(finite, select(large, DOUBLE_NAN, cancels), double_class(large) >= DOUBLE_INFINITY.y);
}

fn double_subtract(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
  return double_add(a, double_negate(b));
}

fn double_multiply(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
  let x = scaled_up(double_parts(a), 1u);
  let y = scaled_up(double_parts(b), 1u);
  let low = whole_product(x.digits.x, y.digits.x);
  let crossed = add64(whole_product(x.digits.x, y.digits.y), whole_product(x.digits.y, y.digits.x));
  let middle = add64(crossed, vec2(low.y, 0u));
  let high = add64(whole_product(x.digits.y, y.digits.y), vec2(middle.y, 0u));
  let digits = vec2(high.x | min(low.x | middle.x, 1u), high.y);
  let finite = double_rounded(a.y ^ b.y, Scaled(digits, x.scale + y.scale + 64));
  let most = max(double_class(a), double_class(b));
  let undefined = (most > DOUBLE_INFINITY.y) | (min(double_class(a), double_class(b)) == 0u);
  let other = select(double_copysign(DOUBLE_INFINITY, a ^ b), DOUBLE_NAN, undefined);
  return select(finite, other, most >= DOUBLE_INFINITY.y);
}

// A signed integer, to about 22 bits.
fn rough_float(a: vec2<u32>) -> f32 {
  return f32(i32(a.y)) * 4294967296.0f + f32(a.x);
}

// Twice an integer that is less than one from the truth, moved to the side of its remainder.
fn with_remainder(digits: vec2<u32>, rest: vec2<u32>) -> vec2<u32> {
  let side = select(i32((rest.x | rest.y) != 0u), -1, is_negative64(rest));
  return add64(add64(digits, digits), extend64(side));
}

// Long division, by 18 bits that are estimated in float. `state` is the quotient and the remainder.
fn division_step(state: vec4<u32>, divisor: vec2<u32>, reciprocal: f32) -> vec4<u32> {
  let digit = extend64(i32(round(rough_float(state.zw) * reciprocal)));
  let rest = subtract64(shift_left64(state.zw, 18u), multiply64(digit, divisor));
  return vec4(add64(shift_left64(state.xy, 18u), digit), rest);
}

fn double_divide(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
  let x = scaled_up(double_parts(a), 11u);
  let y = scaled_up(double_parts(b), 11u);
  let reciprocal = 262144.0f / max(rough_float(y.digits), 1.0f);
  var state = division_step(vec4(0u, 0u, x.digits), y.digits, reciprocal);
  state = division_step(division_step(state, y.digits, reciprocal), y.digits, reciprocal);
  let quotient = Scaled(with_remainder(state.xy, state.zw), x.scale - y.scale - 55);
  let huge = (double_class(a) >= DOUBLE_INFINITY.y) | (double_class(b) == 0u);
  let tiny = (double_class(b) >= DOUBLE_INFINITY.y) | (double_class(a) == 0u);
  let extreme = double_copysign(select(vec2(0u), DOUBLE_INFINITY, huge), a ^ b);
  let result = select(double_rounded(a.y ^ b.y, quotient), extreme, huge | tiny);
  return select(result, DOUBLE_NAN, (huge & tiny) | double_is_nan(a) | double_is_nan(b));
}

// A step of Newton's method, which gives a root `more` bits. The square may wrap.
fn longer_root(root: vec2<u32>, square: vec2<u32>, more: u32) -> vec2<u32> {
  let rest = rough_float(subtract64(square, multiply64(root, root)));
  let change = rest * f32(1u << (more - 1u)) / max(rough_float(root), 1.0f);
  return add64(shift_left64(root, more), extend64(i32(round(change))));
}

fn double_sqrt(a: vec2<u32>) -> vec2<u32> {
  let x = scaled_up(double_parts(a), 11u);
  let square = shift_left64(x.digits, 8u + u32(x.scale & 1));
  var root = longer_root(vec2(u32(sqrt(rough_float(square))), 0u), square, 8u);
  root = longer_root(root, shift_left64(square, 16u), 16u);
  let rest = subtract64(shift_left64(square, 48u), multiply64(root, root));
  let result = double_rounded(0u, Scaled(with_remainder(root, rest), (x.scale >> 1u) - 29));
  let positive = select(result, a, double_class(a) >= DOUBLE_INFINITY.y);
  return select(select(positive, DOUBLE_NAN, a.y >= SIGN), a, double_class(a) == 0u);
}

fn double_is_ordered(a: vec2<u32>, b: vec2<u32>) -> bool {
  return max(double_class(a), double_class(b)) <= DOUBLE_INFINITY.y;
}

fn double_equal(a: vec2<u32>, b: vec2<u32>) -> bool {
  return (equal64(a, b) & !double_is_nan(a)) | (double_class(a | b) == 0u);
}

// An integer that orders as the double does, with the negative zero just below the positive one.
fn double_rank(a: vec2<u32>) -> vec2<u32> {
  return select(double_negate(a), ~a, a.y >= SIGN);
}

fn double_less(a: vec2<u32>, b: vec2<u32>) -> bool {
  let before = less_u64(double_rank(a), double_rank(b));
  return before & double_is_ordered(a, b) & (double_class(a | b) != 0u);
}

fn double_at_most(a: vec2<u32>, b: vec2<u32>) -> bool {
  return double_is_ordered(a, b) & !double_less(b, a);
}

fn double_fmin(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
  let second = less_u64(double_rank(b), double_rank(a)) & !double_is_nan(b);
  return select(a, b, second | double_is_nan(a));
}

fn double_fmax(a: vec2<u32>, b: vec2<u32>) -> vec2<u32> {
  return double_negate(double_fmin(double_negate(a), double_negate(b)));
}

// The bits that hold the fraction of a double of 1 or more.
fn fraction_mask(a: vec2<u32>) -> vec2<u32> {
  return shift_right64(vec2(0xffffffffu, 0xfffffu), ((a.y >> 20u) & 0x7ffu) - 1023u);
}

// Adds to the magnitude's bits and drops the fraction. Below 1 the magnitude becomes `one` or zero.
fn double_whole(a: vec2<u32>, added: vec2<u32>, one: bool) -> vec2<u32> {
  let small = double_copysign(vec2(0u, select(0u, 0x3ff00000u, one)), a);
  return select(add64(a, added) & ~fraction_mask(a), small, double_class(a) < 0x3ff00000u);
}

fn double_trunc(a: vec2<u32>) -> vec2<u32> {
  return double_whole(a, vec2(0u), false);
}

fn double_floor(a: vec2<u32>) -> vec2<u32> {
  let away = (a.y >= SIGN) & (double_class(a) != 0u);
  return double_whole(a, select(vec2(0u), fraction_mask(a), away), away);
}

fn double_ceil(a: vec2<u32>) -> vec2<u32> {
  return double_negate(double_floor(double_negate(a)));
}

fn double_rint(a: vec2<u32>) -> vec2<u32> {
  let mask = fraction_mask(a);
  let odd = (mask.x != 0u) & any((a & add64(mask, vec2(1u, 0u))) != vec2(0u));
  let added = add64(shift_right64(mask, 1u), vec2(u32(odd), 0u));
  return double_whole(a, added, double_class(a) > 0x3fe00000u);
}

fn double_from_float(x: f32) -> vec2<u32> {
  let word = bitcast<u32>(x);
  let top = scaled_up(float_parts(x), 11u);
  let finite = top.digits + vec2(0u, u32(top.scale + 1074) << 20u);
  let other = select(DOUBLE_INFINITY, DOUBLE_NAN, is_nan_f32(x));
  let magnitude = select(finite, other, (word & ~SIGN) >= 0x7f800000u);
  return select(magnitude, vec2(0u), (word << 1u) == 0u) | vec2(0u, word & SIGN);
}

fn double_to_float(a: vec2<u32>) -> f32 {
  let rounded = bitcast<u32>(float_rounded(a.y, double_parts(a)));
  return bitcast<f32>(rounded | select(0u, 0x400000u, double_is_nan(a)));
}

fn double_from_uint(n: u32) -> vec2<u32> {
  let top = scaled_up(Scaled(vec2(n, 0u), 1074), 11u);
  return select(top.digits + vec2(0u, u32(top.scale) << 20u), vec2(0u), n == 0u);
}

fn double_from_int(n: i32) -> vec2<u32> {
  return double_from_uint(select(u32(n), 0u - u32(n), n < 0)) | vec2(0u, u32(n) & SIGN);
}

fn double_from_ulong(n: vec2<u32>) -> vec2<u32> {
  return double_rounded(0u, Scaled(n, 0));
}

fn double_from_long(n: vec2<u32>) -> vec2<u32> {
  return double_rounded(n.y, Scaled(magnitude64(n), 0));
}

// The integer part of the magnitude, or all ones if that does not fit.
fn double_integer_part(a: vec2<u32>) -> vec2<u32> {
  let x = double_parts(a);
  let whole = shift_right64(shift_left64(x.digits, 11u), u32(11 - x.scale));
  return select(whole, vec2(0xffffffffu), x.scale > 11);
}

fn double_to_uint(a: vec2<u32>) -> u32 {
  let whole = double_integer_part(a);
  return select(select(whole.x, 0xffffffffu, whole.y != 0u), 0u, (a.y >= SIGN) | double_is_nan(a));
}

fn double_to_int(a: vec2<u32>) -> i32 {
  let whole = double_to_uint(double_fabs(a));
  return i32(select(min(whole, ~SIGN), 0u - min(whole, SIGN), a.y >= SIGN));
}

fn double_to_ulong(a: vec2<u32>) -> vec2<u32> {
  return select(select(double_integer_part(a), vec2(0u), a.y >= SIGN), vec2(0u, SIGN), double_is_nan(a));
}

fn double_to_long(a: vec2<u32>) -> vec2<u32> {
  let whole = double_integer_part(a);
  let negative = (a.y >= SIGN) | double_is_nan(a);
  let limit = select(vec2(0xffffffffu, ~SIGN), vec2(0u, SIGN), negative);
  return select(negate_if64(whole, negative), limit, whole.y >= SIGN);
}

// For an adapter whose own `fma` may round twice. With a zero or a value that is not finite, it does not.
fn float_fma(a: f32, b: f32, c: f32) -> f32 {
  let x = float_parts(a);
  let y = float_parts(b);
  let p = scaled_up(Scaled(whole_product(x.digits.x, y.digits.x), x.scale + y.scale), 2u);
  let q = scaled_up(float_parts(c), 2u);
  let words = bitcast<vec3<u32>>(vec3(a, b, c));
  let sizes = words & vec3(~SIGN);
  let swap = (sizes.z != 0u) & select((p.scale < q.scale), less_u64(p.digits, q.digits), p.scale == q.scale);
  let large = Scaled(select(p.digits, q.digits, swap), select(p.scale, q.scale, swap));
  let small = Scaled(select(q.digits, p.digits, swap), select(q.scale, p.scale, swap));
  let sum = scaled_sum(large, small, (words.x ^ words.y ^ words.z) >= SIGN);
  let sign = select(select(words.x ^ words.y, words.z, swap), 0u, (sum.digits.x | sum.digits.y) == 0u);
  let usual = select(float_rounded(sign, sum), c, sizes.z >= 0x7f800000u);
  let adds_zero = (min(sizes.x, sizes.y) == 0u) & (sizes.z != 0u);
  let unusual = select(a * b + c, c, adds_zero & (max(sizes.x, sizes.y) < 0x7f800000u));
  return select(usual, unusual, any(sizes.xy - vec2(1u) >= vec2(0x7f7fffffu)));
}
