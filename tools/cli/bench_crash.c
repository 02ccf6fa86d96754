// Names the kernel that crashes in `opreg bench`, which runs kernels in its own process.
#include "bench.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

static check_text last_words;

/// The handler is gone by now, so the signal then ends the process as it would have.
static void say_last_words(int number) {
    ssize_t ignored = write(STDERR_FILENO, last_words.text, strlen(last_words.text));
    (void)ignored;
    raise(number);
}

void cli_blame_crashes(const check_case *c, const char *provider) {
    static const int fatal[] = {SIGSEGV, SIGBUS, SIGILL, SIGABRT};
    static bool is_watching;
    const struct sigaction action = {.sa_handler = say_last_words, .sa_flags = (int)SA_RESETHAND};
    for (int64_t i = 0; !is_watching && i < OPREG_COUNT(fatal); i++)
        sigaction(fatal[i], &action, NULL);
    is_watching = true;
    last_words.text[0] = '\0';
    if (provider)
        check_append(&last_words, "opreg: the kernel of %s for %s with %s crashed; opreg check says more\n",
                     provider, c->schema->signature->op, opreg_dtype_name(c->key.dtype));
}
