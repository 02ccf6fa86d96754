// Writes the outcome of `opreg check` as JSON.
#include "check_outcome.h"

#include "base/memstream.h"

#include <stdlib.h>

typedef struct writer {
    opr_json json;
    const cli_outcome *outcome;
    const cli_visit *visit;
} writer;

static const char *or_null(const check_text *text) {
    return *text->text ? text->text : NULL;
}

/// That of the test, or where that is NULL, of the kernel's failure.
static void write_command(writer *w, const check_test *test, const opreg_kernel_info *kernel,
                          const check_failure *failure) {
    opr_memstream text;
    FILE *stream = opr_memstream_open(&text);
    if (stream) {
        if (test)
            cli_write_test_repeat(stream, w->outcome, w->visit, test);
        else
            cli_write_repeat(stream, w->outcome, w->visit, kernel, failure);
    }
    char *command = opr_memstream_close(&text);
    opr_json_text(&w->json, "command", command);
    free(command);
}

static void write_failure(writer *w, const opreg_kernel_info *kernel, const check_failure *failure) {
    opr_json *json = &w->json;
    opr_json_open(json, NULL, '{');
    opr_json_text(json, "case", failure->name);
    opr_json_text(json, "fault", check_fault_name(failure->finding.fault));
    opr_json_text(json, "call", failure->finding.call.text);
    opr_json_text(json, "detail", failure->finding.detail.text);
    write_command(w, NULL, kernel, failure);
    opr_json_close(json, '}');
}

static void write_kernel(writer *w, const cli_checked *checked) {
    opr_json *json = &w->json;
    const check_verdict *verdict = &checked->verdict;
    opr_json_open(json, NULL, '{');
    opr_json_text(json, "op", checked->kernel->op);
    opr_json_text(json, "device", w->visit->device->name);
    opr_json_text(json, "dtype", opreg_dtype_name(checked->kernel->dtype));
    opr_json_text(json, "format", checked->kernel->format);
    opr_json_text(json, "provider", checked->kernel->provider);
    opr_json_text(json, "result", cli_result_name(checked->result));
    opr_json_text(json, "reason", or_null(&checked->reason));
    opr_json_int(json, "passed", verdict->passed);
    opr_json_int(json, "declined", verdict->declined);
    opr_json_int(json, "refused", verdict->refused);
    opr_json_real(json, "worst", verdict->worst);
    opr_json_open(json, "failures", '[');
    for (int32_t i = 0; i < verdict->failed; i++)
        write_failure(w, checked->kernel, &verdict->failures[i]);
    opr_json_close(json, ']');
    opr_json_close(json, '}');
}

static void write_test(writer *w, const check_tested *tested) {
    opr_json *json = &w->json;
    opr_json_open(json, NULL, '{');
    opr_json_text(json, "name", tested->test->name);
    opr_json_text(json, "result", (const char *[]){"passed", "failed", "skipped"}[tested->result]);
    opr_json_text(json, "reason", tested->result == TEST_SKIPPED ? tested->finding.detail.text : NULL);
    if (tested->result == TEST_FAILED) {
        opr_json_open(json, "failure", '{');
        opr_json_text(json, "callback", tested->callback);
        opr_json_text(json, "fault", check_fault_name(tested->finding.fault));
        opr_json_text(json, "call", tested->finding.call.text);
        opr_json_text(json, "detail", tested->finding.detail.text);
        write_command(w, tested->test, NULL, NULL);
        opr_json_close(json, '}');
    } else {
        opr_json_raw(json, "failure", "null");
    }
    opr_json_close(json, '}');
}

static void write_step(opr_json *json, const check_step *step) {
    opr_json_open(json, NULL, '{');
    opr_json_open(json, "primitives", '[');
    for (int64_t i = 0; i < step->primitive_count; i++) {
        opr_json_open(json, NULL, '{');
        opr_json_text(json, "op", step->primitives[i].op);
        opr_json_text(json, "dtype", opreg_dtype_name(step->primitives[i].dtype));
        opr_json_close(json, '}');
    }
    opr_json_close(json, ']');
    opr_json_open(json, "unlocks", '[');
    for (int64_t i = 0; i < step->unlocked_count; i++)
        opr_json_text(json, NULL, step->unlocked[i]);
    opr_json_close(json, ']');
    opr_json_close(json, '}');
}

static void write_coverage(opr_json *json, const check_coverage *coverage) {
    static const char *const keys[SOURCE_END] = {"own", "other", "portable", "composite", "missing"};
    if (!coverage->operations) {
        opr_json_raw(json, "coverage", "null");
        return;
    }
    opr_json_open(json, "coverage", '{');
    for (check_source source = 0; source < SOURCE_END; source++) {
        opr_json_open(json, keys[source], '[');
        for (int64_t i = 0; i < coverage->count; i++)
            if (coverage->operations[i].source == source)
                opr_json_text(json, NULL, coverage->operations[i].name);
        opr_json_close(json, ']');
    }
    opr_json_open(json, "next", '[');
    for (int32_t i = 0; i < coverage->step_count; i++)
        write_step(json, &coverage->steps[i]);
    opr_json_close(json, ']');
    opr_json_close(json, '}');
}

static void write_device(writer *w) {
    opr_json *json = &w->json;
    const cli_visit *visit = w->visit;
    opr_json_open(json, NULL, '{');
    opr_json_text(json, "name", visit->device->name);
    opr_json_text(json, "result", cli_result_name(visit->result));
    opr_json_text(json, "reason", or_null(&visit->reason));
    opr_json_open(json, "tests", '[');
    for (int64_t i = 0; i < visit->tested_count; i++)
        write_test(w, &visit->tested[i]);
    opr_json_close(json, ']');
    write_coverage(json, &visit->coverage);
    opr_json_close(json, '}');
}

void cli_write_json(FILE *stream, const cli_outcome *outcome) {
    writer w = {{.stream = stream}, .outcome = outcome};
    opr_json *json = &w.json;
    const cli_visit *end = outcome->visits + outcome->visit_count;
    opr_json_open(json, NULL, '{');
    opr_json_bool(json, "ok", outcome->ok);
    opr_json_text(json, "error", or_null(&outcome->selection->errors));
    opr_json_text(json, "device", outcome->selection->device);
    opr_json_text(json, "against", outcome->selection->against);
    opr_json_int(json, "seed", (int64_t)outcome->seed);
    for (int result = 0; result < RESULT_END; result++)
        opr_json_int(json, cli_result_name(result), outcome->results[result]);
    opr_json_int(json, "skipped", outcome->skipped);
    opr_json_int(json, "need_ranks", outcome->selection->need_ranks);
    opr_json_int(json, "cases", outcome->cases);
    opr_json_open(json, "devices", '[');
    for (w.visit = outcome->visits; w.visit < end; w.visit++)
        write_device(&w);
    opr_json_close(json, ']');
    opr_json_open(json, "kernels", '[');
    for (w.visit = outcome->visits; w.visit < end; w.visit++)
        for (int64_t i = 0; i < w.visit->checked_count; i++)
            write_kernel(&w, &w.visit->checked[i]);
    opr_json_close(json, ']');
    opr_json_close(json, '}');
}
