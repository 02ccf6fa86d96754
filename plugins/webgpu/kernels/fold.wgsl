// Joins the terms of one part of a line, by a rule's `term`, `join` and `finish`. A state is a vec4u, and
// zeros are that of no terms. A scan starts from the state of the parts before, in operand 3, and finishes
// every step.
fn each(p: vec4i, part: u32) {
    let part_step = job.words[0].x;
    let term_step = job.words[0].y;
    let first_index = job.words[0].z;
    let runs = job.words[0].w != 0u;
    let end = select(job.length, min(job.length, (part + 1u) * part_step), part_step > 1u);
    var started = HAS3 && part > 0u;
    var state = vec4u();
    if started { state = get3(p[3] + i32(part) - 1); }
    for (var i = part * part_step; i < end; i += term_step) {
        let q = p + inner(i);
        let next = term(p, q, first_index + i);
        state = select(next, join(state, next), started);
        started = true;
        if runs { finish(q[0], state); }
    }
    if !runs { finish(p[0] + i32(part), state); }
}
