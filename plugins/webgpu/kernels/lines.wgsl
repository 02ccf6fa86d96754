// Calls `line` with a work-group for each line. Operand 1 is x, 2 the weight and 3 the bias.
var<workgroup> shares: array<f32, GROUP>;

@compute @workgroup_size(GROUP)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) grid: vec3u, @builtin(local_invocation_index) lane: u32) {
    let index = id.y * grid.x + id.x;
    if index < job.lines { line(outer(index), lane); }
}

// The sum, or the largest, of the group's values.
fn of_group(value: f32, lane: u32, adds: bool) -> f32 {
    shares[lane] = value;
    for (var distance = GROUP / 2u; distance > 0u; distance /= 2u) {
        workgroupBarrier();
        if lane < distance {
            let pair = vec2f(shares[lane], shares[lane + distance]);
            shares[lane] = select(larger(pair.x, pair.y), pair.x + pair.y, adds);
        }
    }
    workgroupBarrier();
    let result = shares[0];
    workgroupBarrier();
    return result;
}

// An element of x, converted to the output's dtype.
fn element(p: vec4i, i: u32) -> f32 {
    let x = get1(p[1] + inner(i)[1]);
    return select(x, real_of_half(half_of_real(x)), WIDTH0 < WIDTH);
}

fn largest(p: vec4i, lane: u32, by_size: bool) -> f32 {
    var most = -infinity();
    for (var i = lane; i < job.length; i += GROUP) {
        let x = element(p, i);
        most = larger(most, select(x, size_of(x), by_size));
    }
    return of_group(most, lane, false);
}

fn softmax(p: vec4i, lane: u32, logarithm: bool) {
    let most = largest(p, lane, false);
    var sum = vec4u();
    for (var i = lane; i < job.length; i += GROUP) { sum = add_sums(sum, addend(exp_of(element(p, i) - most))); }
    let whole = of_group(total(sum), lane, true);
    let shift = log_of(whole);
    for (var i = lane; i < job.length; i += GROUP) {
        let x = hold(element(p, i) - most);
        put0(p[0] + inner(i)[0], select(exp_of(x) / whole, x - shift, logarithm));
    }
}

fn centred(p: vec4i, i: u32, unit: f32, mean: vec2f) -> f32 {
    return hold(hold(hold(element(p, i) * unit) - mean.x) - mean.y);
}

fn mean_of(p: vec4i, lane: u32, unit: f32, mean: vec2f, squares: bool) -> f32 {
    var sum = vec4u();
    for (var i = lane; i < job.length; i += GROUP) {
        let x = centred(p, i, unit, mean);
        sum = add_sums(sum, addend(select(x, x * x, squares)));
    }
    return of_group(total(sum), lane, true) / f32(job.length);
}

// The line is scaled by a power of two, so that no square overflows. The second mean is the error of the
// first, which matters where the mean dwarfs the spread.
fn normalise(p: vec4i, lane: u32, centres: bool) {
    let root = coefficient(); // Of epsilon.
    let unit = two_to(-clamp(exponent_of(larger(largest(p, lane, true), root)), -126, 126));
    var mean = vec2f();
    if centres {
        mean.x = mean_of(p, lane, unit, mean, false);
        mean.y = mean_of(p, lane, unit, mean, false);
    }
    let lift = hold(root * unit);
    // An epsilon that underflows beside a huge and constant line must still keep 0 / 0 away.
    let deviation = root_of(mean_of(p, lane, unit, mean, true) + max(lift * lift, select(0x1p-126f, 0.0, is_zero(root))));
    for (var i = lane; i < job.length; i += GROUP) {
        let q = p + inner(i);
        put0(q[0], hold(centred(p, i, unit, mean) / deviation) * select(1.0, get2(q[2]), HAS2) + get3(q[3]));
    }
}
