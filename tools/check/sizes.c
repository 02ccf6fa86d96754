// Chooses a template for a case, and a value for each size that it names.
#include "case.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
    /// For each element that a group allows, the multiply-adds that a product may take.
    WORK_PER_ELEMENT = 24,
    /// What a sparse matrix is taken to hold in each row.
    SPARSE_ROW_LENGTH = 4,
    LARGEST_SMALL_SIZE = 5,
};

/// Beside the widths of vectors, register tiles and unrolled loops.
static const int16_t odd_sizes[] = {1,  2,  3,  4,  5,  6,   7,   8,   9,   11,  12, 13,
                                    14, 15, 16, 17, 23, 24,  25,  31,  32,  33,  47, 48,
                                    49, 63, 64, 65, 97, 127, 128, 129, 255, 257, 513};

static size_t name_length(const char *name) {
    size_t length = 0;
    while (isalnum((unsigned char)name[length]) || name[length] == '_')
        length++;
    return length;
}

/// The size whose name is next in `text`. A new name is added, with the size 1.
static int64_t read_name(check_template *drawn, const char **text) {
    const char *name = *text;
    size_t length = name_length(name);
    *text += length;
    for (int32_t i = 0; i < drawn->count; i++)
        if (name_length(drawn->names[i]) == length && memcmp(drawn->names[i], name, length) == 0)
            return drawn->sizes[i];
    if (drawn->count < CHECK_MAX_SIZES) {
        drawn->names[drawn->count] = name;
        drawn->sizes[drawn->count++] = 1;
    }
    return 1;
}

bool check_holds_sizes(const opreg_param *param, const char *text) {
    const opreg_kind kind = param->kind;
    if (kind == OPREG_KIND_SCALAR)
        return islower((unsigned char)*text) && name_length(text) == 1;
    return kind == OPREG_KIND_INT32 || kind == OPREG_KIND_INT64 || kind == OPREG_KIND_INT_ARRAY ||
           kind == OPREG_KIND_INT32_LIST || kind == OPREG_KIND_INT64_LIST;
}

int64_t check_read_size(check_template *drawn, const char **text) {
    for (int64_t sum = 0;; ++*text) {
        char *end;
        if (islower((unsigned char)**text)) {
            sum += read_name(drawn, text);
        } else {
            sum += strtoll(*text, &end, 10);
            *text = end;
        }
        if (**text != '+')
            return sum;
    }
}

int32_t check_read_shape(check_template *drawn, const char **text, int64_t shape[OPREG_MAX_RANK]) {
    *text += **text == '(';
    if (**text != '[')
        return -1;
    int32_t rank = 0;
    for (++*text; rank < OPREG_MAX_RANK && **text && **text != ']'; *text += **text == ',')
        shape[rank++] = check_read_size(drawn, text);
    *text += **text == ']';
    *text += **text == ',';
    return rank;
}

static bool is_sparse(const opreg_param *param) {
    return (param->kind == OPREG_KIND_SPARSE || param->kind == OPREG_KIND_SPARSE_LIST) &&
           !(param->flags & OPREG_PARAM_DENSE_TOO);
}

/// The elements of the largest input. Reading the shapes also finds the names in them.
static double largest_input(const opreg_schema *schema, check_template *drawn) {
    double largest = 0;
    // With no inputs, a list of sizes is the shape of what is made.
    for (int32_t i = 0; i < (schema->input_count ? schema->input_count : schema->attribute_count); i++) {
        if (!schema->input_count && schema->params[i]->kind != OPREG_KIND_INT_ARRAY)
            continue;
        int64_t shape[OPREG_MAX_RANK];
        const char *text = drawn->texts[i] ? drawn->texts[i] : "";
        for (int32_t rank; (rank = check_read_shape(drawn, &text, shape)) >= 0;) {
            double count = 1;
            for (int32_t axis = 0; axis < rank; axis++)
                count *= (double)shape[axis];
            if (is_sparse(schema->params[i]) && rank == 2 && shape[1] > SPARSE_ROW_LENGTH)
                count = (double)shape[0] * SPARSE_ROW_LENGTH + (double)shape[1];
            largest = count > largest ? count : largest;
        }
    }
    return largest;
}

/// An inexact dense operation may take a step for every combination of its sizes, as a product does.
static bool fits(const opreg_schema *schema, check_template *drawn, int64_t elements) {
    double work = 1;
    for (int32_t i = 0; i < drawn->count; i++) {
        if (drawn->sizes[i] > elements)
            return false;
        work *= (double)drawn->sizes[i];
    }
    bool multiplies = schema->tolerance > 0 && schema->format_param < 0;
    return largest_input(schema, drawn) <= (double)elements &&
           (!multiplies || work <= (double)elements * WORK_PER_ELEMENT);
}

static void use_template(const opreg_schema *schema, int64_t turn, check_template *drawn) {
    int32_t arguments = schema->input_count + schema->attribute_count;
    *drawn = (check_template){0};
    for (int32_t i = 0; i < arguments; i++)
        drawn->texts[i] = schema->cases[turn % schema->case_count * arguments + i];
    largest_input(schema, drawn);
    for (int32_t i = schema->input_count; i < arguments; i++) {
        const bool counts = drawn->texts[i] && check_holds_sizes(schema->params[i], drawn->texts[i]);
        for (const char *text = drawn->texts[i]; counts && *text;) {
            if (islower((unsigned char)*text))
                read_name(drawn, &text);
            else
                text++;
        }
    }
}

/// Goes through every size of every template in turn. Returns the one to favour.
static int32_t use_template_and_size(const opreg_schema *schema, int64_t turn, check_template *drawn) {
    for (int64_t next = 0;; next++) {
        use_template(schema, next, drawn);
        int32_t count = drawn->count > 0 ? drawn->count : 1;
        if (turn < count)
            return (int32_t)turn;
        turn -= count;
    }
}

/// Gives every input the shape [a, b, ...], and every list a few such items.
static void use_one_shape(check_case *c, int32_t rank, check_template *drawn) {
    enum { MOST_ITEMS = 3 };
    *drawn = (check_template){0};
    for (int32_t i = 0; i < c->schema->input_count; i++) {
        opreg_kind kind = c->schema->params[i]->kind;
        bool list = kind == OPREG_KIND_TENSOR_LIST || kind == OPREG_KIND_SPARSE_LIST;
        char *text = check_allocate(c->arena, MOST_ITEMS, 2 * OPREG_MAX_RANK + 4);
        drawn->texts[i] = text;
        for (int64_t left = list ? 1 + check_below(&c->random, MOST_ITEMS) : 1; left > 0; left--) {
            *text++ = '[';
            for (int32_t axis = 0; axis < rank; axis++) {
                *text++ = (char)('a' + axis);
                *text++ = ',';
            }
            *text++ = ']';
        }
    }
    largest_input(c->schema, drawn);
}

/// For an operation without templates. Returns the axis to favour.
static int32_t use_any_rank(check_case *c, int64_t turn, check_template *drawn) {
    static const int8_t ranks[] = {1, 2, 2, 3, 1, 2, 3, 4};
    static const int8_t long_ranks[] = {1, 2, 2, 3}, long_axes[] = {0, 0, 1, 1};
    check_sizes sizes = c->group->sizes;
    bool first_try = turn == c->index;
    int32_t rank = (int32_t)ranks[check_below(&c->random, OPREG_COUNT(ranks))];
    if (sizes == SIZES_DEEP)
        rank = turn == 0 ? OPREG_MAX_RANK : 5 + (int32_t)check_below(&c->random, OPREG_MAX_RANK - 4);
    else if (first_try && sizes == SIZES_SINGLE)
        rank = (int32_t)(turn % 3);
    else if (first_try && sizes == SIZES_COUNTING)
        rank = 1;
    else if (first_try && sizes == SIZES_LONG)
        rank = (int32_t)long_ranks[turn % OPREG_COUNT(long_ranks)];
    else if ((first_try && (sizes == SIZES_EVEN || (sizes == SIZES_LARGE && turn < 2))) ||
             (rank == 1 && c->group->input_layouts == LAYOUT_TRANSPOSED))
        rank = 2;
    use_one_shape(c, rank, drawn);
    if (first_try && sizes == SIZES_LONG && turn < OPREG_COUNT(long_axes))
        c->focus = (int32_t)long_axes[turn];
    if (first_try && sizes == SIZES_LARGE && turn < 2 && !c->group->call)
        c->focus = (int32_t)turn;
    if (c->focus >= 0)
        return c->focus;
    return check_one_in(&c->random, 2) && rank > 0 ? rank - 1 : (int32_t)check_below(&c->random, rank);
}

static int64_t draw_size(check_case *c, bool favoured) {
    enum { MODEST_SIZES = 22 }; // Of odd_sizes: up to 33.
    switch (c->group->sizes) {
    case SIZES_SINGLE:
    case SIZES_EVEN:
        return 1;
    case SIZES_EMPTY:
        return favoured ? 0 : 1 + check_below(&c->random, LARGEST_SMALL_SIZE);
    case SIZES_SMALL:
        return 1 + check_below(&c->random, LARGEST_SMALL_SIZE);
    case SIZES_DEEP:
        return 1 + check_below(&c->random, 3);
    case SIZES_COUNTING:
        return favoured ? c->index + 1 : odd_sizes[check_below(&c->random, MODEST_SIZES)];
    case SIZES_ODD:
        return odd_sizes[check_below(&c->random, OPREG_COUNT(odd_sizes))];
    case SIZES_LARGE:
        return 6 + check_below(&c->random, 20);
    default:
        return odd_sizes[1 + check_below(&c->random, MODEST_SIZES - 1)];
    }
}

/// Halves sizes until the template fits, and the favoured one last.
static void shrink(check_case *c, check_template *drawn, int32_t favoured, int64_t elements) {
    while (!fits(c->schema, drawn, elements)) {
        int32_t largest = -1;
        for (int32_t i = 0; i < drawn->count; i++)
            if (i != favoured && drawn->sizes[i] > (largest < 0 ? 2 : drawn->sizes[largest]))
                largest = i;
        if (largest < 0 && drawn->count > 0) {
            int32_t start = (int32_t)check_below(&c->random, drawn->count);
            for (int32_t i = 0; i < drawn->count; i++)
                if (drawn->sizes[(start + i) % drawn->count] > 1)
                    largest = (start + i) % drawn->count;
        }
        if (largest < 0)
            return;
        drawn->sizes[largest] = (drawn->sizes[largest] + 1) / 2;
    }
}

/// Grows the size `only`, or all if that is -1, for as long as the template fits.
static void grow(check_case *c, check_template *drawn, int32_t only, int64_t elements) {
    while (drawn->count > 0) {
        check_template grown = *drawn;
        for (int32_t i = 0; i < grown.count; i++) {
            int64_t size = grown.sizes[i];
            if (only < 0 || i == only)
                grown.sizes[i] += c->group->sizes == SIZES_EVEN ? size : 1 + size / 16;
        }
        if (!fits(c->schema, &grown, elements))
            return;
        *drawn = grown;
    }
}

void check_draw_template(check_case *c, int64_t turn, int64_t elements, check_template *drawn) {
    check_sizes sizes = c->group->sizes;
    int32_t favoured;
    c->focus = -1;
    if (c->schema->case_count == 0) {
        favoured = use_any_rank(c, turn, drawn);
    } else if (sizes == SIZES_LONG || sizes == SIZES_EMPTY) {
        favoured = use_template_and_size(c->schema, turn, drawn);
    } else {
        // The first template is taken to be the main one, and gets the cases that the others can spare.
        bool spare = turn >= c->schema->case_count && check_one_in(&c->random, 2);
        use_template(c->schema, spare ? 0 : turn, drawn);
        favoured = (int32_t)check_below(&c->random, drawn->count);
    }
    for (int32_t i = 0; i < drawn->count; i++)
        drawn->sizes[i] = draw_size(c, i == favoured);
    shrink(c, drawn, favoured, elements);
    if (sizes == SIZES_LONG || sizes == SIZES_LARGE || sizes == SIZES_EVEN)
        grow(c, drawn, sizes == SIZES_LONG ? favoured : -1, elements);
}
