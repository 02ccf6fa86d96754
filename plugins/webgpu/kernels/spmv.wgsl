// Operand 0 = alpha a x + beta operand 1, with a work-item for each row. Operands 2 to 5 are a's starts,
// values and columns, and x. The blocks of entries that lie within one row are summed first, into operand
// 6, so a long row is shared out.
const BLOCK = 1024u;

fn entry(i: u32) -> f32 { return get3(i32(i)) * get5(i32(get4(i32(i)).x) * bitcast<i32>(job.words[0].z)); }

fn sum_block(block: u32) {
    let first = block * BLOCK;
    var low = 0u; // The search ends with the first row that starts after the block does.
    var high = job.words[0].w;
    while low < high {
        let middle = (low + high) / 2u;
        if get2(i32(middle)).x <= first { low = middle + 1u; } else { high = middle; }
    }
    if get2(i32(low)).x < first + BLOCK { return; }
    var sum = vec4u();
    for (var i = first; i < first + BLOCK; i++) { sum = add_sums(sum, addend(entry(i))); }
    put0(i32(block), total(sum));
}

fn multiply_row(p: vec4i) {
    let end = get2(p[2] + 1).x;
    var sum = vec4u();
    for (var i = get2(p[2]).x; i < end; i++) {
        if i % BLOCK == 0u && i + BLOCK <= end {
            sum = add_sums(sum, addend(get6(i32(i / BLOCK))));
            i += BLOCK - 1u;
        } else {
            sum = add_sums(sum, addend(entry(i)));
        }
    }
    let scaled_sum = coefficient() * total(sum);
    put0(p[0], select(scaled_sum, scaled_sum + bitcast<f32>(job.words[0].y) * get1(p[1]), HAS1));
}
