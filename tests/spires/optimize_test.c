// spires_optimize.
#include "configs.h"

#include <string.h>

static const struct spires_opt_score score = {.lambda_var = 0.5, .lambda_cost = 1};

static int optimize(const spires_reservoir_config *config, struct spires_opt_budget budget,
                    struct spires_opt_result *result) {
    return spires_optimize(config, &budget, 1, &score, result, series(), series() + 1, ROWS);
}

static double metric_of(spires_reservoir_config config, double log10_ridge) {
    enum { FITTED = ROWS / 2 };
    spires_reservoir *reservoir = created(config);
    double outputs[ROWS - FITTED];
    assert_done(
        spires_train_ridge(reservoir, series(), series() + 1, FITTED, pow(10, log10_ridge)));
    assert_done(spires_reservoir_reset(reservoir));
    assert_done(spires_run_into(reservoir, series() + FITTED, ROWS - FITTED, outputs));
    spires_reservoir_destroy(reservoir);
    double error = 0;
    for (size_t t = FITTED; t < ROWS; t++) {
        error += pow(outputs[t - FITTED] - series()[t + 1], 2) / (ROWS - FITTED);
    }
    return 1 / (1 + error);
}

static void the_result_is_what_its_configuration_gives(void **state) {
    (void)state;
    double params[] = {1, 0.2, 0, 1, 0, 1.5, 0.9, 0, 20};
    spires_reservoir_config config = with_neuron(SPIRES_NEURON_FLIF_CAPUTO, params);
    struct spires_opt_result result;
    const struct spires_opt_budget budget = {0.5, 2, .time_limit_sec = 1e-9};
    assert_int_equal(optimize(&config, budget, &result), 0);
    assert_memory_equal(params, ((double[]){1, 0.2, 0, 1, 0, 1.5, 0.55, 0, 20}), sizeof params);
    config = result.best_config;
    const double first = metric_of(config, result.best_log10_ridge);
    config.seed++;
    const double second = metric_of(config, result.best_log10_ridge);
    assert_close(result.metric_mean, (first + second) / 2, 1e-9);
    assert_close(result.metric_std, fabs(first - second) / 2, 1e-9);
    assert_close(result.best_score,
                 result.metric_mean - 0.5 * result.metric_std - 1e-7 * 400 * 400 * 0.2, 1e-12);
}

static void a_search_beats_its_start(void **state) {
    (void)state;
    const spires_reservoir_config config = usual();
    struct spires_opt_result start, best;
    assert_int_equal(
        optimize(&config, (struct spires_opt_budget){0.5, .time_limit_sec = 1e-9}, &start), 0);
    assert_int_equal(optimize(&config, (struct spires_opt_budget){0.5, .num_seeds = 1}, &best), 0);
    assert_that(best.best_score > start.best_score && best.best_config.ei_ratio <= 1);
}

static void what_is_not_feasible_fails(void **state) {
    (void)state;
    spires_reservoir_config config = usual();
    struct spires_opt_result result;
    assert_int_equal(optimize(&config, (struct spires_opt_budget){.data_fraction = 1}, &result),
                     -1);
    assert_int_equal(optimize(&config, (struct spires_opt_budget){.data_fraction = 0.1}, &result),
                     -1);
    assert_int_equal(optimize(NULL, (struct spires_opt_budget){.data_fraction = 0.5}, &result), -1);
    config.use_washout = 1;
    config.washout = ROWS;
    assert_int_equal(
        optimize(&config, (struct spires_opt_budget){0.5, .time_limit_sec = 1e-9}, &result), -1);
    assert_that(strstr(spires_last_error(), "washout"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_result_is_what_its_configuration_gives),
        cmocka_unit_test(a_search_beats_its_start),
        cmocka_unit_test(what_is_not_feasible_fails),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
