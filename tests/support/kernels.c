#include "support/kernels.h"

#include "base/memory.h"

#include <float.h>

static void *lent[4096];
static size_t lent_count;

void *some_reals(kernel_build build, size_t count, uint64_t seed) {
    void *reals = NULL;
    assert_that(lent_count < MERE_LENGTH(lent) &&
                posix_memalign(&reals, MERE_CACHE_LINE, count * mere_real_size(build.target)) == 0);
    double *values = noise(count, seed);
    for (size_t i = 0; i < count; i++) {
        mere_real_set(build.target, reals, i, (float)values[i]);
    }
    free(values);
    return lent[lent_count++] = reals;
}

mere_view some_view(kernel_build build, size_t steps, size_t width, uint64_t seed) {
    const size_t feature = build.lanes * mere_real_size(build.target);
    return (mere_view){.data = some_reals(build, steps * width * build.lanes, seed),
                       .steps = steps,
                       .width = width,
                       .lanes = build.lanes,
                       .stride = width * feature,
                       .feature = feature};
}

static void run_on_target(const kernel_check *test, mere_target target) {
    const size_t lanes[] = {1, mere_vector_lanes(target), 2 * mere_vector_lanes(target)};
    const double epsilon = target.precision == MERE_F32 ? FLT_EPSILON : DBL_EPSILON;
    for (size_t i = 0; i < (test->one_lane ? 1 : MERE_LENGTH(lanes)); i++) {
        test->check((kernel_build){target, lanes[i], epsilon});
        while (lent_count > 0) {
            free(lent[--lent_count]);
        }
    }
}

void run_kernel_check(void **check) {
    for (size_t isa = 0; use_instruction_set(isa); isa++) {
        run_on_target(*check, mere_best_target(MERE_F64));
        run_on_target(*check, mere_best_target(MERE_F32));
    }
}
