// The kernels of kinds.op, for the plugin's table.
#ifndef KINDS_KERNELS_H
#define KINDS_KERNELS_H

#include "kinds.h"

// report.c
opreg_prototype_kinds_dense report_dense;
opreg_prototype_kinds_sparse report_sparse;
opreg_prototype_kinds_required report_required;
opreg_prototype_kinds_optional report_optional;
opreg_prototype_kinds_computed report_computed;
opreg_prototype_kinds_checked report_checked;

// outputs.c
opreg_prototype_kinds_outputs make_outputs;
opreg_prototype_kinds_parts make_parts;

#endif
