// Trial forecasts run side by side; single steps are the truth.
#include "evaluate/closed_loop.h"
#include "support/fitting.h"

#include <math.h>

enum { ROWS = 3000, FIRST = 100, STEPS = 12 };

// The farthest that a forecast gets from the middle of [-1, 1], in that range.
static double plain_excursion(const mere_model *model, const double *values, size_t starts) {
    mere_state *state = rested(model);
    mere_state *copy = rested(model);
    double farthest = 0;
    for (size_t row = 0, k = 0; row < ROWS; row++) {
        double output = 0;
        assert_ok(mere_step(model, state, values + row, &output));
        if (row == (starts > 1 ? FIRST + k * (ROWS - FIRST - 1) / (starts - 1) : ROWS - 1)) {
            assert_ok(mere_state_copy(copy, state));
            for (size_t step = 0; step < STEPS; step++) {
                farthest = fmax(farthest, fabs(output) / 2);
                assert_ok(mere_step(model, copy, &(double){output}, &output));
            }
            k++;
        }
    }
    mere_state_free(state);
    mere_state_free(copy);
    return farthest;
}

static mere_loop_outcome tried(const mere_model *model, const double *values, size_t starts) {
    mere_series series[] = {{0, NULL, NULL}, {ROWS, values, values + 1}};
    mere_loop_outcome outcome;
    assert_ok(mere_try_loop(model, &(mere_rows){series, (size_t[]){0, FIRST}, 2}, starts, STEPS,
                            NULL, &outcome));
    return outcome;
}

static double *values_from_end_to_end(void) {
    double *values = noise(ROWS + 1, 1);
    values[1] = -1;
    values[2] = 1;
    return values;
}

static void forecasts_equal_single_steps_from_any_number_of_starts(void **unused) {
    (void)unused;
    double *values = values_from_end_to_end();
    mere_spec *cells[] = {mere_esn(30, .input_weights = mere_uniform(1)),
                          mere_esn(30, .feedback_weights = mere_uniform(0.1)), mere_spiking(30)};
    for (size_t c = 0; c < sizeof cells / sizeof(mere_spec *); c++) {
        mere_model *model = built(mere_network(
            mere_list(cells[c], mere_ridge(.weights = mere_uniform(0.5))), .inputs = 1));
        for (size_t starts = 1; starts < 100; starts = 2 * starts + 1) {
            assert_close(tried(model, values, starts).excursion,
                         plain_excursion(model, values, starts), 1e-9);
        }
        mere_model_free(model);
    }
    free(values);
}

static void a_forecast_that_diverges_has_an_infinite_excursion(void **unused) {
    (void)unused;
    double *values = values_from_end_to_end();
    mere_model *model =
        built(mere_network(mere_list(mere_ridge(.weights = mere_constant(1e40))), .inputs = 1));
    const mere_loop_outcome outcome = tried(model, values, 20);
    assert_that(isinf(outcome.excursion) && isinf(outcome.score.nrmse));
    mere_model_free(model);
    free(values);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(forecasts_equal_single_steps_from_any_number_of_starts),
        cmocka_unit_test(a_forecast_that_diverges_has_an_infinite_excursion),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
