// What every job is told, and where its operands' elements lie. A place is a vec4i, with an offset in
// elements for each of the first four operands.
struct Axis { strides: vec4i, size: u32 }

struct Job {
    origins: array<vec4i, 2>,
    words: array<vec4u, 2>,
    outer: u32,
    rank: u32,
    lines: u32,
    length: u32,
    parts: u32,
    lines_first: u32,
    zero: u32,
    unused: u32,
    axes: array<Axis, 20>,
}

const GROUP = 64u;

fn walk(index: u32, first: u32, end: u32) -> vec4i {
    var place = vec4i();
    var rest = index;
    for (var axis = end - 1u; axis > first; axis--) {
        let size = job.axes[axis].size;
        let above = rest / size;
        place += job.axes[axis].strides * i32(rest - above * size);
        rest = above;
    }
    return place + job.axes[first].strides * i32(rest);
}

fn outer(index: u32) -> vec4i { return walk(index, 0u, job.outer); }
fn inner(index: u32) -> vec4i { return walk(index, job.outer, job.rank); }
