// Adds the product of the off-rank block on the CPU, in the rows that it has entries in.
//
// It is included once for each real type, with REAL as that type and BORDER as the name of the function.

static void BORDER(const matrix *m, const REAL *ghosts, opreg_scalar alpha, REAL *out) {
    const REAL *values = opreg_tensor_data(&m->off.parts[OPREG_CSR_VALUES]);
    const int32_t *columns = opreg_tensor_data(&m->off.parts[OPREG_CSR_COLUMNS]),
                  *starts = opreg_tensor_data(&m->off.parts[OPREG_CSR_STARTS]),
                  *rows = opreg_tensor_data(&m->border);
    const bool is_complex = opreg_dtype_in(m->off.parts[0].dtype, OPREG_DTYPES_COMPLEX);
    for (int64_t i = 0; i < m->plan->border_rows; i++) {
        const int64_t row = rows[i];
        double real = 0, imag = 0;
        if (!is_complex) {
            for (int64_t k = starts[row]; k < starts[row + 1]; k++)
                real += (double)values[k] * ghosts[columns[k]];
            out[row] = (REAL)(out[row] + alpha.real * real);
            continue;
        }
        for (int64_t k = starts[row]; k < starts[row + 1]; k++) {
            const REAL *value = values + 2 * k, *ghost = ghosts + 2 * (int64_t)columns[k];
            real += (double)value[0] * ghost[0] - (double)value[1] * ghost[1];
            imag += (double)value[0] * ghost[1] + (double)value[1] * ghost[0];
        }
        // A real alpha scales each part alone, so an infinite part makes no NaN.
        REAL *sum = out + 2 * row;
        sum[0] = (REAL)(sum[0] + (alpha.real * real - (alpha.imag == 0 ? 0 : alpha.imag * imag)));
        sum[1] = (REAL)(sum[1] + (alpha.real * imag + (alpha.imag == 0 ? 0 : alpha.imag * real)));
    }
}

#undef REAL
#undef BORDER
