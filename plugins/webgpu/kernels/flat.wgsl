// Calls `each` for every place of a job that has one axis, such as contiguous operands merge into.
@compute @workgroup_size(GROUP)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) grid: vec3u) {
    let item = id.y * grid.x * GROUP + id.x;
    if item < job.lines { each(job.axes[0].strides * i32(item), 0u); }
}
