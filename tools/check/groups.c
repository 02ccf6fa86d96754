// The groups of cases that every kernel gets, simplest first.
#include "case.h"

enum {
    FEW = 256,
    SOME = 1500,
    MANY = 6000,
    /// Enough for a kernel to start threads, and to cross the blocks that it sizes for the nearer caches.
    LARGE = 140000,
    /// Beyond the caches, where kernels turn to streaming stores.
    HUGE = 9000000,
};

// clang-format off
const check_group check_groups[] = {
    // name        quick, usual, thorough   sizes, elements, values              inputs' and outputs' layouts, call
    {"small",      {2, 12, 48},  SIZES_SMALL,    FEW,   VALUES_ORDINARY,  0, 0, 0},
    {"single",     {1, 3, 8},    SIZES_SINGLE,   FEW,   VALUES_ORDINARY,  0, 0, 0},
    {"empty",      {2, 12, 48},  SIZES_EMPTY,    FEW,   VALUES_ORDINARY,  LAYOUT_ANY, LAYOUT_ANY, CALL_MIXED},
    {"length",     {0, 66, 300}, SIZES_COUNTING, SOME,  VALUES_ORDINARY,  0, 0, 0},
    {"odd",        {6, 24, 200}, SIZES_ODD,      MANY,  VALUES_ORDINARY,  0, 0, 0},
    {"whole",      {1, 6, 24},   SIZES_ODD,      SOME,  VALUES_WHOLE,     0, 0, 0},
    {"one-sign",   {1, 4, 24},   SIZES_ODD,      SOME,  VALUES_ONE_SIGN,  0, 0, 0},
    {"misaligned", {1, 6, 48},   SIZES_ODD,      SOME,  VALUES_ORDINARY,  LAYOUT_MISALIGNED, LAYOUT_MISALIGNED, 0},
    {"transposed", {2, 10, 48},  SIZES_ODD,      SOME,  VALUES_ORDINARY,  LAYOUT_TRANSPOSED, 0, 0},
    {"sliced",     {1, 8, 48},   SIZES_ODD,      SOME,  VALUES_ORDINARY,  LAYOUT_SLICED, 0, 0},
    {"reversed",   {1, 6, 48},   SIZES_ODD,      SOME,  VALUES_ORDINARY,  LAYOUT_REVERSED, 0, 0},
    {"expanded",   {1, 6, 48},   SIZES_ODD,      SOME,  VALUES_ORDINARY,  LAYOUT_EXPANDED, 0, 0},
    {"broadcast",  {2, 16, 96},  SIZES_ODD,      SOME,  VALUES_ORDINARY,  0, 0, CALL_BROADCAST},
    {"strided-out",{2, 16, 96},  SIZES_ODD,      SOME,  VALUES_ORDINARY,  0, LAYOUT_ANY, 0},
    {"in-place",   {2, 10, 48},  SIZES_ODD,      SOME,  VALUES_ORDINARY,  0, 0, CALL_IN_PLACE},
    {"allocating", {1, 2, 16},   SIZES_ODD,      SOME,  VALUES_WHOLE,     0, 0, CALL_ALLOCATING},
    {"prepared",   {2, 10, 96},  SIZES_ODD,      MANY,  VALUES_ORDINARY,  0, 0, CALL_PREPARED},
    {"lone",       {2, 20, 200}, SIZES_ODD,      FEW,   VALUES_LONE,      0, 0, 0},
    {"special",    {2, 6, 48},   SIZES_LARGE,    SOME,  VALUES_SPECIAL,   0, 0, 0},
    {"flooded",    {1, 12, 48},  SIZES_ODD,      FEW,   VALUES_FLOODED,   0, 0, 0},
    {"unused",     {1, 1, 1},    SIZES_ODD,      SOME,  VALUES_UNUSED,    0, 0, 0},
    {"subnormal",  {1, 4, 24},   SIZES_ODD,      FEW,   VALUES_SUBNORMAL, 0, 0, 0},
    {"wide",       {1, 4, 96},   SIZES_LARGE,    SOME,  VALUES_WIDE,      0, 0, 0},
    {"stray",      {2, 10, 40},  SIZES_ODD,      SOME,  VALUES_STRAY,     LAYOUT_ANY, 0, CALL_MIXED},
    {"deep",       {1, 3, 24},   SIZES_DEEP,     SOME,  VALUES_ORDINARY,  LAYOUT_ANY, LAYOUT_ANY, CALL_MIXED},
    // Not for the quick run: qemu faults on the lanes that a masked load leaves out.
    {"fenced",     {0, 8, 96},   SIZES_ODD,      SOME,  VALUES_ORDINARY,  LAYOUT_FENCED, LAYOUT_FENCED, 0},
    {"mixed",      {4, 30, 600}, SIZES_ODD,      SOME,  VALUES_ANY,       LAYOUT_ANY, LAYOUT_ANY, CALL_MIXED},
    {"long",       {0, 4, 24},   SIZES_LONG,     LARGE, VALUES_ONE_SIGN,  0, 0, 0},
    {"large",      {1, 2, 16},   SIZES_LARGE,    LARGE, VALUES_ORDINARY,  0, 0, 0},
    {"large-mixed",{0, 2, 32},   SIZES_LARGE,    LARGE, VALUES_LONE,      LAYOUT_ANY, LAYOUT_ANY, CALL_MIXED},
    {"huge",       {0, 0, 2},    SIZES_LARGE,    HUGE,  VALUES_ORDINARY,  LAYOUT_MISALIGNED, LAYOUT_MISALIGNED, 0},
    {NULL,         {0, 0, 0},    SIZES_SINGLE,   0,     VALUES_ORDINARY,  0, 0, 0},
};
// clang-format on

/// The number of templates, or of the dtypes that an attribute may name, whichever is more.
static int32_t count_variants(const opreg_schema *schema, bool dtypes_too) {
    int32_t most = (int32_t)schema->case_count;
    for (int32_t i = 0; dtypes_too && i < schema->input_count + schema->attribute_count; i++) {
        if (schema->params[i]->kind != OPREG_KIND_DTYPE || i == schema->dtype_param)
            continue;
        int32_t count = __builtin_popcountll(check_dtype_choices(schema->params[i]));
        most = count > most ? count : most;
    }
    return most;
}

int32_t check_count_scalars(const opreg_schema *schema, int32_t end) {
    int32_t count = 0;
    for (int32_t i = 0; i < end; i++)
        count += schema->params[i]->kind == OPREG_KIND_SCALAR;
    return count;
}

static bool has_indices(const opreg_schema *schema) {
    for (int32_t i = 0; i < schema->input_count; i++)
        if (check_holds_indices(schema->params[i]))
            return true;
    return false;
}

bool check_is_solver(const opreg_schema *schema) {
    for (int32_t i = 0; i < schema->input_count; i++)
        if (schema->params[i]->flags & OPREG_PARAM_DEFINITE)
            return true;
    return false;
}

int32_t check_group_count(const check_group *group, const opreg_schema *schema, check_effort effort) {
    if (check_is_solver(schema) && group->values != VALUES_ORDINARY && !group->call)
        return 0;
    if (group->values == VALUES_UNUSED) // Each scalar with each input.
        return check_count_scalars(schema, schema->input_count + schema->attribute_count) *
               schema->input_count;
    if (group->values == VALUES_STRAY && !has_indices(schema))
        return 0;
    int32_t count = group->counts[effort];
    // Every variant gets its turn in a group, save where that would cost too much.
    bool cheap = group->elements < LARGE, values_matter = group->values != VALUES_ORDINARY;
    bool plain_large = group->elements == LARGE && !values_matter;
    bool every = effort == EFFORT_QUICK ? cheap && group->sizes == SIZES_LARGE : cheap || plain_large;
    int32_t variants = every ? count_variants(schema, cheap) : 0;
    return count > 0 && variants > count ? variants : count;
}
