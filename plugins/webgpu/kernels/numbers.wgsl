// The bits of numbers, and conversions. Bool and every integer are a vec2u of 64 bits, low word first.
//
// WGSL lets a compiler reorder arithmetic, and assume that there is no NaN, infinity or negative zero. So
// those are told by their bits, and `hold` hides a value from the compiler.
const SIGN = 0x80000000u;
const INFINITE = 0x7f800000u;

fn bits(x: f32) -> u32 { return bitcast<u32>(x); }
fn of_bits(word: u32) -> f32 { return bitcast<f32>(word ^ job.zero); }
fn hold(x: f32) -> f32 { return of_bits(bits(x)); }
fn nan() -> f32 { return of_bits(0x7fc00000u); }
fn infinity() -> f32 { return of_bits(INFINITE); }
fn is_nan(x: f32) -> bool { return (bits(x) & ~SIGN) > INFINITE; }
fn is_infinite(x: f32) -> bool { return (bits(x) & ~SIGN) == INFINITE; }
fn is_finite(x: f32) -> bool { return (bits(x) & ~SIGN) < INFINITE; }
fn has_sign(x: f32) -> bool { return bits(x) >= SIGN; }
fn with_sign(x: f32, like: f32) -> f32 { return of_bits((bits(x) & ~SIGN) | (bits(like) & SIGN)); }
fn exponent_of(x: f32) -> i32 { return i32((bits(x) >> 23u) & 0xffu) - 127; }
// Of a normal number, as 24 bits.
fn digits_of(x: f32) -> u32 { return (bits(x) & 0x7fffffu) | 0x800000u; }
// For n from -126 to 127.
fn two_to(n: i32) -> f32 { return bitcast<f32>(u32(n + 127) << 23u); }
// For n from -252 to 254.
fn scaled(x: f32, n: i32) -> f32 { return hold(x * two_to(n >> 1u)) * two_to(n - (n >> 1u)); }

fn truth(holds: bool) -> vec2u { return vec2u(u32(holds), 0u); }
fn whole_of_i32(x: i32) -> vec2u { return bitcast<vec2u>(vec2i(x, x >> 31u)); }
fn add_wide(a: vec2u, b: vec2u) -> vec2u { return a + b + vec2u(0u, u32(a.x + b.x < a.x)); }
fn negate_wide(a: vec2u) -> vec2u { return add_wide(~a, vec2u(1u, 0u)); }
fn below_wide(a: vec2u, b: vec2u) -> bool { return a.y < b.y || (a.y == b.y && a.x < b.x); }

fn multiply_wide(a: u32, b: u32) -> vec2u {
    let parts = vec4u(a & 0xffffu, a >> 16u, a & 0xffffu, a >> 16u) * vec4u(vec2u(b & 0xffffu), vec2u(b >> 16u));
    let middle = parts.y + (parts.x >> 16u);
    return vec2u(a * b, parts.w + (middle >> 16u) + ((parts.z + (middle & 0xffffu)) >> 16u));
}

// Both take any count, and give 0 from 64 on.
fn shift_left(a: vec2u, n: u32) -> vec2u {
    let moved = vec2u(a.x << (n & 31u), (a.y << (n & 31u)) | ((a.x >> 1u) >> (~n & 31u)));
    return select(select(moved, vec2u(0u, moved.x), n >= 32u), vec2u(), n >= 64u);
}

fn shift_right(a: vec2u, n: u32) -> vec2u {
    let moved = vec2u((a.x >> (n & 31u)) | ((a.y << 1u) << (~n & 31u)), a.y >> (n & 31u));
    return select(select(moved, vec2u(moved.y, 0u), n >= 32u), vec2u(), n >= 64u);
}

// Drops the last n bits, for n from 1 to 31, and rounds to nearest even.
fn round_off(word: u32, n: u32) -> u32 {
    return (word >> n) + u32((word << (32u - n)) > SIGN - ((word >> n) & 1u));
}

fn real_of_whole(a: vec2u, is_signed: bool) -> f32 {
    let negative = is_signed && a.y >= SIGN;
    let size = select(a, negate_wide(a), negative);
    if all(size == vec2u()) { return 0.0; }
    let top = select(firstLeadingBit(size.x), 32u + firstLeadingBit(size.y), size.y != 0u);
    let digits = shift_left(size, 63u - top);
    let word = ((top + 126u) << 23u) + round_off(digits.y | u32(digits.x != 0u), 8u);
    return bitcast<f32>(word | select(0u, SIGN, negative));
}

fn whole_of_real(x: f32, width: u32, is_signed: bool) -> vec2u {
    let e = exponent_of(x);
    if is_nan(x) || e < 0 || (has_sign(x) && !is_signed) { return vec2u(); }
    let room = width - u32(is_signed);
    if u32(e) >= room {
        let highest = shift_right(~vec2u(), 64u - room);
        return select(highest, ~highest, has_sign(x));
    }
    let size = shift_right(vec2u(0u, digits_of(x) << 8u), 63u - u32(e));
    return select(size, negate_wide(size), has_sign(x));
}

// WGSL's own conversions of float16 may flush, and are undefined for what is not finite.
fn real_of_half(word: u32) -> f32 {
    let size = word & 0x7fffu;
    let normal = (size << 13u) + select(0x38000000u, 0x70000000u, size >= 0x7c00u);
    return bitcast<f32>(select(normal, bits(f32(size) * 0x1p-24f), size < 0x400u) | ((word & 0x8000u) << 16u));
}

fn half_of_real(x: f32) -> u32 {
    let e = exponent_of(x);
    let normal = min(round_off((bits(x) & ~SIGN) - 0x38000000u, 13u), 0x7c00u);
    let size = select(normal, round_off(digits_of(x), u32(clamp(-1 - e, 1, 31))), e < -14);
    return select(size, 0x7e00u, is_nan(x)) | ((bits(x) >> 16u) & 0x8000u);
}

// A ranked state has a key of 64 bits, an index that breaks ties, and a word for a float.
fn precedes(a: vec4u, b: vec4u) -> bool { return below_wide(a.xy, b.xy) || (all(a.xy == b.xy) && a.z < b.z); }
fn earlier(a: vec4u, b: vec4u) -> vec4u { return select(b, a, precedes(a, b)); }
fn add_counts(a: vec4u, b: vec4u) -> vec4u { return a + b; }

fn clipped(x: Value, low: Value, high: Value, has_low: bool, has_high: bool) -> Value {
    let raised = select(x, larger(x, low), has_low);
    return select(raised, smaller(raised, high), has_high);
}
