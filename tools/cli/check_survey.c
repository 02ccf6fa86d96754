// Lists the kernels in a child process. Listing starts the devices' drivers, and those do not work in the
// children that are forked after that.
#include "check_command.h"

#include "tools/check/isolate.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/// Only the pages that are used take memory.
enum { MOST_KERNELS = 1 << 20 };

/// The texts of the kernels belong to the registry, so they have the same addresses in the parent.
typedef struct survey {
    check_pulse pulse;
    const cli_selection *selection;
    check_text failure;
    int64_t count;
    opreg_kernel_info kernels[MOST_KERNELS];
} survey;

static void list_kernels(void *shared) {
    survey *s = shared;
    const opreg_registry *registry = opreg_context_registry(s->selection->ctx);
    opreg_device device;
    opreg_list *list = NULL;
    if (opreg_device_find(registry, s->selection->device, &device) != OPREG_OK ||
        opreg_list_kernels(registry, &list) != OPREG_OK)
        check_append(&s->failure, "%s", opreg_last_error());
    else if (opreg_list_count(list) > MOST_KERNELS)
        check_append(&s->failure, "there are more than %d kernels; disable some plugins", MOST_KERNELS);
    for (; !*s->failure.text && s->count < opreg_list_count(list); s->count++)
        s->kernels[s->count] = *(const opreg_kernel_info *)opreg_list_item(list, s->count);
    opreg_list_destroy(list);
}

static int keep(const survey *s, cli_selection *selection) {
    if (*s->failure.text)
        return cli_fail("%s", s->failure.text);
    size_t bytes = (size_t)s->count * sizeof *s->kernels;
    selection->all = malloc(bytes + 1);
    if (!selection->all)
        return cli_fail("out of memory");
    memcpy(selection->all, s->kernels, bytes);
    selection->all_count = s->count;
    return EXIT_DONE;
}

int cli_survey(cli_selection *selection, int64_t timeout) {
    survey *s = check_share(sizeof *s);
    if (!s)
        return cli_fail("cannot share memory with a child process: %s", strerror(errno));
    s->selection = selection;
    check_text ending = {""};
    int status = check_isolate(list_kernels, s, timeout, &ending) == FAULT_NONE
                     ? keep(s, selection)
                     : cli_fail("looking for devices %s", ending.text);
    check_unshare(s, sizeof *s);
    return status;
}
