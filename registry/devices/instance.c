// Enumerates, opens and closes devices.
#include "registry/devices/device.h"

#include "registry/process.h"

#include <fenv.h>
#include <stdlib.h>
#include <string.h>

static opr_instance *make_instance(const opr_backend *backend, const opreg_device_properties *properties) {
    opr_instance *instance = calloc(1, sizeof *instance);
    if (!instance)
        return NULL;
    const opreg_backend *table = &backend->table;
    instance->count = 1;
    instance->backend = *table;
    instance->properties = *properties;
    instance->properties.description[sizeof properties->description - 1] = '\0';
    instance->streaming = opr_extension(table, OPREG_STREAMS, OPREG_STREAMS_VERSION);
    snprintf(instance->name, sizeof instance->name, "%s:%d", table->name, backend->count);
    pthread_mutex_init(&instance->lock, NULL);
    for (opr_stream *each = instance->streams; each < instance->streams + OPR_MOST_STREAMS; each++) {
        pthread_mutex_init(&each->waiting, NULL);
        each->clock = 1;
    }
    return instance;
}

static const char *missing_callback(const opreg_backend *table) {
    return !table->open       ? "open"
           : !table->close    ? "close"
           : !table->allocate ? "allocate"
           : !table->free     ? "free"
           : !table->copy     ? "copy"
                              : NULL;
}

static opreg_status enumerate_next(opr_backend *backend) {
    const opreg_backend *table = &backend->table;
    opreg_device_properties properties = opreg_default_properties();
    OPREG_TRY(table->enumerate(table->user, backend->count, &properties, &backend->reason));
    if (missing_callback(table))
        return opreg_because(&backend->reason, OPREG_UNAVAILABLE, "its backend lacks the callback %s",
                             missing_callback(table));
    backend->instances[backend->count] = make_instance(backend, &properties);
    if (!backend->instances[backend->count])
        return OPREG_OUT_OF_MEMORY;
    backend->count++;
    return OPREG_OK;
}

/// Where memory runs out it keeps nothing, so that the next call tries again.
static void enumerate_all(opr_backend *backend, opreg_device type, int64_t most_cached_bytes) {
    // A driver that was built with -ffast-math turns on flush-to-zero as it loads.
    fenv_t before;
    fegetenv(&before);
    opreg_status status = OPREG_OK;
    while (status == OPREG_OK && backend->count < OPR_MOST_DEVICES)
        status = enumerate_next(backend);
    fesetenv(&before);
    if (status == OPREG_OUT_OF_MEMORY) {
        while (backend->count > 0)
            opr_instance_release(backend->instances[--backend->count]);
        *backend->reason.text = '\0';
        return;
    }
    for (int32_t index = 0; index < backend->count; index++) {
        opr_instance *instance = backend->instances[index];
        instance->id = type | index << OPR_TYPE_BITS;
        instance->most_cached_bytes =
            most_cached_bytes >= 0 ? most_cached_bytes : instance->properties.memory_bytes / 4;
    }
    if (backend->count == 0 || (status != OPREG_OK && status != OPREG_NOT_FOUND))
        backend->status = status == OPREG_NOT_COMPILED ? status : OPREG_UNAVAILABLE;
    if (!*backend->reason.text)
        opreg_because(&backend->reason, status, "%s",
                      status == OPREG_NOT_FOUND ? "there is no device of this type"
                                                : opreg_status_name(status));
    backend->enumerated = true;
}

const opr_backend *opr_backend_enumerate(opr_backend *backend, opreg_device type, int64_t most_cached_bytes) {
    static const opr_backend starved = {.status = OPREG_UNAVAILABLE,
                                        .reason = {"out of memory while looking for it"}};
    static const opr_backend inherited = {.status = OPREG_UNAVAILABLE,
                                          .reason = {"its driver was starting when this process was forked"}};
    if (backend->enumerated)
        return backend;
    if (backend->starter && backend->starter != opr_process_generation())
        return &inherited;
    backend->starter = opr_process_generation();
    pthread_mutex_lock(&backend->lock);
    if (!backend->enumerated)
        enumerate_all(backend, type, most_cached_bytes);
    pthread_mutex_unlock(&backend->lock);
    return backend->enumerated ? backend : &starved;
}

void opr_backend_free(opr_backend *backend) {
    for (int32_t index = 0; index < backend->count; index++)
        opr_instance_release(backend->instances[index]);
    pthread_mutex_destroy(&backend->lock);
}

static opreg_status open_once(opr_instance *instance) {
    const opreg_backend *table = &instance->backend;
    opr_stream *downloads = &instance->streams[OPR_DOWNLOAD_STREAM];
    opreg_reason reason = {""};
    opreg_status status = table->open(table->user, instance->id >> OPR_TYPE_BITS, &instance->native, &reason);
    if (status == OPREG_OK && instance->streaming) {
        status = instance->streaming->create(instance->native, &downloads->native, &reason);
        if (status != OPREG_OK)
            table->close(instance->native);
    }
    if (status != OPREG_OK)
        return opr_instance_fail(instance, status, "opening it", &reason);
    downloads->exists = true;
    instance->is_open = true;
    return OPREG_OK;
}

opreg_status opr_instance_open(opr_instance *instance) {
    OPREG_TRY(opr_instance_check(instance));
    instance->opener = opr_process_generation();
    pthread_mutex_lock(&instance->lock);
    opreg_status status = instance->is_open ? OPREG_OK : open_once(instance);
    pthread_mutex_unlock(&instance->lock);
    if (status == OPREG_OK)
        instance->count++;
    return status;
}

void opr_instance_release(opr_instance *instance) {
    if (!instance || opr_instance_is_inherited(instance) || --instance->count > 0)
        return;
    if (instance->is_open) {
        opr_pool_trim(instance);
        for (opr_attachment *each = instance->attachments, *next; each; each = next) {
            next = each->next;
            if (each->release)
                each->release(each->state, instance->native);
            free(each);
        }
        for (opr_stream *each = instance->streams; each < instance->streams + OPR_MOST_STREAMS; each++) {
            opr_watches_free(instance, each);
            if (each->exists && instance->streaming)
                instance->streaming->destroy(instance->native, each->native);
            for (opr_failure *failure = each->failures, *next; failure; failure = next) {
                next = failure->next;
                free(failure);
            }
        }
        instance->backend.close(instance->native);
    }
    pthread_mutex_destroy(&instance->lock);
    free(instance);
}

bool opr_instance_is_inherited(const opr_instance *instance) {
    return instance->opener && instance->opener != opr_process_generation();
}

opreg_status opr_instance_check(const opr_instance *instance) {
    if (opr_instance_is_inherited(instance))
        return opr_fail(OPREG_UNAVAILABLE,
                        "the device %s was opened, or tried, before this process was forked", instance->name);
    if (instance->is_lost)
        return opr_fail(OPREG_DEVICE_LOST, "the device %s is lost: %s", instance->name, instance->loss.text);
    return OPREG_OK;
}

void opr_instance_lose(opr_instance *instance, const char *why) {
    opr_process_take(OPR_SHARING); // The caller may hold the instance's lock.
    if (!instance->is_lost) {
        snprintf(instance->loss.text, sizeof instance->loss.text, "%.*s", (int)strcspn(why, "\n"), why);
        instance->is_lost = true;
    }
    opr_process_drop(OPR_SHARING);
}

opreg_status opr_instance_fail(opr_instance *instance, opreg_status status, const char *doing,
                               const opreg_reason *reason) {
    const char *why = *reason->text ? reason->text : opreg_status_name(status);
    if (status != OPREG_DEVICE_LOST)
        return opr_fail(status, "%s: %s failed: %s", instance->name, doing, why);
    opr_instance_lose(instance, why);
    return opr_instance_check(instance);
}

static opr_attachment *find_attachment(const opr_instance *instance, const void *key) {
    opr_attachment *found = instance->attachments;
    while (found && found->key != key)
        found = found->next;
    return found;
}

opreg_status opr_instance_attach(opr_instance *instance, const void *key, int64_t bytes,
                                 void (*release)(void *state, void *device), void **state) {
    OPREG_TRY(opr_instance_check(instance));
    opr_attachment *found = find_attachment(instance, key);
    if (!found) {
        pthread_mutex_lock(&instance->lock);
        found = find_attachment(instance, key);
        if (!found && (found = calloc(1, sizeof *found + (size_t)bytes))) {
            found->key = key;
            found->release = release;
            found->next = instance->attachments;
            instance->attachments = found;
        }
        pthread_mutex_unlock(&instance->lock);
    }
    if (!found)
        return opr_no_memory();
    *state = found->state;
    return OPREG_OK;
}
