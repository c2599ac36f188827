#include "kernels/target.h"

#include "base/memory.h"

#include <string.h>

static const char *const names[] = {"baseline", "avx2", "avx512"};

static mere_isa supported(void) {
#if defined(MERE_EMULATE_AVX512)
    // emulation is slow, so only a test that asks for it gets it
    const char *asked = getenv("MERE_ISA");
    if (asked && strcmp(asked, names[MERE_AVX512]) == 0 && __builtin_cpu_supports("avx2")) {
        return MERE_AVX512;
    }
#elif defined(__x86_64__)
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw")) {
        return MERE_AVX512;
    }
#endif
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
        return MERE_AVX2;
    }
#endif
    return MERE_BASELINE;
}

mere_target mere_best_target(mere_precision precision) {
    const char *asked = getenv("MERE_ISA");
    mere_isa isa = MERE_BASELINE;
    while (isa < supported() && !(asked && strcmp(asked, names[isa]) == 0)) {
        isa++;
    }
    return (mere_target){isa, precision};
}

const char *mere_instruction_set(void) {
    return names[mere_best_target(MERE_F64).isa];
}

void *mere_reals_from(mere_target target, const double *values, size_t count) {
    void *reals = mere_alloc_aligned(count, mere_real_size(target));
    for (size_t i = 0; reals && i < count; i++) {
        mere_real_set(target, reals, i, values[i]);
    }
    return reals;
}
