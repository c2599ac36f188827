// Ridge fits against those of ReservoirPy and ReservoirComputing.jl.
#include "support/vectors.h"

static const double tolerance = 1e-8;

static mere_spec *cell_of(vectors *file) {
    mere_spec *cell = mere_esn(11, .weights = vectors_weights(file, "W"),
                               .input_weights = vectors_weights(file, "Win"),
                               .bias = vectors_weights(file, "bias"),
                               .leak = mere_constant(vectors_number(file, "params.leak")));
    if (vectors_has(file, "x0")) {
        assert_ok(mere_spec_set_spec(cell, "initial_state", vectors_weights(file, "x0")));
    }
    if (vectors_has(file, "Wfb")) {
        assert_ok(mere_spec_set_spec(cell, "feedback_weights", vectors_weights(file, "Wfb")));
    }
    return cell;
}

static mere_spec *with_input_after(mere_spec *cell) {
    return mere_parallel(cell, mere_identity());
}

static mere_spec *extended_and_multiplied(mere_spec *cell) {
    return mere_chain(mere_extend(cell), mere_nlat2());
}

static size_t series_of(vectors *file, mere_series *series) {
    const mere_array inputs = vectors_array(file, "inputs");
    series[0] = (mere_series){inputs.rows, inputs.values, vectors_array(file, "targets").values};
    if (!vectors_has(file, "params.lengths")) {
        return 1;
    }
    const mere_array lengths = vectors_array(file, "params.lengths");
    for (size_t s = 0, row = 0; s < lengths.cols; row += series[s++].rows) {
        series[s] = (mere_series){(size_t)lengths.values[s], inputs.values + 2 * row,
                                  series[0].targets + 2 * row};
    }
    return lengths.cols;
}

static void check_what_follows(const mere_model *model, mere_state *state, vectors *file) {
    double out[60];
    if (vectors_has(file, "state_after_fit")) {
        assert_ok(mere_state_neurons(model, state, 0, out));
        assert_matches(out, file, "state_after_fit", 1e-12);
    }
    if (vectors_has(file, "test_inputs")) {
        const mere_array inputs = vectors_array(file, "test_inputs");
        assert_ok(mere_run(model, state, inputs.rows, inputs.values, out, NULL));
        assert_matches(out, file, "test_predictions", tolerance);
    }
    if (vectors_has(file, "generated")) {
        assert_ok(mere_forecast(model, state, vectors_array(file, "generated").rows, out, NULL));
        assert_matches(out, file, "generated", tolerance);
    }
}

static void check(const char *name, bool intercept, mere_spec *(*wrap)(mere_spec *)) {
    vectors *file = vectors_open(name);
    for (size_t i = 0; use_instruction_set(i); i++) {
        mere_spec *body = wrap ? wrap(cell_of(file)) : cell_of(file);
        mere_spec *ridge = mere_ridge(vectors_number(file, "params.ridge"), .intercept = intercept);
        mere_model *model = NULL;
        mere_state *state = NULL;
        assert_ok(mere_model_new(mere_network(mere_list(body, ridge), .inputs = 2), &model));
        assert_ok(mere_state_new(model, &state));
        mere_series series[3];
        const size_t count = series_of(file, series);
        const mere_fit_options options = {.warmup = (size_t)vectors_number(file, "params.warmup")};
        assert_ok(mere_fit(model, state, series, count, &options));

        const size_t readout = mere_model_about(model).layer_count - 1;
        mere_array fitted;
        assert_ok(mere_model_weights(model, readout, "weights", &fitted));
        assert_matches(fitted.values, file, "Wout", tolerance);
        if (vectors_has(file, "bout")) {
            assert_ok(mere_model_weights(model, readout, "bias", &fitted));
            assert_matches(fitted.values, file, "bout", tolerance);
        }
        check_what_follows(model, state, file);
        mere_state_free(state);
        mere_model_free(model);
    }
    vectors_close(file);
}

static void matches_reservoirpy(void **unused) {
    (void)unused;
    check("rate/py_esn_ridge", true, NULL);
    check("rate/py_esn_ridge_nobias", false, NULL);
    check("rate/py_esn_ridge_multiseries", true, NULL);
    check("rate/py_esn_ridge_input_to_readout", true, with_input_after);
    check("rate/py_feedback", true, NULL);
    check("rate/py_closed_loop", true, NULL);
}

static void matches_julia(void **unused) {
    (void)unused;
    check("rate/jl_closed_loop", false, NULL);
    check("rate/jl_extend_chain", false, extended_and_multiplied);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(matches_reservoirpy),
        cmocka_unit_test(matches_julia),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
