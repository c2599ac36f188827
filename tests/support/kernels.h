// Tests of kernels, which run for every instruction set, precision and number of lanes. They need
// only src/base and src/kernels, so that they can be built for another processor.
#ifndef TESTS_SUPPORT_KERNELS_H
#define TESTS_SUPPORT_KERNELS_H

#include "kernels/target.h"
#include "kernels/view.h"
#include "support/check.h"

typedef struct {
    mere_target target;
    size_t lanes;
    double epsilon;  // of the precision
} kernel_build;

typedef struct {
    void (*check)(kernel_build build);
    bool one_lane;
} kernel_check;

void run_kernel_check(void **check);
#define kernel_test(check)                                                                         \
    {                                                                                              \
#check, run_kernel_check, NULL, NULL, &(kernel_check) {                                    \
            check, false                                                                           \
        }                                                                                          \
    }
#define one_lane_kernel_test(check)                                                                \
    {                                                                                              \
#check, run_kernel_check, NULL, NULL, &(kernel_check) {                                    \
            check, true                                                                            \
        }                                                                                          \
    }

// Values from U(-1, 1) that either precision holds exactly, with no room after them. They are
// released when the check returns.
void *some_reals(kernel_build build, size_t count, uint64_t seed);
mere_view some_view(kernel_build build, size_t steps, size_t width, uint64_t seed);

static inline double real_at(kernel_build build, const void *reals, size_t index) {
    return mere_real_get(build.target, reals, index);
}

static inline double view_at(kernel_build build, const mere_view *view, size_t step, size_t feature,
                             size_t lane) {
    return real_at(build, mere_view_step(view, step), feature * view->lanes + lane);
}

// Equal but for the rounding of a short calculation.
#define assert_rounded(build, got, wanted) assert_close(got, wanted, 64 * (build).epsilon)

#endif
