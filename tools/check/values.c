// Fills a case's inputs with values whose right result no order of summation changes.
#include "case.h"

#include <opreg/kit/close.h>

enum {
    /// A longer tensor repeats its values. The period is a prime, so that a wrong index still shows.
    PERIOD = 4099,
    /// A product of many terms with one sign is not held to its tolerance: see draw_kind.
    MOST_ONE_SIGN_PRODUCT = 10000,
    SPECIAL_KINDS = 12,
    SPECIAL_NAN = 0,
};

/// Ordinary values, where the declaration has no `sample`.
static const double float_range = 4, integer_range = 100;

/// How the elements of one tensor are drawn.
typedef struct source {
    check_random *random;
    opreg_dtype dtype; ///< Of a part, where the tensor is complex.
    opreg_float_limits limits;
    bool integer;
    double low, high;
    check_values kind;
    int64_t special; ///< The one that VALUES_FLOODED and VALUES_LONE use.
    bool huge;       ///< Whether the largest finite numbers may appear.
    bool counts;     ///< Its ordinary values are whole.
} source;

static void set_real(const source *from, void *data, int64_t index, double value) {
    opreg_element_set(from->dtype, data, index, opreg_scalar_real(value));
}

static void set_bits(const source *from, void *data, int64_t index, uint64_t bits) {
    static const opreg_dtype of_size[] = {
        [1] = OPREG_UINT8, [2] = OPREG_UINT16, [4] = OPREG_UINT32, [8] = OPREG_UINT64};
    if (from->dtype == OPREG_BOOL)
        bits &= 1;
    opreg_element_set(of_size[check_element_size(from->dtype)], data, index, opreg_scalar_int((int64_t)bits));
}

static void set_ordinary(const source *from, void *data, int64_t index) {
    bool whole = from->integer || from->counts || from->kind == VALUES_WHOLE;
    double value = check_between(from->random, from->low, from->high + whole);
    set_real(from, data, index, whole ? fmax(floor(value), from->low) : value);
}

static void set_subnormal(const source *from, void *data, int64_t index) {
    set_real(from, data, index, check_between(from->random, -1, 1) * from->limits.least_normal);
}

static void set_special(const source *from, void *data, int64_t index, int64_t which) {
    if (from->integer) {
        uint64_t top = (uint64_t)1 << (8 * check_element_size(from->dtype) - 1);
        const uint64_t extremes[] = {top, top - 1, UINT64_MAX, 0, 1, top + 1};
        set_bits(from, data, index, extremes[which % OPREG_COUNT(extremes)]);
        return;
    }
    double normal = from->limits.least_normal, least = normal * from->limits.epsilon;
    double largest = from->huge ? from->limits.largest : 1;
    const double specials[SPECIAL_KINDS] = {NAN,      -INFINITY, INFINITY, -0.0,           largest, -NAN,
                                            -largest, 0,         least,    least - normal, normal,  -1};
    set_real(from, data, index, specials[which % SPECIAL_KINDS]);
}

/// A number of few significant bits, or a neighbour of one: where conversions round, wrap and saturate.
static void set_near_tie(const source *from, void *data, int64_t index) {
    int32_t digits = 1 + (int32_t)check_below(from->random, 26);
    uint64_t lead = (uint64_t)1 << (digits - 1);
    lead |= check_one_in(from->random, 3) ? lead - 1 : check_bits(from->random) & (lead - 1);
    int64_t nudge = check_below(from->random, 3) - 1, sign = check_one_in(from->random, 2) ? 1 : -1;
    if (from->integer) {
        int64_t room = 8 * check_element_size(from->dtype) - digits + 1;
        set_bits(from, data, index,
                 ((lead << check_below(from->random, room)) + (uint64_t)nudge) * (uint64_t)sign);
        return;
    }
    double value = ldexp((double)lead, (int)check_below(from->random, 96) - 28 - digits);
    set_real(from, data, index, (double)sign * value * (1 + (double)nudge * from->limits.epsilon));
}

static void set_wide(const source *from, void *data, int64_t index) {
    int64_t way = check_below(from->random, 4);
    if (way == 0) {
        set_near_tie(from, data, index);
    } else if (way == 1 || from->integer) {
        set_bits(from, data, index, check_bits(from->random));
    } else {
        // Just beyond the ordinary range is where functions overflow and underflow.
        double reach = way == 2 ? 1.5 : 10;
        set_real(from, data, index, reach * check_between(from->random, from->low, from->high));
    }
}

static void set_element(const source *from, void *data, int64_t index) {
    if (from->kind == VALUES_FLOODED)
        set_special(from, data, index, from->special);
    else if (from->kind == VALUES_SPECIAL && !check_one_in(from->random, 3))
        set_special(from, data, index, check_below(from->random, SPECIAL_KINDS));
    else if (from->kind == VALUES_SUBNORMAL && !from->integer)
        set_subnormal(from, data, index);
    else if (from->kind == VALUES_WIDE)
        set_wide(from, data, index);
    else
        set_ordinary(from, data, index);
}

static void fill(const source *from, const opreg_tensor *tensor) {
    char *data = opreg_tensor_data(tensor);
    size_t size = (size_t)check_element_size(from->dtype), bytes = check_tensor_bytes(tensor);
    int64_t count = (int64_t)(bytes / size);
    for (int64_t i = 0; i < count && i < PERIOD; i++)
        set_element(from, data, i);
    for (size_t done = PERIOD * size; done < bytes; done *= 2)
        memcpy(data + done, data, done < bytes - done ? done : bytes - done);
    if (from->kind == VALUES_LONE && count > 0) {
        int64_t places[] = {count - 1, 0, check_below(from->random, count)};
        set_special(from, data, places[check_one_in(from->random, 2) ? 2 : check_one_in(from->random, 3)],
                    from->special);
    }
}

/// For a device that flushes subnormals: no element is left that is one, or whose product with another is.
static void zero_tiny(const source *from, const opreg_tensor *tensor) {
    void *data = opreg_tensor_data(tensor);
    const double least = sqrt(check_least_computed(from->dtype));
    const int64_t count = (int64_t)check_tensor_bytes(tensor) / check_element_size(from->dtype);
    for (int64_t i = 0; i < count; i++) {
        const double value = opreg_element_get(from->dtype, data, i).real;
        if (fabs(value) < least)
            set_real(from, data, i, copysign(0, value));
    }
}

static void keep_finite(const source *from, const opreg_tensor *tensor) {
    void *data = opreg_tensor_data(tensor);
    const int64_t count = (int64_t)check_tensor_bytes(tensor) / check_element_size(from->dtype);
    for (int64_t i = 0; i < count; i++)
        if (!isfinite(opreg_element_get(from->dtype, data, i).real))
            set_ordinary(from, data, i);
}

static void choose_range(const check_case *c, const opreg_param *param, source *from) {
    double range = from->integer ? integer_range : float_range;
    bool sampled = param->flags & OPREG_PARAM_RANGE;
    double low = sampled ? param->low : -range, high = sampled ? param->high : range;
    if (from->integer) {
        bool is_signed = opreg_dtype_in(from->dtype, OPREG_DTYPES_SIGNED);
        double end =
            from->dtype == OPREG_BOOL ? 2 : ldexp(1, 8 * (int)check_element_size(from->dtype) - is_signed);
        low = fmax(ceil(low), is_signed ? -end : 0);
        high = fmin(floor(high), end - 1);
    }
    if (from->kind == VALUES_WHOLE && low <= 0 && high >= 1) {
        low = fmax(ceil(low), -1);
        high = 1;
    }
    if (from->kind == VALUES_ONE_SIGN && low < 0 && high > 0) {
        // Small enough that a long sum stays within float16.
        double shrink = !from->integer && (c->schema->flags & OPREG_SCHEMA_ACCUMULATES) ? 8 : 1;
        bool negative = c->index % 2 == 0;
        low = negative ? low / shrink : 0;
        high = negative ? -(double)from->integer : high / shrink;
    }
    from->low = low;
    from->high = high;
}

/// What `wanted` means for the input in `slot`. Only one input, `chosen`, gets the kinds that swamp a result.
static check_values draw_kind(const check_case *c, const check_slot *slot, const source *from,
                              check_values wanted, bool chosen) {
    const opreg_schema *schema = c->schema;
    // Integers with a range and a type of their own are indices or counts.
    if (from->integer && (slot->param->flags & OPREG_PARAM_RANGE) &&
        slot->param->variable != schema->params[schema->dtype_param]->variable)
        return VALUES_ORDINARY;
    bool any_size = from->integer || check_tolerance(c) == 0 || (c->pointwise && from->huge);
    switch (wanted) {
    case VALUES_LONE:
    case VALUES_FLOODED:
    case VALUES_SUBNORMAL:
        return chosen || (c->pointwise && c->index % 2) ? wanted : VALUES_ORDINARY;
    case VALUES_UNUSED:
        return slot->value == c->index % schema->input_count ? VALUES_FLOODED : VALUES_ORDINARY;
    case VALUES_WIDE:
        return any_size ? wanted : VALUES_ORDINARY;
    case VALUES_ONE_SIGN:
        // Reductions promise an error that grows like log n. Products of matrices do not, in any library.
        return schema->input_count > 1 && c->group->elements > MOST_ONE_SIGN_PRODUCT ? VALUES_ORDINARY
                                                                                     : wanted;
    default:
        return wanted;
    }
}

static bool holds_values(const check_slot *slot) {
    return !slot->indices && !check_holds_indices(slot->param) &&
           !(slot->param->flags & OPREG_PARAM_DEFINITE);
}

void check_fill_inputs(check_case *c) {
    const opreg_schema *schema = c->schema;
    check_values wanted = check_is_solver(schema) ? VALUES_ORDINARY : c->group->values;
    if (wanted == VALUES_ANY)
        wanted = (check_values)check_below(&c->random, VALUES_ANY);
    int32_t chosen = -1;
    for (int32_t i = 0, seen = 0; i < c->inputs.slot_count; i++)
        if (holds_values(&c->inputs.slots[i]) && check_one_in(&c->random, ++seen))
            chosen = i;
    for (int32_t i = 0; i < c->inputs.slot_count; i++) {
        const check_slot *slot = &c->inputs.slots[i];
        if (!holds_values(slot))
            continue;
        opreg_dtype dtype = opreg_dtype_real(slot->tensor->dtype);
        source from = {.random = &c->random, .dtype = dtype, .limits = opreg_dtype_limits(dtype)};
        from.integer = from.limits.epsilon == 0;
        from.counts = slot->param->flags & OPREG_PARAM_WHOLE;
        // In a sum, or a complex product, whether huge terms overflow depends on how they are grouped.
        bool complex_product =
            dtype != slot->tensor->dtype && check_tolerance(c) > 0 && schema->input_count > 1;
        from.huge = !(schema->flags & OPREG_SCHEMA_ACCUMULATES) && !complex_product;
        from.kind = draw_kind(c, slot, &from, wanted, i == chosen);
        bool in_turn = i == chosen && c->index < SPECIAL_KINDS && c->group->values != VALUES_ANY;
        from.special = in_turn ? c->index : check_below(&c->random, SPECIAL_KINDS);
        if (wanted == VALUES_UNUSED)
            from.special = SPECIAL_NAN;
        choose_range(c, slot->param, &from);
        check_give_memory(c->arena, slot->tensor);
        fill(&from, slot->tensor);
        if (slot->param->flags & OPREG_PARAM_FINITE)
            keep_finite(&from, slot->tensor);
        if (c->key.flushes && !from.integer)
            zero_tiny(&from, slot->tensor);
    }
}

static void make_absolute(const opreg_tensor *tensor) {
    void *data = opreg_tensor_data(tensor);
    int64_t count = opreg_tensor_count(tensor), size = opreg_dtype_size(tensor->dtype);
    if (opreg_dtype_in(tensor->dtype, OPREG_DTYPES_FLOATING)) {
        // The sign is the top bit of the last byte.
        _Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "this needs a little-endian machine");
        for (int64_t i = 1; i <= count; i++)
            ((unsigned char *)data)[i * size - 1] &= 0x7f;
        return;
    }
    for (int64_t i = 0; i < count; i++) {
        opreg_scalar element = opreg_element_get(tensor->dtype, data, i);
        opreg_element_set(tensor->dtype, data, i, opreg_scalar_real(hypot(element.real, element.imag)));
    }
}

check_args check_absolute_inputs(const check_case *c) {
    check_args absolute = check_args_snapshot(c->arena, &c->inputs);
    for (int32_t i = 0; i < absolute.slot_count; i++)
        if (opreg_dtype_limits(absolute.slots[i].tensor->dtype).epsilon > 0)
            make_absolute(absolute.slots[i].tensor);
    for (int32_t i = c->schema->input_count; i < absolute.count; i++) {
        opreg_value *value = &absolute.values[i];
        if (absolute.params[i]->kind != OPREG_KIND_SCALAR)
            continue;
        if (value->tag == OPREG_TAG_NONE)
            *value = opreg_named(NULL, absolute.params[i]->default_value);
        if (value->tag == OPREG_TAG_INT && value->as.integer < 0)
            *value = opreg_value_real(-(double)value->as.integer);
        else if (value->tag == OPREG_TAG_REAL)
            value->as.real = fabs(value->as.real);
        else if (value->tag == OPREG_TAG_COMPLEX)
            *value = opreg_value_real(hypot(value->as.parts[0], value->as.parts[1]));
        if ((absolute.params[i]->flags & OPREG_PARAM_SUBTRACTED) && value->tag != OPREG_TAG_NONE)
            *value =
                opreg_value_real(value->tag == OPREG_TAG_REAL ? -value->as.real : -(double)value->as.integer);
    }
    return absolute;
}
