// Reads the literals of the command line and of `case:` templates: tensors and attributes.
//
// A problem shows the text, with a mark under the place.
#ifndef OPREG_FORMATS_LITERAL_H
#define OPREG_FORMATS_LITERAL_H

#include "base/arena.h"
#include "tools/formats/problem.h"

#include <opreg/schema.h>

/// A number, or nested lists of numbers. It lasts as long as its text and its arena.
typedef struct opr_literal {
    const char *text; ///< NULL where the numbers come from a tensor.
    int32_t rank;
    int64_t shape[OPREG_MAX_RANK], count;
    opreg_scalar *numbers; ///< In row-major order: bool, int64, uint64, float64 or complex128.
    const char **places;   ///< Where each number is in `text`.
    opreg_dtype kind;      ///< The first of int64, float64 and complex128 that is of every number's kind.
} opr_literal;

/// Reads such texts as `-3`, `true`, `1-2j` and `[[1,2],[nan,-inf]]`.
bool opr_literal_read(const char *text, opr_arena *arena, opr_literal *literal, opr_problem *problem);

/// Refuses a number that is out of the range of `dtype`, or would lose a fraction in an integer, or its
/// imaginary part. Rounding to a floating dtype is allowed.
bool opr_literal_check(const opr_literal *literal, opreg_dtype dtype, opr_problem *problem);

/// Checks the numbers and makes a tensor of them, which the caller releases.
bool opr_literal_to_tensor(const opr_literal *literal, opreg_dtype dtype, opreg_tensor *tensor,
                           opr_problem *problem);

/// Reads the value of the attribute `param`, of any kind, and gives it the attribute's name. A string may be
/// quoted, and one item alone is a list of one. A dtype is tagged as one, and a layout or a place as a
/// string. The text of a computed default, such as `all`, gives OPREG_TAG_NONE. Ranges and choices are left
/// to the call. What `value` points to is in the arena.
bool opr_attribute_read(const opreg_param *param, const char *text, opr_arena *arena, opreg_value *value,
                        opr_problem *problem);

/// Likewise from a host tensor, for an attribute that is made of numbers.
bool opr_attribute_of_tensor(const opreg_param *param, const opreg_tensor *tensor, opr_arena *arena,
                             opreg_value *value, opr_problem *problem);

/// Whether attributes of this kind are made of numbers or bools.
bool opr_attribute_is_numeric(opreg_kind kind);

/// Puts `text` below the problem, with a mark under `place`, and returns false.
bool opr_literal_mark(const char *text, const char *place, opr_problem *problem);

#endif
