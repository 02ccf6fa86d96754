// Tensors as text, so that one assertion states a dtype, a shape and every element.
#ifndef OPREG_TESTS_DESCRIBE_H
#define OPREG_TESTS_DESCRIBE_H

#include "support/testing.h"

#include <opreg/kit/element.h>

typedef struct description {
    char text[1024];
} description;

/// Such as "float32[2, 1]{1,2.5}", with the real parts in row-major order. Without memory, there are no
/// braces.
static inline description describe(const opreg_tensor *tensor) {
    description made;
    int used = snprintf(made.text, sizeof made.text, "%s%s%s", opreg_dtype_name(tensor->dtype),
                        opreg_shape_text(tensor).text, tensor->memory ? "{" : "");
    for (int64_t i = 0; tensor->memory && i < opreg_tensor_count(tensor); i++) {
        ck_assert_int_lt(used, sizeof made.text - 32);
        used += sprintf(made.text + used, "%s%g", i ? "," : "", opreg_tensor_get(tensor, i).real);
    }
    (void)sprintf(made.text + used, "%s", tensor->memory ? "}" : "");
    return made;
}

#define assert_tensor(tensor, wanted)                                                                        \
    do {                                                                                                     \
        description described = describe(&(tensor));                                                         \
        ck_assert_str_eq(described.text, (wanted));                                                          \
    } while (0)

static inline bool all_zeros(const void *object, size_t size) {
    static const opreg_sparse zeros[2];
    return size <= sizeof zeros && memcmp(object, zeros, size) == 0;
}

/// For a descriptor or a list of any kind.
#define assert_blank(object) ck_assert(all_zeros(&(object), sizeof(object)))

#endif
