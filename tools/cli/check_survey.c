// Lists the devices and kernels in a child process. Listing starts the devices' drivers, and those do not
// work in the children that are forked after that.
#include "check_command.h"

#include "tools/check/isolate.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/// Only the pages that are used take memory.
enum { MOST_KERNELS = 1 << 20, MOST_TYPES = 1 << 10 };

/// The texts of kernels and backends belong to the registry, so they have the same addresses in the parent.
typedef struct survey {
    check_pulse pulse;
    const opreg_registry *registry;
    const char *wanted;
    opreg_backend_info asking; ///< The backend whose `enumerate` is running, or zeros.
    check_text failure;
    int64_t device_count, all_count, blocked_count;
    cli_device devices[MOST_TYPES];
    opreg_kernel_info all[MOST_KERNELS], blocked[MOST_KERNELS];
} survey;

/// Looks for the device of this type, unless it has been, or another type is wanted.
static void add_type(survey *s, const char *type, opreg_backend_info backend) {
    for (int64_t i = 0; i < s->device_count; i++)
        if (strcmp(s->devices[i].type, type) == 0)
            return;
    if (s->device_count == MOST_TYPES || (s->wanted && !cli_is_of_type(s->wanted, type)))
        return;
    const char *name = s->wanted ? s->wanted : type, *colon = strchr(name, ':');
    cli_device *device = &s->devices[s->device_count++];
    *device = (cli_device){type,
                           name,
                           colon ? (int32_t)strtol(colon + 1, NULL, 10) : 0,
                           backend,
                           OPREG_DTYPES_ALL,
                           .is_needed = s->wanted};
    opreg_device found;
    if (opreg_device_find(s->registry, name, &found) != OPREG_OK)
        check_append(&device->obstacle, "%s", opreg_last_error());
}

static opreg_status add_backends(survey *s) {
    opreg_list *list;
    OPREG_TRY(opreg_list_backends(s->registry, &list));
    for (int64_t i = 0; i < opreg_list_count(list); i++) {
        const opreg_backend_info *backend = opreg_list_item(list, i);
        s->asking = *backend;
        opreg_device found;
        // This runs `enumerate`, whatever type is wanted, while a crash can be laid at its door.
        opreg_status ignored = opreg_device_find(s->registry, backend->name, &found);
        (void)ignored;
        s->pulse.beats++;
        add_type(s, backend->name, *backend);
    }
    s->asking = (opreg_backend_info){0};
    opreg_list_destroy(list);
    return OPREG_OK;
}

static opreg_status note_dtypes(survey *s) {
    opreg_list *list;
    OPREG_TRY(opreg_list_devices(s->registry, &list));
    for (int64_t i = 0; i < opreg_list_count(list); i++) {
        const opreg_device_info *info = opreg_list_item(list, i);
        const char *colon = strchr(info->name, ':');
        for (cli_device *each = s->devices; colon && info->properties && each < s->devices + s->device_count;
             each++)
            if (cli_is_of_type(info->name, each->type) && strtol(colon + 1, NULL, 10) == each->index)
                each->dtypes = info->properties->dtypes;
    }
    opreg_list_destroy(list);
    return OPREG_OK;
}

static opreg_status copy_kernels(survey *s, opreg_status (*lister)(const opreg_registry *, opreg_list **),
                                 opreg_kernel_info *kernels, int64_t *count) {
    opreg_list *list;
    OPREG_TRY(lister(s->registry, &list));
    if (opreg_list_count(list) > MOST_KERNELS)
        check_append(&s->failure, "there are more than %d kernels; disable some plugins", MOST_KERNELS);
    for (; !*s->failure.text && *count < opreg_list_count(list); ++*count)
        kernels[*count] = *(const opreg_kernel_info *)opreg_list_item(list, *count);
    opreg_list_destroy(list);
    return OPREG_OK;
}

static opreg_status list_everything(survey *s) {
    OPREG_TRY(add_backends(s));
    opreg_device found;
    if (s->wanted)
        OPREG_TRY(opreg_device_find(s->registry, s->wanted, &found));
    OPREG_TRY(note_dtypes(s));
    OPREG_TRY(copy_kernels(s, opreg_list_kernels, s->all, &s->all_count));
    OPREG_TRY(copy_kernels(s, opreg_list_blocked_kernels, s->blocked, &s->blocked_count));
    for (int64_t i = 0; i < s->all_count; i++)
        add_type(s, s->all[i].device, (opreg_backend_info){0});
    return OPREG_OK;
}

static void be_surveyor(void *shared) {
    survey *s = shared;
    if (list_everything(s) != OPREG_OK)
        check_append(&s->failure, "%s", opreg_last_error());
}

static void *kept_copy(cli_selection *selection, const void *items, int64_t count, size_t size) {
    return memcpy(check_allocate(&selection->arena, count, size), items, (size_t)count * size);
}

/// The plugin's own first, since one of them is what a command for one device means. Then the CPU.
static int rank_of(const cli_selection *selection, const cli_device *device) {
    return cli_is_on_trial(selection, device->backend.plugin) ? 0 : strcmp(device->type, "cpu") == 0 ? 1 : 2;
}

static int keep(const survey *s, cli_selection *selection) {
    if (*s->failure.text)
        return cli_refuse(selection, "%s", s->failure.text);
    selection->all = kept_copy(selection, s->all, s->all_count, sizeof *s->all);
    selection->all_count = s->all_count;
    selection->blocked = kept_copy(selection, s->blocked, s->blocked_count, sizeof *s->blocked);
    selection->blocked_count = s->blocked_count;
    selection->devices = check_allocate(&selection->arena, s->device_count, sizeof *s->devices);
    for (int rank = 0; selection->device_count < s->device_count; rank++)
        for (const cli_device *each = s->devices; each < s->devices + s->device_count; each++)
            if (rank_of(selection, each) == rank)
                selection->devices[selection->device_count++] = *each;
    return EXIT_DONE;
}

static int blame(const survey *s, cli_selection *selection, const check_finding *end) {
    if (!s->asking.table)
        return cli_refuse(selection, "looking for devices %s", end->detail.text);
    selection->culprit = s->asking;
    selection->culprits_end = *end;
    return cli_refuse(selection, "the callback enumerate of the device %s, from the plugin %s, %s%s",
                      s->asking.name, s->asking.plugin, end->detail.text,
                      cli_is_on_trial(selection, s->asking.plugin) ? "" : cli_leave_it_out);
}

int cli_survey(cli_selection *selection, const char *wanted, int64_t timeout) {
    survey *s = check_share(sizeof *s);
    if (!s)
        return cli_refuse(selection, "cannot share memory with a child process: %s", strerror(errno));
    s->registry = opreg_context_registry(selection->ctx);
    s->wanted = wanted;
    check_finding end = {0};
    end.fault = check_isolate(be_surveyor, s, timeout, &end.detail);
    int status = end.fault == FAULT_NONE ? keep(s, selection) : blame(s, selection, &end);
    check_unshare(s, sizeof *s);
    return status;
}
