#include "support/models.h"

#include <math.h>

enum { ROWS = 200, INPUTS = 3, NEURONS = 37, TAPS = 4, DILATION = 23 };

static void convolves_smoothed_changes(void **unused) {
    (void)unused;
    const double smoothing = 4;
    double *in = noise((size_t)ROWS * INPUTS, 1);
    double *kernels = noise((size_t)NEURONS * TAPS * INPUTS, 2);
    double *heard = zeros((size_t)ROWS * INPUTS);
    for (size_t k = INPUTS; k < (size_t)ROWS * INPUTS; k++) {
        heard[k] = heard[k - INPUTS] + (in[k] - in[k - INPUTS] - heard[k - INPUTS]) / smoothing;
    }
    for (size_t isa = 0; use_instruction_set(isa); isa++) {
        mere_model *model = built(
            mere_network(mere_list(mere_convolution(
                             NEURONS, .taps = TAPS, .dilation = DILATION, .difference = true,
                             .smoothing = smoothing,
                             .kernels = mere_values(NEURONS, (size_t)TAPS * INPUTS, kernels))),
                         .inputs = INPUTS));
        double *out = outputs_of(model, NULL, ROWS, in);
        for (size_t k = 0; k < (size_t)ROWS * NEURONS; k++) {
            const size_t t = k / NEURONS;
            double sum = 0;
            for (size_t j = 0; j < (size_t)TAPS * INPUTS && j / INPUTS * DILATION <= t; j++) {
                sum += kernels[k % NEURONS * TAPS * INPUTS + j] *
                       heard[(t - j / INPUTS * DILATION) * INPUTS + j % INPUTS];
            }
            assert_close(out[k], sum, 1e-13);
        }
        free(out);
        mere_model_free(model);
    }
    free(heard);
    free(kernels);
    free(in);
}

static void random_kernels_ignore_the_level(void **unused) {
    (void)unused;
    double *in = zeros((size_t)ROWS * INPUTS);
    for (size_t k = 0; k < (size_t)ROWS * INPUTS; k++) {
        in[k] = (double)(k % INPUTS) + 5;
    }
    mere_model *model = built(mere_network(mere_list(mere_convolution(NEURONS)), .inputs = INPUTS));
    double *out = outputs_of(model, NULL, ROWS, in);
    for (size_t i = 0; i < NEURONS; i++) {
        assert_that(fabs(out[i]) > 1e-6);
        assert_close(out[(size_t)(ROWS - 1) * NEURONS + i], 0, 1e-13);
    }
    free(out);
    mere_model_free(model);
    free(in);
}

static void oscillators_ring_as_damped_cosines(void **unused) {
    (void)unused;
    enum { MANY = 85 };
    double *in = zeros(ROWS);
    in[0] = 1;
    double *gains = noise(MANY, 3);
    double frequencies[MANY];
    for (size_t i = 0; i < MANY; i++) {
        frequencies[i] = 3.0 * (double)(i + 1) / MANY;
    }
    for (size_t isa = 0; use_instruction_set(isa); isa++) {
        mere_model *model = built(mere_network(
            mere_list(mere_oscillators(MANY, .frequency = mere_values(MANY, 1, frequencies),
                                       .damping = mere_constant(0.01), .phase = mere_constant(0.7),
                                       .input_weights = mere_values(MANY, 1, gains))),
            .inputs = 1));
        double *out = outputs_of(model, NULL, ROWS, in);
        for (size_t t = 0; t < ROWS; t++) {
            for (size_t i = 0; i < MANY; i++) {
                const double angle = frequencies[i] * (double)t;
                assert_close(out[t * MANY + i], gains[i] * exp(-0.01 * angle) * cos(angle + 0.7),
                             1e-12);
            }
        }
        free(out);
        mere_model_free(model);
    }
    free(gains);
    free(in);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(convolves_smoothed_changes),
        cmocka_unit_test(random_kernels_ignore_the_level),
        cmocka_unit_test(oscillators_ring_as_damped_cosines),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
