// Describes the shapes and strides of a job's operands in the fewest axes.
#include "kernels/host/launch.h"

static bool continues(const launch_axis *first, const launch_axis *next) {
    for (int32_t operand = 0; operand < LAUNCH_OPERANDS; operand++)
        if (next->steps[operand] != first->steps[operand] * first->size)
            return false;
    return true;
}

void launch_add_axis(launch_axes *axes, launch_axis axis) {
    if (axis.size == 1)
        return;
    if (axes->count > 0 && continues(&axes->items[axes->count - 1], &axis))
        axes->items[axes->count - 1].size *= axis.size;
    else
        axes->items[axes->count++] = axis;
}

void launch_add_axes(launch_axes *axes, int32_t count, const opreg_tensor *const *tensors) {
    const opreg_tensor *first = tensors[0];
    for (int32_t back = 0; back < first->rank; back++) {
        launch_axis axis = {first->shape[first->rank - 1 - back], {0}};
        for (int32_t operand = 0; operand < count; operand++)
            axis.steps[operand] = opreg_walk_step(tensors[operand], back);
        launch_add_axis(axes, axis);
    }
}

int64_t launch_pace(const launch_axis *axis, int32_t first, int32_t last) {
    int64_t pace = 0;
    for (int32_t operand = first; operand <= last; operand++)
        pace = launch_max(pace, launch_max(axis->steps[operand], -axis->steps[operand]));
    return pace;
}

void launch_sort_axes(launch_axes *axes, int32_t first, int32_t last) {
    launch_axis *items = axes->items;
    const int32_t count = axes->count;
    for (int32_t next = 1; next < count; next++) {
        const launch_axis moved = items[next];
        int32_t place = next;
        for (; place > 0 && launch_pace(&items[place - 1], first, last) > launch_pace(&moved, first, last);
             place--)
            items[place] = items[place - 1];
        items[place] = moved;
    }
    axes->count = 0;
    for (int32_t i = 0; i < count; i++)
        launch_add_axis(axes, items[i]);
}

/// A program gets at least one axis of each kind. Returns how many, and their number of elements.
static int16_t copy_axes(const launch_axes *axes, launch_axis *to, int64_t *elements) {
    *to = (launch_axis){1, {0}};
    uint64_t product = 1; // It may wrap where a size is 0.
    for (int32_t i = 0; i < axes->count; i++) {
        to[i] = axes->items[i];
        product *= (uint64_t)to[i].size;
    }
    *elements = (int64_t)product;
    return (int16_t)launch_max(axes->count, 1);
}

void launch_set_axes(launch_job *job, const launch_axes *outer, const launch_axes *inner) {
    launch_values *values = &job->values;
    values->outer_axes = copy_axes(outer, values->axes, &values->count);
    if (inner)
        values->inner_axes = copy_axes(inner, values->axes + values->outer_axes, &values->length);
}
