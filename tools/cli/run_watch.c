// Shows how far an iterative operation of `opreg run` has come, and lets Ctrl-C cancel it.
#include "run.h"

#include <inttypes.h>
#include <math.h>
#include <signal.h>

/// Nanoseconds between two redrawings of a terminal's bar, and between two lines of a log.
static const int64_t redraw_interval = 100000000, log_interval = 2000000000;

/// Of the one call that is being watched.
static struct {
    opreg_context *ctx;
    const char *op; ///< NULL until it has reported.
    opreg_progress reached;
    int64_t due; ///< When it is next shown.
    struct sigaction usual_action;
    volatile sig_atomic_t interrupted;
} watch;

static void interrupt(int number) {
    (void)number;
    watch.interrupted = 1;
    opreg_context_set_cancelled(watch.ctx,
                                true); // NOLINT(bugprone-signal-handler): it is one atomic operation.
}

/// A second Ctrl-C ends the process at once.
static void catch_interrupt(void) {
    sigaction(SIGINT, NULL, &watch.usual_action);
    if (watch.usual_action.sa_handler != SIG_IGN)
        sigaction(SIGINT, &(struct sigaction){.sa_handler = interrupt, .sa_flags = (int)SA_RESETHAND}, NULL);
}

static void show(void) {
    const opreg_progress *reached = &watch.reached;
    char text[160];
    snprintf(text, sizeof text, "%s: iteration %" PRId64 ", residual %.1e, goal %g", watch.op, reached->step,
             reached->residual, reached->goal);
    if (!cli_takes_escapes(stderr)) {
        fprintf(stderr, "%s\n", text);
        return;
    }
    // The residual starts near 1, and tends to fall by a constant factor in each step.
    const double digits =
        reached->goal > 0 && reached->goal < 1 ? log(reached->residual) / log(reached->goal) : 0;
    cli_draw_bar(text, fmax(digits, (double)reached->step / (double)reached->most_steps));
}

static void follow(void *user, const char *op, const opreg_progress *progress) {
    (void)user;
    const int64_t now = watch.ctx->host->clock();
    if (!watch.op) {
        catch_interrupt();
        watch.due = cli_takes_escapes(stderr) ? now : now + log_interval;
    }
    watch.op = op;
    watch.reached = *progress;
    if (now < watch.due)
        return;
    show();
    watch.due = now + (cli_takes_escapes(stderr) ? redraw_interval : log_interval);
}

void run_watch(opreg_context *ctx) {
    watch.ctx = ctx;
    opreg_context_set_watcher(ctx, follow, NULL);
}

void run_stop_watching(void) {
    if (!watch.op)
        return;
    cli_draw_bar(NULL, 0);
    sigaction(SIGINT, &watch.usual_action, NULL);
    if (!watch.interrupted)
        return;
    cli_fail("%s was interrupted in iteration %" PRId64 ", at a residual of %.1e; nothing was written",
             watch.op, watch.reached.step + 1, watch.reached.residual);
    raise(SIGINT);
}
