// Lays a case's tensors out in guarded memory for a kernel, and reads them back.
#include "trial.h"

#include <opreg/kit/element.h>

#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    /// On each side of a tensor: four of the widest vectors.
    GUARD_BYTES = 256,
    MOST_SLICED_AXES = 2,
};

static size_t page_size(void) {
    return (size_t)sysconf(_SC_PAGESIZE);
}

static void draw_order(check_random *random, int32_t rank, bool transposed, int32_t *order) {
    for (int32_t i = 0; i < rank; i++)
        order[i] = i;
    if (transposed && rank > 2 && check_one_in(random, 2)) {
        check_shuffle(random, rank, order);
    } else if (transposed && rank >= 2) {
        order[rank - 1] = rank - 2;
        order[rank - 2] = rank - 1;
    }
}

static void draw_strides(check_random *random, check_layout layout, opreg_tensor *tensor) {
    int32_t rank = tensor->rank, order[OPREG_MAX_RANK] = {0};
    draw_order(random, rank, layout.flags & LAYOUT_TRANSPOSED, order);
    int64_t gaps[OPREG_MAX_RANK] = {0}, steps[OPREG_MAX_RANK] = {0}, stride = 1;
    for (int32_t i = 0; (layout.flags & LAYOUT_SLICED) && rank > 0 && i < MOST_SLICED_AXES; i++) {
        // A slice either skips elements or leaves out the ends of rows.
        int64_t place = rank - 1 - (i == 0 ? 0 : check_below(random, rank));
        if (place == 0 || check_one_in(random, 2))
            steps[place] = 1 + check_below(random, 3 - i) / 2;
        else
            gaps[place] = 1 + check_below(random, 5);
    }
    int64_t reversed = layout.flags & LAYOUT_REVERSED ? check_below(random, rank) : -1;
    for (int32_t place = rank - 1; place >= 0; place--) {
        int32_t axis = order[place];
        tensor->strides[axis] = 0;
        if (layout.expanded >> axis & 1)
            continue;
        stride *= 1 + steps[place];
        bool negative = reversed >= 0 && (axis == reversed || check_one_in(random, 3));
        tensor->strides[axis] = negative ? -stride : stride;
        stride *= (tensor->shape[axis] > 1 ? tensor->shape[axis] : 1) + gaps[place];
    }
}

/// Memory with a page on each side that cannot be touched; NULL if the system gives none.
static unsigned char *map_fenced(size_t size) {
    size_t page = page_size();
    unsigned char *pages = mmap(NULL, size + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
        return NULL;
    if (mprotect(pages + page, size, PROT_READ | PROT_WRITE) == 0)
        return pages + page;
    munmap(pages, size + 2 * page);
    return NULL;
}

static unsigned char *allocate_aligned(opr_arena *arena, size_t size) {
    unsigned char *bytes = check_allocate(arena, (int64_t)size + OPREG_ALIGNMENT, 1);
    return bytes + (0 - (uintptr_t)bytes) % OPREG_ALIGNMENT;
}

/// Gives `tensor` strides and memory.
static check_buffer place(opr_arena *arena, check_random *random, check_layout layout, opreg_tensor *tensor) {
    draw_strides(random, layout, tensor);
    int64_t element = check_element_size(tensor->dtype), before = 0,
            span = opreg_tensor_count(tensor) ? element : 0;
    for (int32_t axis = 0; span > 0 && axis < tensor->rank; axis++) {
        int64_t reach = (tensor->shape[axis] - 1) * tensor->strides[axis] * element;
        before += reach < 0 ? -reach : 0;
        span += reach < 0 ? -reach : reach;
    }
    int64_t start = GUARD_BYTES;
    if (layout.flags & LAYOUT_MISALIGNED)
        start += element * (1 + check_below(random, OPREG_ALIGNMENT / element - 1));
    check_buffer buffer = {NULL, (size_t)(start + span + GUARD_BYTES), false};
    if (layout.flags & LAYOUT_FENCED) {
        buffer.size += (0 - buffer.size) % page_size();
        buffer.bytes = map_fenced(buffer.size);
        buffer.fenced = buffer.bytes != NULL;
        start = check_one_in(random, 4) ? 0 : (int64_t)buffer.size - span;
    }
    if (!buffer.bytes)
        buffer.bytes = allocate_aligned(arena, buffer.size);
    tensor->memory = buffer.bytes;
    tensor->offset = start + before;
    tensor->flags = layout.constant ? OPREG_CONSTANT : 0;
    return buffer;
}

void check_stage_create(const check_case *c, const check_args *outputs, check_stage *stage) {
    check_random random = c->random;
    *stage =
        (check_stage){c, check_args_clone(c->arena, &c->inputs), check_args_clone(c->arena, outputs), NULL};
    int32_t inputs = stage->inputs.slot_count;
    stage->buffers = check_allocate(c->arena, inputs + stage->outputs.slot_count, sizeof *stage->buffers);
    for (int32_t i = 0; i < inputs; i++) {
        const check_slot *slot = &stage->inputs.slots[i];
        stage->buffers[i] = place(c->arena, &random, c->layouts[i], slot->tensor);
        if (slot->part == 0 && c->layouts[i].constant)
            check_slot_matrix(&stage->inputs, slot)->flags |= OPREG_CONSTANT;
    }
    for (int32_t i = 0; i < stage->outputs.slot_count; i++) {
        opreg_tensor *output = stage->outputs.slots[i].tensor;
        uint32_t allowed = c->group->output_layouts & ~(uint32_t)LAYOUT_EXPANDED;
        check_layout layout = {check_draw_layout(&random, allowed, !c->group->input_layouts), 0, false};
        if (i == 0 && c->in_place >= 0)
            *output = *stage->inputs.slots[c->in_place].tensor;
        else
            stage->buffers[inputs + i] = place(c->arena, &random, layout, output);
    }
}

static void move_slots(opr_arena *arena, const check_args *args, check_buffer *buffers) {
    for (int32_t i = 0; i < args->slot_count; i++) {
        const check_slot *slot = &args->slots[i];
        if (slot->item >= 0 || slot->part >= 0 || (slot->tensor->flags & OPREG_CONSTANT))
            continue;
        buffers[i] = (check_buffer){allocate_aligned(arena, buffers[i].size), buffers[i].size, false};
        slot->tensor->memory = buffers[i].bytes;
    }
}

void check_stage_move(const check_stage *stage, check_stage *moved) {
    opr_arena *arena = stage->c->arena;
    int32_t count = stage->inputs.slot_count + stage->outputs.slot_count;
    *moved = (check_stage){stage->c, check_args_clone(arena, &stage->inputs),
                           check_args_clone(arena, &stage->outputs),
                           check_allocate(arena, count, sizeof *stage->buffers)};
    memcpy(moved->buffers, stage->buffers, (size_t)count * sizeof *stage->buffers);
    move_slots(arena, &moved->inputs, moved->buffers);
    move_slots(arena, &moved->outputs, moved->buffers + moved->inputs.slot_count);
}

void check_stage_destroy(const check_stage *stage) {
    for (int32_t i = 0; i < stage->inputs.slot_count + stage->outputs.slot_count; i++)
        if (stage->buffers[i].fenced)
            munmap(stage->buffers[i].bytes - page_size(), stage->buffers[i].size + 2 * page_size());
}

/// A view of the same elements, last first.
static opreg_tensor backwards(opreg_tensor tensor) {
    tensor.offset += (int64_t)check_tensor_bytes(&tensor) - opreg_dtype_size(tensor.dtype);
    for (int32_t axis = 0; axis < tensor.rank; axis++)
        tensor.strides[axis] = -tensor.strides[axis];
    return tensor;
}

void check_stage_load(const check_stage *stage, unsigned char fill, bool decoy) {
    for (int32_t i = 0; i < stage->inputs.slot_count + stage->outputs.slot_count; i++)
        if (stage->buffers[i].bytes)
            memset(stage->buffers[i].bytes, fill, stage->buffers[i].size);
    for (int32_t i = 0; i < stage->inputs.slot_count; i++) {
        const check_slot *slot = &stage->c->inputs.slots[i];
        bool other = decoy && !slot->indices && !stage->c->layouts[i].constant;
        opreg_tensor values = other ? backwards(*slot->tensor) : *slot->tensor;
        check_copy(stage->inputs.slots[i].tensor, &values);
    }
}

static bool input_is_unchanged(const check_stage *stage, int32_t index, check_finding *finding) {
    const check_slot *slot = &stage->c->inputs.slots[index];
    opreg_tensor now = *stage->inputs.slots[index].tensor;
    if (!opreg_tensor_is_contiguous(&now)) {
        check_give_memory(stage->c->arena, &now);
        check_copy(&now, stage->inputs.slots[index].tensor);
    }
    int64_t position = check_first_difference(&now, slot->tensor);
    if (position < 0)
        return true;
    finding->fault = FAULT_INPUT;
    check_append(&finding->detail, "the input ");
    check_append_place(&finding->detail, slot, position);
    check_append(&finding->detail, " was changed from ");
    check_append_element(&finding->detail, opreg_tensor_get(slot->tensor, position));
    check_append(&finding->detail, " to ");
    check_append_element(&finding->detail, opreg_tensor_get(&now, position));
    return false;
}

/// Wipes the tensor's elements, after which any byte that is not `fill` was written out of bounds.
static bool guards_hold(const check_slot *slot, check_buffer buffer, unsigned char fill,
                        check_finding *finding) {
    const opreg_tensor *tensor = slot->tensor;
    unsigned char element[2 * sizeof(double)];
    memset(element, fill, sizeof element);
    opreg_tensor filler = opreg_tensor_wrap(element, tensor->dtype, 0, NULL);
    if (opreg_tensor_is_contiguous(tensor))
        memset(opreg_tensor_data(tensor), fill, check_tensor_bytes(tensor));
    else
        check_copy(tensor, &filler);
    if (buffer.bytes[0] == fill && memcmp(buffer.bytes, buffer.bytes + 1, buffer.size - 1) == 0)
        return true;
    int64_t first = 0, count = 0;
    for (size_t i = buffer.size; i-- > 0;) {
        first = buffer.bytes[i] != fill ? (int64_t)i : first;
        count += buffer.bytes[i] != fill;
    }
    int64_t low = tensor->offset, high = tensor->offset;
    for (int32_t axis = 0; opreg_tensor_count(tensor) > 0 && axis < tensor->rank; axis++)
        *(tensor->strides[axis] < 0 ? &low : &high) +=
            (tensor->shape[axis] - 1) * tensor->strides[axis] * opreg_dtype_size(tensor->dtype);
    finding->fault = FAULT_OVERRUN;
    check_append(&finding->detail, "%" PRId64 " %s written %s ", count,
                 count == 1 ? "byte was" : "bytes were",
                 first < low    ? "before"
                 : first < high ? "between the elements of"
                                : "after");
    check_append_place(&finding->detail, slot, -1);
    check_append(&finding->detail, ", starting %+" PRId64 " bytes from its first element",
                 first - tensor->offset);
    return false;
}

bool check_stage_read(const check_stage *stage, unsigned char fill, const check_args *outputs,
                      check_args *results, check_finding *finding) {
    *results = check_args_snapshot(stage->c->arena, outputs);
    int32_t inputs = stage->inputs.slot_count;
    int32_t in_place = stage->outputs.slot_count > 0 ? stage->c->in_place : -1;
    for (int32_t i = 0; i < stage->outputs.slot_count; i++) {
        check_buffer buffer = stage->buffers[i == 0 && in_place >= 0 ? in_place : inputs + i];
        if (!guards_hold(&stage->outputs.slots[i], buffer, fill, finding))
            return false;
    }
    for (int32_t i = 0; i < inputs; i++)
        if (i != in_place && !(input_is_unchanged(stage, i, finding) &&
                               guards_hold(&stage->inputs.slots[i], stage->buffers[i], fill, finding)))
            return false;
    return true;
}
