// R's questions about the context and the stack, which have one answer whoever gives it.
#include "table.h"

#include "kernels/host/inquiry.h"

static const opreg_kernel kernels[] = {
    OPREG_KERNEL(r_check_user_interrupt, "cpu", OPREG_BOOL, inquire_interrupt,
                 .flags = OPREG_STRIDED | OPREG_UNCANCELLED),
    REFERENCE_KERNEL(r_check_stack, inquire_stack),
};
const reference_table REFERENCE_TABLE = {kernels, OPREG_COUNT(kernels)};
