// Makes one case: draws arguments until the declaration accepts them, and then fills the inputs.
#include "case.h"

#include <math.h>
#include <string.h>

enum {
    MOST_DRAWS = 24,
    /// Odd, so that work never divides evenly. It is the same on every machine, so that failures repeat.
    THREADS = 3,
};

static bool has_axis_attribute(const opreg_schema *schema) {
    for (int32_t i = 0; i < schema->attribute_count; i++)
        if (schema->params[schema->input_count + i]->axis_of >= 0)
            return true;
    return false;
}

static bool can_broadcast(const opreg_schema *schema) {
    return (schema->flags & OPREG_SCHEMA_ELEMENTWISE) && schema->input_count > 1;
}

static bool can_work_in_place(const opreg_schema *schema) {
    for (int32_t i = 0; i < schema->input_count; i++)
        if (schema->params[i]->flags & OPREG_PARAM_IN_PLACE)
            return true;
    return false;
}

static void draw_variables(check_case *c, int64_t turn) {
    const opreg_schema *schema = c->schema;
    for (int32_t i = 0; i < schema->variable_count; i++)
        c->variables[i] = check_nth_dtype(schema->variables[i]->dtypes,
                                          i < 2 ? turn : check_below(&c->random, OPREG_DTYPE_END));
    if (schema->params[schema->dtype_param]->variable >= 0)
        c->variables[schema->params[schema->dtype_param]->variable] = c->key.dtype;
}

static opreg_dtype dtype_of(const check_case *c, const opreg_param *param) {
    return param->variable >= 0 ? c->variables[param->variable] : param->dtype;
}

/// Sets some sizes to 1, and leaves out some of the first axes.
static void draw_broadcast(check_random *random, opreg_tensor *tensor) {
    int32_t dropped = check_one_in(random, 3) ? (int32_t)check_below(random, tensor->rank + 1) : 0;
    int64_t shape[OPREG_MAX_RANK] = {0};
    for (int32_t axis = dropped; axis < tensor->rank; axis++)
        shape[axis - dropped] = check_one_in(random, 3) ? 1 : tensor->shape[axis];
    *tensor = opreg_tensor_wrap(NULL, tensor->dtype, tensor->rank - dropped, shape);
}

static bool draw_dense(check_case *c, const opreg_param *param, int32_t count, opreg_tensor *items,
                       opreg_value *value) {
    if (param->kind == OPREG_KIND_TENSOR) {
        if (c->call & CALL_BROADCAST)
            draw_broadcast(&c->random, items);
        *value = opreg_value_tensor(items);
        return true;
    }
    opreg_tensor_list *list = check_allocate(c->arena, 1, sizeof *list);
    *list = (opreg_tensor_list){items, count};
    *value = opreg_value_pointer(OPREG_TAG_TENSOR_LIST, list);
    return true;
}

static bool draw_sparse(check_case *c, int32_t index, int32_t count, const opreg_tensor *shapes,
                        opreg_value *value) {
    const opreg_param *param = c->schema->params[index];
    const char *format =
        index == c->schema->format_param ? c->key.format : check_draw_choice(&c->random, param);
    if (strcmp(format, "dense") == 0) {
        *value = opreg_value_tensor(shapes);
        return true;
    }
    opreg_sparse_list *list = check_allocate(c->arena, 1, sizeof *list);
    *list = (opreg_sparse_list){check_allocate(c->arena, count, sizeof *list->items), count};
    for (int32_t i = 0; i < count; i++) {
        if (shapes[i].rank != 2 || !check_knows_format(format))
            return false;
        list->items[i] = (opreg_sparse){.format = format, .shape = {shapes[i].shape[0], shapes[i].shape[1]}};
        const opreg_dtype index_dtype = c->variables[param->index_variable];
        if (!(param->flags & OPREG_PARAM_DEFINITE))
            check_draw_sparse(c, shapes[i].dtype, index_dtype, &list->items[i]);
        else if (!check_draw_definite(c, shapes[i].dtype, index_dtype, &list->items[i]))
            return false;
    }
    *value = param->kind == OPREG_KIND_SPARSE ? opreg_value_sparse(list->items)
                                              : opreg_value_pointer(OPREG_TAG_SPARSE_LIST, list);
    return true;
}

static bool draw_input(check_case *c, check_template *drawn, int32_t index) {
    const opreg_param *param = c->schema->params[index];
    const char *text = drawn->texts[index];
    bool dispensable = param->flags & (OPREG_PARAM_OPTIONAL | OPREG_PARAM_DEFAULT);
    bool wants_all = c->group->sizes == SIZES_EVEN || c->group->values == VALUES_UNUSED;
    if (!text || (dispensable && !wants_all && check_one_in(&c->random, 4)))
        return true;
    int32_t most = 0, count = 0;
    for (const char *at = text; *at; at++)
        most += *at == '[';
    opreg_tensor *items = check_allocate(c->arena, most, sizeof *items);
    int64_t shape[OPREG_MAX_RANK];
    for (int32_t rank; (rank = check_read_shape(drawn, &text, shape)) >= 0;)
        items[count++] = opreg_tensor_wrap(NULL, dtype_of(c, param), rank, shape);
    if (param->index_variable >= 0)
        return draw_sparse(c, index, count, items, &c->inputs.values[index]);
    return draw_dense(c, param, count, items, &c->inputs.values[index]);
}

static void blank_outputs(check_case *c) {
    static const opreg_tag tags[] = {[OPREG_KIND_TENSOR] = OPREG_TAG_TENSOR,
                                     [OPREG_KIND_SPARSE] = OPREG_TAG_SPARSE,
                                     [OPREG_KIND_TENSOR_LIST] = OPREG_TAG_TENSOR_LIST,
                                     [OPREG_KIND_SPARSE_LIST] = OPREG_TAG_SPARSE_LIST};
    c->outputs =
        (check_args){.params = c->schema->params + c->inputs.count, .count = c->schema->output_count};
    for (int32_t i = 0; i < c->outputs.count; i++) {
        const opreg_param *param = c->outputs.params[i];
        opreg_sparse *blank = check_allocate(c->arena, 1, sizeof *blank); // The largest of the four kinds.
        if (param->kind == OPREG_KIND_SPARSE)
            blank->format = check_draw_choice(&c->random, param);
        if (param->index_variable >= 0)
            c->call |= CALL_ALLOCATING;
        c->outputs.values[i] = opreg_value_pointer(tags[param->kind], blank);
    }
}

static bool draw_arguments(check_case *c, int64_t turn, int64_t elements) {
    const opreg_schema *schema = c->schema;
    check_template drawn;
    draw_variables(c, turn);
    check_draw_template(c, turn, elements, &drawn);
    c->inputs =
        (check_args){.params = schema->params, .count = schema->input_count + schema->attribute_count};
    for (int32_t i = 0; i < schema->input_count; i++)
        if (!draw_input(c, &drawn, i))
            return false;
    c->inputs = check_args_clone(c->arena, &c->inputs);
    for (int32_t i = schema->input_count; i < c->inputs.count; i++)
        c->inputs.values[i] = check_draw_attribute(c, &drawn, i, turn);
    return true;
}

static bool same_shape(const opreg_tensor *a, const opreg_tensor *b) {
    return a->rank == b->rank && memcmp(a->shape, b->shape, (size_t)a->rank * sizeof *a->shape) == 0;
}

/// One of the inputs that `output` may be, or -1.
static int32_t draw_in_place(check_case *c, const opreg_tensor *output) {
    int32_t chosen = -1, seen = 0;
    for (int32_t i = 0; i < c->inputs.slot_count; i++) {
        const check_slot *slot = &c->inputs.slots[i];
        if ((slot->param->flags & OPREG_PARAM_IN_PLACE) && slot->tensor->dtype == output->dtype &&
            same_shape(slot->tensor, output) && check_one_in(&c->random, ++seen))
            chosen = i;
    }
    return chosen;
}

static bool has_dtype_in(const check_args *args, opreg_dtypes dtypes) {
    for (int32_t i = 0; i < args->slot_count; i++)
        if (opreg_dtype_in(args->slots[i].tensor->dtype, dtypes))
            return true;
    return false;
}

/// The most elements that a sparse output may be padded to, which can far exceed its entries.
static double most_padded(const opreg_value *output) {
    if (output->tag != OPREG_TAG_SPARSE)
        return 0;
    const opreg_sparse *sparse = output->as.pointer;
    const double rows = (double)sparse->shape[0], columns = (double)sparse->shape[1];
    if (strcmp(sparse->format, "banded") == 0)
        return rows * (rows + columns);
    return strcmp(sparse->format, "ell") == 0 ? rows * columns : 0;
}

/// Learns what it can from the outputs' shapes. Returns the elements of the largest, or -1 if the
/// declaration or the device refuses the arguments.
static double infer(opreg_context *ctx, check_case *c) {
    check_args blank = check_args_clone(c->arena, &c->outputs);
    if (opreg_op_infer(ctx, c->key.op, c->inputs.values, c->inputs.count, blank.values, blank.count) !=
        OPREG_OK)
        return -1;
    check_args outputs = check_args_clone(c->arena, &blank);
    check_args_release(&blank);
    if (has_dtype_in(&c->inputs, c->key.lacked) || has_dtype_in(&outputs, c->key.lacked))
        return -1;
    double largest = 0;
    for (int32_t i = 0; i < outputs.slot_count; i++) {
        double count = 1;
        for (int32_t axis = 0; axis < outputs.slots[i].tensor->rank; axis++)
            count *= (double)outputs.slots[i].tensor->shape[axis];
        largest = count > largest ? count : largest;
    }
    for (int32_t i = 0; i < outputs.count; i++)
        largest = fmax(largest, most_padded(&outputs.values[i]));
    const opreg_schema *schema = c->schema;
    const opreg_tensor *first =
        outputs.values[0].tag == OPREG_TAG_TENSOR ? outputs.values[0].as.pointer : NULL;
    bool like_input = first && schema->case_count == 0 && c->inputs.values[0].tag == OPREG_TAG_TENSOR &&
                      same_shape(first, c->inputs.values[0].as.pointer);
    c->pointwise = ((schema->flags & OPREG_SCHEMA_ELEMENTWISE) || like_input) && !has_axis_attribute(schema);
    bool in_place = first && (c->call & (CALL_IN_PLACE | CALL_ALLOCATING)) == CALL_IN_PLACE;
    c->in_place = in_place ? draw_in_place(c, first) : -1;
    return largest;
}

static uint32_t draw_call(check_case *c) {
    uint32_t call = c->group->call;
    if (!(call & CALL_MIXED))
        return call;
    call = can_broadcast(c->schema) && check_one_in(&c->random, 3) ? CALL_BROADCAST : 0;
    if (check_one_in(&c->random, 3))
        call |= CALL_PREPARED;
    if (check_one_in(&c->random, 4))
        return call | CALL_IN_PLACE;
    return check_one_in(&c->random, 6) ? call | CALL_ALLOCATING : call;
}

uint32_t check_draw_layout(check_random *random, uint32_t allowed, bool surely) {
    uint32_t flags = 0;
    if (allowed == LAYOUT_FENCED)
        return allowed;
    if (!surely && check_one_in(random, 3))
        return 0;
    while (allowed && !flags) {
        flags = (uint32_t)check_bits(random) & allowed;
        flags &= (uint32_t)check_bits(random);
    }
    return flags;
}

/// Chooses axes for strides of 0, and repeats the values along them.
static void expand(check_case *c, const opreg_tensor *tensor, check_layout *layout) {
    opreg_tensor first = *tensor;
    int32_t surely = (int32_t)check_below(&c->random, tensor->rank);
    for (int32_t axis = 0; axis < tensor->rank; axis++) {
        if (axis != surely && !check_one_in(&c->random, 4))
            continue;
        layout->expanded |= 1U << axis;
        first.strides[axis] = 0;
    }
    check_copy(tensor, &first);
}

static void draw_layouts(check_case *c) {
    c->layouts = check_allocate(c->arena, c->inputs.slot_count, sizeof *c->layouts);
    int64_t surely = c->group->call & CALL_MIXED ? -1 : check_below(&c->random, c->inputs.slot_count);
    uint64_t constants = c->call & CALL_PREPARED ? check_bits(&c->random) : 0;
    if (c->in_place >= 0)
        constants &= ~((uint64_t)1 << c->inputs.slots[c->in_place].value);
    for (int32_t i = 0; i < c->inputs.slot_count; i++) {
        const check_slot *slot = &c->inputs.slots[i];
        uint32_t allowed = c->group->input_layouts;
        if (slot->part >= 0)
            allowed &= LAYOUT_MISALIGNED | LAYOUT_FENCED;
        if (i == c->in_place)
            allowed &= ~(uint32_t)LAYOUT_EXPANDED;
        c->layouts[i].flags = check_draw_layout(&c->random, allowed, i == surely);
        c->layouts[i].constant = constants >> slot->value & 1;
        if (c->layouts[i].flags & LAYOUT_EXPANDED)
            expand(c, slot->tensor, &c->layouts[i]);
    }
}

/// An operation that declares its cost gets about as much work as one whose elements take USUAL_COST.
static int64_t affordable_elements(const check_case *c) {
    enum { USUAL_COST = 4, FEWEST = 4 };
    const int64_t cost = OPREG_HAS(opreg_schema, c->schema, cost) ? c->schema->cost : 0;
    return cost > USUAL_COST ? FEWEST + c->group->elements * USUAL_COST / cost : c->group->elements;
}

static bool draw_valid_arguments(opreg_context *ctx, check_case *c) {
    const int64_t affordable = affordable_elements(c);
    int64_t elements = affordable;
    for (int32_t draw = 0; draw < MOST_DRAWS; draw++) {
        // The first draw takes its turn among templates and dtypes. A later one takes any.
        int64_t turn = draw == 0 ? c->index : c->index + 1 + check_below(&c->random, 256);
        c->call = draw_call(c);
        if (!draw_arguments(c, turn, elements))
            continue;
        blank_outputs(c);
        double largest = infer(ctx, c);
        if (largest > 4 * (double)affordable)
            elements = elements / 2 + 1;
        else if (largest >= 0 && (c->in_place >= 0 || !(c->group->call & CALL_IN_PLACE)))
            return true;
    }
    return false;
}

void check_fit_device(check_key *key, const opreg_context *ctx) {
    const opreg_device_properties *properties = opreg_context_properties(ctx);
    key->lacked = properties ? ~properties->dtypes : 0;
    key->flushes = properties && !properties->keeps_subnormals;
}

bool check_case_make(opreg_context *ctx, opr_arena *arena, check_key key, const check_group *group,
                     int32_t index, uint64_t seed, check_case *made) {
    const opreg_schema *schema = opreg_op_schema(key.op);
    *made = (check_case){
        .arena = arena, .key = key, .schema = schema, .group = group, .index = index, .random = {seed}};
    if (((group->call & CALL_BROADCAST) && !can_broadcast(schema)) ||
        ((group->call & CALL_IN_PLACE) && !can_work_in_place(schema)) ||
        (group->sizes == SIZES_DEEP && schema->case_count > 0))
        return false;
    check_stir(&made->random, schema->signature->op);
    check_stir(&made->random, opreg_dtype_name(key.dtype));
    check_stir(&made->random, key.format);
    check_stir(&made->random, group->name);
    made->random.state = check_bits(&made->random) ^ (uint64_t)index;
    if (!draw_valid_arguments(ctx, made))
        return false;
    bool mixed = group->call & CALL_MIXED;
    made->threads = mixed && check_one_in(&made->random, 4) ? 1 : THREADS;
    made->lends_pool = mixed && check_one_in(&made->random, 2);
    check_fill_inputs(made);
    if (!check_fill_indices(ctx, made))
        return false;
    draw_layouts(made);
    return true;
}
