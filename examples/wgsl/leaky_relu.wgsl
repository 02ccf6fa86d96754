// shade.leaky_relu. Each tensor begins some elements into its binding.
struct Values { out_first: u32, x_first: u32, count: u32, slope: f32 }

@group(0) @binding(0) var<storage, read_write> out: array<f32>;
@group(0) @binding(1) var<storage, read_write> x: array<f32>;
@group(0) @binding(2) var<uniform> values: Values;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) grid: vec3u) {
    for (var i = id.x; i < values.count; i += grid.x * 64u) {
        let element = x[values.x_first + i];
        out[values.out_first + i] = select(values.slope * element, element, element > 0.0);
    }
}
