// opreg new: checks the names of a plugin's project, and has it written.
#include "cli.h"

#include "base/shell.h"
#include "base/spelling.h"
#include "tools/new/kinds.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_NAME = 63, PRIORITY_STEP = 10 };

typedef struct request {
    const cli_arguments *arguments;
    const opreg_registry *registry;
    const char *word; ///< The name, or for a kernel the operation.
    new_project project;
} request;

/// Whether `name` is identifiers with dots between: at least one dot if `dotted`, and otherwise none.
static bool is_identifier(const char *name, bool dotted) {
    const char *start = name;
    for (const char *at = name; *at; at++) {
        if (*at == '.' && dotted && at > start)
            start = at + 1;
        else if (!isalpha((unsigned char)*at) && *at != '_' && !(isdigit((unsigned char)*at) && at > start))
            return false;
    }
    return *start && (start != name) == dotted;
}

static int check_plugin_name(const request *r, const char *name, const char *remedy) {
    if (!is_identifier(name, false))
        return cli_misuse(r->arguments->command,
                          "'%s' is not an identifier: use ASCII letters, digits and _, with no digit first",
                          name);
    if (strlen(name) > LONGEST_NAME)
        return cli_misuse(r->arguments->command, "'%s' is longer than %d characters; %s", name, LONGEST_NAME,
                          remedy);
    opreg_list *plugins;
    if (opreg_list_plugins(r->registry, &plugins) != OPREG_OK)
        return cli_fail_library();
    int status = EXIT_DONE;
    for (int64_t i = 0; i < opreg_list_count(plugins) && status == EXIT_DONE; i++) {
        const opreg_plugin_info *plugin = opreg_list_item(plugins, i);
        if (strcmp(plugin->status, "loaded") == 0 && opr_same_letters(plugin->name, name))
            status = cli_fail("there is a plugin %s already, at %s; %s", plugin->name, plugin->path, remedy);
    }
    opreg_list_destroy(plugins);
    return status;
}

/// A type that has no device here, for want of a driver, exists all the same.
static bool has_device_type(const request *r, const char *name) {
    opreg_device device;
    return opreg_device_find(r->registry, name, &device) != OPREG_NOT_FOUND;
}

static int find_schema(const request *r, const char *name, const opreg_schema **schema) {
    const opreg_op *op;
    if (opreg_op_find(r->registry, name, &op) != OPREG_OK)
        return cli_fail_library();
    *schema = opreg_op_schema(op);
    if (OPREG_HAS(opreg_schema, *schema, prototype) && (*schema)->prototype && (*schema)->text &&
        (*schema)->doc)
        return EXIT_DONE;
    return cli_fail("the schema of %s lacks its text or its prototype; declare it with opreg-declc", name);
}

static int plan_device(request *r) {
    int status = check_plugin_name(r, r->word, "choose another name");
    if (status == EXIT_DONE && has_device_type(r, r->word))
        status = cli_fail("there is a device %s already; choose another name", r->word);
    if (status == EXIT_DONE)
        new_device(&r->project, r->word);
    return status;
}

/// Settles the dtype, where none was asked for, and a priority above those of the kernels that hold the key.
static int place_kernel(const request *r, new_key *key) {
    opreg_list *kernels;
    if (opreg_list_kernels(r->registry, &kernels) != OPREG_OK)
        return cli_fail_library();
    int32_t highest[OPREG_DTYPE_END] = {0};
    opreg_dtypes checkable = 0;
    for (int64_t i = 0; i < opreg_list_count(kernels); i++) {
        const opreg_kernel_info *each = opreg_list_item(kernels, i);
        if (strcmp(each->op, key->schema->signature->op) != 0)
            continue;
        if (strcmp(each->provider, "reference") == 0)
            checkable |= OPREG_DTYPE_BIT(each->dtype);
        if (opr_same_letters(each->device, key->device) && each->priority > highest[each->dtype])
            highest[each->dtype] = each->priority;
    }
    opreg_list_destroy(kernels);
    for (opreg_dtype dtype = OPREG_BOOL; !key->dtype && !highest[OPREG_FLOAT32] && dtype < OPREG_DTYPE_END;
         dtype++)
        key->dtype = highest[dtype] ? dtype : OPREG_NO_DTYPE;
    key->dtype = key->dtype ? key->dtype : OPREG_FLOAT32;
    const int32_t above = highest[key->dtype] + PRIORITY_STEP;
    key->priority = above < OPREG_PRIORITY_PLUGIN     ? OPREG_PRIORITY_PLUGIN
                    : above < OPREG_PRIORITY_OVERRIDE ? above
                                                      : OPREG_PRIORITY_OVERRIDE - 1;
    if (!opreg_dtype_in(key->dtype, checkable))
        cli_fail("note: %s has no reference kernel for %s, so opreg check has nothing to compare yours with",
                 key->schema->signature->op, opreg_dtype_name(key->dtype));
    else if (!highest[key->dtype])
        cli_fail(
            "note: %s has no kernel of %s for %s to pass calls to, so the test fails until yours is written",
            key->device, key->schema->signature->op, opreg_dtype_name(key->dtype));
    return EXIT_DONE;
}

static int plan_kernel(request *r) {
    const char *device = cli_flag_value(r->arguments, "--device"),
               *name = cli_flag_value(r->arguments, "--name");
    if (!is_identifier(r->word, strchr(r->word, '.')))
        return cli_misuse(r->arguments->command,
                          "'%s' is not an identifier, so it names no operation; see: opreg list", r->word);
    char *type =
        new_text(&r->project, "%.*s", device ? (int)strcspn(device, ":") : 3, device ? device : "cpu");
    for (char *letter = type; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    new_key key = {.device = type};
    int status = cli_flag_dtype(r->arguments, &key.dtype);
    if (status == EXIT_DONE)
        status = find_schema(r, r->word, &key.schema);
    if (status == EXIT_DONE && !has_device_type(r, type))
        status = cli_fail_library();
    if (status != EXIT_DONE)
        return status;
    char *usual = new_text(&r->project, strcmp(type, "cpu") == 0 ? "my_%s" : "my_%s_%s", r->word, type);
    for (char *mark = usual; (mark = strpbrk(mark, ".-"));)
        *mark = '_';
    status = check_plugin_name(r, name ? name : usual, "choose another name with --name");
    if (status == EXIT_DONE)
        status = place_kernel(r, &key);
    if (status == EXIT_DONE)
        new_kernel(&r->project, name ? name : usual, &key);
    return status;
}

static int check_operation_name(request *r, const char *c_name) {
    opreg_list *schemas;
    if (opreg_list_operations(r->registry, &schemas) != OPREG_OK)
        return cli_fail_library();
    int status = EXIT_DONE;
    for (int64_t i = 0; i < opreg_list_count(schemas) && status == EXIT_DONE; i++) {
        const char *op = ((const opreg_schema *)opreg_list_item(schemas, i))->signature->op;
        if (strcmp(op, r->word) == 0)
            status = cli_fail("%s is declared already; to give it a kernel: opreg new kernel %s", op, op);
        else if (strcmp(new_c_name(&r->project, op), c_name) == 0)
            status = cli_fail("in C, both %s and %s would be %s; choose another name", r->word, op, c_name);
    }
    opreg_list_destroy(schemas);
    return status;
}

static int plan_operation(request *r) {
    if (!is_identifier(r->word, true))
        return cli_misuse(r->arguments->command,
                          "'%s' is not VENDOR.NAME: write identifiers with a dot between, such as acme.blur",
                          r->word);
    const char *like = cli_flag_value(r->arguments, "--like"), *c_name = new_c_name(&r->project, r->word);
    const opreg_schema *schema = NULL;
    int status = check_operation_name(r, c_name);
    if (status == EXIT_DONE)
        status = check_plugin_name(r, c_name, "choose another name");
    if (status == EXIT_DONE && like)
        status = find_schema(r, like, &schema);
    if (status == EXIT_DONE)
        new_operation(&r->project, r->word, schema);
    return status;
}

static const struct kind {
    const char *name, *flags;
    int (*plan)(request *r);
} kinds[] = {{"device", "--dir", plan_device},
             {"kernel", "--dir --device --dtype --name", plan_kernel},
             {"op", "--dir --like", plan_operation}};

static const struct kind *find_kind(const cli_arguments *arguments) {
    opr_nearest nearest = {.wanted = arguments->words[0]};
    for (const struct kind *kind = kinds; kind < kinds + OPREG_COUNT(kinds); kind++) {
        opr_nearest_offer(&nearest, kind->name);
        if (strcmp(kind->name, arguments->words[0]) != 0)
            continue;
        for (const cli_flag *flag = arguments->command->flags; flag->name; flag++) {
            if (cli_flag_value(arguments, flag->name) && !strstr(kind->flags, flag->name)) {
                cli_misuse(arguments->command, "%s is not for 'new %s'", flag->name, kind->name);
                return NULL;
            }
        }
        return kind;
    }
    cli_misuse(arguments->command, "it makes a device, a kernel or an op, and not '%s'%s",
               arguments->words[0], opr_nearest_hint(&nearest));
    return NULL;
}

static int write_project(request *r) {
    const char *folder = cli_flag_value(r->arguments, "--dir");
    folder = folder ? folder : r->word;
    const char *problem = new_write(&r->project, folder);
    if (problem)
        return cli_fail("%s", problem);
    printf("Wrote");
    for (int i = 0; i < r->project.file_count; i++)
        printf("%s %s", i ? "," : "", r->project.files[i].name);
    printf(" into %s. Next:\n  cd %s\n  cmake -S . -B build && cmake --build build\n"
           "  ctest --test-dir build --output-on-failure\n",
           folder, opr_shell_word(&r->project.arena, folder));
    return EXIT_DONE;
}

static int run(const cli_arguments *arguments) {
    const struct kind *kind = find_kind(arguments);
    opreg_context *ctx;
    int status = kind ? cli_open_host_context(arguments, &ctx) : EXIT_USAGE;
    if (!kind || status != EXIT_DONE)
        return status;
    request r = {
        .arguments = arguments, .registry = opreg_context_registry(ctx), .word = arguments->words[1]};
    status = kind->plan(&r);
    if (status == EXIT_DONE)
        status = write_project(&r);
    opr_arena_free(&r.project.arena);
    opreg_context_destroy(ctx);
    return status;
}

const cli_command new_command = {
    .name = "new",
    .words = "device|kernel|op NAME",
    .fewest_words = 2,
    .most_words = 2,
    .summary = "Starts a plugin's project, which builds and passes its tests as it is.",
    .details = "  opreg new device NAME      a type of device, with some kernels\n"
               "  opreg new kernel OP        a kernel that replaces that of an operation\n"
               "  opreg new op VENDOR.NAME   an operation, with a reference kernel and a portable one\n"
               "No file is ever replaced.\n",
    .flags =
        (const cli_flag[]){{"--dir", "DIR", "the project's folder; NAME by default", false},
                           {"--like", "OP", "for an op: start from this operation", false},
                           {"--device", "D", "for a kernel: its type of device; cpu by default", false},
                           {"--dtype", "T", "for a kernel: its dtype; float32 by default", false},
                           {"--name", "NAME", "for a kernel: its plugin's name; my_OP by default", false},
                           {0}},
    .run = run,
};
