// The values of a job on bool or integers. real.wgsl has the same names for floats.
alias Value = vec2u;

fn coefficient() -> Value { return job.words[0].xy; }
fn is_zero(a: Value) -> bool { return all(a == Value()); }
fn is_negative(a: Value) -> bool { return SIGNED && a.y >= SIGN; }
fn sign_bits(a: Value) -> Value { return select(Value(), ~Value(), is_negative(a)); }
fn key_of(a: Value) -> Value { return a ^ vec2u(0u, select(0u, SIGN, SIGNED)); }
fn same(a: Value, b: Value) -> bool { return all(a == b); }
fn below(a: Value, b: Value) -> bool { return below_wide(key_of(a), key_of(b)); }
fn larger(a: Value, b: Value) -> Value { return select(a, b, below(a, b)); }
fn smaller(a: Value, b: Value) -> Value { return select(a, b, below(b, a)); }
fn plus(a: Value, b: Value) -> Value { return add_wide(a, b); }
fn negated(a: Value) -> Value { return negate_wide(a); }
fn times(a: Value, b: Value) -> Value { return multiply_wide(a.x, b.x) + vec2u(0u, a.x * b.y + a.y * b.x); }
fn size_of(a: Value) -> Value { return select(a, negated(a), is_negative(a)); }
fn sign_of(a: Value) -> Value { return sign_bits(a) | truth(!is_zero(a)); }
fn shift_count(a: Value) -> u32 { return select(64u, a.x, a.y == 0u && a.x < WIDTH); }

// The quotient and the remainder of two sizes.
fn divide_sizes(a: Value, b: Value) -> vec4u {
    if WIDTH <= 32u || (a.y | b.y) == 0u { return vec4u(a.x / b.x, 0u, a.x % b.x, 0u); }
    var quotient = a;
    var rest = Value();
    for (var i = 0; i < 64; i++) {
        rest = shift_left(rest, 1u) | vec2u(quotient.y >> 31u, 0u);
        quotient = shift_left(quotient, 1u);
        if !below_wide(rest, b) {
            rest = plus(rest, negated(b));
            quotient.x |= 1u;
        }
    }
    return vec4u(quotient, rest);
}

fn floor_quotient(a: Value, b: Value) -> Value {
    if is_zero(b) { return b; }
    let parts = divide_sizes(size_of(a), size_of(b));
    return select(parts.xy, negated(plus(parts.xy, truth(!is_zero(parts.zw)))), is_negative(a) != is_negative(b));
}

fn floor_remainder(a: Value, b: Value) -> Value {
    return select(plus(a, negated(times(floor_quotient(a, b), b))), b, is_zero(b));
}

fn power(a: Value, b: Value) -> Value {
    var result = truth(!is_negative(b) || same(size_of(a), truth(true)));
    var square = a;
    for (var rest = b; !is_zero(rest); rest = shift_right(rest, 1u)) {
        result = select(result, times(result, square), (rest.x & 1u) != 0u);
        square = times(square, square);
    }
    return result;
}

// The third word of a sum names its run, and a new run starts afresh.
fn addend(a: Value) -> vec4u { return vec4u(a, 0u, 0u); }
fn add_sums(a: vec4u, b: vec4u) -> vec4u { return select(b, vec4u(plus(a.xy, b.xy), b.zw), a.z == b.z); }
fn total(s: vec4u) -> Value { return s.xy; }

// A product is held less 1, so that zeros are the empty one.
fn factor(a: Value) -> vec4u { return addend(plus(a, ~Value())); }
fn product(s: vec4u) -> Value { return plus(s.xy, truth(true)); }
fn multiply_products(a: vec4u, b: vec4u) -> vec4u { return factor(times(product(a), product(b))); }

fn ranked(a: Value, index: u32, descending: bool, nan_first: bool) -> vec4u {
    return vec4u(select(key_of(a), ~key_of(a), descending), index, 0u);
}

fn unranked(s: vec4u, descending: bool) -> Value { return key_of(select(s.xy, ~s.xy, descending)); }
