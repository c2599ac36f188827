// Kernels are compiled for each precision and instruction set; a target names one such build.
#ifndef MERE_KERNELS_TARGET_H
#define MERE_KERNELS_TARGET_H

#include "mere.h"

typedef enum { MERE_BASELINE, MERE_AVX2, MERE_AVX512 } mere_isa;

typedef struct {
    mere_isa isa;
    mere_precision precision;
} mere_target;

mere_target mere_best_target(mere_precision precision);

static inline size_t mere_real_size(mere_target target) {
    return target.precision == MERE_F32 ? sizeof(float) : sizeof(double);
}

static inline size_t mere_vector_bytes(mere_target target) {
    return (size_t)16 << target.isa;
}

// Kernels take 1 stream, or as many side by side as fill one or two vectors.
static inline size_t mere_vector_lanes(mere_target target) {
    return mere_vector_bytes(target) / mere_real_size(target);
}

// Access to an array of the target's reals, for code outside the hot loops.
static inline double mere_real_get(mere_target target, const void *reals, size_t index) {
    return target.precision == MERE_F32 ? ((const float *)reals)[index]
                                        : ((const double *)reals)[index];
}

static inline void mere_real_set(mere_target target, void *reals, size_t index, double value) {
    if (target.precision == MERE_F32) {
        ((float *)reals)[index] = (float)value;
    } else {
        ((double *)reals)[index] = value;
    }
}

// Copies doubles into a new array of the target's reals; NULL when memory is short.
void *mere_reals_from(mere_target target, const double *values, size_t count);

// A family of kernels is a struct of functions, mere_FAMILY_kernels, defined in FAMILY.kernel.c by
// MERE_DEFINE_KERNELS. This declares its builds, and mere_FAMILY_for(target) to choose one.
#if defined(__x86_64__)
#define MERE_EACH_ISA(each, family) each(family, baseline) each(family, avx2) each(family, avx512)
#else
#define MERE_EACH_ISA(each, family) each(family, baseline)
#endif
#define MERE_DECLARE_BUILDS(family, isa)                                                           \
    extern const mere_##family##_kernels mere_##family##_##isa##_f64, mere_##family##_##isa##_f32;
#define MERE_LIST_BUILDS(family, isa) {&mere_##family##_##isa##_f64, &mere_##family##_##isa##_f32},
#define MERE_DECLARE_KERNELS(family)                                                               \
    MERE_EACH_ISA(MERE_DECLARE_BUILDS, family)                                                     \
    static inline const mere_##family##_kernels *mere_##family##_for(mere_target target) {         \
        static const mere_##family##_kernels *const builds[][2] = {                                \
            MERE_EACH_ISA(MERE_LIST_BUILDS, family)};                                              \
        return builds[target.isa][target.precision];                                               \
    }

#endif
