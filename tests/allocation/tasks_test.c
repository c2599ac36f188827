// Whole tasks, tuning and shrinking, with each allocation failed in turn.
#include "support/each_failure.h"
#include "support/folder.h"

#include <jansson.h>
#include <string.h>

static const mere_data data = {&(mere_series){60, values, NULL}, 1, WIDTH, .targets = WIDTH};
static const mere_sequences labelled = {pieces, PIECES, WIDTH,
                                        .labels = (const char *[]){"a", "b", "a", "b", "a", "b"}};

// ---- Whole tasks

static const mere_task_settings small_task = {MERE_TASK_DEFAULTS, .neurons = 6};
static const mere_shrink_options to_two = {.neurons = 2, .tolerance = 1e9, .force = true};

static mere_status fit_task(workspace *w) {
    mere_task_report report;
    MERE_TRY(mere_task_fit(&data, &small_task, &w->made, &report));
    MERE_TRY(mere_task_forecast(w->made, &data, 2, NULL, w->result));
    w->result[0] += report.linear.nrmse + mere_model_task(w->made)->fitted_nrmse;
    return MERE_OK;
}

static mere_status fit_forecaster(workspace *w) {
    const mere_task_settings settings = {.horizon = 1, .neurons = 3, .steps = 2};
    const mere_series halves[] = {{30, values, NULL}, {30, values + WIDTH, NULL}};
    const mere_data panel = {halves, 2, WIDTH, .targets = WIDTH};
    const mere_forecast_options options = {.levels = (double[]){80}, .level_count = 1};
    MERE_TRY(mere_task_fit(&panel, &settings, &w->made, NULL));
    mere_forecasts forecasts;
    mere_backtest backtest = {0};
    mere_status status = mere_forecast_series(w->made, &panel, &options, &forecasts);
    status = status ? status : mere_backtest_series(w->made, &panel, &options, &backtest);
    w->result[0] = status ? 0 : forecasts.upper[0] + backtest.all.model.mae;
    mere_forecasts_release(&forecasts);
    mere_backtest_release(&backtest);
    return status;
}

static mere_status score_task(workspace *w) {
    mere_task_report report;
    MERE_TRY(mere_task_score(w->model, &data, NULL, &report));
    w->result[0] = report.test.nrmse + report.closed_loop.nrmse;
    return MERE_OK;
}

static mere_status export_checked(workspace *w) {
    const mere_export_options options = {MERE_F32, true, .check = &data, .force = true};
    mere_export_report report;
    MERE_TRY(mere_export(w->model, "model.c", &options, &report));
    w->result[0] = report.exported.nrmse;
    return MERE_OK;
}

static mere_status export_integers(workspace *w) {
    const mere_export_options options = {MERE_I8, true, &data, .force = true, .arduino = true};
    mere_export_report report;
    MERE_TRY(mere_export(w->model, "model.c", &options, &report));
    w->result[0] = report.exported.nrmse;
    return MERE_OK;
}

static mere_status fit_budget(workspace *w) {
    const mere_memory_budget budget = {.weight_bytes = 60, .precision = MERE_I16};
    MERE_TRY(mere_shrink_to_fit(w->model, &data, &budget, &w->made, NULL));
    return run_made(w);
}

static mere_status listen_to_rows(workspace *w) {
    const mere_data classes = {pieces, PIECES, WIDTH, .labels = labelled.labels};
    MERE_TRY(mere_model_copy(w->model, &w->made));
    MERE_TRY(mere_set_windows(w->made, &classes, &(mere_window_options){.window = 4}));
    mere_listener *listener = NULL;
    MERE_TRY(mere_listener_new(w->made, &listener));
    mere_answer answers[4];
    const mere_status status = mere_listen(listener, 4, values, answers);
    w->result[0] = answers[3].percent;
    mere_listener_free(listener);
    return status;
}

static mere_status coarse_grain_task(workspace *w) {
    mere_coarse_result result;
    MERE_TRY(mere_task_coarse_grain(w->model, &data,
                                    &(mere_coarse_options){.top = 0.1, .force = true}, &result));
    w->result[0] = result.retrained.test.nrmse + result.distilled.test.nrmse;
    mere_coarse_release(&result);
    return MERE_OK;
}

static mere_status fit_sequences(workspace *w) {
    MERE_TRY(mere_sequences_fit(&labelled, &(mere_sequences_settings){.neurons = 4}, &w->made));
    return mere_sequences_predict(w->made, &labelled, NULL, w->result, NULL);
}

static mere_status fit_sound(workspace *w) {
    mere_sequences sound = labelled;
    sound.sample_rate = 100 * WIDTH;
    const mere_sequences_settings settings = {.description = mere_model_spec(w->model)};
    MERE_TRY(mere_sequences_fit(&sound, &settings, &w->made));
    return mere_sequences_predict(w->made, &sound, NULL, w->result, NULL);
}

static mere_status score_sequences(workspace *w) {
    mere_sequences_report report;
    const mere_status status = mere_sequences_score(w->model, &labelled, NULL, &report);
    w->result[0] = report.test.accuracy;
    mere_sequences_report_release(&report);
    return status;
}

// Here jansson's allocations fail too. Its parser's cannot, so the library makes room for them
// first.
static mere_status write_json(workspace *w) {
    json_malloc_t before = NULL;
    json_get_alloc_funcs(&before, NULL);
    json_set_alloc_funcs(malloc, free);
    char *text = NULL;
    size_t size = 0;
    mere_status status = mere_spec_print(mere_model_spec(w->model), &text);
    status = status ? status : mere_save_bytes(w->model, w->state, &w->bytes, &size);
    json_set_alloc_funcs(before, free);
    w->result[0] = status ? 0 : (double)(size + strlen(text));
    free(text);
    return status;
}

static void tasks(void **unused) {
    (void)unused;
    fail_each(NULL, fit_task, fit_forecaster, fit_sequences);
    mere_model *model = NULL;
    assert_ok(mere_task_fit(&data, &small_task, &model, NULL));
    fail_each(model, score_task, export_checked, coarse_grain_task, save_and_load, write_json);
    assert_ok(mere_sequences_fit(&labelled, &(mere_sequences_settings){.neurons = 4}, &model));
    fail_each(model, score_sequences, export_code, listen_to_rows);
    assert_ok(mere_model_new(
        mere_network(mere_list(mere_bands(100 * WIDTH, 3), mere_pool(), mere_ridge(.outputs = 2)),
                     .inputs = WIDTH),
        &model));
    fail_each(model, fit_sound);
    fail_each(fitted(plain), export_integers, fit_budget);
}

// Tunes the model on a series, or without one a classifier.
static mere_status tune(workspace *w) {
    const mere_tune_settings settings = {
        .task = {MERE_TASK_DEFAULTS, .description = w->model ? mere_model_spec(w->model) : NULL,
                 .neurons = w->model ? 0 : 4},
        .budget = {.trials = 4}};
    mere_tuner *tuner = NULL;
    mere_task_report report = {0};
    const mere_data classes = {pieces, PIECES, WIDTH, .labels = labelled.labels};
    mere_status status = mere_tuner_new(w->model ? &data : &classes, &settings, &tuner);
    status = status ? status : mere_tuner_search(tuner, NULL);
    status = status ? status : mere_tuner_finish(tuner, NULL, &w->made, &report);
    w->result[0] = status ? 0 : w->model ? report.test.nrmse : report.test.accuracy;
    const mere_tuning about = status ? (mere_tuning){0} : mere_tuner_about(tuner);
    for (size_t i = 0; i < about.trial_count; i++) {
        w->result[0] += about.trials[i].score;
    }
    mere_tuner_free(tuner);
    return status;
}

static double parabola(void *context, const double *at) {
    (void)context;
    return (at[0] - 0.3) * (at[0] - 0.3);
}

static mere_status minimise(workspace *w) {
    const mere_objective objective = {parabola, .ranges = &(mere_range){"x", .high = 1},
                                      .range_count = 1, .budget = {.trials = 20}};
    return mere_minimise(&objective, w->result, w->result + 1);
}

static void tuning(void **unused) {
    (void)unused;
    fail_each(described(plain), tune);
    fail_each(NULL, tune, minimise);
}

// ---- Shrinking

static mere_status shrink(workspace *w) {
    mere_shrink_report report;
    MERE_TRY(mere_shrink(w->model, &(mere_series){20, values, values + WIDTH}, 1, &to_two, &w->made,
                         &report));
    return run_made(w);
}

static mere_status finetune(workspace *w, size_t steps, mere_optimiser optimiser) {
    mere_finetune_report report;
    MERE_TRY(mere_finetune(w->model, w->state, &(mere_series){20, values, values + WIDTH}, 1,
                           &(mere_finetune_options){steps, 1, .optimiser = optimiser}, &report));
    w->result[0] = report.after.validation;
    return MERE_OK;
}

static mere_status finetune_by_gradients(workspace *w) {
    return finetune(w, 1, MERE_LBFGS);
}

static mere_status finetune_forecasts(workspace *w) {
    return finetune(w, 2, MERE_ADAM);
}

static mere_status coarse_grain(workspace *w) {
    mere_coarse_result result;
    MERE_TRY(mere_coarse_grain(w->model, w->state,
                               &(mere_coarse_options){.top = 0.1, .force = true}, &result));
    const mere_status status = mere_step(result.model, result.state, values, w->result);
    mere_coarse_release(&result);
    return status;
}

static void shrinking(void **unused) {
    (void)unused;
    fail_each(fitted(plain), shrink, finetune_by_gradients, finetune_forecasts, coarse_grain);
    fail_each(fitted(spiking), shrink, coarse_grain);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        test_in_folder(tasks),
        cmocka_unit_test(tuning),
        cmocka_unit_test(shrinking),
    };
    return cmocka_run_group_tests(tests, set_up_failures, NULL);
}
