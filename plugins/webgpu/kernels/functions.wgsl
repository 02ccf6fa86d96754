// Elementary functions in float32. WGSL's own are far less accurate than the declarations ask: its sine may
// be off by 2^-11. The polynomials are Taylor's, on arguments that are reduced first.
const PI = 3.14159265358979324;
const LN2 = 0.69314718055994531;
const LN2_HEAD = 0.693359375; // Nine digits, so that its multiples are exact.
const LN2_TAIL = LN2 - LN2_HEAD;

fn root_of(x: f32) -> f32 {
    if is_tiny(x) { return with_sign(0.0, x); }
    return select(select(x, hold(sqrt(x)), is_finite(x)), nan(), has_sign(x));
}

// e^(x + tail) is 2^y (1 + x) of the result.
fn split_exp(x: f32, tail: f32) -> vec2f {
    let near = clamp(x, -170.0, 170.0);
    let k = round(near * (1.0 / LN2));
    let r = hold(hold(near - k * LN2_HEAD) + hold(tail - k * LN2_TAIL));
    let rest = 1.0 / 24 + r * (1.0 / 120 + r * (1.0 / 720 + r * (1.0 / 5040 + r * (1.0 / 40320))));
    return vec2f(hold(r + r * r * (0.5 + r * (1.0 / 6 + r * rest))), k);
}

// 2^n e^(x + tail).
fn scaled_exp(x: f32, tail: f32, n: i32) -> f32 {
    let parts = split_exp(x, tail);
    return select(scaled(hold(1.0 + parts.x), i32(parts.y) + n), x, is_nan(x));
}

fn exp_of(x: f32) -> f32 { return scaled_exp(x, 0.0, 0); }

fn expm1_of(x: f32) -> f32 {
    if is_nan(x) || is_tiny(x) { return x; }
    let parts = split_exp(x, 0.0);
    let k = i32(parts.y);
    if abs(k) > 24 { return scaled(hold(1.0 + parts.x), k) - 1.0; }
    return hold(parts.x * two_to(k)) + hold(two_to(k) - 1.0);
}

// A positive normal number is 2^z m of the result, with m near 1, and log(m) is x + y, of which x has 12 digits.
fn split_log(a: f32) -> vec3f {
    let e = bitcast<i32>(bits(a) - 0x3f3504f3u) >> 23u;
    let f = hold(bitcast<f32>(bits(a) - (bitcast<u32>(e) << 23u)) - 1.0);
    let s = hold(f / (2.0 + f)); // log(m) = 2 atanh(s).
    let head = head_of(s);
    let left = hold(hold(f - 2.0 * head) - head * head_of(f)) - head * hold(f - head_of(f));
    let z = s * s;
    let series = s * z * (1.0 / 3 + z * (1.0 / 5 + z * (1.0 / 7 + z * (1.0 / 9 + z * (1.0 / 11)))));
    return vec3f(hold(2.0 * head), hold(2.0 * (left / (2.0 + f) + series)), f32(e));
}

fn log_or_special(x: f32, usual: f32) -> f32 {
    if is_tiny(x) { return -infinity(); }
    return select(select(x, usual, is_finite(x)), nan(), has_sign(x));
}

// The logarithm, and its error.
fn long_log(x: f32) -> vec2f {
    let parts = split_log(x);
    let heads = exact_sum(parts.z * LN2_HEAD, parts.x);
    return exact_sum(heads.x, hold(heads.y + parts.z * LN2_TAIL + parts.y));
}

fn log_of(x: f32) -> f32 { return log_or_special(x, long_log(x).x); }

fn log2_of(x: f32) -> f32 {
    let parts = split_log(x);
    return log_or_special(x, parts.z + hold(parts.x + parts.y) * (1.0 / LN2));
}

fn log10_of(x: f32) -> f32 { return log_of(x) * 0.43429448190325183; }

fn log1p_of(x: f32) -> f32 {
    let sum = exact_sum(1.0, x);
    if size_of(x) < 0x1p-25f && !is_nan(x) { return x; }
    let parts = long_log(sum.x);
    return log_or_special(sum.x, parts.x + hold(parts.y + sum.y / sum.x));
}

fn power(x: f32, y: f32) -> f32 {
    let size = size_of(x);
    if is_zero(y) || same(x, 1.0) || (same(size, 1.0) && is_infinite(y)) { return 1.0; }
    if !are_ordered(x, y) { return nan(); }
    let is_whole = is_infinite(y) || same(trunc(y), y);
    let is_odd = is_whole && size_of(y) < 0x1p24f && (i32(y) & 1) != 0;
    var result = select(0.0, infinity(), (size > 1.0) != has_sign(y));
    if is_finite(x) && !is_tiny(x) && is_finite(y) {
        if has_sign(x) && !is_whole { return nan(); }
        let logarithm = long_log(size);
        let exponent = exact_product(logarithm.x, y);
        result = scaled_exp(exponent.x, select(0.0, exponent.y + logarithm.y * y, size_of(exponent.x) < 170.0), 0);
    }
    return select(result, negated(result), has_sign(x) && is_odd);
}

// For an exponent that is the bits of a float and of its small remainder.
fn long_power(x: f32, exponent: vec2u) -> f32 {
    let y = bitcast<vec2f>(exponent);
    return power(x, y.x) * select(1.0 + y.y * log_of(x), 1.0, is_tiny(x) || !is_finite(x));
}

// |a| is y pi / 2 + x of the result, but for whole turns (Payne and Hanek).
fn quarter_turns(a: f32) -> vec2f {
    if size_of(a) < PI / 4 { return vec2f(size_of(a), 0.0); }
    var two_over_pi = array(0u, 0xa2f9836eu, 0x4e441529u, 0xfc2757d1u, 0xf534ddc0u, 0xdb629599u, 0x3c439041u, 0xfe5163abu);
    let first = u32(clamp(exponent_of(a) + 7, 0, 134));
    let i = first / 32u;
    let words = vec4u(two_over_pi[i], two_over_pi[i + 1u], two_over_pi[i + 2u], two_over_pi[i + 3u]);
    let window = (words.xyz << vec3u(first % 32u)) | ((words.yzw >> vec3u(1u)) >> vec3u(31u - first % 32u));
    let digits = digits_of(a);
    let turns = add_wide(multiply_wide(digits, window.y), vec2u(multiply_wide(digits, window.z).y, digits * window.x));
    let quarters = (turns.y + 0x20000000u) >> 30u;
    return vec2f(real_of_whole(turns - vec2u(0u, quarters << 30u), true) * (PI / 2 * 0x1p-62), f32(quarters));
}

// The sine and the cosine.
fn circle(x: f32) -> vec2f {
    if !is_finite(x) { return vec2f(nan()); }
    let parts = quarter_turns(x);
    let r = parts.x;
    let z = r * r;
    var point = vec2f(r + r * z * (-1.0 / 6 + z * (1.0 / 120 + z * (-1.0 / 5040 + z * (1.0 / 362880)))),
                      1.0 + z * (-0.5 + z * (1.0 / 24 + z * (-1.0 / 720 + z * (1.0 / 40320 + z * (-1.0 / 3628800))))));
    let quarters = u32(parts.y);
    point = select(point, vec2f(point.y, -point.x), (quarters & 1u) != 0u);
    point = select(point, -point, quarters >= 2u);
    return vec2f(select(point.x, negated(point.x), has_sign(x)), point.y);
}

fn sin_of(x: f32) -> f32 { return circle(x).x; }
fn cos_of(x: f32) -> f32 { return circle(x).y; }

fn tan_of(x: f32) -> f32 {
    let point = circle(x);
    return point.x / point.y;
}

// The smaller of two sizes over the larger. WGSL's division is inexact for a divisor beyond 2^126.
fn slope_of(a: f32, b: f32) -> f32 {
    let unit = select(1.0, 0.25, max(a, b) > 0x1p100f);
    return hold(min(a, b) * unit) / hold(max(a, b) * unit);
}

fn angle_of(y: f32, x: f32) -> f32 {
    if !are_ordered(x, y) { return nan(); }
    let slope = select(slope_of(size_of(x), size_of(y)), f32(!is_tiny(x)), same(size_of(x), size_of(y)) || (is_tiny(x) && is_tiny(y)));
    let is_steep = slope > 0.5;
    let t = select(slope, hold(slope - 1.0) / hold(slope + 1.0), is_steep);
    var series = 0.0;
    for (var n = 23.0; n > 1.0; n -= 2.0) { series = t * t * (1.0 / n - series); }
    var angle = hold(t - t * series) + select(0.0, PI / 4, is_steep);
    angle = select(angle, PI / 2 - hold(angle), below(size_of(x), size_of(y)));
    return with_sign(select(angle, PI - hold(angle), has_sign(x)), y);
}

fn other_side(x: f32) -> f32 { return root_of(hold(1.0 - x) * hold(1.0 + x)); }
fn atan_of(x: f32) -> f32 { return angle_of(x, hold(1.0)); }
fn asin_of(x: f32) -> f32 { return angle_of(x, other_side(x)); }
fn acos_of(x: f32) -> f32 { return angle_of(other_side(x), x); }

fn hypot_of(x: f32, y: f32) -> f32 {
    if is_infinite(x) || is_infinite(y) { return infinity(); }
    let longer = larger(size_of(x), size_of(y));
    let slope = slope_of(size_of(x), size_of(y));
    return select(longer * sqrt(1.0 + slope * slope), longer, is_tiny(longer) || is_nan(longer));
}

fn sinh_of(x: f32) -> f32 {
    if !below(size_of(x), 9.0) { return with_sign(scaled_exp(size_of(x), 0.0, -1), x); }
    let e = expm1_of(size_of(x));
    return with_sign(0.5 * (e + e / (e + 1.0)), x);
}

fn cosh_of(x: f32) -> f32 {
    let e = scaled_exp(size_of(x), 0.0, -1);
    return e + 0.25 / e;
}

fn tanh_of(x: f32) -> f32 {
    let e = expm1_of(2.0 * smaller(size_of(x), 10.0));
    return with_sign(e / (e + 2.0), x);
}

fn asinh_of(x: f32) -> f32 {
    let a = size_of(x);
    if !below(a, 4096.0) { return with_sign(log_of(a) + LN2, x); }
    return with_sign(log1p_of(a + a * a / (1.0 + sqrt(1.0 + a * a))), x);
}

fn acosh_of(x: f32) -> f32 {
    if below(x, 1.0) { return nan(); }
    let t = hold(x - 1.0);
    if !below(x, 4096.0) { return log_of(x) + LN2; }
    return log1p_of(t + root_of(t * hold(2.0 + t)));
}

fn atanh_of(x: f32) -> f32 {
    let a = size_of(x);
    return select(with_sign(0.5 * log1p_of(2.0 * a / hold(1.0 - a)), x), nan(), a > 1.0);
}

// For |x| below 1/2.
fn erf_series(x: f32) -> f32 {
    let z = x * x;
    let rest = 1.0 / 10 + z * (-1.0 / 42 + z * (1.0 / 216 + z * (-1.0 / 1320 + z * (1.0 / 9360))));
    return with_sign(1.12837916709551257 * (x + x * z * (-1.0 / 3 + z * rest)), x);
}

// For x from 1/2 on: the trapezoidal rule for its integral, with the term of the pole (Matta and Reichel, 1971).
fn erfc_tail(far: f32) -> f32 {
    const H = 2.0 / 3;
    const NEAR = vec3f(1, 4, 9) * (H * H);
    const FAR = vec3f(16, 25, 36) * (H * H);
    let x = smaller(far, 11.0);
    let square = exact_product(x, x);
    let sum = dot(exp(-FAR) / (FAR + square.x) + exp(-NEAR) / (NEAR + square.x), vec3f(1)) + 0.5 / square.x;
    let pole = select(0.0, 2.0 / expm1_of(2 * PI / H * x), x < PI / H);
    return hold(2 * H / PI * x * sum) * scaled_exp(-square.x, -square.y, 0) - pole;
}

fn erf_of(x: f32) -> f32 {
    if below(size_of(x), 0.5) { return erf_series(x); }
    return with_sign(1.0 - erfc_tail(size_of(x)), x);
}

fn erfc_of(x: f32) -> f32 {
    if below(size_of(x), 0.5) { return 1.0 - erf_series(x); }
    let tail = erfc_tail(size_of(x));
    return select(tail, 2.0 - tail, has_sign(x));
}

// e^u may be subnormal although the result is not, so its power of two comes last.
fn times_logistic(x: f32, u: f32) -> f32 {
    let parts = split_exp(-size_of(u), 0.0);
    let digits = select(hold(1.0 + parts.x), 0.0, size_of(u) > 170.0);
    let quotient = hold(x / (1.0 + scaled(digits, i32(parts.y))));
    return select(select(quotient, scaled(quotient * digits, i32(parts.y)), has_sign(u)), u, is_nan(u));
}

fn softplus_of(x: f32) -> f32 { return select(log1p_of(exp_of(x)), x, below(20.0, x)); }
fn tanh_gelu(x: f32) -> f32 { return times_logistic(x, 1.59576912160573071 * x * (1.0 + 0.044715 * x * x)); }

// C's fmod, which is exact: long division, eight bits at a time.
fn leftover(a: f32, b: f32) -> f32 {
    if !is_finite(a) || is_nan(b) || is_tiny(b) { return nan(); }
    if below(size_of(a), size_of(b)) { return a; }
    var rest = digits_of(a) % digits_of(b);
    for (var left = exponent_of(a) - exponent_of(b); left > 0; left -= 8) {
        rest = (rest << u32(min(left, 8))) % digits_of(b);
    }
    return with_sign(scaled(f32(rest), exponent_of(b) - 23), a);
}

fn floor_remainder(a: f32, b: f32) -> f32 {
    let rest = leftover(a, b);
    return select(select(rest, rest + b, has_sign(rest) != has_sign(b)), with_sign(0.0, b), is_zero(rest));
}

fn floor_quotient(a: f32, b: f32) -> f32 {
    if is_tiny(b) { return a / b; }
    let rest = leftover(a, b);
    let whole = round(hold(a - rest) / b) - f32(!is_zero(rest) && has_sign(rest) != has_sign(b));
    return select(whole, of_bits((bits(a) ^ bits(b)) & SIGN), is_zero(whole));
}
