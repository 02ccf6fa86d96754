// A plugin whose operations carry every kind of input, attribute and output.
#include "kernels.h"
#include "kinds_rules.h"

#define SPARSE_ROW(name)                                                                                     \
    OPREG_KERNELS(kinds_sparse, "cpu", OPREG_DECLARED(kinds_sparse), report_sparse, .format = (name))
#define ROW(op, kernel) OPREG_KERNELS(op, "cpu", OPREG_DECLARED(op), kernel)

static const opreg_kernel kernels[] = {
    ROW(kinds_dense, report_dense),
    SPARSE_ROW("csr"),
    SPARSE_ROW("coo"),
    SPARSE_ROW("ell"),
    SPARSE_ROW("hybrid"),
    SPARSE_ROW("banded"),
    SPARSE_ROW("rows"),
    SPARSE_ROW("kinds.tiles"), // A format that the declaration does not list.
    ROW(kinds_required, report_required),
    ROW(kinds_optional, report_optional),
    ROW(kinds_defaults, report_required),
    ROW(kinds_computed, report_computed),
    ROW(kinds_checked, report_checked),
    ROW(kinds_outputs, make_outputs),
    ROW(kinds_parts, make_parts),
};

static opreg_status load(const opreg_host *host, opreg_plugin *plugin) {
    OPREG_TRY(opreg_declare_kinds(host, plugin));
    return host->add_kernels(plugin, kernels, OPREG_COUNT(kernels));
}

OPREG_PLUGIN(kinds, load)
