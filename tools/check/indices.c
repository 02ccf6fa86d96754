// Draws the inputs that hold indices: within the range that the case's shapes allow, or with one beyond it.
#include "case.h"

#include <opreg/kit/element.h>

enum { FEW_INDICES = 3 };

typedef enum spread { SPREAD_ANY, SPREAD_FEW, SPREAD_RISING, SPREAD_END } spread;

bool check_holds_indices(const opreg_param *param) {
    return OPREG_HAS(opreg_param, param, index_range) && param->index_range;
}

static void set_index(const opreg_tensor *indices, int64_t position, int64_t index) {
    opreg_element_set(indices->dtype, indices->memory, position, opreg_scalar_int(index));
}

/// Half the time any, so that a benchmark's are too. Otherwise many repeats of a few, or in order.
static void fill(check_case *c, const opreg_tensor *indices, int64_t least, int64_t most) {
    const int64_t count = opreg_tensor_count(indices), choices = most - least + 1;
    const bool any = c->group->sizes == SIZES_EVEN || check_one_in(&c->random, 2);
    const spread how = any ? SPREAD_ANY : (spread)(1 + check_below(&c->random, SPREAD_END - 1));
    const int64_t few[FEW_INDICES] = {0, choices - 1, check_below(&c->random, choices)};
    for (int64_t i = 0; i < count; i++) {
        const int64_t place = how == SPREAD_ANY   ? check_below(&c->random, choices)
                              : how == SPREAD_FEW ? few[check_below(&c->random, FEW_INDICES)]
                                                  : i * choices / count;
        set_index(indices, i, least + place);
    }
}

/// Just beyond either end; the dtype's extremes; and one that is in range once it is cut to 32 bits.
static int64_t draw_stray(const check_case *c, opreg_dtype dtype, int64_t least, int64_t most) {
    const bool wide = dtype == OPREG_INT64;
    const int64_t strays[] = {most + 1, least - 1, wide ? INT64_MAX : INT32_MAX,
                              wide ? INT64_C(1) << 32 : most + 2, wide ? INT64_MIN : INT32_MIN};
    return strays[c->index % OPREG_COUNT(strays)];
}

bool check_fill_indices(opreg_context *ctx, check_case *c) {
    // An end that is left open is taken to be here, so that a stray index lies beyond it in either dtype.
    const int64_t far = INT32_MAX - 2;
    bool wants_stray = c->group->values == VALUES_STRAY;
    for (const check_slot *slot = c->inputs.slots; slot < c->inputs.slots + c->inputs.slot_count; slot++) {
        if (!check_holds_indices(slot->param))
            continue;
        int64_t range[2];
        if (opreg_op_index_range(ctx, c->key.op, c->inputs.values, c->inputs.count, slot->value, range) !=
            OPREG_OK)
            return false;
        const int64_t least = range[0] < -far ? -far : range[0], most = range[1] > far ? far : range[1];
        const int64_t count = opreg_tensor_count(slot->tensor);
        check_give_memory(c->arena, slot->tensor);
        if (least <= most)
            fill(c, slot->tensor, least, most);
        if (wants_stray && count > 0) {
            set_index(slot->tensor, check_one_in(&c->random, 3) ? count - 1 : check_below(&c->random, count),
                      draw_stray(c, slot->tensor->dtype, least, most));
            wants_stray = false;
        }
    }
    return !wants_stray;
}
