#include "support/models.h"

#include <math.h>
#include <string.h>

enum { ROWS = 1500, AHEAD = 1500 };

// Gives the valid steps of a forecast with no options, and whether its readout is orthogonal.
static size_t forecast_lorenz(double noise_size, bool *orthogonal) {
    mere_dataset *lorenz = NULL;
    assert_ok(mere_generate(mere_lorenz(0.02, .discard = 500), ROWS + AHEAD, 0, &lorenz));
    double *draws = noise((size_t)3 * ROWS, 0);
    for (size_t k = 0; k < (size_t)3 * ROWS; k++) {
        lorenz->values[k] += noise_size * draws[k];
    }
    const mere_data data = {&(mere_series){ROWS, lorenz->values, NULL}, 1, 3, .targets = 3};
    mere_model *model = NULL;
    mere_task_settings settings = {MERE_TASK_DEFAULTS};
    settings.test_fraction = 0;
    assert_ok(mere_task_fit(&data, &settings, &model, NULL));
    static double forecast[3 * AHEAD];
    size_t steps = 0;
    char *json = NULL;
    assert_ok(mere_task_forecast(model, &data, AHEAD, NULL, forecast));
    assert_ok(mere_valid_steps(AHEAD, 3, lorenz->values + (size_t)3 * ROWS, forecast, 0.4, &steps));
    assert_ok(mere_spec_print(mere_model_spec(model), &json));
    *orthogonal = strstr(json, "orthogonal") != NULL;
    free(json);
    free(draws);
    mere_model_free(model);
    mere_dataset_free(lorenz);
    return steps;
}

// The normal equations reach about 10.
static void clean_chaos_is_followed_for_many_lyapunov_times(void **unused) {
    (void)unused;
    bool orthogonal = false;
    assert_that((double)forecast_lorenz(0, &orthogonal) * 0.02 * 0.906 > 17);
    assert_true(orthogonal);
}

static void noisy_chaos_keeps_the_usual_candidates(void **unused) {
    (void)unused;
    bool orthogonal = true;
    forecast_lorenz(1, &orthogonal);
    assert_false(orthogonal);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(clean_chaos_is_followed_for_many_lyapunov_times),
        cmocka_unit_test(noisy_chaos_keeps_the_usual_candidates),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
