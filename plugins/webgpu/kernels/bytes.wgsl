// Copies bytes between any offsets. Each work-item writes one word of the target.
struct Range { to: u32, origin: u32, count: u32 }

@group(0) @binding(0) var<storage, read_write> written: array<u32>;
@group(0) @binding(1) var<storage, read_write> source: array<u32>;
@group(0) @binding(2) var<uniform> range: Range;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let index = range.to / 4u + id.x;
    if index * 4u >= range.to + range.count { return; }
    var word = written[index];
    for (var byte = 0u; byte < 4u; byte++) {
        let done = index * 4u + byte - range.to;
        if done < range.count {
            let at = range.origin + done;
            word = (word & ~(0xffu << (byte * 8u))) | (((source[at / 4u] >> (at % 4u * 8u)) & 0xffu) << (byte * 8u));
        }
    }
    written[index] = word;
}
