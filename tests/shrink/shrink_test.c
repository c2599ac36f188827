#include "base/memory.h"
#include "layers/samples.h"
#include "shrink/cut.h"
#include "support/fitting.h"

#include <stdio.h>
#include <string.h>

enum { ROWS = 1000, TESTED = 300, WARMUP = 50 };

// Fitted to the next value of the first ROWS.
static mere_model *forecaster(mere_spec *body, const double *values) {
    mere_model *model =
        built(mere_network(mere_list(body, mere_ridge()), .inputs = 1, .standardise = true));
    assert_ok(mere_fit(model, NULL, &(mere_series){ROWS, values, values + 1}, 1,
                       &(mere_fit_options){.warmup = WARMUP}));
    return model;
}

static mere_spec *reservoir(size_t neurons) {
    return mere_esn(neurons, .weights = mere_sparse(.radius = 0.5),
                    .input_weights = mere_uniform(.scale = 1));
}

static mere_model *shrunk(const mere_model *model, const double *values, size_t neurons,
                          mere_shrink_report *report) {
    const mere_shrink_options options = {MERE_SHRINK_DEFAULTS, .force = true, .neurons = neurons};
    mere_model *small = NULL;
    assert_ok(
        mere_shrink(model, &(mere_series){ROWS, values, values + 1}, 1, &options, &small, report));
    return small;
}

static double error_on_new_rows(const mere_model *model, const double *values) {
    double *outputs = outputs_of(model, NULL, ROWS + TESTED, values);
    double error = 0;
    assert_ok(mere_measure(MERE_METRIC_NRMSE, MERE_COLUMNS_AVERAGED, TESTED, 1, values + ROWS + 1,
                           outputs + ROWS, &error));
    free(outputs);
    return error;
}

static void assert_gains_by_shrinking(mere_model *model, const mere_series *series,
                                      size_t neurons) {
    assert_ok(mere_fit(model, NULL, series, 1, &(mere_fit_options){.warmup = WARMUP}));
    mere_model *small = NULL;
    mere_shrink_report report;
    assert_ok(
        mere_shrink(model, series, 1,
                    &(mere_shrink_options){MERE_SHRINK_DEFAULTS, .force = true, .neurons = neurons},
                    &small, &report));
    assert_that(report.shrunk.validation < report.original.validation);
    mere_model_free(small);
}

// There are more of these outputs than fine-tuning takes at once.
static void many_outputs_are_fine_tuned_through_blends(void **unused) {
    (void)unused;
    enum { OUTPUTS = 60 };
    double *values = henon_series(ROWS + 2, 0);
    double *shares = noise(2 * (size_t)OUTPUTS, 1);
    double *targets = zeros((size_t)ROWS * OUTPUTS);
    for (size_t k = 0; k < (size_t)ROWS * OUTPUTS; k++) {
        const double *share = shares + 2 * (k % OUTPUTS);
        targets[k] = share[0] * values[k / OUTPUTS + 1] + share[1] * values[k / OUTPUTS];
    }
    const mere_series series = {ROWS, values, targets};
    mere_model *model = built(mere_network(mere_list(reservoir(96), mere_ridge()), .inputs = 1,
                                           .outputs = OUTPUTS, .standardise = true));
    assert_gains_by_shrinking(model, &series, 12);
    mere_model_free(model);
    free(targets);
    free(shares);
    free(values);
}

// There are more weights than a step moves once the error is near the original's.
static void many_noisy_outputs_still_gain_from_fine_tuning(void **unused) {
    (void)unused;
    enum { WIDTH = 32 };
    double *values = henon_series(ROWS + 2, 0);
    double *shares = noise(2 * (size_t)WIDTH, 1);
    double *views = noise((size_t)(ROWS + 1) * WIDTH, 2);
    for (size_t k = 0; k < (size_t)(ROWS + 1) * WIDTH; k++) {
        const double *share = shares + 2 * (k % WIDTH);
        views[k] = 0.1 * views[k] + share[0] * values[k / WIDTH + 1] + share[1] * values[k / WIDTH];
    }
    const mere_series series = {ROWS, views, views + WIDTH};
    mere_model *model = built(
        mere_network(mere_list(mere_esn(128, .input_weights = mere_uniform(0.1)), mere_ridge()),
                     .inputs = WIDTH, .standardise = true));
    assert_gains_by_shrinking(model, &series, 16);
    mere_model_free(model);
    free(views);
    free(shares);
    free(values);
}

static bool count_steps(void *context, const char *stage, double fraction) {
    *(int *)context += strstr(stage, "fine-tuning") && fraction > 0;
    return true;
}

static void many_outputs_of_noise_are_soon_left_alone(void **unused) {
    (void)unused;
    enum { OUTPUTS = 60 };
    double *values = henon_series(ROWS, 0);
    double *targets = noise((size_t)ROWS * OUTPUTS, 1);
    const mere_series series = {ROWS, values, targets};
    mere_model *model = built(
        mere_network(mere_list(reservoir(32), mere_ridge()), .inputs = 1, .outputs = OUTPUTS));
    assert_ok(mere_fit(model, NULL, &series, 1, &(mere_fit_options){.warmup = WARMUP}));
    int steps = 0;
    const mere_shrink_options options = {MERE_SHRINK_DEFAULTS, .force = true, .neurons = 4,
                                         .progress = &(mere_progress){count_steps, &steps}};
    mere_model *small = NULL;
    mere_shrink_report report;
    assert_ok(mere_shrink(model, &series, 1, &options, &small, &report));
    assert_int_equal(report.outcome, MERE_SHRUNK);
    assert_in_range(steps, 2, 4);  // one or two from each start
    mere_model_free(small);
    mere_model_free(model);
    free(targets);
    free(values);
}

static void an_eighth_of_the_neurons_do_as_well_forget_and_loop(void **unused) {
    (void)unused;
    double *values = henon_series(ROWS + TESTED + 1, 0);
    mere_model *model = forecaster(reservoir(96), values);
    mere_shrink_report report;
    mere_model *small = shrunk(model, values, 12, &report);
    assert_int_equal(mere_model_about(small).neurons, 12);
    assert_that(error_on_new_rows(small, values) < error_on_new_rows(model, values));
    assert_that(report.outcome == MERE_SHRUNK && !report.worse && report.forgets);
    assert_that(report.fresh.validation > 10 * report.shrunk.validation);
    assert_int_equal(report.shrunk.multiply_adds, mere_model_about(small).multiply_adds);

    mere_state *state = rested(small);
    double *wild = noise(100, 3);
    free(outputs_of(small, state, 100, wild));
    double *after_noise = outputs_of(small, state, 200, values);
    double *from_rest = outputs_of(small, NULL, 200, values);
    assert_all_close(after_noise + 150, from_rest + 150, 50, 1e-9);
    double forecast[2000];
    assert_ok(mere_forecast(small, state, MERE_LENGTH(forecast), forecast, NULL));
    assert_all_close(forecast, values + 201, 5, 1e-2);
    for (size_t t = 0; t < MERE_LENGTH(forecast); t++) {
        assert_that(fabs(forecast[t]) < 1.4);
    }
    free(from_rest);
    free(after_noise);
    free(wild);
    mere_state_free(state);
    mere_model_free(small);
    mere_model_free(model);
    free(values);
}

static void tuning_works_through_any_layers(void **unused) {
    (void)unused;
    double *values = henon_series(ROWS + TESTED + 1, 0);
    mere_spec *const networks[] = {
        mere_network(mere_list(mere_extend(reservoir(40)), mere_nlat2(), mere_ridge())),
        mere_network(mere_list(reservoir(20), reservoir(20), mere_ridge())),
        mere_network(mere_list(reservoir(40), mere_ridge()), .precision = MERE_F32),
        mere_network(mere_list(
            mere_esn(40, .feedback_weights = mere_uniform(0.05), .input_weights = mere_uniform(1)),
            mere_ridge())),
    };
    for (size_t i = 0; i < MERE_LENGTH(networks); i++) {
        assert_ok(mere_spec_set_count(networks[i], "inputs", 1));
        mere_model *model = built(networks[i]);
        assert_ok(mere_fit(model, NULL, &(mere_series){ROWS, values, values + 1}, 1,
                           &(mere_fit_options){.warmup = WARMUP}));
        mere_model *small = shrunk(model, values, 10, NULL);
        assert_that(error_on_new_rows(small, values) < error_on_new_rows(model, values));
        mere_model_free(small);
        mere_model_free(model);
    }
    free(values);
}

static void a_search_ends_at_the_smallest_size_that_passed(void **unused) {
    (void)unused;
    double *values = henon_series(ROWS + TESTED + 1, 0.02);
    mere_model *model = forecaster(reservoir(48), values);
    mere_shrink_report report;
    mere_model *small = shrunk(model, values, 0, &report);
    const double limit = 1.05 * report.original.validation;
    assert_that(report.shrunk.neurons < 24 && report.shrunk.validation <= limit);
    assert_that(report.point_count > 1 && report.points[0].shrunk > limit);
    for (size_t i = 1; i < report.point_count; i++) {
        assert_that(report.points[i - 1].neurons < report.points[i].neurons);
    }
    assert_that(error_on_new_rows(small, values) < 1.15 * error_on_new_rows(model, values));
    mere_model_free(small);
    mere_model_free(model);
    free(values);
}

static void too_few_neurons_are_tried_again_and_said_to_be_worse(void **unused) {
    (void)unused;
    double *values = henon_series(ROWS + 1, 0);
    mere_model *model = forecaster(reservoir(40), values);
    mere_shrink_report report;
    mere_model_free(shrunk(model, values, 1, &report));
    assert_that(report.outcome == MERE_SHRUNK_WORSE && report.worse && report.attempts == 3);
    assert_non_null(strstr(report.summary, "but it is worse"));
    mere_model_free(model);
    free(values);
}

static void a_spiking_layer_does_better_than_a_fresh_one(void **unused) {
    (void)unused;
    double *values = henon_series(ROWS + TESTED + 1, 0);
    mere_model *model = forecaster(mere_spiking(60, .input_weights = mere_uniform(1)), values);
    mere_shrink_report report;
    mere_model *small = shrunk(model, values, 15, &report);
    mere_model *fresh = forecaster(mere_spiking(15, .input_weights = mere_uniform(1)), values);
    assert_int_equal(mere_model_about(small).neurons, 15);
    assert_that(error_on_new_rows(small, values) < error_on_new_rows(fresh, values));
    mere_model_free(fresh);
    mere_model_free(small);
    mere_model_free(model);
    free(values);
}

// With all of them kept, in another order, the drives that are regressed can be met exactly.
static void refitting_all_neurons_changes_no_output(void **unused) {
    (void)unused;
    enum { NEURONS = 6 };
    double *values = henon_series(ROWS + 1, 0.1);
    mere_model *model = forecaster(
        mere_esn(NEURONS, .input_weights = mere_uniform(1), .leak = mere_log_uniform(0.5, 1)),
        values);
    const mere_series series = {ROWS, values, values + 1};
    mere_problem problem;
    assert_ok(mere_problem_init(&problem, model, &series, 1,
                                &(mere_shrink_options){MERE_SHRINK_DEFAULTS}));
    assert_ok(mere_problem_measure(&problem));
    const mere_survivors all = {NEURONS, (size_t[]){5, 4, 3, 2, 1, 0}};
    mere_model *cut = NULL;
    assert_ok(mere_cut(&problem, problem.base, &all, &cut));
    mere_spec *layer = mere_model_find_layer(cut, 0)->spec;
    assert_ok(mere_spec_set_real(layer, "weights", 0.1));
    assert_ok(mere_rebuild(cut));
    mere_covariance seen = {0};
    assert_ok(mere_refit(&problem, problem.base, &all, (mere_refitting){NEURONS, NEURONS, 1e-14},
                         &seen, cut));
    mere_covariance_release(&seen);
    double before[100][NEURONS];
    double after[100][NEURONS];
    assert_ok(mere_features(model, NULL, 100, values, before[0], NULL));
    assert_ok(mere_features(cut, NULL, 100, values, after[0], NULL));
    for (size_t i = 0; i < NEURONS; i++) {
        assert_close(after[99][i], before[99][NEURONS - 1 - i], 1e-7);
    }
    mere_model_free(cut);
    mere_problem_release(&problem);
    mere_model_free(model);
    free(values);
}

static mere_model *with_readout(const char *json) {
    mere_spec *spec = NULL;
    assert_ok(mere_spec_parse(json, strlen(json), &spec));
    mere_model *model = built(spec);
    if (mere_model_about(model).has_readout) {
        return model;
    }
    mere_model_free(model);
    char longer[2048];
    snprintf(longer, sizeof longer, "%.*s, {\"type\": \"ridge\"}]}", (int)strlen(json) - 2, json);
    assert_ok(mere_spec_parse(longer, strlen(longer), &spec));
    return built(spec);
}

// Two series and two outputs, with missing values in both the inputs and the targets.
static void every_layer_shrinks_or_has_no_neurons(void **unused) {
    (void)unused;
    enum { LENGTH = 120 };
    double *inputs = noise((size_t)4 * LENGTH + 2, 1);
    double *targets = zeros((size_t)4 * LENGTH);
    for (size_t k = 0; k < (size_t)4 * LENGTH; k++) {
        inputs[k] = inputs[k] > 0;  // which suits an automaton too
        targets[k] = k % 37 ? inputs[k] + (k > 2 ? inputs[k - 3] : 0) : NAN;
    }
    inputs[90] = NAN;
    const mere_series series[] = {
        {LENGTH, inputs, targets},
        {LENGTH, inputs + (size_t)2 * LENGTH, targets + (size_t)2 * LENGTH}};
    for (size_t i = 0; i < MERE_LENGTH(samples); i++) {
        print_message("sample %zu\n", i);
        mere_model *model = with_readout(samples[i]);
        assert_ok(mere_fit(model, NULL, series, 2, &(mere_fit_options){.warmup = 5}));
        const size_t half = mere_model_about(model).neurons / 2;
        mere_shrink_report report;
        mere_model *small = NULL;
        const mere_status status = mere_shrink(
            model, series, 2, &(mere_shrink_options){half, 100, 5, .force = true}, &small, &report);
        // filters go only with their features, in a model of whole sequences; parts one by one
        if (strstr(samples[i], "convolution") || strstr(samples[i], "oscillators") ||
            mere_model_parts(model) > 0) {
            assert_refused(status, MERE_EINVAL, "cannot be shrunk");
            mere_model_free(model);
            continue;
        }
        assert_ok(status);
        assert_int_equal(mere_model_about(small).neurons, half);
        assert_int_equal(report.outcome, half ? MERE_SHRUNK : MERE_SHRINK_NO_NEURONS);

        void *bytes = NULL;
        size_t size = 0;
        mere_model *loaded = NULL;
        assert_ok(mere_save_bytes(small, NULL, &bytes, &size));
        assert_ok(mere_load_bytes(bytes, size, &loaded, NULL));
        double *got = outputs_of(loaded, NULL, LENGTH, inputs);
        double *wanted = outputs_of(small, NULL, LENGTH, inputs);
        assert_all_close(got, wanted, (size_t)2 * LENGTH, 0);
        free(got);
        free(wanted);
        free(bytes);
        mere_model_free(loaded);
        mere_model_free(small);
        mere_model_free(model);
    }
    free(inputs);
    free(targets);
}

static void penalty_scales_follow_their_features(void **unused) {
    (void)unused;
    double *values = henon_series(ROWS + 1, 0.1);
    const double scales[] = {2, 2, 8, 8, 0.5, 0.25};
    mere_model *model = built(
        mere_network(mere_list(mere_parallel(reservoir(4), mere_delay(1)),
                               mere_ridge(.penalty_scale = mere_values(6, 1, scales), .inputs = 6)),
                     .inputs = 1));
    assert_ok(mere_fit(model, NULL, &(mere_series){ROWS, values, values + 1}, 1, NULL));
    mere_model *small = shrunk(model, values, 2, NULL);
    assert_all_close(readout_values(small, "penalty_scale"), ((double[]){4, 4, 0.5, 0.25}), 4,
                     1e-12);
    mere_model_free(small);
    mere_model_free(model);
    free(values);
}

static void test_rows_shape_nothing(void **unused) {
    (void)unused;
    double *values = henon_series(ROWS / 2, 0.02);
    const mere_data data = {&(mere_series){ROWS / 2, values, NULL}, 1, 1, .targets = 1};
    mere_spec *description = mere_network(mere_list(reservoir(24), mere_ridge()));
    mere_model *smalls[2];
    mere_shrink_report reports[2];
    for (size_t i = 0; i < 2; i++) {
        mere_model *model = NULL;
        assert_ok(mere_task_fit(
            &data, &(mere_task_settings){MERE_TASK_DEFAULTS, .description = description}, &model,
            NULL));
        assert_ok(mere_task_shrink(
            model, &data, &(mere_shrink_options){MERE_SHRINK_DEFAULTS, .force = true, .neurons = 6},
            &smalls[i], &reports[i]));
        mere_task_report scored;
        assert_ok(mere_task_score(smalls[i], &data, NULL, &scored));
        assert_int_equal(scored.scored, MERE_SCORED_HELD_OUT);
        assert_close(scored.test.nrmse, reports[i].shrunk.test.nrmse, 1e-9);
        mere_model_free(model);
        for (size_t row = scored.first_row; row < ROWS / 2; row++) {
            values[row] = -values[row];
        }
    }
    assert_same_readout(smalls[0], smalls[1], 0);
    assert_that(reports[1].shrunk.test.nrmse > 2 * reports[0].shrunk.test.nrmse);
    mere_model_free(smalls[0]);
    mere_model_free(smalls[1]);
    mere_spec_free(description);
    free(values);
}

static bool count_down(void *context, const char *stage, double fraction) {
    assert_that(stage[0] && fraction >= 0 && fraction <= 1);
    return (*(int *)context)-- > 0;
}

static void it_can_be_cancelled_at_any_stage(void **unused) {
    (void)unused;
    double *values = henon_series(ROWS + 1, 0.02);
    mere_model *model = forecaster(reservoir(16), values);
    mere_status status = MERE_ECANCELLED;
    int cancelled = 0;
    for (int reports = 0; status == MERE_ECANCELLED; reports = 2 * reports + 1) {
        int left = reports;
        const mere_shrink_options options = {MERE_SHRINK_DEFAULTS, .force = true, .neurons = 4,
                                             .progress = &(mere_progress){count_down, &left}};
        mere_model *small = NULL;
        status =
            mere_shrink(model, &(mere_series){200, values, values + 1}, 1, &options, &small, NULL);
        assert_int_equal(status, left < 0 ? MERE_ECANCELLED : MERE_OK);
        assert_int_equal(small != NULL, status == MERE_OK);
        cancelled += status == MERE_ECANCELLED;
        mere_model_free(small);
    }
    assert_that(cancelled > 4);
    mere_model_free(model);
    free(values);
}

// The progress callback would cancel any work that came before the refusal.
static mere_status refusal(const mere_model *model, mere_series series, size_t neurons,
                           double tolerance) {
    mere_model *small = NULL;
    const mere_shrink_options options = {neurons, tolerance, 0, .progress = &cancelling};
    const mere_status status = mere_shrink(model, &series, 1, &options, &small, NULL);
    assert_null(small);
    return status;
}

static const char *first_input(void *context, const mere_custom_row *row) {
    (void)context;
    row->output[0] = row->input[0];
    return NULL;
}

static void what_cannot_be_done_is_refused_at_once(void **unused) {
    (void)unused;
    double *values = henon_series(ROWS + 1, 0);
    const mere_series series = {ROWS, values, values + 1};
    mere_model *bare = built(mere_network(mere_list(reservoir(8)), .inputs = 1));
    mere_model *unfitted = built(mere_network(mere_list(reservoir(8), mere_ridge()), .inputs = 1));
    mere_model *deep = forecaster(mere_chain(reservoir(8), reservoir(8)), values);
    assert_refused(refusal(NULL, series, 4, 0), MERE_EINVAL, "NULL");
    assert_refused(refusal(bare, series, 4, 0), MERE_EINVAL, "without a readout");
    assert_refused(refusal(unfitted, series, 4, 0), MERE_EINVAL, "not fitted");
    assert_refused(refusal(deep, series, 16, 0), MERE_EINVAL, "has 16 neurons");
    assert_refused(refusal(deep, series, 1, 0), MERE_EINVAL, "at least 2 neurons");
    assert_refused(refusal(deep, series, 4, -0.1), MERE_EINVAL, "tolerance");
    assert_refused(refusal(deep, series, 4, NAN), MERE_EINVAL, "tolerance");
    assert_refused(refusal(deep, (mere_series){ROWS, values, NULL}, 4, 0), MERE_EINVAL, "targets");
    assert_refused(refusal(deep, (mere_series){12, values, values}, 4, 0), MERE_EINVAL,
                   "too few rows");
    const mere_callback callback = {.step = first_input};
    mere_model *custom =
        forecaster(mere_chain(reservoir(8), mere_custom(&callback, .outputs = 1)), values);
    assert_refused(refusal(custom, series, 4, 0), MERE_EINVAL, "layer 2 (custom)");
    mere_model_free(custom);
    values[900] = INFINITY;
    assert_refused(refusal(deep, series, 4, 0), MERE_EINVAL, "row 900");
    mere_model_free(bare);
    mere_model_free(unfitted);
    mere_model_free(deep);
    free(values);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(many_outputs_are_fine_tuned_through_blends),
        cmocka_unit_test(many_noisy_outputs_still_gain_from_fine_tuning),
        cmocka_unit_test(many_outputs_of_noise_are_soon_left_alone),
        cmocka_unit_test(an_eighth_of_the_neurons_do_as_well_forget_and_loop),
        cmocka_unit_test(tuning_works_through_any_layers),
        cmocka_unit_test(a_search_ends_at_the_smallest_size_that_passed),
        cmocka_unit_test(too_few_neurons_are_tried_again_and_said_to_be_worse),
        cmocka_unit_test(a_spiking_layer_does_better_than_a_fresh_one),
        cmocka_unit_test(refitting_all_neurons_changes_no_output),
        cmocka_unit_test(every_layer_shrinks_or_has_no_neurons),
        cmocka_unit_test(penalty_scales_follow_their_features),
        cmocka_unit_test(test_rows_shape_nothing),
        cmocka_unit_test(it_can_be_cancelled_at_any_stage),
        cmocka_unit_test(what_cannot_be_done_is_refused_at_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
