// The provider `standin`: the cpu plugin's matmul and linear of the half types.
#include "cpu.h"

#define TABLE(dtype) CPU_JOIN(cpu_table_linalg_matmul_simd_floating_unsigned_c_##dtype, CPU_TIER)

cpu_table TABLE(float16), TABLE(bfloat16);

static opreg_status load(const opreg_host *host, opreg_plugin *plugin) {
    OPREG_TRY(TABLE(float16)(host, plugin, "cpu"));
    return TABLE(bfloat16)(host, plugin, "cpu");
}

OPREG_PLUGIN(standin, load)
