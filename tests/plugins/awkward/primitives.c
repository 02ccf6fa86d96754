// With the option `primitives`, the awkward device has those of examples/pytorch in place of its own kernels.
#include "device.h"

#define DEVICE "awkward"
#include "../../../examples/pytorch/primitives.h"

static void run_job(const awkward_step *step, void *const *data) {
    job work;
    memcpy(&work, step->message, sizeof work);
    opreg_tensor *tensors[] = {&work.out, &work.in[0], &work.in[1], &work.in[2]};
    for (int64_t i = 0; i < OPREG_COUNT(tensors); i++) {
        tensors[i]->memory = data[i];
        tensors[i]->offset = 0;
    }
    work.perform(&work);
}

static opreg_status submit(opreg_context *ctx, const job *work) {
    awkward_step step = {run_job, .addresses = {{work->out.memory, work->out.offset}}};
    for (int64_t i = 0; i < OPREG_COUNT(work->in); i++)
        step.addresses[i + 1] = (opreg_address){work->in[i].memory, work->in[i].offset};
    _Static_assert(sizeof *work <= sizeof step.message, "a job fits in a step");
    memcpy(step.message, work, sizeof *work);
    return awkward_launch(ctx, &step);
}

static double minus(double a, double b) {
    return a - b;
}

static double times(double a, double b) {
    return a * b;
}

static double over(double a, double b) {
    return a / b;
}

static double exponential(double a, double b) {
    (void)b;
    return exp(a);
}

static double hyperbolic_tangent(double a, double b) {
    (void)b;
    return tanh(a);
}

static const opreg_kernel arithmetic[] = {
    PRIMITIVE(add, map_two, plus),        PRIMITIVE(subtract, map_two, minus),
    PRIMITIVE(multiply, map_two, times),  PRIMITIVE(divide, map_two, over),
    PRIMITIVE(exp, map_one, exponential), PRIMITIVE(tanh, map_one, hyperbolic_tangent),
};

opreg_status awkward_add_primitives(const opreg_host *host, opreg_plugin *plugin) {
    OPREG_TRY(host->add_kernels(plugin, arithmetic, OPREG_COUNT(arithmetic)));
    return host->add_kernels(plugin, primitives, OPREG_COUNT(primitives));
}
