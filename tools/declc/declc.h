// The declaration compiler's model of its input, and the stages that build and write it.
#ifndef OPREG_DECLC_H
#define OPREG_DECLC_H

#include "base/arena.h"

#include <opreg/schema.h>

#include <setjmp.h>
#include <stdio.h>

typedef struct source_file {
    const char *path, *text;
    const char *family; ///< The name of its folder.
} source_file;

typedef enum token_kind {
    TOKEN_END,
    TOKEN_NAME,
    TOKEN_NUMBER,
    TOKEN_STRING,
    TOKEN_MARK,
    TOKEN_DOC
} token_kind;

typedef struct token {
    token_kind kind;
    bool starts_line;
    const source_file *file;
    const char *start, *end; ///< In the file's text.
    const char *text;        ///< Strings are unquoted, and documentation is without its slashes.
} token;

/// A constant. A list's items are numbers, bools or strings.
typedef struct literal {
    const token *at;
    opreg_tag tag;
    int64_t integer;
    double real;
    const char *string;
    struct literal *items;
    int64_t count;
} literal;

/// A list of texts that grows, and always ends with NULL once it has an item.
typedef struct text_list {
    const char **items;
    int64_t count, room;
} text_list;

typedef enum param_role { ROLE_INPUT, ROLE_ATTRIBUTE, ROLE_OUTPUT } param_role;

typedef struct param {
    const token *at;
    param_role role;
    opreg_param schema; ///< Less `choices`, `default_value` and the functions, which are below.
    text_list choices;
    literal default_value;
    const char *compute;        ///< A C expression.
    const char *index_range[2]; ///< Likewise, or NULL.
    bool has_shape, has_valid;
} param;

typedef struct variable {
    const token *at;
    opreg_dtypes dtypes;
    bool is_index;
} variable;

typedef struct operation {
    const token *at;
    const char *name, *c_name, *doc, *text;
    param params[OPREG_MAX_PARAMS];
    int32_t count, counts[3]; ///< In all, and for each role.
    variable variables[OPREG_MAX_VARIABLES];
    int32_t variable_count, dtype_param, format_param;
    uint32_t flags;
    bool has_tolerance;
    double tolerance, complex_tolerance;
    text_list checks, shapes; ///< C statements.
    text_list cases;
    const char *flops, *complex_flops; ///< C expressions, or NULL.
    int32_t cost;
    struct operation *next;
} operation;

/// A shape rule that is written in C.
typedef struct rule {
    const token *at;
    const char *parameters;
    struct rule *next;
} rule;

typedef struct compiler {
    opr_arena arena;
    jmp_buf on_error;
    const char *message; ///< Set before the jump.
    const char *name;
    bool builtin;
    const token *next;
    operation *operations, *last;
    int32_t operation_count;
    rule *rules;
} compiler;

// diagnose.c: memory and errors, which both leave through `on_error`.
_Noreturn OPREG_PRINTF(3, 4) void fail_at(compiler *c, const token *at, const char *format, ...);
void *allocate(compiler *c, size_t count, size_t size);
OPREG_PRINTF(2, 3) const char *format_text(compiler *c, const char *format, ...);
void append_text(compiler *c, text_list *list, const char *text);
/// "file:line".
const char *place_of(compiler *c, const token *at);
/// "; did you mean ...?" where some of the NULL-terminated `names` are near, else a list of them all.
const char *hint_among(compiler *c, const char *wanted, const char *const *names);

// lex.c
const token *read_tokens(compiler *c, const source_file *file);
bool token_is(const token *at, const char *text);
/// Whether a clause, which ends with its line, has more words.
bool line_goes_on(const compiler *c);
bool accept(compiler *c, const char *text);
void expect(compiler *c, const char *text, const char *where);
_Noreturn void fail_expected(compiler *c, const char *what);
const token *expect_kind(compiler *c, token_kind kind, const char *what);
/// The source from `first` up to the next token, less comments.
const char *source_since(compiler *c, const token *first);

// literal.c
literal parse_number(compiler *c);
/// Reads a constant that suits `target`.
literal parse_literal(compiler *c, const param *target);
opreg_dtype dtype_named(const char *name);
opreg_dtypes parse_dtype_set(compiler *c);
opreg_layout parse_layout(compiler *c);

// parse.c
void parse_file(compiler *c, const source_file *file);
/// -1 where there is none.
int32_t find_param(const operation *op, const char *name);
int32_t find_variable(const operation *op, const char *name);
/// Reads the name of an argument of `op`, and gives its index.
int32_t parse_param_name(compiler *c, const operation *op);
/// Adds a format or a valid text, which has just been read.
void append_choice(compiler *c, param *p, const char *text);

// clause.c, shape_clause.c and case_clause.c
void parse_clause(compiler *c, operation *op);
void finish_operation(compiler *c, operation *op);
void parse_shape_clause(compiler *c, operation *op);
void parse_case_clause(compiler *c, operation *op);

// expression.c: these give C code over `args`.
const char *parse_quantity(compiler *c, const operation *op);
const char *parse_condition(compiler *c, const operation *op);
/// As parse_quantity, for code that runs once the outputs have their shapes.
const char *parse_late_quantity(compiler *c, const operation *op);

// c_types.c: how each kind of argument is written.
const char *kind_name(opreg_kind kind);
bool kind_is_number(opreg_kind kind);
const char *kernel_type(compiler *c, const param *p);
/// For opreg_schema's `prototype`.
const char *kernel_parameters(compiler *c, const operation *op);
const char *caller_type(compiler *c, const param *p);
/// The argument at `index`, as its kernel takes it from `args`.
const char *unpacked(compiler *c, const operation *op, int32_t index);
/// The statement that puts a typed caller's argument into `args`.
const char *packed(compiler *c, const operation *op, int32_t index);
const char *c_string(compiler *c, const char *text);
const char *c_double(compiler *c, double value);

// emit_header.c and emit_schema.c
void emit_header(compiler *c, FILE *out);
void emit_rules_header(compiler *c, FILE *out);
void emit_schemas(compiler *c, FILE *out);

#endif
