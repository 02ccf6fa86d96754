// Calls `each` for every part of every line.
@compute @workgroup_size(GROUP)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) grid: vec3u) {
    let item = id.y * grid.x * GROUP + id.x;
    if item >= job.lines * job.parts { return; }
    var split = vec2u(item, 0u);
    if job.parts > 1u {
        let divisor = select(job.parts, job.lines, job.lines_first != 0u);
        let slow = item / divisor;
        split = vec2u(slow, item - slow * divisor);
        split = select(split, split.yx, job.lines_first != 0u);
    }
    each(outer(split.x), split.y);
}
