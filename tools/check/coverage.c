// Counts the operations that a device serves, and follows the composites' needs down to primitives.
#include "coverage.h"

#include "base/needs.h"

#include <string.h>

/// An operation, by its place in the coverage, in one dtype.
typedef struct key {
    int64_t op;
    opreg_dtype dtype;
} key;

/// A composite that the device cannot run yet.
typedef struct rule {
    key gives, *needs;
    int64_t need_count;
    struct rule *next; ///< Of the same operation.
} rule;

typedef struct planner {
    check_coverage *coverage;
    opr_arena *arena;
    opreg_dtypes *served; ///< By operation, with the steps so far taken.
    rule **rules;         ///< By operation.
    opreg_dtypes *trial;  ///< `served` with a bundle added.
} planner;

/// A set of primitives. One that is too large to be advice, or cannot be had, is not valid.
typedef struct bundle {
    key keys[32];
    int64_t count;
    bool is_valid;
} bundle;

static int64_t find_operation(const check_coverage *coverage, const char *name) {
    for (int64_t i = 0; i < coverage->count; i++)
        if (strcmp(coverage->operations[i].name, name) == 0)
            return i;
    return -1;
}

static check_source source_of(const check_stock *stock, const opreg_kernel_info *kernel) {
    if (stock->is_own(stock->user, kernel))
        return SOURCE_OWN;
    if (kernel->needs || strcmp(kernel->provider, "composite") == 0)
        return SOURCE_COMPOSITE;
    return kernel->everywhere && !(kernel->flags & OPREG_COLLECTIVE) ? SOURCE_PORTABLE : SOURCE_OTHER;
}

/// The kernel's operation, or -1 if the kernel is of no use on the device.
static int64_t operation_of(const planner *p, const check_stock *stock, const opreg_kernel_info *kernel) {
    bool fits = strcmp(kernel->device, stock->type) == 0 && opreg_dtype_in(kernel->dtype, stock->dtypes);
    return fits ? find_operation(p->coverage, kernel->op) : -1;
}

static void count_served(planner *p, const check_stock *stock) {
    check_coverage *coverage = p->coverage;
    for (const opreg_kernel_info *kernel = stock->kernels; kernel < stock->kernels + stock->kernel_count;
         kernel++) {
        int64_t op = operation_of(p, stock, kernel);
        if (op < 0)
            continue;
        p->served[op] |= OPREG_DTYPE_BIT(kernel->dtype);
        if (source_of(stock, kernel) < coverage->operations[op].source)
            coverage->operations[op].source = source_of(stock, kernel);
    }
    for (int64_t op = 0; op < coverage->count; op++)
        coverage->counts[coverage->operations[op].source]++;
}

static void add_rule(planner *p, const check_stock *stock, const opreg_kernel_info *kernel) {
    rule made = {.gives = {operation_of(p, stock, kernel), kernel->dtype}};
    if (made.gives.op < 0 || !kernel->needs)
        return;
    made.needs = check_allocate(p->arena, (int64_t)strlen(kernel->needs) / 2 + 1, sizeof *made.needs);
    opr_need each;
    for (const char *rest = kernel->needs; (rest = opr_next_need(rest, kernel->dtype, &each));) {
        const key need = {find_operation(p->coverage, each.op), each.dtype};
        if (need.op < 0 || !opreg_dtype_in(need.dtype, stock->dtypes)) // No kernel could meet it.
            return;
        made.needs[made.need_count++] = need;
    }
    rule **last = &p->rules[made.gives.op];
    while (*last)
        last = &(*last)->next;
    *last = check_allocate(p->arena, 1, sizeof **last);
    **last = made;
}

static bool same_key(key a, key b) {
    return a.op == b.op && a.dtype == b.dtype;
}

static void add_primitive(bundle *b, key wanted) {
    for (int64_t i = 0; i < b->count; i++)
        if (same_key(b->keys[i], wanted))
            return;
    b->is_valid = b->is_valid && b->count < OPREG_COUNT(b->keys);
    if (b->is_valid)
        b->keys[b->count++] = wanted;
}

/// The composites that are being followed, innermost first.
typedef struct trail {
    key wanted;
    int depth;
    const struct trail *outer;
} trail;

static bundle follow_rule(const planner *p, const rule *r, bundle so_far, const trail *outer);

/// Adds what `wanted` takes: the cheapest of its composites' primitives, or else itself.
static bundle follow_need(const planner *p, key wanted, bundle so_far, const trail *outer) {
    if (opreg_dtype_in(wanted.dtype, p->served[wanted.op]))
        return so_far;
    for (const trail *each = outer; each; each = each->outer)
        if (same_key(each->wanted, wanted))
            return (bundle){0};
    bundle best = {0};
    for (const rule *r = p->rules[wanted.op]; r && outer->depth < OPR_DEEPEST_NEED; r = r->next) {
        bundle found = r->gives.dtype == wanted.dtype ? follow_rule(p, r, so_far, outer) : (bundle){0};
        if (found.is_valid && (!best.is_valid || found.count < best.count))
            best = found;
    }
    if (best.is_valid)
        return best;
    add_primitive(&so_far, wanted);
    return so_far;
}

static bundle follow_rule(const planner *p, const rule *r, bundle so_far, const trail *outer) {
    const trail here = {r->gives, outer ? outer->depth + 1 : 1, outer};
    for (int64_t i = 0; so_far.is_valid && i < r->need_count; i++)
        so_far = follow_need(p, r->needs[i], so_far, &here);
    return so_far;
}

static bool is_met(const rule *r, const opreg_dtypes *served) {
    for (int64_t i = 0; i < r->need_count; i++)
        if (!opreg_dtype_in(r->needs[i].dtype, served[r->needs[i].op]))
            return false;
    return true;
}

/// Sets `trial` to what would be served with the bundle, and gives the number of operations that it unlocks.
/// Their names go to `names`, unless that is NULL.
static int64_t try_bundle(const planner *p, const bundle *b, const char **names) {
    const int64_t count = p->coverage->count;
    memcpy(p->trial, p->served, (size_t)count * sizeof *p->trial);
    for (int64_t i = 0; i < b->count; i++)
        p->trial[b->keys[i].op] |= OPREG_DTYPE_BIT(b->keys[i].dtype);
    int64_t unlocked = 0;
    for (bool grew = true; grew;) {
        grew = false;
        for (int64_t op = 0; op < count; op++) {
            for (const rule *r = p->rules[op]; r; r = r->next) {
                if (opreg_dtype_in(r->gives.dtype, p->trial[op]) || !is_met(r, p->trial))
                    continue;
                if (names && !p->trial[op])
                    names[unlocked] = p->coverage->operations[op].name;
                unlocked += !p->trial[op];
                p->trial[op] |= OPREG_DTYPE_BIT(r->gives.dtype);
                grew = true;
            }
        }
    }
    return unlocked;
}

/// Between equal bundles, the dtype in which the most operations are served wins, and then float32.
static int64_t appeal_of(const planner *p, opreg_dtype dtype) {
    int64_t appeal = dtype == OPREG_FLOAT32;
    for (int64_t op = 0; op < p->coverage->count; op++)
        appeal += opreg_dtype_in(dtype, p->served[op]) ? 2 : 0;
    return appeal;
}

/// No single primitive need unlock anything, so the candidates are all that some missing composite lacks.
static bundle best_bundle(const planner *p) {
    bundle best = {0};
    int64_t most = 0, appeal = 0;
    for (int64_t op = 0; op < p->coverage->count; op++) {
        for (const rule *r = p->served[op] ? NULL : p->rules[op]; r; r = r->next) {
            const bundle found = follow_rule(p, r, (bundle){.is_valid = true}, NULL);
            const int64_t unlocked = found.is_valid && found.count > 0 ? try_bundle(p, &found, NULL) : 0;
            if (unlocked == 0)
                continue;
            int64_t lead = best.is_valid ? unlocked * best.count - most * found.count : 1;
            lead = lead ? lead : appeal_of(p, r->gives.dtype) - appeal;
            if (lead <= 0)
                continue;
            best = found;
            most = unlocked;
            appeal = appeal_of(p, r->gives.dtype);
        }
    }
    return best;
}

static void take_step(planner *p, const bundle *b) {
    check_coverage *coverage = p->coverage;
    check_step *step = &coverage->steps[coverage->step_count++];
    step->unlocked = check_allocate(p->arena, coverage->count, sizeof *step->unlocked);
    step->unlocked_count = try_bundle(p, b, step->unlocked);
    step->primitives = check_allocate(p->arena, b->count, sizeof *step->primitives);
    for (const key *each = b->keys; each < b->keys + b->count; each++)
        step->primitives[step->primitive_count++] =
            (check_primitive){coverage->operations[each->op].name, each->dtype};
    memcpy(p->served, p->trial, (size_t)coverage->count * sizeof *p->served);
}

opreg_status check_cover(const opreg_registry *registry, const check_stock *stock, opr_arena *arena,
                         check_coverage *coverage) {
    opreg_list *schemas;
    OPREG_TRY(opreg_list_operations(registry, &schemas));
    const int64_t count = opreg_list_count(schemas);
    *coverage = (check_coverage){check_allocate(arena, count, sizeof *coverage->operations), .count = count};
    for (int64_t i = 0; i < count; i++) {
        const opreg_schema *schema = opreg_list_item(schemas, i);
        coverage->operations[i] = (check_operation){schema->signature->op, SOURCE_MISSING};
    }
    opreg_list_destroy(schemas);
    planner p = {coverage, arena, check_allocate(arena, count, sizeof *p.served),
                 check_allocate(arena, count, sizeof(rule *)), check_allocate(arena, count, sizeof *p.trial)};
    count_served(&p, stock);
    for (int64_t i = 0; i < stock->blocked_count; i++)
        add_rule(&p, stock, &stock->blocked[i]);
    while (coverage->step_count < CHECK_MOST_STEPS) {
        const bundle next = best_bundle(&p);
        if (!next.is_valid)
            break;
        take_step(&p, &next);
    }
    return OPREG_OK;
}
