// The kernels that move streams and add to them, against their formulas.
#include "base/random.h"
#include "kernels/axpy.h"
#include "kernels/noise.h"
#include "kernels/transfer.h"
#include "support/kernels.h"

#include <math.h>

enum { WIDEST = 35, STEPS = 3, MOST_LANES = 32 };

static void adds_a_scaled_array(kernel_build build) {
    for (size_t count = 1; count <= WIDEST; count++) {
        const void *x = some_reals(build, count, 1);
        const void *y = some_reals(build, count, 2);
        void *out = some_reals(build, count, 2);
        mere_axpy_for(build.target)->add(out, out, -0.75, x, count);
        for (size_t i = 0; i < count; i++) {
            assert_rounded(build, real_at(build, out, i),
                           real_at(build, y, i) - 0.75 * real_at(build, x, i));
        }
    }
}

static double plain_draw(uint64_t key, uint32_t feature) {
    uint32_t h = (feature + (uint32_t)key) * 0x9e3779b1U;
    h = ((h ^ (h >> 16)) + (uint32_t)(key >> 32)) * 0x85ebca6bU;
    h = (h ^ (h >> 13)) * 0xc2b2ae35U;
    h ^= h >> 16;
    const double sum = (h & 255) + (h >> 8 & 255) + (h >> 16 & 255) + (h >> 24);
    return (sum - MERE_NOISE_MEAN) / MERE_NOISE_DEVIATION;
}

static void noise_depends_on_clock_and_feature_alone(kernel_build build) {
    uint64_t clock[MOST_LANES];
    for (size_t s = 0; s < MOST_LANES; s++) {
        clock[s] = 1000 * s;
    }
    for (size_t width = 1; width <= WIDEST; width++) {
        const mere_view before = some_view(build, 1, width, 1);
        const mere_view row = some_view(build, 1, width, 1);
        mere_noise_for(build.target)->add(&row, 0.5, 42, clock, 3);
        for (size_t k = 0; k < width * build.lanes; k++) {
            const uint64_t key = mere_seed_at(42, clock[k % build.lanes] + 3);
            assert_rounded(build, real_at(build, row.data, k),
                           real_at(build, before.data, k) +
                               0.5 * plain_draw(key, (uint32_t)(k / build.lanes)));
        }
    }
}

static void check_round_trip(kernel_build build, size_t width, const double *scaling) {
    const mere_transfer_kernels *kernels = mere_transfer_for(build.target);
    const size_t lane = width % build.lanes;
    const size_t last = STEPS * width - 1;
    const mere_view view = some_view(build, STEPS, width, 1);
    const mere_view known = some_view(build, 1, width, 2);
    double *rows = noise(STEPS * width, 3);
    double *back = zeros(STEPS * width);
    rows[last] = NAN;
    assert_that(kernels->load(&view, lane, rows, scaling, NAN, &known) == SIZE_MAX);
    rows[last] = rows[last - width];
    for (size_t k = 0; k <= last; k++) {
        const size_t i = k % width;
        assert_rounded(build, view_at(build, &view, k / width, i, lane),
                       scaling ? (rows[k] - scaling[i]) / scaling[width + i] : rows[k]);
    }
    assert_that(kernels->store(back, &view, lane, scaling) == SIZE_MAX);
    assert_all_close(back, rows, STEPS * width, 8 * build.epsilon);

    mere_real_set(build.target, mere_view_step(&view, 1), (width - 1) * build.lanes + lane, NAN);
    assert_that(kernels->store(back, &view, lane, scaling) == 1);
    rows[last] = -INFINITY;
    assert_that(kernels->load(&view, lane, rows, scaling, NAN, &known) == last);
    free(rows);
    free(back);
}

static void rows_go_into_a_lane_and_come_back(kernel_build build) {
    double scaling[2 * WIDEST];
    for (size_t i = 0; i < 2 * (size_t)WIDEST; i++) {
        scaling[i] = 0.5 + 0.01 * (double)i;
    }
    for (size_t width = 1; width <= WIDEST; width++) {
        check_round_trip(build, width, NULL);
        check_round_trip(build, width, scaling);
    }
}

static void a_copied_lane_is_at_no_distance(kernel_build build) {
    const mere_transfer_kernels *kernels = mere_transfer_for(build.target);
    const kernel_build single = {build.target, 1, build.epsilon};
    const mere_view from = some_view(single, 1, WIDEST, 1);
    const mere_view between = some_view(build, 1, WIDEST, 2);
    const mere_view to = some_view(single, 1, WIDEST, 3);
    kernels->copy(&between, build.lanes - 1, &from, 0);
    assert_close(view_at(build, &between, 0, 5, build.lanes - 1), real_at(build, from.data, 5), 0);
    kernels->copy(&to, 0, &between, build.lanes - 1);
    assert_close(kernels->distance(&from, &to), 0, 0);
    mere_real_set(build.target, from.data, WIDEST - 1, -4);
    mere_real_set(build.target, to.data, WIDEST - 1, -3);
    assert_rounded(build, kernels->distance(&from, &to), 0.25);
    mere_real_set(build.target, to.data, 0, NAN);
    assert_that(isinf(kernels->distance(&from, &to)));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        one_lane_kernel_test(adds_a_scaled_array),
        kernel_test(noise_depends_on_clock_and_feature_alone),
        kernel_test(rows_go_into_a_lane_and_come_back),
        kernel_test(a_copied_lane_is_at_no_distance),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
