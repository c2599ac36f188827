// The packed product against a plain one, over every layout and tile edge.
#include "base/memory.h"
#include "base/random.h"
#include "kernels/affine.h"
#include "support/check.h"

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
    check_everywhere((shape){24, 40000, 0.002});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_small_shape),
        cmocka_unit_test(rows_in_bands),
        cmocka_unit_test(several_windows_empty_and_wide),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
