// Reads Matrix Market files. Memory grows with the entries that are there, whatever the size line promises.
#include "mtx.h"

#include "base/spelling.h"
#include "mtx_scan.h"
#include "number.h"

#include <opreg/kit/element.h>

#include <inttypes.h>
#include <math.h>

enum object { MATRIX, VECTOR };
enum form { COORDINATE, ARRAY };
enum field { REAL, INTEGER, COMPLEX, PATTERN, DOUBLE, UNSIGNED };
enum symmetry { GENERAL, SYMMETRIC, SKEW, HERMITIAN };

/// The words of the banner after its first, each in the order of its enum.
enum { OBJECT, FORM, FIELD, SYMMETRY, BANNER_WORDS };
static const struct {
    const char *name, *listed, *choices[7];
} banner_words[BANNER_WORDS] = {
    {"object", "matrix or vector", {"matrix", "vector"}},
    {"format", "coordinate or array", {"coordinate", "array"}},
    {"field",
     "real, integer, complex or pattern",
     {"real", "integer", "complex", "pattern", "double", "unsigned-integer"}},
    {"symmetry",
     "general, symmetric, skew-symmetric or hermitian",
     {"general", "symmetric", "skew-symmetric", "hermitian"}},
};

/// Those of the banner, and one that should not be there.
enum { MOST_WORDS = BANNER_WORDS + 2 };

/// What is read at once for each thread: it stays in the cache.
enum { THREAD_CHUNK = 1 << 18 };

typedef struct reader {
    opr_source *source;
    opr_matrix *matrix;
    opr_problem *problem;
    int banner[BANNER_WORDS];
    opr_mtx_line line;
    int64_t promised;
    int64_t shared_fill; ///< The last of the source's fills that the threads were given.
    int word_count;      ///< Of the current line; 0 at the end of the file.
    char *words[MOST_WORDS];
} reader;

static void name_line(const reader *r) {
    opr_problem_set(r->problem, "%s:%" PRId64 ": %s", r->source->path, r->source->line, r->problem->text);
}

#define refuse_line(r, ...) (opr_problem_set((r)->problem, __VA_ARGS__), name_line(r), false)

static opr_excerpt_text shown(const char *word) {
    return opr_excerpt(word, strlen(word));
}

/// The bytes of the space at `text`, or 0. Text that is copied from a web page has no-break spaces.
static int space_at(const char *text) {
    if (*text == '\xc2')
        return text[1] == '\xa0' ? 2 : 0;
    return *text == ' ' || *text == '\t' || *text == '\f' || *text == '\v';
}

/// Cuts the next line that has any words into them. A word that starts with `comment` ends a line.
static bool read_words(reader *r, char comment) {
    for (r->word_count = 0; r->word_count == 0;) {
        char *at;
        if (!opr_source_line(r->source, &at, r->problem))
            return false;
        if (!at)
            return true;
        for (;; r->word_count++) {
            for (int length; (length = space_at(at)) > 0; at += length)
                *at = '\0';
            if (!*at || *at == comment)
                break;
            if (r->word_count < MOST_WORDS)
                r->words[r->word_count] = at;
            while (*at && !space_at(at))
                at++;
        }
    }
    return true;
}

static bool read_banner_word(reader *r, int position) {
    const char *name = banner_words[position].name, *listed = banner_words[position].listed;
    if (position + 1 >= r->word_count)
        return refuse_line(r, "the banner ends before its %s, which is %s", name, listed);
    const char *word = r->words[position + 1], *const *choices = banner_words[position].choices;
    for (r->banner[position] = 0; choices[r->banner[position]]; r->banner[position]++)
        if (opr_same_letters(word, choices[r->banner[position]]))
            return true;
    return refuse_line(r, "the banner's %s is '%s', not %s", name, shown(word).text, listed);
}

static bool read_banner(reader *r) {
    if (opr_source_starts_with(r->source, "\xff\xfe") || opr_source_starts_with(r->source, "\xfe\xff"))
        return opr_refuse(r->problem, "%s: it is saved as UTF-16; save it as UTF-8", r->source->path);
    while (opr_source_starts_with(r->source, "\xef\xbb\xbf"))
        r->source->next += 3;
    if (!read_words(r, '\0'))
        return false;
    const char *first = r->word_count ? r->words[0] : "";
    if (*first != '%' || !opr_same_letters(first + strspn(first, "%"), "MatrixMarket"))
        return refuse_line(r,
                           "it starts with '%s', not with a banner such as '%%%%MatrixMarket matrix "
                           "coordinate real general'",
                           shown(first).text);
    for (int position = 0; position < BANNER_WORDS; position++)
        if (!read_banner_word(r, position))
            return false;
    int field = r->banner[FIELD], symmetry = r->banner[SYMMETRY];
    if (r->word_count >= MOST_WORDS && *r->words[MOST_WORDS - 1] != '%')
        return refuse_line(r, "the banner goes on with '%s' after its symmetry; start a comment with %%",
                           shown(r->words[MOST_WORDS - 1]).text);
    if (r->banner[OBJECT] == VECTOR && symmetry != GENERAL)
        return refuse_line(r, "a vector has no symmetry; write 'general'");
    if (r->banner[FORM] == ARRAY && field == PATTERN)
        return refuse_line(r, "an array lists values, so cannot be a pattern");
    if (field == UNSIGNED && symmetry == SKEW)
        return refuse_line(r, "unsigned integers cannot be skew-symmetric");
    static const opreg_dtype dtypes[] = {OPREG_FLOAT64, OPREG_INT64,   OPREG_COMPLEX128,
                                         OPREG_FLOAT64, OPREG_FLOAT64, OPREG_UINT64};
    *r->matrix = (opr_matrix){.dtype = dtypes[field],
                              .is_vector = r->banner[OBJECT] == VECTOR,
                              .is_pattern = field == PATTERN,
                              .is_full = r->banner[FORM] == ARRAY};
    int indices = r->matrix->is_full ? 0 : 2 - r->matrix->is_vector;
    r->line = (opr_mtx_line){indices, (field == COMPLEX) + (field != PATTERN), symmetry == SKEW && indices};
    return true;
}

static bool refuse_number(reader *r, const char *word) {
    const char *comma = strchr(word, ',');
    if (comma && !strchr(word, '.') && !strchr(comma + 1, ',') && comma[1] >= '0' && comma[1] <= '9')
        return refuse_line(
            r, "'%s' has a decimal comma; write numbers with a point, and put spaces between them",
            shown(word).text);
    if (comma || strchr(word, ';'))
        return refuse_line(
            r, "'%s' is not a number; put spaces between numbers, and no commas or semicolons in them",
            shown(word).text);
    return refuse_line(r, "'%s' is not a number", shown(word).text);
}

static bool read_number(reader *r, const char *word, opreg_scalar *number) {
    const char *end = opr_number_read(word, number);
    if (end && !*end)
        return true;
    // Fortran leaves out the letter to make room for an exponent of three digits: 0.1234-100.
    char mended[80];
    if (end && (*end == '+' || *end == '-') && strlen(end) == 4 && strchr(word, '.') && end - word < 64) {
        snprintf(mended, sizeof mended, "%.*se%.4s", (int)(end - word), word, end);
        end = opr_number_read(mended, number);
    }
    return (end && !*end) || refuse_number(r, word);
}

/// Takes 3.0 and 1e3 too, which programs that have only floating-point arrays write.
static bool read_integer(reader *r, const char *word, const char *what, opreg_dtype dtype, int64_t *integer) {
    opreg_scalar number;
    if (!read_number(r, word, &number))
        return false;
    if (number.real != floor(number.real))
        return refuse_line(r, "the %s %s is not a whole number", what, shown(word).text);
    if (number.dtype != dtype && !opr_number_is_held(number, dtype))
        return refuse_line(r, "the %s %s does not fit in %s", what, shown(word).text,
                           opreg_dtype_name(dtype));
    if (number.dtype == OPREG_FLOAT64 && fabs(number.real) >= 0x1p53)
        return refuse_line(r, "the %s %s is too large to be exact, or does not fit in %s", what,
                           shown(word).text, opreg_dtype_name(dtype));
    *integer = (int64_t)opreg_scalar_to_integer(number, dtype);
    return true;
}

/// Checks the count of words. One that is no number is the likelier mistake, so is reported first.
static bool expect_words(reader *r, const char *what, const char *const *names, int count) {
    if (r->word_count == count)
        return true;
    opreg_scalar number;
    for (int i = 0; i < r->word_count && i < MOST_WORDS; i++)
        if (!read_number(r, r->words[i], &number))
            return false;
    char list[80] = "", *end = list;
    for (int i = 0; i < count; i++)
        end += sprintf(end, "%s%s", i ? ", " : "", names[i]);
    return refuse_line(r, "by the banner, %s has %d number%s (%s), but this line has %d", what, count,
                       count == 1 ? "" : "s", list, r->word_count);
}

/// The number of values that an array file lists, or -1 where that overflows.
static int64_t array_count(const reader *r) {
    int64_t rows = r->matrix->shape[0], all;
    if (__builtin_mul_overflow(rows, r->matrix->shape[1], &all))
        return -1;
    if (r->banner[SYMMETRY] == GENERAL)
        return all;
    return (all - rows) / 2 + (r->banner[SYMMETRY] == SKEW ? 0 : rows);
}

static bool read_sizes(reader *r) {
    if (!read_words(r, '%'))
        return false;
    if (r->word_count == 0)
        return refuse_line(r, "the file ends before its size line");
    opr_matrix *matrix = r->matrix;
    const char *names[3] = {"rows", "columns"};
    int64_t *sizes[3] = {&matrix->shape[0], &matrix->shape[1]};
    int count = matrix->is_vector ? 1 : 2;
    matrix->shape[1] = 1;
    if (!matrix->is_full) {
        names[count] = "entries";
        sizes[count++] = &r->promised;
    }
    if (!expect_words(r, "the size line", names, count))
        return false;
    for (int i = 0; i < count; i++) {
        if (!read_integer(r, r->words[i], "size", OPREG_INT64, sizes[i]))
            return false;
        if (*sizes[i] < 0)
            return refuse_line(r, "the number of %s is negative: %" PRId64, names[i], *sizes[i]);
    }
    if (r->banner[SYMMETRY] != GENERAL && matrix->shape[0] != matrix->shape[1])
        return refuse_line(r, "a %s matrix is square, but this is %" PRId64 " by %" PRId64,
                           banner_words[SYMMETRY].choices[r->banner[SYMMETRY]], matrix->shape[0],
                           matrix->shape[1]);
    if (matrix->is_full)
        r->promised = array_count(r);
    return r->promised >= 0 || refuse_line(r, "an array of this size is too large for any machine");
}

static bool read_index(reader *r, int axis, int64_t *index) {
    const char *what = axis ? "column" : "row";
    if (!read_integer(r, r->words[axis], what, OPREG_INT64, index))
        return false;
    if (*index < 1 || *index > r->matrix->shape[axis])
        return refuse_line(r, "the %s %" PRId64 " is outside 1 to %" PRId64 "%s", what, *index,
                           r->matrix->shape[axis], *index == 0 ? "; indices count from 1" : "");
    --*index;
    return true;
}

static bool read_value(reader *r, char *const *words, int count, opr_entry *entry) {
    if (opreg_dtype_in(r->matrix->dtype, OPREG_DTYPES_INTEGER))
        return read_integer(r, words[0], "integer value", r->matrix->dtype, &entry->value.integer);
    entry->value.parts[0] = 1;
    for (int i = 0; i < count; i++) {
        opreg_scalar number;
        if (!read_number(r, words[i], &number))
            return false;
        entry->value.parts[i] = number.real;
    }
    return true;
}

/// The entries of an array get their places later.
static bool read_entry(reader *r) {
    opr_matrix *matrix = r->matrix;
    opr_entry entry = {0};
    bool is_complex = r->banner[FIELD] == COMPLEX;
    int indices = r->line.indices, values = r->line.values;
    const char *names[4] = {"row", "column"};
    names[indices] = is_complex ? "real part" : "value";
    names[indices + 1] = "imaginary part";
    if (!expect_words(r, "an entry", names, indices + values) ||
        (indices > 0 && !read_index(r, 0, &entry.row)) || (indices > 1 && !read_index(r, 1, &entry.column)) ||
        !read_value(r, r->words + indices, values, &entry))
        return false;
    if (!opr_matrix_append(matrix, entry, r->problem))
        return refuse_line(r, "%s", r->problem->text);
    if (!r->line.avoids_diagonal)
        return true;
    opreg_scalar value = opr_matrix_value(matrix, matrix->entries.count - 1);
    if (entry.row == entry.column && (value.real != 0 || value.imag != 0))
        return refuse_line(r, "a skew-symmetric matrix has only zeros on its diagonal");
    return true;
}

/// The most entries that `bytes` of text could add.
static int64_t entries_within(const reader *r, int64_t bytes) {
    int64_t wanted = r->promised - r->matrix->entries.count;
    int64_t most = bytes / 2 / (r->line.indices + r->line.values);
    return most < wanted ? most : wanted;
}

/// Spares the entries from being moved as they grow. If it fails, they grow until they are refused.
static void expect_entries(reader *r) {
    int64_t likely = entries_within(r, r->source->stored_bytes);
    opr_problem ignored;
    (void)opr_matrix_reserve(r->matrix, r->banner[SYMMETRY] == GENERAL ? likely : 2 * likely, &ignored);
}

static bool read_plain_entries(reader *r) {
    opr_source *source = r->source;
    int64_t most = entries_within(r, source->end - source->next);
    if (!opr_matrix_reserve(r->matrix, r->matrix->entries.count + most, r->problem))
        return refuse_line(r, "%s", r->problem->text);
    opr_mtx_scan(source, r->line, most, r->shared_fill < source->fills, r->matrix);
    r->shared_fill = source->fills;
    return true;
}

static bool read_entries(const opreg_context *ctx, reader *r) {
    r->matrix->ctx = ctx;
    r->source->chunk = (size_t)(ctx ? ctx->threads : 1) * THREAD_CHUNK;
    opr_matrix_start(r->matrix);
    expect_entries(r);
    for (;;) {
        if (!read_plain_entries(r) || !read_words(r, '%'))
            return false;
        int64_t count = r->matrix->entries.count;
        if (r->word_count == 0)
            return count == r->promised || refuse_line(r,
                                                       "the file ends after %" PRId64 " of the %" PRId64
                                                       " entries that its size line promises",
                                                       count, r->promised);
        if (count == r->promised)
            return refuse_line(r, "'%s' follows the %" PRId64 " entries that the size line promises",
                               shown(r->words[0]).text, count);
        if (!read_entry(r))
            return false;
    }
}

/// An array lists each column in turn, or its part in the lower triangle.
static void place_values(const opr_matrix *matrix, int symmetry) {
    const opreg_entries entries = matrix->entries;
    for (int64_t i = 0, column = 0; i < entries.count; column++)
        for (int64_t row = symmetry == GENERAL ? 0 : column + (symmetry == SKEW); row < matrix->shape[0];
             row++)
            opreg_entries_place(&entries, i++, row, column);
}

/// The entry across the diagonal. Returns false where an integer has no negative.
static bool mirror(opreg_dtype dtype, int symmetry, opr_entry *entry) {
    *entry = (opr_entry){entry->column, entry->row, entry->value};
    if (opreg_dtype_in(dtype, OPREG_DTYPES_INTEGER))
        return symmetry != SKEW || !__builtin_sub_overflow(0, entry->value.integer, &entry->value.integer);
    if (symmetry == SKEW)
        entry->value.parts[0] = -entry->value.parts[0];
    if (symmetry != SYMMETRIC)
        entry->value.parts[1] = -entry->value.parts[1];
    return true;
}

/// Some neighbouring entries, which one thread mirrors.
typedef struct mirrored_part {
    int64_t begin, end;
    int64_t lower, upper; ///< How many are in each triangle.
    int64_t first;        ///< Where their mirrors go.
    int64_t reached;      ///< `end`, or the entry that has no mirror.
} mirrored_part;

typedef struct mirroring {
    opr_matrix *matrix;
    int symmetry;
    int64_t part_count;
    mirrored_part parts[OPREG_ENTRIES_MOST_PARTS];
} mirroring;

static void count_triangles(void *argument, int64_t part) {
    mirroring *m = argument;
    const opreg_entries entries = m->matrix->entries;
    mirrored_part own = {.begin = opreg_entries_cut(entries.count, m->part_count, part),
                         .end = opreg_entries_cut(entries.count, m->part_count, part + 1)};
    for (int64_t i = own.begin; i < own.end; i++) {
        own.lower += opreg_entries_row(&entries, i) > opreg_entries_column(&entries, i);
        own.upper += opreg_entries_row(&entries, i) < opreg_entries_column(&entries, i);
    }
    m->parts[part] = own;
}

/// Returns whether both triangles have entries.
static bool plan_mirrors(mirroring *m) {
    const opr_matrix *matrix = m->matrix;
    m->part_count = opreg_entries_parts(matrix->ctx, matrix->entries.count);
    opreg_entries_share(matrix->ctx, m->part_count, count_triangles, m);
    int64_t lower = 0, upper = 0;
    for (mirrored_part *each = m->parts; each < m->parts + m->part_count; each++) {
        each->first = matrix->entries.count + lower + upper;
        lower += each->lower;
        upper += each->upper;
    }
    return lower > 0 && upper > 0;
}

static void write_mirrors(void *argument, int64_t part) {
    mirroring *m = argument;
    const opr_matrix given = *m->matrix;
    const int symmetry = m->symmetry;
    const int64_t end = m->parts[part].end;
    int64_t i = m->parts[part].begin;
    for (int64_t next = m->parts[part].first; i < end; i++) {
        opr_entry entry = opr_matrix_entry(&given, i);
        if (entry.row == entry.column)
            continue;
        if (!mirror(given.dtype, symmetry, &entry))
            break;
        opr_matrix_put(&given, next++, entry);
    }
    m->parts[part].reached = i;
}

static bool append_mirrors(mirroring *m, opr_problem *problem) {
    opr_matrix *matrix = m->matrix;
    if (!opr_matrix_reserve(matrix, 2 * matrix->entries.count, problem))
        return false;
    opreg_entries_share(matrix->ctx, m->part_count, write_mirrors, m);
    for (const mirrored_part *each = m->parts; each < m->parts + m->part_count; each++) {
        if (each->reached < each->end)
            return opr_refuse(
                problem, "the entry in row %" PRId64 ", column %" PRId64 " has no negative in int64",
                opr_matrix_row(matrix, each->reached) + 1, opr_matrix_column(matrix, each->reached) + 1);
        matrix->entries.count += each->lower + each->upper;
    }
    return true;
}

/// Either triangle may hold an entry, but one that is in both would count twice. To tell that from a repeat,
/// the repeats are added first.
static bool expand(opr_matrix *matrix, int symmetry, opr_problem *problem) {
    if (symmetry == SKEW && !opr_matrix_keep_values(matrix, problem))
        return false;
    mirroring m = {.matrix = matrix, .symmetry = symmetry};
    const bool has_both = plan_mirrors(&m);
    if (has_both) {
        if (!opr_matrix_merge(matrix, problem))
            return false;
        plan_mirrors(&m);
    }
    if (!append_mirrors(&m, problem))
        return false;
    const int64_t count = matrix->entries.count;
    if (!opr_matrix_merge(matrix, problem))
        return false;
    return !has_both || matrix->entries.count == count ||
           opr_refuse(
               problem,
               "the banner says %s, but entries are given on both sides of the diagonal, and would count "
               "twice; list one triangle, or write 'general'",
               banner_words[SYMMETRY].choices[symmetry]);
}

bool opr_mtx_read(const opreg_context *ctx, opr_source *source, opr_matrix *matrix, opr_problem *problem) {
    *matrix = (opr_matrix){0};
    reader r = {.source = source, .matrix = matrix, .problem = problem};
    if (read_banner(&r) && read_sizes(&r) && read_entries(ctx, &r)) {
        int symmetry = r.banner[SYMMETRY];
        if (matrix->is_full)
            place_values(matrix, symmetry);
        if (symmetry == GENERAL ? opr_matrix_merge(matrix, problem) : expand(matrix, symmetry, problem))
            return true;
        opr_problem_set(problem, "%s: %s", source->path, problem->text);
    }
    opr_matrix_free(matrix);
    return false;
}

bool opr_mtx_load(const opreg_context *ctx, const char *path, opr_matrix *matrix, opr_problem *problem) {
    *matrix = (opr_matrix){0};
    opr_source source;
    if (!opr_source_open(&source, path, problem))
        return false;
    bool read = opr_mtx_read(ctx, &source, matrix, problem);
    opr_source_close(&source);
    return read;
}
