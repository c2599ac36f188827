// The vector activations against libm.
#include "base/memory.h"
#include "kernels/activation.h"
#include "support/kernels.h"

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

static void within_a_few_roundings(kernel_build build) {
    enum { COUNT = 20003 };
    double *v = noise(COUNT, 1);
    for (size_t i = 0; i < COUNT; i++) {
        v[i] = (float)(v[i] * pow(10, (double)(i % 15) - 11));
    }
    double *tanhs = activated(build.target, MERE_TANH, v, COUNT, 1);
    double *sigmoids = activated(build.target, MERE_SIGMOID, v, COUNT, 1);
    double *softpluses = activated(build.target, MERE_SOFTPLUS, v, COUNT, 1);
    for (size_t i = 0; i < COUNT; i++) {
        assert_close(tanhs[i] / tanh(v[i]), 1, 5 * build.epsilon);
        assert_close(sigmoids[i], 1 / (1 + exp(-v[i])), 3 * build.epsilon);
        assert_close(softpluses[i], fmax(v[i], 0) + log1p(exp(-fabs(v[i]))), 3 * build.epsilon);
    }
    free(v);
    free(tanhs);
    free(sigmoids);
    free(softpluses);
}

static void nan_and_infinity(kernel_build build) {
    const double v[] = {NAN, INFINITY, -INFINITY, 0};
    for (mere_activation function = MERE_TANH; function <= MERE_SOFTPLUS; function++) {
        double *result = activated(build.target, function, v, MERE_LENGTH(v), 1);
        assert_that(isnan(result[0]));
        if (function == MERE_TANH) {
            assert_all_close(result + 1, ((double[]){1, -1, 0}), 3, build.epsilon);
        }
        free(result);
    }
}

static void softmax_keeps_lanes_apart(kernel_build build) {
    enum { NEURONS = 11 };
    const size_t lanes = build.lanes;
    double *v = noise(NEURONS * lanes, 2);
    double *result = activated(build.target, MERE_SOFTMAX, v, NEURONS * lanes, lanes);
    for (size_t k = 0; k < NEURONS * lanes; k++) {
        double sum = 0;
        for (size_t i = 0; i < NEURONS; i++) {
            sum += exp(v[i * lanes + k % lanes]);
        }
        assert_close(result[k], exp(v[k]) / sum, 2 * build.epsilon);
    }
    free(v);
    free(result);
}

static void blends_each_neuron_by_its_own_leak(kernel_build build) {
    enum { FIRST = 2, MOST = 4 * 16 + 19 };
    for (size_t end = FIRST; end <= MOST; end++) {
        const mere_blend blend = {end % 2 ? MERE_TANH : MERE_RELU, some_reals(build, end, 1),
                                  some_reals(build, end, 2), end % 3 == 0};
        for (size_t i = 0; blend.alike && i < end; i++) {
            mere_real_set(build.target, blend.keep, i, 0.25);
            mere_real_set(build.target, blend.gain, i, 0.75);
        }
        const void *before = some_reals(build, end * build.lanes, 3);
        const void *sums = some_reals(build, end * build.lanes, 4);
        void *v = some_reals(build, end * build.lanes, 4);
        mere_activation_for(build.target)->activate(&blend, v, before, build.lanes, FIRST, end);
        for (size_t k = 0; k < end * build.lanes; k++) {
            const size_t i = k / build.lanes;
            const double sum = real_at(build, sums, k);
            const double blended =
                real_at(build, blend.keep, i) * real_at(build, before, k) +
                real_at(build, blend.gain, i) * (end % 2 ? tanh(sum) : fmax(sum, 0));
            assert_rounded(build, real_at(build, v, k), i < FIRST ? sum : blended);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        one_lane_kernel_test(within_a_few_roundings),
        one_lane_kernel_test(nan_and_infinity),
        kernel_test(softmax_keeps_lanes_apart),
        kernel_test(blends_each_neuron_by_its_own_leak),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
