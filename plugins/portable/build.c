// Finds a device's program in memory or on disk, or else compiles it.
#include "portable.h"

#include "base/memstream.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { BUCKET_BITS = 9, BUCKETS = 1 << BUCKET_BITS, LONGEST_NAME = 200 };

struct opreg_program {
    const opreg_compiler *compiler;
    void *device, *native;
    opreg_program *next;
    size_t key_bytes;
    char key[];
};

/// Readers take no lock, since a program is only ever added at the head of its bucket.
typedef struct shelf {
    pthread_mutex_t building; ///< Zeros are a mutex on Linux.
    _Atomic(opreg_program *) buckets[BUCKETS];
} shelf;

/// One program that is wanted: that of `request`, or else of `source`.
typedef struct order {
    opreg_context *ctx;
    const opreg_compiler *compiler;
    portable_bytes key;
    const opreg_portable *request;
    const opreg_source *source;
} order;

typedef struct collector {
    opreg_sink sink;
    opr_memstream stream;
} collector;

static void collect(opreg_sink *sink, const void *bytes, int64_t count) {
    (void)fwrite(bytes, 1, (size_t)count, ((collector *)sink)->stream.file);
}

static bool start_collecting(collector *c) {
    *c = (collector){.sink = {collect}};
    return opr_memstream_open(&c->stream);
}

/// The text of a program, and what traces call it.
typedef struct program_text {
    char *source;
    const char *entry;
    char name[LONGEST_NAME];
} program_text;

static opreg_status compile(const order *o, const program_text *text, void **native) {
    collector log;
    if (!start_collecting(&log))
        return portable_no_memory(o->ctx);
    (void)fprintf(log.stream.file, "cannot compile %s for %s:\n", text->name, o->ctx->backend);
    int64_t start = o->ctx->host->clock();
    opreg_status status =
        o->compiler->compile(o->ctx->native_device, text->source, text->entry, native, &log.sink);
    o->ctx->host->trace(o->ctx, "compile", text->name, start, status);
    char *said = opr_memstream_close(&log.stream);
    for (size_t end = said ? strlen(said) : 0; end > 0 && said[end - 1] == '\n';)
        said[--end] = '\0';
    if (status != OPREG_OK)
        o->ctx->host->fail(o->ctx, status, said ? said : text->name);
    free(said);
    return status;
}

static bool load(const order *o, const portable_disk *disk, portable_bytes key, const program_text *text,
                 void **native) {
    int64_t start = o->ctx->host->clock();
    portable_bytes binary = {0};
    opreg_status status = portable_disk_read(disk, key, &binary);
    if (status == OPREG_OK)
        status =
            o->compiler->load(o->ctx->native_device, binary.data, (int64_t)binary.count, text->entry, native);
    free(binary.data);
    if (status != OPREG_NOT_FOUND)
        o->ctx->host->trace(o->ctx, "cache read", text->name, start, status);
    return status == OPREG_OK;
}

static void save(const order *o, const portable_disk *disk, portable_bytes key, const program_text *text,
                 void *native) {
    int64_t start = o->ctx->host->clock();
    collector binary;
    if (!start_collecting(&binary))
        return;
    opreg_status status = o->compiler->save(o->ctx->native_device, native, &binary.sink);
    char *saved = opr_memstream_close(&binary.stream);
    if (status == OPREG_OK &&
        !(saved && portable_disk_write(disk, key, (portable_bytes){saved, binary.stream.count})))
        status = OPREG_BAD_FILE;
    free(saved);
    o->ctx->host->trace(o->ctx, "cache write", text->name, start, status);
}

/// No failure of the disk fails the build.
static opreg_status load_or_compile(const order *o, const program_text *text, void **native) {
    const opreg_compiler *compiler = o->compiler;
    const portable_disk *disk = opreg_service(o->ctx, PORTABLE_DISK, 1);
    portable_bytes key = {0};
    int length = disk && OPREG_HAS(opreg_compiler, compiler, load) && compiler->identity && compiler->save &&
                         compiler->load
                     ? asprintf(&key.data, "%s\n%s\n%s\n%s", o->ctx->backend,
                                compiler->identity(o->ctx->native_device), text->entry, text->source)
                     : -1;
    if (length < 0)
        return compile(o, text, native);
    key.count = (size_t)length;
    opreg_status status = OPREG_OK;
    if (!load(o, disk, key, text, native) && (status = compile(o, text, native)) == OPREG_OK)
        save(o, disk, key, text, *native);
    free(key.data);
    return status;
}

static opreg_status write_text(const order *o, program_text *text) {
    if (o->request) {
        text->entry = "opreg_main";
        (void)snprintf(text->name, sizeof text->name, "%.150s %.20s", o->request->names,
                       opreg_dtype_name(o->request->dtype));
        return portable_assemble(o->ctx, o->request, NULL, 0, &text->source);
    }
    text->entry = o->source->entry;
    (void)snprintf(text->name, sizeof text->name, "%s %s", o->source->path, o->source->entry);
    opr_memstream stream;
    FILE *out = opr_memstream_open(&stream);
    if (!out)
        return portable_no_memory(o->ctx);
    (void)fprintf(out, "%s\n", o->source->defines ? o->source->defines : "");
    portable_write_file(out, (opreg_source_file){o->source->path, o->source->text});
    text->source = opr_memstream_close(&stream);
    return text->source ? OPREG_OK : portable_no_memory(o->ctx);
}

static opreg_status make(const order *o, _Atomic(opreg_program *) *bucket) {
    opreg_program *made = malloc(sizeof *made + o->key.count);
    if (!made)
        return portable_no_memory(o->ctx);
    *made = (opreg_program){o->compiler, o->ctx->native_device, NULL, *bucket, o->key.count};
    memcpy(made->key, o->key.data, o->key.count);
    program_text text = {0};
    opreg_status status = write_text(o, &text);
    if (status == OPREG_OK)
        status = load_or_compile(o, &text, &made->native);
    free(text.source);
    if (status == OPREG_OK)
        atomic_store(bucket, made);
    else
        free(made);
    return status;
}

static const opreg_program *find(const opreg_program *first, portable_bytes key) {
    while (first && !(first->key_bytes == key.count && memcmp(first->key, key.data, key.count) == 0))
        first = first->next;
    return first;
}

static void empty_shelf(void *state, void *device) {
    shelf *programs = state;
    for (int i = 0; i < BUCKETS; i++) {
        for (opreg_program *each = programs->buckets[i], *next; each; each = next) {
            next = each->next;
            if (OPREG_HAS(opreg_compiler, each->compiler, destroy) && each->compiler->destroy)
                each->compiler->destroy(device, each->native);
            free(each);
        }
    }
}

/// Fails for a device that has no compiler, or is lost.
static opreg_status open_shelf(opreg_context *ctx, const opreg_compiler **compiler, shelf **programs) {
    static const char key;
    *compiler = ctx->host->extension(ctx, OPREG_COMPILER, OPREG_COMPILER_VERSION);
    if (*compiler)
        return ctx->host->attach(ctx, &key, sizeof(shelf), empty_shelf, (void **)programs);
    (void)opreg_fail(ctx, OPREG_UNSUPPORTED, "the device %s has no compiler",
                     ctx->device == OPREG_HOST ? "cpu" : ctx->backend);
    return OPREG_UNSUPPORTED;
}

/// Every launch comes this way, so it reads words and not bytes.
static size_t bucket_of(portable_bytes key) {
    uint64_t hash = key.count, word;
    for (size_t at = 0; at + sizeof word <= key.count; at += sizeof word) {
        memcpy(&word, key.data + at, sizeof word);
        hash = (hash + word) * UINT64_C(0x9e3779b97f4a7c15);
    }
    return hash >> (64 - BUCKET_BITS);
}

static opreg_status obtain(order *o, const opreg_program **program) {
    shelf *programs;
    OPREG_TRY(open_shelf(o->ctx, &o->compiler, &programs));
    _Atomic(opreg_program *) *bucket = &programs->buckets[bucket_of(o->key)];
    if ((*program = find(*bucket, o->key)))
        return OPREG_OK;
    pthread_mutex_lock(&programs->building);
    opreg_status status = find(*bucket, o->key) ? OPREG_OK : make(o, bucket);
    pthread_mutex_unlock(&programs->building);
    *program = find(*bucket, o->key);
    return status;
}

opreg_status portable_build_request(opreg_context *ctx, const opreg_portable *request,
                                    const opreg_program **program) {
    if (!request || request->struct_size < offsetof(opreg_portable, block) + sizeof request->block ||
        !request->library || !request->names || !opreg_dtype_in(request->dtype, OPREG_DTYPES_ALL) || !program)
        return opreg_fail(ctx, OPREG_INVALID_ARGUMENT,
                          "a portable program needs its struct_size, dtype, library and names");
    int64_t key[] = {'r',
                     (int64_t)(intptr_t)request->library,
                     (int64_t)(intptr_t)request->names,
                     (int64_t)(intptr_t)portable_defines(request),
                     request->dtype,
                     request->variant,
                     request->block};
    return obtain(&(order){.ctx = ctx, .key = {(char *)key, sizeof key}, .request = request}, program);
}

opreg_status portable_build_source(opreg_context *ctx, const opreg_source *source,
                                   const opreg_program **program) {
    if (!source || source->struct_size < offsetof(opreg_source, entry) + sizeof source->entry ||
        !source->path || !source->text || !source->entry || !program)
        return opreg_fail(ctx, OPREG_INVALID_ARGUMENT,
                          "a source needs its struct_size, path, text and entry");
    const char *defines = source->defines ? source->defines : "";
    const bool lasts = source->flags & OPREG_LASTING_TEXT;
    const portable_bytes pieces[] = {{lasts ? "a" : "t", 1},
                                     {(char *)source->entry, strlen(source->entry) + 1},
                                     {(char *)defines, strlen(defines) + 1},
                                     {lasts ? (char *)&source->text : (char *)source->text,
                                      lasts ? sizeof source->text : strlen(source->text)}};
    char room[256];
    size_t bytes = pieces[0].count + pieces[1].count + pieces[2].count + pieces[3].count;
    order o = {.ctx = ctx, .key = {bytes <= sizeof room ? room : malloc(bytes), 0}, .source = source};
    if (!o.key.data)
        return portable_no_memory(ctx);
    for (int i = 0; i < OPREG_COUNT(pieces); o.key.count += pieces[i++].count)
        memcpy(o.key.data + o.key.count, pieces[i].data, pieces[i].count);
    opreg_status status = obtain(&o, program);
    if (o.key.data != room)
        free(o.key.data);
    return status;
}

static bool has_valid_sizes(const opreg_launch *launch, int64_t largest_block) {
    for (int axis = 0; axis < 3; axis++) {
        if (launch->grid[axis] < 1 || launch->grid[axis] > INT32_MAX || launch->block[axis] < 1 ||
            launch->block[axis] > largest_block)
            return false;
        largest_block /= launch->block[axis];
    }
    return true;
}

opreg_status portable_launch(opreg_context *ctx, const opreg_program *program, const opreg_launch *launch) {
    const opreg_compiler *compiler;
    shelf *programs;
    OPREG_TRY(open_shelf(ctx, &compiler, &programs));
    if (!program || program->device != ctx->native_device || program->compiler != compiler)
        return opreg_fail(ctx, OPREG_INVALID_ARGUMENT, "the program was not built for the context's device");
    const int32_t largest_block = ctx->host->properties(ctx)->largest_block;
    if (!launch || launch->struct_size < offsetof(opreg_launch, block) + sizeof launch->block ||
        launch->arg_count < 0 || (launch->arg_count > 0 && !launch->args) ||
        !has_valid_sizes(launch, largest_block))
        return opreg_fail(
            ctx, OPREG_INVALID_ARGUMENT,
            "a launch needs its struct_size, its arguments, and three positive sizes each of grid "
            "and of block, with up to %d work-items in the block",
            largest_block);
    opreg_reason reason;
    reason.text[0] = '\0';
    opreg_status status = compiler->launch(ctx->native_device, ctx->stream, program->native, launch, &reason);
    return status == OPREG_OK ? OPREG_OK : opreg_fail(ctx, status, "the launch failed: %s", reason.text);
}
