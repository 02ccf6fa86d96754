// Why a file or a literal was refused. Functions of tools/formats return false, and leave the reason here.
#ifndef OPREG_FORMATS_PROBLEM_H
#define OPREG_FORMATS_PROBLEM_H

#include <opreg/status.h>

typedef struct opr_problem {
    char text[2048];   ///< May have several lines, and has no last newline.
    bool is_of_memory; ///< Set where memory is what lacks. A caller that asks starts it as false.
} opr_problem;

/// Sets the reason, which may quote the one before it.
OPREG_EXTERN OPREG_PRINTF(2, 3) void opr_problem_set(opr_problem *problem, const char *format, ...);

/// For `return opr_refuse(...)`. A macro, so that compilers and analysers see the false.
#define opr_refuse(problem, ...) (opr_problem_set((problem), __VA_ARGS__), false)

/// For where an allocation has failed.
#define opr_refuse_memory(problem) ((problem)->is_of_memory = true, opr_refuse((problem), "out of memory"))

/// The start of some input, safe to print: `opr_excerpt(...).text` lasts to the end of the expression.
typedef struct opr_excerpt_text {
    char text[176];
} opr_excerpt_text;

OPREG_EXTERN opr_excerpt_text opr_excerpt(const char *bytes, size_t length);

#endif
