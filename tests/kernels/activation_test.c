// The vector activations against libm.
#include "base/memory.h"
#include "kernels/activation.h"
#include "support/check.h"

#include <float.h>
#include <math.h>

static double *activated(mere_target target, mere_activation function, const double *v,
                         size_t count, size_t lanes) {
    void *reals = mere_reals_from(target, v, count);
    assert_that(reals);
    mere_activation_for(target)->activate(&(mere_blend){.function = function}, reals, NULL, lanes,
                                          0, count / lanes);
    double *result = zeros(count);
    for (size_t i = 0; i < count; i++) {
        result[i] = mere_real_get(target, reals, i);
    }
    free(reals);
    return result;
}

static void on_every_target(void (*check)(mere_target target, double epsilon)) {
    for (size_t isa = 0; use_instruction_set(isa); isa++) {
        check(mere_best_target(MERE_F64), DBL_EPSILON);
        check(mere_best_target(MERE_F32), FLT_EPSILON);
    }
}

static void check_accuracy(mere_target target, double epsilon) {
    enum { COUNT = 20003 };
    double *v = noise(COUNT, 1);
    for (size_t i = 0; i < COUNT; i++) {
        v[i] = (float)(v[i] * pow(10, (double)(i % 15) - 11));
    }
    double *tanhs = activated(target, MERE_TANH, v, COUNT, 1);
    double *sigmoids = activated(target, MERE_SIGMOID, v, COUNT, 1);
    double *softpluses = activated(target, MERE_SOFTPLUS, v, COUNT, 1);
    for (size_t i = 0; i < COUNT; i++) {
        assert_close(tanhs[i] / tanh(v[i]), 1, 5 * epsilon);
        assert_close(sigmoids[i], 1 / (1 + exp(-v[i])), 3 * epsilon);
        assert_close(softpluses[i], fmax(v[i], 0) + log1p(exp(-fabs(v[i]))), 3 * epsilon);
    }
    free(v);
    free(tanhs);
    free(sigmoids);
    free(softpluses);
}

static void check_extremes(mere_target target, double epsilon) {
    const double v[] = {NAN, INFINITY, -INFINITY, 0};
    for (mere_activation function = MERE_TANH; function <= MERE_SOFTPLUS; function++) {
        double *result = activated(target, function, v, MERE_LENGTH(v), 1);
        assert_that(isnan(result[0]));
        if (function == MERE_TANH) {
            assert_all_close(result + 1, ((double[]){1, -1, 0}), 3, epsilon);
        }
        free(result);
    }
}

static void check_softmax(mere_target target, double epsilon) {
    enum { NEURONS = 11 };
    for (size_t lanes = 1; lanes <= mere_vector_lanes(target); lanes *= mere_vector_lanes(target)) {
        double *v = noise(NEURONS * lanes, 2);
        double *result = activated(target, MERE_SOFTMAX, v, NEURONS * lanes, lanes);
        for (size_t k = 0; k < NEURONS * lanes; k++) {
            double sum = 0;
            for (size_t i = 0; i < NEURONS; i++) {
                sum += exp(v[i * lanes + k % lanes]);
            }
            assert_close(result[k], exp(v[k]) / sum, 2 * epsilon);
        }
        free(v);
        free(result);
    }
}

static void within_a_few_roundings(void **unused) {
    (void)unused;
    on_every_target(check_accuracy);
}

static void nan_and_infinity(void **unused) {
    (void)unused;
    on_every_target(check_extremes);
}

static void softmax_keeps_lanes_apart(void **unused) {
    (void)unused;
    on_every_target(check_softmax);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(within_a_few_roundings),
        cmocka_unit_test(nan_and_infinity),
        cmocka_unit_test(softmax_keeps_lanes_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
