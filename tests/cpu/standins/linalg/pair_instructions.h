// Takes the place of the cpu plugin's file of this name, which documents it.
#ifndef TESTS_CPU_STANDINS_PAIR_INSTRUCTIONS_H
#define TESTS_CPU_STANDINS_PAIR_INSTRUCTIONS_H

#define CPU_HAS_PAIRS

#include <opreg/kit/vector.h>

#include <stdbool.h>

bool pair_dot_pays(void);
opreg_vf32 pair_dot(const float *a, opreg_vf32 b, opreg_vf32 sums);

bool amx_ask_permission(void);
void amx_configure(const void *configuration);
void amx_release(void);
void amx_zero(int tile);
void amx_load(int tile, const char *from, int64_t pitch);
void amx_store(int tile, char *to, int64_t pitch);
void amx_multiply(int c, int a, int b);

#define AMX_ZERO amx_zero
#define AMX_LOAD amx_load
#define AMX_STREAM amx_load
#define AMX_STORE amx_store
#define AMX_MULTIPLY amx_multiply

#endif
