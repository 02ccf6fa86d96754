// Remembers calls and recognises them. One walk over the arguments does both, so the two cannot disagree.
#include "registry/calls/recent.h"

#include <stdlib.h>

enum { PLACE_BITS = 6, PLACES = 1 << PLACE_BITS, MOST_OUTPUTS = 8 };

/// Remembering costs about half as much as checking. So after PATIENCE misses in a row, as with an attribute
/// that changes on every call, a place takes only every RETRY-th call.
enum { PATIENCE = 2, RETRY = 16 };

typedef struct opr_recents {
    opr_recent *latest[PLACES]; ///< By snapshot: the place that is tried before the sizes are hashed.
    opr_recent places[PLACES];
} opr_recents;

/// How an argument is compared: as its kind, or as one of these.
enum { BYTES_1 = OPREG_KIND_END, BYTES_2, BYTES_4, BYTES_8, POINTED_1, POINTED_2, POINTED_4, POINTED_8 };

/// In the word that has a tensor's alignment mask: this input may be the first output.
static const uint64_t may_be_output = UINT64_C(1) << 63;

typedef struct walk {
    const opr_call *call; ///< The one to remember, or NULL to compare.
    uint64_t *at, *end;
    int outputs;
    opr_extent *written; ///< By the outputs so far.
    uintptr_t first_output;
    uintptr_t *spaces; ///< Of those outputs, for a call on a device; otherwise NULL.
    const opr_context *ctx;
} walk;

/// Comparing needs no bound: lengths are seen before what they count, so it stops where recording did.
OPR_INLINE bool see(walk *w, uint64_t word) {
    if (!w->call)
        return *w->at++ == word;
    if (w->at == w->end)
        return false;
    *w->at++ = word;
    return true;
}

OPR_INLINE bool see_bytes(walk *w, const void *bytes, size_t count) {
    uint64_t word = 0;
    memcpy(&word, bytes, count);
    return see(w, word);
}

OPR_INLINE bool see_text(walk *w, const char *text) {
    for (;;) {
        uint64_t word = 0;
        int bits = 0;
        for (; bits < 64 && *text; bits += 8)
            word |= (uint64_t)(unsigned char)*text++ << bits;
        if (!see(w, word))
            return false;
        if (bits < 64)
            return true;
    }
}

/// Records where a tensor's bytes lie around its first element, and what its address must be.
static bool record_reach(walk *w, int32_t index, const opreg_tensor *tensor) {
    opr_extent reach = opr_tensor_reach(tensor);
    const opr_call *call = w->call;
    bool in_place = opr_param(call, call->first_output)->kind == OPREG_KIND_TENSOR &&
                    opr_may_share(call, index, tensor, call->args[call->first_output].pointer);
    return see(w, reach.begin) && see(w, reach.end) &&
           see(w, (opr_dtype_alignment(tensor->dtype) - 1) | (in_place ? may_be_output : 0));
}

OPR_INLINE bool see_tensor(walk *w, int32_t index, bool is_output, const opreg_tensor *tensor) {
    if (!see(w, opr_pair(&tensor->dtype)) || !see(w, opr_pair(&tensor->device)))
        return false;
    for (int32_t axis = 0; axis < tensor->rank; axis++)
        if (!see(w, (uint64_t)tensor->shape[axis]) || !see(w, (uint64_t)tensor->strides[axis]))
            return false;
    const uint64_t *reach = w->at;
    if (w->call) {
        walk copy = *w; // So that `w` stays in registers.
        if (!record_reach(&copy, index, tensor) || (is_output && w->outputs == MOST_OUTPUTS))
            return false;
    }
    w->at += 3;
    uintptr_t first = opr_tensor_address(tensor);
    opr_extent extent = {first + reach[0], first + reach[1]};
    if (w->spaces ? tensor->device == OPREG_HOST || opr_tensor_check_memory(tensor) != OPREG_OK
                  : OPR_UNLIKELY(((uint32_t)first & (uint32_t)reach[2]) || (!tensor->memory && reach[1])))
        return false;
    for (int i = 0; i < w->outputs; i++)
        if (OPR_UNLIKELY(opr_extents_meet(extent, w->written[i])) &&
            (!w->spaces || w->spaces[i] == opr_tensor_space(w->ctx, tensor)) &&
            !(i == 0 && (reach[2] & may_be_output) && first == w->first_output))
            return false;
    if (is_output) {
        w->first_output = w->outputs == 0 ? first : w->first_output;
        if (w->spaces)
            w->spaces[w->outputs] = opr_tensor_space(w->ctx, tensor);
        w->written[w->outputs++] = extent;
    }
    return true;
}

/// Indices that are not known to be valid are read on every call.
OPR_INLINE bool see_sparse(walk *w, int32_t index, const opreg_sparse *sparse) {
    if (!(sparse->flags & OPREG_VALIDATED) || !sparse->format || !see_text(w, sparse->format) ||
        !see(w, (uint64_t)sparse->shape[0]) || !see(w, (uint64_t)sparse->shape[1]))
        return false;
    for (const opreg_tensor *part = sparse->parts; part < sparse->parts + OPREG_MAX_PARTS; part++)
        if (!(part->dtype == OPREG_NO_DTYPE ? see(w, 0) : see_tensor(w, index, false, part)))
            return false;
    return true;
}

OPR_INLINE bool see_scalar(walk *w, const opreg_scalar *scalar) {
    return see(w, (uint32_t)scalar->dtype) && see(w, (uint64_t)scalar->integer) &&
           see_bytes(w, &scalar->real, sizeof(double)) && see_bytes(w, &scalar->imag, sizeof(double));
}

OPR_INLINE bool see_list(walk *w, opreg_kind kind, int32_t index, bool is_output, const opr_any_list *list) {
    // The values of a tensor may change while its descriptor does not.
    if ((kind == OPREG_KIND_INT_ARRAY && ((const opreg_int_array *)list)->tensor) ||
        !see(w, (uint64_t)list->count) || !see(w, !list->items))
        return false;
    bool same = true;
    for (int64_t i = 0; same && list->items && i < list->count; i++) {
        if (kind == OPREG_KIND_TENSOR_LIST)
            same = see_tensor(w, index, is_output, (const opreg_tensor *)list->items + i);
        else if (kind == OPREG_KIND_SPARSE_LIST)
            same = see_sparse(w, index, (const opreg_sparse *)list->items + i);
        else if (kind == OPREG_KIND_STRING_LIST)
            same = ((const char **)list->items)[i] && see_text(w, ((const char **)list->items)[i]);
        else if (kind == OPREG_KIND_BOOL_LIST)
            same = see_bytes(w, (const bool *)list->items + i, sizeof(bool));
        else if (kind == OPREG_KIND_INT32_LIST || kind == OPREG_KIND_FLOAT32_LIST)
            same = see_bytes(w, (const int32_t *)list->items + i, sizeof(int32_t));
        else
            same = see_bytes(w, (const int64_t *)list->items + i, sizeof(int64_t));
    }
    return same;
}

/// Sees an attribute, or tensors that are not one dense tensor.
OPR_INLINE bool see_other(walk *w, int form, int32_t index, bool is_output, const opreg_arg *slot) {
    if (form == BYTES_4)
        return see_bytes(w, slot, 4);
    if (form >= BYTES_1 && form <= BYTES_8)
        return form == BYTES_1   ? see_bytes(w, slot, 1)
               : form == BYTES_2 ? see_bytes(w, slot, 2)
                                 : see_bytes(w, slot, 8);
    const void *pointer = slot->pointer;
    if (!see(w, !pointer))
        return false;
    if (!pointer)
        return true;
    if (form == OPREG_KIND_SCALAR)
        return see_scalar(w, pointer);
    if (form == OPREG_KIND_SPARSE)
        return see_sparse(w, index, pointer);
    if (form == OPREG_KIND_STRING)
        return see_text(w, pointer);
    if (form < OPREG_KIND_END)
        return see_list(w, form, index, is_output, pointer);
    return see_bytes(w, pointer, (size_t)1 << (form - POINTED_1));
}

/// Also gives the kernel's slots what is the caller's.
OPR_INLINE bool see_arguments(walk *w, opr_recent *recent, const opreg_arg *args) {
    for (const struct opr_recent_step *step = recent->steps, *end = step + recent->count; step < end;
         step++) {
        int32_t index = step->index;
        bool is_output = index >= recent->first_output;
        if (step->form == OPREG_KIND_TENSOR) {
            const opreg_tensor *tensor = args[index].pointer;
            if (!(tensor ? tensor->dtype && see_tensor(w, index, is_output, tensor) : see(w, 0)))
                return false;
        } else if (!see_other(w, step->form, index, is_output, &args[index])) {
            return false;
        }
        if (recent->passed >> index & 1)
            recent->args[index] = args[index];
    }
    return true;
}

static uint64_t sizes_of(const opreg_param *param, const opreg_tensor *tensor) {
    if (param->kind != OPREG_KIND_TENSOR || !tensor || (uint32_t)tensor->rank - 1 >= OPREG_MAX_RANK)
        return 0;
    return ((uint64_t)tensor->shape[0] * 1021 + (uint64_t)tensor->shape[tensor->rank - 1]) * 31 +
           (uint32_t)tensor->dtype;
}

static uint64_t spread(uint64_t hash) {
    return hash * 0x9e3779b97f4a7c15 >> (64 - PLACE_BITS); // 2^64 over the golden ratio.
}

/// Calls of one operation on other sizes mostly get other places.
static opr_recent *place_of(opr_recents *all, const opr_snapshot *snapshot, const opreg_arg *args) {
    const opreg_schema *schema = snapshot->schema;
    int32_t output = schema->input_count + schema->attribute_count;
    uint64_t hash = (uintptr_t)snapshot + sizes_of(schema->params[output], args[output].pointer) * 65521;
    if (schema->input_count > 0)
        hash += sizes_of(schema->params[0], args[0].pointer);
    return &all->places[spread(hash)];
}

OPR_INLINE const opr_recent *recall(opr_context *ctx, const opr_snapshot *snapshot, const opreg_arg *args,
                                    uintptr_t *spaces) {
    opr_recents *all = ctx->recents;
    if (OPR_UNLIKELY(!all || !snapshot->schema))
        return NULL;
    opr_recent **latest = &all->latest[spread((uintptr_t)snapshot)], *recent = *latest;
    for (;;) {
        opr_extent written[MOST_OUTPUTS];
        walk w = {.at = recent->words, .written = written, .spaces = spaces, .ctx = ctx};
        if (!OPR_UNLIKELY(recent->snapshot != snapshot || recent->device != ctx->visible.device ||
                          !see_arguments(&w, recent, args))) {
            recent->misses = 0;
            return recent;
        }
        recent = place_of(all, snapshot, args);
        if (recent == *latest)
            return NULL;
        *latest = recent;
    }
}

const opr_recent *opr_recall(opr_context *ctx, const opr_snapshot *snapshot, const opreg_arg *args) {
    return recall(ctx, snapshot, args, NULL);
}

const opr_recent *opr_recall_on_device(opr_context *ctx, const opr_snapshot *snapshot,
                                       const opreg_arg *args) {
    uintptr_t spaces[MOST_OUTPUTS];
    return ctx->device_plugin->state == OPR_LOADED ? recall(ctx, snapshot, args, spaces) : NULL;
}

static opr_recents *make_recents(void) {
    opr_recents *all = calloc(1, sizeof *all);
    for (int i = 0; all && i < PLACES; i++)
        all->latest[i] = all->places;
    return all;
}

static uint8_t form_of(const opreg_param *param) {
    opreg_kind kind = param->kind;
    if (kind == OPREG_KIND_DTYPE || kind == OPREG_KIND_LAYOUT || kind == OPREG_KIND_PLACE)
        return BYTES_4;
    if (!opr_kind_is_number(kind))
        return (uint8_t)kind;
    bool is_pointed = param->flags & (OPREG_PARAM_OPTIONAL | OPREG_PARAM_COMPUTED);
    return (uint8_t)((is_pointed ? POINTED_1 : BYTES_1) + __builtin_ctzll((uint64_t)opr_item_size(kind)));
}

static void *hold(walk *w, const void *bytes, int64_t count) {
    int64_t words = (count + 7) / 8;
    if (words > w->end - w->at)
        return NULL;
    void *held = count ? memcpy(w->at, bytes, (size_t)count) : w->at;
    w->at += words;
    return held;
}

/// Moves what the registry made for an attribute from the scratch to the remembered call.
static bool hold_attribute(walk *w, const opreg_param *param, opreg_arg *slot) {
    bool is_pointer = opr_kind_is_number(param->kind)
                          ? param->flags & OPREG_PARAM_OPTIONAL
                          : param->kind == OPREG_KIND_SCALAR || opr_kind_is_list(param->kind);
    if (!is_pointer || !slot->pointer)
        return true;
    if (!opr_kind_is_list(param->kind))
        return (slot->pointer = hold(w, slot->pointer, opr_item_size(param->kind))) != NULL;
    opr_any_list list = *(const opr_any_list *)slot->pointer;
    list.items = hold(w, list.items, list.count * opr_item_size(param->kind));
    slot->pointer = hold(w, &list, sizeof list);
    return list.items && slot->pointer;
}

/// Whether the kernel got the caller's own slot, or on a device the same tensor in the device's memory.
static bool is_passed(const opr_call *call, const opreg_arg *args, int32_t index) {
    opreg_kind kind = opr_param(call, index)->kind;
    if (call->device != OPREG_HOST && kind <= OPREG_KIND_SPARSE_LIST) {
        const opreg_tensor *given = args[index].pointer, *got = call->args[index].pointer;
        return kind == OPREG_KIND_TENSOR && (given && got ? opr_same_layout(given, got) : given == got);
    }
    bool is_pointer = kind <= OPREG_KIND_SPARSE_LIST || kind >= OPREG_KIND_STRING;
    return is_pointer && call->args[index].pointer == args[index].pointer;
}

/// A tensor that is not the caller's was staged, or is a default; a list that was left out has no items.
static bool has_callers_tensors(const opr_call *call, const opreg_arg *args) {
    for (int32_t i = 0; i < call->count; i++) {
        opreg_kind kind = opr_param(call, i)->kind;
        if (kind <= OPREG_KIND_SPARSE_LIST && !is_passed(call, args, i) &&
            (args[i].pointer || !opr_kind_is_list(kind)))
            return false;
    }
    return true;
}

void opr_remember(const opr_call *call, const opreg_arg *args) {
    opr_context *ctx = call->ctx;
    // Whether a kernel's needs are met depends on other operations' snapshots.
    if (call->device != call->outer_device || call->has_blanks || call->depends_on_data ||
        call->target.kernel->row.needs || opr_kernel_is_collective(call->target.kernel) ||
        call->count > OPR_RECENT_PARAMS || (!ctx->recents && !(ctx->recents = make_recents())))
        return;
    opr_recent *recent = place_of(ctx->recents, call->snapshot, args);
    recent->misses++;
    if ((recent->misses > PATIENCE && recent->misses % RETRY != 0) || !has_callers_tensors(call, args) ||
        !opr_call_has_work(call))
        return;
    recent->snapshot = NULL;
    recent->target = call->target;
    recent->unpack = opr_kernel_unpack(call->target.kernel, call->schema);
    recent->flat = opr_call_flat(call);
    recent->device = ctx->visible.device;
    recent->count = (uint8_t)call->count;
    recent->first_output = (uint8_t)call->first_output;
    recent->passed = 0;
    for (int32_t i = 0, index = call->first_output; i < call->count; i++, index++) {
        index = index < call->count ? index : 0;
        recent->steps[i] = (struct opr_recent_step){(uint8_t)index, form_of(opr_param(call, index))};
        recent->args[index] = call->args[index];
        recent->passed |= (uint32_t)is_passed(call, args, index) << index;
    }
    opr_extent written[MOST_OUTPUTS];
    uintptr_t spaces[MOST_OUTPUTS];
    walk w = {call,
              recent->words,
              recent->words + OPR_RECENT_WORDS,
              .written = written,
              .spaces = call->device == OPREG_HOST ? NULL : spaces,
              .ctx = ctx};
    bool whole = see_arguments(&w, recent, args);
    for (int32_t i = call->schema->input_count; whole && i < call->first_output; i++)
        whole = (recent->passed >> i & 1) || hold_attribute(&w, opr_param(call, i), &recent->args[i]);
    recent->snapshot = whole ? call->snapshot : NULL;
}
