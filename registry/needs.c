// Whether a device has the operations that a composite kernel calls.
#include "base/needs.h"
#include "registry/registry.h"

opreg_status opr_needs_check(const char *needs) {
    opr_need each;
    for (const char *rest = needs; rest && (rest = opr_next_need(rest, OPREG_BOOL, &each));)
        if (each.dtype == OPREG_NO_DTYPE)
            return opr_fail(OPREG_INVALID_ARGUMENT, "its need of %s names no dtype, as '%s:float32' would",
                            each.op, each.op);
    return OPREG_OK;
}

static bool all_are_met(const opr_choice *choice, opreg_dtype dtype, int depth);

/// A composite of a sparse format passes its matrix on to the sparse operations that it needs. One that
/// needs its own operation calls it on blocks of another format.
static bool has_format(const opr_choice *other, const opreg_schema *schema, const opr_choice *choice) {
    const char *format = choice->kernel->row.format;
    if (schema->format_param < 0 || strcmp(format, OPR_DENSE) == 0)
        return true;
    return (strcmp(format, other->kernel->row.format) == 0) != (other->kernel->op == choice->kernel->op);
}

static bool is_met(const opr_choice *choice, const opr_need *wanted, int depth) {
    const opreg_op *op =
        (const opreg_op *)opr_table_find(&choice->kernel->op->registry->operations, wanted->op);
    const opr_snapshot *snapshot = op ? opr_snapshot_of(op) : NULL;
    for (int64_t i = 0; snapshot && snapshot->schema && i < snapshot->count; i++) {
        const opr_choice *other = &snapshot->choices[i];
        if (other->device == choice->device && opreg_dtype_in(wanted->dtype, other->dtypes) &&
            has_format(other, snapshot->schema, choice) && all_are_met(other, wanted->dtype, depth + 1))
            return true;
    }
    return false;
}

static bool all_are_met(const opr_choice *choice, opreg_dtype dtype, int depth) {
    opr_need each;
    for (const char *rest = choice->kernel->row.needs; rest && (rest = opr_next_need(rest, dtype, &each));)
        if (depth == OPR_DEEPEST_NEED || !is_met(choice, &each, depth))
            return false;
    return true;
}

bool opr_needs_are_met(const opr_choice *choice, opreg_dtype dtype) {
    return all_are_met(choice, dtype, 0);
}

void opr_error_append_needs(const opr_choice *choice, opreg_dtype dtype) {
    const char *separator = "";
    opr_need each;
    opr_error_append("\n  the kernel of %s would serve, but lacks ", choice->kernel->provider);
    for (const char *rest = choice->kernel->row.needs; (rest = opr_next_need(rest, dtype, &each));) {
        if (is_met(choice, &each, 0))
            continue;
        opr_error_append("%s%s%s%s", separator, each.op, each.dtype == dtype ? "" : " with ",
                         each.dtype == dtype ? "" : opreg_dtype_name(each.dtype));
        separator = ", ";
    }
}
