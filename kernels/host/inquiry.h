// R's two questions about the place where a computation runs. These kernels serve any device.
#ifndef KERNELS_HOST_INQUIRY_H
#define KERNELS_HOST_INQUIRY_H

#include <opreg/ops.h>

OPREG_EXTERN opreg_prototype_r_check_user_interrupt inquire_interrupt;
OPREG_EXTERN opreg_prototype_r_check_stack inquire_stack;

#endif
