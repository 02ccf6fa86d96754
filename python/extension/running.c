// Runs work without the GIL, lets Ctrl-C cancel it, and ends it before the process does.
#include "extension.h"

#include <pthread.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

/// Python kernels that call each other without end must not reach the end of the C stack.
enum { DEEPEST = 32 };
/// How long the end of the process waits for daemon threads to notice that they are cancelled.
enum { EXIT_WAIT_MS = 5000 };

static _Thread_local opy_frame *innermost;
static _Thread_local enum { UNKNOWN_THREAD, MAIN_THREAD, OTHER_THREAD } this_thread;

// Python runs signal handlers on the main thread alone, so only its work is interrupted.
static opreg_context *_Atomic interruptible;
static atomic_bool interrupted;
static struct sigaction previous;
static PyObject *get_handler, *default_handler;

opy_frame *opy_current_frame(void) {
    return innermost;
}

static bool is_main_thread(void) {
    if (this_thread == UNKNOWN_THREAD)
        this_thread = gettid() == getpid() ? MAIN_THREAD : OTHER_THREAD;
    return this_thread == MAIN_THREAD;
}

static void on_interrupt(int number, siginfo_t *info, void *machine) {
    if (previous.sa_handler == SIG_IGN)
        return;
    if (previous.sa_handler == SIG_DFL) {
        sigaction(number, &previous, NULL);
        (void)raise(number);
        return;
    }
    // Python notes the signal first, so that work which ends on another thread at once finds it noted.
    if (previous.sa_flags & SA_SIGINFO)
        previous.sa_sigaction(number, info, machine);
    else
        previous.sa_handler(number);
    interrupted = true;
    opreg_context_set_cancelled(interruptible, true);
}

static bool raises_keyboard_interrupt(void) {
    PyObject *handler = PyObject_CallFunction(get_handler, "i", SIGINT);
    if (!handler)
        PyErr_Clear();
    const bool is_default = handler == default_handler;
    Py_XDECREF(handler);
    return is_default;
}

/// Gives the context that was interruptible before, which a Python kernel's call has.
static opreg_context *watch_interrupts(opreg_context *ctx) {
    opreg_context *outer = atomic_exchange(&interruptible, ctx);
    if (!outer)
        sigaction(SIGINT,
                  &(struct sigaction){.sa_sigaction = on_interrupt, .sa_flags = SA_SIGINFO | SA_ONSTACK},
                  &previous);
    return outer;
}

static void restore_handler(void) {
    struct sigaction found;
    sigaction(SIGINT, &previous, &found);
    if (found.sa_sigaction != on_interrupt) // A Python kernel has set its own.
        sigaction(SIGINT, &found, NULL);
}

/// Returns whether there was one.
static bool unwatch_interrupts(opy_context *context, opreg_context *outer) {
    if (!outer)
        restore_handler();
    interruptible = outer;
    const bool was_interrupted = outer ? interrupted : atomic_exchange(&interrupted, false);
    if (was_interrupted)
        opreg_context_set_cancelled(context->ctx, context->cancelled);
    return was_interrupted;
}

/// Raises what went wrong, where a kernel's exception says more than the status that stands for it.
static bool conclude(opy_frame *frame, opreg_status status) {
    if (frame->exception[0] && status != OPREG_OK) {
        PyErr_Restore(frame->exception[0], frame->exception[1], frame->exception[2]);
        return false;
    }
    for (int i = 0; i < 3; i++)
        Py_CLEAR(frame->exception[i]);
    return opy_ok(status);
}

static bool run_long(opy_frame *frame, opy_pace pace,
                     opreg_status (*work)(opreg_context *ctx, void *argument), void *argument) {
    opy_context *context = frame->context;
    const bool watches = is_main_thread() && (pace == OPY_REPEATABLE || raises_keyboard_interrupt());
    for (;;) {
        if (PyErr_CheckSignals() < 0)
            return false;
        opreg_context *outer = watches ? watch_interrupts(context->ctx) : NULL;
        context->working = true;
        PyThreadState *state = PyEval_SaveThread();
        const opreg_status status = work(context->ctx, argument);
        context->working = false;
        PyEval_RestoreThread(state);
        const bool was_interrupted = watches && unwatch_interrupts(context, outer);
        if (!was_interrupted || status != OPREG_CANCELLED || frame->exception[0])
            return conclude(frame, status);
        if (pace != OPY_REPEATABLE)
            return PyErr_CheckSignals() == 0 && opy_ok(status);
    }
}

bool opy_run(const opy_lease *lease, opy_pace pace, opreg_status (*work)(opreg_context *ctx, void *argument),
             void *argument) {
    opy_frame *outer = innermost, frame = {.context = lease->context, .depth = outer ? outer->depth + 1 : 0};
    if (frame.depth > DEEPEST) {
        PyErr_Format(PyExc_RecursionError, "Python kernels call each other more than %d deep", DEEPEST);
        return false;
    }
    innermost = &frame;
    const bool done = pace == OPY_QUICK ? conclude(&frame, work(lease->ctx, argument))
                                        : run_long(&frame, pace, work, argument);
    innermost = outer;
    return done;
}

/// The child has only the thread that forked, which is now its main one.
static void after_fork(void) {
    if (interruptible && this_thread != MAIN_THREAD) {
        restore_handler();
        interruptible = NULL;
    }
    this_thread = MAIN_THREAD;
    for (opy_context *each = opy_contexts; each; each = each->next)
        each->working = false;
}

/// Libraries free their state as the process ends, so no daemon thread or device may still be using it.
static void at_exit(void) {
    for (opy_context *each = opy_contexts; each; each = each->next)
        if (each->working)
            opreg_context_set_cancelled(each->ctx, true);
    int waited = 0;
    for (opy_context *each = opy_contexts; each; each = each->next) {
        for (; each->working && waited < EXIT_WAIT_MS; waited++)
            nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
        const opreg_status unheard = each->working ? OPREG_BUSY : opreg_context_wait(each->ctx);
        (void)unheard;
    }
}

bool opy_init_running(PyObject *Py_UNUSED(module)) {
    PyObject *signals = PyImport_ImportModule("_signal"); // `signal` would import enum, which is slow.
    get_handler = signals ? PyObject_GetAttrString(signals, "getsignal") : NULL;
    default_handler = get_handler ? PyObject_GetAttrString(signals, "default_int_handler") : NULL;
    Py_XDECREF(signals);
    if (!default_handler)
        return false;
    if (pthread_atfork(NULL, NULL, after_fork) == 0 && Py_AtExit(at_exit) == 0)
        return true;
    PyErr_SetString(PyExc_ImportError, "opreg cannot register its functions for fork and exit");
    return false;
}
