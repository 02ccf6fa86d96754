// Makes providers in the test's own process, and tells whose kernel a call reaches.
#ifndef OPREG_TESTS_PROVIDERS_H
#define OPREG_TESTS_PROVIDERS_H

#include "support/testing.h"

#include <stdlib.h>
#include <unistd.h>

/// The name that the last kernel made by MARKING wrote.
static const char *last_mark;

static inline opreg_status write_mark(opreg_context *context, const opreg_tensor *x, opreg_tensor *out) {
    (void)x;
    (void)out;
    last_mark = opreg_user_data(context);
    return OPREG_OK;
}

/// A float32 exp that only notes `mark`: MARKING(mark[, .field = value...]).
#define MARKING(...) ((opreg_kernel)OPREG_KERNEL(exp, "cpu", OPREG_FLOAT32, write_mark, .user = __VA_ARGS__))

/// The pointer and count of some rows.
#define ROWS(...) (opreg_kernel[]){__VA_ARGS__}, OPREG_COUNT(((opreg_kernel[]){__VA_ARGS__}))

static struct {
    const char *name;
    const opreg_kernel *rows;
    int64_t count;
    opreg_plugin_entry_function *rest;
} script;

static inline opreg_status follow_script(const opreg_host *host, opreg_plugin *plugin) {
    opreg_plugin_header header = {sizeof header, OPREG_ABI, script.name};
    OPREG_TRY(host->introduce(plugin, &header));
    OPREG_TRY(host->add_kernels(plugin, script.rows, script.count));
    return script.rest ? script.rest(host, plugin) : OPREG_OK;
}

/// Adds a linked-in plugin that registers the rows, and then does `rest`, unless that is NULL.
static inline opreg_status add_plugin_then(const char *name, const opreg_kernel *rows, int64_t count,
                                           opreg_plugin_entry_function *rest) {
    script.name = name;
    script.rows = rows;
    script.count = count;
    script.rest = rest;
    opreg_status status = opreg_plugin_add(registry, follow_script);
    memset(&script, 0, sizeof script);
    return status;
}

static inline opreg_status add_plugin(const char *name, const opreg_kernel *rows, int64_t count) {
    return add_plugin_then(name, rows, count, NULL);
}

/// Calls exp on `count` zeros, up to 4.
static inline opreg_status call_exp(opreg_dtype dtype, int64_t count) {
    double from[4] = {0}, to[4];
    opreg_tensor x = TENSOR(from, dtype, count), out = TENSOR(to, dtype, count);
    last_mark = "built in";
    return opreg_call(ctx, "exp", VALUES(opreg_value_tensor(&x)), VALUES(opreg_value_tensor(&out)));
}

/// The mark of the kernel that a float32 exp reaches, or "built in".
static inline const char *winner(void) {
    assert_ok(call_exp(OPREG_FLOAT32, 1));
    return last_mark;
}

/// The last record of that name; one with the status "absent" if there is none.
static inline opreg_plugin_info plugin_record(const char *name) {
    opreg_plugin_info found = {.status = "absent"};
    opreg_list *list;
    assert_ok(opreg_list_plugins(registry, &list));
    for (int64_t i = 0; i < opreg_list_count(list); i++) {
        const opreg_plugin_info *plugin = opreg_list_item(list, i);
        if (strcmp(plugin->name, name) == 0)
            found = *plugin;
    }
    opreg_list_destroy(list);
    return found;
}

static inline int64_t count_of(opreg_status (*lister)(const opreg_registry *, opreg_list **)) {
    opreg_list *list;
    assert_ok(lister(registry, &list));
    int64_t count = opreg_list_count(list);
    opreg_list_destroy(list);
    return count;
}

/// Puts a private registry with these options in the place of the test's.
static inline void restart(opreg_options options) {
    options.struct_size = sizeof options;
    opreg_context_destroy(ctx);
    opreg_registry_destroy(registry);
    assert_ok(opreg_registry_create(&options, &registry));
    assert_ok(opreg_context_create(registry, &ctx));
}

static inline bool has_words(const char *text, const char *words) {
    return text && strstr(text, words);
}

#define assert_has(text, words)                                                                              \
    ck_assert_msg(has_words((text), (words)), "'%s' is not in: %.900s", (words), (text))

#endif
