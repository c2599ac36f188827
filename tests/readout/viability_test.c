#include "base/memory.h"
#include "support/fitting.h"
#include "support/models.h"

#include <math.h>

enum { ROWS = 600 };

typedef enum { BY_FIT, IN_PARTS, ONLINE, ROW_BY_ROW, WAYS } way;

static mere_status fit_in(way how, mere_model *model, const double *values) {
    const mere_series series = {ROWS, values, values + 1};
    mere_state *state = rested(model);
    mere_sums *sums = NULL;
    mere_status status = how == BY_FIT     ? mere_fit(model, state, &series, 1, NULL)
                         : how == ONLINE   ? mere_learn(model, state, &series, NULL, NULL)
                         : how == IN_PARTS ? mere_sums_new(model, &sums)
                                           : MERE_OK;
    if (sums) {
        status = mere_sums_add(sums, model, state, &series, 1, NULL);
    }
    for (size_t t = 0; how == ROW_BY_ROW && status == MERE_OK && t < ROWS; t++) {
        status =
            mere_learn(model, state, &(mere_series){1, values + t, values + t + 1}, NULL, NULL);
    }
    mere_sums_free(sums);
    mere_state_free(state);
    return status;
}

// `standardise` is left out if it is negative.
static mere_status try_cell(way how, mere_spec *cell, double offset, double scale,
                            int standardise) {
    double values[ROWS + 1];
    for (size_t t = 0; t <= ROWS; t++) {
        values[t] = offset + scale * sin((double)t / 5 + 1);
    }
    mere_spec *readout = how >= ONLINE ? mere_spec_new("rls") : mere_ridge(1e-6);
    mere_spec *network = mere_network(mere_list(cell, readout), .inputs = 1);
    assert_ok(standardise < 0 ? MERE_OK : mere_spec_set_flag(network, "standardise", standardise));
    mere_model *model = built(network);
    const mere_status status = fit_in(how, model, values);
    assert_true(status == MERE_OK || how == ROW_BY_ROW || !mere_model_about(model).ready);
    mere_model_free(model);
    return status;
}

static mere_spec *with_radius(mere_activation activation, double radius) {
    return mere_esn(40, .activation = activation, .weights = mere_sparse(.radius = radius));
}

static void saturation_is_refused_unless_it_is_allowed(void **unused) {
    (void)unused;
    for (way how = 0; how < WAYS; how++) {
        assert_refused(try_cell(how, mere_esn(40), 101325, 500, -1), MERE_EINVAL, "standardise");
        assert_refused(try_cell(how, mere_es2n(40), 0, 1e5, -1), MERE_EINVAL, "saturated");
        assert_ok(try_cell(how, mere_esn(40), 101325, 500, false));
        assert_ok(
            try_cell(how, mere_esn(40, .input_weights = mere_uniform(1e-5)), 101325, 500, -1));
    }
    assert_ok(try_cell(BY_FIT, mere_esn(40), 101325, 500, true));
    assert_refused(
        try_cell(BY_FIT, mere_extend(mere_esn(40, .leak = mere_constant(0.05))), 101325, 500, -1),
        MERE_EINVAL, "layer 1 (esn)");
}

static void an_input_without_effect_is_refused(void **unused) {
    (void)unused;
    assert_refused(try_cell(BY_FIT, mere_esn(40), 0, 1e-9, -1), MERE_EINVAL, "Set standardise");
    assert_refused(try_cell(ONLINE, mere_esn(40), 0, 1e-9, -1), MERE_EINVAL, "Set standardise");
    assert_ok(try_cell(BY_FIT, mere_esn(40), 0, 1e-9, true));
    assert_refused(try_cell(BY_FIT, mere_esn(40, .bias = mere_constant(100)), 0, 1, true),
                   MERE_EINVAL, "bias");
    assert_ok(try_cell(BY_FIT, mere_esn(40), 1, 0, -1));
}

static void exploding_states_are_refused(void **unused) {
    (void)unused;
    for (way how = 0; how < WAYS; how++) {
        assert_refused(try_cell(how, with_radius(MERE_IDENTITY, 1.04), 0, 1, false), MERE_ENUMERIC,
                       "spectral radius");
        assert_refused(
            try_cell(how, mere_esn(40, .activation = MERE_RELU, .weights = mere_constant(0.026)), 0,
                     1, -1),
            MERE_ENUMERIC, "relu");
    }
}

static void what_stays_bounded_or_only_drifts_is_fitted(void **unused) {
    (void)unused;
    for (way how = 0; how < WAYS; how++) {
        assert_ok(try_cell(how, with_radius(MERE_TANH, 3), 0, 1, -1));
        assert_ok(try_cell(how, with_radius(MERE_RELU, 0.95), 1000, 100, -1));
        // an integrator, and rectifiers that would explode if they were ever on
        assert_ok(try_cell(
            how, mere_esn(1, .activation = MERE_IDENTITY, .weights = mere_constant(1)), 1, 1, -1));
        assert_ok(try_cell(how,
                           mere_esn(4, .activation = MERE_RELU, .weights = mere_constant(1),
                                    .bias = mere_constant(-9)),
                           0, 1, false));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(saturation_is_refused_unless_it_is_allowed),
        cmocka_unit_test(an_input_without_effect_is_refused),
        cmocka_unit_test(exploding_states_are_refused),
        cmocka_unit_test(what_stays_bounded_or_only_drifts_is_fitted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
