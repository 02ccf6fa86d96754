// norm.rms in CUDA. `out` may be `x`.
extern "C" __global__ void rms(const float *x, float *out, long long rows, long long length, float epsilon) {
    __shared__ float parts[128];
    const unsigned item = threadIdx.x;
    for (long long row = blockIdx.x; row < rows; row += gridDim.x) {
        const long long first = row * length, end = first + length;
        float squares = 0, excess = 0; // Kahan's summation, so that the error does not grow with the row.
        for (long long i = first + item; i < end; i += blockDim.x) {
            const float term = x[i] * x[i] - excess, next = squares + term;
            excess = isfinite(next) ? (next - squares) - term : 0;
            squares = next;
        }
        parts[item] = squares;
        __syncthreads();
        for (unsigned apart = blockDim.x / 2; apart > 0; apart /= 2) {
            if (item < apart)
                parts[item] += parts[item + apart];
            __syncthreads();
        }
        const float root = sqrt(parts[0] / (float)length + epsilon);
        __syncthreads(); // All have read the sum before the next row replaces it.
        for (long long i = first + item; i < end; i += blockDim.x)
            out[i] = x[i] / root;
    }
}
