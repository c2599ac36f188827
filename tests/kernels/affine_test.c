// The packed product against a plain one, over every layout and tile edge.
#include "base/memory.h"
#include "base/random.h"
#include "kernels/affine.h"
#include "support/kernels.h"

#include <string.h>

typedef struct {
    size_t rows, cols;
    double density;
} shape;

// Dense storage with rows of uneven length, so that sorting and padding are exercised.
static double *thinned(shape size, uint64_t seed) {
    double *values = noise(size.rows * size.cols, seed);
    mere_random random = mere_random_from(seed + 1);
    for (size_t k = 0; k < size.rows * size.cols; k++) {
        values[k] *= mere_random_unit(&random) < size.density;
    }
    return values;
}

static void check_product(mere_target target, shape size, size_t lanes) {
    enum { EXTRA = 3 };
    double *first = thinned(size, 1);
    double *second = noise(size.rows * EXTRA, 2);
    double *bias = noise(size.rows, 3);
    double *x = noise((size.cols + EXTRA) * lanes, 4);
    double *wanted = zeros(size.rows * lanes);
    for (size_t k = 0; k < size.rows * lanes; k++) {
        const size_t row = k / lanes;
        wanted[k] = bias[row];
        for (size_t j = 0; j < size.cols + EXTRA; j++) {
            const double weight =
                j < size.cols ? first[row * size.cols + j] : second[row * EXTRA + j - size.cols];
            wanted[k] += weight * x[j * lanes + k % lanes];
        }
    }
    const mere_array matrices[] = {{.rows = size.rows, .cols = size.cols, .values = first},
                                   {.rows = size.rows, .cols = EXTRA, .values = second}};
    mere_affine *affine = NULL;
    assert_ok(mere_affine_new(target, matrices, 2, bias, &affine));
    char *in = mere_reals_from(target, x, (size.cols + EXTRA) * lanes);
    void *out = calloc(size.rows * lanes, mere_real_size(target));
    assert_that(in && out);
    const void *operands[] = {in, in + size.cols * lanes * mere_real_size(target)};
    const size_t window = mere_affine_window(affine, lanes);
    for (size_t row = 0; row < size.rows; row += window) {
        mere_affine_for(target)->apply(affine, operands, out, lanes, row,
                                       mere_min(row + window, size.rows));
    }
    for (size_t k = 0; k < size.rows * lanes; k++) {
        assert_close(mere_real_get(target, out, k), wanted[k], target.precision ? 2e-5 : 1e-13);
    }
    mere_affine_free(affine);
    void *arrays[] = {first, second, bias, x, wanted, in, out};
    for (size_t k = 0; k < MERE_LENGTH(arrays); k++) {
        free(arrays[k]);
    }
}

static void check_everywhere(shape size) {
    for (size_t isa = 0; use_instruction_set(isa); isa++) {
        for (mere_precision precision = MERE_F64; precision <= MERE_F32; precision++) {
            const mere_target target = mere_best_target(precision);
            check_product(target, size, 1);
            check_product(target, size, mere_vector_lanes(target));
            check_product(target, size, 2 * mere_vector_lanes(target));
        }
    }
}

static void every_small_shape(void **unused) {
    (void)unused;
    const size_t widths[] = {1, 7, 8, 13, 16, 35, 83};
    for (size_t rows = 1; rows <= 18; rows++) {
        for (size_t w = 0; w < MERE_LENGTH(widths); w++) {
            check_everywhere((shape){rows, widths[w], 1});
            check_everywhere((shape){rows, widths[w], 0.2});
        }
    }
}

static void several_windows_empty_and_wide(void **unused) {
    (void)unused;
    check_everywhere((shape){523, 90, 0.1});
    check_everywhere((shape){20, 20, 0});
    check_everywhere((shape){9, 66000, 0.0003});
}

static void rows_in_bands(void **unused) {
    (void)unused;
    check_everywhere((shape){MERE_WINDOW + 21, 6200, 0.002});
    check_everywhere((shape){24, 20000, 0.003});
}

static mere_affine *packed(kernel_build build, shape size, const double *values) {
    double *bias = noise(size.rows, 3);
    mere_affine *affine = NULL;
    assert_ok(mere_affine_new(build.target, &(mere_array){size.rows, size.cols, .values = values},
                              1, bias, &affine));
    free(bias);
    return affine;
}

static void check_steps(kernel_build build, shape size, size_t steps) {
    const mere_affine_kernels *kernels = mere_affine_for(build.target);
    double *values = thinned(size, 1);
    mere_affine *affine = packed(build, size, values);
    const mere_view x = some_view(build, steps, size.cols, 4);
    const mere_view out = some_view(build, steps, size.rows, 5);
    void *wanted = some_reals(build, size.rows, 6);
    kernels->apply_steps(affine, &x, &out, 0, size.rows);
    for (size_t t = 0; t < steps; t++) {
        kernels->apply(affine, &(const void *){mere_view_step(&x, t)}, wanted, 1, 0, size.rows);
        assert_that(memcmp(mere_view_step(&out, t), wanted, size.rows * out.feature) == 0);
    }
    mere_affine_free(affine);
    free(values);
}

static void steps_together_are_exactly_those_alone(kernel_build build) {
    for (size_t k = 0; k < 12; k++) {
        check_steps(build, (shape){5 + 3 * k, 7 + 3 * k, k == 7 ? 0.2 : 1}, 12 - k);
    }
}

// Every fifth entry falls to zero, and the others are halved.
static void check_reload(kernel_build build, shape size) {
    double *values = thinned(size, 1);
    const mere_array matrix = {size.rows, size.cols, .values = values};
    mere_affine *changed = packed(build, size, values);
    assert_ok(mere_affine_unlock(build.target, changed, matrix));
    for (size_t k = 0; k < size.rows * size.cols; k++) {
        values[k] *= k % 5 ? 0.5 : 0;
    }
    mere_affine_reload(build.target, changed, matrix, NULL);
    mere_affine *fresh = packed(build, size, values);
    const void *x = some_reals(build, size.cols, 4);
    void *got = some_reals(build, size.rows, 5);
    void *wanted = some_reals(build, size.rows, 6);
    mere_affine_for(build.target)->apply(changed, &x, got, 1, 0, size.rows);
    mere_affine_for(build.target)->apply(fresh, &x, wanted, 1, 0, size.rows);
    for (size_t i = 0; i < size.rows; i++) {
        assert_rounded(build, real_at(build, got, i), real_at(build, wanted, i));
    }
    mere_affine_free(changed);
    mere_affine_free(fresh);
    free(values);
}

static void reloading_is_like_packing_anew(kernel_build build) {
    check_reload(build, (shape){13, 20, 1});
    check_reload(build, (shape){30, 50, 0.2});
    check_reload(build, (shape){21, 7000, 0.003});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_small_shape),
        cmocka_unit_test(rows_in_bands),
        one_lane_kernel_test(steps_together_are_exactly_those_alone),
        one_lane_kernel_test(reloading_is_like_packing_anew),
        cmocka_unit_test(several_windows_empty_and_wide),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
