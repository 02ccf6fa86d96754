// norm.rms in OpenCL C. A tensor is a buffer and an offset in bytes. `out` may be `x`.
__kernel void rms(__global const float *x, long x_offset, __global float *out, long out_offset, long rows,
                  long length, float epsilon) {
    __local float parts[128];
    const long item = get_local_id(0), block = get_local_size(0);
    x += x_offset / sizeof *x;
    out += out_offset / sizeof *out;
    for (long row = get_group_id(0); row < rows; row += get_num_groups(0)) {
        const long first = row * length, end = first + length;
        float squares = 0, excess = 0; // Kahan's summation, so that the error does not grow with the row.
        for (long i = first + item; i < end; i += block) {
            const float term = x[i] * x[i] - excess, next = squares + term;
            excess = isfinite(next) ? (next - squares) - term : 0;
            squares = next;
        }
        parts[item] = squares;
        barrier(CLK_LOCAL_MEM_FENCE);
        for (long apart = block / 2; apart > 0; apart /= 2) {
            if (item < apart)
                parts[item] += parts[item + apart];
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        const float root = sqrt(parts[0] / (float)length + epsilon);
        barrier(CLK_LOCAL_MEM_FENCE); // All have read the sum before the next row replaces it.
        for (long i = first + item; i < end; i += block)
            out[i] = x[i] / root;
    }
}
