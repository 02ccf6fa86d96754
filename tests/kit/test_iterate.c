// Walks over tensors, against plain index arithmetic.
#include "support/testing.h"

#include <opreg/kit/iterate.h>

enum { TRIALS = 3000, MOST_AXES = 4, LONGEST_AXIS = 4, OPERANDS = 3, ROOM = 1 << 14 };

static char memory[8 * ROOM];

/// A number below `limit`, from Knuth's MMIX generator.
static int32_t draw(int32_t limit) {
    static uint64_t state;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (int32_t)((state >> 33) % (uint64_t)limit);
}

/// Gives the axes a random order in memory, with gaps and reversals, and no two elements the same place.
static void scatter(opreg_tensor *tensor) {
    int32_t order[MOST_AXES] = {0};
    bool shuffles = draw(2);
    for (int32_t i = 0; i < tensor->rank; i++) {
        int32_t other = shuffles ? draw(i + 1) : i;
        order[i] = order[other];
        order[other] = i;
    }
    int64_t span = 1;
    for (int32_t i = tensor->rank - 1; i >= 0; i--) {
        span *= draw(4) ? 1 : 2;
        tensor->strides[order[i]] = draw(4) ? span : -span;
        span *= tensor->shape[order[i]];
    }
    tensor->offset = sizeof memory / 2;
}

/// The address of the element of `tensor` that is broadcast to the `position`th of `first`.
static char *address_of(const opreg_tensor *tensor, const opreg_tensor *first, int64_t position) {
    char *address = opreg_tensor_data(tensor);
    for (int32_t back = 1; back <= tensor->rank; back++) {
        int64_t size = first->shape[first->rank - back], index = position % size;
        if (tensor->shape[tensor->rank - back] != 1)
            address += index * tensor->strides[tensor->rank - back] * opreg_dtype_size(tensor->dtype);
        position /= size;
    }
    return address;
}

static void draw_tensors(opreg_tensor *tensors) {
    static const opreg_dtype dtypes[OPERANDS] = {OPREG_INT8, OPREG_FLOAT64, OPREG_FLOAT16};
    int64_t shape[MOST_AXES];
    int32_t rank = draw(MOST_AXES + 1);
    for (int32_t axis = 0; axis < rank; axis++)
        shape[axis] = 1 + draw(LONGEST_AXIS);
    for (int i = 0; i < OPERANDS; i++) {
        int32_t dropped = i > 0 && draw(2) ? draw(rank + 1) : 0;
        tensors[i] = opreg_tensor_wrap(memory, dtypes[i], rank - dropped, shape + dropped);
        for (int32_t axis = 0; i > 0 && axis < tensors[i].rank; axis++)
            tensors[i].shape[axis] = draw(4) ? tensors[i].shape[axis] : 1;
        scatter(&tensors[i]);
    }
}

/// Walks a range, and counts in `visits` each element of the first tensor that comes with its right partners.
static int64_t visit(const opreg_walk *walk, const opreg_tensor *tensors, int64_t begin, int64_t end,
                     int *visits) {
    static int64_t positions[2 * ROOM]; // By the distance of an element from the first.
    const char *lowest = (const char *)opreg_tensor_data(tensors) - ROOM;
    for (int64_t position = 0; position < walk->count; position++)
        positions[address_of(tensors, tensors, position) - lowest] = position;
    int64_t count = 0;
    for (opreg_run run = opreg_walk_range(walk, begin, end); opreg_walk_next(walk, &run);)
        for (int64_t i = 0; i < run.length; i++, count++) {
            int64_t position = positions[run.data[0] + i * run.steps[0] - lowest];
            bool right = true;
            for (int operand = 0; operand < OPERANDS; operand++)
                right = right && run.data[operand] + i * run.steps[operand] ==
                                     address_of(&tensors[operand], tensors, position);
            visits[position] += right;
        }
    return count;
}

START_TEST(ranges_that_make_up_a_walk_visit_each_element_once_with_its_partners) {
    for (int trial = 0; trial < TRIALS; trial++) {
        opreg_tensor tensors[OPERANDS];
        draw_tensors(tensors);
        opreg_walk walk;
        opreg_walk_init(&walk, OPERANDS, (const opreg_tensor *[]){&tensors[0], &tensors[1], &tensors[2]});
        int32_t count = (int32_t)opreg_tensor_count(tensors), cut = draw(count + 1), once = 0;
        ck_assert_int_eq(walk.count, count);
        int32_t cuts[] = {0, draw(cut + 1), cut, count};
        int visits[LONGEST_AXIS * LONGEST_AXIS * LONGEST_AXIS * LONGEST_AXIS] = {0};
        for (int i = 0; i < 3; i++)
            ck_assert_int_eq(visit(&walk, tensors, cuts[i], cuts[i + 1], visits), cuts[i + 1] - cuts[i]);
        for (int32_t i = 0; i < count; i++)
            once += visits[i] == 1;
        ck_assert_int_eq(once, count);
    }
}
END_TEST

static void assert_runs(const opreg_tensor *first, const opreg_tensor *second, int64_t runs, int64_t length) {
    opreg_walk walk;
    opreg_walk_init(&walk, 2, (const opreg_tensor *[]){first, second});
    for (opreg_run run = opreg_walk_range(&walk, 0, walk.count); opreg_walk_next(&walk, &run); runs--) {
        ck_assert_int_eq(run.length, length);
        ck_assert_int_eq(run.steps[0], opreg_dtype_size(first->dtype));
    }
    ck_assert_int_eq(runs, 0);
}

START_TEST(runs_follow_memory_and_are_as_long_as_the_strides_allow) {
    opreg_tensor packed = TENSOR(memory, OPREG_INT16, 2, 1, 3, 4), row = TENSOR(memory, OPREG_INT16, 4);
    opreg_tensor number = opreg_tensor_wrap(memory, OPREG_INT16, 0, NULL), transposed = packed;
    memcpy(transposed.strides, (int64_t[]){1, 99, 2, 6}, 4 * sizeof(int64_t));
    assert_runs(&packed, &packed, 1, 24);
    assert_runs(&transposed, &transposed, 1, 24);
    assert_runs(&packed, &number, 1, 24);
    assert_runs(&packed, &row, 6, 4);
    assert_runs(&transposed, &packed, 12, 2);
    assert_runs(&number, &number, 1, 1);
}
END_TEST

START_TEST(an_empty_tensor_has_no_runs) {
    opreg_tensor empty = TENSOR(memory, OPREG_INT16, 3, 0, 4), row = TENSOR(memory, OPREG_INT16, 4);
    assert_runs(&empty, &row, 0, 0);
}
END_TEST

START_TEST(sixteen_axes_that_cannot_merge_are_walked) {
    opreg_tensor packed = TENSOR(memory, OPREG_INT8, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2),
                 reversed = packed;
    for (int32_t axis = 0; axis < OPREG_MAX_RANK; axis++)
        reversed.strides[axis] = INT64_C(1) << axis;
    assert_runs(&packed, &reversed, 1 << 15, 2);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, ranges_that_make_up_a_walk_visit_each_element_once_with_its_partners);
    tcase_add_test(tests, runs_follow_memory_and_are_as_long_as_the_strides_allow);
    tcase_add_test(tests, an_empty_tensor_has_no_runs);
    tcase_add_test(tests, sixteen_axes_that_cannot_merge_are_walked);
}
