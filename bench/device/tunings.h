// Puts CLBlast at its best: it has no parameters of its own for most devices, and its defaults suit GPUs.
#ifndef OPREG_BENCH_DEVICE_TUNINGS_H
#define OPREG_BENCH_DEVICE_TUNINGS_H

#include "buffers.h"

namespace bench {

/// Times `loop` with CLBlast's own parameters for `kernel`, and with each set that tunings.cpp has for it. It
/// leaves the fastest in place.
void tune_clblast(cl_device_id device, const std::string &kernel, const std::function<void(int64_t)> &loop);

} // namespace bench

#endif
