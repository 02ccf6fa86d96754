// Gives a case's attributes their values: from the template, or drawn from what the declaration allows.
#include "case.h"

#include "tools/formats/literal.h"

#include <math.h>
#include <string.h>

enum { LONGEST_LIST = 3 };

/// Numbers are drawn this near to 0, or to the nearer end of their range.
static const double number_reach = 4;

opreg_dtype check_nth_dtype(opreg_dtypes set, int64_t turn) {
    for (turn %= __builtin_popcountll(set); turn > 0; turn--)
        set &= set - 1;
    return __builtin_ctzll(set);
}

opreg_dtypes check_dtype_choices(const opreg_param *param) {
    return param->dtypes ? param->dtypes : OPREG_DTYPES_ALL;
}

const char *check_draw_choice(check_random *random, const opreg_param *param) {
    int64_t count = 0;
    while (param->choices[count])
        count++;
    return param->choices[check_below(random, count)];
}

static bool is_integer_list(opreg_kind kind) {
    return kind == OPREG_KIND_INT_ARRAY || kind == OPREG_KIND_INT32_LIST || kind == OPREG_KIND_INT64_LIST;
}

static opreg_value read_template(check_case *c, check_template *drawn, int32_t index) {
    const opreg_param *param = c->schema->params[index];
    const char *text = drawn->texts[index];
    if (check_holds_sizes(param, text) && !is_integer_list(param->kind))
        return opreg_value_int(check_read_size(drawn, &text));
    if (is_integer_list(param->kind)) {
        int64_t *items = check_allocate(c->arena, (int64_t)strlen(text), sizeof *items), count = 0;
        for (text++; *text && *text != ']'; text += *text == ',')
            items[count++] = check_read_size(drawn, &text);
        return opreg_value_list(OPREG_TAG_INT_LIST, items, count);
    }
    // What the compiler let through can be read. If not, the attribute is left out.
    opreg_value value;
    opr_problem problem;
    return opr_attribute_read(param, text, c->arena, &value, &problem) ? opreg_named(NULL, value)
                                                                       : (opreg_value){0};
}

static double draw_number(check_random *random, const opreg_param *param, bool whole) {
    bool ranged = param->flags & OPREG_PARAM_RANGE;
    // With no range, a real that is no coefficient may well be a tolerance or a variance.
    bool any_sign = whole || param->kind == OPREG_KIND_SCALAR;
    double low = ranged ? param->low : any_sign ? -INFINITY : 0, high = ranged ? param->high : INFINITY;
    double centre = fmin(fmax(0, low), high);
    low = fmax(low, centre - number_reach);
    high = fmin(high, centre + number_reach);
    if (!whole)
        return check_between(random, low, high);
    return ceil(low) + (double)check_below(random, (int64_t)(floor(high) - ceil(low)) + 1);
}

/// Kernels take short cuts for 0 and 1, so these come often.
static opreg_value draw_scalar(check_case *c, const opreg_param *param) {
    opreg_dtype dtype = param->variable >= 0 ? c->variables[param->variable] : c->key.dtype;
    if (dtype == OPREG_BOOL || check_one_in(&c->random, 3))
        return opreg_value_int(check_below(&c->random, 2));
    bool whole = opreg_dtype_in(dtype, OPREG_DTYPES_INTEGER);
    double real = draw_number(&c->random, param, whole);
    if (whole)
        return opreg_value_int((int64_t)(opreg_dtype_in(dtype, OPREG_DTYPES_UNSIGNED) ? fabs(real) : real));
    // Sixteenths are exact in every dtype that is computed in.
    real = round(real * 16) / 16;
    if (opreg_dtype_in(dtype, OPREG_DTYPES_COMPLEX) && !check_one_in(&c->random, 4))
        return opreg_value_complex(real, round(draw_number(&c->random, param, false) * 16) / 16);
    return opreg_value_real(real);
}

static int32_t rank_of_input(const check_case *c, int32_t index) {
    for (int32_t i = 0; i < c->inputs.slot_count; i++)
        if (c->inputs.slots[i].value == index)
            return c->inputs.slots[i].part >= 0 ? 2 : c->inputs.slots[i].tensor->rank;
    return 0;
}

static opreg_value draw_axes(check_case *c, const opreg_param *param) {
    int32_t rank = rank_of_input(c, param->axis_of), order[OPREG_MAX_RANK] = {0};
    check_shuffle(&c->random, rank, order);
    int64_t count = check_one_in(&c->random, 12) || rank == 0 ? 0 : 1 + check_below(&c->random, rank);
    if (c->focus >= 0 && c->focus < rank) {
        order[0] = c->focus;
        count = 1;
    }
    int64_t *axes = check_allocate(c->arena, OPREG_MAX_RANK, sizeof *axes);
    for (int32_t i = 0; i < rank; i++)
        axes[i] = check_one_in(&c->random, 4) ? order[i] - rank : order[i];
    return param->kind == OPREG_KIND_INT32 ? opreg_value_int(axes[0])
                                           : opreg_value_list(OPREG_TAG_INT_LIST, axes, count);
}

static const char *draw_text(check_case *c, const opreg_param *param) {
    if (param->choices)
        return check_draw_choice(&c->random, param);
    if (param->kind == OPREG_KIND_LAYOUT)
        return opreg_layout_name(1 + (opreg_layout)check_below(&c->random, OPREG_LAYOUT_END - 1));
    return param->kind == OPREG_KIND_PLACE ? "cpu" : "text";
}

static opreg_value draw_list(check_case *c, const opreg_param *param) {
    int64_t count = check_below(&c->random, LONGEST_LIST + 1);
    if ((param->flags & OPREG_PARAM_DEFAULT) && !check_one_in(&c->random, 4))
        count = param->default_value.as.list.count;
    void *items = check_allocate(c->arena, count, sizeof(double));
    opreg_tag tag = is_integer_list(param->kind)            ? OPREG_TAG_INT_LIST
                    : param->kind == OPREG_KIND_BOOL_LIST   ? OPREG_TAG_BOOL_LIST
                    : param->kind == OPREG_KIND_STRING_LIST ? OPREG_TAG_STRING_LIST
                                                            : OPREG_TAG_REAL_LIST;
    for (int64_t i = 0; i < count; i++) {
        if (tag == OPREG_TAG_INT_LIST)
            ((int64_t *)items)[i] = (int64_t)draw_number(&c->random, param, true);
        else if (tag == OPREG_TAG_BOOL_LIST)
            ((bool *)items)[i] = check_one_in(&c->random, 2);
        else if (tag == OPREG_TAG_STRING_LIST)
            ((const char **)items)[i] = draw_text(c, param);
        else
            ((double *)items)[i] = draw_number(&c->random, param, false);
    }
    return opreg_value_list(tag, items, count);
}

static opreg_value draw_dtype(const check_case *c, const opreg_param *param, int64_t turn) {
    opreg_dtypes choices = check_dtype_choices(param);
    if (c->group->sizes == SIZES_EVEN) {
        // A benchmark converts to float32, or from it.
        opreg_dtypes usual = OPREG_DTYPE_BIT(OPREG_FLOAT32) | OPREG_DTYPE_BIT(OPREG_FLOAT16);
        usual &= choices & ~OPREG_DTYPE_BIT(c->key.dtype);
        if (usual && turn == c->index)
            return opreg_value_integer(OPREG_TAG_DTYPE,
                                       check_nth_dtype(usual, __builtin_popcountll(usual) - 1));
    }
    // Short groups start at different dtypes, so that together they reach them all.
    return opreg_value_integer(OPREG_TAG_DTYPE,
                               check_nth_dtype(choices, turn + c->key.dtype + c->group->name[0]));
}

static bool leaves_out(check_case *c, const opreg_param *param) {
    if (!(param->flags & (OPREG_PARAM_OPTIONAL | OPREG_PARAM_DEFAULT | OPREG_PARAM_COMPUTED)))
        return false;
    if (param->axis_of >= 0)
        return c->focus < 0 && (c->group->sizes == SIZES_EVEN || check_one_in(&c->random, 5));
    bool free_text =
        (param->kind == OPREG_KIND_STRING || param->kind == OPREG_KIND_STRING_LIST) && !param->choices;
    if (c->group->sizes == SIZES_EVEN || free_text)
        return true;
    // Without its dtype, an operation takes its main path.
    return param->kind == OPREG_KIND_DTYPE ? !check_one_in(&c->random, 3) : check_one_in(&c->random, 4);
}

opreg_value check_draw_attribute(check_case *c, check_template *drawn, int32_t index, int64_t turn) {
    const opreg_param *param = c->schema->params[index];
    if (index == c->schema->dtype_param)
        return opreg_value_integer(OPREG_TAG_DTYPE, c->key.dtype);
    if (drawn->texts[index])
        return read_template(c, drawn, index);
    if (c->group->values == VALUES_UNUSED && param->kind == OPREG_KIND_SCALAR)
        return opreg_value_int(check_count_scalars(c->schema, index) != c->index / c->schema->input_count);
    if (leaves_out(c, param))
        return (opreg_value){0};
    if (param->axis_of >= 0)
        return draw_axes(c, param);
    switch (param->kind) {
    case OPREG_KIND_BOOL:
        return opreg_value_bool(check_one_in(&c->random, 2));
    case OPREG_KIND_INT32:
    case OPREG_KIND_INT64:
        return opreg_value_int((int64_t)draw_number(&c->random, param, true));
    case OPREG_KIND_FLOAT16:
    case OPREG_KIND_FLOAT32:
    case OPREG_KIND_FLOAT64:
        return opreg_value_real(draw_number(&c->random, param, false));
    case OPREG_KIND_SCALAR:
        return draw_scalar(c, param);
    case OPREG_KIND_DTYPE:
        return draw_dtype(c, param, turn);
    case OPREG_KIND_LAYOUT:
    case OPREG_KIND_PLACE:
    case OPREG_KIND_STRING:
        return opreg_value_string(draw_text(c, param));
    default:
        return draw_list(c, param);
    }
}
