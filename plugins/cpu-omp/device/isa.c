#include "plugins/cpu-omp/device/isa.h"

const char *const isa_names[ISA_COUNT] = {
    [ISA_PORTABLE] = "portable",
    [ISA_AVX2] = "avx2",
    [ISA_AVX512] = "avx512",
};

/* The features are those that m4/ks_cpu_omp.m4 compiles for. */
enum isa isa_widest(void)
{
#ifdef __x86_64__
    const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                      __builtin_cpu_supports("bmi") && __builtin_cpu_supports("bmi2") &&
                      __builtin_cpu_supports("popcnt");
    const bool avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
                        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");

    if (avx2) {
        return avx512 ? ISA_AVX512 : ISA_AVX2;
    }
#endif
    return ISA_PORTABLE;
}
