// The entry of the webgpu plugin.
#include "job.h"

static opreg_status load(const opreg_host *host, opreg_plugin *plugin) {
    static opreg_plugin_entry_function *const families[] = {
        webgpu_add_elementwise, webgpu_add_linalg,  webgpu_add_movement, webgpu_add_neural,
        webgpu_add_reduction,   webgpu_add_sorting, webgpu_add_sparse};
    OPREG_TRY(host->add_backend(plugin, &webgpu_backend));
    OPREG_TRY(host->set_priority(plugin, OPREG_PRIORITY_NATIVE));
    for (int64_t i = 0; i < OPREG_COUNT(families); i++)
        OPREG_TRY(families[i](host, plugin));
    return OPREG_OK;
}

OPREG_PLUGIN(webgpu, load)
