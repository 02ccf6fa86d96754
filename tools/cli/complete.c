// opreg --complete: prints what the last of some words may become, for the scripts in completions/.
#include "cli.h"

#include <stdlib.h>
#include <string.h>

/// The word so far, whose first `lead` characters are a flag and its '='.
typedef struct partial {
    const char *text;
    int lead;
} partial;

static void offer(partial word, const char *candidate) {
    const char *start = word.text + word.lead;
    if (strncmp(candidate, start, strlen(start)) == 0)
        printf("%.*s%s\n", word.lead, word.text, candidate);
}

static void offer_each(partial word, const char *const *candidates) {
    for (; *candidates; candidates++)
        offer(word, *candidates);
}

static const char *operation_name(const void *item) {
    return ((const opreg_schema *)item)->signature->op;
}

static const char *backend_name(const void *item) {
    return ((const opreg_backend_info *)item)->name;
}

static const char *provider_name(const void *item) {
    const opreg_plugin_info *plugin = item;
    return !plugin->reason && plugin->kernel_count > 0 ? plugin->name : NULL;
}

/// A key's press opens no driver and writes no trace, and has nowhere to report a failure.
static void offer_listed(partial word, opreg_status (*lister)(const opreg_registry *, opreg_list **),
                         const char *(*name_of)(const void *item)) {
    const opreg_options options = {.struct_size = sizeof options, .flags = OPREG_NO_DEVICES};
    opreg_registry *registry;
    opreg_list *list;
    unsetenv("OPREG_TRACE");
    if (opreg_registry_global(&options, &registry) != OPREG_OK || lister(registry, &list) != OPREG_OK)
        return;
    for (int64_t i = 0; i < opreg_list_count(list); i++) {
        const char *name = name_of(opreg_list_item(list, i));
        if (name)
            offer(word, name);
    }
    opreg_list_destroy(list);
}

static void offer_values(partial word, const cli_flag *flag) {
    if (strcmp(flag->name, "--device") == 0) {
        offer(word, "cpu");
        offer_listed(word, opreg_list_backends, backend_name);
    } else if (strcmp(flag->name, "--dtype") == 0) {
        for (opreg_dtype dtype = OPREG_BOOL; dtype < OPREG_DTYPE_END; dtype++)
            offer(word, opreg_dtype_name(dtype));
    } else if (strcmp(flag->name, "--format") == 0) {
        offer_each(word, (const char *[]){"csr", "coo", "ell", "hybrid", "banded", "rows", "dense", NULL});
    } else if (strcmp(flag->name, "--size") == 0) {
        offer_each(word, (const char *[]){"small", "medium", "large", NULL});
    } else if (strcmp(flag->value, "P") == 0) {
        offer_listed(word, opreg_list_plugins, provider_name);
    } else if (strcmp(flag->value, "OP") == 0) {
        offer_listed(word, opreg_list_operations, operation_name);
    }
}

/// `first` is the command's first word that is no flag, and `count` how many of those come before this one.
static void offer_words(partial word, const cli_command *command, const char *first, int count) {
    if (command == &new_command && count == 0)
        offer_each(word, (const char *[]){"device", "kernel", "op", NULL});
    else if (command == &new_command ? count == 1 && strcmp(first, "kernel") == 0
                                     : count == 0 && command->most_words > 0)
        offer_listed(word, opreg_list_operations, operation_name);
}

static void offer_arguments(const cli_command *command, char **earlier, int count, partial word) {
    const cli_flag *waiting = NULL; // For its value.
    const char *first = NULL;
    int words = 0;
    for (int i = 0; i < count; i++) {
        if (waiting && strcmp(earlier[i], "=") == 0) // bash makes a word of it.
            continue;
        if (!waiting && *earlier[i] != '-' && words++ == 0)
            first = earlier[i];
        waiting = cli_find_flag(command, earlier[i], strlen(earlier[i]));
        waiting = waiting && waiting->value ? waiting : NULL;
    }
    const size_t name = strcspn(word.text, "=");
    const cli_flag *joined = word.text[name] ? cli_find_flag(command, word.text, name) : NULL;
    if (joined && joined->value) {
        offer_values((partial){word.text, (int)name + 1}, joined);
    } else if (waiting) {
        offer_values(strcmp(word.text, "=") == 0 ? (partial){"", 0} : word, waiting);
    } else if (*word.text == '-') {
        for (const cli_flag *flag = command->flags; flag && flag->name; flag++)
            offer(word, flag->name);
        offer(word, "--help");
    } else {
        offer_words(word, command, first, words);
    }
}

void cli_complete(const cli_command *const *commands, int count, char **words) {
    const partial word = {count > 0 ? words[count - 1] : "", 0};
    const bool names_command = count <= 1 || (count == 2 && strcmp(words[0], "help") == 0);
    for (; *commands; commands++) {
        if (names_command)
            offer(word, (*commands)->name);
        else if (strcmp((*commands)->name, words[0]) == 0)
            offer_arguments(*commands, words + 1, count - 2, word);
    }
    if (count == 1 && *word.text == '-')
        offer_each(word, (const char *[]){"--help", "--version", NULL});
}
