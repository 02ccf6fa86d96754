// The values of a job on floats. whole.wgsl has the same names for integers.
alias Value = f32;

fn coefficient() -> f32 { return bitcast<f32>(job.words[0].x); }
fn is_zero(a: f32) -> bool { return (bits(a) << 1u) == 0u; }
fn is_tiny(a: f32) -> bool { return exponent_of(a) == -127; }
fn key_of(a: f32) -> u32 { return select(SIGN + bits(a), 0u - bits(a), has_sign(a)); }
fn are_ordered(a: f32, b: f32) -> bool { return !is_nan(a) && !is_nan(b); }
fn same(a: f32, b: f32) -> bool { return are_ordered(a, b) && key_of(a) == key_of(b); }
fn below(a: f32, b: f32) -> bool { return are_ordered(a, b) && key_of(a) < key_of(b); }
fn plus(a: f32, b: f32) -> f32 { return a + b; }
fn negated(a: f32) -> f32 { return of_bits(bits(a) ^ SIGN); }
fn times(a: f32, b: f32) -> f32 { return a * b; }
fn size_of(a: f32) -> f32 { return bitcast<f32>(bits(a) & ~SIGN); }
fn sign_of(a: f32) -> f32 { return select(select(with_sign(1.0, a), 0.0, is_zero(a)), a, is_nan(a)); }

fn larger(a: f32, b: f32) -> f32 {
    return bitcast<f32>(select(bits(a), bits(b), is_nan(b) || below(a, b) || (same(a, b) && has_sign(a))));
}

fn smaller(a: f32, b: f32) -> f32 { return negated(larger(negated(a), negated(b))); }

// The rounded sum and its error (Knuth's two-sum).
fn exact_sum(a: f32, b: f32) -> vec2f {
    let sum = hold(a + b);
    let taken = hold(sum - a);
    return vec2f(sum, hold(a - hold(sum - taken)) + hold(b - taken));
}

// The first 12 digits, so that the product of two is exact. WGSL's fma need not be fused.
fn head_of(a: f32) -> f32 { return bitcast<f32>(bits(a) & 0xfffff000u); }

// The rounded product and its error (Dekker).
fn exact_product(a: f32, b: f32) -> vec2f {
    let rounded = hold(a * b);
    let heads = vec2f(head_of(a), head_of(b));
    let tails = vec2f(hold(a - heads.x), hold(b - heads.y));
    let most = hold(hold(heads.x * heads.y - rounded) + heads.x * tails.y);
    return vec2f(rounded, hold(most + tails.x * heads.y) + tails.x * tails.y);
}

// A sum is a float and its error. The third word names its run, and a new run starts afresh.
fn addend(a: f32) -> vec4u { return vec4u(bits(a), 0u, 0u, 0u); }

fn add_sums(a: vec4u, b: vec4u) -> vec4u {
    let sum = exact_sum(bitcast<f32>(a.x), bitcast<f32>(b.x));
    return select(b, vec4u(bits(sum.x), bits(sum.y + bitcast<f32>(a.y) + bitcast<f32>(b.y)), b.zw), a.z == b.z);
}

fn total(s: vec4u) -> f32 {
    let sum = bitcast<vec2f>(s.xy);
    return select(sum.x, sum.x + sum.y, is_finite(sum.x) && is_finite(sum.y));
}

// A product has 32 digits after the point, an exponent, a sign, and a bit each for having met 0 and an
// infinity. NaN sets both. So zeros are the empty one.
fn factor(a: f32) -> vec4u {
    let met = u32(is_tiny(a) || is_nan(a)) | (u32(!is_finite(a)) << 1u);
    return vec4u(bits(a) << 9u, bitcast<u32>(exponent_of(a)), bits(a) & SIGN, met);
}

fn multiply_products(a: vec4u, b: vec4u) -> vec4u {
    let both = multiply_wide(a.x, b.x);
    var digits = add_wide(add_wide(vec2u(a.x, 1u), vec2u(b.x, 0u)), vec2u(both.y + (both.x >> 31u), 0u));
    let carries = digits.y > 1u;
    digits = select(digits, shift_right(add_wide(digits, vec2u(digits.x & (digits.x >> 1u) & 1u, 0u)), 1u), carries);
    let e = clamp(bitcast<i32>(a.y) + bitcast<i32>(b.y) + i32(carries), -0x3fffffff, 0x3fffffff);
    return vec4u(digits.x, bitcast<u32>(e), a.z ^ b.z, a.w | b.w);
}

fn product(s: vec4u) -> f32 {
    var size = scaled(bitcast<f32>(0x3f800000u + round_off(s.x, 9u)), clamp(bitcast<i32>(s.y), -200, 200));
    if s.w != 0u { size = select(select(infinity(), 0.0, s.w == 1u), nan(), s.w == 3u); }
    return bitcast<f32>(bits(size) | s.z);
}

fn ranked(a: f32, index: u32, descending: bool, nan_first: bool) -> vec4u {
    let key = select(select(key_of(a), ~key_of(a), descending), select(~0u, 0u, nan_first), is_nan(a));
    return vec4u(key, 0u, index, bits(a));
}

fn unranked(s: vec4u, descending: bool) -> f32 { return bitcast<f32>(s.w); }
