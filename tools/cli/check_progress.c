// Shows on stderr how far `opreg check` or `opreg bench` has come.
#include "check_command.h"

#include <inttypes.h>

/// A log gets a line for each tenth of the work, if that is long enough to need one.
enum { LINES_IN_A_LOG = 10, FEWEST_KERNELS_IN_A_LINE = 20 };

void cli_draw_progress(const char *what, int64_t done, int64_t count) {
    check_text line = {""};
    if (what)
        check_append(&line, "[%" PRId64 "/%" PRId64 "] %s", done + 1, count, what);
    cli_draw_bar(what ? line.text : NULL, count > 0 ? (double)done / (double)count : 0);
}

void cli_show_progress(const opreg_kernel_info *kernel, int64_t done, int64_t count) {
    check_text what = {""};
    if (kernel)
        check_append(&what, "%s %s on %s", kernel->op, opreg_dtype_name(kernel->dtype), kernel->device);
    cli_draw_progress(kernel ? what.text : NULL, done, count);
}

void cli_log_progress(const char *device, int64_t done, int64_t count) {
    int64_t step = count / LINES_IN_A_LOG;
    if (cli_takes_escapes(stderr) || done == count ||
        done % (step > FEWEST_KERNELS_IN_A_LINE ? step : FEWEST_KERNELS_IN_A_LINE) != 0)
        return;
    fflush(stdout);
    fprintf(stderr, "[%" PRId64 "/%" PRId64 "] kernels checked on %s\n", done, count, device);
}
