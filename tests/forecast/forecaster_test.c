// The automatic forecaster on series whose right forecast is known.
#include "internal/forecast.h"
#include "support/exported.h"
#include "support/fitting.h"

#include <math.h>
#include <string.h>

enum { DAYS = 210, STEPS = 14 };
static const double week[] = {100, 104, 108, 112, 140, 180, 60};

// The week with noise of deviation 2, and its truth for the steps after.
static double *sales(size_t seed) {
    double *values = noise(DAYS + STEPS, seed);
    for (size_t t = 0; t < DAYS + STEPS; t++) {
        values[t] = week[t % 7] + (t < DAYS ? 3.5 * values[t] : 0);
    }
    return values;
}

static mere_model *fitted(const mere_data *data, size_t steps) {
    mere_model *model = NULL;
    assert_ok(
        mere_task_fit(data, &(mere_task_settings){.horizon = 1, .steps = steps}, &model, NULL));
    return model;
}

#define ONE(rows, values) (&(mere_data){&(mere_series){rows, values, NULL}, 1, 1, .targets = 1})

// The RMSE against the rows that follow. `glitches` may be NULL.
static double error_of(const mere_model *model, const mere_data *data, const double *truth,
                       mere_glitches *glitches) {
    mere_forecasts got;
    assert_ok(mere_forecast_series(model, data, &(mere_forecast_options){.steps = STEPS}, &got));
    double norm = 0;
    for (size_t k = 0; k < STEPS; k++) {
        norm = hypot(norm, got.values[k] - truth[k]);
    }
    if (glitches) {
        *glitches = got.glitches;
    }
    mere_forecasts_release(&got);
    return norm / sqrt(STEPS);
}

static void follows_new_levels_that_it_was_not_fitted_to(void **unused) {
    (void)unused;
    double *values = sales(1);
    mere_model *model = fitted(ONE(DAYS, values), STEPS);
    assert_int_equal(mere_model_task(model)->season, 7);
    assert_that(error_of(model, ONE(DAYS, values), values + DAYS, NULL) < 1.5);
    free(values);
    const struct {
        size_t days;
        double offset, factor;
    } moves[] = {{30, 120, 1}, {30, 500, 1}, {8, -50, 1}, {20, 0, 1.5}, {10, 18, 1}, {4, 0, 1.25}};
    for (size_t k = 0; k < sizeof moves / sizeof *moves; k++) {
        values = sales(k);
        for (size_t t = DAYS - moves[k].days; t < DAYS + STEPS; t++) {
            values[t] = values[t] * moves[k].factor + moves[k].offset;
        }
        assert_that(error_of(model, ONE(DAYS, values), values + DAYS, NULL) < 3);
        free(values);
    }
    mere_model_free(model);
}

// A linear network would be exact on it, and lost after the move.
static void follows_a_new_level_of_a_clean_wave(void **unused) {
    (void)unused;
    double values[DAYS + STEPS];
    for (size_t t = 0; t < DAYS + STEPS; t++) {
        values[t] = 100 + 20 * sin((double)t / 5);
    }
    mere_model *model = fitted(ONE(DAYS, values), STEPS);
    for (size_t t = DAYS - 30; t < DAYS + STEPS; t++) {
        values[t] += 120;
    }
    assert_that(error_of(model, ONE(DAYS, values), values + DAYS, NULL) < 0.5);
    mere_model_free(model);
}

static void first_values_that_happen_to_be_alike_make_no_glitch(void **unused) {
    (void)unused;
    double *values = sales(6);
    values[1] = values[0] + 0.01;
    mere_model *model = fitted(ONE(DAYS, values), STEPS);
    mere_glitches glitches;
    error_of(model, ONE(DAYS, values), values + DAYS, &glitches);
    assert_int_equal(glitches.count, 0);
    values[3] = 5000;
    assert_that(error_of(model, ONE(DAYS, values), values + DAYS, &glitches) < 1.5);
    assert_int_equal(glitches.first[0].row, 3);
    mere_model_free(model);
    free(values);
}

// Walks take the targets one by one, and the engine's own step takes them together.
static void a_wide_table_is_forecast_as_the_model_steps(void **unused) {
    (void)unused;
    enum { WIDTH = 3 };
    double values[DAYS][WIDTH];
    for (size_t m = 0; m < WIDTH; m++) {
        double *column = sales(10 + m);
        for (size_t t = 0; t < DAYS; t++) {
            values[t][m] = (double)(m + 1) * column[t];
        }
        free(column);
    }
    values[100][2] = 9000;
    const mere_data data = {&(mere_series){DAYS, values[0], NULL}, 1, WIDTH, .targets = WIDTH};
    mere_model *model = fitted(&data, STEPS);
    mere_forecasts got;
    assert_ok(mere_forecast_series(model, &data, NULL, &got));
    assert_that(got.glitches.count == 1 && got.glitches.first[0].target == 2);
    mere_state *state = NULL;
    assert_ok(mere_state_new(model, &state));
    double stepped[STEPS][WIDTH];
    for (size_t t = 0; t < DAYS; t++) {
        assert_ok(mere_step(model, state, values[t], stepped[0]));
    }
    assert_ok(mere_forecast(model, state, STEPS - 1, stepped[1], NULL));
    assert_all_close(got.values, stepped[0], (size_t)STEPS * WIDTH, 1e-12);
    mere_state_free(state);
    mere_forecasts_release(&got);
    mere_model_free(model);
}

static void sets_glitches_aside_and_lists_them(void **unused) {
    (void)unused;
    double *values = sales(2);
    values[90] = values[91] = -9999;
    values[DAYS - 1] = 2000;
    values[150] = NAN;
    mere_model *model = fitted(ONE(DAYS, values), STEPS);
    mere_glitches glitches;
    assert_that(error_of(model, ONE(DAYS, values), values + DAYS, &glitches) < 1.5);
    assert_int_equal(glitches.count, 3);
    assert_int_equal(glitches.first[2].row, DAYS - 1);
    assert_close(glitches.first[0].value, -9999, 0);
    mere_model_free(model);
    free(values);
}

static void one_bad_cell_does_not_spoil_a_network(void **unused) {
    (void)unused;
    enum { ROWS = 400 };
    double values[ROWS + STEPS];
    for (size_t t = 0; t < ROWS + STEPS; t++) {
        values[t] = sin(0.11 * (double)t) + sin(0.173 * (double)t);
    }
    values[170] = 9;
    mere_model *model = fitted(ONE(ROWS, values), STEPS);
    assert_that(error_of(model, ONE(ROWS, values), values + ROWS, NULL) < 1e-4);
    mere_model_free(model);
}

// Mackey-Glass, times 100. Its deviation is 22, and a network wins on it.
static double *clean_chaos(size_t rows) {
    double *values = zeros(rows);
    mere_dataset *made = NULL;
    assert_ok(mere_generate(mere_generator("mackey_glass"), rows, 0, &made));
    for (size_t t = 0; t < rows; t++) {
        values[t] = 100 * made->values[t];
    }
    mere_dataset_free(made);
    return values;
}

static void clean_data_survives_a_flaw_near_its_end(void **unused) {
    (void)unused;
    enum { ROWS = 700 };
    const struct {
        size_t back, rows;
        double offset;
    } flaws[] = {{6, 1, 500}, {8, 8 + STEPS, 120}};
    for (size_t k = 0; k < sizeof flaws / sizeof *flaws; k++) {
        double *values = clean_chaos(ROWS + STEPS);
        for (size_t t = 0; t < flaws[k].rows; t++) {
            values[ROWS - flaws[k].back + t] += flaws[k].offset;
        }
        mere_model *model = fitted(ONE(ROWS, values), STEPS);
        assert_that(error_of(model, ONE(ROWS, values), values + ROWS, NULL) < 15);
        mere_model_free(model);
        free(values);
    }
}

static void a_later_glitch_leaves_a_network_within_a_range_of_its_data(void **unused) {
    (void)unused;
    enum { ROWS = 700 };
    double *values = clean_chaos(ROWS + STEPS);
    mere_model *model = NULL;
    assert_ok(mere_task_fit(ONE(ROWS, values), &(mere_task_settings){.horizon = 1, .neurons = 100},
                            &model, NULL));
    values[ROWS - 2] += 500;
    assert_that(error_of(model, ONE(ROWS, values), values + ROWS, NULL) < 200);
    mere_model_free(model);
    free(values);
}

// Its lags are dependent to within rounding.
static void a_smooth_series_keeps_its_own_readout_finite(void **unused) {
    (void)unused;
    enum { ROWS = 6000 };
    double *values = zeros(ROWS);
    for (size_t t = 0; t < ROWS; t++) {
        values[t] = sin(0.05 * (double)t) * (2 + sin(0.0071 * (double)t));
    }
    mere_model *model = built(
        mere_network(mere_list(mere_autoregression(.lags = 32, .penalty = 1e-9)), .inputs = 1));
    double *got = outputs_of(model, NULL, ROWS, values);
    assert_all_close(got + ROWS / 2, values + ROWS / 2 + 1, ROWS / 2 - 1, 1e-4);
    mere_model_free(model);
    free(got);
    free(values);
}

static void counts_are_not_forecast_below_zero(void **unused) {
    (void)unused;
    double *values = noise(100, 3);
    for (size_t t = 0; t < 100; t++) {
        values[t] = round(fmax(102 - (double)t + 3 * values[t], 0));
    }
    mere_model *model = fitted(ONE(100, values), 0);
    mere_forecasts got;
    assert_ok(mere_forecast_series(model, ONE(100, values),
                                   &(mere_forecast_options){60, (double[]){95}, 1, NULL}, &got));
    for (size_t k = 0; k < 60; k++) {
        assert_that(got.lower[k] >= 0 && got.values[k] >= got.lower[k] && got.values[k] < 5);
    }
    mere_forecasts_release(&got);
    mere_model_free(model);
    free(values);
}

static void uses_inputs_known_ahead_in_exported_code_too(void **unused) {
    (void)unused;
    double *values = sales(4);
    double *promoted = noise(DAYS + STEPS, 5);
    double rows[DAYS + STEPS][2];
    for (size_t t = 0; t < DAYS + STEPS; t++) {
        rows[t][1] = promoted[t] = promoted[t] > 0.6;
        rows[t][0] = values[t] += 80 * promoted[t];
    }
    mere_series future = {STEPS, promoted + DAYS, NULL};
    const mere_data data = {&(mere_series){DAYS, rows[0], values}, 1, 2, 1, 1, .future = &future};
    mere_model *model = NULL;
    assert_ok(mere_task_fit(
        &data, &(mere_task_settings){.horizon = 1, .steps = STEPS, .neurons = 8}, &model, NULL));
    assert_that(error_of(model, &data, values + DAYS, NULL) < 2);
    rows[40][0] = NAN;
    assert_export_matches(model, DAYS, rows[0], 1e-7);
    future.rows = STEPS - 1;
    mere_forecasts got;
    assert_refused(mere_forecast_series(model, &data, NULL, &got), MERE_EINVAL, "has them for 13");
    mere_model_free(model);
    free(values);
    free(promoted);
}

// Seasonal random walks of many sizes, with their next steps.
enum { SERIES = 120, MONTHS = 40, AHEAD = 6 };

static double *panel(mere_series *series) {
    double *values = noise((size_t)SERIES * (MONTHS + AHEAD), 6);
    for (size_t s = 0; s < SERIES; s++) {
        double *own = values + s * (MONTHS + AHEAD);
        double level = 50;
        for (size_t t = 0; t < MONTHS + AHEAD; t++) {
            level += own[t];
            own[t] = pow(10, (double)(s % 5)) * (level + 5.0 * (double)((t + s) % 4));
        }
        series[s] = (mere_series){MONTHS - s % 3, own + s % 3, NULL};
    }
    return values;
}

static void many_series_get_intervals_that_hold_in_any_order(void **unused) {
    (void)unused;
    mere_series series[SERIES];
    mere_series reversed[SERIES];
    double *values = panel(series);
    for (size_t s = 0; s < SERIES; s++) {
        reversed[s] = series[SERIES - 1 - s];
    }
    const mere_data data = {series, SERIES, 1, .targets = 1};
    mere_model *models[2] = {fitted(&data, AHEAD),
                             fitted(&(mere_data){reversed, SERIES, 1, .targets = 1}, AHEAD)};
    const mere_forecast_options options = {.levels = (double[]){80}, .level_count = 1};
    mere_forecasts got[2];
    for (size_t k = 0; k < 2; k++) {
        assert_ok(mere_forecast_series(models[k], &data, &options, &got[k]));
    }
    assert_all_close(got[1].upper, got[0].upper, (size_t)SERIES * AHEAD, 0);
    double within = 0;
    for (size_t k = 0; k < (size_t)SERIES * AHEAD; k++) {
        const double truth = values[k / AHEAD * (MONTHS + AHEAD) + MONTHS + k % AHEAD];
        within += truth >= got[0].lower[k] && truth <= got[0].upper[k];
    }
    assert_that(fabs(within / (SERIES * AHEAD) - 0.8) < 0.07);

    mere_backtest backtest;
    assert_ok(mere_backtest_series(models[0], &data, &options, &backtest));
    assert_int_equal(backtest.season, 4);
    assert_that(backtest.leads[0].model.mase < 0.7 * backtest.leads[0].naive.mase);
    mere_backtest_release(&backtest);

    mere_model *small = NULL;
    mere_shrink_report report;
    assert_ok(mere_task_shrink(models[0], &data, NULL, &small, &report));
    assert_that(report.original.neurons > 0 && mere_model_about(small).neurons == 0);
    mere_model_free(small);
    for (size_t k = 0; k < 2; k++) {
        mere_forecasts_release(&got[k]);
        mere_model_free(models[k]);
    }
    free(values);
}

static size_t keep_sample(mere_series *series, size_t count) {
    bool *kept = calloc(count, sizeof *kept);
    assert_ok(mere_forecaster_sample(&(mere_data){series, count, 1, .targets = 1}, kept));
    size_t taken = 0;
    for (size_t s = 0; s < count; s++) {
        series[taken] = series[s];
        taken += kept[s];
    }
    free(kept);
    return taken;
}

static void the_sample_of_the_parts_samples_is_that_of_the_whole(void **unused) {
    (void)unused;
    enum { COUNT = 600, ROWS = 2000 };
    double *values = noise(COUNT + ROWS, 7);
    mere_series whole[COUNT];
    mere_series parts[COUNT];
    for (size_t s = 0; s < COUNT; s++) {
        whole[s] = parts[s] = (mere_series){ROWS - s, values + s, NULL};
    }
    const size_t wanted = keep_sample(whole, COUNT);
    const size_t first = keep_sample(parts, COUNT / 2);
    const size_t second = keep_sample(parts + COUNT / 2, COUNT / 2);
    memmove(parts + first, parts + COUNT / 2, second * sizeof *parts);
    assert_that(first + second < COUNT);
    assert_int_equal(keep_sample(parts, first + second), wanted);
    assert_memory_equal(parts, whole, wanted * sizeof *parts);
    free(values);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(follows_new_levels_that_it_was_not_fitted_to),
        cmocka_unit_test(follows_a_new_level_of_a_clean_wave),
        cmocka_unit_test(first_values_that_happen_to_be_alike_make_no_glitch),
        cmocka_unit_test(a_wide_table_is_forecast_as_the_model_steps),
        cmocka_unit_test(sets_glitches_aside_and_lists_them),
        cmocka_unit_test(one_bad_cell_does_not_spoil_a_network),
        cmocka_unit_test(clean_data_survives_a_flaw_near_its_end),
        cmocka_unit_test(a_later_glitch_leaves_a_network_within_a_range_of_its_data),
        cmocka_unit_test(a_smooth_series_keeps_its_own_readout_finite),
        cmocka_unit_test(counts_are_not_forecast_below_zero),
        cmocka_unit_test(uses_inputs_known_ahead_in_exported_code_too),
        cmocka_unit_test(many_series_get_intervals_that_hold_in_any_order),
        cmocka_unit_test(the_sample_of_the_parts_samples_is_that_of_the_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
