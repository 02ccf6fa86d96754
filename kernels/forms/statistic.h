// The form of the statistical functions on a device. Its launcher defines STATISTIC_CALL, which reads the
// element `e`. VARIANT is the number of inputs, which follow the output among the buffers. A second output
// follows them. `numbers` has the two options, the seed, the offset, and the dtype of any second output.
// @provides statistic_form
// @depends axes real statistic_element draws_of carry_for_float32

ENTRY {
    const launch_values *v = VALUES;
    const place origin = ORIGIN;
#if BLOCK == 1
    const span mine = share_of(v->count, GROUP_ID, GROUP_COUNT);
    const int64_t stride = 1;
#else
    const span mine = {ITEM_ID, v->count};
    const int64_t stride = ITEM_COUNT;
#endif
    for (int64_t i = mine.begin; i < mine.end; i += stride) {
        const place at = locate(origin, v, 0, v->outer_axes, i);
        statistic_element operands, *e = &operands;
        for (int input = 0; input < VARIANT; input++)
            e->in[input] = AT(real, at, 1 + input);
        e->option[0] = (int32_t)v->numbers[0];
        e->option[1] = (int32_t)v->numbers[1];
        e->second = 0;
        e->stream = draws_of((uint64_t)v->numbers[2], (uint64_t)v->numbers[3] + (uint64_t)i);
        double result = STATISTIC_CALL;
        if (DTYPE == DTYPE_FLOAT32 && v->numbers[4] == DTYPE_INT64)
            carry_for_float32(&result, &e->second);
        AT(real, at, 0) = (real)result;
        if (v->numbers[4] == DTYPE_INT64)
            AT(int64_t, at, 1 + VARIANT) = (int64_t)e->second;
        else if (v->numbers[4] == DTYPE)
            AT(real, at, 1 + VARIANT) = (real)e->second;
    }
}
