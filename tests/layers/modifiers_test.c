// The state modifiers and delay taps, applied alone.
#include "base/memory.h"
#include "support/vectors.h"

#include <stdio.h>

static void check_applied(mere_spec *layer, size_t rows, size_t width, const double *in,
                          const double *wanted, size_t wanted_count) {
    double *out = NULL;
    size_t out_width = 0;
    assert_ok(mere_apply(layer, rows, width, in, &out, &out_width));
    assert_int_equal(rows * out_width, wanted_count);
    assert_all_close(out, wanted, wanted_count, 1e-15);
    free(out);
}

#define GIVES(layer, rows, width, in, ...)                                                         \
    check_applied(layer, rows, width, in, (const double[]){__VA_ARGS__},                           \
                  MERE_LENGTH(((const double[]){__VA_ARGS__})))

static const double digits[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9};
static const double batch[] = {1,  4,  7,  10, 13, 16, 19, 2,  5,  8, 11,
                               14, 17, 20, 3,  6,  9,  12, 15, 18, 21};

static void worked_examples_on_a_vector(void **unused) {
    (void)unused;
    GIVES(mere_extended_square(), 1, 9, digits + 1, 1, 2, 3, 4, 5, 6, 7, 8, 9, 1, 4, 9, 16, 25, 36,
          49, 64, 81);
    GIVES(mere_nlat1(), 1, 10, digits, 0, 1, 4, 3, 16, 5, 36, 7, 64, 9);
    GIVES(mere_nlat2(), 1, 10, digits, 0, 1, 0, 3, 6, 5, 20, 7, 42, 9);
    GIVES(mere_nlat3(), 1, 10, digits, 0, 1, 3, 3, 15, 5, 35, 7, 63, 9);
    GIVES(mere_pad(), 1, 10, digits, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 1);
    GIVES(mere_pad(0), 1, 2, digits + 4, 4, 5, 0);
    GIVES(mere_partial_square(0.6), 1, 10, digits, 0, 1, 4, 9, 16, 25, 6, 7, 8, 9);
    GIVES(mere_partial_square(-1), 1, 2, digits + 4, 4, 5);
    GIVES(mere_partial_square(7), 1, 2, digits + 4, 16, 25);
    GIVES(mere_extend(), 1, 2, digits + 4, 4, 5, 4, 5);
    GIVES(mere_extend(mere_nlat1()), 1, 2, digits + 4, 4, 5, 16, 5);
}

static void worked_examples_on_a_matrix(void **unused) {
    (void)unused;
    GIVES(mere_nlat1(), 3, 7, batch, 1, 4, 49, 10, 169, 16, 361, 4, 5, 64, 11, 196, 17, 400, 9, 6,
          81, 12, 225, 18, 441);
    GIVES(mere_nlat2(), 3, 7, batch, 1, 4, 4, 10, 70, 16, 208, 2, 5, 10, 11, 88, 17, 238, 3, 6, 18,
          12, 108, 18, 270);
    GIVES(mere_nlat3(), 3, 7, batch, 1, 4, 40, 10, 160, 16, 19, 2, 5, 55, 11, 187, 17, 20, 3, 6, 72,
          12, 216, 18, 21);
    GIVES(mere_pad(1), 3, 7, batch, 1, 4, 7, 10, 13, 16, 19, 1, 2, 5, 8, 11, 14, 17, 20, 1, 3, 6, 9,
          12, 15, 18, 21, 1);
}

static void narrow_vectors_match_the_reference(void **unused) {
    (void)unused;
    vectors *file = vectors_open("rate/jl_modifier_edges");
    const mere_array inputs = vectors_array(file, "inputs");
    const char *names[] = {"nlat1", "nlat2", "nlat3", "pad", "partial_square", "extended_square"};
    for (size_t n = 0; n < MERE_LENGTH(names); n++) {
        for (size_t width = 1; width <= inputs.cols; width++) {
            char path[64];
            snprintf(path, sizeof path, "%s.%zu", names[n], width - 1);
            const mere_array wanted = vectors_array(file, path);
            check_applied(n == 4 ? mere_partial_square(0.6) : mere_spec_new(names[n]), 1, width,
                          inputs.values, wanted.values, wanted.cols);
        }
    }
    vectors_close(file);
}

static void partial_square_floors_the_rounded_product(void **unused) {
    (void)unused;
    vectors *file = vectors_open("rate/jl_modifier_edges");
    const mere_array etas = vectors_array(file, "count_eta");
    const double *widths = vectors_array(file, "count_n").values;
    const double *counts = vectors_array(file, "count_squared").values;
    for (size_t k = 0; k < etas.cols; k++) {
        const size_t width = (size_t)widths[k];
        double *in = zeros(2 * width);
        for (size_t i = 0; i < width; i++) {
            in[i] = 3;
            in[width + i] = (double)i < counts[k] ? 9 : 3;
        }
        check_applied(mere_partial_square(etas.values[k]), 1, width, in, in + width, width);
        free(in);
    }
    vectors_close(file);
}

// The file's strides 2 and 3 record a sample-and-hold; mere has the documented taps v(t - k
// stride).
static void delay_taps(void **unused) {
    (void)unused;
    vectors *file = vectors_open("rate/jl_delay_layer");
    const mere_array inputs = vectors_array(file, "inputs");
    const mere_array wanted = vectors_array(file, "stride_1");
    check_applied(mere_delay(), inputs.rows, 2, inputs.values, wanted.values, inputs.rows * 6);
    vectors_close(file);

    enum { ROWS = 700, WIDTH = 3, TAPS = 5 };
    double *in = noise((size_t)ROWS * WIDTH, 1);
    for (size_t stride = 1; stride <= 81; stride *= 3) {
        double *taps = zeros((size_t)ROWS * TAPS * WIDTH);
        for (size_t k = 0; k < (size_t)ROWS * TAPS * WIDTH; k++) {
            const size_t t = k / WIDTH / TAPS;
            const size_t lag = k / WIDTH % TAPS * stride;
            taps[k] = t >= lag ? in[(t - lag) * WIDTH + k % WIDTH] : 0;
        }
        check_applied(mere_delay(TAPS - 1, .stride = stride), ROWS, WIDTH, in, taps,
                      (size_t)ROWS * TAPS * WIDTH);
        free(taps);
    }
    check_applied(mere_delay(0), ROWS, WIDTH, in, in, (size_t)ROWS * WIDTH);
    free(in);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(worked_examples_on_a_vector),
        cmocka_unit_test(worked_examples_on_a_matrix),
        cmocka_unit_test(narrow_vectors_match_the_reference),
        cmocka_unit_test(partial_square_floors_the_rounded_product),
        cmocka_unit_test(delay_taps),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
