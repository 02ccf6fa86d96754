// Operand 0 = operand 3 + operand 1 times operand 2. A group computes a tile of 32 by 32 from slices in
// workgroup memory, and each of its work-items 4 by 4.
const TILE = 32u;
const DEPTH = 16u;

var<workgroup> lefts: array<vec4f, DEPTH * 8u>;
var<workgroup> rights: array<vec4f, DEPTH * 8u>;

// Four places along an axis. Those past its end repeat the last, and their results are dropped.
fn four(first: u32, size: u32) -> vec4i { return vec4i(min(first + vec4u(0, 1, 2, 3), vec4u(size - 1u))); }

@compute @workgroup_size(GROUP)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) grid: vec3u, @builtin(local_invocation_index) lane: u32) {
    let rows = job.axes[job.outer - 2u];
    let columns = job.axes[job.outer - 1u];
    let along = job.axes[job.outer].strides;
    let tiles = (vec2u(rows.size, columns.size) + TILE - 1u) / TILE;
    let tile = id.y * grid.x + id.x;
    let matrix = tile / (tiles.x * tiles.y);
    if matrix >= job.lines / (rows.size * columns.size) { return; }
    let p = walk(matrix, 0u, job.outer - 2u);
    let corner = vec2u(tile / tiles.y % tiles.x, tile % tiles.y) * TILE;
    let a = p[1] + four(corner.x + lane % 8u * 4u, rows.size) * rows.strides[1];
    let b = p[2] + four(corner.y + lane % 8u * 4u, columns.size) * columns.strides[2];

    var sums = mat4x4f();
    for (var first = 0u; first < job.length; first += DEPTH) {
        for (var slot = lane; slot < DEPTH * 8u; slot += GROUP) {
            let k = first + slot / 8u;
            if k < job.length {
                let i = a + i32(k) * along[1];
                let j = b + i32(k) * along[2];
                lefts[slot] = vec4f(get1(i.x), get1(i.y), get1(i.z), get1(i.w));
                rights[slot] = vec4f(get2(j.x), get2(j.y), get2(j.z), get2(j.w));
            }
        }
        workgroupBarrier();
        var slice = mat4x4f(); // Summed apart, which keeps the error of a long sum down.
        for (var k = 0u; k < min(DEPTH, job.length - first); k++) {
            let left = lefts[k * 8u + lane / 8u];
            let right = rights[k * 8u + lane % 8u];
            slice += mat4x4f(left.x * right, left.y * right, left.z * right, left.w * right);
        }
        sums += slice;
        workgroupBarrier();
    }
    for (var i = 0u; i < 16u; i++) {
        let at = corner + vec2u(lane / 8u, lane % 8u) * 4u + vec2u(i / 4u, i % 4u);
        if at.x < rows.size && at.y < columns.size {
            let q = p + i32(at.x) * rows.strides + i32(at.y) * columns.strides;
            put0(q[0], get3(q[3]) + sums[i / 4u][i % 4u]);
        }
    }
}
