// How the API's options stand to the environment and the settings file.
#include "registry/folder.h"
#include "registry/providers.h"

/// Enters a folder that is also the user's home, with no variable of opreg's set.
static void enter_home(void) {
    static const char *const names[] = {"OPREG_CONFIG",    "OPREG_PLUGIN_PATH", "OPREG_DISABLE",
                                        "OPREG_THREADS",   "OPREG_TRACE",       "OMP_NUM_THREADS",
                                        "XDG_CONFIG_HOME", "XDG_DATA_HOME"};
    enter_folder();
    for (int64_t i = 0; i < OPREG_COUNT(names); i++)
        unsetenv(names[i]);
    setenv("HOME", folder, true);
}

static void use_global(opreg_options options) {
    options.struct_size = sizeof options;
    opreg_context_destroy(ctx);
    opreg_registry_destroy(registry);
    assert_ok(opreg_registry_global(&options, &registry));
    assert_ok(opreg_context_create(NULL, &ctx));
}

START_TEST(threads_come_from_the_api_the_environment_the_file_and_openmp_in_that_order) {
    enter_home();
    setenv("OMP_NUM_THREADS", "11,2", true);
    write_text("s.json", "{\"version\": 1, \"threads\": 12}");
    if (_i >= 1)
        setenv("OPREG_CONFIG", "s.json", true);
    if (_i >= 2)
        setenv("OPREG_THREADS", "13", true);
    use_global((opreg_options){.threads = _i >= 3 ? 14 : 0});
    ck_assert_int_eq(ctx->threads, 11 + _i);
}
END_TEST

START_TEST(the_api_names_the_settings_the_trace_and_the_first_places_to_search) {
    enter_home();
    write_text("s.json", "{\"version\": 1, \"threads\": 5}");
    setenv("OPREG_CONFIG", "absent.json", true);
    setenv("OPREG_TRACE", "absent/trace.json", true);
    setenv("OPREG_PLUGIN_PATH", TEST_PLUGIN("marker"), true);
    copy_file(TEST_PLUGIN("marker"), "first.so");
    use_global((opreg_options){
        .settings = "s.json", .trace = "/dev/null", .plugin_paths = (const char *[]){"", "first.so", NULL}});
    ck_assert_int_eq(ctx->threads, 5);
    opreg_list *list;
    assert_ok(opreg_list_plugins(registry, &list));
    const opreg_plugin_info *first = opreg_list_item(list, 0), *second = opreg_list_item(list, 1);
    assert_has(first->path, "/first.so");
    ck_assert_str_eq(first->status, "loaded");
    ck_assert_str_eq(second->path, TEST_PLUGIN("marker"));
    ck_assert_str_eq(second->status, "disabled");
    opreg_list_destroy(list);
}
END_TEST

START_TEST(a_private_registry_ignores_the_environment_and_the_users_files) {
    enter_home();
    static const char *const folders[] = {".config",      ".config/opreg",      ".local",
                                          ".local/share", ".local/share/opreg", ".local/share/opreg/plugins"};
    for (int64_t i = 0; i < OPREG_COUNT(folders); i++)
        ck_assert_int_eq(mkdir(folders[i], 0755), 0);
    copy_file(TEST_PLUGIN("echo"), ".local/share/opreg/plugins/echo.so");
    write_text(".config/opreg/settings.json", "{\"version\": 1, \"disable\": [\"operations\"]}");
    setenv("OPREG_PLUGIN_PATH", TEST_PLUGIN("marker"), true);
    setenv("OPREG_DISABLE", "reference", true);
    setenv("OPREG_THREADS", "777", true);
    setenv("OPREG_CPU_ISA", "none", true);
    if (_i)
        use_global((opreg_options){0});
    else
        restart((opreg_options){0});
    ck_assert_str_eq(plugin_record("echo").status, _i ? "loaded" : "absent");
    ck_assert_str_eq(plugin_record("marker").status, _i ? "loaded" : "absent");
    ck_assert_str_eq(plugin_record("operations").status, _i ? "disabled" : "loaded");
    ck_assert_str_eq(plugin_record("reference").status, _i ? "disabled" : "loaded");
    ck_assert_str_eq(plugin_record("cpu").status, _i ? "failed" : "loaded");
    ck_assert_int_eq(ctx->threads == 777, _i);
}
END_TEST

START_TEST(without_installed_plugins_only_the_apis_paths_load) {
    enter_home();
    setenv("OPREG_PLUGIN_PATH", TEST_PLUGIN("echo"), true);
    use_global((opreg_options){.flags = OPREG_NO_INSTALLED_PLUGINS,
                               .plugin_paths = (const char *[]){TEST_PLUGIN("marker"), NULL}});
    ck_assert_int_eq(count_of(opreg_list_plugins), 1);
    ck_assert_str_eq(plugin_record("marker").status, "loaded");
}
END_TEST

START_TEST(the_global_registry_starts_once_and_may_be_tried_again_after_a_failure) {
    enter_home();
    opreg_registry *first, *second;
    setenv("OPREG_THREADS", "many", true);
    assert_fails(opreg_registry_global(NULL, &first), OPREG_INVALID_ARGUMENT, "OPREG_THREADS is 'many'");
    unsetenv("OPREG_THREADS");
    assert_ok(opreg_registry_global(NULL, &first));
    opreg_registry_destroy(first);
    assert_ok(opreg_registry_global(NULL, &second));
    ck_assert_ptr_eq(first, second);
    assert_fails(opreg_registry_global(&(opreg_options){.struct_size = sizeof(opreg_options)}, &second),
                 OPREG_CONFLICT, "too late");
}
END_TEST

START_TEST(shorter_and_longer_options_are_accepted) {
    struct {
        opreg_options known;
        char later[32];
    } options = {{.struct_size = offsetof(opreg_options, threads), .threads = -1}, "unknown"};
    opreg_registry *made;
    assert_ok(opreg_registry_create(&options.known, &made));
    opreg_registry_destroy(made);
    options.known.struct_size = sizeof options;
    assert_fails(opreg_registry_create(&options.known, &made), OPREG_INVALID_ARGUMENT, "ask for -1 threads");
    options.known.struct_size = 0;
    assert_fails(opreg_registry_create(&options.known, &made), OPREG_INVALID_ARGUMENT, "struct_size");
}
END_TEST

static const char *object_to_cpu(void *reason, const char *path) {
    return strstr(path, "/cpu.so") ? reason : NULL;
}

START_TEST(the_application_may_refuse_a_library) {
    restart((opreg_options){.vet = object_to_cpu, .user = "it is not signed"});
    ck_assert_str_eq(plugin_record("cpu").reason,
                     "it is not signed; mend or remove its file, or do without the plugin");
    ck_assert_str_eq(plugin_record("reference").status, "loaded");
}
END_TEST

START_TEST(the_api_has_the_last_word_on_what_the_settings_disable_and_prefer) {
    enter_home();
    write_text(
        "s.json",
        "{\"version\": 1, \"disable\": [\"cpu\"], \"kernels\": [{\"op\": \"*\", \"prefer\": \"slow\"}]}");
    restart((opreg_options){.settings = "s.json"});
    ck_assert_str_eq(plugin_record("cpu").status, "disabled");
    assert_ok(opreg_plugin_enable(registry, "cpu", true));
    ck_assert_str_eq(plugin_record("cpu").status, "loaded");
    assert_ok(add_plugin("slow", ROWS(MARKING("slow", .priority = 1))));
    ck_assert_str_eq(winner(), "slow");
    assert_ok(opreg_prefer(registry, "exp", NULL, OPREG_NO_DTYPE, "cpu"));
    ck_assert_str_eq(winner(), "built in");
}
END_TEST

START_TEST(a_trace_is_written_by_rename_where_it_was_first_named) {
    enter_home();
    write_text("trace.json", "old");
    ck_assert(link("trace.json", "kept") == 0 && mkdir("elsewhere", 0755) == 0);
    restart((opreg_options){.trace = "trace.json"});
    ck_assert_int_eq(chdir("elsewhere"), 0);
    assert_ok(call_exp(OPREG_FLOAT32, 1));
    ck_assert_str_eq(text_of("../trace.json"), "old");
    assert_ok(opreg_trace_flush(registry));
    assert_has(text_of("../trace.json"), "\"dtype\": \"float32\"");
    ck_assert_str_eq(text_of("../kept"), "old");
    assert_ok(call_exp(OPREG_FLOAT64, 1));
    restart((opreg_options){0});
    assert_has(text_of("../trace.json"), "\"dtype\": \"float32\"");
    assert_has(text_of("../trace.json"), "\"dtype\": \"float64\"");
}
END_TEST

START_TEST(a_trace_that_could_not_be_written_is_kept_for_the_next_flush) {
    enter_home();
    ck_assert_int_eq(mkdir("out", 0755), 0);
    restart((opreg_options){.trace = "out/trace.json"});
    assert_ok(call_exp(OPREG_FLOAT32, 1));
    ck_assert_int_eq(rmdir("out"), 0);
    assert_fails(opreg_trace_flush(registry), OPREG_BAD_FILE, "out/trace.json: No such file");
    ck_assert_int_eq(mkdir("out", 0755), 0);
    assert_ok(opreg_trace_flush(registry));
    assert_has(text_of("out/trace.json"), "\"name\": \"exp\"");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, threads_come_from_the_api_the_environment_the_file_and_openmp_in_that_order, 0,
                        4);
    tcase_add_test(tests, the_api_names_the_settings_the_trace_and_the_first_places_to_search);
    tcase_add_loop_test(tests, a_private_registry_ignores_the_environment_and_the_users_files, 0, 2);
    tcase_add_test(tests, without_installed_plugins_only_the_apis_paths_load);
    tcase_add_test(tests, the_global_registry_starts_once_and_may_be_tried_again_after_a_failure);
    tcase_add_test(tests, shorter_and_longer_options_are_accepted);
    tcase_add_test(tests, the_application_may_refuse_a_library);
    tcase_add_test(tests, the_api_has_the_last_word_on_what_the_settings_disable_and_prefer);
    tcase_add_test(tests, a_trace_is_written_by_rename_where_it_was_first_named);
    tcase_add_test(tests, a_trace_that_could_not_be_written_is_kept_for_the_next_flush);
}
