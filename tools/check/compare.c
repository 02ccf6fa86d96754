// Compares a kernel's outputs with the yardstick's, and says what differs.
#include "trial.h"

#include "tools/formats/matrix.h"
#include "tools/formats/number.h"

#include <opreg/kit/close.h>
#include <opreg/kit/shape.h>

/// Counts the elements of one output that are wrong, and remembers the first.
typedef struct tally {
    opreg_closeness rule;
    bool flushes;
    bool of_complex;  ///< The operands are complex, even if the output is real.
    double underflow; ///< What the products of one element may lose, however small they are.
    int64_t wrong, position;
    opreg_scalar got, expected;
    double error, allowed, worst;
} tally;

static tally start_tally(const check_case *c) {
    const opreg_schema *schema = c->schema;
    bool products = check_tolerance(c) > 0 && (schema->input_count > 1 || !c->pointwise);
    // The sign of a sum that is zero depends on whether its terms were rounded.
    bool signed_zeros = c->pointwise && !(schema->flags & OPREG_SCHEMA_ACCUMULATES);
    return (tally){.rule = {check_tolerance(c), signed_zeros, products},
                   .flushes = c->key.flushes,
                   .of_complex =
                       opreg_dtype_in(c->key.dtype, OPREG_DTYPES_COMPLEX) && schema->input_count > 1};
}

/// `scale` is NULL where the error is relative to the expected value.
static void judge(tally *t, int64_t position, opreg_scalar got, opreg_scalar expected,
                  const opreg_scalar *scale) {
    double error = opreg_error(t->rule, got, expected);
    // Whether a complex product with an infinite part has a NaN part depends on how it is worked out.
    if (error == 0 ||
        (t->of_complex && t->rule.complex_products && !isfinite(got.real) && !isfinite(expected.real)))
        return;
    // The terms of a sum may overflow their dtype although the sum does not.
    double size = scale && !isnan(scale->real) ? fabs(scale->real) : opreg_finite_size(expected);
    double allowed = opreg_allowed_error(t->rule.tolerance, got, expected, size) + t->underflow;
    if (t->flushes)
        allowed += hypot(1, expected.imag != 0) * check_least_computed(expected.dtype);
    if (error <= allowed) {
        t->worst = fmax(t->worst, error / allowed);
    } else if (t->wrong++ == 0) {
        t->position = position;
        t->got = got;
        t->expected = expected;
        t->error = error;
        t->allowed = allowed;
    }
}

/// Follows the place in the finding's detail.
static void append_mismatch(const tally *t, int64_t count, check_finding *finding) {
    check_text *detail = &finding->detail;
    finding->fault = FAULT_VALUE;
    check_append(detail, " is ");
    check_append_element(detail, t->got);
    check_append(detail, ", expected ");
    check_append_element(detail, t->expected);
    if (t->allowed > 0 && isfinite(t->error))
        check_append(detail, " (off by %.3g, where %.3g is allowed)", t->error, t->allowed);
    check_append(detail, "; %" PRId64 " of %" PRId64 " elements differ", t->wrong, count);
}

/// Adds the elements that gave the output's element at `position`.
static void append_operands(const check_case *c, const opreg_tensor *output, int64_t position,
                            check_text *detail) {
    for (int32_t i = 0; i < c->inputs.slot_count; i++) {
        const check_slot *slot = &c->inputs.slots[i];
        opreg_tensor view;
        if (slot->part >= 0 ||
            opreg_tensor_broadcast(slot->tensor, output->rank, output->shape, &view) != OPREG_OK)
            continue;
        check_append(detail, "%s", i == 0 ? "; there " : " and ");
        check_append_place(detail, slot, -1);
        check_append(detail, " is ");
        check_append_element(detail, opreg_tensor_get(&view, position));
    }
}

int64_t check_first_difference(const opreg_tensor *a, const opreg_tensor *b) {
    const unsigned char *ours = opreg_tensor_data(a), *theirs = opreg_tensor_data(b);
    if (memcmp(ours, theirs, check_tensor_bytes(a)) == 0)
        return -1;
    int64_t byte = 0;
    while (ours[byte] == theirs[byte])
        byte++;
    return byte / check_element_size(a->dtype);
}

static double largest_finite(const opreg_tensor *tensor, double largest) {
    const int64_t count = opreg_dtype_limits(tensor->dtype).epsilon > 0 ? opreg_tensor_count(tensor) : 0;
    for (int64_t i = 0; i < count; i++)
        largest =
            fmax(largest, opreg_finite_size(opreg_element_get(tensor->dtype, opreg_tensor_data(tensor), i)));
    return largest;
}

/// The one scale of a tolerance that is `of largest`.
static opreg_scalar normwise_scale(const check_case *c, const opreg_tensor *expected) {
    double largest = largest_finite(expected, 0);
    for (int32_t i = 0; i < c->inputs.slot_count; i++)
        largest = largest_finite(c->inputs.slots[i].tensor, largest);
    return opreg_scalar_real(largest);
}

static bool compare_dense(const check_case *c, const check_slot *slot, const opreg_tensor *expected,
                          const opreg_tensor *scales, double products, check_finding *finding) {
    int64_t first = check_first_difference(slot->tensor, expected), count = opreg_tensor_count(expected);
    // A bool that is neither 0 nor 1 is wrong.
    opreg_dtype dtype = expected->dtype == OPREG_BOOL ? OPREG_UINT8 : expected->dtype;
    tally t = start_tally(c);
    // A product that underflows is rounded to a multiple of the least subnormal.
    if (first >= 0)
        t.underflow = products / (double)count / 2 *
                      (opreg_dtype_real(dtype) == OPREG_FLOAT64 ? DBL_TRUE_MIN : FLT_TRUE_MIN);
    const bool normwise = first >= 0 && (c->schema->flags & OPREG_SCHEMA_NORMWISE);
    const opreg_scalar shared = normwise ? normwise_scale(c, expected) : opreg_scalar_real(0);
    for (int64_t i = first; first >= 0 && i < count; i++) {
        opreg_scalar scale = scales ? opreg_element_get(dtype, scales->memory, i) : shared;
        judge(&t, i, opreg_element_get(dtype, slot->tensor->memory, i),
              opreg_element_get(dtype, expected->memory, i), scales || normwise ? &scale : NULL);
    }
    finding->worst = fmax(finding->worst, t.worst);
    if (t.wrong == 0)
        return true;
    check_append_place(&finding->detail, slot, t.position);
    append_mismatch(&t, count, finding);
    if (c->pointwise)
        append_operands(c, expected, t.position, &finding->detail);
    return false;
}

// Sparse outputs are compared as the matrices that they stand for: the order of entries, repeats, padding and
// stored zeros are the kernel's choice.

static bool read_matrix(const opreg_sparse *sparse, opr_matrix *matrix, opr_problem *problem) {
    opreg_sparse unchecked = *sparse;
    unchecked.flags = 0;
    if (opreg_sparse_validate(&unchecked) != OPREG_OK)
        return opr_refuse(problem, "%s", opreg_last_error());
    return opr_matrix_of_sparse(sparse, matrix, problem);
}

static int64_t entry_position(const opr_matrix *matrix, int64_t index) {
    return index < matrix->entries.count
               ? opr_matrix_row(matrix, index) * matrix->shape[1] + opr_matrix_column(matrix, index)
               : INT64_MAX;
}

/// The element at `position`, where positions rise from call to call and `next` follows them.
static opreg_scalar take_entry(const opr_matrix *matrix, opreg_dtype dtype, int64_t position, int64_t *next) {
    while (entry_position(matrix, *next) < position)
        ++*next;
    bool stored = entry_position(matrix, *next) == position;
    return opr_number_convert(stored ? opr_matrix_value(matrix, (*next)++) : opreg_scalar_int(0), dtype);
}

enum { GOT, EXPECTED, SCALES, SIDES };

static bool compare_entries(const check_case *c, check_slot slot, const opr_matrix matrices[SIDES],
                            bool scaled, check_finding *finding) {
    opreg_dtype dtype = slot.tensor->dtype;
    tally t = start_tally(c);
    t.rule.signed_zeros = false;
    int64_t next[SIDES] = {0}, count = 0;
    for (;; count++) {
        int64_t ours = entry_position(&matrices[GOT], next[GOT]);
        int64_t theirs = entry_position(&matrices[EXPECTED], next[EXPECTED]),
                position = ours < theirs ? ours : theirs;
        if (position == INT64_MAX)
            break;
        opreg_scalar elements[SIDES];
        for (int side = 0; side < SIDES; side++)
            elements[side] = take_entry(&matrices[side], dtype, position, &next[side]);
        judge(&t, position, elements[GOT], elements[EXPECTED], scaled ? &elements[SCALES] : NULL);
    }
    finding->worst = fmax(finding->worst, t.worst);
    if (t.wrong == 0)
        return true;
    opreg_tensor whole = opreg_tensor_wrap(NULL, dtype, 2, matrices[GOT].shape);
    slot.tensor = &whole;
    check_append_place(&finding->detail, &slot, t.position);
    append_mismatch(&t, count, finding);
    return false;
}

/// `slot` is that of the matrix's first part.
static bool compare_sparse(const check_case *c, check_slot slot, const opreg_sparse *const sides[SIDES],
                           check_finding *finding) {
    opr_matrix matrices[SIDES] = {0};
    opr_problem problem;
    bool same = true;
    slot.part = -1;
    for (int side = 0; same && side < SIDES; side++) {
        same = !sides[side] || read_matrix(sides[side], &matrices[side], &problem);
        if (same)
            continue;
        finding->fault = FAULT_SHAPE;
        check_append(&finding->detail, "%s", side == GOT ? "" : "the yardstick's ");
        check_append_place(&finding->detail, &slot, -1);
        check_append(&finding->detail, " is malformed: %s", problem.text);
    }
    same = same && compare_entries(c, slot, matrices, sides[SCALES] != NULL, finding);
    for (int side = 0; side < SIDES; side++)
        opr_matrix_free(&matrices[side]);
    return same;
}

/// The opreg_tensor or opreg_sparse of `args` that has the place of `slot`; NULL if there is none.
static const void *counterpart(const check_args *args, const check_slot *slot) {
    if (slot->value >= args->count)
        return NULL;
    const void *argument = args->values[slot->value].as.pointer;
    if (slot->item < 0)
        return argument;
    const opreg_tensor_list *dense = argument;
    const opreg_sparse_list *sparse = argument;
    if (slot->part < 0)
        return slot->item < dense->count ? &dense->items[slot->item] : NULL;
    return slot->item < sparse->count ? &sparse->items[slot->item] : NULL;
}

static bool same_form(const opreg_tensor *a, const opreg_tensor *b) {
    return b && a->dtype == b->dtype && a->rank == b->rank &&
           memcmp(a->shape, b->shape, (size_t)a->rank * sizeof *a->shape) == 0;
}

static bool same_sparse_form(const opreg_sparse *a, const opreg_sparse *b) {
    return b && b->format && strcmp(a->format, b->format) == 0 && a->shape[0] == b->shape[0] &&
           a->shape[1] == b->shape[1] && a->parts[0].dtype == b->parts[0].dtype &&
           a->parts[1].dtype == b->parts[1].dtype;
}

/// Whether each tensor of `ours` is in `theirs` too, with its dtype and shape.
static bool is_matched(const check_args *ours, const check_args *theirs) {
    for (int32_t i = 0; i < ours->slot_count; i++) {
        const check_slot *slot = &ours->slots[i];
        if (slot->part < 0 ? !same_form(slot->tensor, counterpart(theirs, slot))
                           : !same_sparse_form(counterpart(ours, slot), counterpart(theirs, slot)))
            return false;
    }
    return true;
}

bool check_compare_shapes(const check_args *got, const check_expected *expected, check_finding *finding) {
    if (is_matched(got, &expected->outputs) && is_matched(&expected->outputs, got))
        return true;
    finding->fault = FAULT_SHAPE;
    check_append(&finding->detail, "it gave ");
    check_append_args(&finding->detail, got);
    check_append(&finding->detail, ", expected ");
    check_append_args(&finding->detail, &expected->outputs);
    return false;
}

bool check_compare_values(const check_case *c, const check_args *got, const check_expected *expected,
                          check_finding *finding) {
    for (int32_t i = 0; i < got->slot_count; i++) {
        const check_slot *slot = &got->slots[i];
        if (slot->param->flags & OPREG_PARAM_UNCOMPARED)
            continue;
        const void *right = counterpart(&expected->outputs, slot),
                   *scales = counterpart(&expected->scales, slot);
        if (slot->part < 0 && !compare_dense(c, slot, right, same_form(right, scales) ? scales : NULL,
                                             expected->products, finding))
            return false;
        if (slot->part == 0 &&
            !compare_sparse(c, *slot, (const opreg_sparse *[]){counterpart(got, slot), right, scales},
                            finding))
            return false;
    }
    return true;
}
