#include "support/fitting.h"

#include <math.h>

enum { ROWS = 2000, AHEAD = 1500 };

static size_t valid_steps(mere_spec *features, mere_solver solver) {
    mere_dataset *data = NULL;
    assert_ok(mere_generate(mere_lorenz(0.02, .discard = 500), ROWS + 1 + AHEAD, 0, &data));
    mere_model *model = built(
        mere_network(mere_list(features, mere_ridge(.solver = solver)), 3, .standardise = true));
    mere_state *state = rested(model);
    const mere_series series = {ROWS, data->values, data->values + 3};
    assert_ok(mere_fit(model, state, &series, 1, &(mere_fit_options){.warmup = 100}));
    static double forecast[3 * AHEAD];
    size_t steps = 0;
    assert_ok(mere_forecast(model, state, AHEAD, forecast, NULL));
    assert_ok(mere_valid_steps(AHEAD, 3, series.targets + (size_t)3 * ROWS, forecast, 0.4, &steps));
    mere_state_free(state);
    mere_model_free(model);
    mere_dataset_free(data);
    return steps;
}

static mere_spec *shallow_reservoir(void) {
    return mere_extend(
        mere_esn(200, .weights = mere_constant(0), .input_weights = mere_uniform(0.1)));
}

static void more_digits_are_taken_where_forecasts_last_longer(void **unused) {
    (void)unused;
    const size_t by_gram = valid_steps(shallow_reservoir(), MERE_SOLVER_GRAM);
    assert_that(valid_steps(shallow_reservoir(), MERE_SOLVER_AUTO) > by_gram + 200);
}

// Delayed values are nearly functions of the present ones. The least penalties exploit that for a
// better step, and their loops diverge.
static void a_better_step_is_not_taken_for_a_better_forecast(void **unused) {
    (void)unused;
    for (mere_solver solver = MERE_SOLVER_AUTO; solver <= MERE_SOLVER_ORTHOGONAL; solver += 2) {
        assert_that(valid_steps(mere_chain(mere_delay(1), mere_polynomial(3)), solver) > 300);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(more_digits_are_taken_where_forecasts_last_longer),
        cmocka_unit_test(a_better_step_is_not_taken_for_a_better_forecast),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
