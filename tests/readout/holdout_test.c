// A tuning trial's short cut, beside an ordinary fit and run.
#include "evaluate/significance.h"
#include "readout/fast/holdout.h"
#include "support/fitting.h"

#include <math.h>
#include <string.h>

enum { ROWS = 2020, WARMUP = 20, BORDER = 1120, FOLD = 300, OUTPUTS = 2 };

static mere_model *reservoir(mere_spec *ridge) {
    return built(
        mere_network(mere_list(mere_extend(mere_esn(30, .input_weights = mere_uniform(1))), ridge),
                     .inputs = 1, .outputs = OUTPUTS));
}

// The next value of the Hénon map, and the same a row later on another scale.
static mere_series henon_task(size_t rows, double *room, size_t offset) {
    double *values = henon_series(offset + rows + 2, 0.01);
    for (size_t t = 0; t < rows; t++) {
        room[t] = values[offset + t];
        room[rows + OUTPUTS * t] = values[offset + t + 1];
        room[rows + OUTPUTS * t + 1] = 5 + 30 * values[offset + t + 2];
    }
    free(values);
    return (mere_series){rows, room, room + rows};
}

static double variance_before_folds(const mere_series *series, size_t count, size_t output) {
    double sum = 0;
    double squares = 0;
    for (size_t s = 0; s < count; s++) {
        for (size_t t = WARMUP; t < BORDER; t++) {
            sum += series[s].targets[OUTPUTS * t + output];
            squares += pow(series[s].targets[OUTPUTS * t + output], 2);
        }
    }
    const double rows = (double)(count * (BORDER - WARMUP));
    return squares / rows - pow(sum / rows, 2);
}

// Fits the rows before the folds at a penalty, and runs each series whole.
static mere_model *plainly(const mere_series *series, size_t count, double penalty,
                           double *losses) {
    mere_model *model = reservoir(mere_ridge(penalty, .favoured = 1, .bounded = true));
    mere_series early[2];
    for (size_t s = 0; s < count; s++) {
        early[s] = (mere_series){BORDER, series[s].inputs, series[s].targets};
    }
    assert_ok(mere_fit(model, NULL, early, count, &(mere_fit_options){.warmup = WARMUP}));
    // the limits are those of all the rows
    assert_ok(mere_fit_scaling(model, series, count, &(mere_fit_options){.warmup = WARMUP}));
    double *predicted = zeros((size_t)ROWS * OUTPUTS);
    memset(losses, 0, MERE_MOST_FOLDS * sizeof *losses);
    for (size_t s = 0; s < count; s++) {
        assert_ok(mere_run(model, NULL, ROWS, series[s].inputs, predicted, NULL));
        for (size_t m = 0; m < OUTPUTS; m++) {
            const double unit =
                variance_before_folds(series, count, m) * (double)(count * OUTPUTS * 3 * FOLD);
            for (size_t t = BORDER; t < ROWS; t++) {
                const size_t k = OUTPUTS * t + m;
                losses[(t - BORDER) / FOLD] += pow(predicted[k] - series[s].targets[k], 2) / unit;
            }
        }
    }
    free(predicted);
    return model;
}

static mere_model *held_out(const mere_series *series, size_t count, size_t fitted_rows,
                            double *losses) {
    mere_spec *ridge = mere_spec_new("ridge");
    assert_ok(mere_spec_set_count(ridge, "favoured", 1));
    assert_ok(mere_spec_set_flag(ridge, "bounded", true));
    mere_model *model = reservoir(ridge);
    const mere_training training = {series, count, {.warmup = WARMUP}, .validation = losses};
    const mere_thinned_fit plan = {mere_targets_choose(series, count, OUTPUTS), fitted_rows, true};
    assert_ok(mere_validate_thinned(model, &training, &plan));
    return model;
}

static void it_scores_the_best_penalty_as_a_run_would(void **unused) {
    (void)unused;
    double *room = zeros((size_t)6 * ROWS);
    const mere_series series[] = {henon_task(ROWS, room, 0),
                                  henon_task(ROWS, room + (size_t)3 * ROWS, 5000)};
    for (size_t count = 1; count <= 2; count++) {
        double losses[MERE_MOST_FOLDS];
        double wanted[MERE_MOST_FOLDS];
        mere_model *model = held_out(series, count, SIZE_MAX, losses);
        const double penalty = readout_values(model, "chosen_penalty")[0];
        mere_model *plain = plainly(series, count, penalty, wanted);
        assert_same_readout(model, plain, 1e-4);
        for (size_t fold = 0; fold < MERE_MOST_FOLDS; fold++) {
            assert_close(losses[fold] / wanted[fold], 1, 1e-6);
        }
        for (int decades = -2; decades <= 2; decades++) {
            mere_model_free(plainly(series, count, penalty * pow(10, decades), wanted));
            assert_that(mere_typical_error(losses) < 1.0011 * mere_typical_error(wanted));
        }
        mere_model_free(plain);
        mere_model_free(model);
    }
    free(room);
}

// With every fourth row, a fit would never see three of the phases.
static void thinned_rows_cover_a_season(void **unused) {
    (void)unused;
    double *room = zeros((size_t)3 * ROWS);
    for (size_t t = 0; t < ROWS; t++) {
        room[t] = (double)(t % 4);
        room[ROWS + OUTPUTS * t] = room[ROWS + OUTPUTS * t + 1] = t % 4 == 2;
    }
    const mere_series series = {ROWS, room, room + ROWS};
    double losses[MERE_MOST_FOLDS];
    mere_model_free(held_out(&series, 1, (BORDER - WARMUP) / 4, losses));
    assert_close(mere_typical_error(losses), 0, 1e-9);
    // the last fold gets a swing of 1/2 that no phase explains; the targets' variance is 3/16
    for (size_t k = (size_t)OUTPUTS * (ROWS - FOLD); k < (size_t)OUTPUTS * ROWS; k++) {
        room[ROWS + k] += k / OUTPUTS / 4 % 2 ? 0.5 : -0.5;
    }
    mere_model_free(held_out(&series, 1, (BORDER - WARMUP) / 4, losses));
    assert_all_close(losses, ((double[]){0, 0, 0.25 / (3.0 / 16) / 3}), MERE_MOST_FOLDS, 0.01);
    free(room);
}

static void a_target_with_few_values_is_left_out_of_the_score(void **unused) {
    (void)unused;
    double *room = zeros((size_t)3 * ROWS);
    const mere_series series = henon_task(ROWS, room, 0);
    double losses[2][MERE_MOST_FOLDS];
    for (size_t k = 0; k < 2; k++) {
        for (size_t t = 0; t < ROWS; t++) {
            room[ROWS + OUTPUTS * t] = t % 3 ? NAN : sin((double)(t * t * (k + 1)));
        }
        mere_model_free(held_out(&series, 1, SIZE_MAX, losses[k]));
    }
    assert_all_close(losses[0], losses[1], MERE_MOST_FOLDS, 1e-12);
    assert_that(mere_typical_error(losses[0]) > 0 && mere_typical_error(losses[0]) < 0.5);
    free(room);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_scores_the_best_penalty_as_a_run_would),
        cmocka_unit_test(thinned_rows_cover_a_season),
        cmocka_unit_test(a_target_with_few_values_is_left_out_of_the_score),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
