// Narrows the kernels of `opreg check` to the sample that --sample asks for.
#include "check_command.h"

#include <stdlib.h>
#include <string.h>

enum { LARGEST_NUMBER = 1000000 };

typedef const opreg_kernel_info *kernel_pointer;

/// Gives 0 unless `*text` starts with a number in range, and moves past the number.
static int64_t read_number(const char **text) {
    if (**text < '0' || **text > '9')
        return 0;
    char *end;
    const long long number = strtoll(*text, &end, 10);
    *text = end;
    return number <= LARGEST_NUMBER ? number : 0;
}

int cli_read_sample(const cli_arguments *arguments, cli_sample *sample) {
    const char *text = cli_flag_value(arguments, "--sample"), *rest = text;
    *sample = (cli_sample){0};
    if (!text)
        return EXIT_DONE;
    *sample = (cli_sample){read_number(&rest), 1};
    if (*rest == '/') {
        rest++;
        sample->stride = read_number(&rest);
    }
    if (*rest || sample->kernels == 0 || sample->stride == 0)
        return cli_misuse(arguments->command, "--sample takes N or N/M, each from 1 to %d, not '%s'",
                          LARGEST_NUMBER, text);
    return EXIT_DONE;
}

/// Where a kernel stands among those of its provider.
typedef struct standing {
    uint64_t operation, operations;
    uint64_t kernel, kernels; ///< Within its operation.
} standing;

static standing standing_of(const kernel_pointer *kernels, int64_t count, int64_t index) {
    standing found = {0};
    const char *last = "";
    for (int64_t i = 0; i < count; i++) {
        if (strcmp(kernels[i]->provider, kernels[index]->provider) != 0)
            continue;
        found.operations += strcmp(kernels[i]->op, last) != 0;
        last = kernels[i]->op;
        if (i == index) {
            found.operation = found.operations - 1;
            found.kernel = found.kernels;
        }
        found.kernels += strcmp(last, kernels[index]->op) == 0;
    }
    return found;
}

/// The seed steps through the operations first, and then through their kernels. Each operation that is taken
/// starts one dtype further on than the last, and its kernels are evenly spaced.
static bool is_taken(standing at, cli_sample sample, uint64_t seed) {
    const uint64_t wanted = (uint64_t)sample.kernels;
    const uint64_t stride = (uint64_t)sample.stride < at.operations ? (uint64_t)sample.stride : at.operations;
    if (stride == 0 || at.kernels == 0 || at.operation % stride != seed % stride)
        return false;
    const uint64_t first = (at.operation / stride + seed / stride) % at.kernels;
    return (at.kernel + at.kernels - first) * wanted % at.kernels < wanted;
}

void cli_take_sample(cli_selection *selection, cli_sample sample, uint64_t seed) {
    if (sample.kernels == 0)
        return;
    const kernel_pointer *all = selection->kernels;
    selection->kernels = check_allocate(&selection->arena, selection->count, sizeof(opreg_kernel_info *));
    selection->count = 0;
    for (int64_t d = 0; d < selection->device_count; d++) {
        cli_device *device = &selection->devices[d];
        const kernel_pointer *own = all + device->first;
        device->first = selection->count;
        for (int64_t i = 0; i < device->count; i++)
            if (is_taken(standing_of(own, device->count, i), sample, seed))
                selection->kernels[selection->count++] = own[i];
        device->count = selection->count - device->first;
    }
}
