// Compiles WGSL, and keeps each device's programs.
#include "backend.h"

#include <stdlib.h>

enum { LEAST_STACK = 8 << 20, STACK_PER_BYTE = 2048 };

/// Fowler, Noll and Vo's hash, on words.
static opreg_webgpu_program *_Atomic *bucket_of(webgpu_device *device, webgpu_key key) {
    uint64_t hash = 0xcbf29ce484222325, word;
    for (size_t at = 0; at + sizeof word <= key.count; at += sizeof word) {
        memcpy(&word, (const char *)key.bytes + at, sizeof word);
        hash = (hash ^ word ^ word >> 32) * 0x100000001b3;
    }
    return &device->programs[(hash >> 32) % WEBGPU_BUCKETS];
}

const opreg_webgpu_program *webgpu_find(webgpu_device *device, webgpu_key key) {
    const opreg_webgpu_program *program = *bucket_of(device, key);
    while (program && (program->key_bytes != key.count || memcmp(program->key, key.bytes, key.count) != 0))
        program = program->next;
    return program;
}

/// Returns NULL where it fails.
static WGPUComputePipeline create_pipeline(const webgpu_device *device, const opreg_wgsl *source,
                                           webgpu_error *error) {
    WGPUDevice handle = device->visible.device;
    const WGPUStringView label = {source->name, WGPU_STRLEN};
    const WGPUShaderSourceWGSL text = {{NULL, WGPUSType_ShaderSourceWGSL}, {source->text, WGPU_STRLEN}};
    const WGPUPipelineLayoutDescriptor groups = {.bindGroupLayoutCount = 1,
                                                 .bindGroupLayouts = &device->layouts[source->buffer_count]};
    webgpu_catch(error);
    WGPUShaderModule module =
        wgpu.DeviceCreateShaderModule(handle, &(WGPUShaderModuleDescriptor){&text.chain, label});
    const WGPUComputePipelineDescriptor wanted = {
        .label = label,
        .layout = wgpu.DeviceCreatePipelineLayout(handle, &groups),
        .compute = {.module = module, .entryPoint = {source->entry, WGPU_STRLEN}}};
    WGPUComputePipeline pipeline = wgpu.DeviceCreateComputePipeline(handle, &wanted);
    wgpu.PipelineLayoutRelease(wanted.layout);
    wgpu.ShaderModuleRelease(module);
    const opreg_status status = webgpu_caught(device, &(opreg_reason){""});
    if (status == OPREG_OK)
        return pipeline;
    error->status = status == OPREG_FAILED ? OPREG_COMPILE_FAILED : status;
    wgpu.ComputePipelineRelease(pipeline);
    return NULL;
}

typedef struct compilation {
    const webgpu_device *device;
    const opreg_wgsl *source;
    webgpu_error *error;
    WGPUComputePipeline pipeline;
} compilation;

static void *run_compilation(void *argument) {
    compilation *work = argument;
    work->pipeline = create_pipeline(work->device, work->source, work->error);
    return NULL;
}

/// wgpu's compiler recurses for each term of a sum, without a limit. So it gets a thread whose stack grows
/// with the text, and of which it touches only what it needs. Where there can be no such thread, `error`
/// stays.
static WGPUComputePipeline create_on_deep_stack(const webgpu_device *device, const opreg_wgsl *source,
                                                webgpu_error *error) {
    compilation work = {device, source, error, NULL};
    pthread_attr_t deep;
    pthread_t thread;
    pthread_attr_init(&deep);
    if (pthread_attr_setstacksize(&deep, LEAST_STACK + STACK_PER_BYTE * strlen(source->text)) == 0 &&
        pthread_create(&thread, &deep, run_compilation, &work) == 0)
        pthread_join(thread, NULL);
    pthread_attr_destroy(&deep);
    return work.pipeline;
}

static const opreg_webgpu_program *add_program(webgpu_device *device, webgpu_key key,
                                               const opreg_wgsl *source, webgpu_error *error) {
    opreg_webgpu_program *_Atomic *bucket = bucket_of(device, key), *made = malloc(sizeof *made + key.count);
    *error = (webgpu_error){OPREG_OUT_OF_MEMORY, "there is no memory for a program"};
    WGPUComputePipeline pipeline = made ? create_on_deep_stack(device, source, error) : NULL;
    if (!pipeline) {
        free(made);
        return NULL;
    }
    *made = (opreg_webgpu_program){*bucket, pipeline, source->buffer_count, key.count};
    memcpy(made->key, key.bytes, key.count);
    *bucket = made;
    return made;
}

opreg_status webgpu_compile(webgpu_device *device, webgpu_key key, const opreg_wgsl *source,
                            const opreg_webgpu_program **program, webgpu_error *error) {
    pthread_mutex_lock(&device->building);
    if (!(*program = webgpu_find(device, key)))
        *program = add_program(device, key, source, error);
    pthread_mutex_unlock(&device->building);
    return *program ? OPREG_OK : error->status;
}

opreg_status webgpu_compile_for(opreg_context *ctx, webgpu_key key, const opreg_wgsl *source,
                                const opreg_webgpu_program **program) {
    const int64_t start = ctx->host->clock();
    webgpu_error error;
    const opreg_status status = webgpu_compile(ctx->native_device, key, source, program, &error);
    ctx->host->trace(ctx, "compile", source->name, start, status);
    return status == OPREG_OK ? OPREG_OK
                              : opreg_fail(ctx, status, "%s does not compile: %s", source->name, error.text);
}

/// wgpu aborts on text that is not UTF-8.
static bool is_utf8(const char *text) {
    for (const unsigned char *at = (const unsigned char *)text; *at;) {
        const unsigned lead = *at++, low = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
        if (lead < 0x80)
            continue;
        if (lead < 0xc2 || lead > 0xf4 || *at < low ||
            *at > (lead == 0xed   ? 0x9f
                   : lead == 0xf4 ? 0x8f
                                  : 0xbf))
            return false;
        for (int more = 1 + (lead >= 0xe0) + (lead >= 0xf0); more > 0; more--)
            if ((*at++ & 0xc0) != 0x80)
                return false;
    }
    return true;
}

static opreg_status find_or_compile(opreg_context *ctx, webgpu_key key, const opreg_wgsl *source,
                                    const opreg_webgpu_program **program) {
    if ((*program = webgpu_find(ctx->native_device, key)))
        return OPREG_OK;
    if (!is_utf8(source->name) || !is_utf8(source->text) || !is_utf8(source->entry))
        return opreg_fail(ctx, OPREG_COMPILE_FAILED, "a shader's name, text and entry must be UTF-8");
    return webgpu_compile_for(ctx, key, source, program);
}

opreg_status webgpu_build(opreg_context *ctx, const opreg_wgsl *source,
                          const opreg_webgpu_program **program) {
    if (!source || !source->name || !source->text || !source->entry || source->buffer_count < 0 ||
        source->buffer_count > OPREG_WEBGPU_MOST_BUFFERS)
        return opreg_fail(ctx, OPREG_INVALID_ARGUMENT,
                          "a shader needs a name, text, an entry, and 0 to %d buffers",
                          OPREG_WEBGPU_MOST_BUFFERS);
    if (source->flags & OPREG_LASTING_TEXT) {
        const uintptr_t addresses[] = {(uintptr_t)source->buffer_count, (uintptr_t)source->text,
                                       (uintptr_t)source->entry};
        return find_or_compile(ctx, (webgpu_key){addresses, sizeof addresses}, source, program);
    }
    const size_t room = strlen(source->entry) + strlen(source->text) + sizeof "8\n\n";
    char *whole = malloc(room);
    if (!whole)
        return opreg_fail(ctx, OPREG_OUT_OF_MEMORY, "there is no memory for a program");
    (void)snprintf(whole, room, "%c\n%s\n%s", (char)('0' + source->buffer_count), source->entry,
                   source->text);
    const opreg_status status = find_or_compile(ctx, (webgpu_key){whole, room}, source, program);
    free(whole);
    return status;
}

void webgpu_free_programs(webgpu_device *device) {
    for (int i = 0; i < WEBGPU_BUCKETS; i++)
        for (opreg_webgpu_program *program = device->programs[i], *next; program; program = next) {
            next = program->next;
            wgpu.ComputePipelineRelease(program->pipeline);
            free(program);
        }
}
