// Assembles a job's WGSL: its operands as bindings, the library, and its own pieces.
#include "job.h"

#include "base/memstream.h"

#include <stdlib.h>

extern const char webgpu_job_text[], webgpu_items_text[], webgpu_flat_text[], webgpu_numbers_text[],
    webgpu_functions_text[], webgpu_real_text[], webgpu_whole_text[];

/// How elements are held. In the expressions, `i` is an element's place, `word` what the array has there, and
/// `v` a value. Narrow elements share a word.
typedef struct holding {
    const char *value, *word, *read, *write;
} holding;

static const holding holdings[OPREG_DTYPE_END] = {
    [OPREG_BOOL] = {"vec2u", "u32", "truth(word != 0u)", "u32(any(v != vec2u()))"},
    [OPREG_UINT16] = {"vec2u", "u32", "vec2u(word, 0u)", "v.x"},
    [OPREG_INT32] = {"vec2u", "u32", "whole_of_i32(bitcast<i32>(word))", "v.x"},
    [OPREG_UINT32] = {"vec2u", "u32", "vec2u(word, 0u)", "v.x"},
    [OPREG_INT64] = {"vec2u", "vec2u", "word", "v"},
    [OPREG_UINT64] = {"vec2u", "vec2u", "word", "v"},
    [OPREG_FLOAT16] = {"f32", "u32", "real_of_half(word)", "half_of_real(v)"},
    [OPREG_FLOAT32] = {"f32", "u32", "bitcast<f32>(word)", "bitcast<u32>(v)"},
    [WEBGPU_STATE] = {"vec4u", "vec4u", "word", "v"},
};

static void write_type(FILE *text, const char *suffix, opreg_dtype dtype) {
    (void)fprintf(text, "const WIDTH%s = %" PRId64 "u;\nconst SIGNED%s = %s;\n", suffix,
                  8 * opreg_dtype_size(dtype), suffix,
                  opreg_dtype_in(dtype, OPREG_DTYPES_SIGNED) ? "true" : "false");
}

/// Defines getN and, for the first and the last operand, putN. Only the first may be narrow and written: its
/// elements change by an atomic, which leaves their neighbours alone.
static void write_operand(FILE *text, int n, opreg_dtype dtype, int binding) {
    const holding *held = &holdings[dtype];
    const int bits = 8 * (int)opreg_dtype_size(dtype), per_word = bits == 8 ? 4 : bits == 16 ? 2 : 1;
    const bool narrow = per_word > 1, atomic = narrow && n == 0;
    (void)fprintf(text, "const HAS%d = %s;\n", n, binding < 0 ? "false" : "true");
    if (binding < 0) {
        (void)fprintf(text, "fn get%d(at: i32) -> %s { return %s(); }\n", n, held->value, held->value);
        return;
    }
    char place[64], share[96] = "";
    (void)snprintf(place, sizeof place, "let i = u32(at + job.origins[%d][%d]);", n / 4, n % 4);
    if (narrow)
        (void)snprintf(share, sizeof share, "let shift = i %% %du * %du; let mask = %du << shift;", per_word,
                       bits, (1 << bits) - 1);
    (void)fprintf(text, "@group(0) @binding(%d) var<storage, read_write> data%d: array<%s>;\n", binding, n,
                  atomic ? "atomic<u32>" : held->word);
    (void)fprintf(text, "fn get%d(at: i32) -> %s { %s %s let word = (%s(%sdata%d[i / %du])%s; return %s; }\n",
                  n, held->value, place, share, atomic ? "atomicLoad" : "", atomic ? "&" : "", n, per_word,
                  narrow ? " & mask) >> shift" : ")", held->read);
    if (atomic)
        (void)fprintf(text,
                      "fn put0(at: i32, v: %s) { %s %s let word = &data0[i / %du]; "
                      "atomicXor(word, (atomicLoad(word) ^ (%s << shift)) & mask); }\n",
                      held->value, place, share, per_word, held->write);
    else if (n == 0 || n == WEBGPU_OPERANDS - 1)
        (void)fprintf(text, "fn put%d(at: i32, v: %s) { %s data%d[i] = %s; }\n", n, held->value, place, n,
                      held->write);
}

/// Returns the number of buffers.
static int write_program(FILE *text, const webgpu_job *job) {
    int buffers = 0;
    for (int n = 0; n < WEBGPU_OPERANDS; n++)
        if (job->operands[n].dtype != OPREG_NO_DTYPE)
            write_operand(text, n, job->operands[n].dtype, job->operands[n].memory ? buffers++ : -1);
    write_type(text, "", job->dtype);
    write_type(text, "0", job->operands[0].dtype);
    (void)fprintf(text, "@group(0) @binding(%d) var<uniform> job: Job;\n%s%s%s", buffers, webgpu_job_text,
                  webgpu_numbers_text,
                  job->form == WEBGPU_ITEMS  ? webgpu_items_text
                  : job->form == WEBGPU_FLAT ? webgpu_flat_text
                                             : "");
    if (webgpu_is_real(job->dtype))
        (void)fprintf(text, "%s%s", webgpu_real_text, webgpu_functions_text);
    else
        (void)fputs(webgpu_whole_text, text);
    for (int64_t i = 0; i < OPREG_COUNT(job->texts); i++)
        (void)fputs(job->texts[i] ? job->texts[i] : "", text);
    return buffers;
}

opreg_status webgpu_program_of(opreg_context *ctx, const webgpu_job *job,
                               const opreg_webgpu_program **program) {
    struct {
        const char *texts[OPREG_COUNT(job->texts)];
        int64_t form; ///< This wide, the struct has no padding.
        int8_t
            dtypes[WEBGPU_OPERANDS + 1]; ///< Negative for an operand without memory. The last is the job's.
    } identity;
    identity.form = job->form;
    memcpy(identity.texts, job->texts, sizeof job->texts);
    for (int n = 0; n < WEBGPU_OPERANDS; n++)
        identity.dtypes[n] =
            (int8_t)(job->operands[n].memory ? job->operands[n].dtype : -job->operands[n].dtype);
    identity.dtypes[WEBGPU_OPERANDS] = (int8_t)job->dtype;
    const webgpu_key key = {&identity, sizeof identity};
    if ((*program = webgpu_find(ctx->native_device, key)))
        return OPREG_OK;
    opr_memstream stream;
    const int buffers = opr_memstream_open(&stream) ? write_program(stream.file, job) : 0;
    char *text = opr_memstream_close(&stream);
    const opreg_status status =
        text ? webgpu_compile_for(
                   ctx, key, &(opreg_wgsl){sizeof(opreg_wgsl), 0, "webgpu", text, "main", buffers}, program)
             : opreg_fail(ctx, OPREG_OUT_OF_MEMORY, "there is no memory for a program");
    free(text);
    return status;
}
